//! Cases for the level 1 kernels.

use cudarc::driver::{DevicePtr, DeviceRepr, LaunchConfig, PushKernelArg};
use glass_operations::Arrangement;
use glass_ptx::catalogue::l1::short_vectors::{GROUP_SIZE, SEGMENT};
use glass_ptx::catalogue::l1::sum::{self, MERGED_BY_A_THREAD, VALUE_BYTES};
use glass_testkit::TestScalar;

use super::case::{Case, Outcome};

const CHUNK: usize = sum::CHUNK as usize;

/// Positive values. Half of the time they are so close that doubles differ only in their low words.
pub fn elements<T: TestScalar>(case: &mut Case, len: usize) -> Vec<T> {
    let (least, spread) = case.pick(&[(0.0, 1.0), (1.0, 5e-7)]);
    let unit = spread / u64::MAX as f64;
    (0..len)
        .map(|_| T::of(least + unit * case.rng.bits() as f64))
        .collect()
}

/// Launches one block as if it were any of a large grid, and mostly the last. Through the library,
/// it takes millions of elements to give a warp several chunks, or the last block many values.
pub fn reduction<T: TestScalar>(case: &mut Case) -> Outcome {
    let (symbol, stream) = (case.kernel.symbol, case.rig.context.default_stream());
    let (has_position, has_signs) = (symbol.starts_with("first"), symbol.contains("extrem"));
    let (is_short, is_norm) = (symbol.starts_with("short"), symbol.contains("nrm2"));
    let (most_warps, team) = (case.kernel.threads as usize / 32, GROUP_SIZE as usize / 32);
    let (warps, share, inc) = match is_short {
        true => (
            case.pick(&[2, team, most_warps, most_warps]),
            32 * SEGMENT as usize,
            1,
        ),
        false => (
            case.pick(&[1, 2, most_warps, most_warps]),
            match has_signs {
                true => case.pick(&[64, 64, CHUNK / 4, 4 * CHUNK]),
                false => case.pick(&[CHUNK, CHUNK, 4 * CHUNK]),
            },
            case.pick(&[1, 2]),
        ),
    };
    let full = match is_short {
        true if warps < team => 1,
        true => warps * 32,
        false => (warps * 32 * MERGED_BY_A_THREAD as usize).min(4096),
    };
    let most_blocks = case.pick(&[1, full.min(20), full, full]);
    let any = case.between(1, most_blocks);
    let blocks = case.pick(&[any, most_blocks]);
    let index = case.rng.below(blocks);
    let ptx = case.ptx.replace("%ctaid.x", &index.to_string());
    let ptx = ptx.replace("%nctaid.x", &blocks.to_string());

    let mut buffers = Vec::new();
    let mut upload = |bytes: &[u8]| {
        buffers.push(stream.clone_htod(bytes)?);
        Ok::<_, cudarc::driver::DriverError>(buffers[buffers.len() - 1].device_ptr(&stream).0)
    };
    let has_mailboxes = is_short || has_signs;
    let each = match has_position {
        true => VALUE_BYTES as usize / size_of::<T>(),
        false => (1 + usize::from(is_norm)).max(usize::from(has_mailboxes) * 8 / size_of::<T>()),
    };
    let mut others = elements::<T>(case, blocks * each);
    if has_signs && case.pick(&[false, true]) {
        // As ranks, these are above the block's own.
        others.iter_mut().for_each(|value| *value = -*value);
    }
    // A norm that overflows rests on the scaled sums.
    if is_norm && case.pick(&[false, true]) {
        others[0] = T::infinity();
    }
    let mut values = bytemuck::cast_slice::<_, u8>(&others).to_vec();
    if has_mailboxes {
        values.iter_mut().for_each(|byte| *byte = !*byte);
    }
    // Only a block that does not collect leaves its value to be seen.
    let ticket = case.pick(&[
        blocks - 1,
        blocks - 1,
        if has_mailboxes { 0 } else { blocks - 1 },
    ]);
    let (values, ticket) = (upload(&values)?, upload(&(ticket as u32).to_le_bytes())?);
    let longest = case.pick(&[64, 1500, 4 * CHUNK, 8 * CHUNK]);
    let any = case.between(1, longest.min(warps * share));
    let len = case.pick(&[any, any, (warps * share.min(CHUNK)).min(8 * CHUNK)]);
    let earlier = index * warps * share;
    let grid = Words([(earlier + len) as u64, share as u64, values, ticket]);
    let mut arguments = Vec::new();
    for _ in 0..if is_short || symbol.starts_with("dot") {
        2
    } else {
        1
    } {
        let mut x = elements::<T>(case, (len - 1) * inc + 1);
        if is_norm {
            let scale = case.pick(&[T::one(), T::min_positive_value(), T::max_value().sqrt()]);
            x.iter_mut().for_each(|x| *x = *x * scale);
        }
        let start = upload(bytemuck::cast_slice(&x))?;
        arguments.push(start.wrapping_sub((earlier * inc * size_of::<T>()) as u64));
        arguments.extend((!is_short).then_some(inc as u64));
    }
    if has_signs {
        // For the greatest element, or the least.
        arguments.push(case.pick(&[0, 1 << 63]));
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

/// A kernel's struct of 64-bit fields.
#[repr(transparent)]
pub struct Words<const N: usize>(pub [u64; N]);

// SAFETY: it is plain numbers.
unsafe impl<const N: usize> DeviceRepr for Words<N> {}

pub fn update<T: TestScalar>(case: &mut Case) -> Outcome {
    let (len, inc) = (case.between(1, 1500), case.pick(&[1, 1, -2]));
    let span = (len - 1) * isize::unsigned_abs(inc) + 1;
    let buffers = [
        case.buffer::<T>(span)?,
        case.buffer(span)?,
        case.buffer(span)?,
    ];
    let strided = Arrangement::nested([len, 1, 1, 1], [0, 1, 2, 3], [inc, 1, 1, 1]);
    // Each kernel has the name of its operation.
    let name = case.kernel.symbol.rsplit_once('_').unwrap().0;
    case.call(name, [len, 1], [strided; 3], buffers)
}

pub fn first_failure(case: &mut Case) -> Outcome {
    let mut statuses = vec![0; case.between(1, 5000)];
    let failure = case.rng.below(statuses.len());
    statuses[failure] = case.between(1, 9) as u32;
    let found = glass_l3::first_failure(&case.rig.stream, &case.rig.stream.upload(&statuses)?)?;
    Ok(format!("{found:?}").into_bytes())
}
