//! Turns a module's syntax into a [`Program`], once, so that running it involves no text.

mod async_copy;
mod bits;
mod builder;
mod compare;
mod control;
mod convert;
mod float;
mod flow;
mod integer;
mod liveness;
mod memory;
mod mma;
mod moves;
mod names;
mod opcode;
mod operands;
mod real;
mod warp;

use crate::program::{Global, Program};
use crate::signature::Signature;
use crate::syntax::{self, Module, Operand, PtxError, StateSpace, Variable};

/// A failure within one statement, whose line the caller knows.
type Decoded<T = ()> = Result<T, String>;

pub(crate) fn program(text: &str) -> Result<Program, PtxError> {
    let module = syntax::parse(text)?;
    for (index, function) in module.functions.iter().enumerate() {
        if (module.functions[..index].iter()).any(|earlier| earlier.name == function.name) {
            let message = format!("`{}` is defined twice", function.name);
            return Err(PtxError::new(function.line, message));
        }
    }
    let kernels = module.functions.iter().filter(|f| f.is_kernel);
    Ok(Program {
        header: module.header,
        globals: globals(&module)
            .map(|variable| global(&module, variable))
            .collect::<Result<_, _>>()?,
        kernels: kernels
            .map(|kernel| builder::kernel(&module, kernel))
            .collect::<Result<_, _>>()?,
    })
}

fn globals<'a>(module: &'a Module) -> impl Iterator<Item = &'a Variable<'a>> {
    (module.variables.iter()).filter(|variable| variable.space != StateSpace::Shared)
}

fn global(module: &Module, variable: &Variable) -> Result<Global, PtxError> {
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

/// The signature of each kernel in a PTX module. This needs no loaded driver.
///
/// # Errors
/// If the module is damaged, or uses something that the emulator does not implement.
///
/// ```
/// let ptx = ".version 7.8 .target sm_60 .address_size 64
///            .entry scale(.param .f32 alpha, .param .u64 x) { ret; }";
/// let kernels = glass_emulator::signatures(ptx)?;
/// assert_eq!(kernels[0].name, "scale");
/// assert_eq!(kernels[0].parameters[1].size, 8);
/// # Ok::<(), glass_emulator::PtxError>(())
/// ```
pub fn signatures(ptx: &str) -> Result<Vec<Signature>, PtxError> {
    let kernels = program(ptx)?.kernels;
    Ok(kernels.into_iter().map(|kernel| kernel.signature).collect())
}
