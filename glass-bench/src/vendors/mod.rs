//! NVIDIA's libraries as peers, on our buffers and our stream.

mod cub;
mod cublas;
mod decompositions;
mod solvers;

pub(crate) use cub::{CUB, Cub};
pub(crate) use cublas::{CUBLAS, Status};
pub use cublas::{Cublas, CublasElement};
pub(crate) use decompositions::BatchedDecomposition;
pub(crate) use solvers::{BoundSolvers, CUSOLVER, Cusolver, SolverOperands, Step};

use crate::compare::Role;
use crate::gpu::Call;

/// One way that a library has of doing a workload.
pub(crate) struct PeerCall<'a> {
    pub library: &'static str,
    pub variant: &'static str,
    pub role: Role,
    pub call: Call<'a>,
}

/// Where a [`Job`](crate::suite::Job)'s buffers are on the device.
#[derive(Clone, Copy)]
pub(crate) struct Addresses<T> {
    pub operands: [*mut T; 3],
    pub value: *mut T,
    pub index: *mut u64,
}
