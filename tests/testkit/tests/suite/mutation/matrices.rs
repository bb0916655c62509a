//! Cases for the level 1 kernels that take matrices.

use cudarc::driver::{DevicePtr, LaunchConfig, PushKernelArg};
use glass_operations::Arrangement;
use glass_ptx::catalogue::l1::merge_chunks::{EXTREMA, FAN_IN, FIRST_EXTREMES, NORMS, SUMS};
use glass_ptx::catalogue::l1::sum::{CHUNK, VALUE_BYTES};
use glass_testkit::TestScalar;

use super::case::{Case, Outcome};
use super::vectors::{Words, elements};

const ROW_MAJOR: [usize; 4] = [1, 0, 2, 3];
const COLUMN_MAJOR: [usize; 4] = [0, 1, 2, 3];

fn matrix(rows: usize, cols: usize, order: [usize; 4]) -> Arrangement {
    Arrangement::nested([rows, cols, 1, 1], order, [1; 4])
}

pub fn columns<T: TestScalar>(case: &mut Case) -> Outcome {
    let (length, operation) = case.kernel.symbol.split_once('_').unwrap();
    let (least, most, widest) = match length {
        "short" => case.pick(&[(1, 4, 1100), (5, 32, 130), (33, 128, 5)]),
        _ => case.pick(&[(513, 800, 3), (CHUNK as usize, 2200, 2)]),
    };
    let (rows, cols) = (case.between(least, most), case.between(1, widest));
    let shape = matrix(rows, cols, case.pick(&[COLUMN_MAJOR, ROW_MAJOR]));
    let mut numbers = elements::<T>(case, rows * cols);
    if operation.starts_with("norms") {
        let scales = [T::one(), T::min_positive_value(), T::max_value().sqrt()];
        let scale = case.pick(&scales);
        numbers.iter_mut().for_each(|x| *x = *x * scale);
    }
    let buffers = [
        case.rig.stream.upload(&numbers)?,
        case.buffer(rows * cols)?,
        case.buffer(cols)?,
    ];
    let name = match operation.rsplit_once('_').unwrap().0 {
        "sums" => "sum_batched",
        "dots" => "dot_batched",
        "norms" => "nrm2_batched",
        "extrema" => "max_batched",
        "first_extremes" => "argmin_batched",
        other => panic!("no case for {other}"),
    };
    case.call(
        name,
        [rows, cols],
        [shape, shape, matrix(cols, 1, COLUMN_MAJOR)],
        buffers,
    )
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
    let buffers = [
        case.buffer::<T>(rows * cols)?,
        case.buffer(cols)?,
        case.buffer(rows * cols)?,
    ];
    let order = case.pick(&[COLUMN_MAJOR, ROW_MAJOR]);
    let (name, order) = match case.kernel.symbol.starts_with("copy") {
        true => ("copy_matrix", COLUMN_MAJOR),
        false => (case.pick(&["axpy_batched", "scal_batched"]), order),
    };
    let arrangements = [
        matrix(rows, cols, ROW_MAJOR),
        matrix(cols, 1, COLUMN_MAJOR),
        matrix(rows, cols, order),
    ];
    case.call(name, [rows, cols], arrangements, buffers)
}
