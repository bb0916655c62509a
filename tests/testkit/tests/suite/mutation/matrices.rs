//! Cases for the level 1 kernels that take matrices.

use cudarc::driver::{DevicePtr, LaunchConfig, PushKernelArg};
use glass_core::{Layout, MatMut, MatRef};
use glass_ptx::catalogue::l1::merge_chunks::{EXTREMA, FAN_IN, FIRST_EXTREMES, NORMS, SUMS};
use glass_ptx::catalogue::l1::sum::{CHUNK, VALUE_BYTES};
use glass_testkit::TestScalar;

use super::case::{Case, Outcome};
use super::vectors::{Words, elements};

fn layout(case: &mut Case, rows: usize, cols: usize) -> Layout {
    case.pick(&[Layout::col_major(rows, cols), Layout::row_major(rows, cols)])
}

pub fn columns<T: TestScalar>(case: &mut Case) -> Outcome {
    let (length, operation) = case.kernel.symbol.split_once('_').unwrap();
    let (least, most, widest) = match length {
        "short" => case.pick(&[(1, 4, 1100), (5, 32, 130), (33, 128, 5)]),
        _ => case.pick(&[(513, 800, 3), (CHUNK as usize, 2200, 2)]),
    };
    let (rows, cols) = (case.between(least, most), case.between(1, widest));
    let (shape, stream) = (layout(case, rows, cols), &case.rig.stream);
    let mut numbers = elements::<T>(case, rows * cols);
    if operation.starts_with("norms") {
        let scales = [T::one(), T::min_positive_value(), T::max_value().sqrt()];
        let scale = case.pick(&scales);
        numbers.iter_mut().for_each(|x| *x = *x * scale);
    }
    let (x, y) = (stream.upload(&numbers)?, case.buffer(rows * cols)?);
    let (x, y) = (MatRef::new(&x, shape)?, MatRef::new(&y, shape)?);
    let (mut out, mut indices) = (case.buffer(cols)?, stream.upload(&vec![u64::MAX; cols])?);
    match operation.rsplit_once('_').unwrap().0 {
        "sums" => glass_l1::sum_batched(stream, x, &mut out),
        "dots" => glass_l1::dot_batched(stream, x, y, &mut out),
        "norms" => glass_l1::nrm2_batched(stream, x, &mut out),
        "extrema" => glass_l1::max_batched(stream, x, &mut out),
        "first_extremes" => glass_l1::argmin_batched(stream, x, &mut indices),
        other => panic!("no case for {other}"),
    }?;
    let indices = stream.download(&indices)?;
    Ok([&case.bits(&out)?, bytemuck::cast_slice(&indices)].concat())
}

/// Launches the kernel on any values. Through the library, a second warp takes half a million rows.
pub fn merge<T: TestScalar>(case: &mut Case) -> Outcome {
    let stream = case.rig.context.default_stream();
    let team_bits = case.pick(&[0u32, 2, 6]);
    let chunks = case.between(2, (2 * FAN_IN as usize) << team_bits);
    let cols = case.between(1, (64 >> team_bits).min(3));
    let values = elements::<T>(case, chunks * cols * VALUE_BYTES as usize / size_of::<T>());
    let scratch = stream.clone_htod(bytemuck::cast_slice::<_, u8>(&values))?;
    let mut out = stream.alloc_zeros::<u64>(cols)?;

    let module = case.rig.context.load_module(case.ptx.into())?;
    let function = module.load_function(case.kernel.symbol)?;
    let address = scratch.device_ptr(&stream).0;
    let all = Words([address, chunks as u64, cols as u64, team_bits.into()]);
    let (kind, signs, inc) = (
        case.pick(&[SUMS, NORMS, EXTREMA, FIRST_EXTREMES]),
        0u64,
        1u64,
    );
    let mut launch = stream.launch_builder(&function);
    launch
        .arg(&all)
        .arg(&kind)
        .arg(&signs)
        .arg(&mut out)
        .arg(&inc);
    let shape = LaunchConfig {
        grid_dim: (1, 1, 1),
        block_dim: (64, 1, 1),
        shared_mem_bytes: 0,
    };
    // SAFETY: there is an argument for each parameter, and the emulator checks every access.
    unsafe { launch.launch(shape) }?;
    let results = stream.clone_dtoh(&out)?;
    Ok([
        bytemuck::cast_slice(&results),
        &stream.clone_dtoh(&scratch)?[..],
    ]
    .concat())
}

pub fn update<T: TestScalar>(case: &mut Case) -> Outcome {
    let (rows, cols) = match case.pick(&[false, true]) {
        true => (case.between(2, 30), case.between(2, 30)),
        false => (case.between(60, 70), case.between(60, 70)),
    };
    let (x, alphas) = (case.buffer::<T>(rows * cols)?, case.buffer(cols)?);
    let (mut out, shape) = (case.buffer(rows * cols)?, layout(case, rows, cols));
    let (x, stream) = (
        MatRef::new(&x, Layout::row_major(rows, cols))?,
        &case.rig.stream,
    );
    match case.kernel.symbol.split_once('_').unwrap().0 {
        "copy" => {
            let to = MatMut::new(&mut out, Layout::col_major(rows, cols))?;
            glass_l1::copy_matrix(stream, x, to)
        }
        _ if case.pick(&[false, true]) => {
            glass_l1::scal_batched(stream, &alphas, MatMut::new(&mut out, shape)?)
        }
        _ => glass_l1::axpy_batched(stream, &alphas, x, MatMut::new(&mut out, shape)?),
    }?;
    case.bits(&out)
}
