//! Many calls for the price of one launch.

use std::fmt;

use crate::cuda::Recording;
use crate::stream::Backend;
use crate::{Result, Stream};

/// Runs one iteration of a control loop (a tick) as a CUDA graph. The graph is checked against the
/// calls on every run, so it can never go stale. Made by [`Stream::graph`].
///
/// ```
/// let stream = glass_core::Device::best()?.stream()?;
/// let (mut graph, mut state) = (stream.graph(), stream.zeros::<f32>(1)?);
/// for tick in [1.0, 2.0] {
///     let seen = graph.run(|s| {
///         s.upload_into(&[tick], &mut state)?;
///         // Any operations on `s` go here.
///         s.download(&state)
///     })?;
///     assert_eq!(seen, [tick]);
/// }
/// # Ok::<(), glass_core::Error>(())
/// ```
pub struct Graph {
    /// Declared first, and so dropped first: its CUDA graphs refer to kernels that the stream keeps
    /// loaded.
    recording: Recording,
    stream: Stream,
}

impl Stream {
    /// A graph that runs on this stream, and keeps it alive. Keep it from tick to tick.
    pub fn graph(&self) -> Graph {
        Graph {
            recording: Recording::default(),
            stream: self.clone_handle(),
        }
    }
}

impl Graph {
    /// Means exactly `f(&stream)`, and on the CPU is just that.
    ///
    /// On a GPU, `f` runs every time, but its kernel launches are only recorded. If the recording
    /// equals an earlier run's, the CUDA graph that was built from it is launched; if only
    /// arguments differ, those nodes are updated first; otherwise a new graph is built. So `f` may
    /// change its scalars, buffers, shapes and counts at will, and a warm run allocates nothing.
    ///
    /// Whatever must observe the launches so far flushes them early, as a graph of their own: a
    /// returned value, a copy, a dropped buffer, a cudarc operand, another stream or thread, or a
    /// pointer for the program's own kernel. They are also flushed if `f` fails or panics. Inside
    /// another graph's run on the same stream, the calls join that run.
    ///
    /// # Errors
    /// What `f` returns; [`Driver`](crate::Error::Driver) if its launches cannot be queued.
    pub fn run<R>(&mut self, f: impl FnOnce(&Stream) -> Result<R>) -> Result<R> {
        match self.stream.backend() {
            Backend::Cpu(_) => f(&self.stream),
            Backend::Cuda(gpu) => gpu.record(&mut self.recording, || f(&self.stream)),
        }
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Graph({})", self.stream.device())
    }
}
