//! Solvers in a control loop: graphs, launches and allocations.

use glass_testkit::{allocations_in, streams};

use crate::systems::case::{Recipe, Solver};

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
