//! Forward-mode differentiation, as a pass over the nodes that a closure has just added.
//!
//! A node's tangent is a row, with an element for each element of `x`. It is computed with structural
//! zeros, so what does not depend on an element of `x` costs nothing for it.

use std::collections::{HashMap, HashSet};

use super::array::{NodeMatrix, place};
use super::builder::{Traced, Zeros, mistake};
use super::tracer::Recording;
use super::{IntoMat, Mask, Mat, Tracer};
use crate::fused::ir::{Id, Kind, Op, Statement, Type, walk};

/// An element-wise function's partial derivatives, from its two arguments and its result.
pub type Partials = for<'k> fn([Mat<'k>; 2], Mat<'k>) -> [Mat<'k>; 2];

#[derive(Default)]
pub struct Derivatives {
    /// How many closures of `jacobian` are running.
    depth: usize,
    calls: Vec<Call>,
    /// For each element of a call's result, the call and the element's place.
    results: HashMap<Id, (usize, [usize; 2])>,
}

/// A function that is differentiated by a formula, and not through its implementation.
#[derive(Clone)]
struct Call {
    args: [NodeMatrix; 2],
    result: NodeMatrix,
    partials: Partials,
}

impl Tracer {
    /// `f(x)` and its Jacobian, whose element `(i, j)` is the derivative of `y[i]` by `x[j]`. `x` and `y`
    /// are columns. Where `y[i]` does not depend on `x[j]`, that element is a structural zero.
    ///
    /// Only the closure's argument varies: a value that it captures is a constant, even `x` itself.
    /// `select`, `min`, `max` and `abs` have the derivative of the branch that is taken, and `floor` and
    /// `round` have 0. A result that depends on `x` through a traced loop is a mistake, and so is one that
    /// comes through `eigh`, `svd` or `nearest_rotation`, which have loops. A Rust `for` is fine.
    ///
    /// ```
    /// # use glass_l3::fused::Kernel;
    /// let polar = Kernel::<f32>::new(|k| {
    ///     let (y, dy_dx) = k.jacobian(k.input("x", 2, 1), |x| {
    ///         k.vstack(&[x.norm(), x.at(1, 0).atan2(x.at(0, 0))])
    ///     });
    ///     k.output("y", y);
    ///     k.output("dy_dx", dy_dx);
    /// })?;
    /// # Ok::<(), glass_l3::Error>(())
    /// ```
    #[track_caller]
    pub fn jacobian<'k, Y: IntoMat<'k>>(
        &'k self,
        x: impl IntoMat<'k>,
        f: impl FnOnce(Mat<'k>) -> Y,
    ) -> (Mat<'k>, Mat<'k>) {
        let (x, is_column) = (x.into_mat(self), |[_, cols]: [usize; 2]| cols == 1);
        let (n, _) = x.require("jacobian", "a column for x", is_column);
        let first_statement = self.recording().builder.block().body.len();
        let x = Mat(x.unary(Op::Copy));

        self.recording().derivatives.depth += 1;
        let y = f(x).into_mat(self);
        self.recording().derivatives.depth -= 1;
        y.require("jacobian", "a column for y", is_column);

        let path = self.check(&[x.0, y.0], |recording, matrices| {
            refuse_round_trips(recording, first_statement)?;
            let nodes = path_between(recording, &matrices[0].ids, &matrices[1].ids)?;
            Ok((nodes, matrices[0].clone(), matrices[1].clone()))
        });
        let Some((nodes, xs, ys)) = path else {
            return (y, y);
        };
        let identity = self.identity(n);
        let mut pass = Pass {
            k: self,
            zero: self.zeros(1, n),
            tangents: (0..n).map(|j| (xs.ids[j], identity.row(j))).collect(),
            partials: HashMap::new(),
        };
        for id in nodes {
            if let Some(tangent) = pass.tangent(id) {
                pass.tangents.insert(id, tangent);
            }
        }
        let rows: Vec<_> = ys.ids.iter().map(|id| pass.of(*id).0).collect();
        (
            y,
            Mat(self.rearrange([rows.len(), n], &rows, |i, j| (i, 0, j))),
        )
    }

    /// Marks `result` as a function of `args`, with these derivatives. A function of one argument has a
    /// constant for its second.
    pub(in crate::fused) fn with_partials<'k>(
        &'k self,
        args: [Mat<'k>; 2],
        result: Mat<'k>,
        partials: Partials,
    ) -> Mat<'k> {
        if self.recording().derivatives.depth == 0 {
            return result;
        }
        Mat(
            self.array_from(&[args[0].0, args[1].0, result.0], |recording, matrices| {
                let Recording {
                    builder,
                    derivatives,
                    ..
                } = recording;
                builder.spend(&matrices[2].shape)?;
                let result = NodeMatrix::from_fn(matrices[2].shape, |row, col| {
                    match matrices[2].at(row, col) {
                        id if builder.program.constant(id).is_some() => id,
                        id => {
                            let copy =
                                builder.op(Op::Copy, Zeros::Ordinary, &[id], place(row, col, 0));
                            let call = derivatives.calls.len();
                            derivatives.results.insert(copy, (call, [row, col]));
                            copy
                        }
                    }
                });
                builder.end_statement(result.shape);
                derivatives.calls.push(Call {
                    args: [matrices[0].clone(), matrices[1].clone()],
                    result: result.clone(),
                    partials,
                });
                Ok(result)
            }),
        )
    }
}

/// A value that is stored and loaded again would lose its tangent.
fn refuse_round_trips(recording: &Recording, first_statement: usize) -> Traced<()> {
    let builder = &recording.builder;
    let (mut written, mut reread) = (HashSet::new(), None);
    let statements = &builder.block().body[first_statement..];
    walk(statements, &mut |statement| {
        if let Statement::Store(store) = statement {
            written.insert(store.member.operand);
        }
    });
    walk(statements, &mut |statement| match statement {
        Statement::Load(member, _) if written.contains(&member.operand) => {
            reread = Some(&builder.program.operands[member.operand].name);
        }
        _ => {}
    });
    reread.map_or(Ok(()), |name| {
        Err(mistake!(
            Shape,
            "jacobian cannot differentiate through `{name}`, which its closure both writes and reads"
        ))
    })
}

/// The nodes after `xs` that `ys` depend on, in program order.
fn path_between(recording: &Recording, xs: &[Id], ys: &[Id]) -> Traced<Vec<Id>> {
    let (program, derivatives) = (&recording.builder.program, &recording.derivatives);
    let (Some(&first), Some(&last)) = (xs.first(), xs.last()) else {
        return Ok(Vec::new());
    };
    // Each entry says whether it was reached through a loop.
    let mut pending: Vec<(Id, bool)> = ys.iter().map(|&id| (id, false)).collect();
    let mut seen = HashSet::new();
    while let Some((id, is_in_loop)) = pending.pop() {
        let node = program.node(id);
        if (first..=last).contains(&id) && is_in_loop {
            return Err(mistake!(
                Shape,
                "jacobian cannot differentiate through a traced loop, or a decomposition that has one"
            ));
        } else if id <= last || node.ty != Type::Real || !seen.insert((id, is_in_loop)) {
            continue;
        }
        let is_in_loop = is_in_loop || matches!(node.kind, Kind::Phi { .. });
        match derivatives.results.get(&id) {
            Some(&(call, [row, col])) => {
                let args = derivatives.calls[call].args.iter();
                pending.extend(args.map(|arg| (arg.at(row, col), is_in_loop)));
            }
            None => pending.extend(node.kind.inputs().map(|input| (input, is_in_loop))),
        }
    }
    let outside_loops = seen.into_iter().filter(|&(_, is_in_loop)| !is_in_loop);
    let mut path: Vec<Id> = outside_loops.map(|(id, _)| id).collect();
    path.sort_unstable();
    Ok(path)
}

struct Pass<'k> {
    k: &'k Tracer,
    zero: Mat<'k>,
    /// A node that has none here does not depend on `x`.
    tangents: HashMap<Id, Mat<'k>>,
    /// By call.
    partials: HashMap<usize, [Mat<'k>; 2]>,
}

impl<'k> Pass<'k> {
    fn of(&self, id: Id) -> Mat<'k> {
        *self.tangents.get(&id).unwrap_or(&self.zero)
    }

    fn value(&self, matrix: NodeMatrix) -> Mat<'k> {
        Mat(self.k.handle(Some(matrix)))
    }

    fn varies(&self, args: &[Id]) -> bool {
        !self.k.has_failed() && args.iter().any(|id| self.tangents.contains_key(id))
    }

    fn tangent(&mut self, id: Id) -> Option<Mat<'k>> {
        let call = self.k.recording().derivatives.results.get(&id).copied();
        let kind = self.k.recording().builder.program.node(id).kind;
        match (call, kind) {
            (Some((call, place)), _) => self.through_call(call, place),
            (None, Kind::Op(op, args)) if self.varies(&args) => self.through_op(op, args, id),
            _ => None,
        }
    }

    fn through_call(&mut self, number: usize, [row, col]: [usize; 2]) -> Option<Mat<'k>> {
        let call = self.k.recording().derivatives.calls[number].clone();
        let args = call.args.each_ref().map(|arg| arg.at(row, col));
        if !self.varies(&args) {
            return None;
        }
        if !self.partials.contains_key(&number) {
            let values = call.args.map(|arg| self.value(arg));
            let partials = (call.partials)(values, self.value(call.result));
            self.partials.insert(number, partials);
        }
        let [by_a, by_b] = self.partials[&number].map(|partial| {
            let element = self.k.grid_of(partial.0).at(row, col);
            self.value(NodeMatrix::scalar(element))
        });
        Some(self.of(args[0]).mul_add(by_a, self.of(args[1]) * by_b))
    }

    fn through_op(&self, op: Op, args: [Id; 3], id: Id) -> Option<Mat<'k>> {
        let [a, b, _] = args.map(|id| self.value(NodeMatrix::scalar(id)));
        let [da, db, dc] = args.map(|id| self.of(id));
        let result = self.value(NodeMatrix::scalar(id));
        let sign = |x: Mat<'k>| self.k.constant(1.0).copysign(x);
        Some(match op {
            Op::Copy => da,
            Op::Add => da + db,
            Op::Sub => da - db,
            Op::Neg => self.zero - da,
            Op::Mul => da.mul_add(b, db * a),
            Op::Fma => da.mul_add(b, db.mul_add(a, dc)),
            Op::Fnma => da.mul_add(-b, db.mul_add(-a, dc)),
            Op::Div => db.mul_add(-result, da).divided_keeping_zeros(b),
            Op::Sqrt => da * (0.5 / result),
            Op::Abs => da * sign(a),
            Op::CopySign => da * (sign(a) * sign(b)),
            Op::Min | Op::Max => result.eq(a).select(da, db),
            Op::Select => Mask(a.0).select(db, dc),
            Op::WithHighWord => unreachable!("only a function with its own partials edits bits"),
            // These are piecewise constant. There is no wildcard, so a new primitive must be given
            // a derivative.
            Op::Floor | Op::ToReal => return None,
            Op::Lt | Op::Le | Op::Eq | Op::Ne | Op::IntLt | Op::IntEq => return None,
            Op::MaskAnd | Op::MaskOr | Op::MaskXor => return None,
            Op::IntAdd | Op::IntSub | Op::IntMul | Op::IntMulHigh | Op::IntDiv => return None,
            Op::And | Op::Or | Op::Xor | Op::Shl | Op::Shr => return None,
            Op::ToInt | Op::HighWord | Op::LowWord => return None,
        })
    }
}

impl Mat<'_> {
    /// A row over a scalar, in which a structural zero stays one.
    fn divided_keeping_zeros(self, divisor: Self) -> Self {
        Self(
            self.k()
                .array_from(&[self.0, divisor.0], |recording, matrices| {
                    let builder = &mut recording.builder;
                    builder.spend(&matrices[0].shape)?;
                    let quotients =
                        NodeMatrix::from_fn(matrices[0].shape, |row, col| {
                            match matrices[0].at(row, col) {
                                id if builder.is_zero(id) => id,
                                id => {
                                    let args = [id, matrices[1].ids[0]];
                                    builder.op(Op::Div, Zeros::Ordinary, &args, place(row, col, 0))
                                }
                            }
                        });
                    builder.end_statement(quotients.shape);
                    Ok(quotients)
                }),
        )
    }
}
