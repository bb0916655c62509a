//! The library's own call for each kind of work.

use std::hint::black_box;

use anyhow::Result;
use glass_core::{BatchMut, BatchRef, Layout, ListMut, ListRef, MatMut, MatRef, SliceMut};
use glass_peers::{AXPY_ALPHA, BatchForm, Dims, Order, SCAL_ALPHA, VectorOp, Work};

use super::{Element, Job};

/// Makes a call a given number of times. On the CPU it returns a reduction's last value.
pub type Repeat<'a> = Box<dyn FnMut(u64) -> Result<f64> + 'a>;

fn repeat<'a>(mut call: impl FnMut() -> glass_core::Result<f64> + 'a) -> Repeat<'a> {
    Box::new(move |times| Ok((0..times).try_fold(0.0, |_, _| call().map(black_box))?))
}

fn update<'a>(mut call: impl FnMut() -> glass_core::Result<()> + 'a) -> Repeat<'a> {
    repeat(move || call().map(|()| 0.0))
}

impl<T: Element> Job<'_, T> {
    /// Makes the views and lists, as a control loop would before it starts.
    pub fn ours(&mut self) -> Result<Repeat<'_>> {
        match self.case.work {
            Work::Vector(op, _) => Ok(self.vector(op)),
            Work::Gemm(dims, orders) => self.gemm(dims, orders),
            Work::Batch(dims, form, count) => self.batch(dims, form, count),
        }
    }

    /// The answer of one call of ours.
    pub fn our_answer(&mut self) -> Result<Vec<f64>> {
        self.answer(&mut |job| job.ours()?(1))
    }

    fn vector(&mut self, op: VectorOp) -> Repeat<'_> {
        use glass_l1 as l1;
        let Self {
            stream,
            buffers: [x, y, _],
            value,
            index,
            ..
        } = self;
        let s = *stream;
        let extreme = |found: Option<T>| found.map_or(f64::NAN, Into::into);
        // A GPU's events must not time the wait for a result.
        match (op, s.device().is_cuda()) {
            (VectorOp::Sum, false) => repeat(move || l1::sum(s, &*x).map(T::into)),
            (VectorOp::Asum, false) => repeat(move || l1::asum(s, &*x).map(T::into)),
            (VectorOp::Dot, false) => repeat(move || l1::dot(s, &*x, &*y).map(T::into)),
            (VectorOp::Nrm2, false) => repeat(move || l1::nrm2(s, &*x).map(T::into)),
            (VectorOp::Min, false) => repeat(move || l1::min(s, &*x).map(extreme)),
            (VectorOp::Max, false) => repeat(move || l1::max(s, &*x).map(extreme)),
            (VectorOp::Iamax, false) => {
                repeat(move || Ok(l1::iamax(s, &*x)?.map_or(f64::NAN, |at| at as f64)))
            }
            (VectorOp::Sum, true) => update(move || l1::sum_into(s, &*x, &mut *value)),
            (VectorOp::Asum, true) => update(move || l1::asum_into(s, &*x, &mut *value)),
            (VectorOp::Dot, true) => update(move || l1::dot_into(s, &*x, &*y, &mut *value)),
            (VectorOp::Nrm2, true) => update(move || l1::nrm2_into(s, &*x, &mut *value)),
            (VectorOp::Min, true) => update(move || l1::min_into(s, &*x, &mut *value)),
            (VectorOp::Max, true) => update(move || l1::max_into(s, &*x, &mut *value)),
            (VectorOp::Iamax, true) => update(move || l1::iamax_into(s, &*x, &mut *index)),
            (VectorOp::Axpy, _) => update(move || l1::axpy(s, AXPY_ALPHA.into(), &*x, &mut *y)),
            (VectorOp::Scal, _) => update(move || l1::scal(s, SCAL_ALPHA.into(), &mut *x)),
            (VectorOp::Copy, _) => update(move || l1::copy(s, &*x, &mut *y)),
            (VectorOp::Swap, _) => update(move || l1::swap(s, &mut *x, &mut *y)),
        }
    }

    fn gemm(&mut self, dims: Dims, orders: [Order; 2]) -> Result<Repeat<'_>> {
        let (s, [a, b, c]) = (self.stream, &mut self.buffers);
        let [a_shape, b_shape, c_shape] = layouts(dims, orders);
        let (a, b) = (MatRef::new(&*a, a_shape)?, MatRef::new(&*b, b_shape)?);
        let mut c = MatMut::new(c, c_shape)?;
        let (one, zero) = (T::one(), T::zero());
        Ok(update(move || {
            glass_l3::gemm(s, one, a, b, zero, c.reborrow())
        }))
    }

    fn batch(&mut self, dims: Dims, form: BatchForm, count: usize) -> Result<Repeat<'_>> {
        let (s, [a, b, c]) = (self.stream, &mut self.buffers);
        let [a_shape, b_shape, c_shape] = layouts(dims, [Order::Col; 2]);
        let (one, zero) = (T::one(), T::zero());
        if form == BatchForm::List {
            let [a_len, b_len, c_len] = dims.lens();
            let inputs = |buffer, len, shape| -> Result<_> {
                let members =
                    (0..count).map(|i| glass_core::Buffer::slice(buffer, i * len..(i + 1) * len));
                Ok(ListRef::new(
                    s,
                    shape,
                    members.collect::<Result<Vec<_>, _>>()?,
                )?)
            };
            let (a, b) = (inputs(&*a, a_len, a_shape)?, inputs(&*b, b_len, b_shape)?);
            let mut c = ListMut::new(s, c_shape, pieces(c.slice_mut(..)?, c_len, count)?)?;
            return Ok(update(move || {
                glass_l3::gemm_batched_1d(s, one, &a, &b, zero, &mut c)
            }));
        }
        let b = BatchRef::packed(&*b, b_shape, count)?;
        let mut c = BatchMut::packed(c, c_shape, count)?;
        Ok(if form == BatchForm::Shared {
            let a = MatRef::new(&*a, a_shape)?;
            update(move || glass_l3::gemm_strided_batched_1d(s, one, a, b, zero, c.reborrow()))
        } else {
            let a = BatchRef::packed(&*a, a_shape, count)?;
            update(move || glass_l3::gemm_batched(s, one, a, b, zero, c.reborrow()))
        })
    }
}

fn layouts(Dims { m, n, k }: Dims, [a, b]: [Order; 2]) -> [Layout; 3] {
    [(a, m, k), (b, k, n), (Order::Col, m, n)].map(|(order, rows, cols)| match order {
        Order::Col => Layout::col_major(rows, cols),
        Order::Row => Layout::row_major(rows, cols),
    })
}

fn pieces<T: Element>(
    mut rest: SliceMut<'_, T>,
    len: usize,
    count: usize,
) -> Result<Vec<SliceMut<'_, T>>> {
    let mut pieces = Vec::with_capacity(count);
    for _ in 0..count {
        let (piece, later) = rest.split_at_mut(len)?;
        pieces.push(piece);
        rest = later;
    }
    Ok(pieces)
}
