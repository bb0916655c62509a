//! Gives every operand a register, and checks its type.

use super::Decoded;
use super::builder::Builder;
use super::names::{Meaning, special_register};
use super::opcode::Opcode;
use crate::lanes::{Lanewise, Register};
use crate::program::{Op, Preset, Registers};
use crate::syntax::{Kind, Operand, Type};

/// How a register's size must compare with the instruction's type.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fit {
    Exact,
    /// Loads, stores and conversions may keep a narrow value in a wide register.
    OrWider,
}

impl<'a> Builder<'a> {
    pub fn temporary(&mut self, ty: Type) -> Register {
        self.registers.push(ty);
        self.registers.len() - 1
    }

    pub fn preset(&mut self, preset: Preset) -> Register {
        *self.presets.entry(preset).or_insert_with(|| {
            self.registers.push(Type::U64);
            self.registers.len() - 1
        })
    }

    pub fn constant(&mut self, value: u64) -> Register {
        self.preset(Preset::Constant(value))
    }

    fn register(&mut self, name: &'a str, ty: Type, fit: Fit) -> Decoded<Register> {
        let Meaning::Register(register, declared) = self.meaning(name)? else {
            return Err(format!("`{name}` is not a register"));
        };
        let sizes_agree = declared.bits == ty.bits
            || (fit == Fit::OrWider && ty != Type::PRED && declared.bits > ty.bits);
        let kinds_agree =
            [declared.kind, ty.kind].contains(&Kind::Bits) || declared.is_float() == ty.is_float();
        if sizes_agree && kinds_agree {
            Ok(register)
        } else {
            Err(format!("`{name}` is .{declared} but .{ty} is needed"))
        }
    }

    pub fn guard_of(&mut self, guard: &Operand<'a>) -> Decoded<(Register, bool)> {
        match *guard {
            Operand::Name(name, 0) => Ok((self.register(name, Type::PRED, Fit::Exact)?, true)),
            Operand::Not(name) => Ok((self.register(name, Type::PRED, Fit::Exact)?, false)),
            _ => Err("the guard is not a predicate".into()),
        }
    }

    pub fn input(&mut self, operand: &Operand<'a>, ty: Type) -> Decoded<Register> {
        self.fitted_input(operand, ty, Fit::Exact)
    }

    pub fn fitted_input(&mut self, operand: &Operand<'a>, ty: Type, fit: Fit) -> Decoded<Register> {
        match *operand {
            Operand::Name("%clock" | "%clock64" | "%globaltimer", 0) => {
                let time = self.temporary(ty);
                self.emit(Op::Clock, &[time], &[]);
                Ok(time)
            }
            Operand::Name(name, offset) => match (self.meaning(name), offset) {
                (Ok(Meaning::Variable(_, address)), _) => {
                    Ok(self.constant(address.wrapping_add(offset)))
                }
                (Ok(Meaning::Global(_, index)), _) => {
                    Ok(self.preset(Preset::Global(index, offset)))
                }
                (Ok(_), 0) => self.register(name, ty, fit),
                (Ok(_), _) => Err(format!("`{name}` cannot take an offset")),
                (Err(undeclared), _) => Ok(self.preset(special_register(name).ok_or(undeclared)?)),
            },
            Operand::Not(name) if ty == Type::PRED => {
                let predicate = self.register(name, ty, fit)?;
                let negated = self.temporary(ty);
                let not = Lanewise::scalar(|[a]| !a);
                self.emit(Op::Compute(not), &[negated], &[predicate]);
                Ok(negated)
            }
            _ => match operand.bits_as(ty) {
                Some(bits) => Ok(self.constant(bits)),
                None => Err(format!("an operand is not of type .{ty}")),
            },
        }
    }

    pub fn inputs(&mut self, operands: &[Operand<'a>], types: &[Type]) -> Decoded<Registers> {
        let pairs = operands.iter().zip(types);
        pairs
            .map(|(operand, &ty)| self.input(operand, ty))
            .collect()
    }

    pub fn output(&mut self, operand: &Operand<'a>, ty: Type) -> Decoded<Register> {
        self.fitted_output(operand, ty, Fit::Exact)
    }

    pub fn fitted_output(
        &mut self,
        operand: &Operand<'a>,
        ty: Type,
        fit: Fit,
    ) -> Decoded<Register> {
        match *operand {
            Operand::Name("_", 0) => Ok(self.temporary(ty)),
            Operand::Name(name, 0) => self.register(name, ty, fit),
            _ => Err("the destination is not a register".into()),
        }
    }

    /// The registers of `d` or `d|p`.
    pub fn output_and_predicate(&mut self, operand: &Operand<'a>, ty: Type) -> Decoded<Registers> {
        match *operand {
            Operand::Pair(value, predicate) => [(value, ty), (predicate, Type::PRED)]
                .into_iter()
                .map(|(name, ty)| self.output(&Operand::Name(name, 0), ty))
                .collect(),
            _ => Ok([self.output(operand, ty)?].into_iter().collect()),
        }
    }

    /// The registers of an instruction of the form `d, a, b, ...`.
    pub fn plain_operands(
        &mut self,
        opcode: &Opcode<'a>,
        output: Type,
        inputs: &[Type],
    ) -> Decoded<(Register, Registers)> {
        match opcode.operands {
            [first, rest @ ..] if rest.len() == inputs.len() => {
                Ok((self.output(first, output)?, self.inputs(rest, inputs)?))
            }
            _ => Err(opcode.wrong_count(inputs.len() + 1)),
        }
    }

    /// Emits `d = f(a, b, ...)`.
    pub fn compute(
        &mut self,
        opcode: &Opcode<'a>,
        output: Type,
        inputs: &[Type],
        f: Lanewise,
    ) -> Decoded {
        let (output, inputs) = self.plain_operands(opcode, output, inputs)?;
        self.emit(Op::Compute(f), &[output], &inputs);
        Ok(())
    }

    /// Emits one function for each output, all of which see the inputs as they were before.
    pub fn compute_each(
        &mut self,
        outputs: &[Register],
        inputs: &[Register],
        f: &dyn Fn(usize) -> Lanewise,
    ) {
        let mut staged = Vec::new();
        for (index, &output) in outputs.iter().enumerate() {
            let mut target = output;
            if index + 1 < outputs.len() && inputs.contains(&output) {
                target = self.temporary(self.registers[output]);
                staged.push((output, target));
            }
            self.emit(Op::Compute(f(index)), &[target], inputs);
        }
        for (output, value) in staged {
            self.emit(Op::Compute(Lanewise::copy()), &[output], &[value]);
        }
    }
}
