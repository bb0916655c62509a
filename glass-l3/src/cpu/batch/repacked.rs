//! Runs with an operand that is reversed, or has no contiguous lines. Its members are copied a few at
//! a time, to memory that stays in the cache, and those take the usual path.

use std::ptr;

use glass_core::Result;
use glass_core::backend::simd::Element;
use glass_core::backend::{Cpu, RawBatch, RawMat};

use crate::cpu::copy::{alone, lies_in_rows, pack, packed_len, packed_like, room_for, spaced};
use crate::cpu::run::{Operand, Run};
use crate::cpu::walk::{Walk, Way};
use crate::product::{PANEL, Product};

/// The copies of one part of a run: with their sources, they fit in L1.
const PART_BYTES: usize = 12 << 10;
/// Members that interleave are a stream for each element, and long runs of those matter more than L1
/// (the `layouts` benchmark).
const INTERLEAVED_PART_BYTES: usize = 256 << 10;
/// They share cache lines, so a part takes at least a line's worth, twice over.
const FEWEST_INTERLEAVED: usize = 32;
/// Larger members are left to `gemm`, which copies them in blocks.
const MOST_MEMBER_BYTES: usize = 1 << 20;
const MOST_LISTED: usize = 32;
/// A shared input of more elements is left to `gemm`, which copies it in blocks.
const MOST_SHARED: usize = 1 << 24;

/// Whether copies are best made row-major: the kernels want A and C in columns, or B and C in rows.
pub fn prefers_rows<T>(Product { a, b, c, .. }: &Product<T>) -> bool {
    match [a, b, c].map(RawMat::has_unit_stride) {
        [_, _, true] => c.row_stride != 1,
        [true, _, _] if a.row_stride == 1 => false,
        [_, true, _] if b.col_stride == 1 => true,
        _ => lies_in_rows(c),
    }
}

/// Copies each such input that all the members share, once, and gives `compute` the run with the
/// copies. It returns false, having done nothing, if there is none or no memory for it.
///
/// # Safety
/// The run is valid.
pub unsafe fn with_shared_inputs<T: Element>(
    cpu: Cpu,
    run: &Run<T>,
    compute: unsafe fn(Cpu, &mut Run<T>),
) -> bool {
    let (first, mut run) = (run.shape(), *run);
    let inputs = [(first.a, run.a.step), (first.b, run.b.step)];
    let lengths = inputs.map(|(matrix, step)| match packed_len(&alone(matrix)) {
        len @ ..=MOST_SHARED if step == 0 && run.count > 1 && !matrix.has_unit_stride() => len,
        _ => 0,
    });
    let Some(Ok((_memory, places))) = (lengths != [0, 0]).then(|| room_for(cpu, lengths)) else {
        return false;
    };
    for (i, operand) in [&mut run.a, &mut run.b].into_iter().enumerate() {
        if lengths[i] > 0 {
            let input = alone(inputs[i].0);
            let copy = packed_like(&input, places[i], prefers_rows(&first));
            // SAFETY: a run with a step of 0 is not listed, so this is the matrix; it has its room.
            unsafe { pack(cpu, &input, &copy) };
            *operand = Operand::strided(copy.first, 0);
        }
    }
    // SAFETY: the copies have the inputs' values.
    unsafe { compute(cpu, &mut run) };
    true
}

/// Whether [`multiply`] takes the run.
pub fn suits<T: Element>(run: &Run<T>) -> bool {
    let elements = (run.m + run.n)
        .saturating_mul(run.k)
        .saturating_add(run.m * run.n);
    !run.has_unit_stride() && run.k <= PANEL && elements <= MOST_MEMBER_BYTES / size_of::<T>()
}

/// Gives `compute` the run in parts, whose operands are all in lines.
///
/// # Errors
/// If there is no memory for the copies. Nothing is then written.
///
/// # Safety
/// The run is valid, has sums, and [`suits`].
#[inline(never)]
pub unsafe fn multiply<T: Element>(
    cpu: Cpu,
    run: &Run<T>,
    compute: unsafe fn(Cpu, &mut Run<T>),
) -> Result<()> {
    let first = run.shape();
    let (matrices, in_rows) = ([first.a, first.b, first.c], prefers_rows(&first));
    let sizes =
        matrices.map(|matrix| usize::from(!matrix.has_unit_stride()) * matrix.rows * matrix.cols);
    let bytes = sizes.iter().sum::<usize>().saturating_mul(size_of::<T>());
    let steps = [run.a.step, run.b.step, run.c.step].map(|step| (step as isize).unsigned_abs());
    let interleaves =
        (0..3).any(|i| !run.listed && (1..sizes[i] * size_of::<T>()).contains(&steps[i]));
    let most = if run.listed { MOST_LISTED } else { run.count };
    let members = match bytes.saturating_mul(most) <= PART_BYTES {
        true => most,
        false if interleaves => (INTERLEAVED_PART_BYTES / bytes)
            .next_multiple_of(FEWEST_INTERLEAVED)
            .max(FEWEST_INTERLEAVED)
            .min(most),
        false => (PART_BYTES / bytes).max(1),
    };
    let lengths = sizes.map(|size| (size * members).next_multiple_of(64 / size_of::<T>()));
    let (_memory, places) = room_for(cpu, lengths)?;
    // C is never copied in. Its products are applied to it in order, as a list may name one twice.
    let back = match (run.alpha, run.beta) {
        (alpha, beta) if sizes[2] > 0 && !beta.is_zero() => Way::Update { alpha, beta },
        _ => Way::Unpack,
    };

    let mut tables = [[ptr::null_mut(); MOST_LISTED]; 3];
    for start in (0..run.count).step_by(members) {
        let original = run.part(start, members);
        let mut part = Run {
            following: 0,
            ..original
        };
        if let Way::Update { .. } = back {
            (part.alpha, part.beta) = (T::one(), T::zero());
        }
        let operands = [&mut part.a, &mut part.b, &mut part.c]
            .into_iter()
            .zip(&mut tables);
        let mut output = None;
        for (i, (operand, table)) in operands.enumerate().filter(|&(i, _)| sizes[i] > 0) {
            let copy = Transfer::new(&original, *operand, matrices[i], places[i], in_rows);
            *operand = copy.stand_in(table);
            match i {
                // SAFETY: the part is valid, and its copies have their room.
                0 | 1 => unsafe { copy.run(cpu, Way::Pack) },
                _ => output = Some(copy),
            }
        }
        // SAFETY: as above, and the copies of A and B have been made.
        unsafe {
            compute(cpu, &mut part);
            if let Some(output) = output {
                output.run(cpu, back);
            }
        }
    }
    Ok(())
}

/// One operand's members in a part of a run, and their copies.
struct Transfer<T> {
    strided: RawBatch<T>,
    packed: RawBatch<T>,
    /// The length of a listed run, whose table is at `strided`'s pointer.
    listed: Option<usize>,
}

impl<T: Element> Transfer<T> {
    #[inline(always)]
    fn new(
        part: &Run<T>,
        operand: Operand<T>,
        shape: RawMat<T>,
        to: *mut T,
        in_rows: bool,
    ) -> Self {
        let first = RawMat {
            ptr: operand.at,
            ..shape
        };
        let stride = operand.step as isize / size_of::<T>() as isize;
        let strided = match part.listed {
            true => alone(first),
            false => spaced(first, part.count, stride as usize),
        };
        Self {
            strided,
            packed: packed_like(&strided, to, in_rows),
            listed: part.listed.then_some(part.count),
        }
    }

    /// The copy of member `index` of a list.
    #[inline(always)]
    fn listed_copy(&self, index: usize) -> *mut T {
        let RawMat {
            ptr, rows, cols, ..
        } = self.packed.first;
        ptr.wrapping_add(index * rows * cols)
    }

    /// The copies as an operand. Those of a list are entered in `table`.
    #[inline(always)]
    fn stand_in(&self, table: &mut [*mut T; MOST_LISTED]) -> Operand<T> {
        let Some(count) = self.listed else {
            return Operand::strided(self.packed.first, self.packed.strides[1]);
        };
        for (index, entry) in table[..count].iter_mut().enumerate() {
            *entry = self.listed_copy(index);
        }
        Operand::listed(self.packed.first, table.as_ptr())
    }

    unsafe fn run(&self, cpu: Cpu, way: Way<T>) {
        let (walk, first) = (
            Walk::new(&self.strided, &self.packed),
            self.strided.first.ptr,
        );
        // SAFETY: the caller vouches for the members and their copies, and a table has `count` entries.
        unsafe {
            let Some(count) = self.listed else {
                return walk.run(
                    cpu.instruction_set(),
                    way,
                    &[[first, self.packed.first.ptr]],
                );
            };
            let mut starts = [[ptr::null_mut(); 2]; MOST_LISTED];
            for (index, start) in starts[..count].iter_mut().enumerate() {
                *start = [*first.cast::<*mut T>().add(index), self.listed_copy(index)];
            }
            walk.run(cpu.instruction_set(), way, &starts[..count]);
        }
    }
}
