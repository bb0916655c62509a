//! The recursion as batched calls in a graph, on any device.

use glass_l1::copy_batched;
use glass_l3::{Batch, BatchRef, Graph, Layout, Result, Stream, gemm_batched, posv_batched};

use super::arm::{CONTROLS, Policy, Problems, STATES};

pub struct Recursion {
    graph: Graph,
    /// The cost to go, and its products with the dynamics.
    p: Batch<f32>,
    pa: Batch<f32>,
    pb: Batch<f32>,
    /// The cost's curvature in the controls.
    curvature: Batch<f32>,
}

impl Recursion {
    pub fn new(stream: &Stream, count: usize) -> Result<Self> {
        let batch = |rows, cols| stream.batch(Layout::col_major(rows, cols), count);
        Ok(Self {
            graph: stream.graph(),
            p: batch(STATES, STATES)?,
            pa: batch(STATES, STATES)?,
            pb: batch(STATES, CONTROLS)?,
            curvature: batch(CONTROLS, CONTROLS)?,
        })
    }

    pub fn run(&mut self, problems: &Problems, policy: &mut Policy) -> Result<()> {
        let Self {
            graph,
            p,
            pa,
            pb,
            curvature,
        } = self;
        let count = problems.count;
        let q = BatchRef::repeat(problems.q.view().get(0)?, count);
        let r = BatchRef::repeat(problems.r.view().get(0)?, count);
        graph.run(|s| {
            copy_batched(s, q, p.view_mut())?;
            for knot in (0..problems.knots).rev() {
                let members = knot * count..(knot + 1) * count;
                let a = problems.a.view().slice(members.clone())?;
                let b = problems.b.view().slice(members.clone())?;
                let mut gain = policy.gains.view_mut().slice(members.clone())?;

                // K = inverse(R + B' P B) B' P A
                gemm_batched(s, 1.0, p.view(), a, 0.0, pa.view_mut())?;
                gemm_batched(s, 1.0, p.view(), b, 0.0, pb.view_mut())?;
                copy_batched(s, r, curvature.view_mut())?;
                gemm_batched(s, 1.0, b.t(), pb.view(), 1.0, curvature.view_mut())?;
                gemm_batched(s, 1.0, b.t(), pa.view(), 0.0, gain.reborrow())?;
                posv_batched(
                    s,
                    curvature.view_mut(),
                    gain.reborrow(),
                    policy.statuses.slice_mut(members)?,
                )?;

                // P = Q + A' (P A - P B K)
                gemm_batched(s, -1.0, pb.view(), gain.as_ref(), 1.0, pa.view_mut())?;
                copy_batched(s, q, p.view_mut())?;
                gemm_batched(s, 1.0, a.t(), pa.view(), 1.0, p.view_mut())?;
            }
            Ok(())
        })
    }
}
