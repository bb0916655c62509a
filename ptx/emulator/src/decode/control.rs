//! Branches, calls and exits.

use super::Decoded;
use super::builder::Builder;
use super::names::{Meaning, Names};
use super::opcode::Opcode;
use crate::lanes::Lanewise;
use crate::memory::Space;
use crate::program::Op;
use crate::syntax::{Function, Operand, PtxError, Type};

const DEEPEST_CALL: usize = 16;

pub(super) struct Call<'a> {
    callee: &'a Function<'a>,
    /// The callee's parameters, bound to the caller's variables.
    names: Names<'a>,
}

impl<'a> Builder<'a> {
    pub fn control(&mut self, opcode: &mut Opcode<'a>) -> Decoded {
        opcode.take("uni");
        let op = match (opcode.name, opcode.operands) {
            ("bra", &[Operand::Name(name, 0)]) => match self.meaning(name)? {
                Meaning::Label(label) => Op::Branch(label),
                _ => return Err(format!("`{name}` is not a label")),
            },
            ("ret", []) => self.returns.last().map_or(Op::Exit, |&end| Op::Branch(end)),
            ("exit", []) => Op::Exit,
            ("trap", []) => Op::Trap,
            // A sleep may be of any length down to zero.
            ("nanosleep", [duration]) if opcode.take("u32") => {
                let (input, unused) = (self.input(duration, Type::U32)?, self.temporary(Type::U32));
                self.emit(Op::Compute(Lanewise::copy()), &[unused], &[input]);
                return Ok(());
            }
            _ => return Err("has the wrong operands".into()),
        };
        self.emit(op, &[], &[]);
        Ok(())
    }

    /// What is left to inline of a call, if anything.
    pub fn call(&mut self, opcode: &mut Opcode<'a>) -> Decoded<Option<Call<'a>>> {
        use Operand::{List, Name};
        opcode.take("uni");
        let (results, name, arguments): (&[_], _, &[_]) = match opcode.operands {
            [Name(name, 0)] => (&[], *name, &[]),
            [Name(name, 0), List(arguments)] => (&[], *name, arguments),
            [List(results), Name(name, 0), List(arguments)] => (results, *name, arguments),
            _ => return Err("only direct calls are implemented".into()),
        };
        let mut functions = self.module.functions.iter();
        let Some(callee) = functions.find(|f| f.name == name && !f.is_kernel) else {
            // The device runtime's part of `assert`.
            if name == "__assertfail" {
                self.emit(Op::FailAssertion, &[], &[]);
                return Ok(None);
            }
            return Err(format!("`{name}` is not defined in this module"));
        };
        if self.returns.len() == DEEPEST_CALL {
            return Err(format!(
                "`{name}` is recursive or too deep, which is not implemented"
            ));
        }
        if (results.len(), arguments.len()) != (callee.results.len(), callee.parameters.len()) {
            return Err(format!(
                "the arguments do not match the parameters of `{name}`"
            ));
        }
        let mut names = Names::default();
        let formals = callee.results.iter().chain(&callee.parameters);
        for (formal, actual) in formals.zip(results.iter().chain(arguments)) {
            let meaning = match *actual {
                Name(actual, 0) => Some(self.meaning(actual)?),
                _ => None,
            };
            let Some(meaning @ Meaning::Variable(Space::Argument, _)) = meaning else {
                return Err("arguments must be .param variables".into());
            };
            names.meanings.insert(formal.name, meaning);
        }
        Ok(Some(Call { callee, names }))
    }

    pub fn inline(&mut self, call: Call<'a>) -> Result<(), PtxError> {
        let (start, end) = (self.new_label(), self.new_label());
        self.emit(Op::Branch(start), &[], &[]);
        if self.guard.take().is_some() {
            self.emit(Op::Branch(end), &[], &[]);
        }
        self.labels[start] = self.code.len();
        let caller = std::mem::take(&mut self.scopes);
        self.returns.push(end);
        self.scope(call.names, &call.callee.body)?;
        self.returns.pop();
        self.scopes = caller;
        self.labels[end] = self.code.len();
        Ok(())
    }
}
