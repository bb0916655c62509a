//! Which accesses the program orders before which: the happens-before relation.
//!
//! A *segment* is a warp's run between two synchronisations. Segments are numbered as they begin,
//! across the launch, so the numbers serve as times.
//!
//! Barriers are modelled exactly. Fences are modelled permissively: what a fence covers is published
//! by its block's next strong store, and is acquired by a warp that later makes any strong load and
//! then a fence. So a missing fence is found, but not a fence paired with the wrong flag.

use rustc_hash::FxHashMap;

use crate::lanes::{self, Mask, WARP_SIZE};
use crate::program::Scope;

/// A thread of the launch. Blocks are numbered in the order they start.
#[derive(Clone, Copy)]
pub(super) struct Thread {
    pub block: u32,
    pub warp: usize,
    pub lane: usize,
}

/// For each warp of a block, or each lane of a warp: its segments below this number happen before
/// the present.
type Times = [u32; WARP_SIZE];

const UNPUBLISHED: u32 = u32::MAX;

fn merge(times: &mut Times, other: &Times) {
    for (time, other) in times.iter_mut().zip(other) {
        *time = (*time).max(*other);
    }
}

/// Who made an access, and when: a segment, whether it was strong, and a lane. Zero is nobody.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Stamp(u32);

impl Stamp {
    const SEGMENTS: usize = 1 << 26;
    /// No access has this stamp, as none is in segment 0.
    pub const IN_FLIGHT: Self = Self(1);

    #[inline(always)]
    pub fn new(segment: u32, strong: bool, lane: usize) -> Self {
        Self(segment << 6 | u32::from(strong) << 5 | lane as u32)
    }

    #[inline(always)]
    pub fn is_nobody(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn is_strong(self) -> bool {
        self.0 & 32 != 0
    }

    #[inline(always)]
    fn segment(self) -> u32 {
        self.0 >> 6
    }

    #[inline(always)]
    fn lane(self) -> usize {
        self.0 as usize % WARP_SIZE
    }
}

/// What happens before all lanes of a warp. Barriers merge it among warps.
#[derive(Default)]
pub(super) struct VectorClock {
    warps: Times,
    /// The count of publications at the last strong load.
    observed: u32,
    /// The publications that a fence has since acquired, by its scope.
    acquired: [u32; 2],
}

impl VectorClock {
    fn merge(&mut self, other: &Self) {
        merge(&mut self.warps, &other.warps);
        self.observed = self.observed.max(other.observed);
        self.acquired = [0, 1].map(|scope| self.acquired[scope].max(other.acquired[scope]));
    }
}

#[derive(Default)]
pub(super) struct Clock {
    segment: Option<u32>,
    vector_clock: VectorClock,
    /// What each lane knows of the others from barriers of part of the warp, once there is one.
    lanes: Option<Box<[Times; WARP_SIZE]>>,
}

impl Clock {
    /// Times left from an earlier block need no clearing: every new segment is later.
    pub fn start(&mut self) {
        self.segment = None;
        self.vector_clock = VectorClock::default();
    }

    pub fn observe(&mut self, history: &History) {
        self.vector_clock.observed = history.publications;
    }

    pub fn sync_lanes(&mut self, history: &History, warp: usize, group: Mask, live: Mask) {
        self.segment = None;
        if group == live {
            self.vector_clock.warps[warp] = history.now();
            return;
        }
        let merged = self.seen_by(group, history.now());
        let rows = self.lanes.get_or_insert_default();
        lanes::each(group).for_each(|lane| rows[lane] = merged);
    }

    /// What `group` knows of this warp's lanes, taken together.
    fn seen_by(&self, group: Mask, now: u32) -> Times {
        let mut times = std::array::from_fn(|lane| now * (group >> lane & 1));
        if let Some(rows) = &self.lanes {
            lanes::each(group).for_each(|lane| merge(&mut times, &rows[lane]));
        }
        times
    }

    pub fn share(&mut self, history: &History, warp: usize, pool: &mut VectorClock) {
        self.segment = None;
        self.vector_clock.warps[warp] = history.now();
        pool.merge(&self.vector_clock);
    }

    pub fn learn(&mut self, pool: &VectorClock) {
        self.vector_clock.merge(pool);
    }
}

/// The past of the lanes that made a releasing fence.
struct Fence {
    publication: u32,
    scope: Scope,
    warp: usize,
    warps: Times,
    lanes: Times,
}

pub(super) struct History {
    /// The block and warp of each segment.
    segments: Vec<(u32, u8)>,
    fences: FxHashMap<u32, Vec<Fence>>,
    publications: u32,
}

impl History {
    pub fn new() -> Self {
        Self {
            segments: vec![(u32::MAX, 0)],
            fences: FxHashMap::default(),
            publications: 0,
        }
    }

    fn now(&self) -> u32 {
        self.segments.len() as u32
    }

    /// The warp's current segment, or `None` if the launch has used up their numbers.
    pub fn segment(&mut self, clock: &mut Clock, thread: Thread) -> Option<u32> {
        if clock.segment.is_none() && self.segments.len() < Stamp::SEGMENTS {
            clock.segment = Some(self.now());
            self.segments.push((thread.block, thread.warp as u8));
        }
        clock.segment
    }

    pub fn publish(&mut self, block: u32) {
        let fences = self.fences.get_mut(&block).into_iter().flatten().rev();
        for fence in fences.take_while(|fence| fence.publication == UNPUBLISHED) {
            fence.publication = self.publications;
            self.publications += 1;
        }
    }

    pub fn author(&self, stamp: Stamp) -> Thread {
        let (block, warp) = self.segments[stamp.segment() as usize];
        Thread {
            block,
            warp: warp.into(),
            lane: stamp.lane(),
        }
    }
}

/// How far off an earlier access is, as far as barriers go.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Distance {
    Ordered,
    OtherLane,
    OtherWarp,
    OtherBlock,
}

/// One warp's view of the past.
pub(super) struct Observer<'a> {
    pub history: &'a History,
    pub clock: &'a Clock,
    pub block: u32,
    pub warp: usize,
}

impl Observer<'_> {
    #[inline(always)]
    pub fn distance(&self, earlier: Stamp, lane: usize) -> Distance {
        if earlier.is_nobody() {
            return Distance::Ordered;
        }
        let (time, author) = (earlier.segment(), self.history.author(earlier));
        let synced_with_lane = || {
            self.clock
                .lanes
                .as_ref()
                .is_some_and(|rows| time < rows[lane][author.lane])
        };
        if author.block != self.block {
            Distance::OtherBlock
        } else if time < self.clock.vector_clock.warps[author.warp % WARP_SIZE] {
            Distance::Ordered
        } else if author.warp != self.warp {
            Distance::OtherWarp
        } else if author.lane == lane || synced_with_lane() {
            Distance::Ordered
        } else {
            Distance::OtherLane
        }
    }

    /// Whether fences order an earlier access before this warp's present.
    pub fn has_acquired(&self, earlier: Stamp) -> bool {
        let (time, author) = (earlier.segment(), self.history.author(earlier));
        let scope = if author.block == self.block {
            Scope::Block
        } else {
            Scope::Device
        };
        let acquired = self.clock.vector_clock.acquired[scope as usize];
        let mut fences = self
            .history
            .fences
            .get(&author.block)
            .into_iter()
            .flatten()
            .rev();
        fences.any(|fence| {
            let covers = time < fence.warps[author.warp]
                || (fence.warp == author.warp && time < fence.lanes[author.lane]);
            covers && fence.publication < acquired && [scope, Scope::Device].contains(&fence.scope)
        })
    }
}

/// The two halves of a fence.
impl Clock {
    pub fn acquire(&mut self, scope: Scope) {
        let vector_clock = &mut self.vector_clock;
        vector_clock.acquired[Scope::Block as usize] = vector_clock.observed;
        vector_clock.acquired[scope as usize] = vector_clock.observed;
    }

    pub fn release(
        &mut self,
        history: &mut History,
        block: u32,
        warp: usize,
        scope: Scope,
        active: Mask,
    ) {
        let fence = Fence {
            publication: UNPUBLISHED,
            scope,
            warp,
            warps: self.vector_clock.warps,
            lanes: self.seen_by(active, history.now()),
        };
        self.segment = None;
        history.fences.entry(block).or_default().push(fence);
    }
}
