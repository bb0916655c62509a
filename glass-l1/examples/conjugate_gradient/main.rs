//! Finds how far a chain of masses and springs sags, by conjugate gradients on the best device.
//!
//! `cargo run --release -p glass-l1 --example conjugate_gradient`

mod solver;

use glass_l1::Device;

use solver::{Solver, chain_of_springs};

const MASSES: usize = 199;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = Device::best()?;
    let stream = device.stream()?;
    glass_l1::preload(&stream)?;

    let stiffness = chain_of_springs(&stream, MASSES)?;
    let mut solver = Solver::new(&stream, stiffness.view().get(0)?, &[1.0; MASSES])?;
    let iterations = solver.solve(1e-9, MASSES)?.ok_or("no convergence")?;

    println!("on {device}: converged within {iterations} iterations");
    println!("the middle sags by {:.6}", solver.solution()?[MASSES / 2]);
    println!("the exact answer is {}", (MASSES + 1).pow(2) / 8);
    Ok(())
}
