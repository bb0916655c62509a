//! Each choice in a tuning table is obeyed.

use std::collections::HashSet;
use std::{env, fs, process};

use glass_l3::backend::tuning::{Choice, Problem};
use glass_l3::{BatchMut, BatchRef, Layout, MatMut, MatRef, Operation, gemm, gemm_batched};
use glass_testkit::{allocations_in, emulator};

use crate::gpu::tuning::assert_right;
use crate::tuned::{best_gpu, candidates, problem, tuned_stream};

/// The kernel and block of the problem's one launch, under a table with these lines.
fn launch_of(problem: Problem, lines: Option<(Problem, Choice)>) -> (String, [u32; 3], [u32; 3]) {
    let stream = tuned_stream(&best_gpu(), lines);
    let ((), launches) = emulator().launches(|| assert_right::<f32>(&stream, problem));
    let [launch] = launches.try_into().unwrap();
    (launch.kernel, launch.grid, launch.block)
}

#[test]
fn each_candidate_runs_its_own_kind_of_kernel() {
    for operation in Operation::ALL {
        let count = if operation == Operation::Gemm { 1 } else { 2 };
        let problem = problem::<f32>(operation, [13, 9, 25], count);
        let mut launches = HashSet::new();
        for choice in candidates(&best_gpu(), &problem) {
            let launch @ (kernel, _, block) = &launch_of(problem, Some((problem, choice.clone())));
            let name = choice.kernel().replace("elements", "direct");
            let name = name.replace("terms", "direct_warps");
            assert!(kernel.contains(&format!("{name}_")), "{choice}: {kernel}");
            assert!(
                choice
                    .setting("threads")
                    .is_none_or(|threads| threads == block[0])
            );
            launches.insert(launch.clone());
        }
        assert!(launches.contains(&launch_of(problem, None)), "{problem}");
    }
}

#[test]
fn choices_of_other_releases_leave_the_built_in_launch() {
    let sized = |threads, products| {
        [
            ("threads_per_product", threads),
            ("products_per_block", products),
        ]
    };
    for operation in Operation::ALL {
        let problem = problem::<f32>(operation, [4; 3], 1);
        let built_in = launch_of(problem, None);
        for choice in [
            Choice::new("256x256", &[]),
            Choice::new("tensor", &sized(16, 4)),
            Choice::new("direct", &[("lanes", 4)]),
            // These three were kernels of the first release.
            Choice::new("direct", &sized(16, 8)),
            Choice::new("warp", &sized(8, 16)),
            Choice::new("128x32", &[]),
            Choice::new("small", &[("side", 9), ("threads", 128), ("kilobytes", 16)]),
            Choice::new(
                "small",
                &[("side", 2), ("threads", 1), ("kilobytes", u32::MAX)],
            ),
            Choice::new("staged", &sized(u32::MAX, u32::MAX)),
        ] {
            assert_eq!(launch_of(problem, Some((problem, choice))), built_in);
        }
    }
}

#[test]
fn warm_tuned_calls_allocate_nothing_on_the_host_or_the_emulator() {
    // The long k takes the path that needs device scratch.
    let shape @ [m, n, k] = [4, 4, 1500];
    let problems =
        [Operation::Gemm, Operation::Strided].map(|operation| problem::<f32>(operation, shape, 1));
    let stream = tuned_stream(
        &best_gpu(),
        problems.map(|problem| (problem, candidates(&best_gpu(), &problem).pop().unwrap())),
    );
    let [a, b, mut c] = [m * k, k * n, m * n].map(|len| stream.zeros::<f32>(len).unwrap());
    let [of_a, of_b, of_c] =
        [(m, k), (k, n), (m, n)].map(|(rows, cols)| Layout::col_major(rows, cols));
    let mut calls = || -> glass_l3::Result<()> {
        let (x, y) = (MatRef::new(&a, of_a)?, MatRef::new(&b, of_b)?);
        gemm(&stream, 1.0, x, y, 0.0, MatMut::new(&mut c, of_c)?)?;
        let (x, y) = (
            BatchRef::packed(&a, of_a, 1)?,
            BatchRef::packed(&b, of_b, 1)?,
        );
        gemm_batched(&stream, 1.0, x, y, 0.0, BatchMut::packed(&mut c, of_c, 1)?)
    };
    calls().unwrap();
    let on_device = emulator().usage().allocations;
    assert_eq!(allocations_in(|| calls().unwrap()), 0);
    assert_eq!(emulator().usage().allocations, on_device);
}

#[test]
fn a_file_may_hold_every_operations_word() {
    let device = best_gpu().with_own_tuning();
    let mut table = device.empty_tuning().unwrap();
    for operation in Operation::ALL {
        let problem = problem::<f32>(operation, [4; 3], 1);
        table.insert(problem, Choice::new("elements", &[]));
    }
    let path = env::temp_dir().join(format!("glass-operations-{}", process::id()));
    fs::write(&path, table.to_string()).unwrap();
    let loaded = device.load_tuning(&path);
    fs::remove_file(&path).unwrap();
    loaded.unwrap();
}
