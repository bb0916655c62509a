//! The built-in plan for small matrices: the quickest by a model of their kernel.

use std::cell::Cell;

use glass_core::backend::tuning::Problem;
use glass_ptx::catalogue::l3::small::{NARROW_TILE, SMALL, SMALL_WIDE};

use super::config::{Footprint, SmallConfig};
use crate::cuda::operation::Operation;
use crate::cuda::speeds::{self, FITTED, Speeds, overlapped};

/// What a multiprocessor of the measured GPU holds.
const MOST_BLOCKS: usize = 32;
const SHARED_BYTES: f32 = 233_472.0;
/// A block's shared memory, as a multiple of its matrices and beyond them.
const PADDING: f32 = 1.15;
const RESERVED_BYTES: f32 = 1400.0;

const REMEMBERED: usize = 32;
type Recent = [Cell<Option<(Case, f32, SmallConfig)>>; REMEMBERED];

/// All that the model knows of a job and a GPU.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Case {
    /// A shared operand is A.
    pub problem: Problem,
    /// Whether A, and B, are row-major.
    pub by_rows: [bool; 2],
    pub sms: usize,
}

/// The least time, and its plan.
pub fn quickest(case: Case) -> Option<(f32, SmallConfig)> {
    // Ranking every plan takes half as long as a launch, and a control loop repeats a few problems.
    thread_local!(static RECENT: Recent = const { [const { Cell::new(None) }; REMEMBERED] });
    let ([m, n, k], count) = (case.problem.shape, case.problem.count);
    let slot = (m + 7 * n + 11 * k + count % 31 + 16 * usize::from(case.by_rows[0])) % REMEMBERED;
    RECENT.with(|recent| match recent[slot].get() {
        Some((known, time, config)) if known == case => Some((time, config)),
        _ => {
            let timed = SmallConfig::candidates(&case.problem)
                .map(|config| (time(&FITTED, config, &case), config));
            let (time, config) = timed.min_by(|a, b| a.0.total_cmp(&b.0))?;
            recent[slot].set(Some((case, time, config)));
            Some((time, config))
        }
    })
}

pub fn time(speeds: &Speeds, config: SmallConfig, case: &Case) -> f32 {
    let Case { problem, sms, .. } = *case;
    let (sizes @ [m, n, k], size) = (problem.shape, problem.element_bytes);
    let (cost, tile_size) = (&speeds.small[size / 8], config.tile_size as usize);
    let shares_a = problem.operation == Operation::Shared.word();
    let is_list = f32::from(problem.operation == Operation::List.word());

    let footprint = Footprint::new(sizes, tile_size, shares_a);
    let members = config.members(footprint.elements * size, footprint.tiles);
    let members = members.min(problem.count.div_ceil(sms));
    let (tiles, held) = match shares_a {
        true => ((n * members).div_ceil(tile_size), m * k),
        false => (n.div_ceil(tile_size) * members, 0),
    };
    let (tiles, held) = (
        tiles * m.div_ceil(tile_size),
        held + members * footprint.elements,
    );
    let (threads, warps) = (config.threads as usize, (config.threads / 32) as f32);

    let (area, loads) = ((tile_size * tile_size) as f32, tile_size as f32);
    let warp_tile = cost.tile
        + cost.tile_element * area
        + k as f32 * (cost.multiply * area + cost.load * loads)
        + conflicts(case, tile_size, cost);
    let warp_copies = cost.warp + held as f32 / warps * (cost.copy + cost.listed_copy * is_list);
    let issued = tiles.div_ceil(32) as f32 * warp_tile + warps * warp_copies;
    let rounds = tiles.div_ceil(threads) as f32;
    let lookups = members.div_ceil(threads) as f32 * is_list;
    let latency = cost.start + cost.list * lookups + cost.wait * (rounds * warp_tile + warp_copies);

    let pair = if config.tile_size <= NARROW_TILE {
        SMALL
    } else {
        SMALL_WIDE
    };
    let kernel = if size == 4 { pair.0 } else { pair.1 };
    let by_registers = (kernel.threads * kernel.resident) as usize / threads;
    let by_shared = SHARED_BYTES / ((held * size) as f32 * PADDING + RESERVED_BYTES);
    let resident = by_registers.min(by_shared as usize).clamp(1, MOST_BLOCKS) as f32;
    let blocks = problem.count.div_ceil(members).div_ceil(sms) as f32;
    let bytes = problem.count as f32 * (footprint.elements * size) as f32 / sms as f32;
    overlapped([
        blocks * issued,
        (blocks / resident).max(1.0) * latency,
        bytes * cost.byte,
    ])
}

/// The cost of the bank conflicts that a warp's tiles have, if the matrices are not padded.
fn conflicts(case: &Case, tile_size: usize, cost: &speeds::Small) -> f32 {
    let ([m, n, k], size) = (case.problem.shape, case.problem.element_bytes);
    let shares_a = case.problem.operation == Operation::Shared.word();
    let (lanes, down) = ((128 / size) as f32, m.div_ceil(tile_size) as f32);
    let across = if shares_a { n } else { n.div_ceil(tile_size) } as f32;
    // Lines this many elements apart start in only so many banks.
    let extra = |lines: f32, apart: usize| {
        let banks = 128 >> (apart * size).trailing_zeros().min(5);
        (lines / banks as f32 - 1.0).max(0.0)
    };
    let (members, own_a) = (lanes / (down * across), f32::from(!shares_a));
    let a = match case.by_rows[0] {
        true => cost.row_conflict * extra(down.min(lanes).max(own_a * lanes / across), k),
        false => cost.conflict * extra(own_a * members, m * k),
    };
    let b = match case.by_rows[1] {
        true => extra(members, k * n),
        false => extra(lanes / down, k),
    };
    let c = extra(lanes / down, m);
    tile_size as f32 * (k as f32 * (a + cost.conflict * b) + tile_size as f32 * cost.conflict * c)
}
