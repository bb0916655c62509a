//! The elements of any view as runs of bytes, in the order in which the host holds them.

use std::ptr;

use bytemuck::Pod;

use crate::memory_space::{Access, MemorySpace};
use crate::mode::Mode;
use crate::{BatchRef, MatRef, VecRef};

/// A matrix's two, and a batch's two.
pub(crate) const AXES: usize = 4;

/// The device's side of an upload or a download, borrowed for `'a`. Only this crate can make one.
pub struct Region<'a> {
    /// The first element.
    pub(crate) start: *mut u8,
    element_bytes: usize,
    /// The count and the signed stride, in elements, of each axis. The fastest comes first.
    axes: [(usize, usize); AXES],
    space: MemorySpace<'a>,
}

/// A region's bytes as contiguous runs of one length, with the loops that step from run to run.
pub(crate) struct Runs {
    pub bytes: usize,
    /// The count and the stride, in bytes, of each loop. The innermost comes first.
    pub loops: [(usize, isize); AXES],
}

impl<'a> Region<'a> {
    pub(crate) fn of_vector<T: Pod>(vector: VecRef<'a, T>) -> Self {
        let raw = vector.raw();
        Self {
            start: raw.ptr.cast(),
            element_bytes: size_of::<T>(),
            axes: [(raw.len, raw.inc as usize), (1, 0), (1, 0), (1, 0)],
            space: vector.access().space,
        }
    }

    pub(crate) fn of_matrix<T: Pod>(matrix: MatRef<'a, T>) -> Self {
        Self::of_batch(BatchRef::repeat(matrix, 1))
    }

    /// Each matrix in the order of its own layout.
    pub(crate) fn of_batch<T: Pod>(batch: BatchRef<'a, T>) -> Self {
        Self::by_columns(if batch.layout().is_row_major() {
            batch.t()
        } else {
            batch
        })
    }

    /// Each matrix column by column, whatever its layout.
    pub(crate) fn by_columns<T: Pod>(batch: BatchRef<'a, T>) -> Self {
        let (raw, matrix) = (batch.raw(), batch.raw().first);
        Self {
            start: matrix.ptr.cast(),
            element_bytes: size_of::<T>(),
            axes: [
                (matrix.rows, matrix.row_stride),
                (matrix.cols, matrix.col_stride),
                (raw.counts[1], raw.strides[1]),
                (raw.counts[0], raw.strides[0]),
            ],
            space: batch.access().space,
        }
    }

    /// The number of elements. It saturates, since a repeated matrix may have any count.
    pub(crate) fn len(&self) -> usize {
        self.axes
            .iter()
            .fold(1, |len, &(count, _)| len.saturating_mul(count))
    }

    pub(crate) fn read_access(&self) -> Access<'a> {
        self.space.access(Mode::Read)
    }

    pub(crate) fn write_access(&self) -> Access<'a> {
        self.space.access(Mode::Write)
    }

    /// Merges the leading axes that are contiguous into the run. The region is as long as some host
    /// slice that is not empty, so no size overflows.
    pub(crate) fn runs(&self) -> Runs {
        let (mut bytes, mut loops, mut used) = (self.element_bytes, [(1, 0); AXES], 0);
        for (count, stride) in self.axes.into_iter().filter(|&(count, _)| count > 1) {
            let stride = stride.wrapping_mul(self.element_bytes);
            if used == 0 && stride == bytes {
                bytes *= count;
            } else {
                (loops[used], used) = ((count, stride as isize), used + 1);
            }
        }
        Runs { bytes, loops }
    }

    /// # Safety
    /// The region is in the host's memory, and has as many bytes as `to`, which is not empty.
    pub(crate) unsafe fn gather_on_host(&self, to: &mut [u8]) {
        // SAFETY: each run is within the region, and the runs together are as long as `to`.
        self.for_each_run(|run, offset, bytes| unsafe {
            ptr::copy_nonoverlapping(run, to.as_mut_ptr().add(offset), bytes)
        });
    }

    /// # Safety
    /// As [`gather_on_host`](Self::gather_on_host), and the region is that of a mutable view.
    pub(crate) unsafe fn scatter_on_host(&self, from: &[u8]) {
        // SAFETY: each run is within the region, and the runs together are as long as `from`.
        self.for_each_run(|run, offset, bytes| unsafe {
            ptr::copy_nonoverlapping(from.as_ptr().add(offset), run, bytes)
        });
    }

    /// Calls `copy(address, offset on the host, bytes)` for each run.
    fn for_each_run(&self, mut copy: impl FnMut(*mut u8, usize, usize)) {
        let Runs { bytes, loops } = self.runs();
        let steps = |from: *mut u8, (count, stride): (usize, isize)| {
            (0..count as isize).map(move |index| from.wrapping_offset(index * stride))
        };
        let starts = steps(self.start, loops[3])
            .flat_map(|from| steps(from, loops[2]))
            .flat_map(|from| steps(from, loops[1]))
            .flat_map(|from| steps(from, loops[0]));
        starts.enumerate().for_each(|(index, run)| match bytes {
            // With a constant size, one float's copy is a load and a store, not a call.
            4 => copy(run, index * 4, 4),
            8 => copy(run, index * 8, 8),
            _ => copy(run, index * bytes, bytes),
        });
    }
}

impl Runs {
    /// Whether there is only one run.
    pub fn is_contiguous(&self) -> bool {
        self.loops[0].0 == 1
    }
}
