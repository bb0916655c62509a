//! Sweeps over every kernel and path of the CPU's batched products, on each SIMD level.
//!
//! Outputs are compared with the oracle as whole memories, so a write to a gap shows.

#[cfg(unix)]
mod fences;
mod indexed_and_chains;
mod sweeps;

use glass_cpu_ref::{Matrix, ordered};
use glass_l3::{BatchMut, BatchRef, IndexList, Layout, ListMut, ListRef};
use glass_testkit::{Placement, Rng, StoredMatrix, TestScalar, Values};
use glass_testkit::{assert_same_bits, cpu_streams, in_pool};

const PACKED: Placement = placed(false, 0);
const PADDED: Placement = placed(false, 1);
const ROWS: Placement = placed(true, 0);
const PADDED_ROWS: Placement = placed(true, 2);
/// Alpha and beta for each way of finishing a product: as it is, scaled, and added to C.
const FACTORS: [[f64; 2]; 3] = [[1.0, 0.0], [-0.7, 0.0], [1.3, 0.9]];

const fn placed(row_major: bool, padding: usize) -> Placement {
    Placement {
        offset: 1,
        row_major,
        padding,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    SharedA,
    SharedB,
    Strided,
    Listed,
    /// This many lines of members, each of which shares an A.
    Nested(usize),
}

#[derive(Clone, Copy, Debug)]
struct Case {
    sizes: [usize; 3],
    count: usize,
    form: Form,
    placements: [Placement; 3],
    gap: usize,
    factors: [f64; 2],
    values: Values,
}

const BASE: Case = Case {
    sizes: [1; 3],
    count: 3,
    form: Form::Strided,
    placements: [PACKED; 3],
    gap: 0,
    factors: FACTORS[0],
    values: Values::Uniform,
};

fn draw<T: TestScalar>(
    rng: &mut Rng,
    count: usize,
    [rows, cols]: [usize; 2],
    values: Values,
) -> Vec<Matrix<T>> {
    let member = |_| {
        let elements = rng.fill(rows * cols, values);
        Matrix::from_fn(rows, cols, |i, j| elements[i + j * rows])
    };
    (0..count).map(member).collect()
}

fn store<T: TestScalar>(
    members: &[Matrix<T>],
    placement: Placement,
    gap: usize,
) -> StoredMatrix<T> {
    let layout = placement.layout(members[0].rows(), members[0].cols());
    StoredMatrix::batch(members, layout, placement.offset, gap)
}

/// `lines` lines of members, or of `repeats` uses of one member each.
fn view<T: TestScalar>(
    stored: &StoredMatrix<T>,
    counts: [usize; 2],
    is_shared: bool,
) -> BatchRef<'_, T> {
    let strides = match is_shared {
        true => [stored.stride, 0],
        false => [stored.stride * counts[1], stored.stride],
    };
    BatchRef::nested(
        &stored.memory[stored.offset..],
        stored.layout,
        counts,
        strides,
    )
    .unwrap()
}

fn view_mut<T: TestScalar>(stored: &mut StoredMatrix<T>, counts: [usize; 2]) -> BatchMut<'_, T> {
    let strides = [stored.stride * counts[1], stored.stride];
    BatchMut::nested(
        &mut stored.memory[stored.offset..],
        stored.layout,
        counts,
        strides,
    )
    .unwrap()
}

impl Case {
    fn check(self) {
        self.check_in::<f32>();
        self.check_in::<f64>();
    }

    fn check_in<T: TestScalar>(self) {
        let ([m, n, k], [alpha, beta]) = (self.sizes, self.factors.map(T::of));
        let lines = if let Form::Nested(lines) = self.form {
            lines
        } else {
            1
        };
        let (counts, count) = ([lines, self.count], lines * self.count);
        let shares_a = matches!(self.form, Form::SharedA | Form::Nested(_));
        let shares_b = self.form == Form::SharedB;
        let [a_uses, b_uses] =
            [shares_a, shares_b].map(|shares| if shares { self.count } else { 1 });
        let rng = &mut Rng((m * 10_007 + n * 101 + k) as u64);
        let a = draw::<T>(rng, count / a_uses, [m, k], self.values);
        let b = draw(rng, count / b_uses, [k, n], self.values);
        let c = match beta.is_zero() {
            true => vec![Matrix::from_fn(m, n, |_, _| T::nan()); count],
            false => draw(rng, count, [m, n], self.values),
        };
        let product =
            |i: usize| ordered::gemm(alpha, &a[i / a_uses], &b[i / b_uses], beta, &c[i]).unwrap();
        let expected: Vec<_> = (0..count).map(product).collect();
        let expected = store(&expected, self.placements[2], self.gap).memory;
        let a = store(&a, self.placements[0], self.gap);
        let b = store(&b, self.placements[1], self.gap);

        for stream in cpu_streams() {
            let mut c = store(&c, self.placements[2], self.gap);
            if self.form == Form::Listed {
                let [a, b] = [&a, &b].map(|stored| {
                    let members = stored.memory[stored.offset..].chunks(stored.stride);
                    ListRef::new(&stream, stored.layout, members.rev()).unwrap()
                });
                let members = c.memory[c.offset..].chunks_mut(c.stride);
                let mut c = ListMut::new(&stream, c.layout, members.rev()).unwrap();
                glass_l3::gemm_batched_1d(&stream, alpha, &a, &b, beta, &mut c).unwrap();
            } else {
                let (a, b) = (view(&a, counts, shares_a), view(&b, counts, shares_b));
                glass_l3::gemm_batched(&stream, alpha, a, b, beta, view_mut(&mut c, counts))
                    .unwrap();
            }
            let what = format_args!("{self:?} in {} on {}", T::NAME, stream.device());
            assert_same_bits(&c.memory, &expected, what);
        }
    }
}
