//! Comparison and selection.

use super::Decoded;
use super::builder::Builder;
use super::opcode::{Opcode, unknown};
use super::real::Real;
use crate::lanes::Lanewise;
use crate::program::Op;
use crate::syntax::{Kind, Type};

// A comparison is the set of outcomes for which it holds.
const LESS: u64 = 1;
const EQUAL: u64 = 2;
const GREATER: u64 = 4;
const UNORDERED: u64 = 8;

const ORDERED_TESTS: [(&str, u64); 6] = [
    ("eq", EQUAL),
    ("ne", LESS | GREATER),
    ("lt", LESS),
    ("le", LESS | EQUAL),
    ("gt", GREATER),
    ("ge", GREATER | EQUAL),
];

const UNSIGNED_TESTS: [(&str, u64); 4] = [
    ("lo", LESS),
    ("ls", LESS | EQUAL),
    ("hi", GREATER),
    ("hs", GREATER | EQUAL),
];

const FLOAT_TESTS: [(&str, u64); 8] = [
    ("equ", UNORDERED | EQUAL),
    ("neu", UNORDERED | LESS | GREATER),
    ("ltu", UNORDERED | LESS),
    ("leu", UNORDERED | LESS | EQUAL),
    ("gtu", UNORDERED | GREATER),
    ("geu", UNORDERED | GREATER | EQUAL),
    ("num", LESS | EQUAL | GREATER),
    ("nan", UNORDERED),
];

type Logic = fn(u64, u64) -> u64;

const LOGIC: [(&str, Logic); 3] = [
    ("and", |a, b| a & b),
    ("or", |a, b| a | b),
    ("xor", |a, b| a ^ b),
];

#[inline(always)]
fn holds<T: PartialOrd>(test: u64, a: T, b: T) -> u64 {
    let ordered =
        (u64::from(a < b) * LESS) | (u64::from(a == b) * EQUAL) | (u64::from(a > b) * GREATER);
    let outcome = if ordered == 0 { UNORDERED } else { ordered };
    (outcome & test != 0).into()
}

fn comparison(opcode: &mut Opcode, ty: Type) -> Decoded<Lanewise> {
    let special = match ty.kind {
        Kind::Float => opcode.choose(&FLOAT_TESTS),
        Kind::Unsigned => opcode.choose(&UNSIGNED_TESTS),
        _ => None,
    };
    let test = special.map_or_else(|| opcode.require(&ORDERED_TESTS), Ok)?;
    Ok(match ty {
        Type::F32 if opcode.take("ftz") => Lanewise::scalar(move |[a, b]| {
            holds(test, f32::read(a).flushed(true), f32::read(b).flushed(true))
        }),
        Type::F32 => Lanewise::vector(move |[a, b]| holds(test, f32::read(a), f32::read(b))),
        Type::F64 => Lanewise::vector(move |[a, b]| holds(test, f64::read(a), f64::read(b))),
        _ if ty.is_float() || ty.bits < 16 => return unknown(),
        _ => Lanewise::vector(move |[a, b]| holds(test, ty.order_key(a), ty.order_key(b))),
    })
}

impl<'a> Builder<'a> {
    pub fn compare(&mut self, opcode: &mut Opcode<'a>) -> Decoded {
        let result = if opcode.name == "set" {
            opcode.ty()?
        } else {
            Type::PRED
        };
        let truth = match result {
            Type::F32 => 1f32.bits(),
            Type::PRED | Type::U32 | Type::S32 => u64::MAX,
            _ => return unknown(),
        };
        let ty = opcode.ty()?;
        let compare = Op::Compute(comparison(opcode, ty)?);
        let logic = opcode.choose(&LOGIC);
        let (outputs, a, b, other) = match (opcode.operands, logic) {
            ([d, a, b], None) => (d, a, b, None),
            ([d, a, b, c], Some(_)) => (d, a, b, Some(self.input(c, Type::PRED)?)),
            _ => return Err(opcode.wrong_count(3 + usize::from(logic.is_some()))),
        };
        let outputs = self.output_and_predicate(outputs, result)?;
        let inputs = [self.input(a, ty)?, self.input(b, ty)?];
        if result == Type::PRED && outputs.len() == 1 && logic.is_none() {
            self.emit(compare, &outputs, &inputs);
            return Ok(());
        }
        let outcome = self.temporary(Type::PRED);
        self.emit(compare, &[outcome], &inputs);
        let logic = logic.unwrap_or(|outcome, _| outcome);
        // The second output takes the opposite outcome.
        self.compute_each(&outputs, &[outcome, other.unwrap_or(outcome)], &|index| {
            Lanewise::scalar(move |[outcome, c]| (logic(outcome ^ index as u64, c) & 1) * truth)
        });
        Ok(())
    }

    pub fn select(&mut self, opcode: &mut Opcode<'a>) -> Decoded {
        let ty = opcode.ty()?;
        let by = if opcode.name == "slct" {
            opcode.ty()?
        } else {
            Type::PRED
        };
        let f = match by {
            Type::PRED => Lanewise::vector(|[a, b, c]| if c & 1 != 0 { a } else { b }),
            Type::S32 => Lanewise::scalar(|[a, b, c]| if c as i32 >= 0 { a } else { b }),
            Type::F32 => {
                let flush = opcode.take("ftz");
                Lanewise::scalar(move |[a, b, c]| {
                    if f32::read(c).flushed(flush) >= 0.0 {
                        a
                    } else {
                        b
                    }
                })
            }
            _ => return unknown(),
        };
        self.compute(opcode, ty, &[ty, ty, by], f)
    }
}
