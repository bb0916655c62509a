//! The PTX modules of `glass-l1`. Their kernels and signatures may change in any release.

/// `sum`.
pub const SUM: &str = include_str!("../prebuilt/l1/sum.ptx");

/// `asum`.
pub const ASUM: &str = include_str!("../prebuilt/l1/asum.ptx");

/// `dot`.
pub const DOT: &str = include_str!("../prebuilt/l1/dot.ptx");

/// `nrm2`.
pub const NRM2: &str = include_str!("../prebuilt/l1/nrm2.ptx");

/// `min` and `max`.
pub const EXTREMUM: &str = include_str!("../prebuilt/l1/extremum.ptx");

/// `iamax`.
pub const IAMAX: &str = include_str!("../prebuilt/l1/iamax.ptx");

/// `dot_batched` and `nrm2_batched`.
pub const BATCHED: &str = include_str!("../prebuilt/l1/batched.ptx");

/// The elementwise operations.
pub const UPDATE: &str = include_str!("../prebuilt/l1/update.ptx");
