//! A call's operands, at any strides.

use glass_l3::*;
use glass_testkit::{Rng, TestScalar, Values};

/// Rows, columns, and the inner and outer counts.
pub type Counts = [usize; 4];

/// How a batch lies in its memory.
#[derive(Clone, Copy, Debug)]
pub struct Arrangement {
    pub counts: Counts,
    /// The last two have one sign, as a batch is reversed as a whole.
    pub strides: [isize; 4],
}

impl Arrangement {
    pub fn packed(counts: Counts) -> Self {
        Self::nested(counts, [0, 1, 2, 3], [1; 4])
    }

    /// Each axis in `order` steps past those before it, `steps` times over.
    pub fn nested(counts: Counts, order: [usize; 4], steps: [isize; 4]) -> Self {
        let (mut strides, mut span) = ([0; 4], 1isize);
        for axis in order {
            strides[axis] = span.saturating_mul(steps[axis]);
            span = strides[axis]
                .abs()
                .saturating_mul(counts[axis] as isize)
                .max(span);
        }
        Self { counts, strides }
    }

    /// Reversed, stepped and permuted and, unless `is_output`, broadcast or overlapping. With
    /// `is_list`, the members are evenly spaced, rising and apart.
    pub fn random(rng: &mut Rng, counts: Counts, is_output: bool, is_list: bool) -> Self {
        let mut order = [0, 1, 2, 3];
        let shuffled = if is_list || rng.below(2) == 0 { 2 } else { 4 };
        (1..shuffled).for_each(|place| order.swap(place, rng.below(place + 1)));
        let mut steps = [(); 4].map(|()| [1isize, 1, 1, -1, 2, -3][rng.below(6)]);
        steps[3] = steps[3].abs() * steps[2].signum();
        if is_list {
            (steps[2], steps[3]) = (steps[2].abs(), 1);
        }
        let mut arrangement = Self::nested(counts, order, steps);
        for stride in &mut arrangement.strides {
            if !is_output && rng.below(5) == 0 {
                *stride = stride.signum() * [0, 0, 1][rng.below(3)];
            }
        }
        arrangement
    }

    /// The length of memory that ends with the last element.
    pub fn span(self) -> usize {
        let reach = |axis: usize| (self.counts[axis] - 1) * self.strides[axis].unsigned_abs();
        match self.counts.contains(&0) {
            true => 0,
            false => (0..4).map(reach).sum::<usize>() + 1,
        }
    }

    /// Where each element is, in the order of a packed batch.
    pub fn places(self) -> Vec<usize> {
        let mut places = vec![0];
        for (count, stride) in self.counts.into_iter().zip(self.strides) {
            let steps = |i| if stride < 0 { count - 1 - i } else { i };
            let offsets = (0..count).map(|i| steps(i) * stride.unsigned_abs());
            let moved = |offset| places.iter().map(move |place| place + offset);
            places = offsets.flat_map(moved).collect();
        }
        places
    }

    fn layout(self) -> Layout {
        Layout::strided(
            self.counts[0],
            self.counts[1],
            self.strides[0],
            self.strides[1],
        )
    }

    fn axes(self) -> ([usize; 2], [usize; 2], bool) {
        let ([_, _, inner, outer], [_, _, step, leap]) = (self.counts, self.strides);
        (
            [outer, inner],
            [leap, step].map(isize::unsigned_abs),
            step < 0 || leap < 0,
        )
    }
}

pub struct Stored<T> {
    pub buffer: Buffer<T>,
    pub arrangement: Arrangement,
}

impl<T: TestScalar> Stored<T> {
    pub fn view(&self) -> Result<BatchRef<'_, T>> {
        let (counts, strides, is_reversed) = self.arrangement.axes();
        let batch = BatchRef::nested(&self.buffer, self.arrangement.layout(), counts, strides)?;
        Ok(if is_reversed { batch.reversed() } else { batch })
    }

    pub fn view_mut(&mut self) -> Result<BatchMut<'_, T>> {
        let (counts, strides, is_reversed) = self.arrangement.axes();
        let batch = BatchMut::nested(&mut self.buffer, self.arrangement.layout(), counts, strides)?;
        Ok(if is_reversed { batch.reversed() } else { batch })
    }

    pub fn matrix(&self) -> Result<MatRef<'_, T>> {
        self.view()?.get(0)
    }

    pub fn matrix_mut(&mut self) -> Result<MatMut<'_, T>> {
        self.view_mut()?.get(0)
    }

    pub fn vector(&self) -> Result<VecRef<'_, T>> {
        self.matrix()?.col(0)
    }

    pub fn vector_mut(&mut self) -> Result<VecMut<'_, T>> {
        self.matrix_mut()?.col(0)
    }

    pub fn list(&self, stream: &Stream) -> Result<ListRef<'_, T>> {
        let ([_, count], [_, stride], _) = self.arrangement.axes();
        let start = |index: usize| self.buffer.len().min(index * stride);
        let members = (0..count).map(|index| self.buffer.slice(start(index)..).unwrap());
        ListRef::new(stream, self.arrangement.layout(), members)
    }

    pub fn list_mut(&mut self, stream: &Stream) -> Result<ListMut<'_, T>> {
        let ([_, count], [_, stride], _) = self.arrangement.axes();
        let mut rest = Some(self.buffer.slice_mut(..)?);
        let members = (0..count).map(|_| {
            let memory = rest.take().unwrap();
            let end = stride.min(memory.len());
            let (member, after) = memory.split_at_mut(end).unwrap();
            rest = Some(after);
            member
        });
        ListMut::new(stream, self.arrangement.layout(), members)
    }
}

/// More than any one call takes. Those that it has no use for are empty, or are left as they are.
pub struct Operands<T> {
    pub alpha: T,
    pub beta: T,
    pub x: Stored<T>,
    pub y: Stored<T>,
    pub z: Stored<T>,
    /// One for each member of `x`, and one for each of its rows.
    pub info: Buffer<u32>,
    pub pivots: Buffer<u32>,
    /// One for each column of `x`.
    pub indices: Buffer<u64>,
    /// Twice as many as `x` has members.
    pub terms: [Vec<usize>; 3],
    /// What a call that waits has returned.
    pub value: Option<f64>,
}

/// All that a call can change.
#[derive(Debug)]
pub struct Contents<T> {
    pub memories: [Vec<T>; 3],
    pub integers: (Vec<u32>, Vec<u32>, Vec<u64>),
    pub value: Option<f64>,
}

/// Random memory that ends with the last element. Square matrices have a heavy diagonal, so that
/// most can be factorised.
pub fn memory_for<T: TestScalar>(rng: &mut Rng, arrangement: Arrangement) -> Vec<T> {
    let (places, [rows, cols, ..]) = (arrangement.places(), arrangement.counts);
    let mut memory = rng.fill(arrangement.span(), Values::Uniform);
    if rows == cols && rows > 0 {
        for member in places.chunks(rows * cols) {
            (0..rows).for_each(|i| memory[member[i * (rows + 1)]] = T::of(rows as f64 + 0.3));
        }
    }
    memory
}

impl<T: TestScalar> Operands<T> {
    pub fn new(
        stream: &Stream,
        [alpha, beta]: [f64; 2],
        arrangements: [Arrangement; 3],
        memories: &[Vec<T>; 3],
    ) -> Self {
        // Extreme shapes get too few, which is one more error for a call to report.
        let few = |len: usize| if len > 1 << 16 { 9 } else { len };
        let [rows, cols, inner, outer] = arrangements[0].counts;
        let members = few(inner.saturating_mul(outer));
        let [x, y, z] = [0, 1, 2].map(|i| Stored {
            buffer: stream.upload(&memories[i]).unwrap(),
            arrangement: arrangements[i],
        });
        let pivots =
            (0..few(members.saturating_mul(rows))).map(|i| (rows - 1).min(i % rows + i % 3) as u32);
        let mut rng = Rng(1);
        Self {
            alpha: T::of(alpha),
            beta: T::of(beta),
            x,
            y,
            z,
            info: stream.upload(&vec![77; members]).unwrap(),
            pivots: stream.upload(&pivots.collect::<Vec<_>>()).unwrap(),
            indices: stream.upload(&vec![77; few(cols)]).unwrap(),
            terms: [(); 3].map(|()| (0..2 * members).map(|_| rng.below(members)).collect()),
            value: None,
        }
    }

    pub fn restore(&mut self, stream: &Stream, contents: &Contents<T>) {
        for (stored, memory) in [&mut self.x, &mut self.y, &mut self.z]
            .into_iter()
            .zip(&contents.memories)
        {
            stream.upload_into(memory, &mut stored.buffer).unwrap();
        }
        let (info, pivots, indices) = &contents.integers;
        stream.upload_into(info, &mut self.info).unwrap();
        stream.upload_into(pivots, &mut self.pivots).unwrap();
        stream.upload_into(indices, &mut self.indices).unwrap();
        self.value = contents.value;
    }

    pub fn contents(&self, stream: &Stream) -> Contents<T> {
        let [info, pivots] =
            [&self.info, &self.pivots].map(|buffer| stream.download(buffer).unwrap());
        Contents {
            memories: [&self.x, &self.y, &self.z]
                .map(|each| stream.download(&each.buffer).unwrap()),
            integers: (info, pivots, stream.download(&self.indices).unwrap()),
            value: self.value,
        }
    }
}

impl<T: TestScalar> Contents<T> {
    #[track_caller]
    pub fn assert_same(&self, expected: &Self, what: &str) {
        for (got, expected) in self.memories.iter().zip(&expected.memories) {
            glass_testkit::assert_same_bits(got, expected, what);
        }
        glass_testkit::assert_same_bits(self.value.as_slice(), expected.value.as_slice(), what);
        assert_eq!(self.integers, expected.integers, "{what}");
    }
}
