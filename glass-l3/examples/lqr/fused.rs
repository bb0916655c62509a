//! The same recursion as one launch of `kernels/lqr.cu`, through cudarc.

use std::error::Error;

use cudarc::driver::{CudaFunction, LaunchConfig, PushKernelArg};
use glass_l3::Stream;

use super::arm::{Policy, Problems};

const PTX: &str = include_str!("../kernels/prebuilt/lqr.ptx");
/// As in the kernel, which gives each a warp.
const PROBLEMS_PER_BLOCK: u32 = 4;

pub struct Kernel(CudaFunction);

impl Kernel {
    pub fn load(stream: &Stream) -> Result<Self, Box<dyn Error>> {
        let module = stream.as_cudarc()?.context().load_module(PTX.into())?;
        Ok(Self(module.load_function("riccati")?))
    }

    /// # Safety
    /// The problems are as `Problems::new` made them, and the policy is their `empty_policy`.
    pub unsafe fn run(
        &self,
        stream: &Stream,
        problems: &Problems,
        policy: &mut Policy,
    ) -> Result<(), Box<dyn Error>> {
        let (count, knots) = (
            u32::try_from(problems.count)?,
            u32::try_from(problems.knots)?,
        );
        let shape = LaunchConfig {
            grid_dim: (count.div_ceil(PROBLEMS_PER_BLOCK), 1, 1),
            block_dim: (32 * PROBLEMS_PER_BLOCK, 1, 1),
            shared_mem_bytes: 0,
        };
        let Problems { a, b, q, r, .. } = problems;
        let [a, b, q, r] = [a, b, q, r].map(|input| stream.kernel_arg(input.buffer()));
        let (a, b, q, r) = (a?, b?, q?, r?);
        let gains = stream.kernel_arg_mut(policy.gains.buffer_mut())?;
        let statuses = stream.kernel_arg_mut(&mut policy.statuses)?;
        let mut launch = stream.as_cudarc()?.launch_builder(&self.0);
        launch
            .arg(&count)
            .arg(&knots)
            .arg(&a)
            .arg(&b)
            .arg(&q)
            .arg(&r)
            .arg(&gains)
            .arg(&statuses);
        // SAFETY: those are the kernel's parameters, and the caller vouches for their lengths.
        unsafe { launch.launch(shape)? };
        Ok(())
    }
}
