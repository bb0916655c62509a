//! Square matrices for the solvers: ones that factor, and ones that fail in each way.

use glass_cpu_ref::Matrix;
use glass_testkit::{Rng, TestScalar, Values};

/// What the members of a batch hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Members {
    /// Every one factors.
    Sound,
    /// About half are hard cases, of any kind.
    Mixed,
}

impl Members {
    /// One member. No matrix is symmetric, so reading the wrong triangle shows. A `dominant` one has a
    /// diagonal that makes either triangle positive definite; any other needs row swaps.
    pub fn draw<T: TestScalar>(self, rng: &mut Rng, n: usize, dominant: bool) -> Matrix<T> {
        let kind = match self {
            Self::Mixed if n > 0 => rng.below(16),
            _ => usize::MAX,
        };
        let values = [Values::Wide, Values::Tiny, Values::Special];
        let values = values.get(kind).copied().unwrap_or(Values::Uniform);
        let mut a = rng.fill::<T>(n * n, values);
        if kind == 3 || kind == 4 {
            // Equal candidates for the pivot, and pivots that cancel to exactly zero.
            let few = [1.0, -1.0, 0.0, -0.0, 2.0, -2.0];
            a.fill_with(|| T::of(few[rng.below(few.len())]));
        }
        if dominant && kind != 4 {
            for i in 0..n {
                let beside = (0..n).map(|j| a[i + j * n].abs() + a[j + i * n].abs());
                a[i + i * n] = beside.fold(T::zero(), |sum, x| sum + x);
            }
        }
        match kind {
            5 => {
                let odd = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
                for _ in 0..=rng.below(2) {
                    a[rng.below(n * n)] = T::of(odd[rng.below(odd.len())]);
                }
            }
            6 => {
                let odd = [0.0, -0.0, -1.0, f64::NAN, f64::INFINITY];
                a[rng.below(n) * (n + 1)] = T::of(odd[rng.below(odd.len())]);
            }
            7 => a[rng.below(n) * n..][..n].fill(T::of([0.0, -0.0][rng.below(2)])),
            _ => {}
        }
        Matrix::from_fn(n, n, |i, j| a[i + j * n])
    }
}
