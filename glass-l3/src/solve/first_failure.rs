//! Checking a batch's statuses.

use glass_core::backend::{Backend, slice_of};
use glass_core::{Memory, Result, Stream};

use crate::cuda;

/// The position and the value of the first status that is not 0, or `None` if all are.
///
/// It waits for the work that writes `statuses`. A GPU searches them itself, and only the answer
/// comes to the host.
///
/// ```
/// use glass_l3::{Device, Layout, first_failure, potrf_batched};
///
/// let stream = Device::best()?.stream()?;
/// let mut a = stream.upload_batch(&[4.0f32, 9.0, -1.0, 0.0], Layout::col_major(1, 1), 4)?;
/// let mut statuses = stream.zeros(4)?;
/// potrf_batched(&stream, a.view_mut(), &mut statuses)?;
/// assert_eq!(first_failure(&stream, &statuses)?, Some((2, 1))); // Matrix 2, at its first pivot.
/// assert_eq!(first_failure(&stream, statuses.slice(..2)?)?, None);
/// # Ok::<(), glass_l3::Error>(())
/// ```
///
/// # Errors
/// [`WrongDevice`](crate::Error::WrongDevice) if `statuses` is not on the stream's device;
/// [`OutOfMemory`](crate::Error::OutOfMemory) or [`Driver`](crate::Error::Driver) on a GPU.
#[doc(alias("info", "infoArray", "devInfo"))]
#[inline]
pub fn first_failure<'s>(
    stream: &Stream,
    statuses: impl Memory<'s, Element = u32>,
) -> Result<Option<(usize, u32)>> {
    let statuses = slice_of(statuses);
    stream.check_all("first_failure", &["statuses"], [statuses.access()])?;
    match stream.backend() {
        _ if statuses.is_empty() => Ok(None),
        Backend::Cpu(_) => {
            // SAFETY: it is borrowed, contiguous, and was checked to be host memory.
            Ok(search(unsafe {
                std::slice::from_raw_parts(statuses.raw().ptr, statuses.len())
            }))
        }
        Backend::Cuda(gpu) => cuda::first_failure(gpu, statuses),
    }
}

/// A loop with no early exit is vectorised, so whole blocks of zeros are skipped first.
fn search(statuses: &[u32]) -> Option<(usize, u32)> {
    const BLOCK: usize = 256;
    let has_failure = |block: &[u32]| block.iter().fold(0, |any, status| any | status) != 0;
    let start = BLOCK * statuses.chunks(BLOCK).position(has_failure)?;
    (start..)
        .zip(statuses[start..].iter().copied())
        .find(|&(_, status)| status != 0)
}
