//! Gathers a pack's inputs into the lanes that need them: from a lane's own registers, by shuffles,
//! or through shared memory.

use std::collections::HashSet;
use std::collections::hash_map::Entry;
use std::ops::RangeInclusive;

use super::lower::{Location, Lowering, Pack, first_of, lanes_of};
use super::machine::{Arg, Buffer, Inst, Lanes, Pattern, Reg, SharedAddress};
use crate::fused::ir::{Id, Type};

/// The cost of an exchange through shared memory, in shuffles: two for each register, and at least
/// this many. A broadcasting shuffle counts double, since one shared load broadcasts up to four
/// values.
const MIN_SAVING: usize = 14;
/// A gathered value is reused by a later statement only if its last use was within this many
/// instructions of that statement's start. Otherwise it is gathered again, which shortens its live
/// range.
const REUSE_DISTANCE: usize = 32;

/// Where some of a pack's lanes get their values. Each source costs at most one instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Local(Arg),
    Shuffle(Reg),
    Buffer(usize),
}

impl Lowering<'_> {
    pub fn forget_gathers(&mut self) {
        // Clearing would take time in proportion to the largest statement so far.
        (self.gathered, self.vectors) = Default::default();
    }

    fn is_recent(&self, last_use: usize) -> bool {
        last_use + REUSE_DISTANCE >= self.statement_start
    }

    pub fn gather_scalar(&mut self, id: Id) -> Arg {
        self.gather(&self.replicated(id))
    }

    /// Returns an argument that holds each of the pack's nodes in its lane. Other lanes are
    /// unspecified.
    pub fn gather(&mut self, pack: &Pack) -> Arg {
        let sources = self.sources(pack);
        if let [(Source::Local(arg), _)] = sources[..] {
            return arg;
        }
        let known = self.gathered.get(pack).copied();
        let arg = match known.filter(|&(_, last_use)| self.is_recent(last_use)) {
            Some((arg, _)) => arg,
            None => self.blend(self.program.node(first_of(pack)).ty, &sources),
        };
        self.gathered
            .insert(pack.clone(), (arg, self.thread.insts.len()));
        arg
    }

    /// Whether some node of the pack is in a register of another lane.
    fn crosses_lanes(&self, pack: &Pack) -> bool {
        let mut locations = (0..)
            .zip(pack)
            .filter_map(|(lane, id)| Some((lane, self.location((*id)?))));
        locations.any(|(lane, location)| matches!(location, Location::Lane(_, own) if own != lane))
    }

    /// Each source, with the lane or the offset that each of its lanes reads.
    fn sources(&self, pack: &Pack) -> Vec<(Source, Vec<Option<u32>>)> {
        let crosses_lanes = self.crosses_lanes(pack);
        let mut sources: Vec<(Source, Vec<Option<u32>>)> = Vec::new();
        for (lane, id) in pack.iter().enumerate() {
            let Some(id) = *id else { continue };
            let (source, place) = match (self.program.constant(id), self.location(id)) {
                (Some(bits), _) => (
                    Source::Local(Arg::Constant(self.program.node(id).ty, bits)),
                    0,
                ),
                (_, Location::Replicated(reg)) => (Source::Local(Arg::Reg(reg)), 0),
                (_, Location::Shared { buffer, offset }) => (Source::Buffer(buffer), offset),
                (_, Location::Lane(reg, own)) => match self.shared_copies.get(&id) {
                    Some(&(buffer, offset)) if crosses_lanes => (Source::Buffer(buffer), offset),
                    _ => (Source::Shuffle(reg), own.into()),
                },
                (_, Location::Unset) => unreachable!("a node is used before it is made"),
            };
            let known = sources.iter().position(|(known, _)| *known == source);
            let at = known.unwrap_or_else(|| {
                sources.push((source, vec![None; pack.len()]));
                sources.len() - 1
            });
            sources[at].1[lane] = Some(place);
        }
        for (source, places) in &mut sources {
            let is_own = |(lane, from): (u32, &Option<u32>)| from.is_none_or(|from| from == lane);
            if let Source::Shuffle(reg) = *source
                && (0..).zip(&*places).all(is_own)
            {
                *source = Source::Local(Arg::Reg(reg));
            }
        }
        sources
    }

    fn blend(&mut self, ty: Type, sources: &[(Source, Vec<Option<u32>>)]) -> Arg {
        let mut blend = None;
        for (source, places) in sources {
            let arg = match *source {
                Source::Local(arg) => arg,
                Source::Buffer(buffer) => self.read_shared(buffer, places),
                Source::Shuffle(from) => {
                    let (to, pattern) = (self.register(ty), self.pattern(places, 0));
                    self.emit(Inst::Shuffle(to, from, pattern));
                    Arg::Reg(to)
                }
            };
            blend = Some(blend.map_or(arg, |others| {
                let to = self.register(ty);
                self.emit(Inst::Blend(to, lanes_of(places), [arg, others]));
                Arg::Reg(to)
            }));
        }
        blend.expect("a pack has a node")
    }

    /// Interns the per-lane `numbers`, minus `base`. A lane with none copies a neighbour's, so that
    /// its address is valid.
    pub fn pattern(&mut self, numbers: &[Option<u32>], base: u32) -> Pattern {
        let mut last = least_and_first(numbers).1;
        let filled = numbers.iter().map(|number| {
            last = number.unwrap_or(last);
            last - base
        });
        let patterns = &mut self.thread.patterns;
        *self
            .patterns
            .entry(filled.collect())
            .or_insert_with_key(|filled| {
                patterns.push(filled.clone());
                patterns.len() - 1
            })
    }

    pub fn shared_address(&mut self, buffer: usize, offsets: &[Option<u32>]) -> SharedAddress {
        let offset = least_and_first(offsets).0;
        SharedAddress {
            buffer,
            offset,
            pattern: self.pattern(offsets, offset),
        }
    }

    /// How many reals a 128-bit vector holds.
    pub fn vector_len(&self) -> u32 {
        16 / self.program.precision.bytes() as u32
    }

    /// The lengths of the vectors, widest first, that are aligned in every lane if `offset` is.
    fn vector_lens(&self, at: SharedAddress) -> impl Iterator<Item = u32> + use<> {
        let steps = self.thread.patterns[at.pattern].iter();
        let stride = match self.thread.problems_per_warp() {
            1 => 0,
            _ => self.thread.buffers[at.buffer].stride,
        };
        let all = steps.fold(stride, |all, step| all | step);
        let widest = self.vector_len();
        [4, 2, 1]
            .into_iter()
            .filter(move |&len| len <= widest && all % len == 0)
    }

    /// Reads the whole vector around the element, as its neighbours are likely to be wanted next.
    fn read_shared(&mut self, buffer: usize, offsets: &[Option<u32>]) -> Arg {
        let at = self.shared_address(buffer, offsets);
        let furthest = self.thread.patterns[at.pattern]
            .iter()
            .max()
            .copied()
            .unwrap_or(0);
        let room = self.thread.buffers[buffer].len - furthest;
        let fits = |&len: &u32| at.offset / len * len + len <= room;
        let len = self.vector_lens(at).find(fits).unwrap_or(1);
        let vector = SharedAddress {
            offset: at.offset / len * len,
            ..at
        };
        let known = self.vectors.get(&vector).copied();
        let regs = match known.filter(|&(_, last_use)| self.is_recent(last_use)) {
            Some((regs, _)) => regs,
            None => {
                self.finish_copies();
                let mut regs = [0; 4];
                regs[..len as usize].fill_with(|| self.register(Type::Real));
                self.emit(Inst::ReadShared((regs, len as usize), vector));
                regs
            }
        };
        self.vectors.insert(vector, (regs, self.thread.insts.len()));
        Arg::Reg(regs[(at.offset % len) as usize])
    }

    /// Writes values to a buffer that nothing has read yet, in vectors where they are adjacent.
    pub fn write_shared(&mut self, mut writes: Vec<(Arg, SharedAddress, Lanes)>) {
        // The memory may be reused from another buffer, which some lane could still be reading.
        self.emit(Inst::SyncWarp);
        writes.sort_by_key(|&(_, at, lanes)| (at.pattern, lanes, at.offset));
        let mut rest = &writes[..];
        while let Some(&(first, at, lanes)) = rest.first() {
            let is_whole = |&len: &u32| {
                let is_next = |i: u32| {
                    let offset = at.offset + i;
                    let expected = (SharedAddress { offset, ..at }, lanes);
                    rest.get(i as usize)
                        .is_some_and(|next| (next.1, next.2) == expected)
                };
                at.offset % len == 0 && (0..len).all(is_next)
            };
            let len = self.vector_lens(at).find(is_whole).unwrap_or(1) as usize;
            let args = [0, 1, 2, 3].map(|i| rest[..len].get(i).map_or(first, |write| write.0));
            self.emit(Inst::WriteShared((args, len), at, lanes));
            rest = &rest[len..];
        }
        self.emit(Inst::SyncWarp);
    }

    /// Rounds `len` up to an odd number of vectors. At such a stride, lanes use different banks.
    pub fn without_bank_conflicts(&self, len: u32) -> u32 {
        (len.div_ceil(self.vector_len()) | 1) * self.vector_len()
    }

    pub fn buffer(&mut self, len: u32, stride: u32, common: Option<usize>) -> usize {
        self.thread.buffers.push(Buffer {
            len,
            stride,
            common,
            start: 0,
        });
        self.thread.buffers.len() - 1
    }

    /// Copies to shared memory the registers that these gathers would shuffle, if that is cheaper
    /// than the shuffles.
    pub fn share_if_cheaper<'a>(&mut self, gathers: impl Iterator<Item = &'a Pack>) {
        if !self.may_use_shared || self.thread.lanes == 1 {
            return;
        }
        let (mut regs, mut seen, mut shuffles) = (Vec::new(), HashSet::new(), HashSet::new());
        let (mut lanes, mut saving): (Lanes, usize) = (0, 0);
        for pack in gathers.filter(|pack| self.crosses_lanes(pack)) {
            let is_broadcast = pack.iter().flatten().all(|&id| id == first_of(pack));
            for &id in pack.iter().flatten() {
                if let Location::Lane(reg, lane) = self.location(id)
                    && self.program.node(id).ty == Type::Real
                    && !self.shared_copies.contains_key(&id)
                {
                    lanes |= 1 << lane;
                    saving +=
                        usize::from(shuffles.insert((pack, reg))) << usize::from(is_broadcast);
                    regs.extend(seen.insert(reg).then_some(reg));
                }
            }
        }
        if saving >= MIN_SAVING.max(2 * regs.len()) {
            self.share(&regs, lanes.trailing_zeros()..=lanes.ilog2());
        }
    }

    /// Each of these lanes writes `regs`, in order, to its own part of a new buffer.
    fn share(&mut self, regs: &[Reg], lanes: RangeInclusive<u32>) {
        let part = match regs.len() as u32 {
            len @ 1..=2 => len,
            len => self.without_bank_conflicts(len),
        };
        let len = part * lanes.clone().count() as u32;
        let buffer = self.buffer(len, self.without_bank_conflicts(len), None);
        // Reads load whole vectors, so the last one is padded.
        let written = (regs.len() as u32)
            .next_multiple_of(self.vector_len())
            .min(part);
        let mut writes = Vec::new();
        for place in 0..written {
            let offset = |lane: u32| {
                lanes
                    .contains(&lane)
                    .then(|| (lane - lanes.start()) * part + place)
            };
            let offsets: Vec<_> = (0..self.thread.lanes as u32).map(offset).collect();
            let reg = regs[(place as usize).min(regs.len() - 1)];
            writes.push((
                Arg::Reg(reg),
                self.shared_address(buffer, &offsets),
                lanes_of(&offsets),
            ));
            for pair in self.contents[&reg].iter().zip(offsets) {
                if let (&Some(id), Some(offset)) = pair
                    && let Entry::Vacant(entry) = self.shared_copies.entry(id)
                {
                    entry.insert((buffer, offset));
                    self.shared_order.push(id);
                }
            }
        }
        self.write_shared(writes);
    }
}

pub fn least_and_first(numbers: &[Option<u32>]) -> (u32, u32) {
    let mut numbers = numbers.iter().flatten().copied();
    let first = numbers.next().expect("some lane has a number");
    (numbers.fold(first, u32::min), first)
}
