//! GPU streams whose tuning tables force a kernel.

use glass_l3::backend::tuning::{Choice, Problem};
use glass_l3::{Device, Operation, Stream, tuning_candidates};
use glass_testkit::gpu_variants;

/// A stream on a device like this one, but with a table of its own that has these lines.
pub fn tuned_stream(like: &Device, lines: impl IntoIterator<Item = (Problem, Choice)>) -> Stream {
    let device = like.clone().with_own_tuning();
    let mut table = device.empty_tuning().unwrap();
    lines
        .into_iter()
        .for_each(|(problem, choice)| table.insert(problem, choice));
    device.set_tuning(table);
    device.stream().unwrap()
}

/// The GPU with the newest kernels.
pub fn best_gpu() -> Device {
    gpu_variants().pop().unwrap()
}

pub fn candidates(device: &Device, problem: &Problem) -> Vec<Choice> {
    tuning_candidates(&device.stream().unwrap(), problem)
}

pub fn problem<T>(operation: Operation, shape: [usize; 3], count: usize) -> Problem {
    Problem {
        operation: operation.word(),
        element_bytes: size_of::<T>(),
        shape,
        count,
    }
}
