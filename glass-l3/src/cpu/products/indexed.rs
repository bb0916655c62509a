//! Indexed products, as listed runs over tables of pointers built on the stack.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::{ptr, slice};

use glass_core::Result;
use glass_core::backend::simd::Element;
use glass_core::backend::{Cpu, RawBatch, Region, even_share};

use super::parts::{col_major, copy_batch, has_general_strides, is_col_major, is_row_major};
use super::plan::Planner;
use super::run::Run;
use super::sequence::{Sequence, Work, Worker};
use crate::batch::Indexed;
use crate::product::Product;

/// The most products in one run, and the most groups in progress at once.
const BLOCK: usize = 128;
/// The two kinds of run: a group's first term, which takes the call's beta, and its later ones, which add.
const FIRST: usize = 0;
const LATER: usize = 1;

/// A pool with general strides is copied once, if that is less work than a copy for each product.
///
/// # Safety
/// The batch's memory and lists are borrowed.
pub unsafe fn multiply<T: Element>(cpu: Cpu, batch: &Indexed<T>) -> Result<()> {
    // SAFETY: the lists have these lengths, by the definition of `Indexed`.
    let (groups, terms) = unsafe {
        let groups = slice::from_raw_parts(batch.groups, batch.group_count + 1);
        let [_, end] = groups[batch.group_count];
        (groups, slice::from_raw_parts(batch.terms, end as usize))
    };
    let Product { alpha, a, b, c, .. } = batch.first;
    let pools = [0, 1, 2].map(|i| RawBatch {
        first: [a, b, c][i],
        counts: [
            1,
            if batch.strides[i] == 0 {
                1
            } else {
                batch.lengths[i]
            },
        ],
        strides: [0, batch.strides[i]],
    });
    let lens = [0, 1, 2].map(|i| {
        let (RawBatch { first, .. }, count) = (pools[i], pools[i].count());
        // An output goes there and back.
        let pays = count.saturating_mul(1 + i / 2) < terms.len() && !alpha.is_zero();
        usize::from(pays && has_general_strides(&first))
            * (first.rows * first.cols).saturating_mul(count)
    });
    let is_by_rows = is_row_major(&c) && !is_col_major(&c);
    // The pools, with copies at these addresses in place of those that need them.
    let packed = |starts: [*mut T; 3]| {
        [0, 1, 2].map(|i| {
            let (pool, rows, cols) = (pools[i], pools[i].first.rows, pools[i].first.cols);
            let first = match is_by_rows {
                true => col_major(starts[i], cols, rows, cols).t(),
                false => col_major(starts[i], rows, cols, rows),
            };
            let strides = [0, usize::from(pool.strides[1] != 0) * rows * cols];
            if lens[i] == 0 {
                pool
            } else {
                RawBatch {
                    first,
                    strides,
                    ..pool
                }
            }
        })
    };

    let [a, b, c] = packed([ptr::null_mut(); 3]).map(|pool| pool.first);
    let first = Run::listed(
        &Product {
            a,
            b,
            c,
            ..batch.first
        },
        [ptr::null(); 3],
        terms.len().min(BLOCK),
    );
    let mut planner = Planner::new(cpu.instruction_set().kind());
    planner.prefetched_from_bytes = planner.tuning.indexed_prefetched_from_bytes;
    planner.lookahead = Some(planner.members_ahead(&first, terms.len()).min(BLOCK / 8));
    let work = Work {
        runs: [
            first,
            Run {
                beta: T::one(),
                ..first
            },
        ],
        units: batch.group_count,
        products: terms.len(),
        scratch_lens: [Region::<T>::total(lens), 0],
    };
    let sequence = Sequence::new(cpu, &planner, &work)?;
    let rooms = sequence.shared().split(lens);
    let copies = packed([0, 1, 2].map(|i| rooms[i].ptr(lens[i])));
    // SAFETY: the pools are borrowed up to the last member that is named, and each copy has its room. The tasks
    // have disjoint groups of the batch, and so disjoint outputs.
    unsafe {
        for i in (0..3).filter(|&i| lens[i] > 0) {
            copy_pool(sequence.cpu(), [pools[i], copies[i]]);
        }
        let places = copies.map(|pool| (pool.first, pool.strides[1]));
        sequence.for_each(|worker, range| {
            let mut queue = Queue {
                worker,
                pools: places.map(|(first, stride)| (first.ptr, stride)),
                terms,
                runs: &work.runs,
                count: 0,
                tables: [[MaybeUninit::uninit(); BLOCK]; 3],
            };
            for start in range.clone().step_by(BLOCK) {
                queue.multiply_groups(&groups[start..=range.end.min(start + BLOCK)]);
            }
        });
        if lens[2] > 0 {
            copy_pool(sequence.cpu(), [copies[2], pools[2]]);
        }
    }
    Ok(())
}

/// [`copy_batch`] on the call's threads, for plain batches.
unsafe fn copy_pool<T: Element>(cpu: Cpu, pools: [RawBatch<T>; 2]) {
    let (count, places) = (
        pools[0].count(),
        pools.map(|pool| (pool.first, pool.strides)),
    );
    let tasks = cpu.threads().min(count);
    cpu.for_each(tasks, |_, task| {
        let share = even_share(count, tasks, task);
        let parts = places.map(|(first, strides)| {
            let whole = RawBatch {
                first,
                counts: [1, share.len()],
                strides,
            };
            RawBatch {
                first: whole.at(0, share.start),
                ..whole
            }
        });
        // SAFETY: the caller vouches for the pools, and the tasks have disjoint members.
        unsafe { copy_batch(cpu.instruction_set(), parts) };
    });
}

/// Products waiting to be computed, in order.
struct Queue<'b, T> {
    worker: &'b Worker<'b, T, 2>,
    /// Each pool's first member, and its stride.
    pools: [(*mut T, usize); 3],
    terms: &'b [[u32; 2]],
    runs: &'b [Run<T>; 2],
    /// The entries in the tables.
    count: usize,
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
            self.flush(FIRST);
            while left > 0 {
                // Threads that share a run must not meet one output twice in it.
                if self.count + left > BLOCK || self.worker.shares_runs() {
                    self.flush(LATER);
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
            self.flush(LATER)
        }
    }

    #[inline(always)]
    fn push(&mut self, c: u32, term: u32) {
        let [a, b] = self.terms[term as usize];
        for (operand, index) in [a, b, c].into_iter().enumerate() {
            let (first, stride) = self.pools[operand];
            self.tables[operand][self.count]
                .write(first.wrapping_add(stride.wrapping_mul(index as usize)));
        }
        self.count += 1;
    }

    /// # Safety
    /// No other thread uses the outputs in the queue.
    unsafe fn flush(&mut self, kind: usize) {
        let mut run = Run {
            count: std::mem::take(&mut self.count),
            ..self.runs[kind]
        };
        [run.a.at, run.b.at, run.c.at] = self
            .tables
            .each_mut()
            .map(|table| table.as_mut_ptr().cast());
        if run.count > 0 {
            // SAFETY: the tables have `count` entries, whose indices were checked against the pools.
            unsafe { self.worker.multiply(kind, run) }
        }
    }
}
