//! Kernels are chosen by comparing strides with sizes, so here each stride is some size of the
//! problem, and mostly not the one that a packed operand would have.

use glass_cpu_ref::{Matrix, ordered};
use glass_l3::{BatchMut, BatchRef, Layout, Result, Stream};
use glass_testkit::{Rng, TestScalar, Values, assert_same_bits, cpu_streams};

/// The rows, columns and members of a batch, and their strides.
#[derive(Clone, Copy, Debug)]
struct Lattice {
    counts: [usize; 3],
    strides: [usize; 3],
}

impl Lattice {
    /// A packed batch's strides, by columns or by rows, some of which are replaced from `sizes`.
    fn random(rng: &mut Rng, counts @ [rows, cols, _]: [usize; 3], sizes: &[usize]) -> Self {
        let packed = [[1, rows, rows * cols], [cols, 1, rows * cols]][rng.below(2)];
        let strides = packed.map(|stride| match rng.below(3) {
            0 => sizes[rng.below(sizes.len())],
            _ => stride,
        });
        Self { counts, strides }
    }

    fn place(self, indices: [usize; 3]) -> usize {
        (0..3).map(|axis| indices[axis] * self.strides[axis]).sum()
    }

    fn span(self) -> usize {
        self.place(self.counts.map(|count| count - 1)) + 1
    }

    fn layout(self) -> Layout {
        let ([rows, cols, _], [down, across, _]) = (self.counts, self.strides);
        Layout::strided(rows, cols, down as isize, across as isize)
    }

    fn member<T: TestScalar>(self, memory: &[T], index: usize) -> Matrix<T> {
        let [rows, cols, _] = self.counts;
        Matrix::from_fn(rows, cols, |i, j| memory[self.place([i, j, index])])
    }

    fn view<T: TestScalar>(self, memory: &[T]) -> Result<BatchRef<'_, T>> {
        BatchRef::strided(memory, self.layout(), self.counts[2], self.strides[2])
    }

    fn view_mut<T: TestScalar>(self, memory: &mut [T]) -> Result<BatchMut<'_, T>> {
        BatchMut::strided(memory, self.layout(), self.counts[2], self.strides[2])
    }
}

fn assert_matches<T: TestScalar>(
    rng: &mut Rng,
    streams: &[Stream],
    lattices @ [a, b, c]: [Lattice; 3],
) -> Result<()> {
    let factors = [[1.0, 0.0], [-0.7, 0.0], [1.3, 0.9]][rng.below(3)];
    let [alpha, beta] = factors.map(T::of);
    let [x, y, z] = lattices.map(|lattice| rng.fill::<T>(lattice.span(), Values::Uniform));
    let (mut expected, [m, _, count]) = (z.clone(), c.counts);
    for index in 0..count {
        let (x, y, z) = (
            a.member(&x, index),
            b.member(&y, index),
            c.member(&z, index),
        );
        let product = ordered::gemm(alpha, &x, &y, beta, &z).unwrap();
        for (place, &value) in product.as_slice().iter().enumerate() {
            expected[c.place([place % m, place / m, index])] = value;
        }
    }
    for stream in streams {
        let mut z = z.clone();
        let (x, y) = (a.view(&x)?, b.view(&y)?);
        glass_l3::gemm_batched(stream, alpha, x, y, beta, c.view_mut(&mut z)?)?;
        let what = format_args!("{lattices:?} and {factors:?} on {stream:?}");
        assert_same_bits(&z, &expected, what);
    }
    Ok(())
}

#[test]
fn strides_that_equal_other_sizes_match_the_oracle() -> Result<()> {
    let (mut rng, streams) = (Rng(7), cpu_streams());
    for _ in 0..2_000 {
        let most = [3, 4, 4, 9][rng.below(4)];
        let [m, n, k, count] = [(); 4].map(|()| 1 + rng.below(most));
        let factors = [0, 1, m, n, k, count];
        let sizes =
            [(); 6].map(|()| factors[rng.below(6)] * factors[1 + rng.below(2) * rng.below(5)]);
        let mut a = Lattice::random(&mut rng, [m, k, count], &sizes);
        a.strides[2] *= rng.below(2);
        let b = Lattice::random(&mut rng, [k, n, count], &sizes);
        let c = std::iter::repeat_with(|| Lattice::random(&mut rng, [m, n, count], &sizes))
            .find(|c| c.view_mut(&mut vec![0f32; c.span()]).is_ok())
            .unwrap();
        assert_matches::<f32>(&mut rng, &streams, [a, b, c])?;
        assert_matches::<f64>(&mut rng, &streams, [a, b, c])?;
    }
    Ok(())
}

/// Joined, such columns are a matrix whose rows are as far apart as a packed row-major one's.
#[test]
fn columns_whose_stride_is_their_count_share_an_a() -> Result<()> {
    let (mut rng, streams) = (Rng(1), cpu_streams());
    for (side, count) in (2..=4).flat_map(|side| (2..=5).map(move |count| (side, count))) {
        let lattices = [
            ([side, side, count], [1, side, 0]),
            ([side, 1, count], [count, 1, side * count]),
            ([side, 1, count], [1, side, side]),
        ]
        .map(|(counts, strides)| Lattice { counts, strides });
        assert_matches::<f32>(&mut rng, &streams, lattices)?;
        assert_matches::<f64>(&mut rng, &streams, lattices)?;
    }
    Ok(())
}
