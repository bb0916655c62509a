//! The checks that operations make of their operands.

use bytemuck::Pod;
use glass_core::backend::{Access, RawMat, different_counts, slice_mut_of, slice_of};
use glass_core::{
    BatchRef, Error, MatRef, Memory, MemoryMut, Result, Slice, SliceMut, Stream, VecMut, VecRef,
    error,
};

/// Checks the operands of one call, and names the operation in any error. Every view that it
/// returns is in the memory of the stream's device.
#[derive(Clone, Copy)]
pub struct Call<'s> {
    stream: &'s Stream,
    name: &'static str,
}

impl<'s> Call<'s> {
    #[inline]
    pub fn new(stream: &'s Stream, name: &'static str) -> Self {
        Self { stream, name }
    }

    #[inline]
    pub fn on_device(self, operand: &str, access: Access<'_>) -> Result<()> {
        self.stream.check_all(self.name, &[operand], [access])
    }

    #[inline]
    pub fn input<'a, T: Pod>(
        self,
        operand: &str,
        x: impl Into<VecRef<'a, T>>,
    ) -> Result<VecRef<'a, T>> {
        let x = x.into();
        self.on_device(operand, x.access()).map(|()| x)
    }

    #[inline]
    pub fn output<'a, T: Pod>(
        self,
        operand: &str,
        x: impl Into<VecMut<'a, T>>,
    ) -> Result<VecMut<'a, T>> {
        let x = x.into();
        self.on_device(operand, x.access()).map(|()| x)
    }

    /// The input of a reduction that has no result for an empty one.
    #[inline]
    pub fn non_empty<'a, T: Pod>(self, x: impl Into<VecRef<'a, T>>) -> Result<VecRef<'a, T>> {
        let x = self.input("x", x)?;
        match x.is_empty() {
            true => Err(error!(
                Shape,
                "{}: x is empty, so there is no result to store", self.name
            )),
            false => Ok(x),
        }
    }

    #[inline]
    pub fn alpha<'a, M: Memory<'a>>(self, alpha: M) -> Result<Slice<'a, M::Element>> {
        let alpha = slice_of(alpha);
        self.single("alpha", alpha.access(), alpha.len())
            .map(|()| alpha)
    }

    #[inline]
    pub fn result<'a, M: MemoryMut<'a>>(self, out: M) -> Result<SliceMut<'a, M::Element>> {
        let out = slice_mut_of(out);
        self.single("out", out.access(), out.len()).map(|()| out)
    }

    #[inline]
    pub fn same_length(self, (a, a_len): (&str, usize), (b, b_len): (&str, usize)) -> Result<()> {
        match a_len == b_len {
            true => Ok(()),
            false => Err(lengths_differ(self.name, a, a_len, b, b_len)),
        }
    }

    #[inline]
    pub fn same_shape<T>(self, (a, x): (&str, RawMat<T>), (b, y): (&str, RawMat<T>)) -> Result<()> {
        let (name, [(rows, cols), other]) = (self.name, [x, y].map(|x| (x.rows, x.cols)));
        match (rows, cols) == other {
            true => Ok(()),
            false => Err(error!(
                Shape,
                "{name}: {a} is {rows}x{cols} but {b} is {}x{}", other.0, other.1
            )),
        }
    }

    /// An input batch and an output batch of one count and shape.
    #[inline]
    pub fn paired_batches<T: Pod>(
        self,
        (a, x): (&str, BatchRef<'_, T>),
        (b, y): (&str, BatchRef<'_, T>),
    ) -> Result<()> {
        self.on_device(a, x.access())?;
        self.on_device(b, y.access())?;
        if x.count() != y.count() {
            return Err(different_counts(
                self.name,
                (a, x.count()),
                (b, y.count()),
                x.count() == 1,
            ));
        }
        self.same_shape((a, x.raw().first), (b, y.raw().first))
    }

    /// The output of a reduction of the columns of `x`.
    #[inline]
    pub fn column_results<'a, T: Pod, R: Pod>(
        self,
        x: MatRef<'_, T>,
        out: impl Into<VecMut<'a, R>>,
    ) -> Result<VecMut<'a, R>> {
        self.on_device("x", x.access())?;
        let out = self.output("out", out)?;
        self.one_for_each_column(x.raw().cols, "out", out.len())
            .map(|()| out)
    }

    /// The factors of the columns of `x`.
    #[inline]
    pub fn alphas<'a, T: Pod>(
        self,
        alphas: impl Into<VecRef<'a, T>>,
        x: RawMat<T>,
    ) -> Result<VecRef<'a, T>> {
        let alphas = self.input("alphas", alphas)?;
        self.one_for_each_column(x.cols, "alphas", alphas.len())
            .map(|()| alphas)
    }

    /// For a reduction that has no result for an empty column.
    #[inline]
    pub fn no_empty_column<T>(self, x: RawMat<T>) -> Result<()> {
        match x.rows == 0 && x.cols > 0 {
            true => Err(error!(
                Shape,
                "{}: x has no rows, so there are no results to store", self.name
            )),
            false => Ok(()),
        }
    }

    #[inline]
    fn one_for_each_column(self, columns: usize, operand: &str, len: usize) -> Result<()> {
        let name = self.name;
        match columns == len {
            true => Ok(()),
            false => Err(error!(
                Shape,
                "{name}: x has {columns} columns but {operand} has {len} elements"
            )),
        }
    }

    #[inline]
    fn single(self, operand: &str, access: Access<'_>, len: usize) -> Result<()> {
        self.on_device(operand, access)?;
        match len {
            1 => Ok(()),
            _ => Err(not_single(self.name, operand, len)),
        }
    }
}

// These are out of line because formatting borrows its arguments, which would make every successful
// call spill them to the stack.

#[cold]
fn lengths_differ(name: &str, a: &str, a_len: usize, b: &str, b_len: usize) -> Error {
    error!(
        Shape,
        "{name}: {a} has {a_len} elements but {b} has {b_len}"
    )
}

#[cold]
fn not_single(name: &str, operand: &str, len: usize) -> Error {
    error!(
        Shape,
        "{name}: {operand} has {len} elements but must have 1"
    )
}
