//! A run of products of one shape: the form in which every operation reaches the kernels.

use std::ops::Range;

use glass_core::Scalar;
use glass_core::backend::RawMat;

use super::parts::output_block;
use crate::product::Product;

/// Where the members of A, B or C are.
#[derive(Clone, Copy)]
pub struct Operand<T> {
    /// The first member or, in a listed run, its entry in a table of pointers.
    pub at: *mut T,
    /// Bytes from one member or entry to the next. Like the strides, it is signed, and wraps.
    pub step: usize,
    pub row_stride: usize,
    pub col_stride: usize,
}

impl<T> Operand<T> {
    /// Members laid out like `first`, `stride` elements apart.
    #[inline(always)]
    pub fn strided(first: RawMat<T>, stride: usize) -> Self {
        Self {
            at: first.ptr,
            step: stride.wrapping_mul(size_of::<T>()),
            row_stride: first.row_stride,
            col_stride: first.col_stride,
        }
    }

    /// Members laid out like `shape`, at the addresses in `table`.
    #[inline(always)]
    pub fn listed(shape: RawMat<T>, table: *const *mut T) -> Self {
        Self {
            at: table.cast_mut().cast(),
            step: size_of::<*mut T>(),
            ..Self::strided(shape, 0)
        }
    }

    /// Elements from one strided member to the next.
    #[inline(always)]
    pub fn member_stride(self) -> usize {
        (self.step as isize / size_of::<T>() as isize) as usize
    }

    /// The members from this one on.
    #[inline(always)]
    pub fn advanced(self, members: usize) -> Self {
        let at = self.at.wrapping_byte_add(members.wrapping_mul(self.step));
        Self { at, ..self }
    }

    /// # Safety
    /// If the members are `listed`, their table has this one.
    #[inline(always)]
    pub unsafe fn member(&self, index: usize, listed: bool) -> *mut T {
        let at = self.at.wrapping_byte_add(index.wrapping_mul(self.step));
        match listed {
            // SAFETY: the caller's promise.
            true => unsafe { *at.cast() },
            false => at,
        }
    }

    #[inline(always)]
    pub fn matrix(&self, ptr: *mut T, rows: usize, cols: usize) -> RawMat<T> {
        RawMat {
            ptr,
            rows,
            cols,
            row_stride: self.row_stride,
            col_stride: self.col_stride,
        }
    }

    #[inline(always)]
    pub fn t(self) -> Self {
        Self {
            row_stride: self.col_stride,
            col_stride: self.row_stride,
            ..self
        }
    }
}

/// `C = alpha * A * B + beta * C` for each of `count` members.
///
/// A run is *valid* if every element of its members is readable, and those of C are writable and
/// used by nothing else. A listed run may name one C many times: each element takes its updates in
/// the members' order.
#[derive(Clone, Copy)]
pub struct Run<T> {
    pub m: usize,
    pub n: usize,
    pub k: usize,
    pub alpha: T,
    pub beta: T,
    pub a: Operand<T>,
    pub b: Operand<T>,
    pub c: Operand<T>,
    pub count: usize,
    pub listed: bool,
    /// How many members ahead to prefetch, or 0 not to.
    pub lookahead: usize,
    /// Bytes to add to the A that is prefetched, where A is a copy and its source is wanted.
    pub a_source_offset: usize,
    /// How many more entries the tables of a listed run have, for looking ahead.
    pub following: usize,
}

// SAFETY: a run is plain numbers; whoever dereferences them answers for data races.
unsafe impl<T: Sync> Sync for Run<T> {}

impl<T: Scalar> Run<T> {
    /// The product `first` and those at multiples of `strides` from it.
    #[inline(always)]
    pub fn strided(first: &Product<T>, strides: [usize; 3], count: usize) -> Self {
        let [m, n, k] = first.sizes();
        Self {
            m,
            n,
            k,
            alpha: first.alpha,
            beta: first.beta,
            a: Operand::strided(first.a, strides[0]),
            b: Operand::strided(first.b, strides[1]),
            c: Operand::strided(first.c, strides[2]),
            count,
            listed: false,
            lookahead: 0,
            a_source_offset: 0,
            following: 0,
        }
    }

    #[inline(always)]
    pub fn lone(product: &Product<T>) -> Self {
        Self::strided(product, [0; 3], 1)
    }

    /// Products like `shape` at the addresses in `tables`.
    #[inline(always)]
    pub fn listed(shape: &Product<T>, tables: [*const *mut T; 3], count: usize) -> Self {
        Self {
            a: Operand::listed(shape.a, tables[0]),
            b: Operand::listed(shape.b, tables[1]),
            c: Operand::listed(shape.c, tables[2]),
            listed: true,
            ..Self::strided(shape, [0; 3], count)
        }
    }

    /// One member on its own.
    #[inline(always)]
    pub fn product(&self, member: Member<T>) -> Product<T> {
        Product {
            alpha: self.alpha,
            beta: self.beta,
            a: self.a.matrix(member.a, self.m, self.k),
            b: self.b.matrix(member.b, self.k, self.n),
            c: self.c.matrix(member.c, self.m, self.n),
        }
    }

    /// The run advanced by `places` steps of `axis`.
    #[inline(always)]
    pub fn advanced(mut self, axis: &Self, places: usize) -> Self {
        for (operand, axis) in [
            (&mut self.a, axis.a),
            (&mut self.b, axis.b),
            (&mut self.c, axis.c),
        ] {
            operand.at = operand.at.wrapping_byte_add(places.wrapping_mul(axis.step));
        }
        self
    }

    /// The members from `start`, and at most `count` of them.
    #[inline(always)]
    pub fn part(&self, start: usize, count: usize) -> Self {
        let mut part = self.advanced(self, start);
        let left = self.count - start;
        part.count = count.min(left);
        part.following += left - part.count;
        part
    }

    /// One member, as a run that is not listed.
    ///
    /// # Safety
    /// The run is valid, and has that member.
    #[inline(always)]
    pub unsafe fn only(&self, index: usize) -> Self {
        let mut only = Self {
            count: 1,
            listed: false,
            ..*self
        };
        for operand in [&mut only.a, &mut only.b, &mut only.c] {
            // SAFETY: the caller's promise.
            operand.at = unsafe { operand.member(index, self.listed) };
            operand.step *= usize::from(!self.listed);
        }
        only
    }

    /// The same block of each member's C, in a run that is not listed.
    #[inline(always)]
    pub fn block(mut self, rows: Range<usize>, cols: Range<usize>) -> Self {
        debug_assert!(!self.listed);
        let Product { a, b, c, .. } = output_block(&self.shape(), rows, cols);
        (self.m, self.n, self.a.at, self.b.at, self.c.at) = (c.rows, c.cols, a.ptr, b.ptr, c.ptr);
        self
    }

    /// `Cᵀ = Bᵀ * Aᵀ`, which has the same bits.
    #[inline(always)]
    pub fn t(&self) -> Self {
        Self {
            m: self.n,
            n: self.m,
            a: self.b.t(),
            b: self.a.t(),
            c: self.c.t(),
            ..*self
        }
    }

    /// Transposes the run if told to. A lone column then counts as packed, which more kernels take.
    #[inline(always)]
    pub fn orient(&mut self, is_transposed: bool) {
        if is_transposed {
            (self.m, self.n) = (self.n, self.m);
            (self.a, self.b, self.c) = (self.b.t(), self.a.t(), self.c.t());
        }
        if self.n == 1 {
            (self.b.col_stride, self.c.col_stride) = (self.k, self.m);
        }
    }

    #[inline(always)]
    pub fn oriented(mut self, is_transposed: bool) -> Self {
        self.orient(is_transposed);
        self
    }

    /// Whether the columns of B, and those of C, are evenly spaced and rising from the first member to the last.
    #[inline(always)]
    pub fn has_even_columns(&self) -> bool {
        let spans = |operand: Operand<T>| {
            operand.col_stride.wrapping_mul(self.n * size_of::<T>()) == operand.step
        };
        (self.b.step | self.c.step) as isize >= 0
            && (self.n == 1 || (spans(self.b) && spans(self.c)))
    }

    /// Makes one wide product `A * [B1 B2 ...]` of members that share A and have such columns. The steps stay,
    /// as the unit of the lookahead.
    #[inline(always)]
    pub fn merge_columns(&mut self) {
        if self.n == 1 {
            (self.b.col_stride, self.c.col_stride) =
                (self.b.member_stride(), self.c.member_stride());
        }
        (self.n, self.count) = (self.n * self.count, 1);
    }

    /// For members that share A: makes a member of each column, with a column for each member.
    pub fn exchange_columns(&mut self) {
        for operand in [&mut self.b, &mut self.c] {
            let stride = (operand.step as isize / size_of::<T>() as isize) as usize;
            (operand.col_stride, operand.step) =
                (stride, operand.col_stride.wrapping_mul(size_of::<T>()));
        }
        (self.n, self.count) = (self.count, self.n);
    }

    /// For A, B and C: whether its members are closer together than a member's elements.
    pub fn interleaved(&self) -> [bool; 3] {
        let Product { a, b, c, .. } = self.shape();
        [(a, self.a.step), (b, self.b.step), (c, self.c.step)].map(|(matrix, step)| {
            let distance = |len: usize, stride: usize| {
                if len > 1 {
                    (stride as isize).unsigned_abs()
                } else {
                    usize::MAX
                }
            };
            let closest = distance(matrix.rows, matrix.row_stride)
                .min(distance(matrix.cols, matrix.col_stride));
            let members = (step as isize).unsigned_abs() / size_of::<T>();
            !self.listed
                && self.count > 1
                && closest != usize::MAX
                && (1..closest).contains(&members)
        })
    }

    /// The first member, or in a listed run only its shapes and strides.
    #[inline(always)]
    pub fn shape(&self) -> Product<T> {
        let [a, b, c] = [self.a.at, self.b.at, self.c.at];
        self.product(Member { a, b, c })
    }

    /// Whether A and B are read at all.
    #[inline(always)]
    pub fn has_terms(&self) -> bool {
        self.k != 0 && self.alpha != T::zero()
    }

    /// Whether A's columns can be loaded as vectors.
    #[inline(always)]
    pub fn a_is_col_major(&self) -> bool {
        self.a.row_stride == 1 || self.m == 1
    }

    /// The bytes of one member's three matrices, without those that all members share.
    #[inline(always)]
    pub fn member_bytes(&self) -> usize {
        let own = |operand: &Operand<T>, elements: usize| match operand.step {
            0 => 0,
            _ => elements,
        };
        own(&self.a, self.m * self.k)
            .saturating_add(own(&self.b, self.k.saturating_mul(self.n)))
            .saturating_add(self.m * self.n)
            .saturating_mul(size_of::<T>())
    }

    /// Whether C is just the product, with no scaling, and there is nothing to prefetch.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        self.alpha == T::one() && self.beta == T::zero() && self.lookahead == 0
    }

    /// # Safety
    /// The run is valid.
    #[inline(always)]
    pub unsafe fn members(&self) -> Members<'_, T> {
        Members {
            run: self,
            at: [self.a.at, self.b.at, self.c.at],
            left: self.count,
        }
    }
}

/// The addresses of one product's matrices.
#[derive(Clone, Copy)]
pub struct Member<T> {
    pub a: *mut T,
    pub b: *mut T,
    pub c: *mut T,
}

/// The members of a valid run, in order.
pub struct Members<'r, T> {
    run: &'r Run<T>,
    at: [*mut T; 3],
    left: usize,
}

impl<T> Members<'_, T> {
    /// # Safety
    /// The tables of a listed run have more than `members` entries left.
    #[inline(always)]
    unsafe fn peek(&self, members: usize) -> Member<T> {
        let a = self.at[0].wrapping_byte_add(members.wrapping_mul(self.run.a.step));
        let b = self.at[1].wrapping_byte_add(members.wrapping_mul(self.run.b.step));
        let c = self.at[2].wrapping_byte_add(members.wrapping_mul(self.run.c.step));
        if !self.run.listed {
            return Member { a, b, c };
        }
        // SAFETY: the caller's promise.
        let [a, b, c] = unsafe { [*a.cast(), *b.cast(), *c.cast()] };
        Member { a, b, c }
    }

    /// The member `lookahead` after the one that `next` just gave. It may lie past the end of a
    /// strided run, and is null past the end of a table.
    #[inline(always)]
    pub fn upcoming(&self) -> Member<T> {
        if self.run.listed && self.run.lookahead > self.left + self.run.following {
            let [a, b, c] = [std::ptr::null_mut(); 3];
            return Member { a, b, c };
        }
        // SAFETY: the tables' length was just checked.
        let mut member = unsafe { self.peek(self.run.lookahead.wrapping_sub(1)) };
        member.a = member.a.wrapping_byte_add(self.run.a_source_offset);
        member
    }
}

impl<T> Iterator for Members<'_, T> {
    type Item = Member<T>;

    #[inline(always)]
    fn next(&mut self) -> Option<Member<T>> {
        self.left = self.left.checked_sub(1)?;
        // SAFETY: a member was left.
        let member = unsafe { self.peek(0) };
        self.at[0] = self.at[0].wrapping_byte_add(self.run.a.step);
        self.at[1] = self.at[1].wrapping_byte_add(self.run.b.step);
        self.at[2] = self.at[2].wrapping_byte_add(self.run.c.step);
        Some(member)
    }
}
