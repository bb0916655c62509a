//! Floating-point instructions.

use std::num::FpCategory;

use rustc_apfloat::Round;

use super::Decoded;
use super::builder::Builder;
use super::opcode::{Opcode, unknown};
use super::real::{Exact, ROUNDINGS, Real};
use crate::lanes::Lanewise;
use crate::program::Op;
use crate::syntax::Type;

fn extreme<T: Real>(a: T, b: T, least: bool, keeps_nan: bool) -> T {
    match (a.is_nan(), b.is_nan()) {
        (true, _) | (_, true) if keeps_nan => T::nan(),
        (true, _) => b,
        (_, true) => a,
        _ if (a < b || (a == b && a.is_sign_negative())) == least => a,
        _ => b,
    }
}

impl<'a> Builder<'a> {
    pub fn float(&mut self, opcode: &mut Opcode<'a>) -> Decoded {
        match opcode.ty()? {
            Type::F32 => self.real::<f32>(opcode),
            Type::F64 => self.real::<f64>(opcode),
            _ => unknown(),
        }
    }

    fn real<T: Real>(&mut self, opcode: &mut Opcode<'a>) -> Decoded {
        let ty = T::TYPE;
        let sign = 1 << (ty.bits - 1);
        let flush = opcode.take("ftz");
        let read = move |bits| T::read(bits).flushed(flush);
        // The approximations are computed accurately, which is within their stated error.
        let approximate = |opcode: &mut Opcode, f: fn(f64) -> f64| -> Decoded<_> {
            opcode.require(&[("approx", ())])?;
            Ok(Lanewise::scalar(move |[a]| {
                T::nearest(f(read(a).into())).flushed(flush).bits()
            }))
        };
        let (arity, f) = match opcode.name {
            "add" => return self.exact::<T>(opcode, Exact::Add, 2, flush),
            "sub" => return self.exact::<T>(opcode, Exact::Sub, 2, flush),
            "mul" => return self.exact::<T>(opcode, Exact::Mul, 2, flush),
            "fma" | "mad" => return self.exact::<T>(opcode, Exact::Fma, 3, flush),
            "div" => return self.exact::<T>(opcode, Exact::Div, 2, flush),
            "rcp" => return self.exact::<T>(opcode, Exact::Rcp, 1, flush),
            "sqrt" => return self.exact::<T>(opcode, Exact::Sqrt, 1, flush),
            "testp" => {
                let test = classify::<T>(opcode)?;
                return self.compute(opcode, Type::PRED, &[ty], test);
            }
            "abs" if flush => (1, Lanewise::scalar(move |[a]| read(a).abs().bits())),
            "neg" if flush => (1, Lanewise::scalar(move |[a]| (-read(a)).bits())),
            "abs" => (1, Lanewise::vector(move |[a]| a & !sign)),
            "neg" => (1, Lanewise::vector(move |[a]| a ^ sign)),
            "copysign" => (2, Lanewise::scalar(move |[a, b]| a & sign | b & !sign)),
            "min" | "max" => {
                let (least, keeps_nan) = (opcode.name == "min", opcode.take("NaN"));
                (
                    2,
                    Lanewise::scalar(move |[a, b]| {
                        extreme(read(a), read(b), least, keeps_nan).bits()
                    }),
                )
            }
            "rsqrt" => (1, approximate(opcode, |a| a.sqrt().recip())?),
            "sin" => (1, approximate(opcode, f64::sin)?),
            "cos" => (1, approximate(opcode, f64::cos)?),
            "tanh" => (1, approximate(opcode, f64::tanh)?),
            "ex2" => (1, approximate(opcode, f64::exp2)?),
            "lg2" => (1, approximate(opcode, f64::log2)?),
            _ => return unknown(),
        };
        self.compute(opcode, ty, &[ty; 2][..arity], f)
    }

    fn exact<T: Real>(
        &mut self,
        opcode: &mut Opcode<'a>,
        op: Exact,
        arity: usize,
        flush: bool,
    ) -> Decoded {
        let round = match op {
            Exact::Add | Exact::Sub | Exact::Mul => opcode.choose(&ROUNDINGS),
            Exact::Div if opcode.take("full") => None,
            Exact::Div | Exact::Rcp | Exact::Sqrt if opcode.take("approx") => None,
            _ => Some(opcode.require(&ROUNDINGS)?),
        };
        let round = round.unwrap_or(Round::NearestTiesToEven);
        let saturate = opcode.take("sat");
        let plain = round == Round::NearestTiesToEven && !flush && !saturate;
        let f = match op {
            Exact::Add if plain => Lanewise::vector(|[a, b]| (T::read(a) + T::read(b)).bits()),
            Exact::Sub if plain => Lanewise::vector(|[a, b]| (T::read(a) - T::read(b)).bits()),
            Exact::Mul if plain => Lanewise::vector(|[a, b]| (T::read(a) * T::read(b)).bits()),
            Exact::Fma if plain => {
                Lanewise::vector(|[a, b, c]| T::read(a).mul_add(T::read(b), T::read(c)).bits())
            }
            _ => Lanewise::scalar(move |operands: [u64; 3]| {
                let result = op.apply(round, operands.map(|bits| T::read(bits).flushed(flush)));
                result.flushed(flush).saturated(saturate).bits()
            }),
        };
        let (output, mut inputs) = self.plain_operands(opcode, T::TYPE, &[T::TYPE; 3][..arity])?;
        // The general form reads three inputs, whatever the operation uses.
        inputs.resize(3, inputs[0]);
        let op = if op == Exact::Fma {
            Op::MultiplyAdd(f)
        } else {
            Op::Compute(f)
        };
        self.emit(op, &[output], &inputs);
        Ok(())
    }
}

fn classify<T: Real>(opcode: &mut Opcode) -> Decoded<Lanewise> {
    use FpCategory::{Infinite, Nan, Normal, Subnormal, Zero};
    let classes = opcode.require::<&[FpCategory]>(&[
        ("finite", &[Zero, Subnormal, Normal]),
        ("infinite", &[Infinite]),
        ("number", &[Zero, Subnormal, Normal, Infinite]),
        ("notanumber", &[Nan]),
        ("normal", &[Zero, Normal]),
        ("subnormal", &[Subnormal]),
    ])?;
    Ok(Lanewise::scalar(move |[a]| {
        classes.contains(&T::read(a).classify()).into()
    }))
}
