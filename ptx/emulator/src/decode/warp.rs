//! Instructions that several threads execute together.

use super::builder::Builder;
use super::opcode::{Opcode, unknown};
use super::{Decoded, memory};
use crate::program::{Barrier, Collective, Op, PredicateReduction, Registers, Shuffle};
use crate::syntax::Type;

const SHUFFLES: [(&str, Shuffle); 4] = [
    ("up", Shuffle::Up),
    ("down", Shuffle::Down),
    ("bfly", Shuffle::Butterfly),
    ("idx", Shuffle::Index),
];

const VOTES: [(&str, PredicateReduction); 3] = [
    ("all", PredicateReduction::All),
    ("any", PredicateReduction::Any),
    ("uni", PredicateReduction::Uniform),
];

const BARRIER_TALLIES: [(&str, PredicateReduction); 3] = [
    ("and", PredicateReduction::All),
    ("or", PredicateReduction::Any),
    ("popc", PredicateReduction::Count),
];

impl<'a> Builder<'a> {
    pub fn barrier(&mut self, opcode: &mut Opcode<'a>) -> Decoded {
        if opcode.take("warp") {
            opcode.require(&[("sync", ())])?;
            let [members] = opcode.exactly()?;
            let members = self.input(members, Type::B32)?;
            self.emit(Op::Collective(Collective::Sync), &[], &[members]);
            return Ok(());
        }
        opcode.take("cta");
        let reduces = opcode.take("red");
        let barrier = Barrier {
            waits: reduces || opcode.require(&[("sync", true), ("arrive", false)])?,
            aligned: opcode.name == "bar" || opcode.take("aligned"),
            tally: reduces
                .then(|| opcode.require(&BARRIER_TALLIES))
                .transpose()?,
        };
        let mut outputs = Registers::new();
        let (operands, vote) = match opcode.operands {
            [result, operands @ .., vote] if reduces => {
                outputs.push(self.output(result, opcode.ty()?)?);
                (operands, self.input(vote, Type::PRED)?)
            }
            operands => (operands, self.constant(0)),
        };
        let (number, threads) = match operands {
            [number] if barrier.waits => (number, self.constant(0)),
            [number, threads] => (number, self.input(threads, Type::U32)?),
            _ => return Err("has the wrong operands".into()),
        };
        let number = self.input(number, Type::U32)?;
        self.emit(Op::Barrier(barrier), &outputs, &[number, threads, vote]);
        Ok(())
    }

    pub fn collective(&mut self, opcode: &mut Opcode<'a>) -> Decoded {
        let ty = opcode.ty()?;
        if opcode.name == "activemask" {
            let (output, _) = self.plain_operands(opcode, Type::B32, &[])?;
            self.emit(Op::ActiveMask, &[output], &[]);
            return Ok(());
        }
        opcode.require(&[("sync", ())])?;
        let (collective, result, types): (_, _, &[Type]) = match (opcode.name, ty.bits) {
            ("shfl", 32) => (
                Collective::Shuffle(opcode.require(&SHUFFLES)?),
                ty,
                &[ty; 3],
            ),
            ("vote", 32) if opcode.take("ballot") => (Collective::Ballot, ty, &[Type::PRED]),
            ("vote", 1) => (Collective::Vote(opcode.require(&VOTES)?), ty, &[ty]),
            ("match", 32 | 64) if opcode.take("any") => {
                (Collective::MatchAny(ty), Type::B32, &[ty])
            }
            ("match", 32 | 64) if opcode.take("all") => {
                (Collective::MatchAll(ty), Type::B32, &[ty])
            }
            ("redux", 32) => (
                Collective::Reduce(memory::update(opcode, ty, false)?.0),
                ty,
                &[ty],
            ),
            _ => return unknown(),
        };
        match opcode.operands {
            [output, values @ .., members] if values.len() == types.len() => {
                let outputs = self.output_and_predicate(output, result)?;
                let mut inputs = self.inputs(values, types)?;
                inputs.insert(0, self.input(members, Type::B32)?);
                self.emit(Op::Collective(collective), &outputs, &inputs);
                Ok(())
            }
            _ => Err(opcode.wrong_count(types.len() + 2)),
        }
    }
}
