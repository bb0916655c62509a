//! The checks that all the solvers share, and the dispatch to the CPU or the GPU.

use glass_core::backend::{Access, Backend, RawBatch, RawMat, RawVec};
use glass_core::{Error, Result, Scalar, Stream, error};

use super::system::{Kind, System};
use crate::counts::{common_counts, nested_as};
use crate::{cpu, cuda};

/// A call's operands, each with its access.
pub(super) struct Call<'a, T> {
    pub kind: Kind,
    pub a: (RawBatch<T>, Access<'a>),
    pub b: Option<(RawBatch<T>, Access<'a>)>,
    pub pivots: Option<(RawVec<u32>, Access<'a>)>,
    pub info: Option<(RawVec<u32>, Access<'a>)>,
}

impl<T: Scalar> Call<'_, T> {
    /// Checks the operands, and solves. One small system takes tens of nanoseconds, so this is
    /// inlined where `kind` and the options are constants.
    ///
    /// # Safety
    /// The operands are those that `kind` takes. Each comes from the same view as its access, and no
    /// output aliases another operand.
    #[inline(always)]
    pub unsafe fn run(self, stream: &Stream) -> Result<()> {
        let Self { kind, .. } = self;
        let (name, [a_name, b_name]) = (kind.name(), matrix_names(kind));
        let (mut a, a_access) = self.a;
        let (mut b, b_access) = self.b.unwrap_or((without_columns(a), a_access));
        let accesses = [
            a_access,
            b_access,
            self.pivots.map_or(a_access, |(_, access)| access),
            self.info.map_or(a_access, |(_, access)| access),
        ];
        stream.check_all(name, &[a_name, b_name, "pivots", "info"], accesses)?;

        let n = a.first.rows;
        if a.first.cols != n || b.first.rows != n || (kind == Kind::Inv && b.first.cols != n) {
            let shapes = [(n, a.first.cols), (b.first.rows, b.first.cols)];
            return Err(wrong_shapes(kind, shapes));
        }
        if a.counts[0] != b.counts[0] || a.counts[1] != b.counts[1] {
            let counts = common_counts(
                name,
                [(b_name, b.counts), (a_name, a.counts)],
                !kind.writes_a(),
            )?;
            (a, b) = (nested_as(a, counts), nested_as(b, counts));
        }
        let count = a.count();
        if let Some((info, _)) = self.info
            && info.len != count
        {
            return Err(wrong_statuses(kind, info.len, count));
        }
        if count == 0 && self.pivots.is_none_or(|(pivots, _)| pivots.len == 0) {
            return Ok(());
        }
        // Products with `n` are bounded by the elements of `a`, which a view limits to `isize::MAX`. This one can
        // wrap only for an empty batch, where it is unused.
        let mut pivot_strides = [a.counts[1].wrapping_mul(n), n];
        if let Some((pivots, _)) = self.pivots
            && pivots.len != count * n
        {
            pivot_strides = shared_pivots(kind, n, a.counts, a.strides, pivots.len)?;
        }
        if self.info.is_none() && (count == 0 || n == 0 || b.first.cols == 0) {
            return Ok(());
        }

        let address = |numbers: Option<(RawVec<u32>, Access<'_>)>| {
            numbers.map_or(std::ptr::null_mut(), |(numbers, _)| numbers.ptr)
        };
        let system = System {
            kind,
            a,
            b,
            pivots: address(self.pivots),
            pivot_strides,
            info: address(self.info),
            accesses,
        };
        // SAFETY: the caller's promise, and the devices, shapes, counts and lengths agree.
        unsafe {
            match stream.backend() {
                Backend::Cpu(cpu) => cpu::solve::run(cpu, system),
                // Borrowing a copy lets the CPU's arm keep `system` in registers.
                Backend::Cuda(gpu) => cuda::solve::run::<T>(gpu, &{ system }),
            }
        }
    }
}

#[inline(always)]
fn without_columns<T>(batch: RawBatch<T>) -> RawBatch<T> {
    let first = RawMat {
        cols: 0,
        ..batch.first
    };
    RawBatch { first, ..batch }
}

/// What the public function calls `a` and `b`.
#[inline(always)]
fn matrix_names(kind: Kind) -> [&'static str; 2] {
    match kind {
        Kind::Potrs => ["l", "b"],
        Kind::Getrs | Kind::GetrsTransposed => ["lu", "b"],
        Kind::Inv => ["a", "out"],
        _ => ["a", "b"],
    }
}

/// The pivots' strides, when `len` is not `n` for each member. A `getrs` whose members share a factor may be given
/// just that factor's `n` pivots. Any other length is an error.
#[inline(never)]
fn shared_pivots(
    kind: Kind,
    n: usize,
    counts: [usize; 2],
    strides: [usize; 2],
    len: usize,
) -> Result<[usize; 2]> {
    let is_shared = strides.map(|stride| kind.reads_pivots() && stride == 0);
    let [outer, inner] = [0, 1].map(|axis| if is_shared[axis] { 1 } else { counts[axis] });
    let (name, count, stored) = (kind.name(), counts[0] * counts[1], outer * inner);
    if stored.checked_mul(n) == Some(len) {
        let packed = [inner.wrapping_mul(n), n];
        return Ok([0, 1].map(|axis| if is_shared[axis] { 0 } else { packed[axis] }));
    }
    let needed = count * n;
    Err(match stored == count {
        true => error!(
            Shape,
            "{name}: pivots has {len} elements but {count} matrices of {n} rows need {needed}"
        ),
        false => error!(
            Shape,
            "{name}: pivots has {len} elements but needs {n} for each of {count} members, or for each of {stored} stored factors"
        ),
    })
}

#[cold]
fn wrong_shapes(kind: Kind, [(n, a_cols), (rows, cols)]: [(usize, usize); 2]) -> Error {
    let (name, [a, b]) = (kind.name(), matrix_names(kind));
    match n == a_cols {
        false => error!(Shape, "{name}: {a} is {n}x{a_cols} but must be square"),
        true => error!(Shape, "{name}: {a} is {n}x{n} but {b} is {rows}x{cols}"),
    }
}

#[cold]
fn wrong_statuses(kind: Kind, len: usize, count: usize) -> Error {
    let name = kind.name();
    error!(
        Shape,
        "{name}: info has {len} elements but there are {count} matrices"
    )
}
