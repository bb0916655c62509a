//! What a kernel expects of its launches.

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
