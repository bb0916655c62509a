//! Tuning tables: each choice is obeyed, and none changes a bit.

use std::collections::HashSet;
use std::slice;

use glass_l3::backend::tuning::{Choice, Operation, Problem};
use glass_l3::{
    BatchMut, BatchRef, Device, Layout, MatMut, MatRef, Stream, gemm, gemm_batched,
    tuning_candidates,
};
use glass_testkit::{TestScalar, allocations_in, emulator, gpu_stream};

use crate::batched::case::{Form, Recipe};
use crate::gemm_case::Case;

const COUNT: usize = 37;
const FORMS: [(Operation, Form); 3] = [
    (Operation::Shared, Form::SharedA),
    (Operation::Strided, Form::Strided),
    (Operation::List, Form::Listed),
];

/// A stream whose device has a table of its own, with these lines.
pub fn tuned_stream(lines: impl IntoIterator<Item = (Problem, Choice)>) -> Stream {
    drop(gpu_stream());
    let device = Device::cuda(0).unwrap();
    let mut table = device.empty_tuning().unwrap();
    lines
        .into_iter()
        .for_each(|(problem, choice)| table.insert(problem, choice));
    device.set_tuning(table);
    device.stream().unwrap()
}

pub fn problem<T>(operation: Operation, shape: [usize; 3], count: usize) -> Problem {
    Problem {
        operation,
        element_bytes: size_of::<T>(),
        shape,
        count,
    }
}

/// Checks the problem's product against the oracle.
fn assert_right<T: TestScalar>(stream: &Stream, problem: Problem) {
    let streams = slice::from_ref(stream);
    match FORMS
        .iter()
        .find(|(operation, _)| problem.operation == *operation)
    {
        Some(&(_, form)) => {
            Recipe::packed(problem.shape).assert_plain::<T>(streams, form, problem.count)
        }
        None => Case::<T>::plain(problem.shape).assert_on(streams, Default::default()),
    }
}

/// The kernel and block of the problem's one launch, under a table with these lines.
fn launch_of(problem: Problem, lines: Option<(Problem, Choice)>) -> (String, [u32; 3], [u32; 3]) {
    let stream = tuned_stream(lines);
    let ((), launches) = emulator().launches(|| assert_right::<f32>(&stream, problem));
    let [launch] = launches.try_into().unwrap();
    (launch.kernel, launch.grid, launch.block)
}

#[test]
fn every_batched_candidate_matches_the_oracle() {
    fn check<T: TestScalar>() {
        let small = [
            [1, 1, 1],
            [3, 3, 3],
            [4, 4, 4],
            [6, 6, 6],
            [3, 5, 7],
            [6, 1, 6],
            [14, 7, 14],
        ];
        let shapes = small
            .map(|shape| (shape, COUNT))
            .into_iter()
            .chain([([33, 17, 19], 5), ([2, 3, 1030], 3)]);
        for (shape, count) in shapes {
            for (operation, _) in FORMS {
                let problem = problem::<T>(operation, shape, count);
                for choice in tuning_candidates(&problem) {
                    assert_right::<T>(&tuned_stream([(problem, choice)]), problem);
                }
            }
        }
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn each_candidate_is_a_launch_of_its_own_on_the_emulator() {
    for operation in Operation::ALL {
        let count = if operation == Operation::Gemm { 1 } else { 300 };
        let problem = problem::<f32>(operation, [4; 3], count);
        let candidates = tuning_candidates(&problem);
        let launch = |choice: &Choice| launch_of(problem, Some((problem, choice.clone())));
        let launches: HashSet<_> = candidates.iter().map(launch).collect();
        assert_eq!(launches.len(), candidates.len(), "{problem}");
        assert!(launches.contains(&launch_of(problem, None)), "{problem}");
    }
}

#[test]
fn choices_of_other_releases_leave_the_built_in_launch_on_the_emulator() {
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
            Choice::new("warp", &sized(33, 4)),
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
    let stream =
        tuned_stream(problems.map(|problem| (problem, tuning_candidates(&problem).pop().unwrap())));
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
