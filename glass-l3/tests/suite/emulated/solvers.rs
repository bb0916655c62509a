//! The solvers' launches.

use glass_testkit::{emulator, gpu_stream};

use crate::gpu::solvers::count_for;
use crate::systems::case::{Recipe, Solver};

#[test]
fn the_emulated_gpu_keeps_a_long_batch_of_inverses_in_registers() {
    let streams = [gpu_stream()];
    let recipe = Recipe::packed(Solver::Inv, 5, 5, count_for(&streams[0], 5));
    let ((), launches) = emulator().launches(|| recipe.assert_on::<f32>(&streams));
    assert_eq!(
        Vec::from_iter(launches.iter().map(|launch| &launch.kernel)),
        ["invert_6_f32"]
    );
}

#[test]
fn a_warm_call_is_one_launch_with_no_wait_and_an_empty_batch_is_none() {
    let stream = gpu_stream();
    for solver in Solver::ALL {
        for (n, count) in [(4, 40), (20, 2), (35, 1), (4, 0)] {
            let case = Recipe::packed(solver, n, 2, count).case::<f64>();
            let mut operands = case.upload(&stream);
            let [_, (before, after)] = [(); 2].map(|()| {
                let before = emulator().usage();
                case.call(&stream, &mut operands).unwrap();
                (before, emulator().usage())
            });
            let what = format!("{solver:?} of {count} at size {n}");
            assert_eq!(
                after.launches - before.launches,
                (count > 0).into(),
                "{what}"
            );
            assert_eq!(after.allocations, before.allocations, "{what}");
            assert_eq!(after.waits, before.waits, "{what}");
        }
    }
}
