//! The type of a row of the table.

use std::error::Error;
use std::fmt;

use glass_l3::{Result, Stream};
use glass_test_data::{Rng, TestScalar};

use crate::oracle::Host;
use crate::{Arrangement, Contents, Counts, Operands};

/// The sizes of a call: `m`, `n`, `k`, and the inner and outer counts of a batch's members. An
/// operation ignores those that none of its operands has.
pub type Sizes = [usize; 5];

/// Operations for which the same sizes are interesting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// `z = alpha * x * y + beta * z`.
    Product,
    /// Running products of square matrices. The inner count is a chain's length.
    Chain,
    /// Factorisations and solves, of order `m` with `n` right-hand sides.
    Solver,
    /// Reductions and updates of vectors of `m * n` elements.
    Vectors,
    /// Reductions of the columns of an `m` x `n` matrix.
    Columns,
    /// Copies and updates of `m` x `n` matrices, or of batches of them.
    Matrices,
}

/// The length of one of an operand's axes, in terms of a call's [`Sizes`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the names are the sizes")]
pub enum Dimension {
    M,
    N,
    K,
    MN,
}

/// What a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// Exactly one element.
    Element,
    /// A vector of this length.
    Vector(Dimension),
    /// A matrix of these rows and columns.
    Matrix(Dimension, Dimension),
    /// A batch of such matrices, on two axes.
    Batch(Dimension, Dimension),
    /// As many, on one axis, of which an index list picks some.
    Pool(Dimension, Dimension),
    /// As many, each at an address of its own.
    List(Dimension, Dimension),
    /// An element for each member of a batch.
    PerMember,
    /// `m` elements for each member of a batch.
    PerRow,
}

/// The field of [`Operands`] that holds an operand.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the names are the fields'")]
pub enum Slot {
    X,
    Y,
    Z,
    Pivots,
    Info,
    Indices,
}

/// One of an operation's operands in memory.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// Its name in the function's signature, and so in errors.
    pub name: &'static str,
    /// Whether the call may write it.
    pub is_output: bool,
    /// Where the call finds it.
    pub slot: Slot,
    /// What it is.
    pub shape: Shape,
}

/// Receives the library call, with its lists already built, to make as often as it likes.
pub(crate) type Driver<'a> = &'a mut dyn FnMut(&mut dyn FnMut() -> Result<()>) -> Result<()>;
pub(crate) type OracleResult = std::result::Result<(), Box<dyn Error>>;

/// A row of the table.
pub struct Operation<T> {
    /// The function's name.
    pub name: &'static str,
    /// Tells apart the rows of a function that has several. It is empty for the first.
    pub variant: &'static str,
    /// Its family.
    pub family: Family,
    /// Its operands in memory, in the order of the signature.
    pub parameters: &'static [Parameter],
    pub(crate) call: fn(&Stream, &mut Operands<T>, Driver<'_>) -> Result<()>,
    pub(crate) oracle: fn(&mut Host<T>) -> OracleResult,
    /// The multiply-adds, or like steps, for each member, given `m`, `n`, `k` and the inner count.
    pub(crate) cost: fn([f64; 4]) -> f64,
}

impl Family {
    /// Whether its operations are `glass-l1`'s.
    pub fn is_level_1(self) -> bool {
        matches!(self, Self::Vectors | Self::Columns | Self::Matrices)
    }
}

impl Shape {
    /// Whether the entry of [`Sizes`] at position `size` affects the length of this axis.
    pub fn depends_on(self, size: usize, axis: usize) -> bool {
        let doubled = std::array::from_fn(|each| 1 + usize::from(each == size));
        self.counts(doubled)[axis] != self.counts([1; 5])[axis]
    }

    /// The lengths of its axes in a call of these sizes.
    pub fn counts(self, [m, n, k, inner, outer]: Sizes) -> Counts {
        let of = |dimension| match dimension {
            Dimension::M => m,
            Dimension::N => n,
            Dimension::K => k,
            Dimension::MN => m.saturating_mul(n),
        };
        let members = inner.saturating_mul(outer);
        match self {
            Self::Element => [1; 4],
            Self::Vector(len) => [of(len), 1, 1, 1],
            Self::Matrix(rows, cols) => [of(rows), of(cols), 1, 1],
            Self::Batch(rows, cols) => [of(rows), of(cols), inner, outer],
            Self::Pool(rows, cols) | Self::List(rows, cols) => [of(rows), of(cols), members, 1],
            Self::PerMember => [members, 1, 1, 1],
            Self::PerRow => [members.saturating_mul(m), 1, 1, 1],
        }
    }
}

impl Slot {
    /// Those of floating-point operands, in the order that arrays of three have throughout.
    pub const REAL: [Self; 3] = [Self::X, Self::Y, Self::Z];
    /// Those, and then the integers.
    pub const ALL: [Self; 6] = [
        Self::X,
        Self::Y,
        Self::Z,
        Self::Pivots,
        Self::Info,
        Self::Indices,
    ];
}

impl<T: TestScalar> Operation<T> {
    /// Makes the call.
    pub fn run(&self, stream: &Stream, operands: &mut Operands<T>) -> Result<()> {
        (self.call)(stream, operands, &mut |call| call())
    }

    /// Builds the call's lists of addresses, if it has any, and hands the call itself to `driver`.
    /// That can repeat it, time it or count its allocations.
    pub fn run_with<R>(
        &self,
        stream: &Stream,
        operands: &mut Operands<T>,
        mut driver: impl FnMut(&mut dyn FnMut() -> Result<()>) -> Result<R>,
    ) -> Result<R> {
        let mut result = None;
        (self.call)(stream, operands, &mut |call| {
            driver(call).map(|value| result = Some(value))
        })?;
        Ok(result.expect("every row calls its driver"))
    }

    /// What the operands hold after the call, by `glass-cpu-ref`, or `None` if the result is undefined
    /// and the call must be refused. `before` is what they hold now.
    pub fn expected(&self, operands: &Operands<T>, before: &Contents<T>) -> Option<Contents<T>> {
        let mut host = Host::gather(operands, before);
        (self.oracle)(&mut host).ok()?;
        Some(host.scatter(operands, before))
    }

    /// The call's multiply-adds, or like steps.
    pub fn cost(&self, sizes: Sizes) -> f64 {
        let [m, n, k, inner, outer] = sizes.map(|size| size as f64);
        (self.cost)([m, n, k, inner])
            * if self.is_batched() {
                inner * outer
            } else {
                1.0
            }
    }

    /// The parameter in a slot, if it is used.
    pub fn parameter(&self, slot: Slot) -> Option<&'static Parameter> {
        self.parameters.iter().find(|each| each.slot == slot)
    }

    /// Whether the call may write a slot.
    pub fn writes(&self, slot: Slot) -> bool {
        self.parameter(slot).is_some_and(|each| each.is_output)
    }

    /// Whether it returns its result, and so waits for the device.
    pub fn waits(&self) -> bool {
        !self.parameters.iter().any(|each| each.is_output)
    }

    /// Whether its result is one value, returned or stored.
    pub fn is_reduction(&self) -> bool {
        (self.parameters.iter()).all(|each| !each.is_output || each.shape == Shape::Element)
    }

    /// Whether it takes lists of addresses.
    pub fn takes_lists(&self) -> bool {
        matches!(self.parameters[0].shape, Shape::List(..))
    }

    /// Whether it takes pools and an index list.
    pub fn takes_pools(&self) -> bool {
        matches!(self.parameters[0].shape, Shape::Pool(..))
    }

    /// Whether it has members to count.
    pub fn is_batched(&self) -> bool {
        self.depends_on(3)
    }

    /// Whether the entry of [`Sizes`] at this position sets the length of any operand's axis.
    pub fn depends_on(&self, size: usize) -> bool {
        let varies = |each: &Parameter| (0..4).any(|axis| each.shape.depends_on(size, axis));
        self.parameters.iter().any(varies)
    }

    /// A slot's shape in a call of these sizes. An unused one is empty.
    pub fn counts_of(&self, slot: Slot, sizes: Sizes) -> Counts {
        (self.parameter(slot)).map_or([0, 0, 1, 1], |each| each.shape.counts(sizes))
    }

    /// The shapes of `x`, `y` and `z`.
    pub fn counts(&self, sizes: Sizes) -> [Counts; 3] {
        Slot::REAL.map(|slot| self.counts_of(slot, sizes))
    }

    /// The same random operands each time: packed, or else with every other row, in reverse.
    pub fn operands(&self, stream: &Stream, sizes: Sizes, is_packed: bool) -> Operands<T> {
        let step = if is_packed { 1 } else { -2 };
        let arrange = |counts| Arrangement::nested(counts, [0, 1, 2, 3], [step, 1, 1, 1]);
        let (arrangements, mut rng) = (self.counts(sizes).map(arrange), Rng(2));
        let memories = arrangements.map(|each| each.random_memory(&mut rng));
        Operands::upload(stream, self, sizes, arrangements, &memories)
    }
}

impl<T> fmt::Display for Operation<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.variant {
            "" => f.write_str(self.name),
            variant => write!(f, "{} ({variant})", self.name),
        }
    }
}
