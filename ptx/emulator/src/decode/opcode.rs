//! An opcode's modifiers. A decoder takes those it understands; any left over is an error.

use smallvec::SmallVec;

use crate::syntax::{Instruction, Operand, Type};

/// A failure within one statement, whose line the caller knows.
pub(super) type Decoded<T = ()> = Result<T, String>;

pub(super) struct Opcode<'a> {
    pub name: &'a str,
    modifiers: SmallVec<[&'a str; 8]>,
    pub operands: &'a [Operand<'a>],
}

pub(super) fn unknown<T>() -> Decoded<T> {
    Err("unknown instruction, or one that the emulator does not implement".into())
}

impl<'a> Opcode<'a> {
    pub fn new(instruction: &'a Instruction<'a>) -> Self {
        let mut parts = instruction.opcode.split('.');
        Self {
            name: parts.next().unwrap_or_default(),
            modifiers: parts.collect(),
            operands: &instruction.operands,
        }
    }

    /// Takes the first modifier that `read` understands.
    pub fn take_with<T>(&mut self, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        let mut modifiers = self.modifiers.iter().enumerate();
        let (index, value) = modifiers.find_map(|(index, text)| Some((index, read(text)?)))?;
        self.modifiers.remove(index);
        Some(value)
    }

    pub fn take(&mut self, modifier: &str) -> bool {
        self.choose(&[(modifier, ())]).is_some()
    }

    pub fn choose<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        self.take_with(|text| Some(choices.iter().find(|(name, _)| *name == text)?.1))
    }

    pub fn require<T: Copy>(&mut self, choices: &[(&str, T)]) -> Decoded<T> {
        self.choose(choices).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
            format!("needs one of .{}", names.join(", ."))
        })
    }

    pub fn ty(&mut self) -> Decoded<Type> {
        self.take_with(Type::parse).map_or_else(unknown, Ok)
    }

    pub fn has_float_type(&self) -> bool {
        let mut types = self.modifiers.iter().filter_map(|text| Type::parse(text));
        types.any(Type::is_float)
    }

    pub fn exactly<const N: usize>(&self) -> Decoded<&'a [Operand<'a>; N]> {
        self.operands.try_into().map_err(|_| self.wrong_count(N))
    }

    pub fn wrong_count(&self, wanted: usize) -> String {
        format!("takes {wanted} operands, not {}", self.operands.len())
    }

    pub fn finish(self) -> Decoded {
        match self.modifiers.first() {
            Some(modifier) => Err(format!("`.{modifier}` is unknown or not implemented here")),
            None => Ok(()),
        }
    }
}
