//! The library's own call for each kind of work.

use std::hint::black_box;

use anyhow::Result;
use glass_core::{
    BatchMut, BatchRef, Buffer, Layout, ListMut, ListRef, MatMut, MatRef, SliceMut, VecMut,
};
use glass_l3::IndexList;
use glass_peers::{AXPY_ALPHA, BatchForm, Dims, Order, SCAL_ALPHA, VectorOp, Work};

use super::columns::{packed, reduce_columns, transpose};
use super::{Job, Variant};
use crate::suite::Element;

const FITS: &str = "a job's buffers hold all its members";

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
        let case = self.workload;
        match (case.work, case.variant) {
            (Work::Vector(op, len), Variant::Columns { order, cols }) => {
                self.columns(op, packed(order, len / cols, cols))
            }
            (Work::Vector(..), Variant::Transposed { rows, cols }) => {
                let (s, [x, y, _]) = (self.stream, &mut self.buffers);
                Ok(update(move || transpose(s, (rows, cols), x, y)))
            }
            (Work::Vector(op, len), _) => self.vector(op, len),
            (Work::Gemm(dims, _), Variant::Ld(ld)) => {
                self.gemm(layouts(dims, case.orders()).map(|layout| layout.with_ld(ld)))
            }
            (Work::Gemm(dims, _), _) => self.gemm(layouts(dims, case.orders())),
            (Work::Batch(dims, _, members), Variant::Chain { links, from_end }) => {
                self.chains(dims.m, [members / links, links], from_end)
            }
            (Work::Batch(dims, _, count), Variant::Indexed { .. }) => {
                self.indexed(layouts(dims, case.orders()), count, case.index_steps())
            }
            (Work::Batch(dims, BatchForm::List, count), _) => {
                self.lists(dims, case.orders(), count)
            }
            (Work::Batch(dims, form, count), _) => {
                self.batch(layouts(dims, case.orders()), form, count)
            }
        }
    }

    fn vector(&mut self, op: VectorOp, len: usize) -> Result<Repeat<'_>> {
        use glass_l1 as l1;
        let Self {
            stream,
            buffers: [x, y, _],
            value,
            index,
            workload,
        } = self;
        let (s, variant) = (*stream, workload.variant);
        let stride = match variant {
            Variant::Stride(stride) => stride,
            _ => 1,
        };
        let [x, y] = [x, y].map(|buffer| match buffer.is_empty() {
            true => Ok(VecMut::from(buffer)),
            false => VecMut::strided(buffer.slice_mut(workload.offset()..)?, len, stride),
        });
        let (mut x, mut y) = (x?, y?);
        let extreme = |found: Option<T>| found.map_or(f64::NAN, Into::into);
        // A GPU's events must not time the wait for a result.
        Ok(match (op, s.device().is_cuda()) {
            (_, false) if variant == Variant::Argmin => {
                repeat(move || Ok(l1::argmin(s, &x)?.map_or(f64::NAN, |at| at as f64)))
            }
            _ if variant == Variant::Argmin => update(move || l1::argmin_into(s, &x, &mut *index)),
            _ if variant == Variant::Fill => update(move || l1::fill(s, SCAL_ALPHA.into(), &mut x)),
            _ if variant == Variant::Mul => update(move || l1::mul(s, &x, &mut y)),
            (VectorOp::Sum, false) => repeat(move || l1::sum(s, &x).map(T::into)),
            (VectorOp::Asum, false) => repeat(move || l1::asum(s, &x).map(T::into)),
            (VectorOp::Dot, false) => repeat(move || l1::dot(s, &x, &y).map(T::into)),
            (VectorOp::Nrm2, false) => repeat(move || l1::nrm2(s, &x).map(T::into)),
            (VectorOp::Min, false) => repeat(move || l1::min(s, &x).map(extreme)),
            (VectorOp::Max, false) => repeat(move || l1::max(s, &x).map(extreme)),
            (VectorOp::Iamax, false) => {
                repeat(move || Ok(l1::iamax(s, &x)?.map_or(f64::NAN, |at| at as f64)))
            }
            (VectorOp::Sum, true) => update(move || l1::sum_into(s, &x, &mut *value)),
            (VectorOp::Asum, true) => update(move || l1::asum_into(s, &x, &mut *value)),
            (VectorOp::Dot, true) => update(move || l1::dot_into(s, &x, &y, &mut *value)),
            (VectorOp::Nrm2, true) => update(move || l1::nrm2_into(s, &x, &mut *value)),
            (VectorOp::Min, true) => update(move || l1::min_into(s, &x, &mut *value)),
            (VectorOp::Max, true) => update(move || l1::max_into(s, &x, &mut *value)),
            (VectorOp::Iamax, true) => update(move || l1::iamax_into(s, &x, &mut *index)),
            (VectorOp::Axpy, _) => update(move || l1::axpy(s, AXPY_ALPHA.into(), &x, &mut y)),
            (VectorOp::Scal, _) => update(move || l1::scal(s, SCAL_ALPHA.into(), &mut x)),
            (VectorOp::Copy, _) => update(move || l1::copy(s, &x, &mut y)),
            (VectorOp::Swap, _) => update(move || l1::swap(s, &mut x, &mut y)),
        })
    }

    fn columns(&mut self, op: VectorOp, layout: Layout) -> Result<Repeat<'_>> {
        let (s, [x, y, _]) = (self.stream, &self.buffers);
        let y = if y.is_empty() { x } else { y };
        let inputs = [MatRef::new(x, layout)?, MatRef::new(y, layout)?];
        let (values, indices) = (&mut self.value, &mut self.index);
        Ok(update(move || {
            reduce_columns(s, op, inputs, values, indices)
        }))
    }

    fn gemm(&mut self, [a_shape, b_shape, c_shape]: [Layout; 3]) -> Result<Repeat<'_>> {
        let (s, [a, b, c]) = (self.stream, &mut self.buffers);
        let (a, b) = (MatRef::new(&*a, a_shape)?, MatRef::new(&*b, b_shape)?);
        let mut c = MatMut::new(c, c_shape)?;
        let (one, zero) = (T::one(), T::zero());
        Ok(update(move || {
            glass_l3::gemm(s, one, a, b, zero, c.reborrow())
        }))
    }

    fn lists(&mut self, dims: Dims, orders: [Order; 3], count: usize) -> Result<Repeat<'_>> {
        let (s, [a, b, c]) = (self.stream, &mut self.buffers);
        let ([a_shape, b_shape, c_shape], [a_len, b_len, c_len]) =
            (layouts(dims, orders), dims.lens());
        let inputs = |buffer, len, shape| {
            let member = |i| Buffer::slice(buffer, i * len..(i + 1) * len).expect(FITS);
            ListRef::new(s, shape, (0..count).map(member))
        };
        let (a, b, c) = (&*a, &*b, c.slice_mut(..)?);
        // Checking millions of members takes longer than all the timed runs.
        let ((a, b), c) = rayon::join(
            || rayon::join(|| inputs(a, a_len, a_shape), || inputs(b, b_len, b_shape)),
            || ListMut::new(s, c_shape, pieces(c, c_len).take(count)),
        );
        let (a, b, mut c, one, zero) = (a?, b?, c?, T::one(), T::zero());
        Ok(update(move || {
            glass_l3::gemm_batched_1d(s, one, &a, &b, zero, &mut c)
        }))
    }

    fn indexed(
        &mut self,
        shapes: [Layout; 3],
        count: usize,
        [a_step, b_step]: [usize; 2],
    ) -> Result<Repeat<'_>> {
        let (s, [a, b, c]) = (self.stream, &mut self.buffers);
        let [in_a, in_b, in_c] =
            [a_step, b_step, 1].map(|step| Vec::from_iter((0..count).map(|i| i * step % count)));
        let list = IndexList::new(s, &in_a, &in_b, &in_c)?;
        let (a, b) = (
            BatchRef::packed(&*a, shapes[0], count)?,
            BatchRef::packed(&*b, shapes[1], count)?,
        );
        let mut c = BatchMut::packed(c, shapes[2], count)?;
        let (one, zero) = (T::one(), T::zero());
        Ok(update(move || {
            glass_l3::gemm_batched_indexed(s, one, a, b, zero, c.reborrow(), &list)
        }))
    }

    fn chains(&mut self, n: usize, counts: [usize; 2], from_end: bool) -> Result<Repeat<'_>> {
        let (s, [links, _, out]) = (self.stream, &mut self.buffers);
        let (shape, strides) = (Layout::col_major(n, n), [counts[1] * n * n, n * n]);
        let links = BatchRef::nested(&*links, shape, counts, strides)?;
        let mut out = BatchMut::nested(out, shape, counts, strides)?;
        Ok(update(move || match from_end {
            true => glass_l3::chain_suffixes(s, links, out.reborrow()),
            false => glass_l3::chain_prefixes(s, links, out.reborrow()),
        }))
    }

    fn batch(
        &mut self,
        [a_shape, b_shape, c_shape]: [Layout; 3],
        form: BatchForm,
        count: usize,
    ) -> Result<Repeat<'_>> {
        let (s, [a, b, c]) = (self.stream, &mut self.buffers);
        let (one, zero) = (T::one(), T::zero());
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

fn layouts(Dims { m, n, k }: Dims, [a, b, c]: [Order; 3]) -> [Layout; 3] {
    [(a, m, k), (b, k, n), (c, m, n)].map(|(order, rows, cols)| packed(order, rows, cols))
}

fn pieces<T: Element>(whole: SliceMut<'_, T>, len: usize) -> impl Iterator<Item = SliceMut<'_, T>> {
    let mut rest = Some(whole);
    std::iter::from_fn(move || {
        let (piece, later) = rest.take()?.split_at_mut(len).expect(FITS);
        rest = Some(later);
        Some(piece)
    })
}
