//! The layout of an operand's staging buffer in shared memory, and the mode in which it is copied.

use glass_core::param_struct;
use glass_ptx::catalogue::l3::small::{CACHE_LINE, DENSE, ELEMENTS, FLAT, LONG, PADDED, VECTORS};

use crate::cuda::arguments::{Divisor, Operand};

const VECTOR: usize = 16;
/// Padding is a multiple of this: a copy whose source and target differ in their offset within a sector
/// fetches half of the sectors twice.
const SECTOR: usize = 32;
/// The fewest elements for which a warp does well to take a whole matrix.
const LONG_MATRIX: usize = 80;
/// What the banks of shared memory span.
const BANK_BYTES: usize = 128;

param_struct! {
    /// As in `ptx/kernels/l3/small/staging_buffer.cuh`. All distances are in bytes.
    #[derive(Debug, Default)]
    pub struct StagingBuffer {
        offset: u32,
        member_pitch: u32,
        row_step: u32,
        col_step: u32,
        mode: u32,
        table: u32,
        line_gap: u32,
        member_gap: u32,
        member_units: Divisor<15>,
        line_units: Divisor<15>,
        global_gap: i64,
        global_step: i32,
        unused: i32,
    }
}

/// An operand's matrices in global memory.
#[derive(Clone, Copy)]
pub struct Source {
    pub operand: Operand,
    pub shape: [usize; 2],
    pub element_bytes: usize,
    /// Whether each starts on a vector's boundary.
    pub aligned: bool,
    /// Whether they are copied to shared memory, and not only from it.
    pub is_fetched: bool,
    /// The stride between members, if there is just one. It is 0 for a matrix that the whole batch shares.
    pub member_stride: Option<i64>,
}

/// Hands out a block's shared memory.
#[derive(Default)]
pub struct SharedAllocator {
    pub used: usize,
}

impl SharedAllocator {
    /// The most that alignment adds to the sizes of a kernel's buffers.
    pub const SLACK: usize = 8 * CACHE_LINE as usize;

    pub fn take(&mut self, bytes: usize, alignment: usize) -> u32 {
        let offset = self.used.next_multiple_of(alignment);
        self.used = offset + bytes;
        offset as u32
    }

    /// Space for more matrices that are laid out like those of a buffer.
    pub fn take_like(&mut self, buffer: &StagingBuffer, members: usize) -> u32 {
        self.take(members * buffer.member_pitch as usize, VECTOR)
    }
}

/// The most that a matrix takes, with its padding and its address.
pub fn most_bytes([rows, cols]: [usize; 2], element_bytes: usize) -> usize {
    padding_limit(rows.saturating_mul(cols).saturating_mul(element_bytes))
        .saturating_add(size_of::<u64>())
}

fn padding_limit(bytes: usize) -> usize {
    bytes.saturating_add(bytes / 2).saturating_add(SECTOR)
}

impl StagingBuffer {
    /// A buffer for `members` matrices, padded so that the elements which a warp touches at once fall
    /// in different banks. Each of `touched` is a member, a row and a column.
    pub fn new(
        source: Source,
        members: usize,
        touched: &[[u32; 3]],
        room: &mut SharedAllocator,
    ) -> Self {
        let Source {
            operand,
            shape: [rows, cols],
            element_bytes: size,
            ..
        } = source;
        let is_col_major = operand.is_col_major();
        let (length, lines, lined_up) = match is_col_major {
            true => (rows, cols, operand),
            false => (cols, rows, operand.t()),
        };
        let [step, stride] =
            [lined_up.row_stride, lined_up.col_stride].map(|stride| stride * size as i64);
        let (line, has_unit_stride) = (length * size, operand.has_unit_stride());
        let (bytes, is_dense) = (
            line * lines,
            has_unit_stride && (lines == 1 || stride == line as i64),
        );
        let is_shared = source.member_stride == Some(0);
        let is_contiguous =
            is_dense && (is_shared || source.member_stride == Some((rows * cols) as i64));
        let lines_are_vectors = has_unit_stride
            && source.aligned
            && line % VECTOR == 0
            && (is_dense || stride % VECTOR as i64 == 0);
        let by_vectors = lines_are_vectors || (source.aligned && is_dense && bytes % VECTOR == 0);
        let by_lines = lines_are_vectors || !is_dense;
        let unit = if by_vectors { VECTOR } else { size };

        let laid_out = |line_pitch: usize, member_pitch: usize| {
            let [row_step, col_step] = if is_col_major {
                [size, line_pitch]
            } else {
                [line_pitch, size]
            };
            Self {
                line_gap: (line_pitch - line) as u32,
                member_gap: (member_pitch - lines * line_pitch) as u32,
                member_pitch: if is_shared { 0 } else { member_pitch as u32 },
                row_step: row_step as u32,
                col_step: col_step as u32,
                ..Self::default()
            }
        };
        // Contiguous matrices are not padded if that would force a copy by elements.
        let may_pad = by_vectors || !is_contiguous;
        let pad = if by_vectors && source.is_fetched {
            SECTOR
        } else {
            unit
        };
        let line_pitches = [line, line + pad]
            .into_iter()
            .take(1 + usize::from(by_lines));
        let pads = 0..(BANK_BYTES / pad).min(8);
        let pitches = line_pitches.flat_map(|line| {
            pads.clone()
                .map(move |count| (line, line * lines + count * pad))
        });
        let (mut best, mut least) = ((line, bytes), usize::MAX);
        for (line_pitch, member_pitch) in pitches.filter(|pitch| pitch.1 <= padding_limit(bytes)) {
            let passes = laid_out(line_pitch, member_pitch).passes(touched, size);
            if passes < least {
                (best, least) = ((line_pitch, member_pitch), passes);
            }
            if least <= 1 || !may_pad {
                break;
            }
        }

        let (mode, unit) = match (is_contiguous, by_vectors) {
            (true, _) if best == (line, bytes) => (FLAT, size),
            (true, _) => (PADDED, unit),
            (false, true) => (VECTORS, unit),
            _ if by_lines => (ELEMENTS, unit),
            _ if rows * cols >= LONG_MATRIX => (LONG, unit),
            _ => (DENSE, unit),
        };
        let held = best.1 * if is_shared { 1 } else { members };
        let shift = if is_contiguous {
            CACHE_LINE as usize
        } else {
            0
        };
        Self {
            offset: room.take(held + shift, CACHE_LINE as usize),
            mode,
            member_units: Divisor::new(bytes / unit),
            line_units: Divisor::new(if by_lines { line } else { bytes } / unit),
            global_gap: if is_dense {
                0
            } else {
                stride - step * length as i64
            },
            global_step: step as i32,
            ..laid_out(best.0, best.1)
        }
    }

    /// Gives each buffer a table of addresses, unless none needs one.
    pub fn add_tables(buffers: &mut [&mut Self], members: usize, room: &mut SharedAllocator) {
        if buffers
            .iter()
            .any(|buffer| ![FLAT, PADDED].contains(&buffer.mode))
        {
            for buffer in buffers {
                buffer.table = room.take(members * size_of::<u64>(), size_of::<u64>());
            }
        }
    }

    /// The passes that shared memory needs to serve these elements: the most that fall in one bank.
    fn passes(&self, touched: &[[u32; 3]], element_bytes: usize) -> usize {
        let mut banks = [0u8; BANK_BYTES / 4];
        for &[member, row, col] in touched {
            let byte = member * self.member_pitch + row * self.row_step + col * self.col_step;
            banks[byte as usize % BANK_BYTES / element_bytes] += 1;
        }
        banks.into_iter().max().unwrap_or(0).into()
    }
}
