//! Launches `kernels/panda.cu` through cudarc, on the library's own stream and buffers.

use std::error::Error;

use cudarc::driver::{LaunchConfig, PushKernelArg};
use glass_l3::Stream;
use glass_panda::{Flange, JOINTS, RESULTS, transform_and_derivative};

const PTX: &str = include_str!("../kernels/prebuilt/panda.ptx");

/// The elements of a pose's results. The kernel has a thread for each.
const ELEMENTS: usize = RESULTS * 16;

/// The flange at each of one or more poses, in one launch.
pub fn evaluate(
    stream: &Stream,
    poses: &[[f32; JOINTS]],
) -> Result<Vec<Flange<f32>>, Box<dyn Error>> {
    let cuda = stream.as_cudarc()?;
    let module = cuda.context().load_module(PTX.into())?;
    let kernel = module.load_function("panda_gradient")?;

    let angles = poses.iter().flat_map(|pose| pose.iter().enumerate());
    let pairs = angles.map(|(joint, &angle)| transform_and_derivative(joint, angle));
    let joints = stream.upload(&pairs.collect::<Vec<_>>())?;
    let mut results = stream.zeros::<f32>(poses.len() * ELEMENTS)?;

    let shape = LaunchConfig {
        grid_dim: (poses.len().try_into()?, 1, 1),
        block_dim: (ELEMENTS as u32, 1, 1),
        shared_mem_bytes: 0,
    };
    let input = stream.kernel_arg(&joints)?;
    let output = stream.kernel_arg_mut(&mut results)?;
    let mut launch = cuda.launch_builder(&kernel);
    // SAFETY: the kernel takes these two pointers, and each buffer has a pose's worth for each block.
    unsafe { launch.arg(&input).arg(&output).launch(shape)? };

    let results = stream.download(&results)?;
    Ok(results.chunks(ELEMENTS).map(Flange::from_results).collect())
}
