//! The occupancy calculator, against figures worked out on paper.

use glass_core::occupancy::{Limit, Limits, Occupancy, Usage};
use glass_core::{Device, Error};

const fn limits(compute_capability: (u32, u32), sm_count: u32, per_sm: [u32; 4]) -> Limits {
    let [
        threads_per_sm,
        blocks_per_sm,
        registers_per_sm,
        shared_bytes_per_sm,
    ] = per_sm;
    Limits {
        compute_capability,
        sm_count,
        threads_per_sm,
        blocks_per_sm,
        registers_per_sm,
        shared_bytes_per_sm,
    }
}

const GTX_280: Limits = limits((1, 3), 30, [1024, 8, 16_384, 16_384]);
const GTX_560_TI: Limits = limits((2, 1), 8, [1536, 8, 32_768, 49_152]);
const GTX_1080: Limits = limits((6, 1), 20, [2048, 32, 65_536, 98_304]);
pub const RTX_3090: Limits = limits((8, 6), 82, [1536, 16, 65_536, 102_400]);

fn usage([threads_per_block, registers_per_thread, shared_bytes]: [u32; 3]) -> Usage {
    Usage {
        threads_per_block,
        registers_per_thread,
        shared_bytes,
    }
}

fn on(limits: Limits, block: [u32; 3]) -> Occupancy {
    limits.occupancy(usage(block)).unwrap()
}

fn verdict(limits: Limits, block: [u32; 3]) -> (u32, Limit) {
    let occupancy = on(limits, block);
    (occupancy.blocks_per_sm(), occupancy.bound_by())
}

#[test]
fn a_gtx_280_holds_four_blocks_bound_by_threads() {
    let occupancy = on(GTX_280, [256, 11, 2136]);
    let each = [
        Limit::Threads,
        Limit::Blocks,
        Limit::Registers,
        Limit::SharedMemory,
    ];
    assert_eq!(
        each.map(|limit| occupancy.blocks_allowed_by(limit)),
        [4, 8, 5, 6].map(Some)
    );
    assert_eq!(
        (occupancy.blocks_per_sm(), occupancy.bound_by()),
        (4, Limit::Threads)
    );
    assert_eq!(
        (occupancy.resident_threads(), occupancy.fraction()),
        (30_720, 1.0)
    );
}

#[test]
fn a_gtx_560_ti_holds_six_16x16_blocks_but_one_32x32() {
    assert_eq!(verdict(GTX_560_TI, [256, 16, 2048]), (6, Limit::Threads));
    assert_eq!(verdict(GTX_560_TI, [1024, 16, 8192]), (1, Limit::Threads));
    assert_eq!(on(GTX_560_TI, [1024, 16, 8192]).fraction(), 2.0 / 3.0);
}

#[test]
fn threads_are_taken_in_whole_warps() {
    assert_eq!(verdict(RTX_3090, [97, 16, 0]), (12, Limit::Threads));
    assert_eq!(verdict(RTX_3090, [1, 16, 0]), (16, Limit::Blocks));
}

#[test]
fn registers_are_rounded_up_for_each_warp_within_a_partition() {
    // 41 registers take 1,536 a warp, so a quarter of the file holds 10 warps: 40, not 42 or 49.
    assert_eq!(verdict(GTX_1080, [64, 41, 0]), (20, Limit::Registers));
    assert_eq!(verdict(RTX_3090, [256, 128, 0]), (2, Limit::Registers));
    assert_eq!(verdict(RTX_3090, [256, 129, 0]), (1, Limit::Registers));
}

#[test]
fn the_first_generation_gives_registers_to_pairs_of_warps() {
    // Three warps count as four: 4 * 32 * 21 = 2,688, which rounds up to 3,072.
    assert_eq!(verdict(GTX_280, [96, 21, 0]), (5, Limit::Registers));
}

#[test]
fn shared_memory_is_rounded_up_and_includes_the_drivers_share() {
    assert_eq!(
        verdict(RTX_3090, [32, 16, 24_576]),
        (4, Limit::SharedMemory)
    );
    assert_eq!(
        verdict(RTX_3090, [32, 16, 24_577]),
        (3, Limit::SharedMemory)
    );
    assert_eq!(
        verdict(GTX_1080, [32, 16, 19_457]),
        (4, Limit::SharedMemory)
    );
    assert_eq!(
        on(GTX_1080, [32, 16, 0]).blocks_allowed_by(Limit::SharedMemory),
        None
    );
}

#[test]
fn a_block_too_large_to_launch_gives_zero() {
    assert_eq!(verdict(RTX_3090, [1025, 16, 0]), (0, Limit::Threads));
    assert_eq!(verdict(GTX_280, [1024, 8, 0]), (0, Limit::Threads));
    assert_eq!(verdict(RTX_3090, [32, 256, 0]), (0, Limit::Registers));
    assert_eq!(verdict(RTX_3090, [1024, 65, 0]), (0, Limit::Registers));
    assert_eq!(
        verdict(GTX_1080, [32, 16, 49_153]),
        (0, Limit::SharedMemory)
    );
    assert_eq!(on(RTX_3090, [u32::MAX; 3]).resident_threads(), 0);
    assert_eq!(on(limits((9, 0), 0, [0; 4]), [32, 16, 0]).fraction(), 0.0);
}

#[test]
fn capability_6_0_launches_only_the_blocks_that_6_1_can() {
    let p100 = Limits {
        compute_capability: (6, 0),
        ..GTX_1080
    };
    assert_eq!(verdict(p100, [288, 169, 0]), (0, Limit::Registers));
    assert_eq!(verdict(p100, [288, 168, 0]), (1, Limit::Registers));
    // Its two partitions still hold more small blocks than four would.
    assert_eq!(verdict(p100, [32, 200, 0]), (10, Limit::Registers));
    assert_eq!(verdict(GTX_1080, [32, 200, 0]), (8, Limit::Registers));
}

#[test]
fn senseless_questions_are_errors() {
    let error = RTX_3090.occupancy(usage([0, 16, 0])).unwrap_err();
    assert_eq!(error.to_string(), "occupancy: a block has 0 threads");
    assert!(
        limits((0, 5), 1, [1; 4])
            .occupancy(usage([32, 16, 0]))
            .is_err()
    );
    assert!(matches!(Device::cpu().limits(), Err(Error::WrongDevice(_))));
}
