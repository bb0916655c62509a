//! What the core makes of the emulator's particular GPUs.

use crate::gpu::tuning::{choices, device, load, sample_choices};
use crate::portable::occupancy::RTX_3090;

#[test]
fn the_stored_version_1_table_loads_on_its_emulated_gpu() {
    let device = device();
    load(&device, include_str!("../../fixtures/tuning-1.txt")).unwrap();
    assert_eq!(choices(&device.stream().unwrap()), sample_choices());
}

#[test]
fn an_emulated_gpu_reports_its_limits() {
    let streams = glass_testkit::gpu_streams();
    let stream = streams
        .iter()
        .find(|stream| stream.device().to_string().contains("3090"));
    assert_eq!(stream.unwrap().device().limits().unwrap(), RTX_3090);
}
