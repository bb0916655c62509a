//! Making peers of a library's functions.

use super::loaded::Blas;
use crate::number::Number;
use crate::peer::{thread_counts, threaded};
use crate::{Operands, Peer, Repeat, Work};

/// Collects one library's peers for one piece of work, whose lengths all fit in a `c_int`.
pub(super) struct Entries<T> {
    pub blas: Blas,
    pub work: Work,
    pub peers: Vec<Peer<T>>,
}

impl<T: Number> Entries<T> {
    /// The function `pattern`, with `?` standing for the type's letter, if the library has it.
    ///
    /// # Safety
    /// `F` must be its signature.
    pub unsafe fn function<F: Copy>(&self, pattern: &str) -> Option<F> {
        let name = pattern.replace('?', &T::LETTER.to_string());
        // SAFETY: the caller vouches for the signature.
        unsafe { self.blas.native.get(&name) }.ok()
    }

    /// Enters a call on one of the library's threads and on all of them.
    pub fn add(
        &mut self,
        call: &str,
        bind: impl for<'a> Fn(Operands<'a, T>) -> Repeat<'a> + Copy + 'static,
    ) {
        for threads in thread_counts() {
            let peer = self.peer(threaded(call, threads), threads, bind);
            self.peers.push(peer);
        }
    }

    pub fn peer(
        &self,
        variant: String,
        threads: usize,
        bind: impl for<'a> Fn(Operands<'a, T>) -> Repeat<'a> + 'static,
    ) -> Peer<T> {
        let blas = self.blas;
        Peer::new(blas.library, variant, self.work, move |operands| {
            let loan = blas.start(threads);
            let mut repeat = bind(operands);
            Box::new(move |times| {
                let _held = &loan;
                repeat(times)
            })
        })
    }
}
