//! A random product with the oracle's answer, to run in any layout on any stream.

use glass_cpu_ref::{Matrix, exact, ordered};
use glass_l3::{MatMut, MatRef, Stream, gemm};
use glass_testkit::{
    Placement, Rng, StoredMatrix, TestScalar, Values, assert_admitted, assert_same_bits,
};

pub struct Case<T> {
    alpha: T,
    beta: T,
    a: Matrix<T>,
    b: Matrix<T>,
    c: Matrix<T>,
    expected: Matrix<T>,
}

impl<T: TestScalar> Case<T> {
    pub fn new(
        [m, n, k]: [usize; 3],
        [alpha, beta]: [f64; 2],
        (values, seed): (Values, u64),
    ) -> Self {
        let mut rng = Rng(seed);
        let [a, b, c] = [(m, k), (k, n), (m, n)].map(|(rows, cols)| {
            let elements = rng.fill::<T>(rows * cols, values);
            Matrix::from_fn(rows, cols, |i, j| elements[i + j * rows])
        });
        let (alpha, beta) = (T::of(alpha), T::of(beta));
        let expected = ordered::gemm(alpha, &a, &b, beta, &c).unwrap();
        Self {
            alpha,
            beta,
            a,
            b,
            c,
            expected,
        }
    }

    /// Uniform values, with factors that round.
    pub fn plain(sizes: [usize; 3]) -> Self {
        Self::new(sizes, [0.7, -1.3], (Values::Uniform, 1))
    }

    /// Whatever has the expected bits is also within the error bound.
    pub fn assert_within_bound(&self) {
        let exact = exact::gemm(self.alpha, &self.a, &self.b, self.beta, &self.c).unwrap();
        assert_admitted(self.expected.as_slice(), exact.as_slice(), "gemm");
    }

    /// Compares all of C's memory, so a write to its padding fails too.
    pub fn assert_on(&self, streams: &[Stream], placements: [Placement; 3]) {
        let a = StoredMatrix::new(&self.a, placements[0]);
        let b = StoredMatrix::new(&self.b, placements[1]);
        let c = StoredMatrix::new(&self.c, placements[2]);
        let expected = StoredMatrix::new(&self.expected, placements[2]);
        for stream in streams {
            let [a_memory, b_memory, mut c_memory] =
                [&a, &b, &c].map(|stored| stream.upload(&stored.memory).unwrap());
            let a_view = MatRef::new(a_memory.slice(a.offset..).unwrap(), a.layout).unwrap();
            let b_view = MatRef::new(b_memory.slice(b.offset..).unwrap(), b.layout).unwrap();
            let c_view = MatMut::new(c_memory.slice_mut(c.offset..).unwrap(), c.layout).unwrap();
            gemm(stream, self.alpha, a_view, b_view, self.beta, c_view).unwrap();
            let what = format!(
                "{} on {stream:?}: {} * {} into {}",
                T::NAME,
                a.layout,
                b.layout,
                c.layout
            );
            assert_same_bits(&stream.download(&c_memory).unwrap(), &expected.memory, what);
        }
    }
}

/// The eight choices of order for A, B and C, each with this offset and padding.
pub fn every_order(offset: usize, padding: usize) -> impl Iterator<Item = [Placement; 3]> {
    (0..8).map(move |orders| {
        [1, 2, 4].map(|bit| Placement {
            offset,
            row_major: orders & bit != 0,
            padding,
        })
    })
}
