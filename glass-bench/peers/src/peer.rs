//! One library's way of doing one piece of work.

use std::hint::black_box;
use std::ops::Range;

use rayon::prelude::*;

use crate::{BatchForm, Dims, Factorisation, Operands, Peers, Solver, Work, crate_solvers, crates};

/// A library that GLASS-rs is measured against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Library {
    OpenBlas,
    Mkl,
    Xsmm,
    Faer,
    Ndarray,
    Nalgebra,
}

impl Library {
    /// The name as its authors spell it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::OpenBlas => "OpenBLAS",
            Self::Mkl => "MKL",
            Self::Xsmm => "libxsmm",
            Self::Faer => "faer",
            Self::Ndarray => "ndarray",
            Self::Nalgebra => "nalgebra",
        }
    }
}

/// Does the work a given number of times, and returns a reduction's last result, or else 0.
pub type Repeat<'a> = Box<dyn FnMut(u64) -> f64 + Send + 'a>;

type Bind<T> = Box<dyn for<'a> Fn(Operands<'a, T>) -> Repeat<'a>>;

/// A library, called in one particular way.
pub struct Peer<T> {
    /// Whose code runs.
    pub library: Library,
    /// The call and the threads, such as `wide gemm, 2 threads`.
    pub variant: String,
    wants_rayon_thread: bool,
    lens: [usize; 3],
    bind: Bind<T>,
}

impl<T> Peer<T> {
    /// `bind` is only ever given operands of the lengths that `work` asks for.
    pub(crate) fn new(
        library: Library,
        variant: impl Into<String>,
        work: Work,
        bind: impl for<'a> Fn(Operands<'a, T>) -> Repeat<'a> + 'static,
    ) -> Self {
        Self {
            library,
            variant: variant.into(),
            wants_rayon_thread: false,
            lens: work.lens(),
            bind: Box::new(bind),
        }
    }

    pub(crate) fn on_rayon(mut self, wanted: bool) -> Self {
        self.wants_rayon_thread = wanted;
        self
    }

    /// Runs `calls` on the thread that suits the peer. One that uses rayon gets a thread of the pool,
    /// which saves it a wake-up in each call.
    pub fn on_its_thread<R: Send>(&self, calls: impl FnOnce() -> R + Send) -> R {
        if self.wants_rayon_thread {
            rayon::scope(|_| calls())
        } else {
            calls()
        }
    }

    /// Does all that a careful user would do ahead of time, such as building pointer tables.
    /// It also sets the library's thread count, so keep one binding at a time.
    ///
    /// # Panics
    /// If the operands' lengths are not those of the work.
    pub fn bind<'a>(&self, operands: Operands<'a, T>) -> Repeat<'a> {
        assert_eq!(operands.each_ref().map(|memory| memory.len()), self.lens);
        (self.bind)(operands)
    }
}

/// `f32` or `f64`.
pub trait Real: Copy + Send + Sync + From<f32> + Into<f64> + 'static {
    /// The letter that starts BLAS names for this type.
    #[doc(hidden)]
    const LETTER: char;

    /// Instantiates the generic peers inside this crate.
    #[doc(hidden)]
    fn peers(found: &Peers, work: Work) -> Vec<Peer<Self>>;

    /// Likewise for the solvers.
    #[doc(hidden)]
    fn solvers(found: &Peers, factorisation: Factorisation, n: usize) -> Vec<Solver<Self>>;
}

impl Real for f32 {
    const LETTER: char = 's';

    #[inline(never)]
    fn peers(found: &Peers, work: Work) -> Vec<Peer<Self>> {
        all(found, work)
    }

    #[inline(never)]
    fn solvers(found: &Peers, factorisation: Factorisation, n: usize) -> Vec<Solver<Self>> {
        all_solvers(found, factorisation, n)
    }
}

impl Real for f64 {
    const LETTER: char = 'd';

    #[inline(never)]
    fn peers(found: &Peers, work: Work) -> Vec<Peer<Self>> {
        all(found, work)
    }

    #[inline(never)]
    fn solvers(found: &Peers, factorisation: Factorisation, n: usize) -> Vec<Solver<Self>> {
        all_solvers(found, factorisation, n)
    }
}

fn all<T: crates::Element>(found: &Peers, work: Work) -> Vec<Peer<T>> {
    let blas = found.blas.iter().flat_map(|blas| blas.peers(work));
    let xsmm = found.xsmm.iter().flat_map(|xsmm| xsmm.peers(work));
    blas.chain(xsmm).chain(crates::peers(work)).collect()
}

fn all_solvers<T: crates::Element>(
    found: &Peers,
    factorisation: Factorisation,
    n: usize,
) -> Vec<Solver<T>> {
    let lapack = found
        .blas
        .iter()
        .filter_map(|blas| blas.solver(factorisation, n));
    lapack
        .chain(crate_solvers::solvers(factorisation, n))
        .collect()
}

/// Puts the loop beside the call, so that the timer pays no dynamic call for each repetition.
pub(crate) fn repeat<'a>(mut call: impl FnMut() -> f64 + Send + 'a) -> Repeat<'a> {
    Box::new(move |times| (0..times).fold(0.0, |_, _| black_box(call())))
}

/// [`repeat`] for a call whose result is in memory.
pub(crate) fn repeat_update<'a>(mut call: impl FnMut() + Send + 'a) -> Repeat<'a> {
    repeat(move || {
        call();
        0.0
    })
}

/// An address inside the operands that a [`Repeat`] has borrowed.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Address<T>(pub *mut T);

// SAFETY: it stands for a `&mut [T]` of plain numbers, and threads write disjoint matrices.
unsafe impl<T: Real> Send for Address<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Real> Sync for Address<T> {}

pub(crate) fn addresses<T>(operands: Operands<'_, T>) -> [Address<T>; 3] {
    operands.map(|memory| Address(memory.as_mut_ptr()))
}

/// Where the matrices of a batch are.
pub(crate) struct Members<T> {
    pub first: [Address<T>; 3],
    pub strides: [usize; 3],
    /// Only for [`BatchForm::List`].
    pub tables: Option<[Vec<Address<T>>; 3]>,
    count: usize,
}

impl<T: Real> Members<T> {
    pub fn new(operands: Operands<'_, T>, dims: Dims, form: BatchForm, count: usize) -> Self {
        let (first, strides) = (addresses(operands), form.strides(dims));
        let table = |operand: usize| {
            (0..count)
                .map(|i| Address(first[operand].0.wrapping_add(i * strides[operand])))
                .collect()
        };
        let tables = (form == BatchForm::List).then(|| [0, 1, 2].map(table));
        Self {
            first,
            strides,
            tables,
            count,
        }
    }

    /// Calls `product` on each member's A, B and C, in one run for each of `threads`.
    #[inline]
    pub fn for_each(&self, threads: usize, product: impl Fn([Address<T>; 3]) + Sync) {
        if threads == 1 {
            return self.visit(0..self.count, &product);
        }
        (0..threads).into_par_iter().for_each(|part| {
            let edge = |part| self.count * part / threads;
            self.visit(edge(part)..edge(part + 1), &product);
        });
    }

    #[inline]
    fn visit(&self, run: Range<usize>, product: &impl Fn([Address<T>; 3])) {
        if let Some(tables) = &self.tables {
            let [a, b, c] = tables.each_ref().map(|table| &table[run.clone()]);
            for ((&a, &b), &c) in a.iter().zip(b).zip(c) {
                product([a, b, c]);
            }
        } else {
            let (first, strides) = (self.first, self.strides);
            for i in run {
                product([0, 1, 2].map(|at| Address(first[at].0.wrapping_add(i * strides[at]))));
            }
        }
    }
}

/// One thread, then as many as GLASS-rs gets.
pub(crate) fn thread_counts() -> Vec<usize> {
    let mut counts = vec![1, rayon::current_num_threads()];
    counts.dedup();
    counts
}

/// A variant's name, such as `gemm, 2 threads`.
pub(crate) fn threaded(call: &str, threads: usize) -> String {
    match threads {
        1 => call.to_owned(),
        _ => format!("{call}, {threads} threads"),
    }
}
