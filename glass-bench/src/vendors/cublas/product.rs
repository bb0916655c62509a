//! cuBLAS's products.

use std::ffi::{c_int as Int, c_longlong as Stride, c_void};

use anyhow::Result;
use glass_peers::Order;

use super::library::{RawHandle as Handle, Status};
use super::plan::{Batching, ProductCall, Routine};
use super::{Cublas, CublasElement};
use crate::gpu::Call;
use crate::gpu::harness::pointer_table;

/// A `cublasOperation_t`: 1 transposes.
type Op = Int;
/// A matrix or a vector on the device, or a table of them.
type At = u64;

#[rustfmt::skip]
mod signature {
    use super::{At, Handle, Int, Op, Status, Stride};

    pub type Gemm<T> = unsafe extern "C" fn(
        Handle, Op, Op, Int, Int, Int, &T, At, Int, At, Int, &T, At, Int) -> Status;
    pub type GemmStrided<T> = unsafe extern "C" fn(
        Handle, Op, Op, Int, Int, Int, &T, At, Int, Stride, At, Int, Stride, &T, At, Int, Stride, Int) -> Status;
    pub type GemmPointers<T> = unsafe extern "C" fn(
        Handle, Op, Op, Int, Int, Int, &T, At, Int, At, Int, &T, At, Int, Int) -> Status;
    pub type Gemv<T> = unsafe extern "C" fn(
        Handle, Op, Int, Int, &T, At, Int, At, Int, &T, At, Int) -> Status;
    pub type GemvStrided<T> = unsafe extern "C" fn(
        Handle, Op, Int, Int, &T, At, Int, Stride, At, Int, Stride, &T, At, Int, Stride, Int) -> Status;
    pub type GemvPointers<T> = unsafe extern "C" fn(
        Handle, Op, Int, Int, &T, At, Int, At, Int, &T, At, Int, Int) -> Status;
}

impl Cublas<'_> {
    /// Whether this version has the function, as early ones lack a batched `gemv`, and the sizes fit it.
    pub(super) fn offers<T: CublasElement>(&self, plan: &ProductCall) -> bool {
        let sizes = [plan.dims.m, plan.dims.n, plan.dims.k, plan.count];
        // SAFETY: any symbol is an address, and this one is not used.
        let symbol = unsafe { self.function::<T, *const c_void>(plan.symbol()) };
        symbol.is_ok() && sizes.into_iter().all(|size| Int::try_from(size).is_ok())
    }

    /// Tables of pointers are built here, outside the timing.
    ///
    /// # Safety
    /// `operands` hold the plan's A, B and C, for as long as the call is used.
    pub(super) unsafe fn product<T: CublasElement>(
        &self,
        plan: ProductCall,
        operands: [*mut T; 3],
    ) -> Result<Call<'_>> {
        use signature::{Gemm, GemmPointers, GemmStrided, Gemv, GemvPointers, GemvStrided};
        let [left, right] = plan.factors;
        let members = [
            (operands[left.operand], left.stride, left.step),
            (operands[right.operand], right.stride, right.step),
            (operands[2], plan.dims.lens()[2], 1),
        ];
        let (mut addresses, mut tables) = (members.map(|member| member.0 as At), Vec::new());
        if plan.batching == Batching::Pointers {
            for (address, (first, stride, step)) in addresses.iter_mut().zip(members) {
                let table = pointer_table(self.stream, first, stride, plan.count, step)?;
                *address = self.stream.kernel_arg(&table)?.address();
                tables.push(table);
            }
        }
        let ([a, b, c], [sa, sb, sc]) = (addresses, members.map(|member| member.1 as Stride));
        let [m, n, k, count] =
            [plan.dims.m, plan.dims.n, plan.dims.k, plan.count].map(Int::try_from);
        let (m, n, k, count) = (m?, n?, k?, count?);
        // How to take a factor, and the rows and columns that it has in memory.
        let stored = |order, rows, cols| match order {
            Order::Col => (0, rows, cols),
            Order::Row => (1, cols, rows),
        };
        let ((op_a, lda, cols), (op_b, ldb, _)) =
            (stored(left.order, m, k), stored(right.order, k, n));
        let (h, name, one, zero) = (self.updates.raw, plan.symbol(), T::one(), T::zero());

        // SAFETY: each type is the signature of the plan's symbol. The caller vouches for the
        // operands, and the returned call owns the tables.
        #[rustfmt::skip]
        let queue: Box<dyn Fn() -> Status> = unsafe {
            match (plan.routine, plan.batching) {
                (Routine::Gemm, Batching::Single | Batching::Wide) => {
                    let f = self.function::<T, Gemm<T>>(name)?;
                    Box::new(move || f(h, op_a, op_b, m, n, k, &one, a, lda, b, ldb, &zero, c, m))
                }
                (Routine::Gemm, Batching::Strided) => {
                    let f = self.function::<T, GemmStrided<T>>(name)?;
                    Box::new(move || f(h, op_a, op_b, m, n, k, &one, a, lda, sa, b, ldb, sb, &zero, c, m, sc, count))
                }
                (Routine::Gemm, Batching::Pointers) => {
                    let f = self.function::<T, GemmPointers<T>>(name)?;
                    Box::new(move || f(h, op_a, op_b, m, n, k, &one, a, lda, b, ldb, &zero, c, m, count))
                }
                (Routine::Gemv, Batching::Single | Batching::Wide) => {
                    let f = self.function::<T, Gemv<T>>(name)?;
                    Box::new(move || f(h, op_a, lda, cols, &one, a, lda, b, 1, &zero, c, 1))
                }
                (Routine::Gemv, Batching::Strided) => {
                    let f = self.function::<T, GemvStrided<T>>(name)?;
                    Box::new(move || f(h, op_a, lda, cols, &one, a, lda, sa, b, 1, sb, &zero, c, 1, sc, count))
                }
                (Routine::Gemv, Batching::Pointers) => {
                    let f = self.function::<T, GemvPointers<T>>(name)?;
                    Box::new(move || f(h, op_a, lda, cols, &one, a, lda, b, 1, &zero, c, 1, count))
                }
            }
        };
        Ok(Box::new(move || {
            let _kept = &tables;
            queue().result()
        }))
    }
}
