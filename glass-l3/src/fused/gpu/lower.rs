//! Lowers a program to one thread's instructions, for a given number of lanes in each problem.
//!
//! A statement's elements are distributed cyclically over the lanes, along one axis. Nodes that do
//! the same operation in different lanes become one instruction: a *pack*, as in SLP vectorisation.
//! A scalar is replicated in every lane. [`gather`](super::gather) fetches a pack's arguments from
//! wherever they are, so every distribution gives the same bits, and the choices here affect only
//! speed.

use std::collections::{HashMap, HashSet};

use super::layout::Layout;
use super::machine::{Arg, Inst, Lanes, Pattern, Reg, SharedAddress, Thread};
use crate::fused::ir::{Group, Id, Kind, Loop, Op, Place, Program, Statement, Type};

/// A matrix of up to this many elements is replicated in every lane, if all its arguments are.
const LARGEST_REPLICATED: usize = 4;
/// The rows of a product that are computed together: as many as one load from shared memory brings.
const ROW_BLOCK: u32 = 4;
/// The instructions that it takes to bring a value from another lane, on average.
const COST_OF_A_MOVE: f64 = 0.4;

/// Most statements are distributed by columns, so a distribution by rows must be better by this
/// factor to be chosen.
const COST_OF_ROWS: f64 = 1.4;

/// The node in each lane of a problem, where there is one.
pub type Pack = Vec<Option<Id>>;

/// Where a node's value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Unset,
    /// In every lane.
    Replicated(Reg),
    Lane(Reg, u8),
    /// A staged input's element, which is read when it is needed.
    Shared {
        buffer: usize,
        offset: u32,
    },
}

/// Element `at` goes to lane `(at[axis] + shift) % lanes`.
#[derive(Clone, Copy, Debug)]
pub struct Distribution {
    pub axis: usize,
    pub shift: u32,
}

pub struct Lowering<'p> {
    pub program: &'p Program,
    pub layouts: &'p [Layout],
    pub may_use_shared: bool,
    pub thread: Thread,
    pub locations: Vec<Location>,
    pub patterns: HashMap<Vec<u32>, Pattern>,
    /// The nodes in each register that has different ones in different lanes.
    pub contents: HashMap<Reg, Pack>,
    /// The nodes that have also been written to shared memory, each with its buffer and its offset.
    pub shared_copies: HashMap<Id, (usize, u32)>,
    /// The same nodes in order, so that those of a loop can be forgotten at its end.
    pub shared_order: Vec<Id>,
    /// Recent gathers and reads, each with the position of its last use.
    pub gathered: HashMap<Pack, (Arg, usize)>,
    pub vectors: HashMap<SharedAddress, ([Reg; 4], usize)>,
    pub statement_start: usize,
    /// Whether an asynchronous copy to shared memory is still outstanding.
    pub is_copying: bool,
    /// The buffers of the plain inputs that are staged, by operand.
    pub staged: HashMap<usize, usize>,
}

pub fn lower(program: &Program, layouts: &[Layout], lanes: usize, may_use_shared: bool) -> Thread {
    let mut lowering = Lowering {
        program,
        layouts,
        may_use_shared,
        thread: Thread {
            lanes,
            ..Thread::default()
        },
        locations: vec![Location::Unset; program.nodes.len()],
        patterns: HashMap::new(),
        contents: HashMap::new(),
        shared_copies: HashMap::new(),
        shared_order: Vec::new(),
        gathered: HashMap::new(),
        vectors: HashMap::new(),
        statement_start: 0,
        is_copying: false,
        staged: HashMap::new(),
    };
    lowering.stage_plain_inputs();
    lowering.block(&program.body);
    lowering.thread
}

impl Lowering<'_> {
    pub fn emit(&mut self, inst: Inst) {
        self.thread.insts.push(inst);
    }

    pub fn register(&mut self, ty: Type) -> Reg {
        self.thread.registers.push(ty);
        (self.thread.registers.len() - 1) as Reg
    }

    pub fn location(&self, id: Id) -> Location {
        self.locations[id as usize]
    }

    pub fn replicated(&self, id: Id) -> Pack {
        vec![Some(id); self.thread.lanes]
    }

    /// Allocates a register for a pack, and records it as the location of the pack's nodes.
    pub fn allocate(&mut self, pack: &Pack) -> Reg {
        let first = first_of(pack);
        let reg = self.register(self.program.node(first).ty);
        let is_replicated = pack.iter().all(|&id| id == Some(first));
        for (lane, id) in (0..).zip(pack) {
            if let Some(id) = *id {
                self.locations[id as usize] = match is_replicated {
                    true => Location::Replicated(reg),
                    false => Location::Lane(reg, lane),
                };
            }
        }
        if !is_replicated {
            self.contents.insert(reg, pack.clone());
        }
        reg
    }

    fn block(&mut self, body: &[Statement]) {
        for statement in body {
            self.statement_start = self.thread.insts.len();
            match statement {
                Statement::Compute(group) => self.compute(group),
                Statement::Load(member, group) => self.load(*member, group),
                Statement::Store(store) => self.store(store),
                Statement::Loop(inner) => self.repeat(inner),
            }
        }
    }

    fn compute(&mut self, group: &Group) {
        let packs = self.packs_of(group);
        let arguments: Vec<Vec<Pack>> = packs.iter().map(|pack| self.arguments(pack)).collect();
        self.share_if_cheaper(arguments.iter().flatten());
        for (pack, arguments) in packs.iter().zip(&arguments) {
            let mut args = [Arg::Reg(0); 3];
            for (arg, argument) in args.iter_mut().zip(arguments) {
                *arg = self.gather(argument);
            }
            let to = self.allocate(pack);
            self.emit(match self.program.node(first_of(pack)).kind {
                Kind::Op(op, _) => Inst::Op(op, to, args),
                _ => Inst::Problem(to),
            });
        }
    }

    /// For each input of a pack's nodes, the pack of those inputs.
    fn arguments(&self, pack: &Pack) -> Vec<Pack> {
        let inputs = |id: Id| self.program.node(id).kind.inputs();
        let nth = |n| pack.iter().map(move |id| inputs((*id)?).nth(n)).collect();
        (0..inputs(first_of(pack)).count()).map(nth).collect()
    }

    /// A statement's packs, in an order in which each comes after its arguments.
    pub fn packs_of(&self, group: &Group) -> Vec<Pack> {
        let node = |id: Id| self.program.node(id);
        let elements = group.nodes.iter().map(|&id| (node(id).place, id));
        let uses: Vec<(Place, Id)> = elements
            .clone()
            .flat_map(|(place, id)| {
                // Only a phi's first value counts: the next has no location yet, and the mask is
                // not data.
                let most = if let Kind::Op(..) = node(id).kind {
                    3
                } else {
                    1
                };
                let inputs = node(id).kind.inputs().take(most);
                inputs.map(move |input| (place, input))
            })
            .collect();
        let places: Vec<Place> = elements.clone().map(|(place, _)| place).collect();
        let is_scalar = places.iter().all(|place| place.at == places[0].at);
        let can_replicate = group.shape[0] * group.shape[1] <= LARGEST_REPLICATED
            && !uses
                .iter()
                .any(|&(_, id)| matches!(self.location(id), Location::Lane(..)));
        // Common subexpression elimination can make one element depend on another's partial result.
        let first = group.nodes[0];
        let are_independent = uses.iter().all(|&(place, id)| {
            id < first || self.program.constant(id).is_some() || node(id).place.at == place.at
        });
        let distribution = match is_scalar || can_replicate || self.thread.lanes == 1 {
            true => None,
            false if self.is_computed_by_rows(group) => Some(Distribution { axis: 1, shift: 0 }),
            false => Some(self.best_distribution(&places, &uses)),
        };

        let lanes = self.thread.lanes as u32;
        let mut keyed: Vec<_> = elements
            .map(|(Place { at, step }, id)| {
                let (along, across) = match distribution {
                    Some(Distribution { axis, shift }) => (at[axis] + shift, at[1 - axis]),
                    None => (at[1] * lanes, at[0]),
                };
                let block = if are_independent {
                    across / ROW_BLOCK
                } else {
                    0
                };
                let op = match node(id).kind {
                    Kind::Op(op, _) => op as u8,
                    _ => 0,
                };
                ((block, step, across, along / lanes, op), along % lanes, id)
            })
            .collect();
        keyed.sort_unstable();
        let pack_of = |members: &[(_, u32, Id)]| {
            let mut pack = vec![distribution.is_none().then_some(members[0].2); lanes as usize];
            for &(_, lane, id) in members {
                pack[lane as usize] = Some(id);
            }
            pack
        };
        keyed.chunk_by(|a, b| a.0 == b.0).map(pack_of).collect()
    }

    /// Whether these are phis whose next values are computed a row at a time, and so with a lane for each column.
    fn is_computed_by_rows(&self, group: &Group) -> bool {
        let is_in_a_row = |&id: &Id| match self.program.node(id).kind {
            Kind::Phi { next, .. } => self.program.node(next).place.at[0] == 0,
            _ => false,
        };
        group.shape[1] > 1 && group.nodes.iter().all(is_in_a_row)
    }

    /// The distribution with the fewest packs and moves between lanes, for nodes at `places` with
    /// these inputs.
    pub fn best_distribution(&self, places: &[Place], uses: &[(Place, Id)]) -> Distribution {
        let lanes = self.thread.lanes as u32;
        let in_lanes = || {
            uses.iter()
                .filter_map(|&(place, id)| match self.location(id) {
                    Location::Lane(_, lane) => Some((place.at, id, u32::from(lane))),
                    _ => None,
                })
        };
        let cost = |&Distribution { axis, shift }: &Distribution| {
            let pack = |place: &Place| {
                (
                    place.step,
                    place.at[1 - axis],
                    (place.at[axis] + shift) / lanes,
                )
            };
            let packs: HashSet<_> = places.iter().map(pack).collect();
            let misplaced = in_lanes().filter(|&(at, _, lane)| (at[axis] + shift) % lanes != lane);
            let moves: HashSet<Id> = misplaced.map(|(_, id, _)| id).collect();
            packs.len() as f64 * [COST_OF_ROWS, 1.0][axis] + COST_OF_A_MOVE * moves.len() as f64
        };
        let mut candidates = Vec::new();
        for axis in [1, 0] {
            let mut votes = [0u32; 32];
            for (at, _, lane) in in_lanes() {
                votes[(lane.wrapping_sub(at[axis]) % lanes) as usize] += 1;
            }
            let commonest = (0..lanes).rev().max_by_key(|&shift| votes[shift as usize]);
            candidates.push(Distribution { axis, shift: 0 });
            candidates.extend(
                commonest
                    .filter(|&shift| shift > 0)
                    .map(|shift| Distribution { axis, shift }),
            );
        }
        let costs = candidates
            .into_iter()
            .map(|distribution| (cost(&distribution), distribution));
        let best = costs.min_by(|a, b| a.0.total_cmp(&b.0));
        best.expect("each axis has a candidate").1
    }

    fn repeat(&mut self, inner: &Loop) {
        let packs = inner.state.iter().flat_map(|group| self.packs_of(group));
        let packs: Vec<Pack> = packs.collect();
        let arguments: Vec<Vec<Pack>> = packs.iter().map(|pack| self.arguments(pack)).collect();
        let phis: Vec<Reg> = packs.iter().map(|pack| self.allocate(pack)).collect();
        self.assign(&phis, arguments.iter().map(|arguments| &arguments[0]));
        self.finish_copies();

        let Location::Replicated(active) = self.location(inner.active) else {
            unreachable!("a loop's mask is a scalar");
        };
        let (usual_trips, outer_shared) = (inner.usual_trips, self.shared_order.len());
        self.forget_gathers();
        self.emit(Inst::While {
            active,
            usual_trips,
        });
        self.block(&inner.body);
        self.statement_start = self.thread.insts.len();
        self.assign(&phis, arguments.iter().map(|arguments| &arguments[1]));
        self.finish_copies();
        self.emit(Inst::End);
        self.forget_gathers();
        for id in self.shared_order.split_off(outer_shared) {
            self.shared_copies.remove(&id);
        }
    }

    /// Assigns the phis as a parallel copy: every source is read before any phi is written.
    fn assign<'a>(&mut self, phis: &[Reg], values: impl Iterator<Item = &'a Pack> + Clone) {
        self.share_if_cheaper(values.clone());
        let is_phi = |reg: Reg| phis.binary_search(&reg).is_ok();
        let mut args = Vec::new();
        for (value, &phi) in values.zip(phis) {
            args.push(match self.gather(value) {
                Arg::Reg(reg) if reg != phi && is_phi(reg) => {
                    let copy = self.register(self.thread.registers[reg as usize]);
                    self.emit(Inst::Op(Op::Copy, copy, [Arg::Reg(reg); 3]));
                    Arg::Reg(copy)
                }
                arg => arg,
            });
        }
        for (&phi, arg) in phis.iter().zip(args) {
            self.emit(Inst::Op(Op::Copy, phi, [arg; 3]));
        }
    }
}

pub fn first_of(pack: &Pack) -> Id {
    *pack.iter().flatten().next().expect("a pack has a node")
}

/// The lanes of a pack that have a node.
pub fn lanes_of<E>(pack: &[Option<E>]) -> Lanes {
    (0..)
        .zip(pack)
        .map(|(lane, id)| u32::from(id.is_some()) << lane)
        .sum()
}
