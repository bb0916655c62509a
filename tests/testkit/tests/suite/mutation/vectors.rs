//! Cases for the level 1 kernels.

use cudarc::driver::{DevicePtr, DeviceRepr, LaunchConfig, PushKernelArg};
use glass_core::{Layout, MatRef, VecMut, VecRef};
use glass_ptx::catalogue::l1::sum::{self, MERGED_BY_A_THREAD, VALUE_BYTES};
use glass_testkit::TestScalar;

use super::{Case, Outcome};

const CHUNK: usize = sum::CHUNK as usize;

/// Positive values. Half of the time they are so close that doubles differ only in their low words.
fn elements<T: TestScalar>(case: &mut Case, len: usize) -> Vec<T> {
    let (least, spread) = case.pick(&[(0.0, 1.0), (1.0, 5e-7)]);
    let unit = spread / u64::MAX as f64;
    (0..len)
        .map(|_| T::of(least + unit * case.rng.bits() as f64))
        .collect()
}

/// Launches one block as if it were any of a large grid, and the last to finish. Through the library,
/// it takes millions of elements to give a warp several chunks, or the last block many values.
pub fn reduction<T: TestScalar>(case: &mut Case) -> Outcome {
    let (symbol, stream) = (case.kernel.symbol, case.rig.context.default_stream());
    let (warps, chunks, inc) = (
        case.pick(&[1, 2, 8, 8]),
        case.pick(&[1, 1, 4]),
        case.pick(&[1, 2]),
    );
    let full = warps * 32 * MERGED_BY_A_THREAD as usize;
    let most_blocks = case.pick(&[1, 20, full, full]);
    let any = case.between(1, most_blocks);
    let blocks = case.pick(&[any, most_blocks]);
    let index = match blocks {
        // Its positions are past 2^32, or damage to their upper halves could not show.
        1 if symbol.starts_with("iamax") => 1 << 21,
        _ => case.rng.below(blocks),
    };
    let ptx = case.ptx.replace("%ctaid.x", &index.to_string());
    let ptx = ptx.replace("%nctaid.x", &blocks.to_string());

    let mut buffers = Vec::new();
    let mut upload = |bytes: &[u8]| {
        buffers.push(stream.clone_htod(bytes)?);
        Ok::<_, cudarc::driver::DriverError>(buffers[buffers.len() - 1].device_ptr(&stream).0)
    };
    let each = if symbol.starts_with("iamax") {
        VALUE_BYTES as usize / size_of::<T>()
    } else {
        1
    };
    let values = upload(bytemuck::cast_slice(&elements::<T>(case, blocks * each)))?;
    let ticket = upload(&(blocks as u32 - 1).to_le_bytes())?;
    let longest = case.pick(&[64, 1500, 4 * CHUNK, 8 * CHUNK]);
    let any = case.between(1, longest.min(warps * chunks * CHUNK));
    let len = case.pick(&[any, any, warps * CHUNK]);
    let earlier = index * warps * chunks * CHUNK;
    let grid = Grid([(earlier + len) as u64, chunks as u64, values, ticket]);
    let mut arguments = Vec::new();
    for _ in 0..if symbol.starts_with("dot") { 2 } else { 1 } {
        let start = upload(bytemuck::cast_slice(&elements::<T>(
            case,
            (len - 1) * inc + 1,
        )))?;
        arguments.extend([
            start.wrapping_sub((earlier * inc * size_of::<T>()) as u64),
            inc as u64,
        ]);
    }
    if symbol.starts_with("nrm2") {
        // The first launch.
        arguments.extend([if blocks == 1 { 0 } else { upload(&[0; 8])? }, 0]);
    }

    let mut out = stream.alloc_zeros::<u8>(VALUE_BYTES as usize)?;
    let function = case
        .rig
        .context
        .load_module(ptx.into())?
        .load_function(symbol)?;
    let mut launch = stream.launch_builder(&function);
    launch.arg(&grid);
    for argument in &arguments {
        launch.arg(argument);
    }
    let shape = LaunchConfig {
        grid_dim: (1, 1, 1),
        block_dim: (32 * warps as u32, 1, 1),
        shared_mem_bytes: 0,
    };
    // SAFETY: there is an argument for each parameter, and the emulator checks every access.
    unsafe { launch.arg(&mut out).launch(shape) }?;
    // The block's own value shows damage that the others' would hide.
    Ok([stream.clone_dtoh(&out)?, stream.clone_dtoh(&buffers[0])?].concat())
}

#[repr(transparent)]
struct Grid([u64; 4]);

// SAFETY: it is plain numbers, laid out as in `reduce.cuh`.
unsafe impl DeviceRepr for Grid {}

pub fn batched<T: TestScalar>(case: &mut Case) -> Outcome {
    let longest = case.pick(&[64, 700, 4 * CHUNK]);
    let (len, count) = (case.between(1, longest), case.between(1, 5));
    let (x, y) = (case.buffer::<T>(len * count)?, case.buffer(len * count)?);
    let mut out = case.buffer(count)?;
    let shape = Layout::col_major(len, count);
    let (x, y, stream) = (
        MatRef::new(&x, shape)?,
        MatRef::new(&y, shape)?,
        &case.rig.stream,
    );
    match case.kernel.symbol.starts_with("dot") {
        true => glass_l1::dot_batched(stream, x, y, &mut out)?,
        false => glass_l1::nrm2_batched(stream, x, &mut out)?,
    }
    case.bits(&out)
}

pub fn update<T: TestScalar>(case: &mut Case) -> Outcome {
    let (len, inc) = (case.between(1, 1500), case.pick(&[1, 1, -2]));
    let span = (len - 1) * isize::unsigned_abs(inc) + 1;
    let (mut x, y, mut out) = (
        case.buffer::<T>(span)?,
        case.buffer(span)?,
        case.buffer(span)?,
    );
    let (from, other) = (
        VecRef::strided(&x, len, inc)?,
        VecRef::strided(&y, len, inc)?,
    );
    let (to, stream, half) = (
        VecMut::strided(&mut out, len, inc)?,
        &case.rig.stream,
        T::of(0.5),
    );
    match case.kernel.symbol.rsplit_once('_').unwrap().0 {
        "axpy" => glass_l1::axpy(stream, half, from, to),
        "scal" => glass_l1::scal(stream, half, to),
        "copy" => glass_l1::copy(stream, from, to),
        "swap" => glass_l1::swap(stream, VecMut::strided(&mut x, len, inc)?, to),
        "div_or_zero" => glass_l1::div_or_zero(stream, from, other, to),
        "clamp" => glass_l1::clamp(stream, -half, half, to),
        "clamp_by" => glass_l1::clamp_by(stream, from, other, to),
        other => panic!("no case for {other}"),
    }?;
    case.bits(&out)
}
