//! Devices, streams, buffers and views for GLASS-rs.
//!
//! `glass-l1` and `glass-l3` re-export these types, so a program rarely depends on this crate.
//!
//! A [`Device`] makes [`Stream`]s, and a stream makes [`Buffer`]s and runs operations. Operations
//! take views ([`VecRef`], [`MatRef`], [`BatchRef`], [`ListRef`] and their `Mut` forms), which are
//! checked once, when they are made. A [`Batch`] is a buffer that knows its shape, and a view
//! gives its [blocks](MatRef::block), [rows](MatRef::row) and, for a batch, its [members](BatchRef::get): the matrices in it.
//!
//! ```
//! use glass_core::{Device, Layout, MatRef};
//!
//! let stream = Device::best()?.stream()?;
//! let numbers = stream.upload(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
//! let matrix = MatRef::new(&numbers, Layout::col_major(2, 3))?;
//! assert_eq!(matrix.t().layout().rows(), 3);
//! assert_eq!(stream.download(numbers.slice(4..)?)?, [5.0, 6.0]);
//! # Ok::<(), glass_core::Error>(())
//! ```
//!
#![doc = include_str!("borrowing.md")]

mod buffer;
#[cfg(any(
    feature = "faer-0_24",
    feature = "nalgebra-0_35",
    feature = "ndarray-0_17"
))]
mod convert;
mod cpu;
mod cuda;
mod device;
mod environment;
mod error;
mod graph;
mod heap;
mod loop_nest;
mod memory;
mod memory_space;
mod mode;
pub mod occupancy;
mod owned_batch;
mod pinned;
mod scalar;
mod stream;
mod transfer;
mod tuning;
mod view;

pub use buffer::Buffer;
#[cfg(feature = "cuda")]
pub use cuda::interop::KernelArg;
pub use device::Device;
pub use error::{Error, Message, Result};
pub use graph::Graph;
pub use memory::{Memory, MemoryMut};
pub use owned_batch::Batch;
pub use pinned::Pinned;
pub use scalar::Scalar;
pub use stream::Stream;
pub use transfer::{Destination, Source};
pub use view::batch::{BatchMut, BatchRef};
pub use view::layout::Layout;
pub use view::list::{ListMut, ListRef};
pub use view::matrix::{MatMut, MatRef};
pub use view::slice::{Slice, SliceMut};
pub use view::vector::{VecMut, VecRef};

/// The public API, which the level crates re-export. A glob of the crate's root would also export its
/// hidden macros, and `error!` would clash with the `log` crate's.
#[doc(hidden)]
pub mod exports {
    #[cfg(feature = "cuda")]
    pub use crate::KernelArg;
    pub use crate::{
        Batch, BatchMut, BatchRef, Buffer, Destination, Device, Error, Graph, Layout, ListMut,
        ListRef, MatMut, MatRef, Memory, MemoryMut, Message, Pinned, Result, Scalar, Slice,
        SliceMut, Source, Stream, VecMut, VecRef, occupancy,
    };
}

/// What the level crates are built on. Neither this nor any other hidden item is public API.
#[doc(hidden)]
pub mod backend {
    pub use bytemuck;

    pub use crate::cpu::scratch::Scratch;
    pub use crate::cpu::strided_copy::{TILE_SIDE, Write, strided_copy};
    pub use crate::cpu::workspace::{Region, Workspace};
    pub use crate::cpu::{
        CACHE_LINE, Claim, Cpu, PAGE, even_share, fma, non_temporal, simd, software_fma,
    };
    pub use crate::cuda::kernel::{Args, Kernel, Launch, Module, Pair};
    pub use crate::cuda::param::{Param, ParamType};
    pub use crate::cuda::strided_copy::TileUpdate;
    pub use crate::cuda::{Function, Generated, Gpu, Queue};
    pub use crate::heap::vec_with_room;
    pub use crate::loop_nest::{AXES, Axis, LoopNest, advanced};
    pub use crate::memory::{slice_mut_of, slice_of};
    pub use crate::memory_space::Access;
    pub use crate::scalar::Family;
    pub use crate::stream::Backend;
    pub use crate::view::batch::different_counts;
    pub use crate::view::raw::{RawBatch, RawList, RawMat, RawVec};

    /// Tuning tables.
    pub mod tuning {
        pub use crate::tuning::{Choice, Problem, Table};
    }
}
