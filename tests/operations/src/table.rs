//! The table of operations.
//!
//! A row starts with the family, the function and its operands in memory. Each operand has its name
//! in the signature, `in` or `out`, its field of [`Operands`](crate::Operands) and its shape. Then:
//!
//! | Entry | Is |
//! |---|---|
//! | `setup` (optional) | statements that come before the call, and are not timed or counted with it |
//! | `call` | the call on the stream `s`, with the operands `o` and the arguments by value `v` |
//! | `oracle` | the same work by `glass-cpu-ref`, on the host's copy `h`; an error means that the call must be refused |
//! | `cost` | the multiply-adds, or like steps, for each member, in terms of `m`, `n`, `k` and the inner `count` |

use std::any::Any;
use std::sync::LazyLock;

use glass_cpu_ref::elements::{self, each_column};
use glass_cpu_ref::ordered;
use glass_l1 as l1;
use glass_l3 as l3;
use glass_test_data::TestScalar;

use crate::Dimension::{K, M, MN, N};
use crate::Shape::{Batch, Element, List, Matrix, PerMember, PerRow, Pool, Vector};
use crate::oracle::{Solved, column};
use crate::{Family, Operation, Parameter, Returned, Slot};

/// Every row.
pub fn all<T: TestScalar>() -> &'static [Operation<T>] {
    // As statics, the rows are compiled once here, and not again in each crate that uses them.
    static SINGLE: LazyLock<Vec<Operation<f32>>> = LazyLock::new(rows);
    static DOUBLE: LazyLock<Vec<Operation<f64>>> = LazyLock::new(rows);
    let rows: &dyn Any = if size_of::<T>() == 4 {
        &*SINGLE
    } else {
        &*DOUBLE
    };
    rows.downcast_ref::<Vec<_>>().expect("f32 or f64")
}

/// The first row of the function with this name.
pub fn named<T: TestScalar>(name: &str) -> &'static Operation<T> {
    let row = all().iter().find(|row| row.name == name);
    row.unwrap_or_else(|| panic!("the table has no {name}"))
}

macro_rules! is_output {
    (in) => {
        false
    };
    (out) => {
        true
    };
}

macro_rules! table {
    (|$s:ident, $o:ident, $v:ident, $h:ident, $m:ident, $n:ident, $k:ident, $count:ident| $(
        $family:ident $name:ident $($variant:literal)? ($($parameter:ident: $access:tt $slot:ident $shape:expr),+) {
            $(setup: { $($setup:tt)+ })?
            call: $call:expr,
            oracle: $oracle:expr,
            cost: $cost:expr,
        }
    )+) => {
        #[allow(unused_variables, reason = "each row uses only some of the names")]
        fn rows<T: TestScalar>() -> Vec<Operation<T>> {
            vec![$(Operation {
                name: stringify!($name),
                variant: concat!($($variant)?),
                family: Family::$family,
                parameters: &[$(Parameter {
                    name: stringify!($parameter),
                    is_output: is_output!($access),
                    slot: Slot::$slot,
                    shape: $shape,
                }),+],
                call: |$s, $o, driver| {
                    let $v = $o.arguments;
                    $($($setup)+)?
                    driver(&mut || $call)
                },
                oracle: |$h| {
                    $oracle;
                    Ok(())
                },
                cost: |[$m, $n, $k, $count]| $cost,
            }),+]
        }
    };
}

fn number<T: TestScalar>(value: T) -> Option<Returned> {
    Some(Returned::Number(value.into()))
}

fn position(index: usize) -> Option<Returned> {
    Some(Returned::Position(index))
}

fn status((index, value): (usize, u32)) -> Option<Returned> {
    Some(Returned::Status(index, value))
}

/// Extremes that are to be stored, one for each column. An empty column has none.
fn stored<R>(extremes: impl IntoIterator<Item = Option<R>>) -> Result<Vec<R>, &'static str> {
    let all: Option<_> = extremes.into_iter().collect();
    all.ok_or("an empty column has no extreme")
}

/// The same for their positions.
fn stored_positions(
    positions: impl IntoIterator<Item = Option<usize>>,
) -> Result<Vec<u64>, &'static str> {
    stored(positions.into_iter().map(|each| Some(each? as u64)))
}

table! {
    |s, o, v, h, m, n, k, count|

    Product gemm(a: in X Matrix(M, K), b: in Y Matrix(K, N), c: out Z Matrix(M, N)) {
        call: l3::gemm(s, v.alpha, o.x.matrix()?, o.y.matrix()?, v.beta, o.z.matrix_mut()?),
        oracle: h.multiply()?,
        cost: m * n * k,
    }
    Product gemm_batched(a: in X Batch(M, K), b: in Y Batch(K, N), c: out Z Batch(M, N)) {
        call: l3::gemm_batched(s, v.alpha, o.x.batch()?, o.y.batch()?, v.beta, o.z.batch_mut()?),
        oracle: h.multiply()?,
        cost: m * n * k,
    }
    Product gemm_strided_batched_1d(a: in X Matrix(M, K), b: in Y Batch(K, N), c: out Z Batch(M, N)) {
        call: l3::gemm_strided_batched_1d(s, v.alpha, o.x.matrix()?, o.y.batch()?, v.beta, o.z.batch_mut()?),
        oracle: h.multiply()?,
        cost: m * n * k,
    }
    Product gemm_batched_1d(a: in X List(M, K), b: in Y List(K, N), c: out Z List(M, N)) {
        setup: {
            let [for_a, for_b, for_c] = o.list_streams.each_ref().map(|each| each.as_ref().unwrap_or(s));
            let (a, b, mut c) = (o.x.list(for_a)?, o.y.list(for_b)?, o.z.list_mut(for_c)?);
        }
        call: l3::gemm_batched_1d(s, v.alpha, &a, &b, v.beta, &mut c),
        oracle: h.multiply()?,
        cost: m * n * k,
    }
    Product gemm_batched_indexed(a: in X Pool(M, K), b: in Y Pool(K, N), c: out Z Pool(M, N)) {
        call: l3::gemm_batched_indexed(s, v.alpha, o.x.batch()?, o.y.batch()?, v.beta, o.z.batch_mut()?, &o.products[0].list),
        oracle: h.multiply_indexed(0)?,
        cost: 2.0 * m * n * k,
    }
    Product gemm_batched_indexed "sparse" (a: in X Pool(M, K), b: in Y Pool(K, N), c: out Z Pool(M, N)) {
        call: l3::gemm_batched_indexed(s, v.alpha, o.x.batch()?, o.y.batch()?, v.beta, o.z.batch_mut()?, &o.products[1].list),
        oracle: h.multiply_indexed(1)?,
        cost: 2.0 / 3.0 * m * n * k,
    }
    Chain chain_prefixes(links: in X Batch(M, M), out: out Z Batch(M, M)) {
        call: l3::chain_prefixes(s, o.x.batch()?, o.z.batch_mut()?),
        oracle: h.multiply_chains(false)?,
        cost: m * m * m * (count - 1.0) / count,
    }
    Chain chain_suffixes(links: in X Batch(M, M), out: out Z Batch(M, M)) {
        call: l3::chain_suffixes(s, o.x.batch()?, o.z.batch_mut()?),
        oracle: h.multiply_chains(true)?,
        cost: m * m * m * (count - 1.0) / count,
    }

    Solver potrf_batched(a: out X Batch(M, M), info: out Info PerMember) {
        call: l3::potrf_batched(s, o.x.batch_mut()?, o.info.slice_mut()?),
        oracle: h.solve(|a, _, _| ordered::potrf(a).map(Solved::factors))?,
        cost: m * m * m / 6.0,
    }
    Solver potrs_batched(l: in X Batch(M, M), b: out Z Batch(M, N)) {
        call: l3::potrs_batched(s, o.x.batch()?, o.z.batch_mut()?),
        oracle: h.solve(|l, _, b| ordered::potrs(l, b).map(Solved::solution))?,
        cost: m * m * n,
    }
    Solver posv_batched(a: out X Batch(M, M), b: out Z Batch(M, N), info: out Info PerMember) {
        call: l3::posv_batched(s, o.x.batch_mut()?, o.z.batch_mut()?, o.info.slice_mut()?),
        oracle: h.solve(|a, _, b| ordered::posv(a, b).map(Solved::both))?,
        cost: m * m * (m / 6.0 + n),
    }
    Solver trsm_batched(a: in X Batch(M, M), b: out Z Batch(M, N)) {
        call: l3::trsm_batched(s, v.triangle, o.x.batch()?, o.z.batch_mut()?),
        oracle: {
            let triangle = h.triangle;
            h.solve(|a, _, b| ordered::trsm(triangle, a, b).map(Solved::solution))?
        },
        cost: m * m * n / 2.0,
    }
    Solver getrf_batched(a: out X Batch(M, M), pivots: out Pivots PerRow, info: out Info PerMember) {
        call: l3::getrf_batched(s, o.x.batch_mut()?, o.pivots.slice_mut()?, o.info.slice_mut()?),
        oracle: h.solve(|a, _, _| ordered::getrf(a).map(Solved::factors))?,
        cost: m * m * m / 3.0,
    }
    Solver getrs_batched(lu: in X Batch(M, M), pivots: in Pivots PerRow, b: out Z Batch(M, N)) {
        call: l3::getrs_batched(s, o.x.batch()?, o.pivots.slice()?, o.z.batch_mut()?),
        oracle: h.solve(|lu, pivots, b| ordered::getrs(lu, pivots, b).map(Solved::solution))?,
        cost: m * m * n,
    }
    Solver getrs_transposed_batched(lu: in X Batch(M, M), pivots: in Pivots PerRow, b: out Z Batch(M, N)) {
        call: l3::getrs_transposed_batched(s, o.x.batch()?, o.pivots.slice()?, o.z.batch_mut()?),
        oracle: h.solve(|lu, pivots, b| ordered::getrs_transposed(lu, pivots, b).map(Solved::solution))?,
        cost: m * m * n,
    }
    Solver gesv_batched(a: out X Batch(M, M), pivots: out Pivots PerRow, b: out Z Batch(M, N), info: out Info PerMember) {
        call: l3::gesv_batched(s, o.x.batch_mut()?, o.pivots.slice_mut()?, o.z.batch_mut()?, o.info.slice_mut()?),
        oracle: h.solve(|a, _, b| ordered::gesv(a, b).map(Solved::both))?,
        cost: m * m * (m / 3.0 + n),
    }
    Solver inv_batched(a: in X Batch(M, M), out: out Z Batch(M, M), info: out Info PerMember) {
        call: l3::inv_batched(s, o.x.batch()?, o.z.batch_mut()?, o.info.slice_mut()?),
        oracle: (h.z, h.info) = h.x.iter().map(ordered::inv).collect::<Result<_, _>>()?,
        cost: m * m * m * 4.0 / 3.0,
    }
    Solver first_failure(statuses: in Info PerMember) {
        call: l3::first_failure(s, o.info.slice()?).map(|found| o.value = found.and_then(status)),
        oracle: h.value = h.info.iter().copied().enumerate().find(|each| each.1 != 0).and_then(status),
        cost: 1.0,
    }

    Vectors sum(x: in X Vector(MN)) {
        call: l1::sum(s, o.x.vector()?).map(|value| o.value = number(value)),
        oracle: h.value = number(ordered::sum(h.x())),
        cost: m * n,
    }
    Vectors sum_into(x: in X Vector(MN), out: out Z Element) {
        call: l1::sum_into(s, o.x.vector()?, o.z.slice_mut()?),
        oracle: h.z[0] = column(&[ordered::sum(h.x())]),
        cost: m * n,
    }
    Vectors asum(x: in X Vector(MN)) {
        call: l1::asum(s, o.x.vector()?).map(|value| o.value = number(value)),
        oracle: h.value = number(ordered::asum(h.x())),
        cost: m * n,
    }
    Vectors asum_into(x: in X Vector(MN), out: out Z Element) {
        call: l1::asum_into(s, o.x.vector()?, o.z.slice_mut()?),
        oracle: h.z[0] = column(&[ordered::asum(h.x())]),
        cost: m * n,
    }
    Vectors dot(x: in X Vector(MN), y: in Y Vector(MN)) {
        call: l1::dot(s, o.x.vector()?, o.y.vector()?).map(|value| o.value = number(value)),
        oracle: h.value = number(ordered::dot(h.x(), h.y())?),
        cost: m * n,
    }
    Vectors dot_into(x: in X Vector(MN), y: in Y Vector(MN), out: out Z Element) {
        call: l1::dot_into(s, o.x.vector()?, o.y.vector()?, o.z.slice_mut()?),
        oracle: h.z[0] = column(&[ordered::dot(h.x(), h.y())?]),
        cost: m * n,
    }
    Vectors nrm2(x: in X Vector(MN)) {
        call: l1::nrm2(s, o.x.vector()?).map(|value| o.value = number(value)),
        oracle: h.value = number(ordered::nrm2(h.x())),
        cost: m * n,
    }
    Vectors nrm2_into(x: in X Vector(MN), out: out Z Element) {
        call: l1::nrm2_into(s, o.x.vector()?, o.z.slice_mut()?),
        oracle: h.z[0] = column(&[ordered::nrm2(h.x())]),
        cost: m * n,
    }
    Vectors min(x: in X Vector(MN)) {
        call: l1::min(s, o.x.vector()?).map(|value| o.value = value.and_then(number)),
        oracle: h.value = ordered::min(h.x()).and_then(number),
        cost: m * n,
    }
    Vectors min_into(x: in X Vector(MN), out: out Z Element) {
        call: l1::min_into(s, o.x.vector()?, o.z.slice_mut()?),
        oracle: h.z[0] = column(&stored([ordered::min(h.x())])?),
        cost: m * n,
    }
    Vectors max(x: in X Vector(MN)) {
        call: l1::max(s, o.x.vector()?).map(|value| o.value = value.and_then(number)),
        oracle: h.value = ordered::max(h.x()).and_then(number),
        cost: m * n,
    }
    Vectors max_into(x: in X Vector(MN), out: out Z Element) {
        call: l1::max_into(s, o.x.vector()?, o.z.slice_mut()?),
        oracle: h.z[0] = column(&stored([ordered::max(h.x())])?),
        cost: m * n,
    }
    Vectors iamax(x: in X Vector(MN)) {
        call: l1::iamax(s, o.x.vector()?).map(|index| o.value = index.and_then(position)),
        oracle: h.value = ordered::iamax(h.x()).and_then(position),
        cost: m * n,
    }
    Vectors iamax_into(x: in X Vector(MN), out: out Indices Element) {
        call: l1::iamax_into(s, o.x.vector()?, o.indices.slice_mut()?),
        oracle: h.indices = stored_positions([ordered::iamax(h.x())])?,
        cost: m * n,
    }
    Vectors argmin(x: in X Vector(MN)) {
        call: l1::argmin(s, o.x.vector()?).map(|index| o.value = index.and_then(position)),
        oracle: h.value = elements::argmin(h.x()).and_then(position),
        cost: m * n,
    }
    Vectors argmin_into(x: in X Vector(MN), out: out Indices Element) {
        call: l1::argmin_into(s, o.x.vector()?, o.indices.slice_mut()?),
        oracle: h.indices = stored_positions([elements::argmin(h.x())])?,
        cost: m * n,
    }
    Vectors argmax(x: in X Vector(MN)) {
        call: l1::argmax(s, o.x.vector()?).map(|index| o.value = index.and_then(position)),
        oracle: h.value = elements::argmax(h.x()).and_then(position),
        cost: m * n,
    }
    Vectors argmax_into(x: in X Vector(MN), out: out Indices Element) {
        call: l1::argmax_into(s, o.x.vector()?, o.indices.slice_mut()?),
        oracle: h.indices = stored_positions([elements::argmax(h.x())])?,
        cost: m * n,
    }

    Vectors axpy(x: in X Vector(MN), y: out Z Vector(MN)) {
        call: l1::axpy(s, v.alpha, o.x.vector()?, o.z.vector_mut()?),
        oracle: h.z[0] = column(&ordered::axpy(h.alpha, h.x(), h.z())?),
        cost: m * n,
    }
    Vectors axpy_by(alpha: in Y Element, x: in X Vector(MN), y: out Z Vector(MN)) {
        call: l1::axpy_by(s, o.y.slice()?, o.x.vector()?, o.z.vector_mut()?),
        oracle: h.z[0] = column(&ordered::axpy(h.y()[0], h.x(), h.z())?),
        cost: m * n,
    }
    Vectors scal(x: out Z Vector(MN)) {
        call: l1::scal(s, v.alpha, o.z.vector_mut()?),
        oracle: h.z[0] = column(&ordered::scal(h.alpha, h.z())),
        cost: m * n,
    }
    Vectors scal_by(alpha: in Y Element, x: out Z Vector(MN)) {
        call: l1::scal_by(s, o.y.slice()?, o.z.vector_mut()?),
        oracle: h.z[0] = column(&ordered::scal(h.y()[0], h.z())),
        cost: m * n,
    }
    Vectors mul(x: in X Vector(MN), y: out Z Vector(MN)) {
        call: l1::mul(s, o.x.vector()?, o.z.vector_mut()?),
        oracle: h.z[0] = column(&elements::mul(h.x(), h.z())?),
        cost: m * n,
    }
    Vectors fill(x: out Z Vector(MN)) {
        call: l1::fill(s, v.alpha, o.z.vector_mut()?),
        oracle: h.z[0] = column(&vec![h.alpha; h.z().len()]),
        cost: m * n,
    }
    Vectors copy(from: in X Vector(MN), to: out Z Vector(MN)) {
        call: l1::copy(s, o.x.vector()?, o.z.vector_mut()?),
        oracle: h.z = h.x.clone(),
        cost: m * n,
    }
    Vectors swap(x: out X Vector(MN), y: out Z Vector(MN)) {
        call: l1::swap(s, o.x.vector_mut()?, o.z.vector_mut()?),
        oracle: std::mem::swap(&mut h.x, &mut h.z),
        cost: m * n,
    }
    Vectors div_or_zero(numerator: in X Vector(MN), divisor: in Y Vector(MN), out: out Z Vector(MN)) {
        call: l1::div_or_zero(s, o.x.vector()?, o.y.vector()?, o.z.vector_mut()?),
        oracle: h.z[0] = column(&ordered::div_or_zero(h.x(), h.y())?),
        cost: m * n,
    }
    Vectors clamp(x: out Z Vector(MN)) {
        call: l1::clamp(s, v.limits[0], v.limits[1], o.z.vector_mut()?),
        oracle: h.z[0] = column(&ordered::clamp(h.limits[0], h.limits[1], h.z())),
        cost: m * n,
    }
    Vectors clamp_by(low: in X Vector(MN), high: in Y Vector(MN), x: out Z Vector(MN)) {
        call: l1::clamp_by(s, o.x.vector()?, o.y.vector()?, o.z.vector_mut()?),
        oracle: h.z[0] = column(&ordered::clamp_by(h.x(), h.y(), h.z())?),
        cost: m * n,
    }

    Columns sum_batched(x: in X Matrix(M, N), out: out Z Vector(N)) {
        call: l1::sum_batched(s, o.x.matrix()?, o.z.vector_mut()?),
        oracle: h.z[0] = column(&each_column(&h.x[0], ordered::sum)),
        cost: m * n,
    }
    Columns asum_batched(x: in X Matrix(M, N), out: out Z Vector(N)) {
        call: l1::asum_batched(s, o.x.matrix()?, o.z.vector_mut()?),
        oracle: h.z[0] = column(&each_column(&h.x[0], ordered::asum)),
        cost: m * n,
    }
    Columns nrm2_batched(x: in X Matrix(M, N), out: out Z Vector(N)) {
        call: l1::nrm2_batched(s, o.x.matrix()?, o.z.vector_mut()?),
        oracle: h.z[0] = column(&each_column(&h.x[0], ordered::nrm2)),
        cost: m * n,
    }
    Columns min_batched(x: in X Matrix(M, N), out: out Z Vector(N)) {
        call: l1::min_batched(s, o.x.matrix()?, o.z.vector_mut()?),
        oracle: h.z[0] = column(&stored(each_column(&h.x[0], ordered::min))?),
        cost: m * n,
    }
    Columns max_batched(x: in X Matrix(M, N), out: out Z Vector(N)) {
        call: l1::max_batched(s, o.x.matrix()?, o.z.vector_mut()?),
        oracle: h.z[0] = column(&stored(each_column(&h.x[0], ordered::max))?),
        cost: m * n,
    }
    Columns dot_batched(x: in X Matrix(M, N), y: in Y Matrix(M, N), out: out Z Vector(N)) {
        call: l1::dot_batched(s, o.x.matrix()?, o.y.matrix()?, o.z.vector_mut()?),
        oracle: h.z[0] = column(&elements::dot_batched(&h.x[0], &h.y[0])?),
        cost: m * n,
    }
    Columns argmin_batched(x: in X Matrix(M, N), out: out Indices Vector(N)) {
        call: l1::argmin_batched(s, o.x.matrix()?, o.indices.slice_mut()?),
        oracle: h.indices = stored_positions(each_column(&h.x[0], elements::argmin))?,
        cost: m * n,
    }
    Columns argmax_batched(x: in X Matrix(M, N), out: out Indices Vector(N)) {
        call: l1::argmax_batched(s, o.x.matrix()?, o.indices.slice_mut()?),
        oracle: h.indices = stored_positions(each_column(&h.x[0], elements::argmax))?,
        cost: m * n,
    }

    Matrices axpy_batched(alphas: in Y Vector(N), x: in X Matrix(M, N), y: out Z Matrix(M, N)) {
        call: l1::axpy_batched(s, o.y.vector()?, o.x.matrix()?, o.z.matrix_mut()?),
        oracle: h.z[0] = elements::axpy_batched(h.y(), &h.x[0], &h.z[0])?,
        cost: m * n,
    }
    Matrices scal_batched(alphas: in Y Vector(N), x: out Z Matrix(M, N)) {
        call: l1::scal_batched(s, o.y.vector()?, o.z.matrix_mut()?),
        oracle: h.z[0] = elements::scal_batched(h.y(), &h.z[0])?,
        cost: m * n,
    }
    Matrices copy_matrix(from: in X Matrix(M, N), to: out Z Matrix(M, N)) {
        call: l1::copy_matrix(s, o.x.matrix()?, o.z.matrix_mut()?),
        oracle: h.z = h.x.clone(),
        cost: m * n,
    }
    Matrices copy_batched(from: in X Batch(M, N), to: out Z Batch(M, N)) {
        call: l1::copy_batched(s, o.x.batch()?, o.z.batch_mut()?),
        oracle: h.z = h.x.clone(),
        cost: m * n,
    }
    Matrices add_batched(x: in X Batch(M, N), y: out Z Batch(M, N)) {
        call: l1::add_batched(s, v.alpha, o.x.batch()?, o.z.batch_mut()?),
        oracle: for (x, y) in h.x.iter().zip(&mut h.z) {
            *y = elements::axpy_batched(&vec![h.alpha; x.cols()], x, y)?
        },
        cost: m * n,
    }
}
