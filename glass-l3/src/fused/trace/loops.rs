//! Loops that are traced once.
//!
//! Problems that share a warp or a SIMD vector run in lockstep, so all take as many trips as the slowest. So a loop whose length differs
//! by problem has an `active` mask, which guards its stores and every update of its state.

use super::array::{Array, NodeMatrix, describe, place};
use super::builder::{Builder, Traced, mistake};
use super::state::{State, flattened, rebuilt};
use super::tracer::Recording;
use super::{Int, IntoInt, Mask, Mat, Tracer};
use crate::fused::ir::{Group, Kind, Loop, Statement};

/// The most loops inside one another. The later stages recurse once for each.
const MOST_NESTING: usize = 32;
/// The guess for a loop whose length is not a constant.
const UNKNOWN_TRIPS: f64 = 8.0;

/// A loop whose body is being traced.
struct Open {
    /// The phis of `active`, of the state and of the random streams' counters, in that order.
    phis: Vec<NodeMatrix>,
    state: Vec<Group>,
}

impl Tracer {
    /// Runs `body(i, state)` for each `i` below `trips`, and returns the last state. The body is traced
    /// once, and returns a state of the same shapes. `trips` may differ by problem.
    ///
    /// ```
    /// # use glass_l3::fused::Kernel;
    /// let power = Kernel::<f32>::new(|k| {
    ///     let (a, n) = (k.input("a", 3, 3), k.input_int("n"));
    ///     k.output("power", k.repeat(n, k.identity(3), |_, power| power * a));
    /// })?;
    /// # Ok::<(), glass_l3::Error>(())
    /// ```
    #[track_caller]
    pub fn repeat<'k, S: State<'k>, R: State<'k, Traced = S::Traced>>(
        &'k self,
        trips: impl IntoInt<'k>,
        state: S,
        body: impl FnOnce(Int<'k>, S::Traced) -> R,
    ) -> S::Traced {
        let trips = trips.into_int(self);
        let constant = trips.0.as_constant();
        // A problem that has left an enclosing loop may have any number for its count.
        let trips = match constant {
            Some(_) => trips,
            None => self.current_mask().select(trips, 0),
        };
        let usual_trips = constant.map_or(UNKNOWN_TRIPS, |trips| trips as f64);
        let (first, is_masked) = (trips.gt(0), constant.is_none());
        let step = |i: Int<'k>, state| (body(i, state), (i + 1).lt(trips));
        self.repeat_while(first, is_masked, usual_trips, state, step)
    }

    /// As [`repeat`](Self::repeat), but the body also returns a 1x1 mask, `done`. A problem keeps the state
    /// that it returned with its first true `done`, and stores nothing more. The second result is how many
    /// trips it took, that one included, or `most_trips` if it was never done.
    ///
    /// ```
    /// # use glass_l3::fused::Kernel;
    /// let newton = Kernel::<f64>::new(|k| {
    ///     let a = k.input("a", 1, 1);
    ///     let (root, trips) = k.repeat_until(50, a, |_, x| {
    ///         let next = 0.5 * (x + a / x);
    ///         (next, (next - x).abs().le(1e-12 * x))
    ///     });
    ///     k.output("root", root);
    ///     k.output_int("trips", trips);
    /// })?;
    /// # Ok::<(), glass_l3::Error>(())
    /// ```
    #[track_caller]
    pub fn repeat_until<'k, S: State<'k>, R: State<'k, Traced = S::Traced>>(
        &'k self,
        most_trips: impl IntoInt<'k>,
        state: S,
        body: impl FnOnce(Int<'k>, S::Traced) -> (R, Mask<'k>),
    ) -> (S::Traced, Int<'k>) {
        let most_trips = most_trips.into_int(self);
        let most = most_trips.0.as_constant();
        let usual_trips = most.map_or(UNKNOWN_TRIPS, |most| UNKNOWN_TRIPS.min(most as f64));
        let first = most_trips.gt(0) & self.current_mask();
        let step = |i: Int<'k>, (state, _)| {
            let (state, done) = body(i, state);
            let is_usable = done.shape() == (1, 1) && self.is_usable(done.0);
            // An unusable mask is passed on as it is, to be refused where the caller is known.
            let goes_on = match is_usable {
                true => self.current_mask() & (i + 1).lt(most_trips) & !done,
                false => done,
            };
            ((state, i + 1), goes_on)
        };
        self.repeat_while(first, true, usual_trips, (state, 0), step)
    }

    /// `slow()` where `is_rare`, and `usual` elsewhere. `slow` runs only if some element of a problem, or of
    /// its neighbours, needs it.
    pub(in crate::fused) fn rarely<'k, S: State<'k, Traced = S>>(
        &'k self,
        is_rare: Mask<'k>,
        usual: S,
        slow: impl FnOnce() -> S,
    ) -> S {
        match is_rare.0.as_constant() {
            Some(0) => usual,
            Some(_) => slow(),
            None => self.repeat_while(is_rare.any(), false, 0.0, usual, |_, usual| {
                (is_rare.choose(slow(), usual), self.mask(false))
            }),
        }
    }

    /// As [`repeat_until`](Self::repeat_until), but the state is not masked, which would keep a second copy of
    /// it. The body is told whether its problem is still going, and must change nothing that matters if not.
    /// The second result says whether the problem was done in time.
    pub(in crate::fused) fn converge<'k, S: State<'k, Traced = S>>(
        &'k self,
        most_trips: u32,
        state: S,
        body: impl FnOnce(S, Mask<'k>) -> (S, Mask<'k>),
    ) -> (S, Mask<'k>) {
        let first = self.current_mask();
        let step = |i: Int<'k>, (state, is_going): (S, Mask<'k>)| {
            let (state, wants_more) = body(state, is_going);
            let is_going = is_going & wants_more;
            ((state, is_going), is_going & (i + 1).lt(most_trips))
        };
        let (state, is_going) =
            self.repeat_while(first, false, UNKNOWN_TRIPS, (state, first), step);
        (state, !is_going)
    }

    /// True in the problems that have not left any enclosing loop.
    fn current_mask(&self) -> Mask<'_> {
        let mask = self.recording().builder.block().mask;
        mask.map_or_else(
            || self.mask(true),
            |id| Mask(self.handle(Some(NodeMatrix::scalar(id)))),
        )
    }

    /// The body returns its next state, and whether there is another trip. Unless the loop `is_masked`,
    /// either all problems take the same trips or an extra trip changes nothing.
    #[track_caller]
    fn repeat_while<'k, S: State<'k>, R: State<'k, Traced = S::Traced>>(
        &'k self,
        first: Mask<'k>,
        is_masked: bool,
        usual_trips: f64,
        state: S,
        body: impl FnOnce(Int<'k>, S::Traced) -> (R, Mask<'k>),
    ) -> S::Traced {
        let before = flattened(self, (first, 0u32, state));
        let open = self.check(&before, |recording, matrices| {
            Open::new(recording, matrices, is_masked)
        });
        let Some(open) = open else {
            return rebuilt::<S>(self, &[]);
        };
        let handles = |matrices: &[NodeMatrix]| -> Vec<Array<'k>> {
            let handle = |matrix: &NodeMatrix| self.handle(Some(matrix.clone()));
            matrices.iter().map(handle).collect()
        };
        let phis = handles(&open.phis);
        let (active, i, state) = rebuilt::<(Mask<'k>, Int<'k>, S)>(self, &phis);

        let (next, goes_on) = body(i, state);
        Mat(goes_on.0).require("repeat_until", "a 1x1 mask", |shape| shape == [1, 1]);
        let mut after = flattened(self, (goes_on, i + 1, next));
        let counters = self.recording().counters.clone();
        after.extend(handles(
            &counters
                .into_iter()
                .map(NodeMatrix::scalar)
                .collect::<Vec<_>>(),
        ));
        self.check(&after, |_, after| same_shapes(&open.phis, after));
        if is_masked {
            // Masking `i` would make it differ between problems, which slows what it indexes.
            for (next, &phi) in after.iter_mut().zip(&phis).skip(2) {
                *next = active.choose(Mat(*next), Mat(phi)).0;
            }
        }
        let last = self.check(&after, |recording, after| {
            Ok(open.close(recording, after, usual_trips))
        });
        rebuilt::<(Mask<'k>, Int<'k>, S)>(self, &handles(&last.unwrap_or_default())).2
    }
}

fn same_shapes(before: &[NodeMatrix], after: &[NodeMatrix]) -> Traced<()> {
    match before.iter().zip(after).find(|(a, b)| a.shape != b.shape) {
        None => Ok(()),
        Some((before, after)) => {
            let (before, after) = (describe(before.shape), describe(after.shape));
            Err(mistake!(
                Shape,
                "a loop's state starts as {before} but its body returns {after}"
            ))
        }
    }
}

impl Open {
    fn new(recording: &mut Recording, first: &[NodeMatrix], is_masked: bool) -> Traced<Self> {
        let Recording {
            builder, counters, ..
        } = recording;
        if builder.depth() == MOST_NESTING {
            return Err(mistake!(
                Overflow,
                "loops may be nested at most {MOST_NESTING} deep"
            ));
        }
        let (mut phis, mut state) = (Vec::new(), Vec::new());
        let counts = counters.iter().map(|&id| NodeMatrix::scalar(id));
        for matrix in first.iter().cloned().chain(counts) {
            builder.spend(&matrix.shape)?;
            phis.push(NodeMatrix::from_fn(matrix.shape, |row, col| {
                let first = matrix.at(row, col);
                let (next, active, ty) = (first, first, builder.program.node(first).ty);
                let kind = Kind::Phi {
                    first,
                    next,
                    active,
                };
                builder.fresh(kind, ty, place(row, col, 0))
            }));
            state.push(builder.take_group(matrix.shape));
        }
        *counters = phis[first.len()..].iter().map(|phi| phi.ids[0]).collect();
        let mask = is_masked.then_some(phis[0].ids[0]);
        builder.open(mask.or(builder.block().mask));
        Ok(Self { phis, state })
    }

    /// Returns the state after the loop, without the counters.
    fn close(
        self,
        recording: &mut Recording,
        next: &[NodeMatrix],
        usual_trips: f64,
    ) -> Vec<NodeMatrix> {
        let (builder, active) = (&mut recording.builder, self.phis[0].ids[0]);
        let body = builder.close();
        builder.push(Statement::Loop(Loop {
            state: self.state,
            active,
            body,
            usual_trips,
        }));
        let pairs = self.phis.iter().zip(next);
        let mut last: Vec<NodeMatrix> = pairs.map(|pair| link(builder, pair, active)).collect();
        let counters = last.split_off(last.len() - recording.counters.len());
        recording.counters = counters.iter().map(|matrix| matrix.ids[0]).collect();
        last
    }
}

/// Gives phis their next values. After the loop, one that never changes is just its first value.
fn link(builder: &mut Builder, (phis, nexts): (&NodeMatrix, &NodeMatrix), mask: u32) -> NodeMatrix {
    NodeMatrix::from_fn(phis.shape, |row, col| {
        let id = phis.at(row, col);
        match &mut builder.program.nodes[id as usize].kind {
            Kind::Phi {
                first,
                next,
                active,
            } => {
                (*next, *active) = (nexts.at(row, col), mask);
                if *next == id { *first } else { id }
            }
            _ => unreachable!("these nodes are phis"),
        }
    })
}
