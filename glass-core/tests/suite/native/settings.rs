use glass_core::Device;
use glass_core::backend::simd::InstructionSet;
use glass_testkit::in_child_process;

use glass_testkit::assert_error;

#[test]
fn glass_simd_forces_each_level_in_a_child() {
    for level in InstructionSet::available() {
        in_child_process(&[("GLASS_SIMD", level.name())], || {
            assert_eq!(Device::cpu().to_string(), format!("cpu ({})", level.name()));
        });
    }
}

#[test]
fn an_unknown_or_absent_simd_level_is_an_error_in_a_child() {
    let absent = if cfg!(target_arch = "aarch64") {
        "avx2"
    } else {
        "neon"
    };
    for (name, problem) in [
        ("avx9", "`avx9`, which is unknown"),
        (absent, "this CPU lacks"),
    ] {
        in_child_process(&[("GLASS_SIMD", name)], || {
            assert_error!(Device::best(), Config, problem);
            assert_error!(Device::cpu().stream(), Config, problem);
            assert_error!(Device::cpu().serial_stream(), Config, problem);
        });
    }
}

#[test]
fn an_unknown_device_is_an_error_in_a_child() {
    for name in ["gpu", "cuda:", "cuda:-1", "cuda:0x"] {
        in_child_process(&[("GLASS_DEVICE", name)], || {
            assert_error!(Device::best(), Config, &format!("GLASS_DEVICE is `{name}`"));
        });
    }
}

#[test]
fn asking_for_the_cpu_is_not_a_fallback_in_a_child() {
    in_child_process(&[("GLASS_DEVICE", " CPU "), ("GLASS_SIMD", "")], || {
        let device = Device::best().unwrap();
        assert!(!device.is_cuda() && device.fallback_reason().is_none());
    });
}
