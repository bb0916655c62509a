//! What `eigh` and `svd` share: plane rotations, sweeps over all pairs of columns, sorting and signs.

use super::elements::{Elements, Format, power_of_two, select};
use super::scaling::Normalized;
use crate::fused::{Int, Mask, Mat};

/// Jacobi's methods converge quadratically. No matrix in the tests takes half of these.
pub const MOST_SWEEPS: u32 = 60;
/// Up to this many columns, a sweep is unrolled.
const MOST_UNROLLED: usize = 5;
/// Past this many, a pair of columns of two square `f64` matrices does not fit in one thread's registers.
const MOST_STACKED: usize = 24;

/// The rotation that diagonalises a symmetric 2x2, by the smaller angle: `(c x - s y, s x + c y)`.
#[derive(Clone, Copy)]
pub struct Rotation<'k> {
    pub c: Elements<'k>,
    pub s: Elements<'k>,
    pub tangent: Elements<'k>,
}

impl<'k> Rotation<'k> {
    /// For the diagonal `first` and `second`, with `off` beside it. It is the identity unless `is_wanted`.
    pub fn new([first, second, off]: [Elements<'k>; 3], is_wanted: Mask<'k>) -> Self {
        let half_gap = select(is_wanted, (second - first) * 0.5, 1.0);
        let off = select(is_wanted, off, 0.0);
        let radius = half_gap.fma(half_gap, off * off).sqrt();
        let (adjacent, opposite) = (half_gap.abs() + radius, off * half_gap.sign());
        let reciprocal = 1.0 / adjacent.fma(adjacent, off * off).sqrt();
        let s = opposite * reciprocal;
        Self {
            c: adjacent * reciprocal,
            s,
            // The hypotenuse squared is `2 radius adjacent`, which saves a division.
            tangent: s * ((radius + radius) * reciprocal),
        }
    }

    pub fn apply(self, x: Elements<'k>, y: Elements<'k>) -> [Elements<'k>; 2] {
        combine([[self.c, -self.s], [self.s, self.c]], x, y)
    }
}

/// `a x + b y` for each `[a, b]`. It goes row by row, so that few partial results are live at once.
fn combine<'k>(
    weights: [[Elements<'k>; 2]; 2],
    x: Elements<'k>,
    y: Elements<'k>,
) -> [Elements<'k>; 2] {
    let mut rows = [Vec::new(), Vec::new()];
    for i in 0..x.0.nrows() {
        for (rows, [a, b]) in rows.iter_mut().zip(weights) {
            rows.push(a.fma(x.row(i), b * y.row(i)).0);
        }
    }
    rows.map(|rows| Elements(x.k().vstack(&rows)))
}

/// What a sweep does to each pair of columns. Column `j` of `x` is paired with column `j` of `y`.
trait PairUpdate<'k> {
    /// Returns the new `x` and `y`, and a flag for each pair. An [`odd_even_sweep`] gives
    /// `is_idle`, and a pair for which that is true must stay as it is.
    fn apply(
        &self,
        x: Elements<'k>,
        y: Elements<'k>,
        is_idle: Option<Mask<'k>>,
    ) -> ([Elements<'k>; 2], Mask<'k>);
}

/// Updates every pair of columns in row-cyclic order. Returns the new columns, and whether any
/// update set its flag.
fn cyclic_sweep<'k>(a: Mat<'k>, update: &impl PairUpdate<'k>) -> (Mat<'k>, Mask<'k>) {
    let (k, n) = (a.k(), a.ncols());
    let (mut columns, mut any): (Vec<_>, _) = ((0..n).map(|j| a.col(j)).collect(), k.mask(false));
    for (p, q) in (0..n).flat_map(|p| (p + 1..n).map(move |q| (p, q))) {
        let ([x, y], flag) = update.apply(Elements(columns[p]), Elements(columns[q]), None);
        (columns[p], columns[q], any) = (x.0, y.0, any | flag);
    }
    (k.hstack(&columns), any)
}

/// `n` rounds of odd-even transposition on an even number of columns. One round pairs positions
/// `(0, 1)`, `(2, 3)` and so on, and the next `(1, 2)`, `(3, 4)`. If every update swaps its pair,
/// every two columns are paired exactly once.
///
/// The first half of the columns take the even positions, and the second half the odd ones. The
/// positions form a ring that shifts by one each round, so all rounds are the same code, and only
/// half of the columns change lanes. The pair that joins the two ends is idle. The rows are split
/// into `layers`, each with lanes of its own.
fn odd_even_sweep<'k>(
    a: Mat<'k>,
    layers: usize,
    update: &impl PairUpdate<'k>,
) -> (Mat<'k>, Mask<'k>) {
    let (k, (rows, n)) = (a.k(), a.shape());
    let (height, pairs) = (rows / layers, n / 2);
    let shape = [height, pairs * layers];
    let half = |first: usize| {
        let source = |i: usize, j: usize| (0, i + j / pairs * height, first + j % pairs);
        Elements(Mat(k.rearrange(shape, &[a.0], source)))
    };
    let idle_rounds = k
        .from_fn(1, shape[1], |_, j| (n - 1 - j % pairs * 2) as f64)
        .to_ints();
    let start = (half(0), half(pairs), k.zeros(1, pairs).gt(0.0));
    let (x, y, flags) = k.repeat(n as u32, start, |round, (x, y, flags)| {
        let ([first, second], new_flags) = update.apply(x, y, Some(idle_rounds.eq(round)));
        let shifted = k.rearrange(shape, &[first.0.0], |i, j| {
            (0, i, j - j % pairs + (j + 1) % pairs)
        });
        (
            second,
            Elements(Mat(shifted)),
            flags | Mask(new_flags.0.block(0..1, 0..pairs)),
        )
    });
    let source = |i: usize, j: usize| (j / pairs, i % height, i / height * pairs + j % pairs);
    (
        Mat(k.rearrange([rows, n], &[x.0.0, y.0.0], source)),
        flags.any(),
    )
}

/// 2 for one large square matrix above another, and otherwise 1. It has no effect on the results.
fn layers_for(top_rows: usize, (rows, cols): (usize, usize)) -> usize {
    1 + usize::from(cols > MOST_STACKED && rows == 2 * top_rows)
}

/// Rotates each pair so that its first `rows` rows are orthogonal. The flag asks for another sweep.
struct Orthogonalize<'k> {
    rows: usize,
    layers: usize,
    /// Once it is false, only the signs of zeros change.
    is_active: Mask<'k>,
}

/// A column of a [`Normalized`] matrix whose squared norm is not above this is taken as zero. It is far
/// below the rounding errors in the largest column, and far enough above underflow.
pub fn null_threshold(format: Format) -> f64 {
    Normalized::SIZE * Normalized::SIZE * power_of_two(format.pick([-78, -176]))
}

impl<'k> PairUpdate<'k> for Orthogonalize<'k> {
    fn apply(
        &self,
        x: Elements<'k>,
        y: Elements<'k>,
        is_idle: Option<Mask<'k>>,
    ) -> ([Elements<'k>; 2], Mask<'k>) {
        let (format, pairs) = (x.format(), x.0.ncols() / self.layers);
        let top = |a: Elements<'k>| Elements(a.0.block(..self.rows, ..pairs));
        let is_idle = is_idle.map(|is_idle| Mask(is_idle.0.block(0..1, 0..pairs)));
        // With a floor under the squared norms, a column that keeps shrinking is left alone in the end.
        let (epsilon, floor) = (format.epsilon(), null_threshold(format) / 4.0);
        let square = |a: Elements<'k>| top(a).column_dots_from(floor, top(a));
        let (xx, xy, yy) = (square(x), top(x).column_dots(top(y)), square(y));
        // Whether the squared cosine between the two is above a bound.
        let exceeds = |bound: Elements<'k>| (xy * xy).gt(xx * yy * bound);
        let bound = select(
            self.is_active,
            self.rows as f64 * epsilon * epsilon,
            f64::INFINITY,
        );
        let is_wanted =
            exceeds(is_idle.map_or(bound, |is_idle| select(is_idle, f64::INFINITY, bound)));
        let rotation = Rotation::new([xx, yy, xy], is_wanted);
        // A sweep leaves cosines of about its cosines times its sines, so small ones need no other.
        let is_large = exceeds(Elements(x.k().constant(epsilon / 4.0)))
            | (rotation.s * rotation.s).gt(epsilon / 4.0);
        let pair = match is_idle {
            None => rotation.apply(x, y),
            // The rotated pair is swapped, unless it is idle.
            Some(is_idle) => {
                let (c, s) = (
                    select(is_idle, 0.0, rotation.c),
                    select(is_idle, 1.0, rotation.s),
                );
                let in_layers =
                    |weight: Elements<'k>| Elements(x.k().hstack(&vec![weight.0; self.layers]));
                let [s, c, last] = [s, c, select(is_idle, 1.0, -s)].map(in_layers);
                combine([[s, c], [c, last]], x, y)
            }
        };
        (pair, is_wanted & is_large)
    }
}

/// Hestenes's one-sided Jacobi: rotates the columns until their first `rows` rows are orthogonal. The mask
/// says whether they became so. A NaN ends it at once. The signs of zeros depend on the other problems, so
/// the result must pass through [`finished`].
pub fn orthogonalize(a: Mat<'_>, rows: usize) -> (Mat<'_>, Mask<'_>) {
    let (k, n) = (a.k(), a.ncols());
    let is_unrolled = n <= MOST_UNROLLED;
    let (start, layers) = (
        if is_unrolled { a } else { padded(a, 0.0) },
        layers_for(rows, a.shape()),
    );
    let (a, is_done) = k.converge(MOST_SWEEPS, start, |a, is_active| {
        let update = Orthogonalize {
            rows,
            layers,
            is_active,
        };
        if is_unrolled {
            return cyclic_sweep(a, &update);
        }
        let ((reversed, wants_more), (rows, n)) = (odd_even_sweep(a, layers, &update), a.shape());
        (
            Mat(k.rearrange([rows, n], &[reversed.0], |i, j| (0, i, n - 1 - j))),
            wants_more,
        )
    });
    (a.block(.., ..n), is_done)
}

/// With one more column, of this value, if that makes their number even.
fn padded(a: Mat<'_>, value: f64) -> Mat<'_> {
    a.k()
        .hstack(&[a, a.k().from_element(a.nrows(), a.ncols() % 2, value)])
}

/// A compare-exchange, keyed on the first row.
struct Order;

impl<'k> PairUpdate<'k> for Order {
    fn apply(
        &self,
        x: Elements<'k>,
        y: Elements<'k>,
        is_idle: Option<Mask<'k>>,
    ) -> ([Elements<'k>; 2], Mask<'k>) {
        let swaps = y.row(0).lt(x.row(0));
        let swaps = is_idle.map_or(swaps, |is_idle| swaps & !is_idle);
        let rows = (0..x.0.nrows()).map(|i| (x.row(i), y.row(i)));
        let (first, second): (Vec<_>, Vec<_>) = rows
            .map(|(x, y)| (select(swaps, y, x).0, select(swaps, x, y).0))
            .unzip();
        (
            [first, second].map(|rows| Elements(x.k().vstack(&rows))),
            swaps,
        )
    }
}

/// Sorts the columns of some matrices by a row of keys, into rising order. Either sweep is a sorting network.
pub fn sort_columns<'k, const N: usize>(
    keys: Elements<'k>,
    parts: [Mat<'k>; N],
) -> (Elements<'k>, [Mat<'k>; N]) {
    // Each part has the keys above it, as it may be a layer.
    let (k, n) = (keys.k(), keys.0.ncols());
    let all = k.vstack(&parts.map(|part| k.vstack(&[keys.0, part])));
    let sorted = if n <= MOST_UNROLLED {
        cyclic_sweep(all, &Order).0
    } else {
        let layers = layers_for(1 + parts[0].nrows(), all.shape());
        let (halves, _) = odd_even_sweep(padded(all, f64::INFINITY), layers, &Order);
        Mat(k.rearrange([all.nrows(), n], &[halves.0], |i, j| {
            (0, i, j / 2 + j % 2 * n.div_ceil(2))
        }))
    };
    let mut end = 0;
    let parts = parts.map(|part| {
        end += 1 + part.nrows();
        sorted.block(end - part.nrows()..end, ..)
    });
    (Elements(sorted.row(0)), parts)
}

/// A row of 1 and -1: the sign of each column's first element of greatest magnitude.
pub fn leading_signs(a: Elements<'_>) -> Elements<'_> {
    a.fold_rows(|best, next| select(next.abs().gt(best.abs()), next, best))
        .sign()
}

/// `a * factors`, with every zero as +0.
pub fn finished<'k>(a: Elements<'k>, factors: Elements<'k>) -> Mat<'k> {
    a.fma(factors, 0.0).0
}

/// The status (0, or 1 if the matrix is not finite, or 2 if the sweeps ran out), and a factor for
/// the results: 1 if the status is 0, and otherwise NaN.
pub fn status_and_poison<'k>(is_finite: Mask<'k>, is_done: Mask<'k>) -> (Int<'k>, Elements<'k>) {
    (
        is_finite.select(is_done.select(0, 2), 1),
        select(is_finite & is_done, 1.0, f64::NAN),
    )
}
