//! Indexed products, as listed runs over tables of pointers built on the stack.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::{ptr, slice};

use glass_core::backend::Cpu;
use glass_core::backend::simd::Element;

use super::{repacked, schedule};
use crate::batch::Indexed;
use crate::cpu::copy::{pack, packed_len, packed_like, room_for, spaced, unpack};
use crate::cpu::run::Run;
use crate::product::Product;

/// The most products in one run, and the most groups in progress at once.
const BLOCK: usize = 128;
/// The hardware cannot foresee an index, so prefetches pay as soon as the pools outgrow L2.
const PREFETCHED_FROM_BYTES: usize = 1 << 20;

/// # Safety
/// The batch's memory and lists are borrowed.
pub unsafe fn multiply<T: Element>(cpu: Cpu, batch: &Indexed<T>) {
    // SAFETY: the caller's promise.
    unsafe {
        if batch.first.has_unit_stride() || !multiply_copies(cpu, batch) {
            multiply_pools(cpu, batch);
        }
    }
}

/// Copies the pools that the kernels cannot read, if that is less work than a copy for each product.
/// It returns false, having done nothing, if there are none or there is no memory for them.
#[inline(never)]
unsafe fn multiply_copies<T: Element>(cpu: Cpu, batch: &Indexed<T>) -> bool {
    let Product { alpha, a, b, c, .. } = batch.first;
    let pools = [0, 1, 2].map(|i| spaced([a, b, c][i], batch.lengths[i], batch.strides[i]));
    let lengths = [0, 1, 2].map(|i| {
        // An output goes there and back.
        let copies = batch.lengths[i].saturating_mul(1 + i / 2);
        let pays = batch.strides[i] == 0 || copies < batch.term_count;
        match pays && !alpha.is_zero() && !pools[i].first.has_unit_stride() {
            true => packed_len(&pools[i]),
            false => 0,
        }
    });
    let Some(Ok((_memory, places))) = (lengths != [0; 3]).then(|| room_for(cpu, lengths)) else {
        return false;
    };
    // SAFETY: the pools are borrowed up to the last member that is named, and each copy has its room.
    unsafe {
        let [a, b, c] = [0, 1, 2].map(|i| {
            if lengths[i] == 0 {
                return pools[i];
            }
            let copy = packed_like(&pools[i], places[i], repacked::prefers_rows(&batch.first));
            pack(cpu, &pools[i], &copy);
            copy
        });
        let mut copies = *batch;
        (copies.first.a, copies.first.b, copies.first.c) = (a.first, b.first, c.first);
        copies.strides = [a, b, c].map(|pool| pool.strides[1]);
        multiply_pools(cpu, &copies);
        if lengths[2] > 0 {
            unpack(cpu, &pools[2], &c);
        }
    }
    true
}

unsafe fn multiply_pools<T: Element>(cpu: Cpu, batch: &Indexed<T>) {
    // SAFETY: the lists have these lengths, by the definition of `Indexed`.
    let (groups, terms) = unsafe {
        let groups = slice::from_raw_parts(batch.groups, batch.group_count + 1);
        let [_, end] = groups[batch.group_count];
        (groups, slice::from_raw_parts(batch.terms, end as usize))
    };
    let mut shape = Run::listed(&batch.first, [ptr::null(); 3], 0);
    shape.lookahead =
        schedule::lookahead_from(PREFETCHED_FROM_BYTES, &shape, terms.len()).min(BLOCK / 8);
    schedule::share(
        cpu,
        &shape,
        batch.group_count,
        terms.len(),
        &|cpu, range| {
            let mut queue = Queue {
                cpu,
                batch,
                terms,
                run: shape,
                tables: [[MaybeUninit::uninit(); BLOCK]; 3],
            };
            for start in range.clone().step_by(BLOCK) {
                let end = range.end.min(start + BLOCK);
                // SAFETY: these groups are the batch's, and no other thread has them.
                unsafe { queue.multiply_groups(&groups[start..=end]) };
            }
        },
    )
}

/// Products waiting to be computed, in order.
struct Queue<'b, T> {
    cpu: Cpu,
    batch: &'b Indexed<T>,
    terms: &'b [[u32; 2]],
    /// Its count is the number of entries in the tables.
    run: Run<T>,
    tables: [[MaybeUninit<*mut T>; BLOCK]; 3],
}

impl<T: Element> Queue<'_, T> {
    /// Takes each group's first term, then each one's second, and so on, so that a product seldom
    /// has to wait for the one before it.
    ///
    /// # Safety
    /// `groups` is up to `BLOCK` groups of the batch, and the entry after them.
    unsafe fn multiply_groups(&mut self, groups: &[[u32; 2]]) {
        let mut unfinished = [const { MaybeUninit::<(u32, Range<u32>)>::uninit() }; BLOCK];
        let mut left = 0;
        self.run.beta = self.batch.first.beta;
        for (&[c, start], &[_, end]) in groups.iter().zip(&groups[1..]) {
            self.push(c, start);
            if start + 1 < end {
                unfinished[left].write((c, start + 1..end));
                left += 1;
            }
        }
        // SAFETY: the queue holds terms of the caller's groups, and `left` entries of `unfinished`
        // have been written.
        unsafe {
            self.flush();
            self.run.beta = T::one();
            while left > 0 {
                if self.run.count + left > BLOCK {
                    self.flush();
                }
                for i in 0..std::mem::take(&mut left) {
                    let (c, terms) = unfinished[i].assume_init_read();
                    self.push(c, terms.start);
                    if terms.len() > 1 {
                        unfinished[left].write((c, terms.start + 1..terms.end));
                        left += 1;
                    }
                }
            }
            self.flush()
        }
    }

    #[inline(always)]
    fn push(&mut self, c: u32, term: u32) {
        let (first, [a, b]) = (&self.batch.first, self.terms[term as usize]);
        let places = [(first.a.ptr, a), (first.b.ptr, b), (first.c.ptr, c)];
        for (operand, (pool, index)) in places.into_iter().enumerate() {
            let member =
                pool.wrapping_add(self.batch.strides[operand].wrapping_mul(index as usize));
            self.tables[operand][self.run.count].write(member);
        }
        self.run.count += 1;
    }

    /// # Safety
    /// No other thread uses the outputs in the queue.
    unsafe fn flush(&mut self) {
        let mut run = self.run;
        if std::mem::take(&mut self.run.count) == 0 {
            return;
        }
        [run.a.at, run.b.at, run.c.at] = self
            .tables
            .each_mut()
            .map(|table| table.as_mut_ptr().cast());
        // SAFETY: the tables have `count` entries, whose indices were checked against the pools.
        unsafe { schedule::multiply_here(self.cpu, &mut run) }
    }
}
