//! Linear least squares.

use glass_core::backend::slice_mut_of;
use glass_core::{BatchMut, BatchRef, MemoryMut, Result, Scalar, Stream, error};

use super::{cache, shape_of};
use crate::fused::algorithms::{MOST_RANK, solve_by_rows};

/// The right-hand sides of one launch.
const RHS_PER_LAUNCH: usize = 16;
/// A matrix with more rows than this, and than twice its columns, is read a block of rows at a time.
const FEW_ROWS: usize = 32;

/// For each member, the `x` that brings `a * x` nearest to `b`, by Householder QR.
///
/// `a` has up to 64 columns and any number of rows, and `b` any number of columns. A status is as
/// [`Qr::status`](crate::fused::Qr::status) has it: the position, from 1, of the first column that depends on
/// earlier ones, and `x` is then NaN. [`Svd::solve`](crate::fused::Svd::solve) gives such a problem's answer
/// of least norm.
///
/// Up to 32 rows, or twice the columns, it has the bits of [`Qr::solve`](crate::fused::Qr::solve). A taller
/// matrix is folded into a triangle 8 rows at a time. Each 16 columns of `b` take a launch. The first call for
/// a shape [compiles](crate#decompositions).
///
/// ```
/// use glass_l3::{Device, Layout};
///
/// // The line through (0, 1), (1, 3) and (2, 5).
/// let stream = Device::best()?.stream()?;
/// let a = stream.upload_batch(&[1.0f64, 1.0, 1.0, 0.0, 1.0, 2.0], Layout::col_major(3, 2), 1)?;
/// let b = stream.upload_batch(&[1.0, 3.0, 5.0], Layout::col_major(3, 1), 1)?;
/// let (mut x, mut info) = (stream.batch(Layout::col_major(2, 1), 1)?, stream.zeros(1)?);
/// glass_l3::lstsq_batched(&stream, a.view(), b.view(), x.view_mut(), &mut info)?;
/// let x = stream.download(x.buffer())?;
/// assert!((x[0] - 1.0).abs() < 1e-14 && (x[1] - 2.0).abs() < 1e-14);
/// # Ok::<(), glass_l3::Error>(())
/// ```
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if `a` has too many columns, or the shapes or counts disagree;
/// [`Overflow`](crate::Error::Overflow) for over `u32::MAX` rows;
/// [`WrongDevice`](crate::Error::WrongDevice) if an operand is not on the stream's device;
/// [`OutOfMemory`](crate::Error::OutOfMemory) if the CPU has no working memory;
/// [`Driver`](crate::Error::Driver) on a GPU.
#[doc(alias("gels", "sgels", "dgels", "cublasSgelsBatched", "cublasDgelsBatched"))]
pub fn lstsq_batched<'i, T: Scalar>(
    stream: &Stream,
    a: BatchRef<'_, T>,
    b: BatchRef<'_, T>,
    mut x: BatchMut<'_, T>,
    info: impl MemoryMut<'i, Element = u32>,
) -> Result<()> {
    const CALL: &str = "lstsq_batched";
    let ([m, n], [b_rows, total_rhs], [x_rows, x_cols]) =
        (shape_of(&a), shape_of(&b), shape_of(&x.as_ref()));
    if n > MOST_RANK {
        return Err(error!(
            Shape,
            "{CALL}: a has {n} columns, and may have up to {MOST_RANK}"
        ));
    } else if [b_rows, x_rows, x_cols] != [m, n, total_rhs] {
        return Err(error!(
            Shape,
            "{CALL}: a is {m}x{n} and b is {b_rows}x{total_rhs}, but x is {x_rows}x{x_cols}"
        ));
    }
    let rows = u32::try_from(m).map_err(|_| {
        error!(
            Overflow,
            "{CALL}: a has {m} rows, and may have up to {}",
            u32::MAX
        )
    })?;
    let mut info = slice_mut_of(info);
    // With nothing to write, one round still checks the counts and finds the statuses.
    let wanted = if n == 0 || a.count() == 0 {
        1
    } else {
        total_rhs.max(1)
    };
    for first in (0..wanted).step_by(RHS_PER_LAUNCH) {
        let nrhs = RHS_PER_LAUNCH.min(total_rhs - first);
        let (b, x) = (
            b.block(.., first..first + nrhs)?,
            x.reborrow().block(.., first..first + nrhs)?,
        );
        if m <= FEW_ROWS.max(2 * n) {
            cache::run::<T, _>(stream, (CALL, [m, n, nrhs]), (a, b, x, &mut info), &|k| {
                let qr = k.input("a", m, n).qr();
                k.output("x", qr.solve(k.input("b", m, nrhs)));
                k.output_int("info", qr.status());
            })?;
        } else {
            cache::run::<T, _>(
                stream,
                (CALL, [usize::MAX, n, nrhs]),
                (a, b, rows, x, &mut info),
                &|k| {
                    let readers = [k.input_rows("a", n), k.input_rows("b", nrhs)];
                    let (x, status) = solve_by_rows(k, readers, k.input_int("rows"), [n, nrhs]);
                    k.output("x", x);
                    k.output_int("info", status);
                },
            )?;
        }
    }
    Ok(())
}
