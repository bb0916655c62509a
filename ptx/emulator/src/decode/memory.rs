//! Loads, stores, atomics and fences.

use super::builder::Builder;
use super::names::Meaning;
use super::opcode::{Opcode, unknown};
use super::operands::Fit;
use super::real::Real;
use super::{Decoded, integer};
use crate::lanes::Register;
use crate::memory::{Space, window};
use crate::program::{Access, Action, Op, Preset, Registers, Scope, Update};
use crate::syntax::{Operand, Type};

pub(super) const SPACES: [(&str, Space); 6] = [
    ("global", Space::Global),
    ("const", Space::Const),
    ("shared", Space::Shared),
    ("shared::cta", Space::Shared),
    ("local", Space::Local),
    ("param", Space::Param),
];

const SCOPES: [(&str, Scope); 4] = [
    ("cta", Scope::Block),
    ("gl", Scope::Device),
    ("gpu", Scope::Device),
    ("sys", Scope::Device),
];

/// Whether each ordering acquires, and whether it releases.
const ORDERINGS: [(&str, (bool, bool)); 5] = [
    ("volatile", (false, false)),
    ("relaxed", (false, false)),
    ("acquire", (true, false)),
    ("release", (false, true)),
    ("acq_rel", (true, true)),
];

fn is_cache_hint(modifier: &str) -> bool {
    matches!(
        modifier,
        "weak" | "ca" | "cg" | "cs" | "lu" | "cv" | "wb" | "wt"
    ) || modifier.starts_with("L1::")
        || modifier.starts_with("L2::")
}

/// The operation of an atomic or of a warp's reduction, and how many operands it takes.
pub(super) fn update(opcode: &mut Opcode, ty: Type, flush: bool) -> Decoded<(Update, usize)> {
    const NAMES: [&str; 10] = [
        "add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas",
    ];
    let name = opcode.require(&NAMES.map(|name| (name, name)))?;
    let low = move |value: u64| value & ty.mask();
    let update: Update = match (name, ty) {
        ("add", Type::F32) => Box::new(move |old, a, _| {
            let sum = f32::read(old).flushed(flush) + f32::read(a).flushed(flush);
            sum.flushed(flush).bits()
        }),
        ("add", Type::F64) => Box::new(|old, a, _| (f64::read(old) + f64::read(a)).bits()),
        _ if ty.is_float() || ty.bits < 16 => return unknown(),
        ("add", _) => Box::new(|old, a, _| old.wrapping_add(a)),
        ("min", _) => Box::new(move |old, a, _| integer::min(ty, old, a)),
        ("max", _) => Box::new(move |old, a, _| integer::max(ty, old, a)),
        ("and", _) => Box::new(|old, a, _| old & a),
        ("or", _) => Box::new(|old, a, _| old | a),
        ("xor", _) => Box::new(|old, a, _| old ^ a),
        ("inc", _) => Box::new(move |old, a, _| if low(old) >= low(a) { 0 } else { low(old) + 1 }),
        ("dec", _) => Box::new(move |old, a, _| low(old).wrapping_sub(1).min(low(a))),
        ("exch", _) => Box::new(|_, a, _| a),
        _ => Box::new(move |old, a, b| if low(old) == low(a) { b } else { old }),
    };
    Ok((update, if name == "cas" { 2 } else { 1 }))
}

pub(super) fn elements<'a>(operand: &'a Operand<'a>, count: usize) -> Decoded<&'a [Operand<'a>]> {
    match operand {
        Operand::List(elements) if elements.len() == count => Ok(elements),
        _ if count == 1 => Ok(std::slice::from_ref(operand)),
        _ => Err(format!("needs a vector of {count} elements")),
    }
}

impl<'a> Builder<'a> {
    pub fn access(&mut self, opcode: &mut Opcode<'a>) -> Decoded {
        let mut access = qualifiers(opcode)?;
        let (results, address, values): (&[_], _, &[_]) = match opcode.name {
            "ld" | "ldu" => {
                let [results, address] = opcode.exactly()?;
                (elements(results, access.elements)?, address, &[])
            }
            "st" => {
                access.action = Action::Store;
                let [address, values] = opcode.exactly()?;
                (&[], address, elements(values, access.elements)?)
            }
            _ => {
                // Single-precision atomics flush subnormals, except in shared memory.
                let (update, arity) = update(opcode, access.ty, access.space != Space::Shared)?;
                access.action = Action::Atomic(update);
                let at = usize::from(opcode.name == "atom");
                if opcode.operands.len() != at + 1 + arity {
                    return Err(opcode.wrong_count(at + 1 + arity));
                }
                (
                    &opcode.operands[..at],
                    &opcode.operands[at],
                    &opcode.operands[at + 1..],
                )
            }
        };
        let mut inputs = Registers::new();
        inputs.push(self.address(address, &mut access)?);
        if access.writes() && matches!(access.space, Space::Const | Space::Param) {
            return Err("writes to read-only memory".into());
        }
        for value in values {
            inputs.push(self.fitted_input(value, access.ty, Fit::OrWider)?);
        }
        let outputs = results
            .iter()
            .map(|result| self.fitted_output(result, access.ty, Fit::OrWider));
        let outputs = outputs.collect::<Decoded<Registers>>()?;
        self.emit(Op::Memory(access), &outputs, &inputs);
        Ok(())
    }

    /// The register that holds the base address. Sets the offset, and settles the space.
    pub fn address(&mut self, operand: &Operand<'a>, access: &mut Access) -> Decoded<Register> {
        let Operand::Address(base, offset) = *operand else {
            return Err("needs an address in brackets".into());
        };
        access.offset = offset;
        let Some(name) = base else {
            return Ok(self.constant(0));
        };
        let (space, preset) = match self.meaning(name)? {
            Meaning::Register(register, ty) => {
                if access.space == Space::Param && !self.returns.is_empty() {
                    access.space = Space::Argument;
                }
                let is_short = window(access.space) != 0;
                return match ty.bits == 64 || (ty.bits == 32 && is_short) {
                    true if !ty.is_float() => Ok(register),
                    _ => Err(format!("`{name}` is .{ty}, which cannot hold this address")),
                };
            }
            Meaning::Variable(space, address) => (space, Preset::Constant(address)),
            Meaning::Global(space, index) => (space, Preset::Global(index, 0)),
            Meaning::Label(_) => return Err(format!("`{name}` is a label")),
        };
        let agrees = [space, Space::Generic].contains(&access.space)
            || (access.space, space) == (Space::Param, Space::Argument);
        if !agrees {
            return Err(format!("`{name}` is in another state space"));
        }
        access.space = space;
        Ok(self.preset(preset))
    }

    pub fn fence(&mut self, opcode: &mut Opcode<'a>) -> Decoded {
        let _ = opcode.take("sc") || opcode.take("acq_rel");
        let scope = opcode.require(&SCOPES)?;
        opcode.exactly::<0>()?;
        self.emit(Op::Fence(scope), &[], &[]);
        Ok(())
    }
}

/// A load with the opcode's qualifiers.
fn qualifiers(opcode: &mut Opcode) -> Decoded<Access> {
    let is_atomic = matches!(opcode.name, "atom" | "red");
    let ordering = opcode.choose(&ORDERINGS);
    let (acquires, releases) = ordering.unwrap_or_default();
    while opcode
        .take_with(|text| is_cache_hint(text).then_some(()))
        .is_some()
    {}
    let access = Access {
        action: Action::Load,
        space: opcode.choose(&SPACES).unwrap_or(Space::Generic),
        ty: opcode.ty()?,
        elements: opcode.choose(&[("v2", 2), ("v4", 4)]).unwrap_or(1),
        offset: 0,
        strong: (is_atomic || ordering.is_some())
            .then(|| opcode.choose(&SCOPES).unwrap_or(Scope::Device)),
        acquires,
        releases,
        non_coherent: opcode.name == "ldu" || (opcode.name == "ld" && opcode.take("nc")),
        asynchronous: false,
    };
    if access.ty == Type::PRED
        || access.width() > Access::WIDEST
        || (is_atomic && access.elements > 1)
    {
        return unknown();
    }
    Ok(access)
}
