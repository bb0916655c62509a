//! Conjugate gradients that wait for the device only to test convergence.

use glass_l1::{self as l1, Batch, Buffer, Layout, MatRef, Result, Scalar, Stream};

/// Iterations between tests. Those queued past convergence do no harm, thanks to `div_or_zero`.
const BURST: usize = 4;

/// Solves `A x = b` for a symmetric positive definite `A`. Every scalar stays on the device.
pub struct Solver<'a, T> {
    stream: &'a Stream,
    a: MatRef<'a, T>,
    x: Buffer<T>,
    residual: Buffer<T>,
    direction: Buffer<T>,
    /// `A * direction`.
    image: Buffer<T>,
    /// `residual · residual`.
    squares: Buffer<T>,
    divisor: Buffer<T>,
    step: Buffer<T>,
}

impl<'a, T: Scalar> Solver<'a, T> {
    /// Starts from `x = 0`.
    pub fn new(stream: &'a Stream, a: MatRef<'a, T>, b: &[T]) -> Result<Self> {
        let (residual, mut squares) = (stream.upload(b)?, stream.zeros(1)?);
        l1::dot_into(stream, &residual, &residual, &mut squares)?;
        Ok(Self {
            stream,
            a,
            x: stream.zeros(b.len())?,
            residual,
            direction: stream.upload(b)?,
            image: stream.zeros(b.len())?,
            squares,
            divisor: stream.zeros(1)?,
            step: stream.zeros(1)?,
        })
    }

    /// Queues one iteration, without waiting or allocating.
    pub fn iterate(&mut self) -> Result<()> {
        let (s, n) = (self.stream, self.x.len());
        // A is symmetric, so its product is each column's dot with one repeated vector.
        let repeated = MatRef::new(&self.direction, Layout::strided(n, n, 1, 0))?;
        l1::dot_batched(s, self.a, repeated, &mut self.image)?;

        l1::dot_into(s, &self.direction, &self.image, &mut self.divisor)?;
        l1::div_or_zero(s, &self.squares, &self.divisor, &mut self.step)?;
        l1::axpy_by(s, &self.step, &self.direction, &mut self.x)?;
        l1::scal(s, -T::one(), &mut self.step)?;
        l1::axpy_by(s, &self.step, &self.image, &mut self.residual)?;

        // The old sum of squares becomes the divisor of the new one.
        std::mem::swap(&mut self.squares, &mut self.divisor);
        l1::dot_into(s, &self.residual, &self.residual, &mut self.squares)?;
        l1::div_or_zero(s, &self.squares, &self.divisor, &mut self.step)?;
        l1::scal_by(s, &self.step, &mut self.direction)?;
        l1::axpy(s, T::one(), &self.residual, &mut self.direction)
    }

    /// Iterates until the residual's norm is within `tolerance`, and returns the count; or `None`
    /// if `most` iterations were not enough.
    pub fn solve(&mut self, tolerance: T, most: usize) -> Result<Option<usize>> {
        let mut graph = self.stream.graph();
        for bursts in 1..=most.div_ceil(BURST) {
            // On a GPU, all the calls of a burst go in one launch.
            let norm = graph.run(|s| {
                (0..BURST).try_for_each(|_| self.iterate())?;
                l1::nrm2(s, &self.residual)
            })?;
            if norm <= tolerance {
                return Ok(Some(bursts * BURST));
            }
        }
        Ok(None)
    }

    /// Waits for `x`.
    pub fn solution(&self) -> Result<Vec<T>> {
        self.stream.download(&self.x)
    }
}

/// The stiffness matrix of masses in a row, joined to each other and to two walls by unit springs.
pub fn chain_of_springs(stream: &Stream, masses: usize) -> Result<Batch<f64>> {
    let mut stiffness = stream.batch(Layout::col_major(masses, masses), 1)?;
    let mut a = stiffness.view_mut().get(0)?;
    l1::fill(stream, 2.0, a.reborrow().diagonal())?;
    l1::fill(stream, -1.0, a.reborrow().block(1.., ..)?.diagonal())?;
    l1::fill(stream, -1.0, a.block(.., 1..)?.diagonal())?;
    Ok(stiffness)
}
