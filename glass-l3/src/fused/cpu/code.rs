//! The interpreter's instructions, and the linear scan that gives their values slots.

use std::collections::{HashMap, HashSet};

use super::LINE;
use super::select::{Step, Tile, select};
use crate::fused::ir::{Id, Kind, Loop, Member, Op, Precision, Program};

/// A slot's distance in bytes from the start of its frame. It is always below [`Code::frame_bytes`].
pub type Slot = u32;

/// The slot for the elements that a load brings and nothing reads.
const DISCARD: Slot = 0;
const UNASSIGNED: Slot = Slot::MAX;

/// Each instruction's slots are in [`Code::slots`], from its `at` on.
#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    /// `len` times: a result, and then the primitive's arguments.
    Map {
        op: Op,
        at: usize,
        len: usize,
    },
    /// The starts, or one for all; for each term, `cols` factors and then `rows`; and the results.
    Tile {
        subtracts: bool,
        has_one_start: bool,
        rows: u8,
        cols: u8,
        terms: usize,
        at: usize,
    },
    /// The result, the argument, and `len` coefficients from the highest power down. All but the first are constants.
    Polynomial {
        at: usize,
        len: usize,
    },
    Problem(Slot),
    /// A constant that only a rare path reads.
    Constant(Slot, u64),
    /// The elements, by columns.
    Load(Transfer),
    Store(Transfer),
    /// Goes to `end` if the mask is false in every problem.
    While {
        active: Slot,
        end: usize,
    },
    Jump(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Transfer {
    pub operand: usize,
    pub index: Option<Slot>,
    pub mask: Option<Slot>,
    pub at: usize,
}

#[derive(Debug, Default)]
pub struct Code {
    pub instructions: Vec<Instruction>,
    pub slots: Vec<Slot>,
    /// These are written once, and never reused.
    pub constants: Vec<(Slot, u64)>,
    pub frame_bytes: usize,
    /// The part of a frame that is used outside rare paths.
    pub hot_bytes: usize,
    /// About how many vector instructions a frame takes.
    pub cost: f64,
}

impl Code {
    pub fn new(program: &Program) -> Self {
        let steps = select(program);
        let mut lifetimes = Lifetimes {
            program,
            born: vec![0; program.nodes.len()],
            last_use: vec![0; program.nodes.len()],
            loops: Vec::new(),
            now: 0,
        };
        lifetimes.scan(&steps);
        let mut assembler = Assembler {
            program,
            code: Self::default(),
            last_use: lifetimes.last_use,
            slot_of: vec![UNASSIGNED; program.nodes.len()],
            expiring: vec![Vec::new(); lifetimes.now + 1],
            free: Vec::new(),
            used: DISCARD + LINE as Slot,
            successor_of: vec![None; program.nodes.len()],
            now: 0,
            trips: 1.0,
            hot: HashSet::new(),
            cold_constants: Vec::new(),
        };
        assembler.block(&steps);
        // An odd number of lines spreads one slot's frames over the cache's sets.
        assembler.code.frame_bytes = assembler.used as usize | LINE;
        assembler.code.hot_bytes = LINE * assembler.hot.len().max(1);
        assembler.code
    }
}

impl Step<'_> {
    /// What a step that is not a loop reads.
    fn inputs(&self, program: &Program) -> Vec<Id> {
        match self {
            Self::Node(id) => program.node(*id).kind.inputs().collect(),
            Self::Tile(Tile { a, b, starts, .. }) => {
                let factors = b.iter().chain(a).flatten();
                factors.chain(starts).copied().collect()
            }
            Self::Polynomial(_, inputs) => inputs.clone(),
            Self::Load(member, _) => member.index.into_iter().collect(),
            Self::Store(store) => {
                let inputs = store.values.iter().chain(&store.mask);
                inputs.chain(&store.member.index).copied().collect()
            }
            Self::Loop(..) => Vec::new(),
        }
    }

    fn results(&self) -> &[Id] {
        match self {
            Self::Node(id) | Self::Polynomial(id, _) => std::slice::from_ref(id),
            Self::Tile(tile) => &tile.results,
            Self::Load(_, group) => &group.nodes,
            Self::Store(_) | Self::Loop(..) => &[],
        }
    }
}

/// Each phi, with its first and its next value.
fn phis(program: &Program, inner: &Loop) -> Vec<[Id; 3]> {
    let ids = inner.state.iter().flat_map(|group| &group.nodes);
    ids.filter_map(|&id| match program.node(id).kind {
        Kind::Phi { first, next, .. } => Some([id, first, next]),
        _ => None,
    })
    .collect()
}

/// A time is a step's position in the program, from 1. Each end of a loop counts as a step.
struct Lifetimes<'p> {
    program: &'p Program,
    born: Vec<usize>,
    last_use: Vec<usize>,
    /// For each open loop, its start, and the older values that it reads and so keeps to its end.
    loops: Vec<(usize, Vec<Id>)>,
    now: usize,
}

impl Lifetimes<'_> {
    fn read(&mut self, id: Id) {
        self.last_use[id as usize] = self.now;
        let born = self.born[id as usize];
        if let Some((_, kept)) = self.loops.iter_mut().find(|(start, _)| *start > born) {
            kept.push(id);
        }
    }

    fn scan(&mut self, steps: &[Step<'_>]) {
        for step in steps {
            self.now += 1;
            for id in step.inputs(self.program) {
                self.read(id);
            }
            for &id in step.results() {
                (self.born[id as usize], self.last_use[id as usize]) = (self.now, self.now);
            }
            if let Step::Loop(inner, body) = step {
                let phis = phis(self.program, inner);
                for &[phi, first, _] in &phis {
                    self.read(first);
                    self.born[phi as usize] = self.now;
                }
                self.loops.push((self.now, Vec::new()));
                self.scan(body);
                self.now += 1;
                phis.iter().for_each(|&[_, _, next]| self.read(next));
                let kept = self.loops.pop().map(|(_, kept)| kept).unwrap_or_default();
                for id in kept.into_iter().chain(phis.iter().map(|&[phi, ..]| phi)) {
                    self.last_use[id as usize] = self.now;
                }
            }
        }
    }
}

struct Assembler<'p> {
    program: &'p Program,
    code: Code,
    last_use: Vec<usize>,
    slot_of: Vec<Slot>,
    /// By time, the slots that are read for the last time.
    expiring: Vec<Vec<Slot>>,
    free: Vec<Slot>,
    used: Slot,
    /// For a phi's next value: the phi, and the time of its last use in the body.
    successor_of: Vec<Option<(Id, usize)>>,
    now: usize,
    /// How often the present instruction usually runs, which is 0 on a rare path.
    trips: f64,
    hot: HashSet<Slot>,
    /// The values that were made inside the rare paths that are open.
    cold_constants: Vec<Id>,
}

impl Assembler<'_> {
    fn new_slot(&mut self) -> Slot {
        self.used += LINE as Slot;
        self.used - LINE as Slot
    }

    fn slot(&mut self, id: Id) -> Slot {
        if self.slot_of[id as usize] == UNASSIGNED
            && let Some(bits) = self.program.constant(id)
        {
            self.slot_of[id as usize] = self.new_slot();
            let slot = self.slot_of[id as usize];
            if self.trips > 0.0 {
                self.code.constants.push((slot, bits));
            } else {
                self.push(Instruction::Constant(slot, bits), &[], 1);
                self.cold_constants.push(id);
            }
        }
        assert_ne!(
            self.slot_of[id as usize], UNASSIGNED,
            "read before it is made"
        );
        self.slot_of[id as usize]
    }

    fn take_slot(&mut self, until: usize) -> Slot {
        let slot = self.free.pop().unwrap_or_else(|| self.new_slot());
        self.expiring[until].push(slot);
        slot
    }

    /// A phi's next value goes straight into the phi's slot, if that will not be read again.
    fn assign(&mut self, id: Id) -> Slot {
        self.slot_of[id as usize] = match self.successor_of[id as usize] {
            Some((phi, last_read)) if last_read <= self.now => self.slot_of[phi as usize],
            _ => self.take_slot(self.last_use[id as usize]),
        };
        self.slot_of[id as usize]
    }

    fn release(&mut self) {
        self.free.append(&mut self.expiring[self.now]);
    }

    fn push(&mut self, instruction: Instruction, slots: &[Slot], cost: usize) {
        self.code.instructions.push(instruction);
        self.code.slots.extend(slots);
        self.hot.extend(slots.iter().filter(|_| self.trips > 0.0));
        self.code.cost += self.trips * cost as f64;
    }

    fn map(&mut self, op: Op, slots: &[Slot]) {
        let (at, cost) = (self.code.slots.len(), 2);
        match self
            .code
            .instructions
            .pop_if(|last| matches!(last, Instruction::Map { op: same, .. } if *same == op))
        {
            Some(Instruction::Map { at, len, .. }) => {
                let len = len + 1;
                self.push(Instruction::Map { op, at, len }, slots, cost);
            }
            _ => self.push(Instruction::Map { op, at, len: 1 }, slots, cost),
        }
    }

    /// Every instruction reads all of a frame's inputs before it writes, so a result may take their slots.
    fn block(&mut self, steps: &[Step<'_>]) {
        for step in steps {
            self.now += 1;
            if let Step::Loop(inner, body) = step {
                self.repeat(inner, body);
                continue;
            }
            let inputs = step.inputs(self.program);
            let inputs: Vec<Slot> = inputs.into_iter().map(|id| self.slot(id)).collect();
            // A load's index is read again for each of its parts.
            if !matches!(step, Step::Load(..)) {
                self.release();
            }
            let results: Vec<Slot> = step.results().iter().map(|&id| self.assign(id)).collect();
            self.emit(step, &inputs, &results);
            self.release();
        }
    }

    fn emit(&mut self, step: &Step<'_>, inputs: &[Slot], results: &[Slot]) {
        let at = self.code.slots.len();
        let transfer = |member: &Member, mask: Option<Id>| Transfer {
            operand: member.operand,
            index: member.index.map(|id| self.slot_of[id as usize]),
            mask: mask.map(|id| self.slot_of[id as usize]),
            at,
        };
        match step {
            Step::Node(id) => match self.program.node(*id).kind {
                // In `f32` these keep the word as it is, so there is nothing to do if it stays in its slot.
                Kind::Op(Op::HighWord | Op::LowWord | Op::WithHighWord, _)
                    if self.program.precision == Precision::Single
                        && inputs.last() == results.last() => {}
                Kind::Op(op, _) => self.map(op, &[results, inputs].concat()),
                _ => self.push(Instruction::Problem(results[0]), &[], 1),
            },
            Step::Polynomial(..) => {
                let len = inputs.len() - 1;
                self.push(
                    Instruction::Polynomial { at, len },
                    &[results, inputs].concat(),
                    len,
                );
            }
            Step::Tile(tile) => {
                let (terms, lines) = (tile.a[0].len(), tile.a.len() + tile.b.len());
                let (factors, starts) = inputs.split_at(terms * lines);
                let by_term = (0..factors.len()).map(|i| factors[i % lines * terms + i / lines]);
                let has_one_start = starts.iter().all(|&start| start == starts[0]);
                let starts = if has_one_start { &starts[..1] } else { starts };
                let slots = [starts, &by_term.collect::<Vec<_>>(), results].concat();
                let instruction = Instruction::Tile {
                    subtracts: tile.subtracts,
                    has_one_start,
                    rows: tile.a.len() as u8,
                    cols: tile.b.len() as u8,
                    terms,
                    at,
                };
                self.push(instruction, &slots, (terms + 2) * results.len());
            }
            Step::Load(member, group) => {
                let [rows, cols] = group.shape;
                let mut slots = vec![DISCARD; rows * cols];
                for (&id, &slot) in group.nodes.iter().zip(results) {
                    let [row, col] = self.program.node(id).place.at;
                    slots[row as usize + col as usize * rows] = slot;
                }
                let instruction = Instruction::Load(transfer(member, None));
                self.push(instruction, &slots, 6 * slots.len());
            }
            Step::Store(store) => {
                let instruction = Instruction::Store(transfer(&store.member, store.mask));
                let len = store.values.len();
                self.push(instruction, &inputs[..len], 6 * len);
            }
            Step::Loop(..) => unreachable!("a loop is not one instruction"),
        }
    }

    fn repeat(&mut self, inner: &Loop, body: &[Step<'_>]) {
        let phis = phis(self.program, inner);
        let mut dying: HashSet<Slot> = self.expiring[self.now].iter().copied().collect();
        for &[phi, first, _] in &phis {
            // No first value's slot is free yet, so these copies cannot overwrite each other's sources.
            let (from, until) = (self.slot(first), self.last_use[phi as usize]);
            if dying.remove(&from) {
                self.expiring[until].push(from);
                self.slot_of[phi as usize] = from;
            } else {
                self.slot_of[phi as usize] = self.take_slot(until);
                self.map(Op::Copy, &[self.slot_of[phi as usize], from]);
            }
        }
        self.expiring[self.now].retain(|slot| dying.contains(slot));
        self.release();
        self.offer_slots(&phis, body);

        let (start, active, outer_trips) = (
            self.code.instructions.len(),
            self.slot(inner.active),
            self.trips,
        );
        self.push(Instruction::While { active, end: 0 }, &[], 2);
        self.trips *= inner.usual_trips;
        let outer_constants = self.cold_constants.len();
        self.block(body);
        self.now += 1;
        self.copy_in_parallel(&phis);
        self.push(Instruction::Jump(start), &[], 0);
        let end = self.code.instructions.len();
        self.code.instructions[start] = Instruction::While { active, end };
        self.trips = outer_trips;
        for id in self.cold_constants.split_off(outer_constants) {
            self.slot_of[id as usize] = UNASSIGNED;
        }
        self.release();
    }

    /// For each phi whose next value is computed directly in `body`, records when the phi is last read. From then on,
    /// that value can take the phi's slot.
    fn offer_slots(&mut self, phis: &[[Id; 3]], body: &[Step<'_>]) {
        let mut last_reads = HashMap::new();
        last_reads.extend(phis.iter().map(|&[phi, ..]| (phi, 0)));
        let mut now = self.now;
        note_reads(self.program, body, &mut now, &mut last_reads);
        for &[_, _, next] in phis {
            last_reads.entry(next).and_modify(|last| *last = usize::MAX);
        }
        let is_arithmetic = |id| matches!(self.program.node(id).kind, Kind::Op(..));
        for &[phi, _, next] in phis.iter().filter(|&&[.., next]| is_arithmetic(next)) {
            self.successor_of[next as usize] = Some((phi, last_reads[&phi]));
        }
    }

    /// Moves each phi's next value into its slot, as if all at once.
    fn copy_in_parallel(&mut self, phis: &[[Id; 3]]) {
        let mut moves: Vec<[Slot; 2]> = phis
            .iter()
            .map(|&[phi, _, next]| [self.slot(phi), self.slot(next)])
            .filter(|[to, from]| to != from)
            .collect();
        let targets: HashSet<Slot> = moves.iter().map(|&[to, _]| to).collect();
        for [_, from] in moves.iter_mut().filter(|[_, from]| targets.contains(from)) {
            let temporary = self.take_slot(self.now);
            self.map(Op::Copy, &[temporary, *from]);
            *from = temporary;
        }
        moves.iter().for_each(|slots| self.map(Op::Copy, slots));
    }
}

/// Sets the time of the last read of each node in `reads`. A read in an inner loop counts at that loop's end.
fn note_reads(
    program: &Program,
    steps: &[Step<'_>],
    now: &mut usize,
    reads: &mut HashMap<Id, usize>,
) {
    fn gather(program: &Program, step: &Step<'_>, now: &mut usize, ids: &mut Vec<Id>) {
        *now += 1;
        ids.extend(step.inputs(program));
        if let Step::Loop(inner, body) = step {
            ids.extend(
                phis(program, inner)
                    .iter()
                    .flat_map(|&[_, first, next]| [first, next]),
            );
            body.iter().for_each(|step| gather(program, step, now, ids));
            *now += 1;
        }
    }
    let mut ids = Vec::new();
    for step in steps {
        gather(program, step, now, &mut ids);
        for id in ids.drain(..) {
            reads.entry(id).and_modify(|last| *last = *now);
        }
    }
}
