//! One product, computed every way and checked each time.

use anyhow::{Result, ensure};
use glass_core::{MatMut, MatRef, Stream};
use glass_peers::Dims;

use super::matrix::Matrix;
use super::variant::{Style, Variant};
use crate::Cublas;
use crate::inputs::uniform;

/// Runs queued work at least once, and says what it cost: in counts, or in seconds.
pub type Meter<'m, Cost> = &'m mut dyn FnMut(&mut dyn FnMut() -> Result<()>) -> Result<Cost>;

/// What a variant cost.
pub struct Outcome<Cost> {
    /// The product's kernel alone.
    pub product: Cost,
    /// For a padded variant, unless the sizes are whole tiles already.
    pub padding: Option<Padding<Cost>>,
}

/// The price of leaving out the guards.
pub struct Padding<Cost> {
    /// Padding A and B, and cropping C.
    pub step: Cost,
    /// The padded copies, which are held beside the matrices themselves.
    pub bytes: usize,
}

/// The operands, and the oracle's answer.
pub struct Study<'s> {
    stream: &'s Stream,
    dims: Dims,
    a: Matrix,
    b: Matrix,
    c: Matrix,
    expected: glass_cpu_ref::Matrix<f32>,
}

/// Whole numbers from -4 to 4. Their sums are exact in any order, so every variant, and cuBLAS, must
/// equal the oracle.
fn element(operand: usize, index: usize) -> f32 {
    (8.0 * uniform(operand, index)).round() - 4.0
}

impl<'s> Study<'s> {
    /// Uploads operands of these sizes, none of which is 0.
    pub fn new(stream: &'s Stream, dims: Dims) -> Result<Self> {
        let Dims { m, n, k } = dims;
        let unset = |rows, cols| Matrix::unset(stream, rows, cols);
        let (mut a, mut b, c) = (unset(m, k)?, unset(k, n)?, unset(m, n)?);
        let (of_a, of_b) = (|i, j| element(0, i * k + j), |i, j| element(1, i * n + j));
        a.set(stream, of_a)?;
        b.set(stream, of_b)?;
        let expected = {
            use glass_cpu_ref::{Matrix, ordered};
            let (a, b) = (Matrix::from_fn(m, k, of_a), Matrix::from_fn(k, n, of_b));
            ordered::gemm(1.0, &a, &b, 0.0, &Matrix::from_fn(m, n, |_, _| 0.0))?
        };
        Ok(Self {
            stream,
            dims,
            a,
            b,
            c,
            expected,
        })
    }

    /// Measures one of the study's kernels.
    ///
    /// # Errors
    /// If its answer is not the oracle's.
    pub fn variant<Cost>(
        &mut self,
        variant: Variant,
        meter: Meter<'_, Cost>,
    ) -> Result<Outcome<Cost>> {
        let (stream, Dims { m, n, k }) = (self.stream, self.dims);
        let [tall, wide, deep] = [m, n, k].map(|size| size.next_multiple_of(variant.width));
        self.checked(&variant.to_string(), |a, b, c| {
            if variant.style != Style::Padded || [tall, wide, deep] == [m, n, k] {
                let product = meter(&mut || c.multiply(stream, variant, a, b))?;
                return Ok(Outcome {
                    product,
                    padding: None,
                });
            }
            let unset = |rows, cols| Matrix::unset(stream, rows, cols);
            let (mut big_a, mut big_b, mut big_c) =
                (unset(tall, deep)?, unset(deep, wide)?, unset(tall, wide)?);
            // The three copies are measured as one step, before there is a product to crop.
            let step = meter(&mut || {
                big_a.resize_from(stream, a)?;
                big_b.resize_from(stream, b)?;
                c.resize_from(stream, &big_c)
            })?;
            let product = meter(&mut || big_c.multiply(stream, variant, &big_a, &big_b))?;
            c.resize_from(stream, &big_c)?;
            let bytes = size_of::<f32>() * (tall * deep + deep * wide + tall * wide);
            Ok(Outcome {
                product,
                padding: Some(Padding { step, bytes }),
            })
        })
    }

    /// Measures the library's `gemm`, and checks it likewise.
    pub fn library<Cost>(&mut self, meter: Meter<'_, Cost>) -> Result<Cost> {
        let stream = self.stream;
        self.checked("the library's gemm", |a, b, c| {
            let (a, b) = (
                MatRef::new(a.buffer(), a.layout())?,
                MatRef::new(b.buffer(), b.layout())?,
            );
            let layout = c.layout();
            let mut c = MatMut::new(c.buffer_mut(), layout)?;
            meter(&mut || Ok(glass_l3::gemm(stream, 1.0, a, b, 0.0, c.reborrow())?))
        })
    }

    /// Measures cuBLAS, and checks it likewise.
    pub fn cublas<Cost>(&mut self, cublas: &Cublas<'_>, meter: Meter<'_, Cost>) -> Result<Cost> {
        // Read by columns, row-major matrices are their transposes, and C' = B' * A'.
        let swapped = Dims {
            m: self.dims.n,
            n: self.dims.m,
            ..self.dims
        };
        self.checked("cuBLAS", |a, b, c| {
            meter(&mut || cublas.gemm(swapped, b.buffer(), a.buffer(), c.buffer_mut()))
        })
    }

    fn checked<R>(
        &mut self,
        who: &str,
        multiply: impl FnOnce(&Matrix, &Matrix, &mut Matrix) -> Result<R>,
    ) -> Result<R> {
        self.c.set(self.stream, |_, _| f32::NAN)?;
        let result = multiply(&self.a, &self.b, &mut self.c)?;
        for (at, got) in self
            .stream
            .download(self.c.buffer())?
            .into_iter()
            .enumerate()
        {
            let (i, j) = (at / self.dims.n, at % self.dims.n);
            let expected = self.expected.get(i, j).unwrap_or(f32::NAN);
            ensure!(
                got == expected,
                "{who}: C[{i}, {j}] is {got}, but the oracle has {expected}"
            );
        }
        Ok(result)
    }
}
