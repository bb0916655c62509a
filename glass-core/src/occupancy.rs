//! How many blocks of a kernel stay resident on each of a GPU's multiprocessors (SMs).
//!
//! ```
//! use glass_core::occupancy::{Limit, Limits, Usage};
//!
//! // `Device::limits` gives these for a GPU that is present.
//! let gtx_280 = Limits {
//!     compute_capability: (1, 3),
//!     sm_count: 30,
//!     threads_per_sm: 1024,
//!     blocks_per_sm: 8,
//!     registers_per_sm: 16_384,
//!     shared_bytes_per_sm: 16_384,
//! };
//! let kernel = Usage { threads_per_block: 256, registers_per_thread: 11, shared_bytes: 2136 };
//! let occupancy = gtx_280.occupancy(kernel)?;
//! assert_eq!((occupancy.blocks_per_sm(), occupancy.bound_by()), (4, Limit::Threads));
//! assert_eq!(occupancy.blocks_allowed_by(Limit::Registers), Some(5));
//! assert_eq!(occupancy.resident_threads(), 30_720);
//! # Ok::<(), glass_core::Error>(())
//! ```

use std::fmt;

use crate::{Result, error};

const WARP: u64 = 32;

/// What a GPU offers. Its allocation units and per-block maxima follow from its compute capability.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Major and minor.
    pub compute_capability: (u32, u32),
    /// The number of SMs.
    pub sm_count: u32,
    /// The most threads that an SM holds.
    pub threads_per_sm: u32,
    /// The most blocks that an SM holds.
    pub blocks_per_sm: u32,
    /// An SM's 32-bit registers.
    pub registers_per_sm: u32,
    /// An SM's shared memory, with as much of the cache given over to it as can be.
    pub shared_bytes_per_sm: u32,
}

/// What a block of a kernel takes. `ptxas --verbose` prints its registers and static shared memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    /// The product of the block's three dimensions.
    pub threads_per_block: u32,
    /// 32-bit registers.
    pub registers_per_thread: u32,
    /// Static plus dynamic shared memory.
    pub shared_bytes: u32,
}

/// Something that an SM can run out of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// Thread slots, which are taken in whole warps.
    Threads,
    /// Block slots.
    Blocks,
    /// The register file.
    Registers,
    /// Shared memory.
    SharedMemory,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Threads => "threads",
            Self::Blocks => "blocks",
            Self::Registers => "registers",
            Self::SharedMemory => "shared memory",
        })
    }
}

/// The answer of [`Limits::occupancy`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occupancy {
    limits: Limits,
    usage: Usage,
}

impl Limits {
    /// Works out how many blocks fit on an SM: for each limit, what the SM has over what a block
    /// takes once rounded up to the hardware's allocation unit. A block that is too large to
    /// launch gives 0.
    ///
    /// # Errors
    /// [`Shape`](crate::Error::Shape) if the block has no threads, or the compute capability is below 1.0.
    pub fn occupancy(&self, usage: Usage) -> Result<Occupancy> {
        if usage.threads_per_block == 0 {
            return Err(error!(Shape, "occupancy: a block has 0 threads"));
        }
        if let (0, minor) = self.compute_capability {
            return Err(error!(
                Shape,
                "occupancy: there is no compute capability 0.{minor}"
            ));
        }
        Ok(Occupancy {
            limits: *self,
            usage,
        })
    }
}

impl Occupancy {
    /// The resident blocks per SM that one limit allows, or `None` if the kernel uses none of it.
    pub fn blocks_allowed_by(&self, limit: Limit) -> Option<u32> {
        let blocks = match limit {
            Limit::Threads => self.by_threads(),
            Limit::Blocks => self.limits.blocks_per_sm.into(),
            Limit::Registers => self.by_registers()?,
            Limit::SharedMemory => self.by_shared_memory()?,
        };
        // Each is a `u32` of the limits, divided by at least 1.
        Some(blocks as u32)
    }

    /// The limit that allows the fewest blocks; of several, the first in [`Limit`]'s order.
    pub fn bound_by(&self) -> Limit {
        let allowed = |limit| self.blocks_allowed_by(limit).unwrap_or(u32::MAX);
        [Limit::Blocks, Limit::Registers, Limit::SharedMemory]
            .into_iter()
            .fold(Limit::Threads, |least, next| {
                if allowed(next) < allowed(least) {
                    next
                } else {
                    least
                }
            })
    }

    /// The resident blocks per SM that all the limits allow.
    pub fn blocks_per_sm(&self) -> u32 {
        self.blocks_allowed_by(self.bound_by()).unwrap_or(0)
    }

    /// The threads that the whole GPU holds at once: SMs x resident blocks x threads per block.
    pub fn resident_threads(&self) -> u64 {
        let per_sm = u64::from(self.blocks_per_sm()) * u64::from(self.usage.threads_per_block);
        per_sm * u64::from(self.limits.sm_count)
    }

    /// Resident warps over the most that an SM holds, from 0 to 1.
    pub fn fraction(&self) -> f64 {
        let resident = u64::from(self.blocks_per_sm()) * self.warps();
        resident as f64 / self.warp_slots().max(1) as f64
    }

    fn warps(&self) -> u64 {
        u64::from(self.usage.threads_per_block).div_ceil(WARP)
    }

    fn warp_slots(&self) -> u64 {
        u64::from(self.limits.threads_per_sm) / WARP
    }

    fn by_threads(&self) -> u64 {
        let largest_block = if self.limits.compute_capability.0 == 1 {
            512
        } else {
            1024
        };
        if self.usage.threads_per_block > largest_block {
            return 0;
        }
        self.warp_slots() / self.warps()
    }

    fn by_registers(&self) -> Option<u64> {
        let per_thread = Some(u64::from(self.usage.registers_per_thread)).filter(|n| *n > 0)?;
        let file = u64::from(self.limits.registers_per_sm);
        let capability = self.limits.compute_capability;
        // The allocation unit, the register file's partitions, and a thread's most registers.
        let (unit, partitions, most) = match capability {
            (1, 0 | 1) => (256, 2, 124),
            (1, _) => (512, 2, 124),
            (2, _) => (64, 2, 63),
            (3, 0) => (256, 4, 63),
            (6, 0) => (256, 2, 255),
            _ => (256, 4, 255),
        };
        if per_thread > most {
            return Some(0);
        }
        let whole_warps = self.warps().next_multiple_of(partitions);
        if capability.0 == 1 {
            // The first GPUs gave registers to blocks; later ones give them to warps.
            return Some(file / (whole_warps * WARP * per_thread).next_multiple_of(unit));
        }
        let per_warp = (WARP * per_thread).next_multiple_of(unit);
        let per_block = if matches!(capability, (3, 2) | (5, 3) | (6, 2)) {
            32_768
        } else {
            65_536
        };
        // So that a kernel runs on every 6.x GPU or on none, 6.0 launches only what four partitions hold.
        let launched_warps = match capability {
            (6, 0) => self.warps().next_multiple_of(4),
            _ => whole_warps,
        };
        if launched_warps * per_warp > per_block {
            return Some(0);
        }
        Some(file / partitions / per_warp * partitions / self.warps())
    }

    fn by_shared_memory(&self) -> Option<u64> {
        let major = self.limits.compute_capability.0;
        // The allocation unit, and what the driver takes for itself in each block.
        let (unit, reserved) = match major {
            1 => (512, 0),
            2 => (128, 0),
            3..=7 => (256, 0),
            _ => (128, 1024),
        };
        let wanted = u64::from(self.usage.shared_bytes);
        // From 7.0 on, a kernel may opt in to all of an SM's.
        if major < 7 && wanted > 48 * 1024 {
            return Some(0);
        }
        u64::from(self.limits.shared_bytes_per_sm)
            .checked_div((wanted + reserved).next_multiple_of(unit))
    }
}
