//! Each example's own kernel is one launch.

use glass_testkit::{emulator, gpu_stream};

use crate::portable::batched::examples::{launch, poses};
use crate::portable::solvers::lqr::by_one_kernel;

#[test]
fn the_emulated_gpu_sees_the_users_panda_kernel_as_one_launch() {
    let (_, launches) = emulator().launches(|| launch::evaluate(&gpu_stream(), &poses()).unwrap());
    assert_eq!(launches.len(), 1);
}

#[test]
fn the_emulated_gpu_sees_the_fused_recursion_as_one_launch() {
    let (_, launches) = emulator().launches(|| by_one_kernel(&gpu_stream(), 2));
    assert_eq!(launches.len(), 1);
}
