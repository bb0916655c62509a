//! Lowers loads and stores.
//!
//! A packed batch is *staged*: the warp copies its problems' members to or from shared memory in flat
//! 16-byte pieces, so that every access to global memory is coalesced. Anything else is accessed directly.

use super::gather::least_and_first;
use super::layout::BatchLayout;
use super::lower::{Distribution, Location, Lowering, Pack, lanes_of};
use super::machine::{Access, GlobalAddress, Inst};
use crate::fused::ir::{Group, Id, Kind, Member, Op, Place, Role, Statement, Store, Type, walk};

/// A common matrix of up to this many elements is loaded by each thread, which needs no block barrier.
const LARGEST_UNSTAGED_COMMON: usize = 16;
/// How many nodes the uniformity analysis visits before it assumes that an index differs between
/// problems.
const MAX_EXAMINED: u32 = 64;

impl Lowering<'_> {
    /// Starts the copies of all plain inputs at once, so that their latencies overlap.
    pub fn stage_plain_inputs(&mut self) {
        walk(&self.program.body, &mut |statement| {
            let Statement::Load(member @ Member { operand, .. }, group) = statement else {
                return;
            };
            let [rows, cols] = group.shape;
            if self.program.operands[*operand].role != Role::Plain {
            } else if self.is_worth_staging(*member, None, group.nodes.len()) {
                let buffer = self.stage_in(*member);
                self.staged.insert(*operand, buffer);
            } else if self.may_use_shared
                && self.layouts[*operand].members == BatchLayout::Common
                && group.nodes.len() > LARGEST_UNSTAGED_COMMON
            {
                let len = self.common_column(rows, cols) * cols as u32;
                let buffer = self.buffer(len, 0, Some(*operand));
                self.staged.insert(*operand, buffer);
            }
        });
        self.thread.prologue = self.thread.insts.len();
    }

    /// The padded length of a column in the block's copy of a common matrix.
    fn common_column(&self, rows: usize, cols: usize) -> u32 {
        match rows < self.vector_len() as usize || cols == 1 {
            true => rows as u32,
            false => self.without_bank_conflicts(rows as u32),
        }
    }

    fn is_worth_staging(&self, member: Member, mask: Option<Id>, used: usize) -> bool {
        let declaration = &self.program.operands[member.operand];
        let len = declaration.shape[0] * declaration.shape[1];
        let mut controls = member.index.into_iter().chain(mask);
        self.may_use_shared
            && declaration.ty == Type::Real
            && self.layouts[member.operand].members == BatchLayout::Packed
            && len > 1
            && 4 * used >= len
            && controls.all(|id| self.is_uniform(id, &mut { MAX_EXAMINED }))
    }

    /// Whether a node is warp-uniform: known to have one value in all the problems of a warp. They
    /// run every iteration of a loop together.
    fn is_uniform(&self, id: Id, budget: &mut u32) -> bool {
        let Some(left) = budget.checked_sub(1) else {
            return false;
        };
        *budget = left;
        let kind = self.program.node(id).kind;
        match kind {
            Kind::Constant(_) => true,
            Kind::Problem => false,
            Kind::Load { operand, index } => {
                let members = self.layouts[operand].members;
                matches!(members, BatchLayout::Value | BatchLayout::Common)
                    && index.is_none_or(|index| self.is_uniform(index, budget))
            }
            Kind::Op(..) => kind.inputs().all(|input| self.is_uniform(input, budget)),
            Kind::Phi { first, next, .. } => {
                let step = match self.program.node(next).kind {
                    Kind::Op(Op::IntAdd, [counter, step, _]) if counter == id => step,
                    _ => next,
                };
                self.is_uniform(first, budget) && self.is_uniform(step, budget)
            }
        }
    }

    fn access(&mut self, member: Member, mask: Option<Id>, is_store: bool) -> Access {
        Access {
            operand: member.operand,
            index: member.index.map(|id| self.gather_scalar(id)),
            mask: mask.map(|id| self.gather_scalar(id)),
            is_store,
        }
    }

    /// A buffer for the warp's members. A member of an even number of vectors is padded with one more.
    fn staging_buffer(&mut self, operand: usize) -> usize {
        let [rows, cols] = self.program.operands[operand].shape;
        let len = (rows * cols) as u32;
        let stride =
            match len.is_multiple_of(self.vector_len()) && self.thread.problems_per_warp() > 1 {
                true => self.without_bank_conflicts(len),
                false => len,
            };
        self.buffer(len, stride, None)
    }

    fn stage_in(&mut self, member: Member) -> usize {
        let (access, buffer) = (
            self.access(member, None, false),
            self.staging_buffer(member.operand),
        );
        self.emit(Inst::Stage(access, buffer));
        self.is_copying = true;
        buffer
    }

    pub fn finish_copies(&mut self) {
        if std::mem::take(&mut self.is_copying) {
            self.emit(Inst::Wait);
            self.emit(Inst::SyncWarp);
        }
    }

    /// The elements from one row, and from one column, to the next in an operand's buffer.
    fn buffer_strides(&self, operand: usize, buffer: usize) -> [u32; 2] {
        let shape @ [rows, cols] = self.program.operands[operand].shape;
        match (
            self.thread.buffers[buffer].common,
            self.layouts[operand].strides(shape),
        ) {
            (None, Some(strides)) => strides.map(|stride| stride as u32),
            _ => [1, self.common_column(rows, cols)],
        }
    }

    pub fn load(&mut self, member: Member, group: &Group) {
        let Member { operand, index } = member;
        let is_updated = self.program.operands[operand].is_written;
        let is_staged = index.is_some() && self.is_worth_staging(member, None, group.nodes.len());
        // Other lanes may have written this step, or may still be reading the buffer's memory.
        if is_staged || (is_updated && index.is_some()) {
            self.emit(Inst::SyncWarp);
        }
        let buffer = match is_staged {
            true => Some(self.stage_in(member)),
            false => self.staged.get(&operand).copied(),
        };
        if let Some(buffer) = buffer {
            let strides = self.buffer_strides(operand, buffer);
            for &id in &group.nodes {
                let [row, col] = self.program.node(id).place.at;
                let offset = row * strides[0] + col * strides[1];
                self.locations[id as usize] = Location::Shared { buffer, offset };
            }
            return;
        }
        let access = self.access(member, None, false);
        self.emit(Inst::Locate(access));
        let is_small = group.nodes.len() <= LARGEST_UNSTAGED_COMMON;
        let packs = match self.layouts[operand].members {
            BatchLayout::Value | BatchLayout::Common if is_small => {
                group.nodes.iter().map(|&id| self.replicated(id)).collect()
            }
            _ => self.packs_of(group),
        };
        for pack in packs {
            let place = |id: &Option<Id>| id.map(|id| self.program.node(id).place.at);
            let places: Vec<_> = pack.iter().map(place).collect();
            let (to, at) = (self.allocate(&pack), self.global_address(operand, &places));
            self.emit(Inst::Load(to, at));
        }
    }

    /// The places are in one row or one column.
    fn global_address(&mut self, operand: usize, places: &[Option<[u32; 2]>]) -> GlobalAddress {
        let along =
            |axis: usize| -> Vec<_> { places.iter().map(|at| Some((*at)?[axis])).collect() };
        let lines = [along(0), along(1)];
        let at = lines.each_ref().map(|line| least_and_first(line).0);
        let axis = usize::from(lines[0].iter().flatten().all(|&row| row == at[0]));
        GlobalAddress {
            operand,
            at,
            axis,
            pattern: self.pattern(&lines[axis], at[axis]),
        }
    }

    pub fn store(&mut self, store: &Store) {
        let operand = store.member.operand;
        let parts = self.distribute_store(store);
        self.share_if_cheaper(parts.iter().map(|(pack, _)| pack));
        let access = self.access(store.member, store.mask, true);
        let declaration = &self.program.operands[operand];
        if declaration.is_read {
            self.finish_copies();
        }
        if self.is_worth_staging(store.member, store.mask, store.values.len()) {
            let buffer = self.staging_buffer(operand);
            let strides = self.buffer_strides(operand, buffer);
            let offset =
                |at: &Option<[u32; 2]>| at.map(|[row, col]| row * strides[0] + col * strides[1]);
            let mut writes = Vec::new();
            for (pack, places) in &parts {
                let at =
                    self.shared_address(buffer, &places.iter().map(offset).collect::<Vec<_>>());
                writes.push((self.gather(pack), at, lanes_of(pack)));
            }
            self.write_shared(writes);
            return self.emit(Inst::Stage(access, buffer));
        }
        // Other lanes may have read this member, or written this step.
        if declaration.is_read || store.member.index.is_some() {
            self.emit(Inst::SyncWarp);
        }
        self.emit(Inst::Locate(access));
        for (pack, places) in &parts {
            let (value, at) = (self.gather(pack), self.global_address(operand, places));
            self.emit(Inst::Store(value, at, lanes_of(pack)));
        }
    }

    /// Assigns each element to one lane. Returns packs of values, each with the elements'
    /// positions.
    fn distribute_store(&self, store: &Store) -> Vec<(Pack, Vec<Option<[u32; 2]>>)> {
        let (shape, lanes) = (
            self.program.operands[store.member.operand].shape,
            self.thread.lanes,
        );
        let place = |i: usize| Place {
            at: [(i % shape[0]) as u32, (i / shape[0]) as u32],
            step: 0,
        };
        let places: Vec<Place> = (0..store.values.len()).map(place).collect();
        let uses: Vec<_> = places
            .iter()
            .copied()
            .zip(store.values.iter().copied())
            .collect();
        let Distribution { axis, shift } = self.best_distribution(&places, &uses);
        let across = shape[1 - axis];
        let count = (shape[axis] + shift as usize).div_ceil(lanes) * across;
        let mut parts = vec![(vec![None; lanes], vec![None; lanes]); count];
        for (Place { at, .. }, id) in uses {
            let along = (at[axis] + shift) as usize;
            let (pack, places) = &mut parts[along / lanes * across + at[1 - axis] as usize];
            (pack[along % lanes], places[along % lanes]) = (Some(id), Some(at));
        }
        parts
    }
}
