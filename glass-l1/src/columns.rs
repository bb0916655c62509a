//! The checks and the dispatch that the reductions of one matrix's columns share.

use glass_core::backend::Backend;
use glass_core::{MatRef, Result, Scalar, Stream, VecMut};

use crate::call::Call;
use crate::kinds::{End, Summary};
use crate::{cpu, cuda};

#[inline]
pub fn summarize<T: Scalar>(
    stream: &Stream,
    name: &'static str,
    summary: Summary,
    x: MatRef<'_, T>,
    out: VecMut<'_, T>,
) -> Result<()> {
    let call = Call::new(stream, name);
    let out = call.column_results(x, out)?;
    if let Summary::Extremum(_) = summary {
        call.no_empty_column(x.raw())?;
    }
    match stream.backend() {
        _ if out.is_empty() => {}
        // SAFETY: both are borrowed host memory, whose shapes were checked; `out` is unique.
        Backend::Cpu(cpu) => unsafe { cpu::summarize_columns(cpu, summary, x.raw(), out.raw()) },
        Backend::Cuda(gpu) => cuda::summarize_columns(gpu, summary, x, out)?,
    }
    Ok(())
}

#[inline]
pub fn locate<T: Scalar>(
    stream: &Stream,
    name: &'static str,
    end: End,
    x: MatRef<'_, T>,
    out: VecMut<'_, u64>,
) -> Result<()> {
    let call = Call::new(stream, name);
    let out = call.column_results(x, out)?;
    call.no_empty_column(x.raw())?;
    match stream.backend() {
        _ if out.is_empty() => {}
        // SAFETY: both are borrowed host memory, whose shapes were checked; `out` is unique.
        Backend::Cpu(cpu) => unsafe { cpu::locate_in_columns(cpu, end, x.raw(), out.raw()) },
        Backend::Cuda(gpu) => cuda::locate_in_columns(gpu, end, x, out)?,
    }
    Ok(())
}
