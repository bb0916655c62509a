//! A case's operands on the device, and the library's call on them.

use anyhow::Result;
use glass_core::{BatchMut, BatchRef, Buffer, Layout, Stream, VecMut, VecRef};
use glass_l3::Triangle;

use super::case::{Routine, SolverCase};
use crate::gpu::SolverOperands;
use crate::gpu::harness::{address_of, fill};
use crate::gpu::mover::{Region, padded};
use crate::suite::Element;

/// The elements of an answer that are compared.
const COMPARED: usize = 4096;

pub struct Systems<'s, T: Element> {
    stream: &'s Stream,
    case: SolverCase,
    /// A and B.
    operands: [Buffer<T>; 2],
    /// What they hold before each run.
    inputs: [Buffer<T>; 2],
    pivots: Buffer<u32>,
    /// The same for a peer, which counts from 1.
    their_pivots: Buffer<u32>,
    info: Buffer<u32>,
    /// As long as all that the call writes besides A.
    copied: Buffer<u8>,
}

impl<'s, T: Element> Systems<'s, T> {
    /// Elements are uniform in (0, 1], so that LU must swap rows. Triangles get n on their diagonal too.
    pub fn new(stream: &'s Stream, case: SolverCase) -> Result<Self> {
        use Routine::{Gesv, Getrf, Getrs, Inv, Posv, Potrf, Potrs, Trsm};
        let SolverCase {
            routine,
            n,
            sides,
            count,
            ..
        } = case;
        let lens = [n * n * count, n * sides * count];
        let pair = || Ok::<_, anyhow::Error>([stream.zeros(lens[0])?, stream.zeros(lens[1])?]);
        let words = match routine {
            Getrf | Gesv => n + 1,
            Potrf | Posv | Inv => 1,
            Potrs | Trsm | Getrs => 0,
        };
        let (mut inputs, mut pivots, mut info) =
            (pair()?, stream.zeros(n * count)?, stream.zeros(count)?);
        for (input, origin) in inputs.iter_mut().zip([0, 1 << 31]) {
            let (len, address) = (input.len(), address_of(stream, input.slice_mut(..)?)?);
            // SAFETY: that is the whole buffer, which has just been ordered after the stream.
            unsafe { fill::<T>(stream, address, len, origin) }?;
        }
        if matches!(routine, Potrf | Potrs | Posv | Trsm) {
            let shift = stream.upload(&[<T as From<f32>>::from(n as f32)])?;
            for i in 0..n {
                let diagonal =
                    VecMut::strided(inputs[0].slice_mut(i * (n + 1)..)?, count, (n * n) as isize)?;
                glass_l1::axpy(
                    stream,
                    T::one(),
                    VecRef::strided(&shift, count, 0)?,
                    diagonal,
                )?;
            }
        }
        let a = BatchMut::packed(&mut inputs[0], Layout::col_major(n, n), count)?;
        let their_pivots = match routine {
            Getrs => {
                glass_l3::getrf_batched(stream, a, &mut pivots, &mut info)?;
                stream.upload(&Vec::from_iter(
                    stream.download(&pivots)?.iter().map(|row| row + 1),
                ))?
            }
            _ => stream.zeros(n * count)?,
        };
        Ok(Self {
            stream,
            case,
            operands: pair()?,
            inputs,
            pivots,
            their_pivots,
            info,
            copied: stream.zeros(lens[1] * size_of::<T>() + words * count * size_of::<u32>())?,
        })
    }

    /// Queues copies that undo any call.
    pub fn restore(&mut self) -> Result<()> {
        for (input, operand) in self.inputs.iter().zip(&mut self.operands) {
            glass_l1::copy(self.stream, input, operand)?;
        }
        Ok(())
    }

    pub fn run(&mut self) -> Result<()> {
        let SolverCase {
            routine,
            n,
            sides,
            count,
            ..
        } = self.case;
        let (s, [a, b], pivots, info) = (
            self.stream,
            &mut self.operands,
            &mut self.pivots,
            &mut self.info,
        );
        let a = BatchMut::packed(a, Layout::col_major(n, n), count)?;
        let b = BatchMut::packed(b, Layout::col_major(n, sides), count)?;
        let factor: BatchRef<'_, T> = a.as_ref();
        Ok(match routine {
            Routine::Potrf => glass_l3::potrf_batched(s, a, info),
            Routine::Potrs => glass_l3::potrs_batched(s, factor, b),
            Routine::Posv => glass_l3::posv_batched(s, a, b, info),
            Routine::Trsm => glass_l3::trsm_batched(s, Triangle::Lower, factor, b),
            Routine::Getrf => glass_l3::getrf_batched(s, a, pivots, info),
            Routine::Getrs => glass_l3::getrs_batched(s, factor, &*pivots, b),
            Routine::Gesv => glass_l3::gesv_batched(s, a, pivots, b, info),
            Routine::Inv => glass_l3::inv_batched(s, factor, b, info),
        }?)
    }

    /// The end of the solution, or of the factors if there is none.
    pub fn answer(&self) -> Result<Vec<f64>> {
        let out = &self.operands[usize::from(self.case.sides > 0)];
        let end = self
            .stream
            .download(out.slice(out.len().saturating_sub(COMPARED)..)?)?;
        Ok(end.into_iter().map(Into::into).collect())
    }

    /// The addresses stay valid, and ordered after the stream, for as long as `self` lives.
    pub fn for_peers(&mut self) -> Result<SolverOperands<T>> {
        let (s, [a, b]) = (self.stream, &mut self.operands);
        Ok(SolverOperands {
            a: address_of(s, a.slice_mut(..)?)?,
            b: address_of(s, b.slice_mut(..)?)?,
            pivots: s.kernel_arg_mut(&mut self.their_pivots)?.address(),
            info: s.kernel_arg_mut(&mut self.info)?.address(),
        })
    }

    /// What a copy of the same bytes reads and writes: whole matrices, pivots and statuses.
    pub fn traffic(&mut self) -> Result<([Region; 3], [Region; 2])> {
        let (s, routine, [a, b]) = (self.stream, self.case.routine, &mut self.operands);
        let region = |address, bytes| Region { address, bytes };
        let a = region(
            s.kernel_arg_mut(&mut *a)?.address(),
            a.len() * size_of::<T>(),
        );
        let b = region(s.kernel_arg(&*b)?.address(), b.len() * size_of::<T>());
        let pivots = region(
            s.kernel_arg(&self.pivots)?.address(),
            self.pivots.len() * size_of::<u32>(),
        );
        let rest = region(
            s.kernel_arg_mut(&mut self.copied)?.address(),
            self.copied.len(),
        );
        let reads = [
            Some(a),
            (routine != Routine::Inv).then_some(b),
            (routine == Routine::Getrs).then_some(pivots),
        ];
        let writes = [routine.overwrites_a().then_some(a), Some(rest)];
        Ok((
            padded(reads.into_iter().flatten()),
            padded(writes.into_iter().flatten()),
        ))
    }
}
