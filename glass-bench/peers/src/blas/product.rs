//! Products, single and batched.

use std::ffi::c_int;

use super::entries::Entries;
use crate::addresses::{Address, Members, addresses};
use crate::number::Number;
use crate::peer::{repeat_update, thread_counts, threaded};
use crate::{BatchForm, Dims, Library, Order};

const COL_MAJOR: c_int = 102;
const AS_IS: c_int = 111;
const TRANSPOSED: c_int = 112;

type Int = c_int;
#[rustfmt::skip]
type Gemm<T> = unsafe extern "C" fn(
    Int, Int, Int, Int, Int, Int, T, Address<T>, Int, Address<T>, Int, T, Address<T>, Int,
);
#[rustfmt::skip]
type Gemv<T> = unsafe extern "C" fn(
    Int, Int, Int, Int, T, Address<T>, Int, Address<T>, Int, T, Address<T>, Int,
);
#[rustfmt::skip]
type GemmStrided<T> = unsafe extern "C" fn(
    Int, Int, Int, Int, Int, Int, T,
    Address<T>, Int, Int, Address<T>, Int, Int, T, Address<T>, Int, Int, Int,
);
#[rustfmt::skip]
type GemmGroups<T> = unsafe extern "C" fn(
    Int, &Int, &Int, &Int, &Int, &Int, &T,
    *const Address<T>, &Int, *const Address<T>, &Int, &T, *const Address<T>, &Int, Int, &Int,
);

fn sizes(dims: Dims) -> [Int; 3] {
    [dims.m, dims.n, dims.k].map(|size| size as Int)
}

/// The transpose flag and leading dimension of a packed operand.
fn layout(order: Order, rows: Int, cols: Int) -> (Int, Int) {
    match order {
        Order::Col => (AS_IS, rows),
        Order::Row => (TRANSPOSED, cols),
    }
}

/// `gemm` with everything but the addresses filled in.
///
/// # Safety
/// The result must be called only on packed matrices of these sizes.
unsafe fn gemm<T: Number>(
    entries: &Entries<T>,
    dims: Dims,
    [a_order, b_order]: [Order; 2],
) -> Option<impl Fn([Address<T>; 3]) + Copy + Send + Sync + use<T>> {
    // SAFETY: `Gemm` is the CBLAS signature.
    let gemm: Gemm<T> = unsafe { entries.function("cblas_?gemm") }?;
    let [m, n, k] = sizes(dims);
    let ((op_a, lda), (op_b, ldb)) = (layout(a_order, m, k), layout(b_order, k, n));
    let (one, zero) = (T::from(1.0), T::from(0.0));
    Some(move |[a, b, c]: [Address<T>; 3]| {
        // SAFETY: the caller vouches for the matrices' sizes.
        unsafe {
            gemm(
                COL_MAJOR, op_a, op_b, m, n, k, one, a, lda, b, ldb, zero, c, m,
            )
        }
    })
}

fn add_one_call<T: Number>(entries: &mut Entries<T>, name: &str, dims: Dims, orders: [Order; 2]) {
    // SAFETY: `Peer::bind` checks that the operands are as long as `dims` needs.
    if let Some(gemm) = unsafe { gemm(entries, dims, orders) } {
        entries.add(name, move |operands| {
            let matrices = addresses(operands);
            repeat_update(move || gemm(matrices))
        });
    }
}

pub(super) fn add_gemm<T: Number>(entries: &mut Entries<T>, dims: Dims, orders: [Order; 2]) {
    add_one_call(entries, "gemm", dims, orders);
    // SAFETY: `Gemv` is the CBLAS signature.
    let (1, Some(gemv)) = (dims.n, unsafe {
        entries.function::<Gemv<T>>("cblas_?gemv")
    }) else {
        return;
    };
    let [m, _, k] = sizes(dims);
    let (op, rows) = layout(orders[0], m, k);
    let cols = if op == AS_IS { k } else { m };
    entries.add("gemv", move |operands| {
        let [a, x, y] = addresses(operands);
        let (one, zero) = (T::from(1.0), T::from(0.0));
        // SAFETY: `Peer::bind` has checked that A has m * k elements, x has k and y has m.
        repeat_update(move || unsafe {
            gemv(COL_MAJOR, op, rows, cols, one, a, rows, x, 1, zero, y, 1)
        })
    });
}

pub(super) fn add_batch<T: Number>(
    entries: &mut Entries<T>,
    dims: Dims,
    form: BatchForm,
    count: usize,
) {
    if form == BatchForm::Shared {
        let wide = Dims {
            n: dims.n * count,
            ..dims
        };
        add_one_call(entries, "wide gemm", wide, [Order::Col; 2]);
    }
    match (entries.blas.library, form) {
        (Library::Mkl, BatchForm::List) => add_pointer_call(entries, dims, count),
        (Library::Mkl, _) => add_strided_call(entries, dims, form, count),
        _ => add_loop(entries, dims, form, count),
    }
}

fn add_loop<T: Number>(entries: &mut Entries<T>, dims: Dims, form: BatchForm, count: usize) {
    // SAFETY: `Members` yields packed matrices inside the operands that `Peer::bind` has checked.
    let Some(gemm) = (unsafe { gemm(entries, dims, [Order::Col; 2]) }) else {
        return;
    };
    for threads in thread_counts() {
        let peer = entries.peer(threaded("loop", threads), 1, move |operands| {
            let members = Members::new(operands, dims, form, count);
            repeat_update(move || members.for_each(threads, gemm))
        });
        entries.peers.push(peer.on_rayon(threads > 1));
    }
}

fn add_strided_call<T: Number>(
    entries: &mut Entries<T>,
    dims: Dims,
    form: BatchForm,
    count: usize,
) {
    // SAFETY: `GemmStrided` is the signature in mkl_cblas.h.
    let Some(gemm) = (unsafe { entries.function::<GemmStrided<T>>("cblas_?gemm_batch_strided") })
    else {
        return;
    };
    let [m, n, k] = sizes(dims);
    entries.add("strided batch", move |operands| {
        let members = Members::new(operands, dims, form, count);
        let ([a, b, c], [sa, sb, sc]) = (members.first, members.strides.map(|step| step as Int));
        let (one, zero, count) = (T::from(1.0), T::from(0.0), count as Int);
        // SAFETY: `Peer::bind` has checked that the operands hold `count` matrices at these strides.
        repeat_update(move || unsafe {
            gemm(
                COL_MAJOR, AS_IS, AS_IS, m, n, k, one, a, m, sa, b, k, sb, zero, c, m, sc, count,
            );
        })
    });
}

fn add_pointer_call<T: Number>(entries: &mut Entries<T>, dims: Dims, count: usize) {
    // SAFETY: `GemmGroups` is the signature in mkl_cblas.h, for one group.
    let Some(gemm) = (unsafe { entries.function::<GemmGroups<T>>("cblas_?gemm_batch") }) else {
        return;
    };
    let [m, n, k] = sizes(dims);
    entries.add("pointer batch", move |operands| {
        let members = Members::new(operands, dims, BatchForm::List, count);
        let tables = members.tables.expect("a list has tables");
        let (one, zero, count) = (T::from(1.0), T::from(0.0), count as Int);
        repeat_update(move || {
            let [a, b, c] = tables.each_ref().map(|table| table.as_ptr());
            // SAFETY: each table has `count` addresses inside operands that `Peer::bind` has checked.
            unsafe {
                gemm(
                    COL_MAJOR, &AS_IS, &AS_IS, &m, &n, &k, &one, a, &m, b, &k, &zero, c, &m, 1,
                    &count,
                )
            }
        })
    });
}
