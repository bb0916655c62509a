//! The one validator: whether a strided view fits its memory, and whether it repeats an element.

use std::fmt;

use super::overlap;
use crate::mode::Mode;
use crate::{Error, Result, error};

#[derive(Clone, Copy, Debug)]
pub struct Axis {
    pub count: usize,
    /// The stride's magnitude. Its sign affects neither bounds nor overlap.
    pub stride: usize,
}

enum Flaw {
    Overflow,
    Needs(usize),
    Overlap,
}

/// Adapts a closure to `Display`, so that describing a view allocates nothing.
struct Described<F>(F);

impl<F: Fn(&mut fmt::Formatter<'_>) -> fmt::Result> fmt::Display for Described<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0(f)
    }
}

/// Checks a view of `available` elements. `describe` names the view in an error.
#[inline(always)]
pub fn validate<const N: usize>(
    axes: [Axis; N],
    available: usize,
    mode: Mode,
    describe: impl Fn(&mut fmt::Formatter<'_>) -> fmt::Result,
) -> Result<()> {
    let flaw = match measure(axes) {
        None => Flaw::Overflow,
        Some((_, span)) if span > available => Flaw::Needs(span),
        Some((0, _)) => return Ok(()),
        Some((elements, span)) if mode == Mode::Write && (elements > span || repeats(axes)) => {
            Flaw::Overlap
        }
        Some(_) => return Ok(()),
    };
    Err(flaw.report(&Described(describe), available))
}

/// The number of elements, and the length of memory from the first to the last.
#[inline]
fn measure<const N: usize>(axes: [Axis; N]) -> Option<(usize, usize)> {
    // An empty axis counts as 1, so that no product of some of the counts can overflow later.
    let product = |total: usize, axis: &Axis| total.checked_mul(axis.count.max(1));
    let elements = axes.iter().try_fold(1, product)?;
    isize::try_from(elements).ok()?;
    if axes.iter().any(|axis| axis.count == 0) {
        return Some((0, 0));
    }
    let reach =
        |span: usize, axis: &Axis| span.checked_add(axis.stride.checked_mul(axis.count - 1)?);
    Some((elements, axes.iter().try_fold(1, reach)?))
}

/// Whether two indices share an offset. The axes are not empty, and their span was measured.
#[inline]
fn repeats<const N: usize>(axes: [Axis; N]) -> bool {
    // Fast path: no overlap is possible if each axis's stride is at least the span of the axes
    // before it.
    let mut span = 1;
    let is_nested = axes.iter().all(|axis| {
        let clears = axis.count == 1 || axis.stride >= span;
        span += axis.stride * (axis.count - 1);
        clears
    });
    !is_nested && overlap::repeats(&mut axes.map(|axis| (axis.count, axis.stride)))
}

impl Flaw {
    #[cold]
    fn report(self, view: &dyn fmt::Display, available: usize) -> Error {
        match self {
            Self::Overflow => error!(Overflow, "the size of {view} overflows"),
            Self::Needs(span) => error!(
                OutOfBounds,
                "{view} needs {span} elements but its memory has {available}"
            ),
            Self::Overlap => error!(Overlap, "{view} cannot be an output: its elements overlap"),
        }
    }
}
