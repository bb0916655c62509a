//! The examples' own code.

#![allow(dead_code, reason = "the examples' `main`s use the rest")]

#[path = "../../../../glass-l3/examples/lqr/arm.rs"]
pub mod arm;
#[path = "../../../../glass-l3/examples/mppi/controller.rs"]
pub mod controller;
#[path = "../../../../glass-l3/examples/ekf/filter.rs"]
pub mod filter;
#[path = "../../../../glass-l3/examples/lqr/riccati.rs"]
pub mod riccati;
#[path = "../../../../glass-l3/examples/inverse_kinematics/solver.rs"]
pub mod solver;
