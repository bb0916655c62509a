//! Cases for the level 1 kernels.

use cudarc::driver::{DevicePtr, LaunchConfig, PushKernelArg};
use glass_core::{Layout, MatRef, VecMut, VecRef};
use glass_testkit::TestScalar;

use super::{Case, Outcome};

// As in `ptx/kernels/l1`.
const BLOCK: u32 = 128;
const TEAMS: usize = 8;
const CHUNK: usize = 2048;
const MAX_BLOCKS: usize = 2048;
/// The size of the largest partial result.
const VALUE_BYTES: usize = 16;

/// The block of a grid that a module's, or a kernel's, one block stands for. `iamax` gets one whose
/// positions are past 2^32, or damage to their upper halves could not show.
pub fn block_index(name: &str) -> usize {
    if name.contains("iamax") { 1 << 18 } else { 0 }
}

/// Positive values. Half of the time they are so close that doubles differ only in their low words.
fn elements<T: TestScalar>(case: &mut Case, len: usize) -> Vec<T> {
    let (least, spread) = case.pick(&[(0.0, 1.0), (1.0, 5e-7)]);
    let unit = spread / u64::MAX as f64;
    (0..len)
        .map(|_| T::of(least + unit * case.rng.bits() as f64))
        .collect()
}

/// Launches the kernel itself. Through the library, it takes millions of elements to give a team
/// several chunks, or a finishing block many values.
pub fn reduction<T: TestScalar>(case: &mut Case) -> Outcome {
    let (kernel, stream) = (case.kernel, case.rig.context.default_stream());
    let (mut inputs, mut arguments) = (Vec::new(), Vec::new());
    let mut upload = |values: &[T]| {
        inputs.push(stream.clone_htod(bytemuck::cast_slice::<T, u8>(values))?);
        Ok::<_, cudarc::driver::DriverError>(inputs[inputs.len() - 1].device_ptr(&stream).0)
    };
    if kernel.ends_with("_finish") {
        let count = case.between(1, MAX_BLOCKS);
        let each = if kernel.starts_with("iamax") {
            VALUE_BYTES / size_of::<T>()
        } else {
            1
        };
        let values = elements(case, count * each);
        arguments.extend([upload(&values)?, count as u64]);
    } else {
        let (chunks, inc) = (case.pick(&[1, 1, 4]), case.pick(&[1, 2]));
        let longest = case.pick(&[200, 4 * CHUNK, TEAMS * CHUNK]);
        let len = case.between(1, longest);
        let earlier = block_index(kernel) * TEAMS * chunks * CHUNK;
        for _ in 0..if kernel.starts_with("dot") { 2 } else { 1 } {
            let values = elements(case, (len - 1) * inc + 1);
            let start = upload(&values)?.wrapping_sub((earlier * inc * size_of::<T>()) as u64);
            arguments.extend([start, inc as u64]);
        }
        arguments.extend([(earlier + len) as u64, chunks as u64]);
    }
    if kernel.starts_with("nrm2") && kernel.matches('_').count() == 2 {
        // No earlier pass.
        arguments.push(0);
    }

    let mut out = stream.alloc_zeros::<u8>(VALUE_BYTES)?;
    let function = case
        .rig
        .context
        .load_module(case.module.into())?
        .load_function(kernel)?;
    let mut launch = stream.launch_builder(&function);
    for argument in &arguments {
        launch.arg(argument);
    }
    let shape = LaunchConfig {
        grid_dim: (1, 1, 1),
        block_dim: (BLOCK, 1, 1),
        shared_mem_bytes: 0,
    };
    // SAFETY: there is an argument for each parameter, and the emulator checks every access.
    unsafe { launch.arg(&mut out).launch(shape) }?;
    Ok(stream.clone_dtoh(&out)?)
}

pub fn batched<T: TestScalar>(case: &mut Case) -> Outcome {
    let longest = case.pick(&[100, 700, 4 * CHUNK]);
    let (len, count) = (case.between(1, longest), case.between(1, 5));
    let (x, y) = (case.buffer::<T>(len * count)?, case.buffer(len * count)?);
    let mut out = case.buffer(count)?;
    let shape = Layout::col_major(len, count);
    let (x, y, stream) = (
        MatRef::new(&x, shape)?,
        MatRef::new(&y, shape)?,
        &case.rig.stream,
    );
    match case.kernel.starts_with("dot") {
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
    match case.kernel.rsplit_once('_').unwrap().0 {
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
