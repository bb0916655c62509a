//! A warm call allocates nothing on the host.

use glass_l1::{self as l1, Buffer, Device, Layout, MatMut, MatRef, Result, Stream, VecRef};
use glass_testkit::{allocations_in, streams};

/// Memory for one call of every operation.
pub struct Workload {
    x: Buffer<f32>,
    y: Buffer<f32>,
    z: Buffer<f32>,
    one: Buffer<f32>,
    index: Buffer<u64>,
}

impl Workload {
    /// `len` is a multiple of 8.
    pub fn new(s: &Stream, len: usize) -> Self {
        let [x, y, z, one] = [len, len, len, 1].map(|len| s.upload(&vec![0.5; len]).unwrap());
        let index = s.zeros(8).unwrap();
        Self {
            x,
            y,
            z,
            one,
            index,
        }
    }

    pub fn calls_that_wait(&self, s: &Stream) -> Result<()> {
        let backwards = VecRef::strided(&self.x, self.x.len(), -1)?;
        l1::sum(s, &self.x)?;
        l1::asum(s, backwards)?;
        l1::dot(s, &self.x, backwards)?;
        l1::nrm2(s, &self.x)?;
        l1::min(s, &self.x)?;
        l1::max(s, &self.x)?;
        l1::argmax(s, backwards)?;
        l1::iamax(s, &self.x).map(drop)
    }

    pub fn calls_that_do_not_wait(&mut self, s: &Stream) -> Result<()> {
        l1::sum_into(s, &self.x, &mut self.one)?;
        l1::asum_into(s, &self.x, &mut self.one)?;
        l1::dot_into(s, &self.x, &self.y, &mut self.one)?;
        l1::nrm2_into(s, &self.x, &mut self.one)?;
        l1::min_into(s, &self.x, &mut self.one)?;
        l1::max_into(s, &self.x, &mut self.one)?;
        l1::iamax_into(s, &self.x, self.index.slice_mut(..1)?)?;
        l1::argmin_into(s, &self.x, self.index.slice_mut(..1)?)?;
        l1::fill(s, 0.5, &mut self.z)?;
        l1::mul(s, &self.x, &mut self.y)?;
        l1::axpy(s, 2.0, &self.x, &mut self.y)?;
        l1::axpy_by(s, &self.one, &self.x, &mut self.y)?;
        l1::scal(s, 2.0, &mut self.y)?;
        l1::scal_by(s, &self.one, &mut self.y)?;
        l1::copy(s, &self.x, &mut self.z)?;
        l1::swap(s, &mut self.y, &mut self.z)?;
        l1::div_or_zero(s, &self.x, &self.y, &mut self.z)?;
        l1::clamp(s, 0.0, 1.0, &mut self.y)?;
        l1::clamp_by(s, &self.x, &self.y, &mut self.z)?;
        let by_columns = Layout::col_major(self.x.len() / 8, 8);
        for layout in [by_columns, Layout::row_major(self.x.len() / 8, 8)] {
            let (x, mut out) = (MatRef::new(&self.x, layout)?, self.z.slice_mut(..8)?);
            l1::dot_batched(s, x, x, &mut out)?;
            l1::nrm2_batched(s, x, &mut out)?;
            l1::sum_batched(s, x, &mut out)?;
            l1::max_batched(s, x, &mut out)?;
            l1::argmin_batched(s, x, &mut self.index)?;
            let mut y = MatMut::new(&mut self.y, by_columns)?;
            l1::copy_matrix(s, x, y.reborrow())?;
            l1::axpy_batched(s, &out, x, y.reborrow())?;
            l1::scal_batched(s, &out, y)?;
        }
        Ok(())
    }

    fn allocations(&mut self, s: &Stream) -> usize {
        allocations_in(|| {
            self.calls_that_do_not_wait(s)
                .and(self.calls_that_wait(s))
                .unwrap()
        })
    }
}

#[test]
fn a_warm_call_allocates_nothing() {
    for (stream, len) in streams().iter().flat_map(|s| [(s, 1000), (s, 17_000)]) {
        let mut workload = Workload::new(stream, len);
        workload.allocations(stream);
        assert_eq!(
            workload.allocations(stream),
            0,
            "{len} elements on {stream:?}"
        );
    }
}

/// Waking one of rayon's threads allocates, which is why real-time threads use a serial stream.
#[test]
fn a_serial_stream_allocates_nothing_at_any_length_even_when_cold() {
    let stream = Device::cpu().serial_stream().unwrap();
    assert_eq!(Workload::new(&stream, 3_000_000).allocations(&stream), 0);
}
