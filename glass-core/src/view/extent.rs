//! The one validator: whether a strided view fits its memory, and whether it repeats an element.

use std::fmt;

use crate::home::Mode;
use crate::{Error, Result, error};

#[derive(Clone, Copy, Debug)]
pub struct Axis {
    pub count: usize,
    pub stride: usize,
}

enum Flaw {
    Overflow,
    Needs(usize),
    Overlap,
}

/// Checks a view of `available` elements. `describe` names the view in an error.
#[inline]
pub fn validate<const N: usize>(
    axes: [Axis; N],
    available: usize,
    mode: Mode,
    describe: impl FnOnce() -> String,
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
    Err(flaw.report(&describe(), available))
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
    // Nearly every view steps past all of its earlier axes with each later one.
    let mut span = 1;
    let is_nested = axes.iter().all(|axis| {
        let clears = axis.count == 1 || axis.stride >= span;
        span += axis.stride * (axis.count - 1);
        clears
    });
    !is_nested && interleaving_repeats(&mut { axes })
}

/// Two indices collide when their difference, weighted by the strides, is zero.
#[inline(never)]
fn interleaving_repeats(axes: &mut [Axis]) -> bool {
    if axes.iter().any(|axis| axis.count > 1 && axis.stride == 0) {
        return true;
    }
    axes.sort_unstable_by_key(|axis| std::cmp::Reverse(axis.stride));
    cancels(axes, 0, false)
}

/// Whether steps along `axes` can bring `offset` to zero, having `moved` along some axis. Only the
/// steps that the smaller strides could make up for are tried, so the work is bounded by the
/// number of elements, and is constant for a view whose axes nest in any order.
fn cancels(axes: &[Axis], offset: i128, moved: bool) -> bool {
    let Some((axis, rest)) = axes.split_first() else {
        return moved && offset == 0;
    };
    if axis.count == 1 {
        return cancels(rest, offset, moved);
    }
    let reach_of = |axis: &Axis| (axis.stride * (axis.count - 1)) as i128;
    let reach: i128 = rest.iter().map(reach_of).sum();
    let (stride, most) = (axis.stride as i128, axis.count as i128 - 1);
    let lowest = (-(reach + offset).div_euclid(stride)).max(if moved { -most } else { 0 });
    let highest = (reach - offset).div_euclid(stride).min(most);
    (lowest..=highest).any(|step| cancels(rest, offset + step * stride, moved || step != 0))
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
