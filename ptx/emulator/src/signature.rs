//! What a kernel expects of its launches.

use crate::{PtxError, decode};

/// A kernel's interface, as its PTX declares it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signature {
    /// The name that `cuModuleGetFunction` takes.
    pub name: String,
    /// In the order of the launch's arguments.
    pub parameters: Vec<Parameter>,
    /// The largest block that `.maxntid` or `.reqntid` allows, if either is given.
    pub max_threads: Option<u32>,
    /// The size of its statically declared shared memory.
    pub shared_bytes: usize,
}

/// One parameter of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// The PTX type, such as `f32`; `u64` for a pointer and `b8` for a struct.
    pub ty: String,
    /// In bytes.
    pub size: usize,
    /// In bytes.
    pub align: usize,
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
    let kernels = decode::program(ptx)?.kernels;
    Ok(kernels.into_iter().map(|kernel| kernel.signature).collect())
}
