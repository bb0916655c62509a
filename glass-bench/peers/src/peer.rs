//! One library's way of doing one piece of work.

use std::hint::black_box;

use crate::work::{Operands, Work};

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
