//! A workload's name.

use std::fmt;

use glass_peers::{BatchForm, Dims, Order, VectorOp, Work};

use super::{COLUMN_OPS, Variant, Workload};
use crate::suite::{Precision, meaning_of, sizes, word_for};

pub(crate) const VECTOR_OPS: [(&str, VectorOp); 11] = [
    ("sum", VectorOp::Sum),
    ("dot", VectorOp::Dot),
    ("nrm2", VectorOp::Nrm2),
    ("asum", VectorOp::Asum),
    ("min", VectorOp::Min),
    ("max", VectorOp::Max),
    ("iamax", VectorOp::Iamax),
    ("axpy", VectorOp::Axpy),
    ("scal", VectorOp::Scal),
    ("copy", VectorOp::Copy),
    ("swap", VectorOp::Swap),
];
/// Operations that no library on the CPU has, each with the one whose operands it takes.
const STAND_INS: [(&str, (VectorOp, Variant)); 3] = [
    ("argmin", (VectorOp::Iamax, Variant::Argmin)),
    ("fill", (VectorOp::Scal, Variant::Fill)),
    ("mul", (VectorOp::Axpy, Variant::Mul)),
];
const FORMS: [(&str, BatchForm); 3] = [
    ("shared", BatchForm::Shared),
    ("strided", BatchForm::Strided),
    ("list", BatchForm::List),
];
const ORDERS: [(&str, Order); 2] = [("c", Order::Col), ("r", Order::Row)];

fn orders<const N: usize>(word: &str) -> Option<[Order; N]> {
    let letters = word
        .split_terminator("")
        .skip(1)
        .map(|letter| meaning_of(&ORDERS, letter));
    letters.collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn size(word: &str) -> Option<usize> {
    sizes(word).map(|[size]| size)
}

/// Below 2^40 elements in an operand, no count of bytes can overflow.
fn product(factors: &[usize]) -> Option<usize> {
    let product = factors
        .iter()
        .try_fold(1usize, |product, &factor| product.checked_mul(factor))?;
    ((product as f64) < 1e12).then_some(product)
}

fn dims([m, n, k]: [usize; 3], count: usize) -> Option<Dims> {
    [[m, k, count], [k, n, count], [m, n, count]]
        .iter()
        .try_for_each(|sizes| product(sizes).map(drop))?;
    Some(Dims { m, n, k })
}

impl Workload {
    /// The workload of this name, whether or not the suite lists it.
    pub fn parse(name: &str) -> Option<Self> {
        let words = Vec::from_iter(name.split('/'));
        let [op, precision, rest @ ..] = &words[..] else {
            return None;
        };
        let vector = |op, factors: &[usize]| Some(Work::Vector(op, product(factors)?));
        let batch = |form, shape, count| Some(Work::Batch(dims(shape, count)?, form, count));
        let (plain, form) = (meaning_of(&VECTOR_OPS, op), meaning_of(&FORMS, op));
        let (work, variant) = match (*op, rest) {
            (_, [len]) => match (meaning_of(&STAND_INS, op), len.split_once('+')) {
                (Some((op, variant)), _) => (vector(op, &[size(len)?])?, variant),
                (_, None) => (vector(plain?, &[size(len)?])?, Variant::None),
                (_, Some((len, offset))) => (
                    vector(plain?, &[size(len)?])?,
                    Variant::Offset(product(&[size(offset)?])?),
                ),
            },
            (_, [len, stride]) if plain.is_some() => {
                let (len, stride) = (
                    size(len)?,
                    stride.strip_prefix("by")?.parse::<isize>().ok()?,
                );
                product(&[len, stride.unsigned_abs()]).filter(|&span| span > 0)?;
                (vector(plain?, &[len])?, Variant::Stride(stride))
            }
            ("gemm", [letters, shape]) => (
                Work::Gemm(dims(sizes(shape)?, 1)?, orders(letters)?),
                Variant::None,
            ),
            ("gemm", [letters, shape, ld]) => {
                let (shape, ld) = (sizes::<3>(shape)?, size(ld.strip_prefix("ld")?)?);
                product(&[
                    ld,
                    shape.into_iter().max().filter(|&longest| longest <= ld)?,
                ])?;
                (
                    Work::Gemm(dims(shape, 1)?, orders(letters)?),
                    Variant::Ld(ld),
                )
            }
            ("transpose", [shape, count]) => {
                let [rows, cols] = sizes(shape)?;
                (
                    vector(VectorOp::Copy, &[rows, cols, size(count)?])?,
                    Variant::Transposed { rows, cols },
                )
            }
            ("indexed" | "scattered", [shape, count]) => {
                let count = size(count).filter(|&count| u32::try_from(count).is_ok())?;
                (
                    batch(BatchForm::Strided, sizes(shape)?, count)?,
                    Variant::Indexed {
                        scattered: *op == "scattered",
                    },
                )
            }
            ("prefixes" | "suffixes", [shape, links, chains]) => {
                let ([n, _], links) = (
                    sizes(shape).filter(|[rows, cols]| rows == cols)?,
                    size(links)?,
                );
                let work = batch(
                    BatchForm::Strided,
                    [n; 3],
                    product(&[links, size(chains)?])?,
                )?;
                (
                    work,
                    Variant::Chain {
                        links,
                        from_end: *op == "suffixes",
                    },
                )
            }
            (_, [shape, count]) if form.is_some() => {
                (batch(form?, sizes(shape)?, size(count)?)?, Variant::None)
            }
            (_, [letters, shape, count]) => {
                let variant = match orders(letters)? {
                    [Order::Col, Order::Col, Order::Col] => Variant::None,
                    orders => Variant::Layouts(orders),
                };
                (batch(form?, sizes(shape)?, size(count)?)?, variant)
            }
            (_, [letter, shape]) => {
                let ([rows, cols], [order]) =
                    (sizes(shape).filter(|[_, cols]| *cols > 1)?, orders(letter)?);
                (
                    vector(meaning_of(&COLUMN_OPS, op)?, &[rows, cols])?,
                    Variant::Columns { order, cols },
                )
            }
            _ => return None,
        };
        Some(Self {
            work,
            precision: Precision::parse(precision)?,
            variant,
        })
    }

    /// The first word of its name.
    pub fn operation(self) -> &'static str {
        match (self.work, self.variant) {
            (_, Variant::Indexed { scattered }) => ["indexed", "scattered"][usize::from(scattered)],
            (_, Variant::Chain { from_end, .. }) => ["prefixes", "suffixes"][usize::from(from_end)],
            (_, Variant::Transposed { .. }) => "transpose",
            (Work::Vector(op, _), Variant::Columns { .. }) => word_for(&COLUMN_OPS, op),
            (Work::Vector(op, _), Variant::Argmin | Variant::Fill | Variant::Mul) => {
                word_for(&STAND_INS, (op, self.variant))
            }
            (Work::Vector(op, _), _) => word_for(&VECTOR_OPS, op),
            (Work::Gemm(..), _) => "gemm",
            (Work::Batch(_, form, _), _) => word_for(&FORMS, form),
        }
    }

    /// The orders of A, B and C as a word, such as `rcr`.
    pub(crate) fn order_letters(self) -> String {
        self.orders().map(|order| word_for(&ORDERS, order)).concat()
    }
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shape, letters) = (
            |Dims { m, n, k }| format!("{m}x{n}x{k}"),
            self.order_letters(),
        );
        let sizes = match (self.work, self.variant) {
            (Work::Vector(_, len), Variant::Offset(offset)) => format!("{len}+{offset}"),
            (Work::Vector(_, len), Variant::Stride(stride)) => format!("{len}/by{stride}"),
            (Work::Vector(_, len), Variant::Columns { order, cols }) => {
                format!("{}/{}x{cols}", word_for(&ORDERS, order), len / cols)
            }
            (Work::Vector(_, len), Variant::Transposed { rows, cols }) => {
                format!("{rows}x{cols}/{}", len / rows / cols)
            }
            (Work::Vector(_, len), _) => len.to_string(),
            (Work::Gemm(dims, _), Variant::Ld(ld)) => {
                format!("{}/{}/ld{ld}", &letters[..2], shape(dims))
            }
            (Work::Gemm(dims, _), _) => format!("{}/{}", &letters[..2], shape(dims)),
            (Work::Batch(Dims { m, .. }, _, count), Variant::Chain { links, .. }) => {
                format!("{m}x{m}/{links}/{}", count / links)
            }
            (Work::Batch(dims, _, count), Variant::Layouts(_)) => {
                format!("{letters}/{}/{count}", shape(dims))
            }
            (Work::Batch(dims, _, count), _) => format!("{}/{count}", shape(dims)),
        };
        f.pad(&format!("{}/{}/{sizes}", self.operation(), self.precision))
    }
}
