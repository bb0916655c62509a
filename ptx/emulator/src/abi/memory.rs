//! Allocations, copies and memsets.

use super::{Out, call, freeing_call};
use crate::driver::objects::Context;
use crate::driver::stream::Stream;
use crate::driver::{handles, thread};
use crate::error::{Result, Status, invalid};
use crate::memory::Origin;

const DEFAULT_STREAM: usize = 0;

/// Null, or host memory of the length that the same call gives.
#[repr(transparent)]
struct Host(*mut u8);

impl Host {
    /// Its address, if it is pinned or managed memory, which a stream accesses asynchronously.
    fn pinned_in(&self, stream: &Stream) -> Result<Option<u64>> {
        match self.0.addr() as u64 {
            0 => invalid("the host pointer is null"),
            address => Ok(Some(address).filter(|&address| stream.context.holds(address))),
        }
    }
}

fn allocate(address: Out<u64>, len: usize, origin: Origin) -> Status {
    call(|| {
        let context = Context::current()?;
        context.permit_unsafe_call()?;
        address.fill(|| context.allocate(len, origin))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAlloc_v2(address: Out<u64>, len: usize) -> Status {
    allocate(address, len, Origin::Device)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAllocManaged(address: Out<u64>, len: usize, _flags: u32) -> Status {
    allocate(address, len, Origin::Managed)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAllocHost_v2(address: Out<u64>, len: usize) -> Status {
    allocate(address, len, Origin::Pinned)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemHostAlloc(address: Out<u64>, len: usize, _flags: u32) -> Status {
    allocate(address, len, Origin::Pinned)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemHostGetDevicePointer_v2(address: Out<u64>, host: u64, _flags: u32) -> Status {
    call(|| match Context::current()?.holds(host) {
        true => address.set(host),
        false => invalid("the memory is not pinned in this context"),
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemFree_v2(address: u64) -> Status {
    freeing_call(|| Context::free(address, &[Origin::Device, Origin::Pool, Origin::Managed]))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemFreeHost(address: u64) -> Status {
    freeing_call(|| Context::free(address, &[Origin::Pinned]))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemGetInfo_v2(free: Out<usize>, total: Out<usize>) -> Status {
    call(|| {
        let context = Context::current()?;
        context.check()?;
        free.set(context.device.free_memory())
            .and(total.set(context.device.memory))
    })
}

/// Managed memory never moves here, so hints about where it should be do nothing.
#[unsafe(no_mangle)]
extern "C" fn cuStreamAttachMemAsync(
    stream: usize,
    _address: u64,
    _len: usize,
    _flags: u32,
) -> Status {
    call(|| Stream::get(stream)?.context.check())
}

/// Gives these hints their symbols. They differ in their arguments, none of which matters here.
macro_rules! placement_hints {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> Status {
            call(|| Context::current()?.check())
        }
    )*};
}

placement_hints! { cuMemAdvise cuMemAdvise_v2 cuMemPrefetchAsync cuMemPrefetchAsync_v2 }

/// Wraps the body of a copy, and skips it if the copy is empty.
fn copy(stream: usize, len: usize, body: impl FnOnce(&Stream) -> Result) -> Status {
    call(|| {
        let stream = Stream::get(stream)?;
        if len == 0 {
            stream.context.check()
        } else {
            body(&stream)
        }
    })
}

fn wait(stream: &Stream) -> Result {
    thread::with(|thread| thread.usage.waits += 1);
    stream.end()?.wait()
}

fn upload(stream: &Stream, to: u64, from: &Host, len: usize) -> Result {
    match from.pinned_in(stream)? {
        Some(from) => stream.copy(to, from, len),
        // SAFETY: it is not null, so the caller has made it valid for `len` bytes.
        None => stream.upload(to, len, || unsafe {
            std::slice::from_raw_parts(from.0, len)
        }),
    }
}

fn download(stream: &Stream, to: &Host, from: u64, len: usize) -> Result {
    match to.pinned_in(stream)? {
        Some(to) => stream.copy(to, from, len),
        // SAFETY: it is not null, so the caller has made it valid for the `len` bytes delivered.
        None => stream.download(from, len, |bytes| unsafe {
            to.0.copy_from_nonoverlapping(bytes.as_ptr(), len)
        }),
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuMemcpyHtoDAsync_v2(to: u64, from: Host, len: usize, stream: usize) -> Status {
    copy(stream, len, |stream| upload(stream, to, &from, len))
}

/// From pageable memory, this returns once the bytes are staged, before they reach the device.
#[unsafe(no_mangle)]
extern "C" fn cuMemcpyHtoD_v2(to: u64, from: Host, len: usize) -> Status {
    copy(DEFAULT_STREAM, len, |stream| {
        match from.pinned_in(stream)? {
            Some(_) => upload(stream, to, &from, len).and_then(|()| wait(stream)),
            None => wait(stream).and_then(|()| upload(stream, to, &from, len)),
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemcpyDtoHAsync_v2(to: Host, from: u64, len: usize, stream: usize) -> Status {
    copy(stream, len, |stream| download(stream, &to, from, len))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemcpyDtoH_v2(to: Host, from: u64, len: usize) -> Status {
    copy(DEFAULT_STREAM, len, |stream| {
        download(stream, &to, from, len).and_then(|()| wait(stream))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemcpyDtoDAsync_v2(to: u64, from: u64, len: usize, stream: usize) -> Status {
    copy(stream, len, |stream| stream.copy(to, from, len))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemcpyDtoD_v2(to: u64, from: u64, len: usize) -> Status {
    copy(DEFAULT_STREAM, len, |stream| stream.copy(to, from, len))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemcpyPeerAsync(
    to: u64,
    to_context: usize,
    from: u64,
    from_context: usize,
    len: usize,
    stream: usize,
) -> Status {
    copy(stream, len, |stream| {
        handles::context(to_context).and(handles::context(from_context))?;
        stream.copy(to, from, len)
    })
}

fn fill(address: u64, pattern: &[u8], count: usize, stream: usize) -> Status {
    call(|| Stream::get(stream)?.fill(address, pattern, count))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemsetD8Async(address: u64, value: u8, count: usize, stream: usize) -> Status {
    fill(address, &[value], count, stream)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemsetD16Async(address: u64, value: u16, count: usize, stream: usize) -> Status {
    fill(address, &value.to_le_bytes(), count, stream)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemsetD32Async(address: u64, value: u32, count: usize, stream: usize) -> Status {
    fill(address, &value.to_le_bytes(), count, stream)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemsetD8_v2(address: u64, value: u8, count: usize) -> Status {
    fill(address, &[value], count, DEFAULT_STREAM)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemsetD16_v2(address: u64, value: u16, count: usize) -> Status {
    fill(address, &value.to_le_bytes(), count, DEFAULT_STREAM)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemsetD32_v2(address: u64, value: u32, count: usize) -> Status {
    fill(address, &value.to_le_bytes(), count, DEFAULT_STREAM)
}
