//! Moves matrices between any strides and the packed layout that the kernels take.

use glass_core::backend::simd::{Element, Isa, Level};
use glass_core::backend::{Cpu, RawBatch, RawMat, Scratch, even_share};
use glass_core::{Result, with_simd};

/// A line shorter than this costs more to start than to move.
const SHORT_LINE: usize = 12;
/// The most members that go side by side in place of short lines. They stay in L1 meanwhile.
const SIDE_BY_SIDE: usize = 64;
/// Enough for a thread to be worth waking.
const BYTES_PER_TASK: usize = 128 << 10;

/// One matrix as a batch.
#[inline(always)]
pub fn alone<T>(first: RawMat<T>) -> RawBatch<T> {
    spaced(first, 1, 0)
}

#[inline(always)]
pub fn spaced<T>(first: RawMat<T>, count: usize, stride: usize) -> RawBatch<T> {
    RawBatch {
        first,
        counts: [1, count],
        strides: [0, stride],
    }
}

/// Whether a row's elements are closer together than a column's.
#[inline(always)]
pub fn lies_in_rows<T>(matrix: &RawMat<T>) -> bool {
    (matrix.col_stride as isize).unsigned_abs() < (matrix.row_stride as isize).unsigned_abs()
}

/// The elements in a packed copy, rounded up to whole cache lines. It saturates.
#[inline(always)]
pub fn packed_len<T>(batch: &RawBatch<T>) -> usize {
    let [outer, inner] = distinct(batch);
    let len = (batch.first.rows * batch.first.cols).saturating_mul(outer * inner);
    (len.checked_next_multiple_of(64 / size_of::<T>())).unwrap_or(usize::MAX)
}

/// The counts without the members that a stride of 0 repeats.
#[inline(always)]
fn distinct<T>(batch: &RawBatch<T>) -> [usize; 2] {
    [0, 1].map(|axis| match batch.strides[axis] {
        0 => 1,
        _ => batch.counts[axis],
    })
}

/// Where a packed copy at `ptr` has its elements. It repeats the members that `batch` does.
#[inline(always)]
pub fn packed_like<T>(batch: &RawBatch<T>, ptr: *mut T, in_rows: bool) -> RawBatch<T> {
    let RawMat { rows, cols, .. } = batch.first;
    let [row_stride, col_stride] = if in_rows { [cols, 1] } else { [1, rows] };
    let strides = [rows * cols * distinct(batch)[1], rows * cols];
    RawBatch {
        first: RawMat {
            ptr,
            rows,
            cols,
            row_stride,
            col_stride,
        },
        counts: batch.counts,
        strides: [0, 1].map(|axis| usize::from(batch.strides[axis] != 0) * strides[axis]),
    }
}

/// The thread's working memory for copies of these lengths, and the address of each.
#[inline]
pub fn room_for<T, const N: usize>(
    cpu: Cpu,
    lengths: [usize; N],
) -> Result<(Scratch, [*mut T; N])> {
    let total = lengths.into_iter().fold(0, usize::saturating_add);
    let scratch = cpu.scratch(total.saturating_mul(size_of::<T>()))?;
    let mut next = scratch.ptr::<T>();
    let starts = lengths.map(|len| {
        let start = next;
        next = next.wrapping_add(len);
        start
    });
    Ok((scratch, starts))
}

/// Fills the copy that [`packed_like`] described.
///
/// # Safety
/// `strided` is readable, and `packed` is writable and apart from it.
#[inline]
pub unsafe fn pack<T: Element>(cpu: Cpu, strided: &RawBatch<T>, packed: &RawBatch<T>) {
    // SAFETY: the caller's promise.
    unsafe { Walk::share(cpu, Way::Pack, strided, packed) }
}

/// The reverse of [`pack`].
///
/// # Safety
/// `packed` is readable, and `strided` is an output that is apart from it.
#[inline]
pub unsafe fn unpack<T: Element>(cpu: Cpu, strided: &RawBatch<T>, packed: &RawBatch<T>) {
    // SAFETY: the caller's promise.
    unsafe { Walk::share(cpu, Way::Unpack, strided, packed) }
}

/// What happens to each pair of elements.
#[derive(Clone, Copy)]
pub enum Way<T> {
    Pack,
    Unpack,
    /// `strided = fma(alpha, packed, beta * strided)`.
    Update {
        alpha: T,
        beta: T,
    },
}

/// A count, and the strides in the strided batch and in the packed one.
#[derive(Clone, Copy)]
struct Axis {
    count: usize,
    strides: [isize; 2],
}

/// The loops of a move, innermost first. They follow the strided batch through memory.
#[derive(Clone, Copy)]
pub struct Walk([Axis; 4]);

impl Walk {
    const UNUSED: Axis = Axis {
        count: 1,
        strides: [0; 2],
    };

    #[inline]
    pub fn new<T>(strided: &RawBatch<T>, packed: &RawBatch<T>) -> Self {
        let (from, to, [outer, inner]) = (&strided.first, &packed.first, distinct(strided));
        let axes = [
            (from.rows, from.row_stride, to.row_stride),
            (from.cols, from.col_stride, to.col_stride),
            (inner, strided.strides[1], packed.strides[1]),
            (outer, strided.strides[0], packed.strides[0]),
        ];
        let (mut sorted, mut used) = ([Self::UNUSED; 4], 0);
        for (count, from, to) in axes.into_iter().filter(|axis| axis.0 > 1) {
            let (strides, mut place) = ([from as isize, to as isize], used);
            while place > 0 && sorted[place - 1].strides[0].abs() > strides[0].abs() {
                sorted[place] = sorted[place - 1];
                place -= 1;
            }
            (sorted[place], used) = (Axis { count, strides }, used + 1);
        }
        // An axis that carries on where the one before it ends only makes that one longer.
        let (mut walk, mut last) = ([sorted[0], Self::UNUSED, Self::UNUSED, Self::UNUSED], 0);
        for axis in sorted.into_iter().take(used).skip(1) {
            let Axis { count, strides } = walk[last];
            if axis.strides == strides.map(|stride| stride.wrapping_mul(count as isize)) {
                walk[last].count *= axis.count;
            } else {
                last += 1;
                walk[last] = axis;
            }
        }
        Self(walk)
    }

    /// The whole move, on as many threads as it is worth.
    unsafe fn share<T: Element>(
        cpu: Cpu,
        way: Way<T>,
        strided: &RawBatch<T>,
        packed: &RawBatch<T>,
    ) {
        let (walk, start) = (Self::new(strided, packed), || {
            [strided, packed].map(|batch| batch.first.ptr)
        });
        let elements: usize = walk.0.iter().map(|axis| axis.count).product();
        let most_tasks = elements / (BYTES_PER_TASK / size_of::<T>());
        if most_tasks < 2 {
            // SAFETY: the caller's promise.
            return unsafe { walk.run(cpu.level(), way, &[start()]) };
        }
        let tasks = most_tasks.min(cpu.threads());
        let cut = walk
            .0
            .iter()
            .rposition(|axis| axis.count >= 4 * tasks)
            .unwrap_or(0);
        cpu.for_each(tasks, |_, task| {
            let (mut part, range) = (walk, even_share(walk.0[cut].count, tasks, task));
            part.0[cut].count = range.len();
            // SAFETY: the caller's promise, and the tasks' ranges are disjoint.
            unsafe {
                part.run(
                    cpu.level(),
                    way,
                    &[moved(start(), &walk.0[cut], range.start)],
                )
            };
        });
    }

    /// Walks from each pair of first elements, strided and packed, in order.
    ///
    /// # Safety
    /// Each pair starts batches like those that the walk was made for, which are valid for `way`.
    #[inline(never)]
    pub unsafe fn run<T: Element>(&self, level: Level, way: Way<T>, starts: &[[*mut T; 2]]) {
        // SAFETY: the caller's promise.
        with_simd!(level, simd => unsafe { self.run_with(simd, way, starts) })
    }

    #[inline(always)]
    unsafe fn run_with<S: Isa, T: Element>(&self, simd: S, way: Way<T>, starts: &[[*mut T; 2]]) {
        simd.vectorize(
            #[inline(always)]
            // SAFETY: the caller's promise covers every pair that the walk visits.
            move || unsafe {
                match way {
                    Way::Pack => self.visit(
                        starts,
                        #[inline(always)]
                        |[from, to]| *to = *from,
                    ),
                    Way::Unpack => self.visit(
                        starts,
                        #[inline(always)]
                        |[to, from]| *to = *from,
                    ),
                    Way::Update { alpha, beta } => self.visit(
                        starts,
                        #[inline(always)]
                        |[c, value]| *c = alpha.mul_add(*value, beta * *c),
                    ),
                }
            },
        );
    }

    #[inline(always)]
    fn visit<T>(&self, starts: &[[*mut T; 2]], each: impl Fn([*mut T; 2]) + Copy) {
        // Short lines give way to the first long axis, a part of it at a time.
        let [first, second, third, outermost] = self.0;
        let ([line, lines, planes], most) = match self.0.map(|axis| axis.count >= SHORT_LINE) {
            [false, true, ..] => ([second, first, third], SIDE_BY_SIDE),
            [false, false, true, _] => ([third, first, second], SIDE_BY_SIDE),
            _ => ([first, second, third], usize::MAX),
        };
        for &start in starts {
            for start in places(start, &outermost) {
                let mut done = 0;
                while done < line.count {
                    let count = most.min(line.count - done);
                    for start in places(moved(start, &line, done), &planes) {
                        for start in places(start, &lines) {
                            along(start, count, line.strides, each);
                        }
                    }
                    done += count;
                }
            }
        }
    }
}

#[inline(always)]
fn moved<T>(pair: [*mut T; 2], axis: &Axis, places: usize) -> [*mut T; 2] {
    let offset = |side: usize| axis.strides[side].wrapping_mul(places as isize);
    [
        pair[0].wrapping_offset(offset(0)),
        pair[1].wrapping_offset(offset(1)),
    ]
}

#[inline(always)]
fn places<T>(start: [*mut T; 2], axis: &Axis) -> impl Iterator<Item = [*mut T; 2]> {
    (0..axis.count).map(move |place| moved(start, axis, place))
}

/// The commonest strides have loops of their own, which the compiler turns into vectors.
#[inline(always)]
fn along<T>(
    start: [*mut T; 2],
    count: usize,
    strides: [isize; 2],
    each: impl Fn([*mut T; 2]) + Copy,
) {
    #[inline(always)]
    fn by<T>(start: [*mut T; 2], count: usize, strides: [isize; 2], each: impl Fn([*mut T; 2])) {
        for place in 0..count {
            each(moved(start, &Axis { count, strides }, place));
        }
    }
    match strides {
        _ if count < SHORT_LINE => by(start, count, strides, each),
        [1, 1] => by(start, count, [1, 1], each),
        [-1, 1] => by(start, count, [-1, 1], each),
        [2, 1] => by(start, count, [2, 1], each),
        _ => by(start, count, strides, each),
    }
}
