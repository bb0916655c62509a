//! Matrices of nodes, and the three ways to make one from others: rearranging, mapping and accumulating.
//!
//! [`Mat`](super::Mat), [`Int`](super::Int) and [`Mask`](super::Mask) are each an [`Array`] of one type.

use std::ops::Range;
use std::rc::Rc;

use super::builder::{Builder, Traced, Zeros, mistake};
use super::tracer::{Recording, Tracer};
use crate::fused::ir::{Id, Op, Place, Shape, Type};

/// A handle on a [`NodeMatrix`] in a tracer.
#[derive(Clone, Copy)]
pub struct Array<'k> {
    pub(super) k: &'k Tracer,
    pub(super) index: usize,
}

#[derive(Clone)]
pub struct NodeMatrix {
    pub shape: Shape,
    /// By columns.
    pub ids: Rc<[Id]>,
}

impl NodeMatrix {
    pub fn scalar(id: Id) -> Self {
        Self {
            shape: [1, 1],
            ids: Rc::new([id]),
        }
    }

    pub fn from_fn(shape: Shape, mut element: impl FnMut(usize, usize) -> Id) -> Self {
        let [rows, cols] = shape;
        let ids = (0..rows * cols).map(|at| element(at % rows, at / rows));
        Self {
            shape,
            ids: ids.collect(),
        }
    }

    /// A lone row or column is repeated as far as it is asked for.
    pub fn at(&self, row: usize, col: usize) -> Id {
        let [rows, cols] = self.shape;
        self.ids[row.min(rows - 1) + col.min(cols - 1) * rows]
    }

    /// Applies a primitive element by element, as one statement. Each dimension of an argument is the
    /// result's, or 1.
    pub fn map(builder: &mut Builder, op: Op, zeros: Zeros, args: &[Self]) -> Traced<Self> {
        let shape = [0, 1].map(|axis| {
            let mut extents = args.iter().map(|arg| arg.shape[axis]);
            extents.find(|&extent| extent != 1).unwrap_or(1)
        });
        debug_assert!(args.iter().all(|arg| {
            (0..2).all(|axis| arg.shape[axis] == 1 || arg.shape[axis] == shape[axis])
        }));
        builder.spend(&shape)?;
        let result = Self::from_fn(shape, |row, col| {
            let ids = [0, 1, 2].map(|i| args.get(i).map_or(0, |arg| arg.at(row, col)));
            builder.op(op, zeros, &ids[..args.len()], place(row, col, 0))
        });
        builder.end_statement(shape);
        Ok(result)
    }
}

pub fn place(row: usize, col: usize, step: usize) -> Place {
    Place {
        at: [row as u32, col as u32],
        step: step as u32,
    }
}

/// Displays a shape as `3x4`.
pub fn describe([rows, cols]: Shape) -> String {
    format!("{rows}x{cols}")
}

impl Tracer {
    #[track_caller]
    pub(in crate::fused) fn filled(&self, shape: Shape, ty: Type, bits: u64) -> Array<'_> {
        self.array(|recording| {
            recording.builder.spend(&shape)?;
            let id = recording.builder.constant(ty, bits);
            Ok(NodeMatrix::from_fn(shape, |_, _| id))
        })
    }

    /// The matrix whose element `(i, j)` is element `(row, col)` of `parts[part]`, where `source(i, j)`
    /// is `(part, row, col)`. It adds no nodes.
    #[track_caller]
    pub(in crate::fused) fn rearrange<'k>(
        &'k self,
        shape: Shape,
        parts: &[Array<'k>],
        source: impl Fn(usize, usize) -> (usize, usize, usize),
    ) -> Array<'k> {
        self.array_from(parts, |recording, parts| {
            recording.builder.spend(&shape)?;
            Ok(NodeMatrix::from_fn(shape, |i, j| {
                let (part, row, col) = source(i, j);
                parts[part].at(row, col)
            }))
        })
    }

    /// Joins matrices along an axis: 0 for one above another, 1 for side by side.
    #[track_caller]
    pub(in crate::fused) fn stack<'k>(&'k self, axis: usize, parts: &[Array<'k>]) -> Array<'k> {
        self.array_from(parts, |recording, parts| {
            let across = parts.first().map_or(0, |part| part.shape[1 - axis]);
            if let Some(odd) = parts.iter().find(|part| part.shape[1 - axis] != across) {
                let (name, what) = [("vstack", "columns"), ("hstack", "rows")][axis];
                let [first, odd] = [&parts[0], odd].map(|part| describe(part.shape));
                return Err(mistake!(
                    Shape,
                    "{name}: {first} and {odd} have different numbers of {what}"
                ));
            }
            let mut shape = [across; 2];
            shape[axis] = parts.iter().map(|part| part.shape[axis]).sum();
            recording.builder.spend(&shape)?;
            let lines: Vec<(&NodeMatrix, usize)> = parts
                .iter()
                .flat_map(|part| (0..part.shape[axis]).map(move |line| (part, line)))
                .collect();
            Ok(NodeMatrix::from_fn(shape, |row, col| match axis {
                0 => lines[row].0.at(lines[row].1, col),
                _ => lines[col].0.at(row, lines[col].1),
            }))
        })
    }
}

impl<'k> Array<'k> {
    pub fn tracer(self) -> &'k Tracer {
        self.k
    }

    /// It is 1x1 for whatever was made after a mistake.
    pub fn shape(self) -> Shape {
        self.k.grid_of(self).shape
    }

    #[track_caller]
    pub fn t(self) -> Self {
        let [rows, cols] = self.shape();
        self.k.rearrange([cols, rows], &[self], |i, j| (0, j, i))
    }

    /// The ranges are within the matrix.
    #[track_caller]
    pub fn block(self, rows: Range<usize>, cols: Range<usize>) -> Self {
        let source = |i, j| (0, rows.start + i, cols.start + j);
        self.k.rearrange([rows.len(), cols.len()], &[self], source)
    }

    /// As [`NodeMatrix::map`].
    #[track_caller]
    pub fn map<const N: usize>(op: Op, zeros: Zeros, args: [Self; N]) -> Self {
        args[0].k.array_from(&args, |recording, args| {
            NodeMatrix::map(&mut recording.builder, op, zeros, args)
        })
    }

    /// Checks the operands of a user's element-wise operation: they have one shape, or are 1x1.
    #[track_caller]
    pub fn check_shapes(name: &str, args: &[Self]) {
        args[0].k.check(args, |_, args| {
            let mut shapes = args.iter().map(|arg| arg.shape).filter(|&s| s != [1, 1]);
            match shapes.next().map(|a| (a, shapes.find(|&b| b != a))) {
                Some((a, Some(b))) => {
                    let (a, b) = (describe(a), describe(b));
                    Err(mistake!(Shape, "{name}: the shapes {a} and {b} differ"))
                }
                _ => Ok(()),
            }
        });
    }

    /// A user's element-wise operation.
    #[track_caller]
    pub fn checked_map<const N: usize>(name: &str, op: Op, args: [Self; N]) -> Self {
        Self::check_shapes(name, &args);
        Self::map(op, Zeros::Structural, args)
    }

    /// Each element of `self` takes one `op`, which is `Fma` or `Fnma`, for each term of `a * b`, in order.
    /// `self` may be 1x1 for a matrix of equal elements.
    #[track_caller]
    pub fn accumulate(self, op: Op, zeros: Zeros, a: Self, b: Self) -> Self {
        self.k
            .array_from(&[self, a, b], |Recording { builder, .. }, matrices| {
                let [start, a, b] = [0, 1, 2].map(|i| &matrices[i]);
                let (shape @ [rows, cols], terms) = ([a.shape[0], b.shape[1]], a.shape[1]);
                builder.spend(&[rows, cols, terms])?;
                let mut sums = NodeMatrix::from_fn(shape, |row, col| start.at(row, col))
                    .ids
                    .to_vec();
                for step in 0..terms {
                    for (at, sum) in sums.iter_mut().enumerate() {
                        let (row, col) = (at % rows, at / rows);
                        let args = [a.at(row, step), b.at(step, col), *sum];
                        let is_zero = builder.is_zero(args[0]) || builder.is_zero(args[1]);
                        if zeros == Zeros::Ordinary || !is_zero {
                            *sum = builder.op(op, Zeros::Ordinary, &args, place(row, col, step));
                        }
                    }
                }
                builder.end_statement(shape);
                let ids = sums.into();
                Ok(NodeMatrix { shape, ids })
            })
    }

    /// Combines the elements from first to last, by columns. With none it is `empty`.
    #[track_caller]
    pub fn fold(self, op: Op, empty: Self) -> Self {
        self.k
            .array_from(&[self, empty], |Recording { builder, .. }, matrices| {
                builder.spend(&matrices[0].shape)?;
                let elements = matrices[0].ids.iter().copied().enumerate();
                let total = elements.reduce(|(_, total), (step, id)| {
                    let place = place(0, 0, step);
                    (step, builder.op(op, Zeros::Structural, &[total, id], place))
                });
                builder.end_statement([1, 1]);
                Ok(NodeMatrix::scalar(
                    total.map_or(matrices[1].ids[0], |(_, id)| id),
                ))
            })
    }

    pub fn is_int(self) -> bool {
        let ids = self.k.grid_of(self).ids;
        let program = &self.k.recording().builder.program;
        ids.first()
            .is_some_and(|&id| program.node(id).ty == Type::Int)
    }

    /// The bits of each element, if all are one constant.
    pub fn as_constant(self) -> Option<u64> {
        let ids = self.k.grid_of(self).ids;
        let first = *ids
            .first()
            .filter(|&first| ids.iter().all(|id| id == first))?;
        self.k.recording().builder.program.constant(first)
    }
}
