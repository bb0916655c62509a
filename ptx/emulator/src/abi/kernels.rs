//! Modules, functions, occupancy and launches.

use std::borrow::Cow;
use std::sync::Arc;

use super::jit::JitOptions;
use super::{Out, Text, call, freeing_call};
use crate::driver::graph::{KernelCall, Task};
use crate::driver::module::{Function, Module};
use crate::driver::stream::Stream;
use crate::driver::{handles, thread};
use crate::error::{Result, Status, invalid};
use crate::exec::Shape;
use crate::lanes::WARP_SIZE;
use crate::memory::Snapshot;
use crate::program::Kernel;

const ELF_MAGIC: &[u8] = b"\x7fELF";
const FATBIN_MAGIC: &[u8] = &0xba55_ed50_u32.to_le_bytes();

pub(super) fn load(image: &[u8]) -> Result<usize> {
    if image.starts_with(ELF_MAGIC) || image.starts_with(FATBIN_MAGIC) {
        return Err(
            Status::INVALID_IMAGE.because("the emulator runs PTX, and this is machine code")
        );
    }
    // The lossy conversion is slow, even when it has nothing to replace.
    let mut text = str::from_utf8(image).map_or_else(|_| String::from_utf8_lossy(image), Cow::from);
    if let Some(rewriter) = thread::with(|thread| thread.rewriter) {
        text = rewriter.apply(&text).into();
    }
    Module::load(&text)
}

#[unsafe(no_mangle)]
extern "C" fn cuModuleLoadData(module: Out<usize>, image: Text) -> Status {
    call(|| module.fill(|| load(image.bytes()?)))
}

/// All options but the logs are for a compiler, and there is none.
#[unsafe(no_mangle)]
extern "C" fn cuModuleLoadDataEx(
    module: Out<usize>,
    image: Text,
    count: u32,
    options: *const u32,
    values: *mut usize,
) -> Status {
    call(|| {
        // SAFETY: the driver's API asks for `count` options and values, and logs of the sizes given.
        let mut options = unsafe { JitOptions::new(count, options, values) }?;
        let outcome = module.fill(|| load(image.bytes()?));
        options.write_logs(outcome.as_ref().err().map_or("", |error| &error.cause));
        outcome
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuModuleLoad(module: Out<usize>, path: Text) -> Status {
    call(|| {
        let path = path.name()?;
        let image = std::fs::read(&path)
            .map_err(|error| Status::FILE_NOT_FOUND.because(format!("{path}: {error}")))?;
        module.fill(|| load(image.strip_suffix(&[0]).unwrap_or(&image)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuModuleUnload(module: usize) -> Status {
    freeing_call(|| Module::unload(module))
}

#[unsafe(no_mangle)]
extern "C" fn cuModuleGetFunction(function: Out<usize>, module: usize, name: Text) -> Status {
    call(|| function.set(handles::module(module)?.1.function(&name.name()?)?))
}

#[unsafe(no_mangle)]
extern "C" fn cuModuleGetGlobal_v2(
    address: Out<u64>,
    size: Out<usize>,
    module: usize,
    name: Text,
) -> Status {
    call(|| {
        let global = handles::module(module)?.1.global(&name.name()?)?;
        // One of the pointers may be null.
        address.set(global.0).or(size.set(global.1))
    })
}

fn function(handle: usize) -> Result<Arc<Function>> {
    Ok(handles::function(handle)?.1)
}

#[unsafe(no_mangle)]
extern "C" fn cuFuncGetAttribute(value: Out<u32>, attribute: u32, handle: usize) -> Status {
    call(|| value.set(function(handle)?.attribute(attribute)?))
}

#[unsafe(no_mangle)]
extern "C" fn cuFuncSetAttribute(handle: usize, attribute: u32, value: i32) -> Status {
    call(|| function(handle)?.set_attribute(attribute, value))
}

#[unsafe(no_mangle)]
extern "C" fn cuFuncSetCacheConfig(handle: usize, _preference: u32) -> Status {
    call(|| function(handle).map(drop))
}

fn positive(count: i32, what: &str) -> Result<u32> {
    match count {
        1.. => Ok(count as u32),
        _ => invalid(format!("the {what} is {count}")),
    }
}

fn active_blocks(blocks: Out<u32>, handle: usize, threads: i32, shared: usize) -> Status {
    call(|| blocks.set(function(handle)?.blocks_per_sm(positive(threads, "block size")?, shared)))
}

#[unsafe(no_mangle)]
extern "C" fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
    blocks: Out<u32>,
    handle: usize,
    threads: i32,
    shared: usize,
) -> Status {
    active_blocks(blocks, handle, threads, shared)
}

#[unsafe(no_mangle)]
extern "C" fn cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    blocks: Out<u32>,
    handle: usize,
    threads: i32,
    shared: usize,
    _flags: u32,
) -> Status {
    active_blocks(blocks, handle, threads, shared)
}

#[unsafe(no_mangle)]
extern "C" fn cuOccupancyAvailableDynamicSMemPerBlock(
    bytes: Out<usize>,
    handle: usize,
    blocks: i32,
    threads: i32,
) -> Status {
    call(|| {
        let function = function(handle)?;
        positive(threads, "block size")?;
        let share = function
            .specs
            .shared_for_each_of(positive(blocks, "block count")?);
        bytes.set(
            share
                .saturating_sub(function.static_shared())
                .min(function.max_dynamic_shared()) as usize,
        )
    })
}

type SharedForThreads = Option<extern "C" fn(i32) -> usize>;

#[unsafe(no_mangle)]
extern "C" fn cuOccupancyMaxPotentialBlockSizeWithFlags(
    grid: Out<u32>,
    block: Out<u32>,
    handle: usize,
    shared_for: SharedForThreads,
    shared: usize,
    limit: u32,
    _flags: u32,
) -> Status {
    call(|| {
        let function = function(handle)?;
        let most = if limit == 0 {
            function.max_threads()
        } else {
            limit.min(function.max_threads())
        };
        let sizes = (0..most)
            .step_by(WARP_SIZE)
            .map(|below| most.min(below + WARP_SIZE as u32));
        let choices = sizes.map(|threads| {
            let shared = shared_for.map_or(shared, |shared_for| shared_for(threads as i32));
            (function.blocks_per_sm(threads, shared), threads)
        });
        let (blocks, threads) = choices
            .max_by_key(|(blocks, threads)| blocks * threads)
            .unwrap_or_default();
        grid.set(blocks * function.specs.multiprocessors)
            .and(block.set(threads))
    })
}

/// Null, or a pointer to each of the kernel's arguments.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Arguments(*const *const u8);

impl Arguments {
    fn gather(&self, kernel: &Kernel) -> Result<Snapshot> {
        let mut block = vec![0; kernel.parameters.size()];
        for (index, extent) in kernel.parameters.extents().enumerate() {
            // SAFETY: an array that is not null has an entry for each parameter.
            let argument = (!self.0.is_null()).then(|| unsafe { self.0.add(index).read() });
            let Some(argument) = argument.filter(|argument| !argument.is_null()) else {
                return invalid(format!(
                    "kernel `{}`: argument {index} is missing",
                    kernel.signature.name
                ));
            };
            // SAFETY: an entry that is not null points to a value of its parameter's size.
            let bytes = unsafe { std::slice::from_raw_parts(argument, extent.size) };
            block[extent.offset..][..extent.size].copy_from_slice(bytes);
        }
        Ok(Snapshot::of(&block))
    }
}

pub(super) fn kernel_call(
    handle: usize,
    shape: Shape,
    arguments: Arguments,
    extra: usize,
) -> Result<KernelCall> {
    if extra != 0 {
        return Err(Status::NOT_SUPPORTED
            .because("the emulator does not implement cuLaunchKernel's `extra`"));
    }
    let (context, function) = handles::function(handle)?;
    context.require_current("function")?;
    function.check_shape(&shape)?;
    let arguments = arguments.gather(function.kernel())?;
    Ok(KernelCall {
        function: handle,
        shape,
        arguments,
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuLaunchKernel(
    handle: usize,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    dynamic_shared_bytes: u32,
    stream: usize,
    arguments: Arguments,
    extra: usize,
) -> Status {
    let (grid, block) = ([grid_x, grid_y, grid_z], [block_x, block_y, block_z]);
    let shape = Shape {
        grid,
        block,
        dynamic_shared_bytes,
    };
    call(|| {
        let call = kernel_call(handle, shape, arguments, extra)?;
        let stream = Stream::get(stream)?;
        stream.context.require_current("stream")?;
        stream.submit(Task::Kernel(call))
    })
}
