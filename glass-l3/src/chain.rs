//! Running products along chains of square matrices.

use glass_core::backend::Backend;
use glass_core::{BatchMut, BatchRef, Result, Scalar, Stream, error};

use crate::batch::Chain;
use crate::counts::{common_counts, nested_as};
use crate::{cpu, cuda};

/// `out[0] = links[0]`, then `out[i] = out[i - 1] * links[i]`, for each chain.
///
/// With a robot's joint transforms as the links, this is forward kinematics. A plain batch is one
/// chain. [Nested](BatchRef::nested) counts are `[chains, links]`, and a plain batch of the same
/// total pairs with them. The bits are those of one product after another.
///
/// ```
/// use glass_l3::{BatchMut, BatchRef, Device, Layout};
///
/// let stream = Device::best()?.stream()?;
/// let shape = Layout::col_major(1, 1);
/// let links = stream.upload(&[2.0f32, 3.0, 4.0, 5.0, 6.0, 7.0])?;
/// let two_chains = BatchRef::nested(&links, shape, [2, 3], [3, 1])?;
/// let mut out = stream.zeros(6)?;
/// glass_l3::chain_prefixes(&stream, two_chains, BatchMut::packed(&mut out, shape, 6)?)?;
/// assert_eq!(stream.download(&out)?, [2.0, 6.0, 24.0, 5.0, 30.0, 210.0]);
/// # Ok::<(), glass_l3::Error>(())
/// ```
///
/// # Errors
/// [`Shape`](crate::Error::Shape) if the links are not square, or `out` differs from them in shape
/// or count; [`WrongDevice`](crate::Error::WrongDevice) if an operand is not on the stream's device;
/// [`OutOfMemory`](crate::Error::OutOfMemory) if there is no room for working memory. After any of
/// these, the output is untouched. On a GPU, the driver may fail too.
#[inline]
pub fn chain_prefixes<T: Scalar>(
    stream: &Stream,
    links: BatchRef<'_, T>,
    out: BatchMut<'_, T>,
) -> Result<()> {
    chain("chain_prefixes", stream, links, out, false)
}

/// `out[last] = links[last]`, then `out[i] = links[i] * out[i + 1]`, for each chain.
///
/// Chains are as for [`chain_prefixes`].
///
/// ```
/// use glass_l3::{BatchMut, BatchRef, Device, Layout};
///
/// let stream = Device::best()?.stream()?;
/// let shape = Layout::row_major(2, 2);
/// let links = stream.upload(&[1.0f32, 2.0, 3.0, 4.0, 0.0, 1.0, 1.0, 0.0])?;
/// let links = BatchRef::packed(&links, shape, 2)?;
/// let mut out = stream.zeros(8)?;
/// glass_l3::chain_suffixes(&stream, links, BatchMut::packed(&mut out, shape, 2)?)?;
/// assert_eq!(stream.download(&out)?, [2.0, 1.0, 4.0, 3.0, 0.0, 1.0, 1.0, 0.0]);
/// # Ok::<(), glass_l3::Error>(())
/// ```
///
/// # Errors
/// As [`chain_prefixes`].
#[inline]
pub fn chain_suffixes<T: Scalar>(
    stream: &Stream,
    links: BatchRef<'_, T>,
    out: BatchMut<'_, T>,
) -> Result<()> {
    chain("chain_suffixes", stream, links, out, true)
}

#[inline]
fn chain<T: Scalar>(
    name: &str,
    stream: &Stream,
    links: BatchRef<'_, T>,
    out: BatchMut<'_, T>,
    from_end: bool,
) -> Result<()> {
    let operands = [links.access(), out.access()];
    stream.check_all(name, &["links", "out"], operands)?;
    let (links, out) = (links.raw(), out.raw());
    let (size, link_cols) = (links.first.rows, links.first.cols);
    let (rows, cols) = (out.first.rows, out.first.cols);
    if [link_cols, rows, cols] != [size; 3] {
        return Err(error!(
            Shape,
            "{name}: links are {size}x{link_cols} and out is {rows}x{cols}, but both must be one square shape"
        ));
    }
    let counts = common_counts(name, [("out", out.counts), ("links", links.counts)], true)?;
    if size == 0 || out.count() == 0 {
        return Ok(());
    }
    let chains = Chain {
        links: nested_as(links, counts),
        out: nested_as(out, counts),
        from_end,
    };
    // SAFETY: the views are on this device, their shapes and counts agree, and `out` is unique.
    unsafe {
        match stream.backend() {
            Backend::Cpu(cpu) => cpu::products::chain(cpu, &chains)?,
            Backend::Cuda(gpu) => cuda::chain(gpu, &operands, &chains)?,
        }
    }
    Ok(())
}
