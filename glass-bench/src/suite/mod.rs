//! What is measured. A [`Case`] is a name, our call and its peers; `catalogue` lists each device's.

mod calls;
mod case;
mod catalogue;
mod columns;
mod context;
mod control_loop;
mod cpu_groups;
mod first_calls;
mod fused;
mod gpu_groups;
mod header;
mod layouts;
mod neighbours;
mod random;
mod select;
mod solvers;
mod threads;
mod words;
mod workload;

pub(crate) use case::is_out_of_memory;
pub use case::{Case, Task};
pub use catalogue::{DEFAULT_SEED, FUSED, MANY_CORES, Platform};
pub use context::{Context, Options};
pub use select::{gpu_workloads, select};
pub use solvers::{Form, Systems};
pub use words::{Element, Precision};
pub(crate) use words::{for_type, meaning_of, sizes, word_for};
pub use workload::{Job, Variant, Workload, compare_with_cpu, oracle_admits};
