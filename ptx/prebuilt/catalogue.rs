// Written by `cargo run -p glass-generator`.
pub mod l1 {
pub mod asum {
    use glass_core::backend::{self as core, ParamType::*};
    static ASUM_F32_SM_60_PTX: core::Module = core::Module { name: "l1/asum/asum_f32.sm_60.ptx", target: 60, ptx: include_str!("l1/asum/asum_f32.sm_60.ptx") };
    static ASUM_F64_SM_60_PTX: core::Module = core::Module { name: "l1/asum/asum_f64.sm_60.ptx", target: 60, ptx: include_str!("l1/asum/asum_f64.sm_60.ptx") };
    pub static ASUM_F32: core::Kernel = core::Kernel { symbol: "asum_f32", modules: &[&ASUM_F32_SM_60_PTX], params: &[Bytes { size: 32, align: 8 }, U64, U64, U64], threads: 256, resident: 2, shared_bytes: 0, tile: [0, 0] };
    pub static ASUM_F64: core::Kernel = core::Kernel { symbol: "asum_f64", modules: &[&ASUM_F64_SM_60_PTX], params: &[Bytes { size: 32, align: 8 }, U64, U64, U64], threads: 256, resident: 2, shared_bytes: 0, tile: [0, 0] };
    pub const ASUM: core::Pair = core::Pair(&ASUM_F32, &ASUM_F64);
    pub const ALL: &[&core::Kernel] = &[&ASUM_F32, &ASUM_F64];
}
pub mod batched {
    use glass_core::backend::{self as core, ParamType::*};
    static DOT_BATCHED_F32_SM_60_PTX: core::Module = core::Module { name: "l1/batched/dot_batched_f32.sm_60.ptx", target: 60, ptx: include_str!("l1/batched/dot_batched_f32.sm_60.ptx") };
    static DOT_BATCHED_F64_SM_60_PTX: core::Module = core::Module { name: "l1/batched/dot_batched_f64.sm_60.ptx", target: 60, ptx: include_str!("l1/batched/dot_batched_f64.sm_60.ptx") };
    static NRM2_BATCHED_F32_SM_60_PTX: core::Module = core::Module { name: "l1/batched/nrm2_batched_f32.sm_60.ptx", target: 60, ptx: include_str!("l1/batched/nrm2_batched_f32.sm_60.ptx") };
    static NRM2_BATCHED_F64_SM_60_PTX: core::Module = core::Module { name: "l1/batched/nrm2_batched_f64.sm_60.ptx", target: 60, ptx: include_str!("l1/batched/nrm2_batched_f64.sm_60.ptx") };
    pub static DOT_BATCHED_F32: core::Kernel = core::Kernel { symbol: "dot_batched_f32", modules: &[&DOT_BATCHED_F32_SM_60_PTX], params: &[U64, U64, U64, U64, U64, U64, U64, U32, U64, U64, U64], threads: 256, resident: 2, shared_bytes: 0, tile: [0, 0] };
    pub static NRM2_BATCHED_F32: core::Kernel = core::Kernel { symbol: "nrm2_batched_f32", modules: &[&NRM2_BATCHED_F32_SM_60_PTX], params: &[U64, U64, U64, U64, U32, U64, U64, U64], threads: 256, resident: 2, shared_bytes: 0, tile: [0, 0] };
    pub static DOT_BATCHED_F64: core::Kernel = core::Kernel { symbol: "dot_batched_f64", modules: &[&DOT_BATCHED_F64_SM_60_PTX], params: &[U64, U64, U64, U64, U64, U64, U64, U32, U64, U64, U64], threads: 256, resident: 2, shared_bytes: 0, tile: [0, 0] };
    pub static NRM2_BATCHED_F64: core::Kernel = core::Kernel { symbol: "nrm2_batched_f64", modules: &[&NRM2_BATCHED_F64_SM_60_PTX], params: &[U64, U64, U64, U64, U32, U64, U64, U64], threads: 256, resident: 2, shared_bytes: 0, tile: [0, 0] };
    pub const DOT_BATCHED: core::Pair = core::Pair(&DOT_BATCHED_F32, &DOT_BATCHED_F64);
    pub const NRM2_BATCHED: core::Pair = core::Pair(&NRM2_BATCHED_F32, &NRM2_BATCHED_F64);
    pub const ALL: &[&core::Kernel] = &[&DOT_BATCHED_F32, &NRM2_BATCHED_F32, &DOT_BATCHED_F64, &NRM2_BATCHED_F64];
}
pub mod dot {
    use glass_core::backend::{self as core, ParamType::*};
    static DOT_F32_SM_60_PTX: core::Module = core::Module { name: "l1/dot/dot_f32.sm_60.ptx", target: 60, ptx: include_str!("l1/dot/dot_f32.sm_60.ptx") };
    static DOT_F64_SM_60_PTX: core::Module = core::Module { name: "l1/dot/dot_f64.sm_60.ptx", target: 60, ptx: include_str!("l1/dot/dot_f64.sm_60.ptx") };
    pub static DOT_F32: core::Kernel = core::Kernel { symbol: "dot_f32", modules: &[&DOT_F32_SM_60_PTX], params: &[Bytes { size: 32, align: 8 }, U64, U64, U64, U64, U64], threads: 256, resident: 2, shared_bytes: 0, tile: [0, 0] };
    pub static DOT_F64: core::Kernel = core::Kernel { symbol: "dot_f64", modules: &[&DOT_F64_SM_60_PTX], params: &[Bytes { size: 32, align: 8 }, U64, U64, U64, U64, U64], threads: 256, resident: 2, shared_bytes: 0, tile: [0, 0] };
    pub const DOT: core::Pair = core::Pair(&DOT_F32, &DOT_F64);
    pub const ALL: &[&core::Kernel] = &[&DOT_F32, &DOT_F64];
}
pub mod extremum {
    use glass_core::backend::{self as core, ParamType::*};
    static MAX_F32_SM_60_PTX: core::Module = core::Module { name: "l1/extremum/max_f32.sm_60.ptx", target: 60, ptx: include_str!("l1/extremum/max_f32.sm_60.ptx") };
    static MAX_F64_SM_60_PTX: core::Module = core::Module { name: "l1/extremum/max_f64.sm_60.ptx", target: 60, ptx: include_str!("l1/extremum/max_f64.sm_60.ptx") };
    static MIN_F32_SM_60_PTX: core::Module = core::Module { name: "l1/extremum/min_f32.sm_60.ptx", target: 60, ptx: include_str!("l1/extremum/min_f32.sm_60.ptx") };
    static MIN_F64_SM_60_PTX: core::Module = core::Module { name: "l1/extremum/min_f64.sm_60.ptx", target: 60, ptx: include_str!("l1/extremum/min_f64.sm_60.ptx") };
    pub static MIN_F32: core::Kernel = core::Kernel { symbol: "min_f32", modules: &[&MIN_F32_SM_60_PTX], params: &[Bytes { size: 32, align: 8 }, U64, U64, U64], threads: 256, resident: 2, shared_bytes: 0, tile: [0, 0] };
    pub static MIN_F64: core::Kernel = core::Kernel { symbol: "min_f64", modules: &[&MIN_F64_SM_60_PTX], params: &[Bytes { size: 32, align: 8 }, U64, U64, U64], threads: 256, resident: 2, shared_bytes: 0, tile: [0, 0] };
    pub static MAX_F32: core::Kernel = core::Kernel { symbol: "max_f32", modules: &[&MAX_F32_SM_60_PTX], params: &[Bytes { size: 32, align: 8 }, U64, U64, U64], threads: 256, resident: 2, shared_bytes: 0, tile: [0, 0] };
    pub static MAX_F64: core::Kernel = core::Kernel { symbol: "max_f64", modules: &[&MAX_F64_SM_60_PTX], params: &[Bytes { size: 32, align: 8 }, U64, U64, U64], threads: 256, resident: 2, shared_bytes: 0, tile: [0, 0] };
    pub const MIN: core::Pair = core::Pair(&MIN_F32, &MIN_F64);
    pub const MAX: core::Pair = core::Pair(&MAX_F32, &MAX_F64);
    pub const ALL: &[&core::Kernel] = &[&MIN_F32, &MIN_F64, &MAX_F32, &MAX_F64];
}
pub mod iamax {
    use glass_core::backend::{self as core, ParamType::*};
    static IAMAX_F32_SM_60_PTX: core::Module = core::Module { name: "l1/iamax/iamax_f32.sm_60.ptx", target: 60, ptx: include_str!("l1/iamax/iamax_f32.sm_60.ptx") };
    static IAMAX_F64_SM_60_PTX: core::Module = core::Module { name: "l1/iamax/iamax_f64.sm_60.ptx", target: 60, ptx: include_str!("l1/iamax/iamax_f64.sm_60.ptx") };
    pub static IAMAX_F32: core::Kernel = core::Kernel { symbol: "iamax_f32", modules: &[&IAMAX_F32_SM_60_PTX], params: &[Bytes { size: 32, align: 8 }, U64, U64, U64], threads: 256, resident: 2, shared_bytes: 0, tile: [0, 0] };
    pub static IAMAX_F64: core::Kernel = core::Kernel { symbol: "iamax_f64", modules: &[&IAMAX_F64_SM_60_PTX], params: &[Bytes { size: 32, align: 8 }, U64, U64, U64], threads: 256, resident: 2, shared_bytes: 0, tile: [0, 0] };
    pub const IAMAX: core::Pair = core::Pair(&IAMAX_F32, &IAMAX_F64);
    pub const ALL: &[&core::Kernel] = &[&IAMAX_F32, &IAMAX_F64];
}
pub mod nrm2 {
    use glass_core::backend::{self as core, ParamType::*};
    static NRM2_F32_SM_60_PTX: core::Module = core::Module { name: "l1/nrm2/nrm2_f32.sm_60.ptx", target: 60, ptx: include_str!("l1/nrm2/nrm2_f32.sm_60.ptx") };
    static NRM2_F64_SM_60_PTX: core::Module = core::Module { name: "l1/nrm2/nrm2_f64.sm_60.ptx", target: 60, ptx: include_str!("l1/nrm2/nrm2_f64.sm_60.ptx") };
    pub static NRM2_F32: core::Kernel = core::Kernel { symbol: "nrm2_f32", modules: &[&NRM2_F32_SM_60_PTX], params: &[Bytes { size: 32, align: 8 }, U64, U64, U64, U32, U64], threads: 256, resident: 2, shared_bytes: 0, tile: [0, 0] };
    pub static NRM2_F64: core::Kernel = core::Kernel { symbol: "nrm2_f64", modules: &[&NRM2_F64_SM_60_PTX], params: &[Bytes { size: 32, align: 8 }, U64, U64, U64, U32, U64], threads: 256, resident: 2, shared_bytes: 0, tile: [0, 0] };
    pub const NRM2: core::Pair = core::Pair(&NRM2_F32, &NRM2_F64);
    pub const ALL: &[&core::Kernel] = &[&NRM2_F32, &NRM2_F64];
}
pub mod sum {
    use glass_core::backend::{self as core, ParamType::*};
    pub const CHUNK: u32 = 2048;
    pub const LANE_BYTES: u32 = 256;
    pub const MERGED_BY_A_THREAD: u32 = 16;
    pub const VALUE_BYTES: u32 = 16;
    static SUM_F32_SM_60_PTX: core::Module = core::Module { name: "l1/sum/sum_f32.sm_60.ptx", target: 60, ptx: include_str!("l1/sum/sum_f32.sm_60.ptx") };
    static SUM_F64_SM_60_PTX: core::Module = core::Module { name: "l1/sum/sum_f64.sm_60.ptx", target: 60, ptx: include_str!("l1/sum/sum_f64.sm_60.ptx") };
    pub static SUM_F32: core::Kernel = core::Kernel { symbol: "sum_f32", modules: &[&SUM_F32_SM_60_PTX], params: &[Bytes { size: 32, align: 8 }, U64, U64, U64], threads: 256, resident: 2, shared_bytes: 0, tile: [0, 0] };
    pub static SUM_F64: core::Kernel = core::Kernel { symbol: "sum_f64", modules: &[&SUM_F64_SM_60_PTX], params: &[Bytes { size: 32, align: 8 }, U64, U64, U64], threads: 256, resident: 2, shared_bytes: 0, tile: [0, 0] };
    pub const SUM: core::Pair = core::Pair(&SUM_F32, &SUM_F64);
    pub const ALL: &[&core::Kernel] = &[&SUM_F32, &SUM_F64];
}
pub mod update {
    use glass_core::backend::{self as core, ParamType::*};
    static AXPY_F32_SM_60_PTX: core::Module = core::Module { name: "l1/update/axpy_f32.sm_60.ptx", target: 60, ptx: include_str!("l1/update/axpy_f32.sm_60.ptx") };
    static AXPY_F64_SM_60_PTX: core::Module = core::Module { name: "l1/update/axpy_f64.sm_60.ptx", target: 60, ptx: include_str!("l1/update/axpy_f64.sm_60.ptx") };
    static CLAMP_BY_F32_SM_60_PTX: core::Module = core::Module { name: "l1/update/clamp_by_f32.sm_60.ptx", target: 60, ptx: include_str!("l1/update/clamp_by_f32.sm_60.ptx") };
    static CLAMP_BY_F64_SM_60_PTX: core::Module = core::Module { name: "l1/update/clamp_by_f64.sm_60.ptx", target: 60, ptx: include_str!("l1/update/clamp_by_f64.sm_60.ptx") };
    static CLAMP_F32_SM_60_PTX: core::Module = core::Module { name: "l1/update/clamp_f32.sm_60.ptx", target: 60, ptx: include_str!("l1/update/clamp_f32.sm_60.ptx") };
    static CLAMP_F64_SM_60_PTX: core::Module = core::Module { name: "l1/update/clamp_f64.sm_60.ptx", target: 60, ptx: include_str!("l1/update/clamp_f64.sm_60.ptx") };
    static COPY_F32_SM_60_PTX: core::Module = core::Module { name: "l1/update/copy_f32.sm_60.ptx", target: 60, ptx: include_str!("l1/update/copy_f32.sm_60.ptx") };
    static COPY_F64_SM_60_PTX: core::Module = core::Module { name: "l1/update/copy_f64.sm_60.ptx", target: 60, ptx: include_str!("l1/update/copy_f64.sm_60.ptx") };
    static DIV_OR_ZERO_F32_SM_60_PTX: core::Module = core::Module { name: "l1/update/div_or_zero_f32.sm_60.ptx", target: 60, ptx: include_str!("l1/update/div_or_zero_f32.sm_60.ptx") };
    static DIV_OR_ZERO_F64_SM_60_PTX: core::Module = core::Module { name: "l1/update/div_or_zero_f64.sm_60.ptx", target: 60, ptx: include_str!("l1/update/div_or_zero_f64.sm_60.ptx") };
    static SCAL_F32_SM_60_PTX: core::Module = core::Module { name: "l1/update/scal_f32.sm_60.ptx", target: 60, ptx: include_str!("l1/update/scal_f32.sm_60.ptx") };
    static SCAL_F64_SM_60_PTX: core::Module = core::Module { name: "l1/update/scal_f64.sm_60.ptx", target: 60, ptx: include_str!("l1/update/scal_f64.sm_60.ptx") };
    static SWAP_F32_SM_60_PTX: core::Module = core::Module { name: "l1/update/swap_f32.sm_60.ptx", target: 60, ptx: include_str!("l1/update/swap_f32.sm_60.ptx") };
    static SWAP_F64_SM_60_PTX: core::Module = core::Module { name: "l1/update/swap_f64.sm_60.ptx", target: 60, ptx: include_str!("l1/update/swap_f64.sm_60.ptx") };
    pub static AXPY_F32: core::Kernel = core::Kernel { symbol: "axpy_f32", modules: &[&AXPY_F32_SM_60_PTX], params: &[F32, U64, U64, U64, U64, U64, U64], threads: 128, resident: 4, shared_bytes: 0, tile: [0, 0] };
    pub static SCAL_F32: core::Kernel = core::Kernel { symbol: "scal_f32", modules: &[&SCAL_F32_SM_60_PTX], params: &[F32, U64, U64, U64, U64], threads: 128, resident: 4, shared_bytes: 0, tile: [0, 0] };
    pub static COPY_F32: core::Kernel = core::Kernel { symbol: "copy_f32", modules: &[&COPY_F32_SM_60_PTX], params: &[U64, U64, U64, U64, U64], threads: 128, resident: 4, shared_bytes: 0, tile: [0, 0] };
    pub static SWAP_F32: core::Kernel = core::Kernel { symbol: "swap_f32", modules: &[&SWAP_F32_SM_60_PTX], params: &[U64, U64, U64, U64, U64], threads: 128, resident: 4, shared_bytes: 0, tile: [0, 0] };
    pub static DIV_OR_ZERO_F32: core::Kernel = core::Kernel { symbol: "div_or_zero_f32", modules: &[&DIV_OR_ZERO_F32_SM_60_PTX], params: &[U64, U64, U64, U64, U64, U64, U64], threads: 128, resident: 4, shared_bytes: 0, tile: [0, 0] };
    pub static CLAMP_F32: core::Kernel = core::Kernel { symbol: "clamp_f32", modules: &[&CLAMP_F32_SM_60_PTX], params: &[F32, F32, U64, U64, U64], threads: 128, resident: 4, shared_bytes: 0, tile: [0, 0] };
    pub static CLAMP_BY_F32: core::Kernel = core::Kernel { symbol: "clamp_by_f32", modules: &[&CLAMP_BY_F32_SM_60_PTX], params: &[U64, U64, U64, U64, U64, U64, U64], threads: 128, resident: 4, shared_bytes: 0, tile: [0, 0] };
    pub static AXPY_F64: core::Kernel = core::Kernel { symbol: "axpy_f64", modules: &[&AXPY_F64_SM_60_PTX], params: &[F64, U64, U64, U64, U64, U64, U64], threads: 128, resident: 4, shared_bytes: 0, tile: [0, 0] };
    pub static SCAL_F64: core::Kernel = core::Kernel { symbol: "scal_f64", modules: &[&SCAL_F64_SM_60_PTX], params: &[F64, U64, U64, U64, U64], threads: 128, resident: 4, shared_bytes: 0, tile: [0, 0] };
    pub static COPY_F64: core::Kernel = core::Kernel { symbol: "copy_f64", modules: &[&COPY_F64_SM_60_PTX], params: &[U64, U64, U64, U64, U64], threads: 128, resident: 4, shared_bytes: 0, tile: [0, 0] };
    pub static SWAP_F64: core::Kernel = core::Kernel { symbol: "swap_f64", modules: &[&SWAP_F64_SM_60_PTX], params: &[U64, U64, U64, U64, U64], threads: 128, resident: 4, shared_bytes: 0, tile: [0, 0] };
    pub static DIV_OR_ZERO_F64: core::Kernel = core::Kernel { symbol: "div_or_zero_f64", modules: &[&DIV_OR_ZERO_F64_SM_60_PTX], params: &[U64, U64, U64, U64, U64, U64, U64], threads: 128, resident: 4, shared_bytes: 0, tile: [0, 0] };
    pub static CLAMP_F64: core::Kernel = core::Kernel { symbol: "clamp_f64", modules: &[&CLAMP_F64_SM_60_PTX], params: &[F64, F64, U64, U64, U64], threads: 128, resident: 4, shared_bytes: 0, tile: [0, 0] };
    pub static CLAMP_BY_F64: core::Kernel = core::Kernel { symbol: "clamp_by_f64", modules: &[&CLAMP_BY_F64_SM_60_PTX], params: &[U64, U64, U64, U64, U64, U64, U64], threads: 128, resident: 4, shared_bytes: 0, tile: [0, 0] };
    pub const AXPY: core::Pair = core::Pair(&AXPY_F32, &AXPY_F64);
    pub const SCAL: core::Pair = core::Pair(&SCAL_F32, &SCAL_F64);
    pub const COPY: core::Pair = core::Pair(&COPY_F32, &COPY_F64);
    pub const SWAP: core::Pair = core::Pair(&SWAP_F32, &SWAP_F64);
    pub const DIV_OR_ZERO: core::Pair = core::Pair(&DIV_OR_ZERO_F32, &DIV_OR_ZERO_F64);
    pub const CLAMP: core::Pair = core::Pair(&CLAMP_F32, &CLAMP_F64);
    pub const CLAMP_BY: core::Pair = core::Pair(&CLAMP_BY_F32, &CLAMP_BY_F64);
    pub const ALL: &[&core::Kernel] = &[&AXPY_F32, &SCAL_F32, &COPY_F32, &SWAP_F32, &DIV_OR_ZERO_F32, &CLAMP_F32, &CLAMP_BY_F32, &AXPY_F64, &SCAL_F64, &COPY_F64, &SWAP_F64, &DIV_OR_ZERO_F64, &CLAMP_F64, &CLAMP_BY_F64];
}
pub const SOURCES: &[&[&glass_core::backend::Kernel]] = &[asum::ALL, batched::ALL, dot::ALL, extremum::ALL, iamax::ALL, nrm2::ALL, sum::ALL, update::ALL];
}
pub mod l3 {
pub mod baseline {
    use glass_core::backend::{self as core, ParamType::*};
    pub const BAND: u32 = 8;
    static BASELINE_128X128_F32_SM_60_PTX: core::Module = core::Module { name: "l3/baseline/baseline_128x128_f32.sm_60.ptx", target: 60, ptx: include_str!("l3/baseline/baseline_128x128_f32.sm_60.ptx") };
    static BASELINE_128X128_F64_SM_60_PTX: core::Module = core::Module { name: "l3/baseline/baseline_128x128_f64.sm_60.ptx", target: 60, ptx: include_str!("l3/baseline/baseline_128x128_f64.sm_60.ptx") };
    static BASELINE_128X32_F32_SM_60_PTX: core::Module = core::Module { name: "l3/baseline/baseline_128x32_f32.sm_60.ptx", target: 60, ptx: include_str!("l3/baseline/baseline_128x32_f32.sm_60.ptx") };
    static BASELINE_128X32_F64_SM_60_PTX: core::Module = core::Module { name: "l3/baseline/baseline_128x32_f64.sm_60.ptx", target: 60, ptx: include_str!("l3/baseline/baseline_128x32_f64.sm_60.ptx") };
    static BASELINE_32X128_F32_SM_60_PTX: core::Module = core::Module { name: "l3/baseline/baseline_32x128_f32.sm_60.ptx", target: 60, ptx: include_str!("l3/baseline/baseline_32x128_f32.sm_60.ptx") };
    static BASELINE_32X128_F64_SM_60_PTX: core::Module = core::Module { name: "l3/baseline/baseline_32x128_f64.sm_60.ptx", target: 60, ptx: include_str!("l3/baseline/baseline_32x128_f64.sm_60.ptx") };
    static BASELINE_32X32_F32_SM_60_PTX: core::Module = core::Module { name: "l3/baseline/baseline_32x32_f32.sm_60.ptx", target: 60, ptx: include_str!("l3/baseline/baseline_32x32_f32.sm_60.ptx") };
    static BASELINE_32X32_F64_SM_60_PTX: core::Module = core::Module { name: "l3/baseline/baseline_32x32_f64.sm_60.ptx", target: 60, ptx: include_str!("l3/baseline/baseline_32x32_f64.sm_60.ptx") };
    static BASELINE_64X64_F32_SM_60_PTX: core::Module = core::Module { name: "l3/baseline/baseline_64x64_f32.sm_60.ptx", target: 60, ptx: include_str!("l3/baseline/baseline_64x64_f32.sm_60.ptx") };
    static BASELINE_64X64_F64_SM_60_PTX: core::Module = core::Module { name: "l3/baseline/baseline_64x64_f64.sm_60.ptx", target: 60, ptx: include_str!("l3/baseline/baseline_64x64_f64.sm_60.ptx") };
    pub static BASELINE_128X128_F32: core::Kernel = core::Kernel { symbol: "baseline_128x128_f32", modules: &[&BASELINE_128X128_F32_SM_60_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 256, resident: 2, shared_bytes: 0, tile: [128, 128] };
    pub static BASELINE_64X64_F32: core::Kernel = core::Kernel { symbol: "baseline_64x64_f32", modules: &[&BASELINE_64X64_F32_SM_60_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 128, resident: 4, shared_bytes: 0, tile: [64, 64] };
    pub static BASELINE_128X32_F32: core::Kernel = core::Kernel { symbol: "baseline_128x32_f32", modules: &[&BASELINE_128X32_F32_SM_60_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 128, resident: 4, shared_bytes: 0, tile: [128, 32] };
    pub static BASELINE_32X128_F32: core::Kernel = core::Kernel { symbol: "baseline_32x128_f32", modules: &[&BASELINE_32X128_F32_SM_60_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 128, resident: 4, shared_bytes: 0, tile: [32, 128] };
    pub static BASELINE_32X32_F32: core::Kernel = core::Kernel { symbol: "baseline_32x32_f32", modules: &[&BASELINE_32X32_F32_SM_60_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 64, resident: 8, shared_bytes: 0, tile: [32, 32] };
    pub static BASELINE_128X128_F64: core::Kernel = core::Kernel { symbol: "baseline_128x128_f64", modules: &[&BASELINE_128X128_F64_SM_60_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F64, F64], threads: 256, resident: 1, shared_bytes: 0, tile: [128, 128] };
    pub static BASELINE_64X64_F64: core::Kernel = core::Kernel { symbol: "baseline_64x64_f64", modules: &[&BASELINE_64X64_F64_SM_60_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F64, F64], threads: 128, resident: 2, shared_bytes: 0, tile: [64, 64] };
    pub static BASELINE_128X32_F64: core::Kernel = core::Kernel { symbol: "baseline_128x32_f64", modules: &[&BASELINE_128X32_F64_SM_60_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F64, F64], threads: 128, resident: 2, shared_bytes: 0, tile: [128, 32] };
    pub static BASELINE_32X128_F64: core::Kernel = core::Kernel { symbol: "baseline_32x128_f64", modules: &[&BASELINE_32X128_F64_SM_60_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F64, F64], threads: 128, resident: 2, shared_bytes: 0, tile: [32, 128] };
    pub static BASELINE_32X32_F64: core::Kernel = core::Kernel { symbol: "baseline_32x32_f64", modules: &[&BASELINE_32X32_F64_SM_60_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F64, F64], threads: 64, resident: 6, shared_bytes: 0, tile: [32, 32] };
    pub const BASELINE_128X128: core::Pair = core::Pair(&BASELINE_128X128_F32, &BASELINE_128X128_F64);
    pub const BASELINE_64X64: core::Pair = core::Pair(&BASELINE_64X64_F32, &BASELINE_64X64_F64);
    pub const BASELINE_128X32: core::Pair = core::Pair(&BASELINE_128X32_F32, &BASELINE_128X32_F64);
    pub const BASELINE_32X128: core::Pair = core::Pair(&BASELINE_32X128_F32, &BASELINE_32X128_F64);
    pub const BASELINE_32X32: core::Pair = core::Pair(&BASELINE_32X32_F32, &BASELINE_32X32_F64);
    pub const ALL: &[&core::Kernel] = &[&BASELINE_128X128_F32, &BASELINE_64X64_F32, &BASELINE_128X32_F32, &BASELINE_32X128_F32, &BASELINE_32X32_F32, &BASELINE_128X128_F64, &BASELINE_64X64_F64, &BASELINE_128X32_F64, &BASELINE_32X128_F64, &BASELINE_32X32_F64];
}
pub mod direct {
    use glass_core::backend::{self as core, ParamType::*};
    static DIRECT_16_F32_SM_60_PTX: core::Module = core::Module { name: "l3/direct/direct_16_f32.sm_60.ptx", target: 60, ptx: include_str!("l3/direct/direct_16_f32.sm_60.ptx") };
    static DIRECT_16_F64_SM_60_PTX: core::Module = core::Module { name: "l3/direct/direct_16_f64.sm_60.ptx", target: 60, ptx: include_str!("l3/direct/direct_16_f64.sm_60.ptx") };
    static DIRECT_24_F32_SM_60_PTX: core::Module = core::Module { name: "l3/direct/direct_24_f32.sm_60.ptx", target: 60, ptx: include_str!("l3/direct/direct_24_f32.sm_60.ptx") };
    static DIRECT_24_F64_SM_60_PTX: core::Module = core::Module { name: "l3/direct/direct_24_f64.sm_60.ptx", target: 60, ptx: include_str!("l3/direct/direct_24_f64.sm_60.ptx") };
    static DIRECT_8_F32_SM_60_PTX: core::Module = core::Module { name: "l3/direct/direct_8_f32.sm_60.ptx", target: 60, ptx: include_str!("l3/direct/direct_8_f32.sm_60.ptx") };
    static DIRECT_8_F64_SM_60_PTX: core::Module = core::Module { name: "l3/direct/direct_8_f64.sm_60.ptx", target: 60, ptx: include_str!("l3/direct/direct_8_f64.sm_60.ptx") };
    static DIRECT_WARPS_F32_SM_60_PTX: core::Module = core::Module { name: "l3/direct/direct_warps_f32.sm_60.ptx", target: 60, ptx: include_str!("l3/direct/direct_warps_f32.sm_60.ptx") };
    static DIRECT_WARPS_F64_SM_60_PTX: core::Module = core::Module { name: "l3/direct/direct_warps_f64.sm_60.ptx", target: 60, ptx: include_str!("l3/direct/direct_warps_f64.sm_60.ptx") };
    pub static DIRECT_8_F32: core::Kernel = core::Kernel { symbol: "direct_8_f32", modules: &[&DIRECT_8_F32_SM_60_PTX], params: &[Bytes { size: 96, align: 8 }, F32, F32], threads: 128, resident: 1, shared_bytes: 0, tile: [0, 0] };
    pub static DIRECT_16_F32: core::Kernel = core::Kernel { symbol: "direct_16_f32", modules: &[&DIRECT_16_F32_SM_60_PTX], params: &[Bytes { size: 96, align: 8 }, F32, F32], threads: 128, resident: 1, shared_bytes: 0, tile: [0, 0] };
    pub static DIRECT_24_F32: core::Kernel = core::Kernel { symbol: "direct_24_f32", modules: &[&DIRECT_24_F32_SM_60_PTX], params: &[Bytes { size: 96, align: 8 }, F32, F32], threads: 128, resident: 1, shared_bytes: 0, tile: [0, 0] };
    pub static DIRECT_WARPS_F32: core::Kernel = core::Kernel { symbol: "direct_warps_f32", modules: &[&DIRECT_WARPS_F32_SM_60_PTX], params: &[Bytes { size: 96, align: 8 }, F32, F32], threads: 128, resident: 1, shared_bytes: 0, tile: [0, 0] };
    pub static DIRECT_8_F64: core::Kernel = core::Kernel { symbol: "direct_8_f64", modules: &[&DIRECT_8_F64_SM_60_PTX], params: &[Bytes { size: 96, align: 8 }, F64, F64], threads: 128, resident: 1, shared_bytes: 0, tile: [0, 0] };
    pub static DIRECT_16_F64: core::Kernel = core::Kernel { symbol: "direct_16_f64", modules: &[&DIRECT_16_F64_SM_60_PTX], params: &[Bytes { size: 96, align: 8 }, F64, F64], threads: 128, resident: 1, shared_bytes: 0, tile: [0, 0] };
    pub static DIRECT_24_F64: core::Kernel = core::Kernel { symbol: "direct_24_f64", modules: &[&DIRECT_24_F64_SM_60_PTX], params: &[Bytes { size: 96, align: 8 }, F64, F64], threads: 128, resident: 1, shared_bytes: 0, tile: [0, 0] };
    pub static DIRECT_WARPS_F64: core::Kernel = core::Kernel { symbol: "direct_warps_f64", modules: &[&DIRECT_WARPS_F64_SM_60_PTX], params: &[Bytes { size: 96, align: 8 }, F64, F64], threads: 128, resident: 1, shared_bytes: 0, tile: [0, 0] };
    pub const DIRECT_8: core::Pair = core::Pair(&DIRECT_8_F32, &DIRECT_8_F64);
    pub const DIRECT_16: core::Pair = core::Pair(&DIRECT_16_F32, &DIRECT_16_F64);
    pub const DIRECT_24: core::Pair = core::Pair(&DIRECT_24_F32, &DIRECT_24_F64);
    pub const DIRECT_WARPS: core::Pair = core::Pair(&DIRECT_WARPS_F32, &DIRECT_WARPS_F64);
    pub const ALL: &[&core::Kernel] = &[&DIRECT_8_F32, &DIRECT_16_F32, &DIRECT_24_F32, &DIRECT_WARPS_F32, &DIRECT_8_F64, &DIRECT_16_F64, &DIRECT_24_F64, &DIRECT_WARPS_F64];
}
pub mod elements {
    use glass_core::backend::{self as core, ParamType::*};
    pub const COPIED_COLS: u32 = 8;
    pub const FROM_LIST: u32 = 1;
    pub const PANEL: u32 = 1024;
    pub const TO_LIST: u32 = 2;
    static COMBINE_F32_SM_60_PTX: core::Module = core::Module { name: "l3/elements/combine_f32.sm_60.ptx", target: 60, ptx: include_str!("l3/elements/combine_f32.sm_60.ptx") };
    static COMBINE_F64_SM_60_PTX: core::Module = core::Module { name: "l3/elements/combine_f64.sm_60.ptx", target: 60, ptx: include_str!("l3/elements/combine_f64.sm_60.ptx") };
    static COPY_MATRICES_F32_SM_60_PTX: core::Module = core::Module { name: "l3/elements/copy_matrices_f32.sm_60.ptx", target: 60, ptx: include_str!("l3/elements/copy_matrices_f32.sm_60.ptx") };
    static COPY_MATRICES_F64_SM_60_PTX: core::Module = core::Module { name: "l3/elements/copy_matrices_f64.sm_60.ptx", target: 60, ptx: include_str!("l3/elements/copy_matrices_f64.sm_60.ptx") };
    pub static COMBINE_F32: core::Kernel = core::Kernel { symbol: "combine_f32", modules: &[&COMBINE_F32_SM_60_PTX], params: &[Bytes { size: 184, align: 8 }, U64, U32, F32, F32], threads: 128, resident: 1, shared_bytes: 0, tile: [0, 0] };
    pub static COPY_MATRICES_F32: core::Kernel = core::Kernel { symbol: "copy_matrices_f32", modules: &[&COPY_MATRICES_F32_SM_60_PTX], params: &[Bytes { size: 184, align: 8 }, U32], threads: 128, resident: 1, shared_bytes: 0, tile: [0, 0] };
    pub static COMBINE_F64: core::Kernel = core::Kernel { symbol: "combine_f64", modules: &[&COMBINE_F64_SM_60_PTX], params: &[Bytes { size: 184, align: 8 }, U64, U32, F64, F64], threads: 128, resident: 1, shared_bytes: 0, tile: [0, 0] };
    pub static COPY_MATRICES_F64: core::Kernel = core::Kernel { symbol: "copy_matrices_f64", modules: &[&COPY_MATRICES_F64_SM_60_PTX], params: &[Bytes { size: 184, align: 8 }, U32], threads: 128, resident: 1, shared_bytes: 0, tile: [0, 0] };
    pub const COMBINE: core::Pair = core::Pair(&COMBINE_F32, &COMBINE_F64);
    pub const COPY_MATRICES: core::Pair = core::Pair(&COPY_MATRICES_F32, &COPY_MATRICES_F64);
    pub const ALL: &[&core::Kernel] = &[&COMBINE_F32, &COPY_MATRICES_F32, &COMBINE_F64, &COPY_MATRICES_F64];
}
pub mod invert {
    use glass_core::backend::{self as core, ParamType::*};
    static INVERT_12_F32_SM_80_PTX: core::Module = core::Module { name: "l3/invert/invert_12_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/invert/invert_12_f32.sm_80.ptx") };
    static INVERT_12_F64_SM_80_PTX: core::Module = core::Module { name: "l3/invert/invert_12_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/invert/invert_12_f64.sm_80.ptx") };
    static INVERT_16_F32_SM_80_PTX: core::Module = core::Module { name: "l3/invert/invert_16_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/invert/invert_16_f32.sm_80.ptx") };
    static INVERT_16_F64_SM_80_PTX: core::Module = core::Module { name: "l3/invert/invert_16_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/invert/invert_16_f64.sm_80.ptx") };
    static INVERT_4_F32_SM_80_PTX: core::Module = core::Module { name: "l3/invert/invert_4_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/invert/invert_4_f32.sm_80.ptx") };
    static INVERT_4_F64_SM_80_PTX: core::Module = core::Module { name: "l3/invert/invert_4_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/invert/invert_4_f64.sm_80.ptx") };
    static INVERT_6_F32_SM_80_PTX: core::Module = core::Module { name: "l3/invert/invert_6_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/invert/invert_6_f32.sm_80.ptx") };
    static INVERT_6_F64_SM_80_PTX: core::Module = core::Module { name: "l3/invert/invert_6_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/invert/invert_6_f64.sm_80.ptx") };
    static INVERT_8_F32_SM_80_PTX: core::Module = core::Module { name: "l3/invert/invert_8_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/invert/invert_8_f32.sm_80.ptx") };
    static INVERT_8_F64_SM_80_PTX: core::Module = core::Module { name: "l3/invert/invert_8_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/invert/invert_8_f64.sm_80.ptx") };
    pub static INVERT_4_F32: core::Kernel = core::Kernel { symbol: "invert_4_f32", modules: &[&INVERT_4_F32_SM_80_PTX], params: &[Bytes { size: 344, align: 8 }], threads: 128, resident: 8, shared_bytes: 98304, tile: [4, 1] };
    pub static INVERT_6_F32: core::Kernel = core::Kernel { symbol: "invert_6_f32", modules: &[&INVERT_6_F32_SM_80_PTX], params: &[Bytes { size: 344, align: 8 }], threads: 128, resident: 8, shared_bytes: 98304, tile: [6, 2] };
    pub static INVERT_8_F32: core::Kernel = core::Kernel { symbol: "invert_8_f32", modules: &[&INVERT_8_F32_SM_80_PTX], params: &[Bytes { size: 344, align: 8 }], threads: 128, resident: 6, shared_bytes: 98304, tile: [8, 2] };
    pub static INVERT_12_F32: core::Kernel = core::Kernel { symbol: "invert_12_f32", modules: &[&INVERT_12_F32_SM_80_PTX], params: &[Bytes { size: 344, align: 8 }], threads: 128, resident: 5, shared_bytes: 98304, tile: [12, 4] };
    pub static INVERT_16_F32: core::Kernel = core::Kernel { symbol: "invert_16_f32", modules: &[&INVERT_16_F32_SM_80_PTX], params: &[Bytes { size: 344, align: 8 }], threads: 128, resident: 4, shared_bytes: 98304, tile: [16, 4] };
    pub static INVERT_4_F64: core::Kernel = core::Kernel { symbol: "invert_4_f64", modules: &[&INVERT_4_F64_SM_80_PTX], params: &[Bytes { size: 344, align: 8 }], threads: 128, resident: 5, shared_bytes: 98304, tile: [4, 1] };
    pub static INVERT_6_F64: core::Kernel = core::Kernel { symbol: "invert_6_f64", modules: &[&INVERT_6_F64_SM_80_PTX], params: &[Bytes { size: 344, align: 8 }], threads: 128, resident: 4, shared_bytes: 98304, tile: [6, 2] };
    pub static INVERT_8_F64: core::Kernel = core::Kernel { symbol: "invert_8_f64", modules: &[&INVERT_8_F64_SM_80_PTX], params: &[Bytes { size: 344, align: 8 }], threads: 128, resident: 4, shared_bytes: 98304, tile: [8, 2] };
    pub static INVERT_12_F64: core::Kernel = core::Kernel { symbol: "invert_12_f64", modules: &[&INVERT_12_F64_SM_80_PTX], params: &[Bytes { size: 344, align: 8 }], threads: 128, resident: 3, shared_bytes: 98304, tile: [12, 4] };
    pub static INVERT_16_F64: core::Kernel = core::Kernel { symbol: "invert_16_f64", modules: &[&INVERT_16_F64_SM_80_PTX], params: &[Bytes { size: 344, align: 8 }], threads: 128, resident: 2, shared_bytes: 98304, tile: [16, 4] };
    pub const INVERT_4: core::Pair = core::Pair(&INVERT_4_F32, &INVERT_4_F64);
    pub const INVERT_6: core::Pair = core::Pair(&INVERT_6_F32, &INVERT_6_F64);
    pub const INVERT_8: core::Pair = core::Pair(&INVERT_8_F32, &INVERT_8_F64);
    pub const INVERT_12: core::Pair = core::Pair(&INVERT_12_F32, &INVERT_12_F64);
    pub const INVERT_16: core::Pair = core::Pair(&INVERT_16_F32, &INVERT_16_F64);
    pub const ALL: &[&core::Kernel] = &[&INVERT_4_F32, &INVERT_6_F32, &INVERT_8_F32, &INVERT_12_F32, &INVERT_16_F32, &INVERT_4_F64, &INVERT_6_F64, &INVERT_8_F64, &INVERT_12_F64, &INVERT_16_F64];
}
pub mod pipelined {
    use glass_core::backend::{self as core, ParamType::*};
    static PIPELINED_128X128_PACKS_TURNED_F32_SM_80_PTX: core::Module = core::Module { name: "l3/pipelined/pipelined_128x128_packs_turned_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/pipelined/pipelined_128x128_packs_turned_f32.sm_80.ptx") };
    static PIPELINED_128X128_TURNED_PACKS_F32_SM_80_PTX: core::Module = core::Module { name: "l3/pipelined/pipelined_128x128_turned_packs_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/pipelined/pipelined_128x128_turned_packs_f32.sm_80.ptx") };
    static PIPELINED_128X128_TURNED_TURNED_F32_SM_80_PTX: core::Module = core::Module { name: "l3/pipelined/pipelined_128x128_turned_turned_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/pipelined/pipelined_128x128_turned_turned_f32.sm_80.ptx") };
    static PIPELINED_128X64_ANY_ANY_F32_SM_80_PTX: core::Module = core::Module { name: "l3/pipelined/pipelined_128x64_any_any_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/pipelined/pipelined_128x64_any_any_f32.sm_80.ptx") };
    static PIPELINED_128X64_PACKS_PACKS_F32_SM_80_PTX: core::Module = core::Module { name: "l3/pipelined/pipelined_128x64_packs_packs_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/pipelined/pipelined_128x64_packs_packs_f32.sm_80.ptx") };
    static PIPELINED_128X64_PACKS_TURNED_F32_SM_80_PTX: core::Module = core::Module { name: "l3/pipelined/pipelined_128x64_packs_turned_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/pipelined/pipelined_128x64_packs_turned_f32.sm_80.ptx") };
    static PIPELINED_128X64_TURNED_PACKS_F32_SM_80_PTX: core::Module = core::Module { name: "l3/pipelined/pipelined_128x64_turned_packs_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/pipelined/pipelined_128x64_turned_packs_f32.sm_80.ptx") };
    static PIPELINED_128X64_TURNED_TURNED_F32_SM_80_PTX: core::Module = core::Module { name: "l3/pipelined/pipelined_128x64_turned_turned_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/pipelined/pipelined_128x64_turned_turned_f32.sm_80.ptx") };
    static PIPELINED_16X16_ANY_ANY_F32_SM_80_PTX: core::Module = core::Module { name: "l3/pipelined/pipelined_16x16_any_any_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/pipelined/pipelined_16x16_any_any_f32.sm_80.ptx") };
    static PIPELINED_16X64_ANY_ANY_F32_SM_80_PTX: core::Module = core::Module { name: "l3/pipelined/pipelined_16x64_any_any_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/pipelined/pipelined_16x64_any_any_f32.sm_80.ptx") };
    static PIPELINED_32X32_ANY_ANY_F32_SM_80_PTX: core::Module = core::Module { name: "l3/pipelined/pipelined_32x32_any_any_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/pipelined/pipelined_32x32_any_any_f32.sm_80.ptx") };
    static PIPELINED_32X32_ANY_PACKS_F32_SM_80_PTX: core::Module = core::Module { name: "l3/pipelined/pipelined_32x32_any_packs_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/pipelined/pipelined_32x32_any_packs_f32.sm_80.ptx") };
    static PIPELINED_32X32_PACKS_ANY_F32_SM_80_PTX: core::Module = core::Module { name: "l3/pipelined/pipelined_32x32_packs_any_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/pipelined/pipelined_32x32_packs_any_f32.sm_80.ptx") };
    static PIPELINED_32X32_TURNED_TURNED_F32_SM_80_PTX: core::Module = core::Module { name: "l3/pipelined/pipelined_32x32_turned_turned_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/pipelined/pipelined_32x32_turned_turned_f32.sm_80.ptx") };
    static PIPELINED_64X16_ANY_ANY_F32_SM_80_PTX: core::Module = core::Module { name: "l3/pipelined/pipelined_64x16_any_any_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/pipelined/pipelined_64x16_any_any_f32.sm_80.ptx") };
    static PIPELINED_64X64_ANY_ANY_F32_SM_80_PTX: core::Module = core::Module { name: "l3/pipelined/pipelined_64x64_any_any_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/pipelined/pipelined_64x64_any_any_f32.sm_80.ptx") };
    static PIPELINED_64X64_ANY_PACKS_F32_SM_80_PTX: core::Module = core::Module { name: "l3/pipelined/pipelined_64x64_any_packs_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/pipelined/pipelined_64x64_any_packs_f32.sm_80.ptx") };
    static PIPELINED_64X64_PACKS_ANY_F32_SM_80_PTX: core::Module = core::Module { name: "l3/pipelined/pipelined_64x64_packs_any_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/pipelined/pipelined_64x64_packs_any_f32.sm_80.ptx") };
    pub static PIPELINED_128X128_PACKS_TURNED_F32: core::Kernel = core::Kernel { symbol: "pipelined_128x128_packs_turned_f32", modules: &[&PIPELINED_128X128_PACKS_TURNED_F32_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 256, resident: 2, shared_bytes: 67584, tile: [128, 128] };
    pub static PIPELINED_128X128_TURNED_PACKS_F32: core::Kernel = core::Kernel { symbol: "pipelined_128x128_turned_packs_f32", modules: &[&PIPELINED_128X128_TURNED_PACKS_F32_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 256, resident: 2, shared_bytes: 67584, tile: [128, 128] };
    pub static PIPELINED_128X128_TURNED_TURNED_F32: core::Kernel = core::Kernel { symbol: "pipelined_128x128_turned_turned_f32", modules: &[&PIPELINED_128X128_TURNED_TURNED_F32_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 256, resident: 2, shared_bytes: 67584, tile: [128, 128] };
    pub static PIPELINED_128X64_PACKS_PACKS_F32: core::Kernel = core::Kernel { symbol: "pipelined_128x64_packs_packs_f32", modules: &[&PIPELINED_128X64_PACKS_PACKS_F32_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 128, resident: 3, shared_bytes: 36864, tile: [128, 64] };
    pub static PIPELINED_128X64_PACKS_TURNED_F32: core::Kernel = core::Kernel { symbol: "pipelined_128x64_packs_turned_f32", modules: &[&PIPELINED_128X64_PACKS_TURNED_F32_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 128, resident: 3, shared_bytes: 37632, tile: [128, 64] };
    pub static PIPELINED_128X64_TURNED_PACKS_F32: core::Kernel = core::Kernel { symbol: "pipelined_128x64_turned_packs_f32", modules: &[&PIPELINED_128X64_TURNED_PACKS_F32_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 128, resident: 3, shared_bytes: 37632, tile: [128, 64] };
    pub static PIPELINED_128X64_TURNED_TURNED_F32: core::Kernel = core::Kernel { symbol: "pipelined_128x64_turned_turned_f32", modules: &[&PIPELINED_128X64_TURNED_TURNED_F32_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 128, resident: 3, shared_bytes: 38400, tile: [128, 64] };
    pub static PIPELINED_128X64_ANY_ANY_F32: core::Kernel = core::Kernel { symbol: "pipelined_128x64_any_any_f32", modules: &[&PIPELINED_128X64_ANY_ANY_F32_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 128, resident: 3, shared_bytes: 38400, tile: [128, 64] };
    pub static PIPELINED_64X64_PACKS_ANY_F32: core::Kernel = core::Kernel { symbol: "pipelined_64x64_packs_any_f32", modules: &[&PIPELINED_64X64_PACKS_ANY_F32_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 128, resident: 4, shared_bytes: 33792, tile: [64, 64] };
    pub static PIPELINED_64X64_ANY_PACKS_F32: core::Kernel = core::Kernel { symbol: "pipelined_64x64_any_packs_f32", modules: &[&PIPELINED_64X64_ANY_PACKS_F32_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 128, resident: 4, shared_bytes: 33792, tile: [64, 64] };
    pub static PIPELINED_64X64_ANY_ANY_F32: core::Kernel = core::Kernel { symbol: "pipelined_64x64_any_any_f32", modules: &[&PIPELINED_64X64_ANY_ANY_F32_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 128, resident: 4, shared_bytes: 34816, tile: [64, 64] };
    pub static PIPELINED_32X32_PACKS_ANY_F32: core::Kernel = core::Kernel { symbol: "pipelined_32x32_packs_any_f32", modules: &[&PIPELINED_32X32_PACKS_ANY_F32_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 64, resident: 8, shared_bytes: 17408, tile: [32, 32] };
    pub static PIPELINED_32X32_ANY_PACKS_F32: core::Kernel = core::Kernel { symbol: "pipelined_32x32_any_packs_f32", modules: &[&PIPELINED_32X32_ANY_PACKS_F32_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 64, resident: 8, shared_bytes: 17408, tile: [32, 32] };
    pub static PIPELINED_32X32_TURNED_TURNED_F32: core::Kernel = core::Kernel { symbol: "pipelined_32x32_turned_turned_f32", modules: &[&PIPELINED_32X32_TURNED_TURNED_F32_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 64, resident: 8, shared_bytes: 18432, tile: [32, 32] };
    pub static PIPELINED_32X32_ANY_ANY_F32: core::Kernel = core::Kernel { symbol: "pipelined_32x32_any_any_f32", modules: &[&PIPELINED_32X32_ANY_ANY_F32_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 64, resident: 8, shared_bytes: 18432, tile: [32, 32] };
    pub static PIPELINED_64X16_ANY_ANY_F32: core::Kernel = core::Kernel { symbol: "pipelined_64x16_any_any_f32", modules: &[&PIPELINED_64X16_ANY_ANY_F32_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 128, resident: 4, shared_bytes: 45056, tile: [64, 16] };
    pub static PIPELINED_16X64_ANY_ANY_F32: core::Kernel = core::Kernel { symbol: "pipelined_16x64_any_any_f32", modules: &[&PIPELINED_16X64_ANY_ANY_F32_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 128, resident: 4, shared_bytes: 45056, tile: [16, 64] };
    pub static PIPELINED_16X16_ANY_ANY_F32: core::Kernel = core::Kernel { symbol: "pipelined_16x16_any_any_f32", modules: &[&PIPELINED_16X16_ANY_ANY_F32_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 64, resident: 8, shared_bytes: 20480, tile: [16, 16] };
    pub const ALL: &[&core::Kernel] = &[&PIPELINED_128X128_PACKS_TURNED_F32, &PIPELINED_128X128_TURNED_PACKS_F32, &PIPELINED_128X128_TURNED_TURNED_F32, &PIPELINED_128X64_PACKS_PACKS_F32, &PIPELINED_128X64_PACKS_TURNED_F32, &PIPELINED_128X64_TURNED_PACKS_F32, &PIPELINED_128X64_TURNED_TURNED_F32, &PIPELINED_128X64_ANY_ANY_F32, &PIPELINED_64X64_PACKS_ANY_F32, &PIPELINED_64X64_ANY_PACKS_F32, &PIPELINED_64X64_ANY_ANY_F32, &PIPELINED_32X32_PACKS_ANY_F32, &PIPELINED_32X32_ANY_PACKS_F32, &PIPELINED_32X32_TURNED_TURNED_F32, &PIPELINED_32X32_ANY_ANY_F32, &PIPELINED_64X16_ANY_ANY_F32, &PIPELINED_16X64_ANY_ANY_F32, &PIPELINED_16X16_ANY_ANY_F32];
}
pub mod small {
    use glass_core::backend::{self as core, ParamType::*};
    pub const CACHE_LINE: u32 = 128;
    pub const DENSE: u32 = 4;
    pub const ELEMENTS: u32 = 3;
    pub const FLAT: u32 = 0;
    pub const LONG: u32 = 5;
    pub const NARROW_SIDE: u32 = 4;
    pub const PACKS: u32 = 2;
    pub const PADDED: u32 = 1;
    pub const WIDE_SIDE: u32 = 6;
    static SMALL_CHAINS_F32_SM_60_PTX: core::Module = core::Module { name: "l3/small/small_chains_f32.sm_60.ptx", target: 60, ptx: include_str!("l3/small/small_chains_f32.sm_60.ptx") };
    static SMALL_CHAINS_F32_SM_80_PTX: core::Module = core::Module { name: "l3/small/small_chains_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/small/small_chains_f32.sm_80.ptx") };
    static SMALL_CHAINS_F64_SM_60_PTX: core::Module = core::Module { name: "l3/small/small_chains_f64.sm_60.ptx", target: 60, ptx: include_str!("l3/small/small_chains_f64.sm_60.ptx") };
    static SMALL_CHAINS_F64_SM_80_PTX: core::Module = core::Module { name: "l3/small/small_chains_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/small/small_chains_f64.sm_80.ptx") };
    static SMALL_F32_SM_60_PTX: core::Module = core::Module { name: "l3/small/small_f32.sm_60.ptx", target: 60, ptx: include_str!("l3/small/small_f32.sm_60.ptx") };
    static SMALL_F32_SM_80_PTX: core::Module = core::Module { name: "l3/small/small_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/small/small_f32.sm_80.ptx") };
    static SMALL_F64_SM_60_PTX: core::Module = core::Module { name: "l3/small/small_f64.sm_60.ptx", target: 60, ptx: include_str!("l3/small/small_f64.sm_60.ptx") };
    static SMALL_F64_SM_80_PTX: core::Module = core::Module { name: "l3/small/small_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/small/small_f64.sm_80.ptx") };
    static SMALL_INDEXED_F32_SM_60_PTX: core::Module = core::Module { name: "l3/small/small_indexed_f32.sm_60.ptx", target: 60, ptx: include_str!("l3/small/small_indexed_f32.sm_60.ptx") };
    static SMALL_INDEXED_F32_SM_80_PTX: core::Module = core::Module { name: "l3/small/small_indexed_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/small/small_indexed_f32.sm_80.ptx") };
    static SMALL_INDEXED_F64_SM_60_PTX: core::Module = core::Module { name: "l3/small/small_indexed_f64.sm_60.ptx", target: 60, ptx: include_str!("l3/small/small_indexed_f64.sm_60.ptx") };
    static SMALL_INDEXED_F64_SM_80_PTX: core::Module = core::Module { name: "l3/small/small_indexed_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/small/small_indexed_f64.sm_80.ptx") };
    static SMALL_WIDE_F32_SM_60_PTX: core::Module = core::Module { name: "l3/small/small_wide_f32.sm_60.ptx", target: 60, ptx: include_str!("l3/small/small_wide_f32.sm_60.ptx") };
    static SMALL_WIDE_F32_SM_80_PTX: core::Module = core::Module { name: "l3/small/small_wide_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/small/small_wide_f32.sm_80.ptx") };
    static SMALL_WIDE_F64_SM_60_PTX: core::Module = core::Module { name: "l3/small/small_wide_f64.sm_60.ptx", target: 60, ptx: include_str!("l3/small/small_wide_f64.sm_60.ptx") };
    static SMALL_WIDE_F64_SM_80_PTX: core::Module = core::Module { name: "l3/small/small_wide_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/small/small_wide_f64.sm_80.ptx") };
    pub static SMALL_F32: core::Kernel = core::Kernel { symbol: "small_f32", modules: &[&SMALL_F32_SM_80_PTX, &SMALL_F32_SM_60_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 280, align: 8 }, F32, F32], threads: 256, resident: 4, shared_bytes: 98304, tile: [0, 0] };
    pub static SMALL_WIDE_F32: core::Kernel = core::Kernel { symbol: "small_wide_f32", modules: &[&SMALL_WIDE_F32_SM_80_PTX, &SMALL_WIDE_F32_SM_60_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 280, align: 8 }, F32, F32], threads: 256, resident: 2, shared_bytes: 98304, tile: [0, 0] };
    pub static SMALL_INDEXED_F32: core::Kernel = core::Kernel { symbol: "small_indexed_f32", modules: &[&SMALL_INDEXED_F32_SM_80_PTX, &SMALL_INDEXED_F32_SM_60_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 280, align: 8 }, Bytes { size: 12, align: 4 }, F32, F32], threads: 256, resident: 3, shared_bytes: 98304, tile: [0, 0] };
    pub static SMALL_CHAINS_F32: core::Kernel = core::Kernel { symbol: "small_chains_f32", modules: &[&SMALL_CHAINS_F32_SM_80_PTX, &SMALL_CHAINS_F32_SM_60_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 280, align: 8 }, Bytes { size: 12, align: 4 }], threads: 256, resident: 3, shared_bytes: 98304, tile: [0, 0] };
    pub static SMALL_F64: core::Kernel = core::Kernel { symbol: "small_f64", modules: &[&SMALL_F64_SM_80_PTX, &SMALL_F64_SM_60_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 280, align: 8 }, F64, F64], threads: 256, resident: 3, shared_bytes: 98304, tile: [0, 0] };
    pub static SMALL_WIDE_F64: core::Kernel = core::Kernel { symbol: "small_wide_f64", modules: &[&SMALL_WIDE_F64_SM_80_PTX, &SMALL_WIDE_F64_SM_60_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 280, align: 8 }, F64, F64], threads: 256, resident: 1, shared_bytes: 98304, tile: [0, 0] };
    pub static SMALL_INDEXED_F64: core::Kernel = core::Kernel { symbol: "small_indexed_f64", modules: &[&SMALL_INDEXED_F64_SM_80_PTX, &SMALL_INDEXED_F64_SM_60_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 280, align: 8 }, Bytes { size: 12, align: 4 }, F64, F64], threads: 256, resident: 2, shared_bytes: 98304, tile: [0, 0] };
    pub static SMALL_CHAINS_F64: core::Kernel = core::Kernel { symbol: "small_chains_f64", modules: &[&SMALL_CHAINS_F64_SM_80_PTX, &SMALL_CHAINS_F64_SM_60_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 280, align: 8 }, Bytes { size: 12, align: 4 }], threads: 256, resident: 2, shared_bytes: 98304, tile: [0, 0] };
    pub const SMALL: core::Pair = core::Pair(&SMALL_F32, &SMALL_F64);
    pub const SMALL_WIDE: core::Pair = core::Pair(&SMALL_WIDE_F32, &SMALL_WIDE_F64);
    pub const SMALL_INDEXED: core::Pair = core::Pair(&SMALL_INDEXED_F32, &SMALL_INDEXED_F64);
    pub const SMALL_CHAINS: core::Pair = core::Pair(&SMALL_CHAINS_F32, &SMALL_CHAINS_F64);
    pub const ALL: &[&core::Kernel] = &[&SMALL_F32, &SMALL_WIDE_F32, &SMALL_INDEXED_F32, &SMALL_CHAINS_F32, &SMALL_F64, &SMALL_WIDE_F64, &SMALL_INDEXED_F64, &SMALL_CHAINS_F64];
}
pub mod solve {
    use glass_core::backend::{self as core, ParamType::*};
    pub const FACTORS: u32 = 2;
    pub const FORWARD_ONLY: u32 = 8;
    pub const INVERTS: u32 = 16;
    pub const PACK_BYTES: u32 = 16;
    pub const QUAD: u32 = 4;
    pub const TRIANGLE: u32 = 1;
    pub const UNIT: u32 = 4;
    static CHOLESKY_F32_SM_60_PTX: core::Module = core::Module { name: "l3/solve/cholesky_f32.sm_60.ptx", target: 60, ptx: include_str!("l3/solve/cholesky_f32.sm_60.ptx") };
    static CHOLESKY_F32_SM_80_PTX: core::Module = core::Module { name: "l3/solve/cholesky_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/solve/cholesky_f32.sm_80.ptx") };
    static CHOLESKY_F64_SM_60_PTX: core::Module = core::Module { name: "l3/solve/cholesky_f64.sm_60.ptx", target: 60, ptx: include_str!("l3/solve/cholesky_f64.sm_60.ptx") };
    static CHOLESKY_F64_SM_80_PTX: core::Module = core::Module { name: "l3/solve/cholesky_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/solve/cholesky_f64.sm_80.ptx") };
    static LU_F32_SM_60_PTX: core::Module = core::Module { name: "l3/solve/lu_f32.sm_60.ptx", target: 60, ptx: include_str!("l3/solve/lu_f32.sm_60.ptx") };
    static LU_F32_SM_80_PTX: core::Module = core::Module { name: "l3/solve/lu_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/solve/lu_f32.sm_80.ptx") };
    static LU_F64_SM_60_PTX: core::Module = core::Module { name: "l3/solve/lu_f64.sm_60.ptx", target: 60, ptx: include_str!("l3/solve/lu_f64.sm_60.ptx") };
    static LU_F64_SM_80_PTX: core::Module = core::Module { name: "l3/solve/lu_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/solve/lu_f64.sm_80.ptx") };
    static TRIANGULAR_F32_SM_60_PTX: core::Module = core::Module { name: "l3/solve/triangular_f32.sm_60.ptx", target: 60, ptx: include_str!("l3/solve/triangular_f32.sm_60.ptx") };
    static TRIANGULAR_F32_SM_80_PTX: core::Module = core::Module { name: "l3/solve/triangular_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/solve/triangular_f32.sm_80.ptx") };
    static TRIANGULAR_F64_SM_60_PTX: core::Module = core::Module { name: "l3/solve/triangular_f64.sm_60.ptx", target: 60, ptx: include_str!("l3/solve/triangular_f64.sm_60.ptx") };
    static TRIANGULAR_F64_SM_80_PTX: core::Module = core::Module { name: "l3/solve/triangular_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/solve/triangular_f64.sm_80.ptx") };
    pub static TRIANGULAR_F32: core::Kernel = core::Kernel { symbol: "triangular_f32", modules: &[&TRIANGULAR_F32_SM_80_PTX, &TRIANGULAR_F32_SM_60_PTX], params: &[Bytes { size: 344, align: 8 }], threads: 128, resident: 8, shared_bytes: 98304, tile: [0, 0] };
    pub static CHOLESKY_F32: core::Kernel = core::Kernel { symbol: "cholesky_f32", modules: &[&CHOLESKY_F32_SM_80_PTX, &CHOLESKY_F32_SM_60_PTX], params: &[Bytes { size: 344, align: 8 }], threads: 128, resident: 8, shared_bytes: 98304, tile: [0, 0] };
    pub static LU_F32: core::Kernel = core::Kernel { symbol: "lu_f32", modules: &[&LU_F32_SM_80_PTX, &LU_F32_SM_60_PTX], params: &[Bytes { size: 344, align: 8 }], threads: 128, resident: 8, shared_bytes: 98304, tile: [0, 0] };
    pub static TRIANGULAR_F64: core::Kernel = core::Kernel { symbol: "triangular_f64", modules: &[&TRIANGULAR_F64_SM_80_PTX, &TRIANGULAR_F64_SM_60_PTX], params: &[Bytes { size: 344, align: 8 }], threads: 128, resident: 4, shared_bytes: 98304, tile: [0, 0] };
    pub static CHOLESKY_F64: core::Kernel = core::Kernel { symbol: "cholesky_f64", modules: &[&CHOLESKY_F64_SM_80_PTX, &CHOLESKY_F64_SM_60_PTX], params: &[Bytes { size: 344, align: 8 }], threads: 128, resident: 4, shared_bytes: 98304, tile: [0, 0] };
    pub static LU_F64: core::Kernel = core::Kernel { symbol: "lu_f64", modules: &[&LU_F64_SM_80_PTX, &LU_F64_SM_60_PTX], params: &[Bytes { size: 344, align: 8 }], threads: 128, resident: 4, shared_bytes: 98304, tile: [0, 0] };
    pub const TRIANGULAR: core::Pair = core::Pair(&TRIANGULAR_F32, &TRIANGULAR_F64);
    pub const CHOLESKY: core::Pair = core::Pair(&CHOLESKY_F32, &CHOLESKY_F64);
    pub const LU: core::Pair = core::Pair(&LU_F32, &LU_F64);
    pub const ALL: &[&core::Kernel] = &[&TRIANGULAR_F32, &CHOLESKY_F32, &LU_F32, &TRIANGULAR_F64, &CHOLESKY_F64, &LU_F64];
}
pub mod solve_large {
    use glass_core::backend::{self as core, ParamType::*};
    static SOLVE_LARGE_F32_SM_60_PTX: core::Module = core::Module { name: "l3/solve_large/solve_large_f32.sm_60.ptx", target: 60, ptx: include_str!("l3/solve_large/solve_large_f32.sm_60.ptx") };
    static SOLVE_LARGE_F64_SM_60_PTX: core::Module = core::Module { name: "l3/solve_large/solve_large_f64.sm_60.ptx", target: 60, ptx: include_str!("l3/solve_large/solve_large_f64.sm_60.ptx") };
    pub static SOLVE_LARGE_F32: core::Kernel = core::Kernel { symbol: "solve_large_f32", modules: &[&SOLVE_LARGE_F32_SM_60_PTX], params: &[Bytes { size: 344, align: 8 }, U64], threads: 256, resident: 1, shared_bytes: 0, tile: [0, 0] };
    pub static SOLVE_LARGE_F64: core::Kernel = core::Kernel { symbol: "solve_large_f64", modules: &[&SOLVE_LARGE_F64_SM_60_PTX], params: &[Bytes { size: 344, align: 8 }, U64], threads: 256, resident: 1, shared_bytes: 0, tile: [0, 0] };
    pub const SOLVE_LARGE: core::Pair = core::Pair(&SOLVE_LARGE_F32, &SOLVE_LARGE_F64);
    pub const ALL: &[&core::Kernel] = &[&SOLVE_LARGE_F32, &SOLVE_LARGE_F64];
}
pub mod tensor {
    use glass_core::backend::{self as core, ParamType::*};
    static TENSOR_16X16_F64_SM_80_PTX: core::Module = core::Module { name: "l3/tensor/tensor_16x16_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/tensor/tensor_16x16_f64.sm_80.ptx") };
    static TENSOR_16X16_F64_SM_90_PTX: core::Module = core::Module { name: "l3/tensor/tensor_16x16_f64.sm_90.ptx", target: 90, ptx: include_str!("l3/tensor/tensor_16x16_f64.sm_90.ptx") };
    static TENSOR_16X64_F64_SM_80_PTX: core::Module = core::Module { name: "l3/tensor/tensor_16x64_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/tensor/tensor_16x64_f64.sm_80.ptx") };
    static TENSOR_16X64_F64_SM_90_PTX: core::Module = core::Module { name: "l3/tensor/tensor_16x64_f64.sm_90.ptx", target: 90, ptx: include_str!("l3/tensor/tensor_16x64_f64.sm_90.ptx") };
    static TENSOR_32X128_F64_SM_80_PTX: core::Module = core::Module { name: "l3/tensor/tensor_32x128_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/tensor/tensor_32x128_f64.sm_80.ptx") };
    static TENSOR_32X128_F64_SM_90_PTX: core::Module = core::Module { name: "l3/tensor/tensor_32x128_f64.sm_90.ptx", target: 90, ptx: include_str!("l3/tensor/tensor_32x128_f64.sm_90.ptx") };
    static TENSOR_32X32_F64_SM_80_PTX: core::Module = core::Module { name: "l3/tensor/tensor_32x32_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/tensor/tensor_32x32_f64.sm_80.ptx") };
    static TENSOR_32X32_F64_SM_90_PTX: core::Module = core::Module { name: "l3/tensor/tensor_32x32_f64.sm_90.ptx", target: 90, ptx: include_str!("l3/tensor/tensor_32x32_f64.sm_90.ptx") };
    static TENSOR_32X64_F64_SM_80_PTX: core::Module = core::Module { name: "l3/tensor/tensor_32x64_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/tensor/tensor_32x64_f64.sm_80.ptx") };
    static TENSOR_32X64_F64_SM_90_PTX: core::Module = core::Module { name: "l3/tensor/tensor_32x64_f64.sm_90.ptx", target: 90, ptx: include_str!("l3/tensor/tensor_32x64_f64.sm_90.ptx") };
    static TENSOR_64X128_F64_SM_80_PTX: core::Module = core::Module { name: "l3/tensor/tensor_64x128_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/tensor/tensor_64x128_f64.sm_80.ptx") };
    static TENSOR_64X128_F64_SM_90_PTX: core::Module = core::Module { name: "l3/tensor/tensor_64x128_f64.sm_90.ptx", target: 90, ptx: include_str!("l3/tensor/tensor_64x128_f64.sm_90.ptx") };
    static TENSOR_64X16_F64_SM_80_PTX: core::Module = core::Module { name: "l3/tensor/tensor_64x16_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/tensor/tensor_64x16_f64.sm_80.ptx") };
    static TENSOR_64X16_F64_SM_90_PTX: core::Module = core::Module { name: "l3/tensor/tensor_64x16_f64.sm_90.ptx", target: 90, ptx: include_str!("l3/tensor/tensor_64x16_f64.sm_90.ptx") };
    static TENSOR_64X64_F64_SM_80_PTX: core::Module = core::Module { name: "l3/tensor/tensor_64x64_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/tensor/tensor_64x64_f64.sm_80.ptx") };
    static TENSOR_64X64_F64_SM_90_PTX: core::Module = core::Module { name: "l3/tensor/tensor_64x64_f64.sm_90.ptx", target: 90, ptx: include_str!("l3/tensor/tensor_64x64_f64.sm_90.ptx") };
    pub static TENSOR_64X128_F64: core::Kernel = core::Kernel { symbol: "tensor_64x128_f64", modules: &[&TENSOR_64X128_F64_SM_90_PTX, &TENSOR_64X128_F64_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F64, F64], threads: 128, resident: 2, shared_bytes: 98304, tile: [64, 128] };
    pub static TENSOR_64X64_F64: core::Kernel = core::Kernel { symbol: "tensor_64x64_f64", modules: &[&TENSOR_64X64_F64_SM_90_PTX, &TENSOR_64X64_F64_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F64, F64], threads: 128, resident: 3, shared_bytes: 65536, tile: [64, 64] };
    pub static TENSOR_32X64_F64: core::Kernel = core::Kernel { symbol: "tensor_32x64_f64", modules: &[&TENSOR_32X64_F64_SM_90_PTX, &TENSOR_32X64_F64_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F64, F64], threads: 128, resident: 3, shared_bytes: 49152, tile: [32, 64] };
    pub static TENSOR_32X128_F64: core::Kernel = core::Kernel { symbol: "tensor_32x128_f64", modules: &[&TENSOR_32X128_F64_SM_90_PTX, &TENSOR_32X128_F64_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F64, F64], threads: 128, resident: 3, shared_bytes: 61440, tile: [32, 128] };
    pub static TENSOR_32X32_F64: core::Kernel = core::Kernel { symbol: "tensor_32x32_f64", modules: &[&TENSOR_32X32_F64_SM_90_PTX, &TENSOR_32X32_F64_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F64, F64], threads: 128, resident: 4, shared_bytes: 49152, tile: [32, 32] };
    pub static TENSOR_64X16_F64: core::Kernel = core::Kernel { symbol: "tensor_64x16_f64", modules: &[&TENSOR_64X16_F64_SM_90_PTX, &TENSOR_64X16_F64_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F64, F64], threads: 128, resident: 4, shared_bytes: 51200, tile: [64, 16] };
    pub static TENSOR_16X64_F64: core::Kernel = core::Kernel { symbol: "tensor_16x64_f64", modules: &[&TENSOR_16X64_F64_SM_90_PTX, &TENSOR_16X64_F64_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F64, F64], threads: 128, resident: 4, shared_bytes: 51200, tile: [16, 64] };
    pub static TENSOR_16X16_F64: core::Kernel = core::Kernel { symbol: "tensor_16x16_f64", modules: &[&TENSOR_16X16_F64_SM_90_PTX, &TENSOR_16X16_F64_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F64, F64], threads: 64, resident: 8, shared_bytes: 24576, tile: [16, 16] };
    pub const ALL: &[&core::Kernel] = &[&TENSOR_64X128_F64, &TENSOR_64X64_F64, &TENSOR_32X64_F64, &TENSOR_32X128_F64, &TENSOR_32X32_F64, &TENSOR_64X16_F64, &TENSOR_16X64_F64, &TENSOR_16X16_F64];
}
pub mod tensor_test {
    use glass_core::backend::{self as core, ParamType::*};
    static TENSOR_TEST_F64_SM_80_PTX: core::Module = core::Module { name: "l3/tensor_test/tensor_test_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/tensor_test/tensor_test_f64.sm_80.ptx") };
    static TENSOR_TEST_F64_SM_90_PTX: core::Module = core::Module { name: "l3/tensor_test/tensor_test_f64.sm_90.ptx", target: 90, ptx: include_str!("l3/tensor_test/tensor_test_f64.sm_90.ptx") };
    pub static TENSOR_TEST_F64: core::Kernel = core::Kernel { symbol: "tensor_test_f64", modules: &[&TENSOR_TEST_F64_SM_90_PTX, &TENSOR_TEST_F64_SM_80_PTX], params: &[U64], threads: 32, resident: 1, shared_bytes: 0, tile: [0, 0] };
    pub const ALL: &[&core::Kernel] = &[&TENSOR_TEST_F64];
}
pub mod thin {
    use glass_core::backend::{self as core, ParamType::*};
    static THIN_32X1_F32_SM_80_PTX: core::Module = core::Module { name: "l3/thin/thin_32x1_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/thin/thin_32x1_f32.sm_80.ptx") };
    static THIN_32X1_F64_SM_80_PTX: core::Module = core::Module { name: "l3/thin/thin_32x1_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/thin/thin_32x1_f64.sm_80.ptx") };
    static THIN_32X4_F32_SM_80_PTX: core::Module = core::Module { name: "l3/thin/thin_32x4_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/thin/thin_32x4_f32.sm_80.ptx") };
    static THIN_32X4_F64_SM_80_PTX: core::Module = core::Module { name: "l3/thin/thin_32x4_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/thin/thin_32x4_f64.sm_80.ptx") };
    static THIN_4X1_F32_SM_80_PTX: core::Module = core::Module { name: "l3/thin/thin_4x1_f32.sm_80.ptx", target: 80, ptx: include_str!("l3/thin/thin_4x1_f32.sm_80.ptx") };
    static THIN_4X1_F64_SM_80_PTX: core::Module = core::Module { name: "l3/thin/thin_4x1_f64.sm_80.ptx", target: 80, ptx: include_str!("l3/thin/thin_4x1_f64.sm_80.ptx") };
    pub static THIN_32X1_F32: core::Kernel = core::Kernel { symbol: "thin_32x1_f32", modules: &[&THIN_32X1_F32_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 32, resident: 8, shared_bytes: 19456, tile: [32, 1] };
    pub static THIN_32X4_F32: core::Kernel = core::Kernel { symbol: "thin_32x4_f32", modules: &[&THIN_32X4_F32_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 32, resident: 8, shared_bytes: 20992, tile: [32, 4] };
    pub static THIN_4X1_F32: core::Kernel = core::Kernel { symbol: "thin_4x1_f32", modules: &[&THIN_4X1_F32_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F32, F32], threads: 32, resident: 16, shared_bytes: 16896, tile: [4, 1] };
    pub static THIN_32X1_F64: core::Kernel = core::Kernel { symbol: "thin_32x1_f64", modules: &[&THIN_32X1_F64_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F64, F64], threads: 32, resident: 8, shared_bytes: 27264, tile: [32, 1] };
    pub static THIN_32X4_F64: core::Kernel = core::Kernel { symbol: "thin_32x4_f64", modules: &[&THIN_32X4_F64_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F64, F64], threads: 32, resident: 8, shared_bytes: 29568, tile: [32, 4] };
    pub static THIN_4X1_F64: core::Kernel = core::Kernel { symbol: "thin_4x1_f64", modules: &[&THIN_4X1_F64_SM_80_PTX], params: &[Bytes { size: 184, align: 8 }, Bytes { size: 56, align: 8 }, F64, F64], threads: 32, resident: 16, shared_bytes: 16896, tile: [4, 1] };
    pub const THIN_32X1: core::Pair = core::Pair(&THIN_32X1_F32, &THIN_32X1_F64);
    pub const THIN_32X4: core::Pair = core::Pair(&THIN_32X4_F32, &THIN_32X4_F64);
    pub const THIN_4X1: core::Pair = core::Pair(&THIN_4X1_F32, &THIN_4X1_F64);
    pub const ALL: &[&core::Kernel] = &[&THIN_32X1_F32, &THIN_32X4_F32, &THIN_4X1_F32, &THIN_32X1_F64, &THIN_32X4_F64, &THIN_4X1_F64];
}
pub const SOURCES: &[&[&glass_core::backend::Kernel]] = &[baseline::ALL, direct::ALL, elements::ALL, invert::ALL, pipelined::ALL, small::ALL, solve::ALL, solve_large::ALL, tensor::ALL, tensor_test::ALL, thin::ALL];
}
