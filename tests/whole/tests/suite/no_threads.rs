//! A process that has too little address space for a thread pool.

use std::process::Command;

use glass_l1::{Device, Layout, MatMut, MatRef};

const MARKER: &str = "GLASS_TEST_LIMITED";

#[test]
#[cfg(target_os = "linux")]
fn calls_run_alone_in_a_child_process_where_no_pool_can_start() {
    if std::env::var_os(MARKER).is_some() {
        let (stream, ones) = (Device::cpu().stream().unwrap(), vec![1f32; 1 << 20]);
        let (square, mut product) = (Layout::col_major(256, 256), vec![0f32; 1 << 16]);
        let a = MatRef::new(&ones, square).unwrap();
        for _ in 0..2 {
            assert_eq!(glass_l1::sum(&stream, &ones), Ok(1_048_576.0));
            let c = MatMut::new(&mut product, square).unwrap();
            glass_l3::gemm(&stream, 1.0, a, a, 0.0, c).unwrap();
            assert!(product.iter().all(|&value| value == 256.0));
        }
        return println!("both calls were right");
    }
    let program = std::env::current_exe().unwrap();
    let own_kilobytes = program.metadata().unwrap().len() / 1024;
    let test = std::thread::current().name().unwrap().to_owned();
    // Room for no thread, and room for some of them; then stacks that the system refuses.
    for (spare_kilobytes, stack) in [(30_000, 2 << 20), (100_000, 2 << 20), (400_000, 1u64 << 30)] {
        let output = Command::new("sh")
            .args([
                "-c",
                r#"ulimit -v "$0" && exec "$@""#,
                &(own_kilobytes + spare_kilobytes).to_string(),
            ])
            .arg(&program)
            .args([&test, "--exact", "--nocapture", "--test-threads=1"])
            .envs([
                (MARKER, "1"),
                ("RAYON_NUM_THREADS", "64"),
                ("RUST_MIN_STACK", &stack.to_string()),
            ])
            .output()
            .unwrap();
        let [out, err] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
        let is_right = output.status.success() && out.contains("both calls were right");
        assert!(
            is_right && err.is_empty(),
            "with {spare_kilobytes} KB:\n{out}\n{err}"
        );
    }
}
