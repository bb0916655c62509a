//! Integer arithmetic.

use super::Decoded;
use super::builder::Builder;
use super::opcode::{Opcode, unknown};
use crate::lanes::Lanewise;
use crate::program::Op;
use crate::syntax::{Kind, Type};

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Low,
    High,
    Wide,
}

const PARTS: [(&str, Part); 3] = [("lo", Part::Low), ("hi", Part::High), ("wide", Part::Wide)];

pub(super) fn min(ty: Type, a: u64, b: u64) -> u64 {
    if ty.order_key(a) < ty.order_key(b) {
        a
    } else {
        b
    }
}

pub(super) fn max(ty: Type, a: u64, b: u64) -> u64 {
    if ty.order_key(a) > ty.order_key(b) {
        a
    } else {
        b
    }
}

fn product(ty: Type, part: Part, a: u64, b: u64) -> u64 {
    let whole = ty.integer(a).wrapping_mul(ty.integer(b));
    (whole >> if part == Part::High { ty.bits } else { 0 }) as u64
}

impl<'a> Builder<'a> {
    pub fn integer(&mut self, opcode: &mut Opcode<'a>) -> Decoded {
        let ty = opcode.ty()?;
        if !matches!(ty.kind, Kind::Signed | Kind::Unsigned) || ty.bits < 16 {
            return unknown();
        }
        let sets_carry = opcode.take("cc");
        if sets_carry || matches!(opcode.name, "addc" | "subc" | "madc") {
            return self.with_carry(opcode, ty, sets_carry);
        }
        let number = move |value| ty.integer(value);
        let saturates =
            matches!(opcode.name, "add" | "sub") && ty == Type::S32 && opcode.take("sat");
        let (arity, f) = match opcode.name {
            "mul" | "mad" => return self.multiply(opcode, ty),
            "mul24" | "mad24" if ty.bits == 32 => return self.multiply_24(opcode, ty),
            "add" if saturates => (
                2,
                Lanewise::scalar(move |[a, b]| ty.saturate(number(a) + number(b))),
            ),
            "sub" if saturates => (
                2,
                Lanewise::scalar(move |[a, b]| ty.saturate(number(a) - number(b))),
            ),
            "add" => (2, Lanewise::vector(|[a, b]| a.wrapping_add(b))),
            "sub" => (2, Lanewise::vector(|[a, b]| a.wrapping_sub(b))),
            "min" => (2, Lanewise::vector(move |[a, b]| min(ty, a, b))),
            "max" => (2, Lanewise::vector(move |[a, b]| max(ty, a, b))),
            "neg" => (1, Lanewise::scalar(|[a]| a.wrapping_neg())),
            "abs" => (
                1,
                Lanewise::scalar(move |[a]| number(a).unsigned_abs() as u64),
            ),
            // The ISA leaves division by zero to the machine.
            "div" => (
                2,
                Lanewise::scalar(move |[a, b]| {
                    number(a).checked_div(number(b)).unwrap_or(-1) as u64
                }),
            ),
            "rem" => (
                2,
                Lanewise::scalar(move |[a, b]| {
                    number(a).checked_rem(number(b)).unwrap_or(-1) as u64
                }),
            ),
            "sad" => (
                3,
                Lanewise::scalar(move |[a, b, c]| {
                    c.wrapping_add(number(a).abs_diff(number(b)) as u64)
                }),
            ),
            _ => return unknown(),
        };
        self.compute(opcode, ty, &[ty; 3][..arity], f)
    }

    /// The three inputs of a multiply-add; a multiply adds zero.
    fn multiply_add(
        &mut self,
        opcode: &Opcode<'a>,
        ty: Type,
        result: Type,
        f: Lanewise,
    ) -> Decoded {
        if opcode.name.starts_with("mad") {
            return self.compute(opcode, result, &[ty, ty, result], f);
        }
        let (output, mut inputs) = self.plain_operands(opcode, result, &[ty, ty])?;
        inputs.push(self.constant(0));
        self.emit(Op::Compute(f), &[output], &inputs);
        Ok(())
    }

    fn multiply(&mut self, opcode: &mut Opcode<'a>, ty: Type) -> Decoded {
        let (result, f) = match opcode.require(&PARTS)? {
            Part::Low => (
                ty,
                Lanewise::vector(|[a, b, c]| a.wrapping_mul(b).wrapping_add(c)),
            ),
            Part::High => {
                let f = move |[a, b, c]: [u64; 3]| product(ty, Part::High, a, b).wrapping_add(c);
                (ty, Lanewise::scalar(f))
            }
            Part::Wide if ty.bits == 64 => return unknown(),
            Part::Wide => {
                let f = move |[a, b, c]: [u64; 3]| {
                    ty.extend(a).wrapping_mul(ty.extend(b)).wrapping_add(c)
                };
                (Type::new(ty.kind, 2 * ty.bits), Lanewise::vector(f))
            }
        };
        self.multiply_add(opcode, ty, result, f)
    }

    fn multiply_24(&mut self, opcode: &mut Opcode<'a>, ty: Type) -> Decoded {
        let shift = opcode.require(&[("lo", 0), ("hi", 16)])?;
        let narrow = Type::new(ty.kind, 24);
        let f =
            move |[a, b, c]: [u64; 3]| c.wrapping_add(product(narrow, Part::Low, a, b) >> shift);
        self.multiply_add(opcode, ty, ty, Lanewise::scalar(f))
    }

    fn with_carry(&mut self, opcode: &mut Opcode<'a>, ty: Type, sets_carry: bool) -> Decoded {
        let (subtracts, part) = match opcode.name {
            "add" | "addc" => (false, None),
            "sub" | "subc" => (true, None),
            "mad" | "madc" => (false, Some(opcode.require(&PARTS[..2])?)),
            _ => return unknown(),
        };
        let arity = if part.is_some() { 3 } else { 2 };
        let (output, mut inputs) = self.plain_operands(opcode, ty, &[ty; 3][..arity])?;
        if part.is_none() {
            inputs.insert(1, self.constant(1));
        }
        inputs.push(match opcode.name.ends_with('c') {
            true => self.carry,
            false => self.constant(0),
        });
        let outputs = [output, self.carry];
        self.compute_each(&outputs[..1 + usize::from(sets_carry)], &inputs, &|index| {
            Lanewise::scalar(move |[a, b, c, carry]| {
                let left = i128::from(product(ty, part.unwrap_or(Part::Low), a, b) & ty.mask());
                let right = i128::from(c & ty.mask()) + i128::from(carry & 1);
                let total = if subtracts {
                    left - right
                } else {
                    left + right
                };
                (total >> (index as u32 * ty.bits)) as u64
            })
        });
        Ok(())
    }
}
