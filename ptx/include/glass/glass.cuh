// The whole device header of GLASS-rs: batched products to call from inside a kernel.
//
// It is C++17 and needs no other include. Its results have the bits of the library's host calls,
// under any compiler flags. The documentation of the glass-ptx crate is its manual.
#ifndef GLASS_CUH
#define GLASS_CUH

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
