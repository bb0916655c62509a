use glass_core::backend::Backend;
use glass_core::{Result, Stream};

use crate::cuda;

/// Loads this crate's kernels and allocates the stream's working memory now, so that no later call
/// on the stream stops to do so. On the CPU there is nothing to load.
///
/// A reduction of the columns of a matrix with more than 2,048 rows and some millions of elements may
/// still enlarge that memory, without waiting.
///
/// # Errors
/// [`OutOfMemory`](crate::Error::OutOfMemory) or [`Driver`](crate::Error::Driver) on a GPU.
///
/// # Examples
/// ```
/// let stream = glass_l1::Device::best()?.stream()?;
/// glass_l1::preload(&stream)?;
/// # Ok::<(), glass_l1::Error>(())
/// ```
#[inline]
pub fn preload(stream: &Stream) -> Result<()> {
    match stream.backend() {
        Backend::Cpu(_) => Ok(()),
        Backend::Cuda(gpu) => cuda::preload(gpu),
    }
}
