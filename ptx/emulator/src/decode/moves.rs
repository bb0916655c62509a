//! `mov`, and conversions between address spaces.

use super::Decoded;
use super::builder::Builder;
use super::memory::SPACES;
use super::opcode::{Opcode, unknown};
use crate::lanes::Lanewise;
use crate::memory::{space_of, window};
use crate::program::{Op, Registers};
use crate::syntax::{Kind, Operand, Type};

/// The type of each of `count` parts of a `whole`.
fn part_type(whole: Type, count: usize) -> Decoded<Type> {
    match count {
        2 | 4 if whole.kind == Kind::Bits && whole.size() >= count => {
            Ok(Type::new(Kind::Bits, whole.bits / count as u32))
        }
        _ => Err(format!("a .{whole} cannot be made of {count} parts")),
    }
}

impl<'a> Builder<'a> {
    pub fn mov(&mut self, opcode: &mut Opcode<'a>) -> Decoded {
        let ty = opcode.ty()?;
        match opcode.exactly()? {
            [Operand::List(parts), whole] => {
                let part = part_type(ty, parts.len())?;
                let outputs = parts.iter().map(|operand| self.output(operand, part));
                let outputs = outputs.collect::<Decoded<Registers>>()?;
                let input = self.input(whole, ty)?;
                self.compute_each(&outputs, &[input], &|index| {
                    Lanewise::vector(move |[whole]| whole >> (index as u32 * part.bits))
                });
            }
            [whole, Operand::List(parts)] => {
                let part = part_type(ty, parts.len())?;
                let inputs = self.inputs(parts, &[part; 4])?;
                let output = self.output(whole, ty)?;
                let join = move |low: u64, high: u64| low & part.mask() | high << part.bits;
                let f = match parts.len() {
                    2 => Lanewise::vector(move |[a, b]| join(a, b)),
                    _ => Lanewise::scalar(move |[a, b, c, d]| join(a, join(b, join(c, d)))),
                };
                self.emit(Op::Compute(f), &[output], &inputs);
            }
            _ => self.compute(opcode, ty, &[ty], Lanewise::copy())?,
        }
        Ok(())
    }

    pub fn address_conversion(&mut self, opcode: &mut Opcode<'a>) -> Decoded {
        let space = opcode.require(&SPACES)?;
        if opcode.name == "isspacep" {
            let f = Lanewise::scalar(move |[address]| (space_of(address) == space).into());
            return self.compute(opcode, Type::PRED, &[Type::U64], f);
        }
        if opcode.ty()? != Type::U64 {
            return unknown();
        }
        let shift = match opcode.take("to") {
            true => window(space).wrapping_neg(),
            false => window(space),
        };
        let f = Lanewise::vector(move |[address]| address.wrapping_add(shift));
        self.compute(opcode, Type::U64, &[Type::U64], f)
    }
}
