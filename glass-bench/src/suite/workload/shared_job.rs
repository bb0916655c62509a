//! A job on a GPU, as its peers see it while the library's views have its buffers borrowed.
//!
//! A list of millions of members is slow to build, so the library's call is bound once for a case.

use std::marker::PhantomData;

use anyhow::Result;
use cudarc::driver::result::{memcpy_dtoh_async, memset_d8_async};
use glass_core::Stream;
use glass_peers::{VectorOp, Work};

use super::{Job, Variant, Workload, windows};
use crate::gpu::Call;
use crate::gpu::copy_baseline::{Depth, Region, move_bytes, padded};
use crate::gpu::harness::{self, address_of};
use crate::inputs::counter;
use crate::suite::Element;
use crate::vendors::Addresses;

/// The elements in each window of a long output that is compared with a peer's.
const WINDOW: usize = 1 << 10;

/// The buffers stay borrowed for `'a`, and every use of them is on one stream.
pub(crate) struct SharedJob<'a, T> {
    workload: Workload,
    pub at: Addresses<T>,
    stream: &'a Stream,
    borrow: PhantomData<&'a mut T>,
}

impl<T: Element> Job<'_, T> {
    /// The library's call, and the memory that it works on.
    pub(crate) fn share(&mut self) -> Result<(Call<'_>, SharedJob<'_, T>)> {
        assert_eq!(
            self.buffers.each_ref().map(|buffer| buffer.len()),
            self.workload.lens()
        );
        let (stream, workload) = (self.stream, self.workload);
        let [a, b, c] = self
            .buffers
            .each_mut()
            .map(|buffer| address_of(stream, buffer.slice_mut(..)?));
        let at = Addresses {
            operands: [a?, b?, c?],
            value: address_of(stream, self.value.slice_mut(..)?)?,
            index: stream.kernel_arg_mut(&mut self.index)?.address() as _,
        };
        let mut repeat = self.ours()?;
        let shared = SharedJob {
            workload,
            at,
            stream,
            borrow: PhantomData,
        };
        Ok((Box::new(move || repeat(1).map(drop)), shared))
    }
}

impl<'a, T: Element> SharedJob<'a, T> {
    /// Runs `call` on fresh outputs, and returns its value or windows of what it wrote.
    pub fn answer(&self, call: &mut Call<'_>) -> Result<Vec<f64>> {
        self.refill_outputs()?;
        call()?;
        let mut answer = Vec::new();
        for &operand in self.workload.outputs() {
            for window in windows(self.workload.lens()[operand], WINDOW, 0) {
                let first = self.at.operands[operand].wrapping_add(window.start);
                // SAFETY: the window is within the operand.
                let elements = unsafe { self.download(first, window.len(), T::zero()) }?;
                answer.extend(elements.into_iter().map(Into::<f64>::into));
            }
        }
        if answer.is_empty() {
            // SAFETY: each of the two holds one element.
            answer.push(unsafe {
                match self.workload.work {
                    Work::Vector(VectorOp::Iamax, _) => {
                        self.download(self.at.index, 1, 0)?[0] as f64
                    }
                    _ => self.download(self.at.value, 1, T::zero())?[0].into(),
                }
            });
        }
        Ok(answer)
    }

    /// Runs a product on a fresh C, and returns a hash of all of that.
    pub fn fingerprint(&self, call: &mut Call<'_>) -> Result<u64> {
        self.refill_outputs()?;
        call()?;
        // SAFETY: C has that length.
        unsafe { harness::fingerprint(self.stream, self.at.operands[2], self.workload.lens()[2]) }
    }

    /// Calls that only move the case's bytes, and spoil its outputs.
    pub fn copies(&self) -> Result<Vec<Call<'a>>> {
        let (stream, case) = (self.stream, self.workload);
        let region = |&operand: &usize| Region {
            address: self.at.operands[operand] as u64,
            bytes: case.lens()[operand].saturating_sub(case.offset()) * size_of::<T>(),
        };
        let inputs: &[_] = match case.work {
            _ if case.variant == Variant::Fill => &[],
            Work::Vector(VectorOp::Copy, _) => &[0],
            _ => &[0, 1],
        };
        // Only the size of the library's own tables matters.
        let tables = std::rc::Rc::new(stream.zeros::<u8>(case.table_bytes())?);
        let table = Region {
            address: stream.kernel_arg(&*tables)?.address(),
            bytes: tables.len(),
        };
        let reads = padded(inputs.iter().map(region).chain([table]));
        let results = match case.work {
            Work::Vector(VectorOp::Iamax, _) => (self.at.index as u64, size_of::<u64>()),
            _ => (self.at.value as u64, size_of::<T>()),
        };
        let results = matches!(case.variant, Variant::Columns { .. }).then(|| Region {
            address: results.0,
            bytes: results.1 * case.results(),
        });
        let writes = padded(case.outputs().iter().map(region).chain(results));
        let copy = |depth| -> Call<'a> {
            let tables = tables.clone();
            Box::new(move || {
                let _kept = &tables;
                // SAFETY: the regions are whole buffers that outlive the call, and hold no NaN.
                unsafe { move_bytes(stream, reads, writes, depth) }
            })
        };
        Ok(Depth::ALL.map(copy).into())
    }

    fn refill_outputs(&self) -> Result<()> {
        let queue = self.stream.as_cudarc()?;
        queue.context().bind_to_thread()?;
        // SAFETY: each buffer has the length that is written.
        unsafe {
            // Zero is the right value of no reduction here, and the right index only among two.
            memset_d8_async(self.at.value as u64, 0, size_of::<T>(), queue.cu_stream())?;
            memset_d8_async(self.at.index as u64, 0, size_of::<u64>(), queue.cu_stream())?;
            for &operand in self.workload.outputs() {
                let (out, len) = (self.at.operands[operand], self.workload.lens()[operand]);
                harness::fill(self.stream, out, len, counter(operand, 0))?;
            }
        }
        Ok(())
    }

    /// # Safety
    /// The `len` elements at `first` are in one of the job's buffers.
    unsafe fn download<V: Copy>(&self, first: *mut V, len: usize, blank: V) -> Result<Vec<V>> {
        let (queue, mut host) = (self.stream.as_cudarc()?, vec![blank; len]);
        // SAFETY: the caller vouches for the source, and `host` outlives the wait.
        unsafe { memcpy_dtoh_async(&mut host, first as u64, queue.cu_stream()) }?;
        queue.synchronize()?;
        Ok(host)
    }
}
