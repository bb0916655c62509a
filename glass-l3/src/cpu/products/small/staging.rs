//! Copies of the operands that the small kernels cannot use in place. They are made a block of members or
//! of columns at a time, and stay in the cache.

use std::mem::MaybeUninit;
use std::ptr::null_mut;

use glass_core::Scalar;
use glass_core::backend::simd::{Element, InstructionSet, Isa};
use glass_core::backend::{Axis, CACHE_LINE, LoopNest, Region, Write, non_temporal, strided_copy};

use super::SmallKernel;
use crate::cpu::products::parts::{col_major, is_row_major, steps};
use crate::cpu::products::run::{Operand, Run};
use crate::cpu::products::transpose::{self, Transposition};

/// Copies up to this size are on the stack, as taking the thread's scratch would show in a short call's time.
const STACK_BYTES: usize = 9 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Staging {
    /// The members in a block, and its columns. It has all the columns unless it has one member.
    pub members: usize,
    pub cols: usize,
    /// If A is copied: the elements from one column of a copy to the next, and from one copy to the next.
    pub packed_a: Option<[usize; 2]>,
    pub packs_b: bool,
    pub c: Destination,
    /// The scratch elements for the copies of A, B and C, and for a listed run's tables of them.
    pub regions: [usize; 4],
}

/// Where the kernel stores C.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Destination {
    InPlace,
    /// In a column-major buffer, which is then applied to C. C is never copied in, as a list may name one twice.
    Buffer,
    /// In a buffer that goes to C by non-temporal stores. An ordinary store first reads its line from
    /// memory, which is a third of the traffic of a batch that shares A.
    NonTemporal,
}

impl Staging {
    /// The run with the copies' strides and factors, but not yet their addresses.
    #[inline(always)]
    pub fn staged<T: Scalar>(&self, run: &Run<T>) -> Run<T> {
        let mut staged = Run {
            following: 0,
            ..*run
        };
        let pack = |operand: &mut Operand<T>, ld: usize, len: usize| {
            (operand.row_stride, operand.col_stride) = (1, ld);
            if !run.listed && operand.step != 0 {
                operand.step = len.wrapping_mul(size_of::<T>());
            }
        };
        if let Some([lda, len]) = self.packed_a {
            pack(&mut staged.a, lda, len);
        }
        if self.packs_b {
            pack(&mut staged.b, run.k, run.k.wrapping_mul(run.n));
        }
        if self.c == Destination::Buffer {
            pack(&mut staged.c, run.m, run.m * run.n);
            if !run.beta.is_zero() {
                (staged.alpha, staged.beta) = (T::one(), T::zero());
            }
        }
        staged
    }

    /// The scratch elements that it needs from the call's workspace.
    #[inline(always)]
    pub fn scratch_len<T>(&self) -> usize {
        Some(Region::<T>::total(self.regions))
            .filter(|&len| len > STACK_BYTES / size_of::<T>())
            .unwrap_or(0)
    }

    /// # Safety
    /// As for [`Small::multiply`](super::Small::multiply).
    #[inline(never)]
    pub unsafe fn multiply<S: Isa, T: Element>(
        &self,
        simd: S,
        isa: InstructionSet,
        kernel: SmallKernel,
        run: &Run<T>,
        scratch: Region<T>,
    ) {
        #[repr(align(64))]
        struct Stack(
            #[expect(dead_code, reason = "it is used through its address")] [u8; STACK_BYTES],
        );

        let mut stack = MaybeUninit::<Stack>::uninit();
        let [a_room, b_room, c_room, tables] = match self.scratch_len::<T>() {
            0 => Region::new(stack.as_mut_ptr().cast(), STACK_BYTES / size_of::<T>()),
            _ => scratch,
        }
        .split(self.regions);
        let (mut staged, cuts_columns) = (self.staged(run), self.cols < run.n);
        staged.listed &= !cuts_columns;
        let tables = tables
            .cast::<*mut T>()
            .ptr(usize::from(run.listed) * 3 * self.members);
        let table = |operand: usize| {
            (run.listed && !cuts_columns).then(|| tables.wrapping_add(operand * self.members))
        };
        let mut writer = NonTemporalWriter {
            to: run.c.at.cast(),
            waiting: 0,
        };
        for members in steps(run.count, self.members) {
            for cols in steps(run.n, self.cols) {
                // SAFETY: the block is a part of the caller's run, and `Copies::new` checks that its copies fit.
                unsafe {
                    let source = |operand: Operand<T>, col: usize| match cuts_columns {
                        true => {
                            let at = operand
                                .member(members.start, run.listed)
                                .wrapping_add(col.wrapping_mul(operand.col_stride));
                            Operand { at, ..operand }
                        }
                        false => operand.advanced(members.start),
                    };
                    let (a, b, c) = (
                        source(run.a, 0),
                        source(run.b, cols.start),
                        source(run.c, cols.start),
                    );
                    let (m, n, k, count) = (run.m, cols.len(), run.k, members.len());
                    (
                        staged.n,
                        staged.count,
                        staged.a.at,
                        staged.b.at,
                        staged.c.at,
                    ) = (n, count, a.at, b.at, c.at);
                    // A shared input that is copied whole is still there from the first block.
                    let is_stale = |operand: Operand<T>| members.start == 0 || operand.step != 0;
                    if let Some([lda, len]) = self.packed_a {
                        let copies = Copies::new(&mut staged.a, [count, len], a_room, table(0));
                        if cols.start == 0 && is_stale(a) {
                            copies.pack_a(simd, isa, a, [m, k, lda]);
                        }
                        let ahead = |operand: Operand<T>| operand.advanced(run.lookahead).at.addr();
                        staged.a_source_offset =
                            usize::from(!run.listed) * ahead(a).wrapping_sub(ahead(staged.a));
                    }
                    if self.packs_b {
                        let copies = Copies::new(&mut staged.b, [count, k * n], b_room, table(1));
                        if is_stale(b) || cuts_columns {
                            copies.transfer(isa, b, [k, n], None);
                        }
                    }
                    match self.c {
                        Destination::InPlace => kernel.multiply(simd, &staged),
                        Destination::Buffer => {
                            let copies =
                                Copies::new(&mut staged.c, [count, m * n], c_room, table(2));
                            kernel.multiply(simd, &staged);
                            let write = if run.beta.is_zero() {
                                Write::Copy
                            } else {
                                Write::update(run.alpha, run.beta)
                            };
                            copies.transfer(isa, c, [m, n], Some(write));
                        }
                        Destination::NonTemporal => {
                            let buffer = c_room.ptr(m * n * count + CACHE_LINE / size_of::<T>());
                            staged.c.at = buffer.byte_add(writer.waiting);
                            kernel.multiply(simd, &staged);
                            writer.write_lines(buffer.cast(), m * n * count * size_of::<T>());
                        }
                    }
                }
            }
        }
        if self.c == Destination::NonTemporal {
            // SAFETY: the waiting bytes are the last of C.
            unsafe {
                c_room
                    .ptr(0)
                    .cast::<u8>()
                    .copy_to_nonoverlapping(writer.to, writer.waiting)
            };
            non_temporal::fence();
        }
    }
}

/// Column-major copies of one operand's members, one after another.
#[derive(Clone, Copy)]
struct Copies<T> {
    first: *mut T,
    count: usize,
    len: usize,
    is_listed: bool,
}

impl<T: Element> Copies<T> {
    /// Points a staged operand at copies of `len` elements in `room`, through a table if the block is listed.
    ///
    /// # Safety
    /// The table has room for `count` entries.
    #[inline(always)]
    unsafe fn new(
        staged: &mut Operand<T>,
        [count, len]: [usize; 2],
        room: Region<T>,
        table: Option<*mut *mut T>,
    ) -> Self {
        let count = if staged.step == 0 { 1 } else { count };
        let first = room.ptr(count * len);
        staged.at = table.map_or(first, |table| table.cast());
        if let Some(table) = table {
            // SAFETY: the caller's promise.
            (0..count).for_each(|index| unsafe { *table.add(index) = first.add(index * len) });
        }
        Self {
            first,
            count,
            len,
            is_listed: table.is_some(),
        }
    }

    /// Fills the copies from the operand's members, or writes them `back` to those, in order.
    ///
    /// # Safety
    /// The operand has these members, of this shape, and is an output if they are written back.
    #[inline(never)]
    unsafe fn transfer(
        self,
        isa: InstructionSet,
        operand: Operand<T>,
        [rows, cols]: [usize; 2],
        back: Option<Write<T>>,
    ) {
        fn in_order<E>(is_back: bool, [member, copy]: [E; 2]) -> [E; 2] {
            if is_back {
                [copy, member]
            } else {
                [member, copy]
            }
        }
        let (is_back, matrices) = (
            back.is_some(),
            [
                operand.matrix(null_mut(), rows, cols),
                col_major(null_mut(), rows, cols, rows),
            ],
        );
        // A list's members are not evenly spaced, so each takes the loop nest on its own.
        let (calls, count) = if self.is_listed {
            (self.count, 1)
        } else {
            (1, self.count)
        };
        let strides = in_order(
            is_back,
            [
                operand.step as isize / size_of::<T>() as isize,
                self.len as isize,
            ],
        );
        let members = [Axis { count: 1, strides }, Axis { count, strides }];
        let Some(nest) = LoopNest::of_members(in_order(is_back, matrices), members) else {
            return;
        };
        for index in 0..calls {
            // SAFETY: the caller's promise.
            unsafe {
                let starts = [
                    operand.member(index, self.is_listed),
                    self.first.add(index * self.len),
                ];
                let nest = nest.shifted(in_order(is_back, starts), [null_mut(); 2]);
                strided_copy(isa, &nest, back.unwrap_or(Write::Copy));
            }
        }
    }

    /// # Safety
    /// As for [`transfer`](Self::transfer). A row-major A's copies have the spacing that a [`Transposition`] asks
    /// for, and any other's are packed.
    #[inline(always)]
    unsafe fn pack_a<S: Isa>(
        self,
        simd: S,
        isa: InstructionSet,
        a: Operand<T>,
        [rows, cols, ld]: [usize; 3],
    ) {
        // SAFETY: the caller's promise.
        unsafe {
            if !is_row_major(&a.matrix(a.at, rows, cols)) {
                return self.transfer(isa, a, [rows, cols], None);
            }
            let transposition = Transposition {
                listed: self.is_listed,
                count: self.count,
                to_step: self.len,
                ..Transposition::one(a, self.first, ld)
            };
            transpose::members(simd, &transposition, [rows, cols]);
        }
    }
}

/// Sends a contiguous C on its way in whole cache lines.
struct NonTemporalWriter {
    to: *mut u8,
    /// The bytes at the start of the buffer that belong at `to`, and end before its line does.
    waiting: usize,
}

impl NonTemporalWriter {
    /// # Safety
    /// The buffer holds the waiting bytes and then `bytes` more, all of which C has room for.
    #[inline(always)]
    unsafe fn write_lines(&mut self, buffer: *mut u8, bytes: usize) {
        let ready = self.waiting + bytes;
        self.waiting = ((self.to.addr() + ready) % CACHE_LINE).min(ready);
        let written = ready - self.waiting;
        // SAFETY: the caller's promise, and `Staging::multiply` ends with the fence.
        unsafe {
            non_temporal::copy(buffer, self.to, written);
            buffer.add(written).copy_to(buffer, self.waiting);
            self.to = self.to.add(written);
        }
    }
}
