//! Turns a module's syntax into a [`Program`], once, so that running it involves no text.

mod async_copy;
mod bits;
mod builder;
mod compare;
mod control;
mod convert;
mod float;
mod flow;
mod globals;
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

use crate::program::Program;
use crate::signature::Signature;
use crate::syntax::{self, PtxError};
use globals::{global, globals};
use opcode::Decoded;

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
