//! `cp.async`, its groups, and prefetches.

use super::Decoded;
use super::builder::Builder;
use super::opcode::{Opcode, unknown};
use crate::lanes::Lanewise;
use crate::memory::Space;
use crate::program::{Access, Action, Op};
use crate::syntax::{Operand, Type};

impl<'a> Builder<'a> {
    pub fn async_copy(&mut self, opcode: &mut Opcode<'a>) -> Decoded {
        if !opcode.take("async") {
            return unknown();
        }
        self.require_target(80)?;
        if opcode.take("commit_group") {
            opcode.exactly::<0>()?;
            self.emit(Op::CommitCopies, &[], &[]);
        } else if opcode.take("wait_all") {
            opcode.exactly::<0>()?;
            self.emit(Op::CommitCopies, &[], &[]);
            self.emit(Op::AwaitCopies { but_groups: 0 }, &[], &[]);
        } else if opcode.take("wait_group") {
            let &[Operand::Integer(but_groups)] = opcode.exactly()? else {
                return Err("needs a constant number of groups".into());
            };
            self.emit(Op::AwaitCopies { but_groups }, &[], &[]);
        } else {
            self.start_copy(opcode)?;
        }
        Ok(())
    }

    /// A load into the staging registers, and a store from them that stays in flight.
    fn start_copy(&mut self, opcode: &mut Opcode<'a>) -> Decoded {
        let sizes: &[u64] = opcode.require(&[("ca", &[4, 8, 16][..]), ("cg", &[16])])?;
        opcode.require(&[("shared", ()), ("shared::cta", ())])?;
        opcode.require(&[("global", ())])?;
        opcode.choose(&[("L2::64B", ()), ("L2::128B", ()), ("L2::256B", ())]);
        let mut operands = opcode.operands;
        if opcode.take("L2::cache_hint")
            && let [others @ .., policy] = operands
        {
            self.input(policy, Type::U64)?;
            operands = others;
        }
        let [to, from, Operand::Integer(size), limit @ ..] = operands else {
            return Err("needs two addresses and a constant size".into());
        };
        let size = *size;
        if !sizes.contains(&size) {
            return Err(format!("cannot copy {size} bytes"));
        }
        let source_size = match limit {
            [] => self.constant(size),
            [limit] => match self.input(limit, Type::U32) {
                Ok(source_size) => source_size,
                Err(not_a_size) => {
                    let ignores = self.input(limit, Type::PRED).map_err(|_| not_a_size)?;
                    let pick = Lanewise::vector(move |[p]| if p & 1 == 0 { size } else { 0 });
                    self.emit(Op::Compute(pick), &[self.staging[0]], &[ignores]);
                    self.staging[0]
                }
            },
            _ => return Err(opcode.wrong_count(4)),
        };
        let ty = if size == 4 { Type::U32 } else { Type::U64 };
        let elements = size as usize / ty.size();
        let staging = &{ self.staging }[..elements];
        let mut load = Access::plain(Action::Load, Space::Global, ty, elements);
        let from = self.address(from, &mut load)?;
        self.emit(Op::ReadForCopy(load), staging, &[from, source_size]);
        let mut store = Access::plain(Action::Store, Space::Shared, ty, elements);
        store.asynchronous = true;
        let inputs = [&[self.address(to, &mut store)?], staging].concat();
        self.emit(Op::Memory(store), &[], &inputs);
        Ok(())
    }

    /// A prefetch has no effect that a program can see, and never faults.
    pub fn prefetch(&mut self, opcode: &mut Opcode<'a>) -> Decoded {
        let spaces = [("global", Space::Global), ("local", Space::Local)];
        let space = opcode.choose(&spaces).unwrap_or(Space::Generic);
        let levels = ["L1", "L2", "L2::evict_last", "L2::evict_normal"];
        opcode.require(&levels.map(|level| (level, ())))?;
        let [address] = opcode.exactly()?;
        let mut load = Access::plain(Action::Load, space, Type::U32, 1);
        let base = self.address(address, &mut load)?;
        self.emit(Op::Compute(Lanewise::copy()), &[self.staging[0]], &[base]);
        Ok(())
    }
}
