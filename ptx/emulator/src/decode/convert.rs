//! `cvt`.

use rustc_apfloat::{Float, FloatConvert, Round, ieee};

use super::Decoded;
use super::builder::Builder;
use super::opcode::{Opcode, unknown};
use super::operands::Fit;
use super::real::{ROUNDINGS, Real};
use crate::lanes::Lanewise;
use crate::program::Op;
use crate::syntax::{Kind, Type};

type ToWhole = fn(f64) -> f64;

const WHOLE_ROUNDINGS: [(&str, ToWhole); 4] = [
    ("rni", f64::round_ties_even),
    ("rzi", f64::trunc),
    ("rmi", f64::floor),
    ("rpi", f64::ceil),
];

impl<'a> Builder<'a> {
    pub fn convert(&mut self, opcode: &mut Opcode<'a>) -> Decoded {
        let (to, from) = (opcode.ty()?, opcode.ty()?);
        if [to, from]
            .iter()
            .any(|ty| matches!(ty.kind, Kind::Bits | Kind::Predicate))
        {
            return unknown();
        }
        let f = conversion(opcode, to, from)?;
        let [output, input] = opcode.exactly()?;
        let output = self.fitted_output(output, to, Fit::OrWider)?;
        let input = self.fitted_input(input, from, Fit::OrWider)?;
        self.emit(Op::Compute(f), &[output], &[input]);
        Ok(())
    }
}

fn conversion(opcode: &mut Opcode, to: Type, from: Type) -> Decoded<Lanewise> {
    let saturate = opcode.take("sat");
    let flush = [to, from].contains(&Type::F32) && opcode.take("ftz");
    Ok(match (from.is_float(), to.is_float()) {
        (false, false) if saturate => Lanewise::scalar(move |[a]| to.saturate(from.integer(a))),
        (false, false) => Lanewise::vector(move |[a]| to.extend(from.extend(a))),
        (false, true) => {
            let round = opcode.require(&ROUNDINGS)?;
            Lanewise::scalar(move |[a]| match from.integer(a) {
                number if saturate => narrow(to, number.clamp(0, 1) as f64, round, false),
                number => from_integer(to, number, round),
            })
        }
        (true, false) => {
            let to_whole = opcode.require(&WHOLE_ROUNDINGS)?;
            let for_nan = u64::from(from.bits == 64 || to.bits == 64) << (to.bits - 1);
            Lanewise::scalar(move |[a]| match widen(from, a, flush) {
                value if value.is_nan() => to.extend(for_nan),
                value => to.saturate(to_whole(value) as i128),
            })
        }
        (true, true) => {
            let to_whole = opcode.choose(&WHOLE_ROUNDINGS).unwrap_or(|value| value);
            let round = match to.bits < from.bits {
                true => opcode.require(&ROUNDINGS)?,
                false => Round::NearestTiesToEven,
            };
            Lanewise::scalar(move |[a]| {
                narrow(
                    to,
                    to_whole(widen(from, a, flush)).saturated(saturate),
                    round,
                    flush,
                )
            })
        }
    })
}

fn recode<From: FloatConvert<To>, To: Float>(bits: u64, round: Round) -> u64 {
    let converted = From::from_bits(bits.into()).convert_r(round, &mut false);
    converted.value.to_bits() as u64
}

/// Every float type fits in `f64` exactly.
fn widen(ty: Type, bits: u64, flush: bool) -> f64 {
    match (ty.kind, ty.bits) {
        (_, 64) => f64::read(bits),
        (_, 32) => f32::read(bits).flushed(flush).into(),
        (Kind::BrainFloat, _) => f32::read(bits << 16).into(),
        _ => f64::read(recode::<ieee::Half, ieee::Double>(
            bits & ty.mask(),
            Round::TowardZero,
        )),
    }
}

fn narrow(ty: Type, value: f64, round: Round, flush: bool) -> u64 {
    let bits = value.to_bits();
    match (ty.kind, ty.bits) {
        (_, 64) => bits,
        (_, 32) => f32::read(recode::<ieee::Double, ieee::Single>(bits, round))
            .flushed(flush)
            .bits(),
        _ if value.is_nan() => 0x7fff,
        (Kind::BrainFloat, _) => recode::<ieee::Double, ieee::BFloat>(bits, round),
        _ => recode::<ieee::Double, ieee::Half>(bits, round),
    }
}

fn from_integer(ty: Type, number: i128, round: Round) -> u64 {
    let bits = match (ty.kind, ty.bits) {
        (_, 64) => ieee::Double::from_i128_r(number, round).value.to_bits(),
        (_, 32) => ieee::Single::from_i128_r(number, round).value.to_bits(),
        (Kind::BrainFloat, _) => ieee::BFloat::from_i128_r(number, round).value.to_bits(),
        _ => ieee::Half::from_i128_r(number, round).value.to_bits(),
    };
    bits as u64
}
