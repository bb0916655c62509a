//! faer, ndarray and nalgebra, on views of the operands with sizes known at run time.

use std::hint::black_box;

use faer::{Accum, ColRef, Par};
use nalgebra::{DMatrixView, DMatrixViewMut, DVectorView, DVectorViewMut};
use ndarray::{ArrayView1, ArrayView2, ArrayViewMut1, ArrayViewMut2, ShapeBuilder};

use crate::number::Number;
use crate::peer::{repeat, repeat_update, thread_counts, threaded};
use crate::{AXPY_ALPHA, BatchForm, Dims, Library, Order, Peer, SCAL_ALPHA, VectorOp, Work};

pub(crate) trait Element:
    Number + faer::traits::RealField + nalgebra::RealField + ndarray::NdFloat
{
}

impl Element for f32 {}
impl Element for f64 {}

pub(crate) fn peers<T: Element>(work: Work) -> Vec<Peer<T>> {
    match work {
        Work::Vector(op, _) => vector_peers(work, op),
        Work::Gemm(dims, orders) => {
            let mut peers = loops(work, "gemm", (dims, orders), BatchForm::Shared, 1);
            for threads in thread_counts().into_iter().skip(1) {
                let peer = Peer::new(
                    Library::Faer,
                    threaded("gemm", threads),
                    work,
                    move |[a, b, c]| {
                        repeat_update(move || {
                            faer_gemm((dims, orders), a, b, c, Par::rayon(threads))
                        })
                    },
                );
                peers.push(peer.on_rayon(true));
            }
            peers
        }
        Work::Batch(dims, form, count) => loops(work, "loop", (dims, [Order::Col; 2]), form, count),
    }
}

type Shape = (Dims, [Order; 2]);
type Product<T> = fn(Shape, &[T], &[T], &mut [T]);

/// Each crate on one thread, a product at a time.
fn loops<T: Element>(
    work: Work,
    name: &str,
    shape: Shape,
    form: BatchForm,
    count: usize,
) -> Vec<Peer<T>> {
    let products: [(Library, Product<T>); 3] = [
        (Library::Faer, |shape, a, b, c| {
            faer_gemm(shape, a, b, c, Par::Seq)
        }),
        (Library::Ndarray, ndarray_gemm),
        (Library::Nalgebra, nalgebra_gemm),
    ];
    let [a_len, b_len, c_len] = shape.0.lens();
    let [a_step, ..] = form.strides(shape.0);
    let peer = |(library, product): (Library, Product<T>)| {
        Peer::new(library, name, work, move |[a, b, c]| {
            repeat_update(move || {
                for i in 0..count {
                    let (a, b) = (&a[i * a_step..][..a_len], &b[i * b_len..][..b_len]);
                    product(shape, a, b, &mut c[i * c_len..][..c_len]);
                }
            })
        })
    };
    products.map(peer).into()
}

fn faer_gemm<T: Element>(
    (Dims { m, n, k }, orders): Shape,
    a: &[T],
    b: &[T],
    c: &mut [T],
    par: Par,
) {
    let view = |memory, order, rows, cols| match order {
        Order::Col => faer::MatRef::from_column_major_slice(memory, rows, cols),
        Order::Row => faer::MatRef::from_row_major_slice(memory, rows, cols),
    };
    let (a, b) = (view(a, orders[0], m, k), view(b, orders[1], k, n));
    let c = faer::MatMut::from_column_major_slice_mut(c, m, n);
    faer::linalg::matmul::matmul(c, Accum::Replace, a, b, real::<T>(1.0), par);
}

fn ndarray_gemm<T: Element>((Dims { m, n, k }, orders): Shape, a: &[T], b: &[T], c: &mut [T]) {
    let view = |memory, order, rows, cols| {
        ArrayView2::from_shape((rows, cols).set_f(order == Order::Col), memory)
            .expect("the lengths were checked")
    };
    let (a, b) = (view(a, orders[0], m, k), view(b, orders[1], k, n));
    let mut c = ArrayViewMut2::from_shape((m, n).f(), c).expect("the lengths were checked");
    ndarray::linalg::general_mat_mul(real(1.0), &a, &b, real(0.0), &mut c);
}

fn nalgebra_gemm<T: Element>((Dims { m, n, k }, orders): Shape, a: &[T], b: &[T], c: &mut [T]) {
    let view = |memory, order: Order, rows, cols| {
        let (row_step, col_step) = order.strides(rows, cols);
        DMatrixView::from_slice_with_strides(memory, rows, cols, row_step, col_step)
    };
    let (b, mut c) = (
        view(b, orders[1], k, n),
        DMatrixViewMut::from_slice(c, m, n),
    );
    let (one, zero) = (real(1.0), real(0.0));
    match orders[0] {
        Order::Col => c.gemm(one, &DMatrixView::from_slice(a, m, k), &b, zero),
        // Small products go column by column, which suits only contiguous columns.
        Order::Row if m.min(n).min(k) <= 5 => {
            c.gemm_tr(one, &DMatrixView::from_slice(a, k, m), &b, zero)
        }
        Order::Row => c.gemm(one, &view(a, Order::Row, m, k), &b, zero),
    }
}

type VectorCall<T> = fn(&mut [T], &mut [T]) -> f64;

fn vector_peers<T: Element>(work: Work, op: VectorOp) -> Vec<Peer<T>> {
    let calls = [
        (Library::Faer, faer_vector(op)),
        (Library::Ndarray, ndarray_vector(op)),
        (Library::Nalgebra, nalgebra_vector(op)),
    ];
    let peer = |(library, call): (Library, Option<VectorCall<T>>)| {
        let call = call?;
        Some(Peer::new(library, "", work, move |[x, y, _]| {
            repeat(move || call(black_box(x), y))
        }))
    };
    calls.into_iter().filter_map(peer).collect()
}

fn faer_vector<T: Element>(op: VectorOp) -> Option<VectorCall<T>> {
    use faer::Conj::No;
    use faer::linalg::matmul::dot::inner_prod;
    Some(match op {
        VectorOp::Sum => |x, _| ColRef::from_slice(x).sum().into(),
        VectorOp::Asum => |x, _| ColRef::from_slice(x).norm_l1().into(),
        VectorOp::Nrm2 => |x, _| ColRef::from_slice(x).norm_l2().into(),
        VectorOp::Dot => |x, y| {
            inner_prod(
                ColRef::from_slice(x).transpose(),
                No,
                ColRef::from_slice(y),
                No,
            )
            .into()
        },
        _ => return None,
    })
}

fn ndarray_vector<T: Element>(op: VectorOp) -> Option<VectorCall<T>> {
    Some(match op {
        VectorOp::Sum => |x, _| ArrayView1::from(&*x).sum().into(),
        VectorOp::Dot => |x, y| ArrayView1::from(&*x).dot(&ArrayView1::from(&*y)).into(),
        VectorOp::Axpy => |x, y| {
            ArrayViewMut1::from(y).scaled_add(real(AXPY_ALPHA), &ArrayView1::from(&*x));
            0.0
        },
        VectorOp::Copy => |x, y| {
            ArrayViewMut1::from(y).assign(&ArrayView1::from(&*x));
            0.0
        },
        _ => return None,
    })
}

fn nalgebra_vector<T: Element>(op: VectorOp) -> Option<VectorCall<T>> {
    fn view<T: Element>(x: &[T]) -> DVectorView<'_, T> {
        DVectorView::from_slice(x, x.len())
    }
    Some(match op {
        VectorOp::Sum => |x, _| view(x).sum().into(),
        VectorOp::Dot => |x, y| view(x).dot(&view(y)).into(),
        VectorOp::Nrm2 => |x, _| view(x).norm().into(),
        VectorOp::Min => |x, _| view(x).min().into(),
        VectorOp::Max => |x, _| view(x).max().into(),
        VectorOp::Iamax => |x, _| view(x).iamax() as f64,
        VectorOp::Scal => |x, _| {
            let len = x.len();
            DVectorViewMut::from_slice(x, len).scale_mut(real(black_box(SCAL_ALPHA)));
            0.0
        },
        _ => return None,
    })
}

fn real<T: Number>(value: f32) -> T {
    value.into()
}
