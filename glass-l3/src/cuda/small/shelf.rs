//! How an operand's matrices lie in shared memory, and how they get there.

use glass_core::param_struct;
use glass_ptx::catalogue::l3::small::{CACHE_LINE, DENSE, ELEMENTS, FLAT, LONG, PACKS, PADDED};

use crate::cuda::arguments::{Divisor, Operand};

const PACK: usize = 16;
/// A copy to shared memory that shifts its packs within a sector fetches half of the sectors twice.
const SECTOR: usize = 32;
/// The fewest elements for which a warp does well to take a whole matrix.
const LONG_MATRIX: usize = 80;
/// What the banks of shared memory span.
const BANK_BYTES: usize = 128;

param_struct! {
    /// As in `ptx/kernels/l3/small/shelf.cuh`. All distances are in bytes.
    #[derive(Debug, Default)]
    pub struct Shelf {
        offset: u32,
        member_pitch: u32,
        row_step: u32,
        col_step: u32,
        route: u32,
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
    /// Whether each starts on a pack's boundary.
    pub aligned: bool,
    /// Whether they are copied to shared memory, and not only from it.
    pub is_fetched: bool,
    /// From one to the next, where the kernel can take them as a run. 0 is one for the whole batch.
    pub member_stride: Option<i64>,
}

/// Hands out a block's shared memory.
#[derive(Default)]
pub struct Room {
    pub used: usize,
}

impl Room {
    /// What aligning a kernel's parts, and the starts of flat runs, can add to their sizes.
    pub const SLACK: usize = 8 * CACHE_LINE as usize;

    pub fn take(&mut self, bytes: usize, alignment: usize) -> u32 {
        let offset = self.used.next_multiple_of(alignment);
        self.used = offset + bytes;
        offset as u32
    }

    /// Room for more matrices like those of a shelf.
    pub fn take_like(&mut self, shelf: &Shelf, members: usize) -> u32 {
        self.take(members * shelf.member_pitch as usize, PACK)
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

impl Shelf {
    /// A shelf for `members` matrices, padded so that the elements which a warp touches at once fall
    /// in different banks. Each of `touched` is a member, a row and a column.
    pub fn new(source: Source, members: usize, touched: &[[u32; 3]], room: &mut Room) -> Self {
        let Source {
            operand,
            shape: [rows, cols],
            element_bytes: size,
            ..
        } = source;
        let by_columns = operand.is_by_columns();
        let (length, lines, lined_up) = match by_columns {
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
        let is_run = is_dense && (is_shared || source.member_stride == Some((rows * cols) as i64));
        let lines_are_packs = has_unit_stride
            && source.aligned
            && line % PACK == 0
            && (is_dense || stride % PACK as i64 == 0);
        let by_packs = lines_are_packs || (source.aligned && is_dense && bytes % PACK == 0);
        let by_lines = lines_are_packs || !is_dense;
        let unit = if by_packs { PACK } else { size };

        let laid_out = |line_pitch: usize, member_pitch: usize| {
            let [row_step, col_step] = if by_columns {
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
        // A run that cannot go by packs once it is parted is better left whole.
        let may_pad = by_packs || !is_run;
        let pad = if by_packs && source.is_fetched {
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

        let (route, unit) = match (is_run, by_packs) {
            (true, _) if best == (line, bytes) => (FLAT, size),
            (true, _) => (PADDED, unit),
            (false, true) => (PACKS, unit),
            _ if by_lines => (ELEMENTS, unit),
            _ if rows * cols >= LONG_MATRIX => (LONG, unit),
            _ => (DENSE, unit),
        };
        let held = best.1 * if is_shared { 1 } else { members };
        let shift = if is_run { CACHE_LINE as usize } else { 0 };
        Self {
            offset: room.take(held + shift, CACHE_LINE as usize),
            route,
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

    /// Gives each shelf a table of addresses, unless none needs one.
    pub fn add_tables(shelves: &mut [&mut Self], members: usize, room: &mut Room) {
        if shelves
            .iter()
            .any(|shelf| ![FLAT, PADDED].contains(&shelf.route))
        {
            for shelf in shelves {
                shelf.table = room.take(members * size_of::<u64>(), size_of::<u64>());
            }
        }
    }

    /// The most of these elements in one bank.
    fn passes(&self, touched: &[[u32; 3]], element_bytes: usize) -> usize {
        let mut banks = [0u8; BANK_BYTES / 4];
        for &[member, row, col] in touched {
            let byte = member * self.member_pitch + row * self.row_step + col * self.col_step;
            banks[byte as usize % BANK_BYTES / element_bytes] += 1;
        }
        banks.into_iter().max().unwrap_or(0).into()
    }
}
