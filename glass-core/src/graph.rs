//! Many calls for the price of one launch.

use std::fmt;

use crate::cuda::Recording;
use crate::stream::Backend;
use crate::{Result, Stream};

/// Runs a control loop's tick as a CUDA graph, which can never go stale. Made by [`Stream::graph`].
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
    /// Declared first: its plans name kernels that the stream keeps loaded.
    recording: Recording,
    stream: Stream,
}

impl Stream {
    /// A graph that runs on this stream, and keeps it alive. Keep it from tick to tick.
    pub fn graph(&self) -> Graph {
        Graph {
            recording: Recording::default(),
            stream: self.twin(),
        }
    }
}

impl Graph {
    /// Means exactly `f(&stream)`, and on the CPU is just that.
    ///
    /// On a GPU, `f` runs every time, but its calls only add to a list. If that list equals an
    /// earlier run's, the CUDA graph that was built from it is launched; if only arguments differ,
    /// those nodes are updated first; otherwise a graph is built. So `f` may change its scalars,
    /// buffers, shapes and counts at will, and a warm run allocates nothing.
    ///
    /// The calls so far are sent early, as a graph of their own, by whatever must observe them: a
    /// returned value, a copy, a dropped buffer, a `CudaSlice` operand, another stream or thread, or
    /// a pointer for the program's own kernel. They are sent as well if `f` fails or panics. Inside
    /// another graph's run on the same stream, the calls join that run.
    ///
    /// # Errors
    /// What `f` returns; [`Driver`](crate::Error::Driver) if its calls cannot be sent.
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
