//! The example's solver.

#[path = "../../../examples/conjugate_gradient/solver.rs"]
pub mod solver;

use glass_l1::{Layout, MatRef, Result, Stream};
use glass_testkit::{assert_same_bits, streams};

use solver::{Solver, chain_of_springs};

const MASSES: usize = 24;

/// Runs `work` on a solver for a unit force on every mass.
pub fn with_solver<R>(stream: &Stream, work: impl FnOnce(&mut Solver<'_, f64>) -> Result<R>) -> R {
    let a = chain_of_springs(stream, MASSES).unwrap();
    let a = a.view().get(0).unwrap();
    work(&mut Solver::new(stream, a, &[1.0; MASSES]).unwrap()).unwrap()
}

#[test]
fn the_solver_finds_the_parabola_with_the_same_bits_on_every_device() {
    let solve = |solver: &mut Solver<'_, f64>| {
        assert!(solver.solve(1e-9, MASSES)?.is_some());
        solver.solution()
    };
    let solutions: Vec<_> = streams()
        .iter()
        .map(|stream| with_solver(stream, solve))
        .collect();
    for (i, x) in (1..).zip(&solutions[0]) {
        let exact = (i * (MASSES + 1 - i)) as f64 / 2.0;
        assert!((x - exact).abs() < 1e-9, "mass {i} moved {x}, not {exact}");
    }
    solutions
        .iter()
        .for_each(|solution| assert_same_bits(solution, &solutions[0], "solutions"));
}

#[test]
fn the_solver_says_when_it_has_not_converged() {
    assert_eq!(
        with_solver(&streams()[0], |solver| solver.solve(1e-9, 4)),
        None
    );
}

#[test]
fn iterating_after_exact_convergence_makes_no_nan() -> Result<()> {
    for stream in &streams() {
        let a = stream.upload(&[2.0f32, 0.0, 0.0, 2.0])?;
        let mut solver = Solver::new(
            stream,
            MatRef::new(&a, Layout::col_major(2, 2))?,
            &[2.0, 6.0],
        )?;
        (0..3).try_for_each(|_| solver.iterate())?;
        assert_eq!(solver.solution()?, [1.0, 3.0]);
    }
    Ok(())
}
