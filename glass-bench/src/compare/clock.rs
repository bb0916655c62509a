//! What a time includes.

use anyhow::Result;
use glass_core::Stream;

use super::{Runner, runner};
use crate::GpuTimer;
use crate::stopwatch::on_host;

/// A way of timing calls.
#[derive(Clone, Copy)]
pub enum Clock<'c> {
    /// The host's, for calls that have finished when they return.
    Host,
    /// A GPU's events, from a cold cache.
    Events(&'c GpuTimer<'c>),
    /// The host's, until the stream has finished.
    UntilIdle(&'c Stream),
    /// The host's, from an idle stream until the calls are queued.
    Queueing(&'c Stream),
}

impl<'c> Clock<'c> {
    /// The seconds that `work` takes.
    pub fn time(self, work: &mut dyn FnMut() -> Result<()>) -> Result<f64> {
        match self {
            Self::Host => on_host(work),
            Self::Events(timer) => timer.seconds(work),
            Self::UntilIdle(stream) => {
                stream.synchronize()?;
                on_host(|| work().and_then(|()| Ok(stream.synchronize()?)))
            }
            Self::Queueing(stream) => stream.synchronize().map(|()| on_host(work))?,
        }
    }

    /// Times a call that can be repeated as it is.
    pub fn calling<E: Into<anyhow::Error>>(
        self,
        mut call: impl FnMut() -> Result<(), E> + 'c,
    ) -> Runner<'c> {
        runner(move |calls| {
            self.time(&mut || (0..calls).try_for_each(|_| call()).map_err(Into::into))
        })
    }

    /// The same for one that cannot fail.
    pub fn running(self, mut call: impl FnMut() + 'c) -> Runner<'c> {
        self.calling(move || {
            call();
            anyhow::Ok(())
        })
    }

    /// The seconds of that many calls, each after `restore`, which is not timed.
    pub fn restoring<S>(
        self,
        calls: u64,
        state: &mut S,
        restore: impl Fn(&mut S) -> Result<()>,
        call: impl Fn(&mut S) -> Result<()>,
    ) -> Result<f64> {
        let one = |_| restore(state).and_then(|()| self.time(&mut || call(state)));
        (0..calls).map(one).sum()
    }
}
