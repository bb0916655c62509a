// The whole device header of GLASS-rs: products, solvers and reductions to call from inside a kernel.
//
// It is C++17 and needs no other include. Its results have the bits of the library's host calls,
// under any compiler flags. The documentation of the glass-ptx crate is its manual.
#ifndef GLASS_CUH
#define GLASS_CUH

#ifndef GLASS_FUSED_CHOLESKY_CUH
#include "fused_cholesky.cuh"
#endif
#ifndef GLASS_FUSED_GEMM_CUH
#include "fused_gemm.cuh"
#endif
#ifndef GLASS_FUSED_LU_CUH
#include "fused_lu.cuh"
#endif
#ifndef GLASS_FUSED_REDUCTIONS_CUH
#include "fused_reductions.cuh"
#endif
#ifndef GLASS_GEMM_BATCHED_CUH
#include "gemm_batched.cuh"
#endif
#ifndef GLASS_GEMM_BATCHED_1D_CUH
#include "gemm_batched_1d.cuh"
#endif
#ifndef GLASS_GEMM_BATCHED_INDEXED_CUH
#include "gemm_batched_indexed.cuh"
#endif

#endif
