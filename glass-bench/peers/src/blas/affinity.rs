//! Keeping MKL's choice of cores to MKL.
//!
//! Starting its threads pins the calling thread to one core for good. That helps MKL, but would
//! handicap every other contender, and each thread started afterwards would inherit it.

use std::cell::Cell;

use libc::{cpu_set_t, sched_getaffinity, sched_setaffinity};

thread_local! {
    /// Where MKL last left this thread.
    static CHOSEN: Cell<Option<cpu_set_t>> = const { Cell::new(None) };
}

/// Lets MKL place the calling thread until it is dropped, and remembers the thread's own cores.
pub(super) struct Loan(Option<cpu_set_t>);

impl Loan {
    pub fn begin() -> Self {
        let own = cores();
        move_to(CHOSEN.get());
        Self(own)
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        CHOSEN.set(cores());
        move_to(self.0);
    }
}

fn cores() -> Option<cpu_set_t> {
    // SAFETY: a set is plain bits, and the call writes no more than the size that it is given.
    unsafe {
        let mut set = std::mem::zeroed();
        (sched_getaffinity(0, size_of::<cpu_set_t>(), &mut set) == 0).then_some(set)
    }
}

fn move_to(cores: Option<cpu_set_t>) {
    if let Some(set) = cores {
        // SAFETY: the call reads no more than the size that it is given.
        unsafe { sched_setaffinity(0, size_of::<cpu_set_t>(), &set) };
    }
}
