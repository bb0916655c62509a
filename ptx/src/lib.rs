//! The CUDA device header of GLASS-rs, and the library's prebuilt PTX.
//!
//! The header lets your own kernel multiply, factor and solve small matrices and reduce vectors, with
//! the same bits as the host calls, even under `--use_fast_math`. It is C++17, needs no other include, and
//! compiles with NVRTC 11.8 and 12.x for `compute_60` and later.
//!
//! # Getting it to the compiler
//!
//! At run time, put [`HEADER`] before your source. In a build script, pass [`INCLUDE_DIR`] to `-I`
//! and write `#include <glass/glass.cuh>`.
//!
//! ```
//! let kernel = r#"
//!     // Each block applies one transform to 8 others. Launch it with 128 threads.
//!     extern "C" __global__ void transform(const float* a, const float* b, float* c) {
//!         const size_t first = blockIdx.x * size_t(8 * 16);
//!         glass::nvidia::gemm_strided_batched_1d<float, 4, 4, 4, 8, 16>(
//!             1, a, b + first, 0, c + first);
//!     }"#;
//! let source = [glass_ptx::HEADER, kernel].concat(); // compile with --std=c++17
//! ```
//!
//! The `panda_kernel` example of `glass-l3` runs such a kernel on the library's stream and buffers.
//!
//! # Conventions
//!
//! Each product is `C = alpha*A*B + beta*C` in `T`, which is `float` or `double`. A is `M`x`K`, B
//! is `K`x`N` and C is `M`x`N`, each packed, in global or shared memory. No C may overlap an A, a B
//! or another C, except by index. C is not read if `beta` is 0, nor A and B if `alpha` or `K` is 0.
//!
//! | Parameter | Meaning | Default |
//! |---|---|---|
//! | `BATCH` | products per block | |
//! | `TC` | threads per product: any number from 1 | |
//! | `LA`, `LB`, `LC` | `layout::col_major` or `layout::row_major` | `col_major` |
//! | `B_STRIDE`, `C_STRIDE` | elements from one matrix to the next | `K*N`, `M*N` |
//! | `TRAILING_SYNC` | end with a block barrier, which surplus threads reach too | `true` |
//!
//! No call begins with a barrier: if the block has just written an operand, synchronise first.
//!
//! **Porting from older GLASS.** These sizes follow BLAS and today's GLASS for CUDA C++. Older
//! GLASS made `N` the inner size, with strides `N*K` and `M*K`. To port such a call, swap `N` and
//! `K`: a 3x7 A times a 7x5 B is `<T, 3, 5, 7, ...>` here, with strides 35 and 15, and was
//! `<T, 3, 7, 5, ...>`.
//!
//! # For a 1D block
//!
//! ```cpp
//! using namespace glass::nvidia;
//! gemm_batched_1d<T, M, N, K, BATCH, TC, LA, LB, LC, TRAILING_SYNC>(alpha, A, B, beta, C);
//! gemm_strided_batched_1d<T, M, N, K, BATCH, TC, B_STRIDE, C_STRIDE, LA, LB, LC, TRAILING_SYNC>(
//!     alpha, A, B, beta, C);
//! gemm_batched_1d_threads<T, M, N, K, BATCH, TC>();    // constexpr: TC * BATCH
//! gemm_batched_1d_smem_size<T, M, N, K, BATCH, TC>();  // constexpr: 0
//! ```
//!
//! The first takes arrays of `BATCH` pointers. The second takes one A for all, and the first B and
//! C. Product `threadIdx.x / TC` goes to a group of `TC` threads, which must all make the same
//! call; threads past `TC * BATCH` do no work. Neither uses shared memory.
//!
//! Small products load least when `TC` is a multiple of C's contiguous dimension: each thread
//! then keeps to one row of A, or one column of B.
//!
//! # For a 2D block
//!
//! ```cpp
//! gemm_batched<T, M, N, K, BATCH, TC, LA, LB, LC, TRAILING_SYNC>(alpha, A, B, beta, C, smem);
//! gemm_batched_threads<T, M, N, K, BATCH, TC>();    // constexpr: TC * BATCH
//! gemm_batched_smem_size<T, M, N, K, BATCH, TC>();  // constexpr: the bytes of smem
//! ```
//!
//! This is for sizes from about 16 up, and takes arrays of pointers. The block is at least `TC` by
//! `BATCH`, and product `threadIdx.y` is staged through `smem`, which is shared memory aligned for
//! `T`. There are barriers inside, so every thread of the block must make the call.
//!
//! # By index
//!
//! ```cpp
//! glass::gemm_batched_indexed<T, M, N, K, TRANSPOSE_A, TRANSPOSE_B, ATOMIC_C, TRAILING_SYNC>(
//!     count, a_index, b_index, c_index, alpha, A, B, beta, C);
//! glass::gemm_batched_indexed_distinct<T, M, N, K, TRANSPOSE_A, TRANSPOSE_B, TRAILING_SYNC>(
//!     count, a_index, b_index, c_index, alpha, A, B, beta, C);
//! ```
//!
//! Product `i` multiplies matrices `a_index[i]` and `b_index[i]` of the pools A and B into matrix
//! `c_index[i]` of C. Pools are packed and column-major; with `TRANSPOSE_A`, A's holds `K`x`M`
//! matrices, and with `TRANSPOSE_B`, B's holds `N`x`K`. The whole block, of any shape, strides over
//! the `count * M * N` outputs. The three flags default to `false`.
//!
//! Products that name one output apply in list order, the first with `beta` and the rest with 1, as in
//! the host call. To find them, each thread reads `c_index` once if it is sorted, and otherwise once more
//! for each of its elements, which is slow for a long list. If you know that no output is named twice,
//! `gemm_batched_indexed_distinct` gives the same bits with no search; a repeat there is a race.
//!
//! With `ATOMIC_C`, `alpha*A*B` is added into C atomically
//! and `beta` is ignored. The order of those additions varies, and a GPU may flush subnormals in
//! them: this is the one opt-out from the library's bits.
//!
//! # For a fused solver
//!
//! The calls of `glass::fused` work on one problem. Their first argument is the group of threads that
//! makes the call together, with the same arguments.
//!
//! | Group | Is | Operands are in |
//! |---|---|---|
//! | `one_thread{}` | the caller alone; every loop is unrolled | its own arrays, which stay in registers; shared or global memory |
//! | `warp_group<LANES>{}` | an aligned run of 1, 2, 4, 8, 16 or 32 lanes; 32 by default | shared or global memory |
//! | `block_group<THREADS>{}` | a whole block of exactly that many threads | shared or global memory |
//!
//! ```cpp
//! using namespace glass::fused;
//! gemm<T, M, N, K, LA, LB, LC>(group, alpha, A, B, beta, C);
//! gemv<T, M, N, LA>(group, alpha, A, x, beta, y);                   // A is M x N
//!
//! status = potrf<T, N, LA>(group, A);                               // A is N x N, and B is N x NRHS
//! potrs<T, N, NRHS, LA, LB>(group, L, B);
//! status = posv<T, N, NRHS, LA, LB>(group, A, B);
//! trsm<T, N, NRHS, triangle::lower, LA, LB>(group, A, B);           // upper, unit_lower, unit_upper
//! status = getrf<T, N, LA>(group, A, pivots);                       // unsigned pivots[N]
//! getrs<T, N, NRHS, LA, LB>(group, LU, pivots, B);
//! getrs_transposed<T, N, NRHS, LA, LB>(group, LU, pivots, B);       // solves with the transpose of A
//! status = gesv<T, N, NRHS, LA, LB>(group, A, pivots, B);
//! status = inv<T, N, LA, LOUT>(group, A, pivots, out);              // A becomes its factors
//!
//! value = sum(group, n, x, incx);                                   // element i is x[i * incx]
//! value = dot(group, n, x, y, incx, incy);
//! value = nrm2(group, n, x, incx);
//! ```
//!
//! - Matrices are packed. Layouts default to `layout::col_major`, and `layout::row_major` reads the same
//!   memory as the transpose. Strides default to 1.
//! - Statuses, pivots and failures are those of the host's solvers. Every thread gets the status or the value.
//! - Each call ends with `group.sync()`, and none begins with it. `group.rank()` counts the group's threads.
//! - A factorisation shares out rows and a solve shares out right-hand sides, so threads beyond those are idle.
//! - A reduction takes a whole warp or a block of whole warps, and a length at run time. In a block it
//!   uses one `T` of static shared memory for each warp.

/// The library's kernels. They may change in any release.
#[cfg(feature = "catalogue")]
#[doc(hidden)]
pub mod catalogue {
    include!("../prebuilt/catalogue.rs");
}

/// The whole device header as one text, which opens no file.
pub const HEADER: &str = concat!(
    include_str!("../include/glass/arithmetic.cuh"),
    include_str!("../include/glass/product.cuh"),
    include_str!("../include/glass/staged_product.cuh"),
    include_str!("../include/glass/gemm_batched.cuh"),
    include_str!("../include/glass/gemm_batched_1d.cuh"),
    include_str!("../include/glass/gemm_batched_indexed.cuh"),
    include_str!("../include/glass/elimination.cuh"),
    include_str!("../include/glass/groups.cuh"),
    include_str!("../include/glass/fused_gemm.cuh"),
    include_str!("../include/glass/fused_trsm.cuh"),
    include_str!("../include/glass/fused_cholesky.cuh"),
    include_str!("../include/glass/fused_lu.cuh"),
    include_str!("../include/glass/fused_reductions.cuh"),
    include_str!("../include/glass/glass.cuh"),
);

/// The folder that holds `glass/glass.cuh`. It is a path on the machine that built this crate, so
/// it suits build scripts; a program that is shipped should use [`HEADER`].
pub const INCLUDE_DIR: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/include");

#[cfg(test)]
mod tests {
    use std::fs;

    use super::{HEADER, INCLUDE_DIR};

    #[test]
    fn the_text_holds_every_file_of_the_folder() {
        let files = fs::read_dir(format!("{INCLUDE_DIR}/glass")).unwrap();
        let texts = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap());
        let held = texts.inspect(|text| assert!(HEADER.contains(text), "{text}"));
        assert_eq!(held.map(|text| text.len()).sum::<usize>(), HEADER.len());
    }

    #[test]
    fn the_text_skips_each_of_its_includes() {
        for (place, _) in HEADER.match_indices("\n#include") {
            let (earlier, line_above) = HEADER[..place].rsplit_once('\n').unwrap();
            let guard = line_above.strip_prefix("#ifndef ").expect(line_above);
            assert!(earlier.contains(&format!("#define {guard}\n")), "{guard}");
        }
    }
}
