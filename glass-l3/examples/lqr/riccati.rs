//! The whole recursion as one kernel, on any device.

use glass_l3::fused::Kernel;
use glass_l3::{Result, Stream};

use super::arm::{CONTROLS, Policy, Problems, STATES};

/// The Riccati recursion over `knots` time steps (the *knot points* of a trajectory).
pub fn kernel(knots: u32) -> Result<Kernel<f32>> {
    Kernel::new(|k| {
        let a = k.input_steps("a", knots, STATES, STATES);
        let b = k.input_steps("b", knots, STATES, CONTROLS);
        let (q, r) = (
            k.input("q", STATES, STATES),
            k.input("r", CONTROLS, CONTROLS),
        );
        let gains = k.output_steps("gains", knots, CONTROLS, STATES);
        let statuses = k.output_int_steps("statuses", knots);

        // `p` is the cost to go, from the last knot back to the first.
        k.repeat(knots, q, |i, p| {
            let knot = knots - (i + 1);
            let (a, b) = (a.at(knot), b.at(knot));
            let (pa, pb) = (p * a, p * b);
            let curvature = (r + b.t() * pb).cholesky();
            let gain = curvature.solve(b.t() * pa);
            gains.set(knot, gain);
            statuses.set(knot, curvature.status());
            q + a.t() * (pa - pb * gain)
        });
    })
}

pub fn run(
    kernel: &Kernel<f32>,
    stream: &Stream,
    problems: &Problems,
    policy: &mut Policy,
) -> Result<()> {
    let Problems { a, b, q, r, .. } = problems;
    let (q, r) = (q.view().get(0)?, r.view().get(0)?);
    kernel.run(
        stream,
        (a, b, q, r, &mut policy.gains, &mut policy.statuses),
    )
}
