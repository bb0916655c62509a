//! Declaring operands, and reading and writing them.

use std::fmt;

use glass_core::backend::Generated;

use super::array::{Array, NodeMatrix, describe, place};
use super::builder::{Traced, mistake};
use super::{Int, IntoInt, IntoMat, Mat, State, Tracer};
use crate::fused::ir::{Declaration, Kind, Member, Role, Shape, Statement, Store, Type};

/// Reads the matrices, or the integers, of [`Tracer::input_steps`] or [`Tracer::table`] by index.
#[derive(Clone, Copy)]
pub struct Reader<'k, V = Mat<'k>> {
    k: &'k Tracer,
    operand: usize,
    wrap: fn(Array<'k>) -> V,
}

/// Writes the matrices, or the integers, of [`Tracer::output_steps`] by index.
#[derive(Clone, Copy)]
pub struct Writer<'k, V = Mat<'k>>(Reader<'k, V>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    In,
    Out,
}

impl Tracer {
    /// Declares the next operand, and reads the problem's matrix.
    ///
    /// The operand is a batch with a matrix for each problem, or a `MatRef` for all of them. For a 1x1 it
    /// may also be a vector, a buffer or a plain number.
    #[track_caller]
    pub fn input(&self, name: &str, rows: usize, cols: usize) -> Mat<'_> {
        let operand = self.declare(name, Role::Plain, Type::Real, [rows, cols], Direction::In);
        Mat(self.load(operand, None))
    }

    /// Declares the next operand, and writes the problem's matrix to it. With the name of an earlier
    /// [`input`](Self::input), it updates that operand in place instead.
    ///
    /// The operand is a batch. For a 1x1 it may also be a vector or a buffer.
    #[track_caller]
    pub fn output<'k>(&'k self, name: &str, value: impl IntoMat<'k>) {
        let value = value.into_mat(self).0;
        let operand = self.declare(name, Role::Plain, Type::Real, value.shape(), Direction::Out);
        self.store(operand, None, value);
    }

    /// As [`input`](Self::input), for `u32` memory or a plain `u32`. It also takes `u64` memory, as
    /// `argmin` writes, and reads anything too large as `u32::MAX`.
    #[track_caller]
    pub fn input_int(&self, name: &str) -> Int<'_> {
        let operand = self.declare(name, Role::Plain, Type::Int, [1, 1], Direction::In);
        Int(self.load(operand, None))
    }

    /// As [`output`](Self::output), for `u32` memory.
    #[track_caller]
    pub fn output_int<'k>(&'k self, name: &str, value: impl IntoInt<'k>) {
        let operand = self.declare(name, Role::Plain, Type::Int, [1, 1], Direction::Out);
        self.store(operand, None, value.into_int(self).0);
    }

    /// Declares an operand with `steps` matrices for each problem. It is a batch of `steps * count`, in
    /// which step `i` of a problem is member `i * count + problem`.
    #[track_caller]
    pub fn input_steps(&self, name: &str, steps: u32, rows: usize, cols: usize) -> Reader<'_> {
        let (role, shape) = (Role::Steps(steps), [rows, cols]);
        self.reader(
            self.declare(name, role, Type::Real, shape, Direction::In),
            Mat,
        )
    }

    /// As [`input_steps`](Self::input_steps), to write. A step that is never set keeps its contents. If
    /// both have one name, the operand is updated in place, and a read sees the writes before it.
    #[track_caller]
    pub fn output_steps(&self, name: &str, steps: u32, rows: usize, cols: usize) -> Writer<'_> {
        let (role, shape) = (Role::Steps(steps), [rows, cols]);
        Writer(self.reader(
            self.declare(name, role, Type::Real, shape, Direction::Out),
            Mat,
        ))
    }

    /// As [`input_steps`](Self::input_steps), for `u32` or `u64` memory.
    #[track_caller]
    pub fn input_int_steps(&self, name: &str, steps: u32) -> Reader<'_, Int<'_>> {
        let role = Role::Steps(steps);
        self.reader(
            self.declare(name, role, Type::Int, [1, 1], Direction::In),
            Int,
        )
    }

    /// As [`output_steps`](Self::output_steps), for `u32` memory.
    #[track_caller]
    pub fn output_int_steps(&self, name: &str, steps: u32) -> Writer<'_, Int<'_>> {
        let role = Role::Steps(steps);
        Writer(self.reader(
            self.declare(name, role, Type::Int, [1, 1], Direction::Out),
            Int,
        ))
    }

    /// Declares a batch of any length that every problem can read by index: a gather.
    #[track_caller]
    pub fn table(&self, name: &str, rows: usize, cols: usize) -> Reader<'_> {
        let shape = [rows, cols];
        self.reader(
            self.declare(name, Role::Table, Type::Real, shape, Direction::In),
            Mat,
        )
    }

    /// As [`table`](Self::table), for `u32` or `u64` memory.
    #[track_caller]
    pub fn int_table(&self, name: &str) -> Reader<'_, Int<'_>> {
        self.reader(
            self.declare(name, Role::Table, Type::Int, [1, 1], Direction::In),
            Int,
        )
    }

    /// Declares a batch of matrices with any number of rows, which are read by index.
    pub(in crate::fused) fn input_rows(&self, name: &str, cols: usize) -> Reader<'_> {
        self.reader(
            self.declare(name, Role::Rows, Type::Real, [1, cols], Direction::In),
            Mat,
        )
    }

    /// Creates a counter that every loop carries as hidden state, and returns its number. Call it
    /// outside any loop.
    pub(in crate::fused) fn new_counter(&self) -> usize {
        let recording = &mut *self.recording();
        let zero = recording.builder.constant(Type::Int, 0);
        recording.counters.push(zero);
        recording.counters.len() - 1
    }

    /// Adds to a count, and returns what it was.
    pub(in crate::fused) fn advance_counter(&self, counter: usize, by: u32) -> Int<'_> {
        let before =
            Int(self.array(|recording| Ok(NodeMatrix::scalar(recording.counters[counter]))));
        self.check(&[(before + by).0], |recording, after| {
            recording.counters[counter] = after[0].ids[0];
            Ok(())
        });
        before
    }

    /// Declares a `u64`, and reads its low and its high half.
    #[track_caller]
    pub(in crate::fused) fn seed(&self, name: &str) -> [Int<'_>; 2] {
        let operand = self.declare(name, Role::Seed, Type::Int, [2, 1], Direction::In);
        let halves = self.load(operand, None);
        [Int(halves.block(0..1, 0..1)), Int(halves.block(1..2, 0..1))]
    }

    fn reader<'k, V>(&'k self, operand: usize, wrap: fn(Array<'k>) -> V) -> Reader<'k, V> {
        Reader {
            k: self,
            operand,
            wrap,
        }
    }

    /// The operand's position, which means nothing after a mistake.
    #[track_caller]
    fn declare(&self, name: &str, role: Role, ty: Type, shape: Shape, way: Direction) -> usize {
        let position = self.check(&[], |recording, _| {
            let builder = &mut recording.builder;
            builder.spend(&shape)?;
            let is_plain_output = (role, way) == (Role::Plain, Direction::Out);
            if builder.depth() > 0 && (is_plain_output || role == Role::Seed) {
                return Err(mistake!(
                    Shape,
                    "`{name}` is declared inside a loop: an output or a seed belongs outside it, and \
                     `output_steps` writes on each trip"
                ));
            }
            let new = Declaration {
                name: name.into(),
                role,
                ty,
                shape,
                is_read: way == Direction::In,
                is_written: way == Direction::Out,
            };
            let operands = &mut builder.program.operands;
            if let Some(position) = operands.iter().position(|old| old.name == name) {
                return merge(&mut operands[position], &new).map(|()| position);
            } else if operands.len() == Generated::MOST_OPERANDS {
                let most = Generated::MOST_OPERANDS;
                return Err(mistake!(Overflow, "a kernel has at most {most} operands"));
            }
            operands.push(new);
            Ok(operands.len() - 1)
        });
        position.unwrap_or_default()
    }

    #[track_caller]
    fn load<'k>(&'k self, operand: usize, index: Option<Array<'k>>) -> Array<'k> {
        self.array_from(index.as_slice(), |recording, index| {
            let (builder, index) = (
                &mut recording.builder,
                index.first().map(|matrix| matrix.ids[0]),
            );
            let Declaration { shape, ty, .. } = builder.program.operands[operand];
            builder.spend(&shape)?;
            let matrix = NodeMatrix::from_fn(shape, |row, col| {
                builder.fresh(Kind::Load { operand, index }, ty, place(row, col, 0))
            });
            let group = builder.take_group(shape);
            builder.push(Statement::Load(Member { operand, index }, group));
            Ok(matrix)
        })
    }

    #[track_caller]
    fn store(&self, operand: usize, index: Option<Array<'_>>, value: Array<'_>) {
        let args: Vec<_> = std::iter::once(value).chain(index).collect();
        self.check(&args, |recording, matrices| {
            let builder = &mut recording.builder;
            let Declaration { name, shape, .. } = &builder.program.operands[operand];
            if matrices[0].shape != *shape {
                let (shape, given) = (describe(*shape), describe(matrices[0].shape));
                return Err(mistake!(Shape, "`{name}` is {shape} but is set to {given}"));
            }
            builder.spend(&matrices[0].shape)?;
            let index = matrices.get(1).map(|matrix| matrix.ids[0]);
            builder.push(Statement::Store(Store {
                member: Member { operand, index },
                mask: builder.block().mask,
                values: matrices[0].ids.to_vec(),
            }));
            Ok(())
        });
    }
}

/// Joins an input and an output of one name into an operand that is updated in place.
fn merge(old: &mut Declaration, new: &Declaration) -> Traced<()> {
    let name = &new.name;
    let is_late_input = new.is_read && new.role == Role::Plain;
    if (old.is_read && new.is_read) || (old.is_written && new.is_written) || is_late_input {
        return Err(mistake!(Shape, "`{name}` is declared twice"));
    } else if (old.role, old.ty) != (new.role, new.ty) {
        return Err(mistake!(
            Shape,
            "`{name}` is updated in place, but its input and its output are of different kinds"
        ));
    } else if old.shape != new.shape {
        let (old, new) = (describe(old.shape), describe(new.shape));
        return Err(mistake!(
            Shape,
            "`{name}` is updated in place, but is declared as {old} and as {new}"
        ));
    }
    (old.is_read, old.is_written) = (true, true);
    Ok(())
}

impl<'k, V> Reader<'k, V> {
    /// The one at `index`. Out of range, a matrix is all NaN and an integer is `u32::MAX`.
    #[track_caller]
    pub fn at(&self, index: impl IntoInt<'k>) -> V {
        (self.wrap)(self.k.load(self.operand, Some(index.into_int(self.k).0)))
    }
}

impl<'k, V> Writer<'k, V> {
    /// Writes step `index`. Out of range, it writes nothing.
    #[track_caller]
    pub fn set(&self, index: impl IntoInt<'k>, value: impl State<'k, Traced = V>) {
        let Reader { k, operand, .. } = self.0;
        let value = super::state::flattened(k, value)[0];
        k.store(operand, Some(index.into_int(k).0), value);
    }
}

impl<V> fmt::Debug for Reader<'_, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Reader(operand {})", self.operand)
    }
}

impl<V> fmt::Debug for Writer<'_, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Writer(operand {})", self.0.operand)
    }
}
