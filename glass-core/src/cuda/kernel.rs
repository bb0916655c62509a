//! Descriptions of the generated PTX kernels, and the shape and arguments of a launch.

use std::ffi::c_void;

use super::param::{Arg, ParamType};
use crate::Scalar;

/// One PTX file. It is loaded into a device when one of its kernels is first used.
#[derive(Debug)]
pub struct Module {
    /// Its path among the prebuilt files.
    pub name: &'static str,
    /// The oldest architecture that runs it: 80 for `sm_80`.
    pub target: u32,
    /// The text.
    pub ptx: &'static str,
}

/// An entry point, as its source describes it.
#[derive(Debug)]
pub struct Kernel {
    /// Its name in the PTX.
    pub symbol: &'static str,
    /// A build for each target, the newest first.
    pub modules: &'static [&'static Module],
    /// Its signature.
    pub params: &'static [ParamType],
    /// The most threads in a block.
    pub threads: u32,
    /// How many such blocks fit on an SM, at least, by the newest build's register count.
    pub resident: u32,
    /// The most dynamic shared memory that a block asks for.
    pub shared_bytes: u32,
    /// The rows and columns of the output that a block computes, where they are fixed.
    pub tile: [u32; 2],
}

impl Kernel {
    /// The newest build that runs on the architecture `target`.
    pub fn module_for(&self, target: u32) -> Option<&'static Module> {
        let mut modules = self.modules.iter().copied();
        modules.find(|module| module.target <= target)
    }
}

/// A kernel in `f32` and in `f64`.
#[derive(Clone, Copy, Debug)]
pub struct Pair(pub &'static Kernel, pub &'static Kernel);

impl Pair {
    /// The one in `T`.
    #[inline(always)]
    pub fn of<T: Scalar>(self) -> &'static Kernel {
        if T::IS_F64 { self.1 } else { self.0 }
    }
}

/// A launch configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch {
    /// Blocks.
    pub grid: [u32; 3],
    /// Threads in each.
    pub block: [u32; 3],
    /// Dynamic shared memory for each.
    pub shared_bytes: u32,
}

impl Launch {
    /// The most blocks along x. The other two axes stop at 65,535.
    pub const MAX_BLOCKS: u32 = i32::MAX as u32;

    /// One-dimensional, with no dynamic shared memory.
    pub const fn linear(blocks: u32, threads: u32) -> Self {
        Self {
            grid: [blocks, 1, 1],
            block: [threads, 1, 1],
            shared_bytes: 0,
        }
    }
}

pub(super) const MOST_PARAMS: usize = 20;

/// A kernel's arguments: a tuple of up to 20 [`Param`](super::param::Param)s and pointers.
pub trait Args: Copy {
    /// The signature.
    const TYPES: &'static [ParamType];

    /// An array of pointers to the arguments, as the driver takes them. They are valid while `self` stays in place.
    fn addresses(&self) -> impl AsMut<[*mut c_void]>;
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Arg, $($rest: Arg),*> Args for ($first, $($rest),*) {
            const TYPES: &'static [ParamType] = &[$first::DECLARED, $($rest::DECLARED),*];

            #[allow(non_snake_case, reason = "each binding is named after its type")]
            fn addresses(&self) -> impl AsMut<[*mut c_void]> {
                let ($first, $($rest),*) = self;
                [address($first), $(address($rest)),*]
            }
        }
        tuples!($($rest)*);
    };
}
tuples!(A B C D E F G H I J K L M N O P Q R S T);

fn address<P>(param: &P) -> *mut c_void {
    std::ptr::from_ref(param).cast_mut().cast()
}
