//! What the test suites of the GLASS-rs crates share.
//!
//! `GLASS_TEST_DEVICES` chooses what [`streams`] holds:
//!
//! | Value | Streams |
//! |---|---|
//! | unset | every instruction set that the CPU has, and an emulated GPU |
//! | `cpu` | the CPU's alone, for valgrind and qemu |
//! | `hardware` | the CPU's, and the machine's real GPU in place of the emulator |

mod abilities;
mod allocations;
mod dense;
mod devices;
mod errors;
mod folders;
mod hard_matrices;
mod operands;
mod process;
mod random;

pub use abilities::{cannot_run, driver_loads, has_room_for};
pub use allocations::{CountingAllocator, allocations_in, bytes_allocated_in, bytes_in_use};
pub use dense::Dense;
pub use devices::{
    cpu_streams, emulator, gpu_stream, gpu_streams, gpu_variants, in_pool, is_on_hardware,
    private_gpu, streams,
};
pub use folders::{build_folder, empty_folder};
#[doc(hidden)]
pub use glass_core::Error;
pub use glass_test_data::{Rng, TestScalar, Values, assert_admitted, assert_same_bits};
pub use hard_matrices::hard_matrices;
pub use operands::{Placement, StoredMatrix, StoredVector, placements};
pub use process::in_child_process;
pub use random::{check, factors, sizes, values};
