//! Allocations and copies, against the driver's own calls.

use std::cell::RefCell;
use std::ops::DerefMut;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Result, ensure};
use cudarc::driver::sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
use cudarc::driver::{CudaStream, DevicePtr, result, sys};
use glass_core::Stream;

use super::GROUP;
use crate::compare::{Clock, Comparison, Role};
use crate::stopwatch::Pace;
use crate::suite::Case;

const ALLOCATED: usize = 4 << 20;
/// A tick makes this many allocations, and then waits.
const ALLOCATIONS: usize = 100;
const COPIES: [(&str, usize); 3] = [("4kb", 4 << 10), ("4mb", 4 << 20), ("256mb", 256 << 20)];

pub(super) fn cases() -> Vec<Case> {
    let mut cases = vec![Case::custom(
        GROUP,
        format!("allocate/4mb/{ALLOCATIONS}"),
        |context| allocations(context.stream()),
    )];
    for (size, bytes) in COPIES {
        for (verb, kind) in [
            ("upload", "ordinary"),
            ("download", "ordinary"),
            ("upload", "pinned"),
            ("download", "pinned"),
        ] {
            cases.push(Case::custom(
                GROUP,
                format!("{verb}/{kind}/{size}"),
                move |context| match kind {
                    "pinned" => copies(
                        context.stream(),
                        context.stream().pinned::<u8>(bytes)?,
                        verb == "upload",
                    ),
                    _ => copies(context.stream(), vec![0; bytes], verb == "upload"),
                },
            ));
        }
    }
    cases
}

/// Another stream of the same device, for the driver's calls.
fn beside(s: &Stream) -> Result<Arc<CudaStream>> {
    let theirs = Arc::clone(s.device().stream()?.as_cudarc()?);
    Ok(theirs.context().bind_to_thread().map(|()| theirs)?)
}

/// Each is zeroed and dropped.
fn allocations(s: &Stream) -> Result<Comparison<'_>> {
    let theirs = beside(s)?;
    let (queue, mut pool, mut all) = (theirs.cu_stream(), std::ptr::null_mut(), u64::MAX);
    // The default pool would otherwise give its memory back at each wait, and so be slow.
    // SAFETY: the pointers are to a pool and to this attribute's type.
    unsafe {
        sys::cuDeviceGetDefaultMemPool(&raw mut pool, theirs.context().cu_device()).result()?;
        sys::cuMemPoolSetAttribute(
            pool,
            CU_MEMPOOL_ATTR_RELEASE_THRESHOLD,
            (&raw mut all).cast(),
        )
        .result()?;
    }
    let ours = move || {
        (0..ALLOCATIONS)
            .try_for_each(|_| s.zeros::<u8>(ALLOCATED).map(drop))
            .and(s.synchronize())
    };
    let drivers = move || {
        for _ in 0..ALLOCATIONS {
            // SAFETY: the memory is allocated, cleared and freed in one stream's order.
            unsafe {
                let address = result::malloc_async(queue, ALLOCATED)?;
                result::memset_d8_async(address, 0, ALLOCATED, queue)?;
                result::free_async(address, queue)?;
            }
        }
        theirs.synchronize()
    };
    let comparison = Comparison::new(Pace::TICKS, Clock::Host.calling(ours));
    Ok(comparison.against(
        Role::Baseline,
        "cuMemAllocAsync",
        Clock::Host.calling(drivers),
    ))
}

/// An upload is timed until the bytes are on the GPU.
fn copies<'c>(
    s: &'c Stream,
    mut host: impl DerefMut<Target = [u8]> + 'c,
    is_upload: bool,
) -> Result<Comparison<'c>> {
    let value = |at: usize| (at ^ at >> 12 ^ at >> 20) as u8;
    host.iter_mut()
        .enumerate()
        .for_each(|(at, byte)| *byte = value(at));
    let mut buffer = s.zeros(host.len())?;
    s.upload_into(&host, &mut buffer)?;
    host.fill(0);
    s.download_into(&buffer, &mut host)?;
    ensure!(
        host.iter().enumerate().all(|(at, &byte)| byte == value(at)),
        "the bytes came back changed"
    );

    let theirs = beside(s)?;
    let slice = theirs.alloc_zeros::<u8>(host.len())?;
    let (address, default) = (
        slice.device_ptr(&theirs).0,
        theirs.context().default_stream(),
    );
    theirs.synchronize()?;
    let host = Rc::new(RefCell::new(host));
    let same = Rc::clone(&host);
    let ours = move || match is_upload {
        true => s
            .upload_into(&same.borrow(), &mut buffer)
            .and(s.synchronize()),
        false => s.download_into(&buffer, &mut same.borrow_mut()),
    };
    let drivers = move || {
        let (_kept, host): (_, &mut [u8]) = (&slice, &mut host.borrow_mut());
        // SAFETY: the slice has the host's length.
        unsafe {
            match is_upload {
                true => result::memcpy_htod_sync(address, host).and(default.synchronize()),
                false => result::memcpy_dtoh_sync(host, address),
            }
        }
    };
    let comparison = Comparison::new(Pace::TICKS, Clock::Host.calling(ours));
    Ok(comparison.against(Role::Baseline, "cuMemcpy", Clock::Host.calling(drivers)))
}
