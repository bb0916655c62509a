//! Solvers in a control loop: graphs, launches and allocations.

use glass_testkit::{allocations_in, emulator, gpu_stream, streams};

use super::case::{Recipe, Solver};

#[test]
fn a_graph_solves_new_systems_on_each_tick() {
    for stream in streams() {
        let mut graph = stream.graph();
        for seed in 0..3 {
            let recipes = Solver::ALL.map(|solver| Recipe::packed(solver, 5, 2, 7));
            let cases = recipes.map(|recipe| Recipe { seed, ..recipe }.case::<f32>());
            let mut calls = cases.each_ref().map(|case| (case, case.upload(&stream)));
            let outcome = graph.run(|stream| {
                let mut calls = calls.iter_mut();
                calls.try_for_each(|(case, operands)| case.call(stream, operands))
            });
            outcome.unwrap();
            for (case, operands) in &calls {
                case.assert_solved(&stream, operands);
            }
        }
    }
}

#[test]
fn a_warm_call_allocates_nothing() {
    for stream in streams() {
        for solver in Solver::ALL {
            for (n, count) in [(4, 1), (7, 20), (35, 1)] {
                let case = Recipe::packed(solver, n, 2, count).case::<f32>();
                let mut operands = case.upload(&stream);
                case.call(&stream, &mut operands).unwrap();
                let allocations = allocations_in(|| case.call(&stream, &mut operands).unwrap());
                assert_eq!(allocations, 0, "{solver:?} at size {n} on {stream:?}");
            }
        }
    }
}

#[test]
fn on_the_emulator_a_warm_call_is_one_launch_with_no_wait_and_an_empty_batch_is_none() {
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
