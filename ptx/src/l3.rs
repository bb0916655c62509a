//! The PTX modules of `glass-l3`. Their kernels and signatures may change in any release.

/// The tiled products of any size, in `f32`.
pub const GEMM_F32: &str = include_str!("../prebuilt/l3/gemm_f32.ptx");
/// The same in `f64`.
pub const GEMM_F64: &str = include_str!("../prebuilt/l3/gemm_f64.ptx");

/// Batches of independent products, strided or listed.
pub const BATCH_PRODUCTS: &str = include_str!("../prebuilt/l3/batch_products.ptx");

/// `gemm_batched_indexed`.
pub const BATCH_INDEXED: &str = include_str!("../prebuilt/l3/batch_indexed.ptx");

/// `chain_prefixes` and `chain_suffixes`.
pub const BATCH_CHAIN: &str = include_str!("../prebuilt/l3/batch_chain.ptx");
