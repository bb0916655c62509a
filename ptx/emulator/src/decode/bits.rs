//! Logic, shifts and bit fields.

use super::Decoded;
use super::builder::Builder;
use super::opcode::{Opcode, unknown};
use crate::lanes::Lanewise;
use crate::syntax::Type;

const U32: Type = Type::U32;

impl<'a> Builder<'a> {
    pub fn bitwise(&mut self, opcode: &mut Opcode<'a>) -> Decoded {
        let ty = opcode.ty()?;
        let is_logic = matches!(opcode.name, "and" | "or" | "xor" | "not");
        if ty.is_float() || ty.bits == 8 || (ty == Type::PRED && !is_logic) {
            return unknown();
        }
        let unused = 64 - ty.bits;
        let (output, inputs, f): (_, &[Type], _) = match opcode.name {
            "and" => (ty, &[ty, ty], Lanewise::vector(|[a, b]| a & b)),
            "or" => (ty, &[ty, ty], Lanewise::vector(|[a, b]| a | b)),
            "xor" => (ty, &[ty, ty], Lanewise::vector(|[a, b]| a ^ b)),
            "not" => (ty, &[ty], Lanewise::vector(|[a]| !a)),
            "cnot" => (
                ty,
                &[ty],
                Lanewise::scalar(move |[a]| (a & ty.mask() == 0).into()),
            ),
            "lop3" => (ty, &[ty; 4], Lanewise::scalar(look_up)),
            "shl" => (
                ty,
                &[ty, U32],
                Lanewise::vector(|[a, b]| a.unbounded_shl(b as u32)),
            ),
            "shr" => (
                ty,
                &[ty, U32],
                Lanewise::vector(move |[a, b]| shift_right(ty, a, b as u32)),
            ),
            "shf" if ty.bits == 32 => (ty, &[ty, ty, U32], funnel_shift(opcode)?),
            "popc" => (
                U32,
                &[ty],
                Lanewise::scalar(move |[a]| (a << unused).count_ones().into()),
            ),
            "clz" => (
                U32,
                &[ty],
                Lanewise::scalar(move |[a]| (a << unused).leading_zeros().min(ty.bits).into()),
            ),
            "brev" => (
                ty,
                &[ty],
                Lanewise::scalar(move |[a]| a.reverse_bits() >> unused),
            ),
            "bfind" => (U32, &[ty], find_top_bit(ty, opcode.take("shiftamt"))),
            "bfe" => (
                ty,
                &[ty, U32, U32],
                Lanewise::scalar(move |operands| extract(ty, operands)),
            ),
            "bfi" => (ty, &[ty, ty, U32, U32], Lanewise::scalar(insert)),
            "prmt" if ty.bits == 32 => (ty, &[ty; 3], Lanewise::scalar(permute)),
            _ => return unknown(),
        };
        self.compute(opcode, output, inputs, f)
    }
}

#[inline(always)]
fn shift_right(ty: Type, value: u64, distance: u32) -> u64 {
    let value = ty.extend(value);
    let fill = if ty.is_signed() && (value as i64) < 0 {
        u64::MAX
    } else {
        0
    };
    (value ^ fill).unbounded_shr(distance) ^ fill
}

fn look_up([a, b, c, table]: [u64; 4]) -> u64 {
    let literal = |value: u64, wanted: u64| if wanted != 0 { value } else { !value };
    (0..8)
        .filter(|row| table >> row & 1 != 0)
        .map(|row| literal(a, row & 4) & literal(b, row & 2) & literal(c, row & 1))
        .fold(0, |result, term| result | term)
}

fn join(low: u64, high: u64) -> u64 {
    high << 32 | low & U32.mask()
}

fn funnel_shift(opcode: &mut Opcode) -> Decoded<Lanewise> {
    let left = opcode.require(&[("l", true), ("r", false)])?;
    let clamps = opcode.require(&[("clamp", true), ("wrap", false)])?;
    Ok(Lanewise::scalar(move |[low, high, distance]| {
        let distance = distance as u32;
        let distance = if clamps {
            distance.min(32)
        } else {
            distance % 32
        };
        join(low, high) >> if left { 32 - distance } else { distance }
    }))
}

fn find_top_bit(ty: Type, as_shift: bool) -> Lanewise {
    Lanewise::scalar(move |[a]| {
        let number = ty.integer(a);
        match number.max(!number).checked_ilog2() {
            Some(top) if as_shift => (ty.bits - 1 - top).into(),
            Some(top) => top.into(),
            None => u64::MAX,
        }
    })
}

fn low_ones(count: u64) -> u64 {
    !u64::MAX.unbounded_shl(count as u8 as u32)
}

fn extract(ty: Type, [value, start, length]: [u64; 3]) -> u64 {
    match u32::from(length as u8).min(ty.bits) {
        0 => 0,
        bits => Type::new(ty.kind, bits).extend(shift_right(ty, value, (start as u8).into())),
    }
}

fn insert([field, base, start, length]: [u64; 4]) -> u64 {
    let start = u32::from(start as u8);
    let place = low_ones(length).unbounded_shl(start);
    base & !place | field.unbounded_shl(start) & place
}

fn permute([low, high, selectors]: [u64; 3]) -> u64 {
    let bytes = join(low, high).to_le_bytes();
    let picked = [0, 4, 8, 12].map(|shift| {
        let selector = (selectors >> shift) as usize;
        let byte = bytes[selector & 7];
        if selector & 8 == 0 {
            byte
        } else {
            (byte as i8 >> 7) as u8
        }
    });
    u32::from_le_bytes(picked).into()
}
