//! The addresses that a native library is given.

use std::ops::Range;

use rayon::prelude::*;

use crate::number::Number;
use crate::work::{BatchForm, Dims, Operands};

/// An address inside the operands that a [`Repeat`](crate::Repeat) has borrowed.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Address<T>(pub *mut T);

// SAFETY: it stands for a `&mut [T]` of plain numbers, and threads write disjoint matrices.
unsafe impl<T: Number> Send for Address<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Number> Sync for Address<T> {}

pub(crate) fn addresses<T>(operands: Operands<'_, T>) -> [Address<T>; 3] {
    operands.map(|memory| Address(memory.as_mut_ptr()))
}

/// Where the matrices of a batch are.
pub(crate) struct Members<T> {
    pub first: [Address<T>; 3],
    pub strides: [usize; 3],
    /// Only for [`BatchForm::List`].
    pub tables: Option<[Vec<Address<T>>; 3]>,
    count: usize,
}

impl<T: Number> Members<T> {
    pub fn new(operands: Operands<'_, T>, dims: Dims, form: BatchForm, count: usize) -> Self {
        let (first, strides) = (addresses(operands), form.strides(dims));
        let table = |operand: usize| {
            (0..count)
                .map(|i| Address(first[operand].0.wrapping_add(i * strides[operand])))
                .collect()
        };
        let tables = (form == BatchForm::List).then(|| [0, 1, 2].map(table));
        Self {
            first,
            strides,
            tables,
            count,
        }
    }

    /// Calls `product` on each member's A, B and C, in one run for each of `threads`.
    #[inline]
    pub fn for_each(&self, threads: usize, product: impl Fn([Address<T>; 3]) + Sync) {
        if threads == 1 {
            return self.visit(0..self.count, &product);
        }
        (0..threads).into_par_iter().for_each(|part| {
            let edge = |part| self.count * part / threads;
            self.visit(edge(part)..edge(part + 1), &product);
        });
    }

    #[inline]
    fn visit(&self, run: Range<usize>, product: &impl Fn([Address<T>; 3])) {
        if let Some(tables) = &self.tables {
            let [a, b, c] = tables.each_ref().map(|table| &table[run.clone()]);
            for ((&a, &b), &c) in a.iter().zip(b).zip(c) {
                product([a, b, c]);
            }
        } else {
            let (first, strides) = (self.first, self.strides);
            for i in run {
                product([0, 1, 2].map(|at| Address(first[at].0.wrapping_add(i * strides[at]))));
            }
        }
    }
}
