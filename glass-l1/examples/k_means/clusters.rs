//! Lloyd's k-means, which waits for the device only to test convergence.

use glass_l1::{self as l1, Batch, Buffer, Layout, MatRef, Result, Scalar, Stream, VecRef};

/// Steps between tests. Those queued past convergence do no harm.
const BURST: usize = 2;

/// Points, and the centres of their clusters. A point that is equally near two centres pulls both,
/// and a centre with no points stays where it is. Each batch is one matrix.
pub struct Clusters<'a, T> {
    stream: &'a Stream,
    /// A column of coordinates for each point: the points, and their offsets from one centre.
    points: Batch<T>,
    offsets: Batch<T>,
    /// A row for each point and a column for each centre. A weight is 1 or 0.
    distances: Batch<T>,
    weights: Batch<T>,
    /// For each point: its least squared distance, and that centre.
    nearest: Buffer<T>,
    labels: Buffer<u64>,
    /// A column for each centre: where it is, its latest move, the count of its points, and a factor.
    centres: Batch<T>,
    moves: Batch<T>,
    counts: Buffer<T>,
    factors: Buffer<T>,
    one: Buffer<T>,
}

impl<'a, T: Scalar> Clusters<'a, T> {
    /// Each point and each starting centre is `dimensions` coordinates in a row.
    pub fn new(stream: &'a Stream, dimensions: usize, points: &[T], centres: &[T]) -> Result<Self> {
        let (n, k) = (points.len() / dimensions, centres.len() / dimensions);
        let [of_points, of_centres] = [n, k].map(|count| Layout::col_major(dimensions, count));
        Ok(Self {
            stream,
            points: stream.upload_batch(points, of_points, 1)?,
            offsets: stream.batch(of_points, 1)?,
            distances: stream.batch(Layout::col_major(n, k), 1)?,
            weights: stream.batch(Layout::col_major(n, k), 1)?,
            nearest: stream.zeros(n)?,
            labels: stream.zeros(n)?,
            centres: stream.upload_batch(centres, of_centres, 1)?,
            moves: stream.batch(of_centres, 1)?,
            counts: stream.zeros(k)?,
            factors: stream.zeros(k)?,
            one: stream.upload(&[T::one()])?,
        })
    }

    /// Queues one step, without waiting or allocating.
    pub fn step(&mut self) -> Result<()> {
        self.assign()?;
        self.weigh()?;
        self.move_centres()
    }

    /// Steps until the centres move by no more than `tolerance`, and returns the count; or `None` if
    /// `most` steps were not enough.
    pub fn converge(&mut self, tolerance: T, most: usize) -> Result<Option<usize>> {
        let mut graph = self.stream.graph();
        for bursts in 1..=most.div_ceil(BURST) {
            let moved = graph.run(|s| {
                (0..BURST).try_for_each(|_| self.step())?;
                l1::nrm2(s, self.moves.buffer())
            })?;
            if moved <= tolerance {
                return Ok(Some(bursts * BURST));
            }
        }
        Ok(None)
    }

    /// Waits for the centres' coordinates, and for each point's centre in the latest step.
    pub fn results(&self) -> Result<(Vec<T>, Vec<u64>)> {
        let centres = self.stream.download(self.centres.buffer())?;
        Ok((centres, self.stream.download(&self.labels)?))
    }

    fn assign(&mut self) -> Result<()> {
        let (s, shape) = (self.stream, self.points.layout());
        for c in 0..self.counts.len() {
            let centre = self.centres.buffer().slice(c * shape.rows()..)?;
            let repeated = MatRef::new(centre, shape.with_ld(0))?;
            l1::copy_matrix(s, repeated, self.offsets.view_mut().get(0)?)?;
            l1::axpy(
                s,
                -T::one(),
                self.points.buffer(),
                self.offsets.buffer_mut(),
            )?;
            let offsets = self.offsets.view().get(0)?;
            l1::dot_batched(
                s,
                offsets,
                offsets,
                self.distances.view_mut().get(0)?.col(c)?,
            )?;
        }
        let by_point = self.distances.view().get(0)?.t();
        l1::min_batched(s, by_point, &mut self.nearest)?;
        l1::argmin_batched(s, by_point, &mut self.labels)
    }

    /// A distance's excess over the least, divided by itself, is 0 for the nearest centre and 1 for the rest.
    fn weigh(&mut self) -> Result<()> {
        let s = self.stream;
        for c in 0..self.counts.len() {
            let column = self.distances.view_mut().get(0)?.col(c)?;
            l1::axpy(s, -T::one(), &self.nearest, column)?;
        }
        let (excess, weights) = (self.distances.buffer(), self.weights.buffer_mut());
        l1::div_or_zero(s, excess, excess, &mut *weights)?;
        l1::scal(s, -T::one(), &mut *weights)?;
        l1::axpy(
            s,
            T::one(),
            VecRef::strided(&self.one, excess.len(), 0)?,
            weights,
        )
    }

    /// A centre moves by (the sum of its points - count * itself) / count.
    fn move_centres(&mut self) -> Result<()> {
        let (s, points) = (self.stream, self.points.view().get(0)?);
        let (n, k, dimensions) = (self.labels.len(), self.counts.len(), points.layout().rows());
        let mut moves = self.moves.view_mut().get(0)?;
        for c in 0..k {
            let weights = self.weights.buffer().slice(c * n..)?;
            let repeated = MatRef::new(weights, Layout::strided(n, dimensions, 1, 0))?;
            l1::dot_batched(s, points.t(), repeated, moves.reborrow().col(c)?)?;
        }
        l1::sum_batched(s, self.weights.view().get(0)?, &mut self.counts)?;
        l1::copy(s, &self.counts, &mut self.factors)?;
        l1::scal(s, -T::one(), &mut self.factors)?;
        l1::axpy_batched(
            s,
            &self.factors,
            self.centres.view().get(0)?,
            moves.reborrow(),
        )?;
        let ones = VecRef::strided(&self.one, k, 0)?;
        l1::div_or_zero(s, ones, &self.counts, &mut self.factors)?;
        l1::scal_batched(s, &self.factors, moves)?;
        l1::axpy(s, T::one(), self.moves.buffer(), self.centres.buffer_mut())
    }
}

/// `count` points that take the `means` in turn, each moved by up to 1 along each axis.
pub fn blobs<const D: usize>(means: &[[f32; D]], count: usize) -> Vec<f32> {
    let mut state = 1u32;
    let mut scatter = |mean: f32| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        mean + state as i32 as f32 / 2f32.powi(31)
    };
    let coordinates = means.iter().cycle().take(count).flatten();
    coordinates.map(|&mean| scatter(mean)).collect()
}
