//! Some systems' operands on a device, and the library's call on them.

use anyhow::{Result, ensure};
use glass_core::{BatchMut, BatchRef, Buffer, Layout, SliceMut, Stream, VecMut, VecRef};
use glass_l3::Triangle;
use glass_peers::Routine::{Gesv, Getrf, Getrs, GetrsTransposed, Inv, Posv, Potrf, Potrs, Trsm};

use super::{Form, Systems};
use crate::inputs::random;
use crate::suite::Element;
use crate::suite::workload::{permuting_step, windows};

/// The elements in each window of an answer that is compared.
const WINDOW: usize = 256;
/// Beyond this size a random matrix is too ill-conditioned for two libraries to agree in `f32`.
const LARGEST_PLAIN: usize = 32;

pub struct Operands<'s, T: Element> {
    pub stream: &'s Stream,
    pub systems: Systems,
    /// A and B.
    pub working: [Buffer<T>; 2],
    /// What they hold before each run. One that no routine overwrites is empty.
    pub originals: [Buffer<T>; 2],
    pub pivots: Buffer<u32>,
    /// The same for a peer, which counts from 1.
    pub their_pivots: Buffer<u32>,
    pub info: Buffer<u32>,
}

/// Adds `shift` to row `j * step % n` of each column `j` of packed `n` x `n` matrices.
pub(in crate::suite) fn add_to_diagonals<T: Element>(
    s: &Stream,
    a: &mut Buffer<T>,
    [n, step]: [usize; 2],
    shift: f32,
) -> Result<()> {
    let (count, shift) = (
        a.len() / (n * n),
        s.upload(&[<T as From<f32>>::from(shift)])?,
    );
    for j in 0..n {
        let elements = VecMut::strided(
            a.slice_mut(j * n + j * step % n..)?,
            count,
            (n * n) as isize,
        )?;
        glass_l1::axpy(s, T::one(), VecRef::strided(&shift, count, 0)?, elements)?;
    }
    Ok(())
}

impl<'s, T: Element> Operands<'s, T> {
    /// Elements are uniform in (0, 1], so that LU must swap rows. A triangle gets `n` on its diagonal too,
    /// and a large general matrix gets it on a permuted one. An inverse starts as the identity.
    pub fn new(stream: &'s Stream, systems: Systems) -> Result<Self> {
        let Systems {
            routine,
            n,
            rhs,
            count,
            form,
            ..
        } = systems;
        let matrices = if form == Form::SharedFactor { 1 } else { count };
        let mut a = random(stream, 0, n * n * matrices)?;
        match routine {
            Potrf | Potrs | Posv | Trsm => add_to_diagonals(stream, &mut a, [n, 1], n as f32)?,
            _ if n > LARGEST_PLAIN => {
                add_to_diagonals(stream, &mut a, [n, permuting_step(n, 0.618_034)], n as f32)?
            }
            _ => {}
        }
        let mut b = random(stream, 1, n * rhs * count)?;
        if routine == Inv {
            glass_l1::fill(stream, T::zero(), &mut b)?;
            add_to_diagonals(stream, &mut b, [n, 1], 1.0)?;
        }
        let (mut pivots, mut info) = (stream.zeros(n * matrices)?, stream.zeros(matrices)?);
        let their_pivots = match routine {
            Getrs | GetrsTransposed => {
                let factors = BatchMut::packed(&mut a, Layout::col_major(n, n), matrices)?;
                glass_l3::getrf_batched(stream, factors, &mut pivots, &mut info)?;
                stream.upload(&Vec::from_iter(
                    stream.download(&pivots)?.iter().map(|row| row + 1),
                ))?
            }
            _ => stream.zeros(n * matrices)?,
        };
        let (original, a) = match systems.factors() {
            true => (a, stream.zeros(n * n * count)?),
            false => (stream.zeros(0)?, a),
        };
        Ok(Self {
            stream,
            systems,
            working: [a, stream.zeros(b.len())?],
            originals: [original, b],
            pivots,
            their_pivots,
            info,
        })
    }

    /// Undoes any call. On the CPU it wakes no thread that would then spin beside a peer.
    pub fn restore(&mut self) -> Result<()> {
        for (original, working) in self
            .originals
            .iter_mut()
            .zip(&mut self.working)
            .filter(|pair| !pair.0.is_empty())
        {
            match self.stream.device().is_cuda() {
                true => glass_l1::copy(self.stream, &*original, working)?,
                false => working
                    .as_mut_slice()?
                    .copy_from_slice(original.as_mut_slice()?),
            }
        }
        Ok(())
    }

    pub fn run(&mut self) -> Result<()> {
        let (Systems { n, rhs, .. }, [a, b]) = (self.systems, &mut self.working);
        let count = if self.systems.form == Form::OneByOne {
            1
        } else {
            self.systems.count
        };
        let (part, matrices) = (
            Systems {
                count,
                ..self.systems
            },
            if self.systems.form == Form::SharedFactor {
                1
            } else {
                count
            },
        );
        for i in 0..self.systems.count / count {
            let of = |len: usize| i * len..(i + 1) * len;
            let operands = [
                a.slice_mut(of(n * n * matrices))?,
                b.slice_mut(of(n * rhs * count))?,
            ];
            let numbers = [
                self.pivots.slice_mut(of(n * matrices))?,
                self.info.slice_mut(of(matrices))?,
            ];
            call(self.stream, part, operands, numbers)?;
        }
        Ok(())
    }

    /// Windows of the solutions, or of the factors if there are none.
    pub fn answer(&self) -> Result<Vec<f64>> {
        let Systems {
            routine, n, rhs, ..
        } = self.systems;
        let (out, mut answer) = (&self.working[usize::from(rhs > 0)], Vec::new());
        for window in windows(out.len(), WINDOW, 0) {
            let elements = window
                .clone()
                .zip(self.stream.download(out.slice(window)?)?);
            let is_written = |&(at, _): &(usize, T)| routine != Potrf || at % n >= at / n % n;
            answer.extend(
                elements
                    .filter(is_written)
                    .map(|(_, element)| Into::<f64>::into(element)),
            );
        }
        ensure!(!answer.is_empty(), "there is no answer to compare");
        Ok(answer)
    }
}

#[inline(always)]
fn call<T: Element>(
    s: &Stream,
    systems: Systems,
    [mut a, b]: [SliceMut<'_, T>; 2],
    [mut pivots, info]: [SliceMut<'_, u32>; 2],
) -> glass_core::Result<()> {
    let Systems {
        routine,
        n,
        rhs,
        count,
        form,
        ..
    } = systems;
    let (square, b) = (
        Layout::col_major(n, n),
        BatchMut::packed(b, Layout::col_major(n, rhs), count)?,
    );
    if !systems.factors() {
        let factor = BatchRef::strided(
            &a,
            square,
            count,
            if form == Form::SharedFactor { 0 } else { n * n },
        )?;
        return match routine {
            Potrs => glass_l3::potrs_batched(s, factor, b),
            Trsm => glass_l3::trsm_batched(s, Triangle::Lower, factor, b),
            Getrs => glass_l3::getrs_batched(s, factor, &pivots, b),
            _ => glass_l3::getrs_transposed_batched(s, factor, &pivots, b),
        };
    }
    let mut a = BatchMut::packed(&mut a, square, count)?;
    match (routine, form) {
        (Potrf, _) => glass_l3::potrf_batched(s, a, info),
        (Getrf, _) => glass_l3::getrf_batched(s, a, pivots, info),
        (Posv, Form::Parts) => glass_l3::potrf_batched(s, a.reborrow(), info)
            .and_then(|()| glass_l3::potrs_batched(s, a.as_ref(), b)),
        (Gesv, Form::Parts) => glass_l3::getrf_batched(s, a.reborrow(), &mut pivots, info)
            .and_then(|()| glass_l3::getrs_batched(s, a.as_ref(), &pivots, b)),
        (Posv, _) => glass_l3::posv_batched(s, a, b, info),
        (Gesv, _) => glass_l3::gesv_batched(s, a, pivots, b, info),
        _ => glass_l3::inv_batched(s, a.as_ref(), b, info),
    }
}
