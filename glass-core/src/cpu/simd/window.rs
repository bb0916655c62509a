//! A register's worth of a vector whose stride is small, by masked accesses and a permute. The memory
//! between the elements may be another thread's, so it is never touched.
//!
//! With an odd stride, no two of a window's elements have the same lane in their registers of memory,
//! so those can be merged. With a stride of 2 that holds once the second's neighbouring lanes are swapped.

use fearless_simd::prelude::*;

use super::{Element, Isa, Kind, MOST_LANES, Vector, prefetch};

const MOST_STRIDE: usize = 3;

/// Where a window's elements are.
#[derive(Clone, Copy)]
struct Pattern {
    /// A bit for each element's offset in its memory.
    offsets: u64,
    /// Each position's lane, and each lane's position.
    lanes: [u32; MOST_LANES],
    positions: [u32; MOST_LANES],
}

/// By stride, from the least, and by whether the memory starts one element early.
const fn patterns(len: usize) -> [[Pattern; 2]; 2 * MOST_STRIDE + 1] {
    let mut all = [[Pattern {
        offsets: 0,
        lanes: [0; MOST_LANES],
        positions: [0; MOST_LANES],
    }; 2]; 2 * MOST_STRIDE + 1];
    let mut index = 0;
    while index < all.len() * 2 * len {
        let (row, early, position) = (index / len / 2, index / len % 2, index % len);
        let (pattern, stride) = (&mut all[row][early], row.abs_diff(MOST_STRIDE));
        let steps = if row < MOST_STRIDE {
            len - 1 - position
        } else {
            position
        };
        let offset = early + steps * stride;
        let lane = (offset % len) ^ (stride == 2 && offset >= len) as usize;
        pattern.offsets |= 1 << offset;
        (pattern.lanes[position], pattern.positions[lane]) = (lane as u32, position as u32);
        index += 1;
    }
    all
}

/// The `SPAN` of the windows that take vectors of these strides together, if this instruction set has one.
#[inline(always)]
pub fn window_span<const N: usize>(kind: Kind, strides: [isize; N]) -> Option<usize> {
    let (mut span, mut has_two) = (1, false);
    for stride in strides {
        // A span of 1 reads without a mask, which would pass the one element of a stride of 0.
        span = span.max(if stride == 0 {
            2
        } else {
            stride.unsigned_abs()
        });
        has_two |= stride.unsigned_abs() == 2;
    }
    let fits = span < MOST_STRIDE || span == MOST_STRIDE && !has_two;
    (matches!(kind, Kind::Avx2 | Kind::Avx512) && fits).then_some(span)
}

/// Whether the CPU is Intel's.
#[inline]
pub fn is_intel() -> bool {
    #[cfg(target_arch = "x86_64")]
    {
        static IS_INTEL: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
            #[allow(unused_unsafe, reason = "older compilers need it")]
            // SAFETY: every x86-64 CPU has this leaf.
            let vendor = unsafe { std::arch::x86_64::__cpuid(0) }.ebx.to_le_bytes();
            &vendor == b"Genu"
        });
        *IS_INTEL
    }
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Whether masked stores beat storing an element at a time. AMD's CPUs from before AVX-512 run them
/// as microcode.
#[inline(always)]
pub fn has_cheap_masked_stores(kind: Kind) -> bool {
    #[cfg(target_arch = "x86_64")]
    if kind == Kind::Avx2 {
        return is_intel() || is_x86_feature_detected!("avx512f");
    }
    kind == Kind::Avx512
}

type Lanes<S, T> = <<T as Element>::Vector<S> as Vector<S>>::Lanes;
type Permutation<S, T> = <<T as Element>::Vector<S> as Vector<S>>::Permutation;

/// Reads and writes `LEN` consecutive positions of a vector, which lie within `SPAN` registers of memory.
#[derive(Clone, Copy)]
pub struct Window<S: Isa, T: Element, const SPAN: usize> {
    simd: S,
    memory: *mut T,
    stride: isize,
    early: usize,
    offsets: u64,
    whole: [Lanes<S, T>; SPAN],
    gather: Permutation<S, T>,
    scatter: Permutation<S, T>,
}

impl<S: Isa, T: Element, const SPAN: usize> Window<S, T, SPAN> {
    const LEN: usize = <T::Vector<S>>::LEN;

    /// On the first positions. `SPAN` is the [`window_span`] of some strides, among which is this one.
    #[inline(always)]
    pub fn new(simd: S, first: *mut T, stride: isize) -> Self {
        // At an odd address, only memory that starts early is ever aligned.
        let early = usize::from(SPAN == 2 && stride.abs() == 2) & (first.addr() / size_of::<T>());
        let pattern =
            &const { &patterns(Self::LEN) }[MOST_STRIDE.wrapping_add_signed(stride)][early];
        let mut whole = [T::Vector::<S>::lanes(simd, 0); SPAN];
        for (register, lanes) in whole.iter_mut().enumerate() {
            *lanes = Self::lanes_of(simd, pattern.offsets, register);
        }
        Self {
            simd,
            memory: first
                .wrapping_offset(stride.min(0) * (Self::LEN as isize - 1) - early as isize),
            stride,
            early,
            offsets: pattern.offsets,
            whole,
            gather: T::Vector::<S>::permutation(simd, &pattern.lanes),
            scatter: T::Vector::<S>::permutation(simd, &pattern.positions),
        }
    }

    /// Moves on by some positions, or back.
    #[inline(always)]
    pub fn slide(&mut self, positions: isize) {
        self.memory = self.memory.wrapping_offset(positions * self.stride);
    }

    /// How far to slide for aligned memory, which is less than `LEN`.
    #[inline(always)]
    pub fn positions_to_boundary(&self) -> usize {
        /// Modulo any number of lanes.
        const ONE_THIRD: usize = 11;
        let place = self.memory.addr() / size_of::<T>();
        let distance = if self.stride < 0 {
            place
        } else {
            place.wrapping_neg()
        } % Self::LEN;
        match self.stride.abs() {
            2 => distance / 2,
            3 => distance * ONE_THIRD % Self::LEN,
            _ => distance,
        }
    }

    /// An offset that is worth prefetching, in a long vector.
    #[inline(always)]
    pub fn well_ahead(&self) -> isize {
        /// Of the elements alone (`sum` of 4 million at strides 2 and 3).
        const BYTES: usize = 2 << 10;
        (BYTES / size_of::<T>()) as isize * self.stride
    }

    /// Asks for the memory that is `offset` elements on. The hardware does not look ahead of masked loads.
    #[inline(always)]
    pub fn prefetch(&self, offset: isize) {
        for line in 0..(SPAN * Self::LEN * size_of::<T>()).div_ceil(64) {
            prefetch(
                self.memory
                    .wrapping_offset(offset)
                    .wrapping_byte_add(64 * line),
            );
        }
    }

    /// All its positions, or only those from the start to the end of a part that is not empty. The other
    /// lanes then hold anything.
    ///
    /// # Safety
    /// Those positions are readable.
    #[inline(always)]
    pub unsafe fn load(&self, part: Option<[usize; 2]>) -> T::Vector<S> {
        let mut merged = T::Vector::<S>::splat(self.simd, T::zero()).to_bits();
        for register in 0..SPAN {
            let (from, lanes) = self.place(part, register);
            // SAFETY: the lanes are the caller's positions, and they fill a lone register.
            let loaded = unsafe {
                match part {
                    None if SPAN == 1 => Vector::load(self.simd, from),
                    _ => Vector::load_lanes(self.simd, from, lanes),
                }
            };
            merged |= self.swapped(loaded, register).to_bits();
        }
        T::Vector::<S>::from_bits(merged).permute(self.gather)
    }

    /// The reverse of [`load`](Self::load). Unless the stride is 1 or -1, it is slow on a CPU that lacks
    /// [cheap masked stores](has_cheap_masked_stores).
    ///
    /// # Safety
    /// Those positions are writable, and the stride is not 0.
    #[inline(always)]
    pub unsafe fn store(&self, part: Option<[usize; 2]>, values: T::Vector<S>) {
        let values = values.permute(self.scatter);
        // SAFETY: as in `load`.
        unsafe {
            if SPAN == 1 || self.stride.abs() == 1 {
                return match part {
                    None => values.store(self.memory),
                    _ => values.store_lanes(self.memory, self.place(part, 0).1),
                };
            }
            for register in 0..SPAN {
                let (to, lanes) = self.place(part, register);
                self.swapped(values, register).store_lanes(to, lanes);
            }
        }
    }

    #[inline(always)]
    fn swapped(&self, values: T::Vector<S>, register: usize) -> T::Vector<S> {
        const NEIGHBOURS: [u32; MOST_LANES] =
            [1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15, 14];
        match (SPAN, register) {
            (2, 1) => values.permute(T::Vector::<S>::permutation(self.simd, &NEIGHBOURS)),
            _ => values,
        }
    }

    #[inline(always)]
    fn place(&self, part: Option<[usize; 2]>, register: usize) -> (*mut T, Lanes<S, T>) {
        let address = self.memory.wrapping_add(register * Self::LEN);
        let [start, end] = match part {
            None => return (address, self.whole[register]),
            Some([start, end]) if self.stride < 0 => [Self::LEN - end, Self::LEN - start],
            Some(part) => part,
        };
        let offset = |steps: usize| self.early + steps * self.stride.unsigned_abs();
        let offsets = self.offsets & ((2 << offset(end - 1)) - (1 << offset(start)));
        (address, Self::lanes_of(self.simd, offsets, register))
    }

    #[inline(always)]
    fn lanes_of(simd: S, offsets: u64, register: usize) -> Lanes<S, T> {
        T::Vector::<S>::lanes(simd, (offsets >> (register * Self::LEN)) as u32)
    }
}
