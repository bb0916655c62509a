//! A module's variables in global and constant memory.

use crate::program::Global;
use crate::syntax::{Module, Operand, PtxError, StateSpace, Variable};

pub(super) fn globals<'a>(module: &'a Module) -> impl Iterator<Item = &'a Variable<'a>> {
    (module.variables.iter()).filter(|variable| variable.space != StateSpace::Shared)
}

pub(super) fn global(module: &Module, variable: &Variable) -> Result<Global, PtxError> {
    let refuse = |what| PtxError::new(variable.line, format!("`{}` {what}", variable.name));
    if variable.size == 0 {
        return Err(refuse("has no size"));
    }
    let mut initial = Vec::new();
    let mut pointers = Vec::new();
    for value in &variable.initial {
        let bits = match *value {
            Operand::Name(name, offset) if variable.ty.bits == 64 => {
                let target = globals(module).position(|other| other.name == name);
                pointers.extend(target.map(|target| (initial.len(), target)));
                target.map(|_| offset)
            }
            _ => value.bits_as(variable.ty),
        };
        let bits = bits.ok_or_else(|| refuse("has an initial value that is not of its type"))?;
        initial.extend(&bits.to_le_bytes()[..variable.ty.size()]);
    }
    Ok(Global {
        name: variable.name.to_owned(),
        size: variable.size,
        is_const: variable.space == StateSpace::Const,
        initial,
        pointers,
    })
}
