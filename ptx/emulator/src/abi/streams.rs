//! Streams and events.

use std::ffi::c_void;

use super::{Out, call, freeing_call, waiting_call};
use crate::driver::handles;
use crate::driver::objects::{Event, Work};
use crate::driver::stream::Stream;
use crate::error::{Status, invalid};

#[unsafe(no_mangle)]
extern "C" fn cuStreamCreate(stream: Out<usize>, flags: u32) -> Status {
    call(|| stream.fill(|| Stream::create(flags)))
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamCreateWithPriority(stream: Out<usize>, flags: u32, _priority: i32) -> Status {
    call(|| stream.fill(|| Stream::create(flags)))
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamDestroy_v2(stream: usize) -> Status {
    freeing_call(|| Stream::destroy(stream))
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamGetCtx(stream: usize, context: Out<usize>) -> Status {
    call(|| context.set(Stream::get(stream)?.context.handle))
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamGetFlags(stream: usize, flags: Out<u32>) -> Status {
    call(|| flags.set(Stream::get(stream)?.flags()?))
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamSynchronize(stream: usize) -> Status {
    waiting_call(|| {
        let stream = Stream::get(stream)?;
        stream.context.waiting(|| stream.end()?.wait())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamQuery(stream: usize) -> Status {
    call(|| {
        let stream = Stream::get(stream)?;
        stream.context.permit_unsafe_call()?;
        stream.end()?.query()
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamWaitEvent(stream: usize, event: usize, flags: u32) -> Status {
    call(|| match flags {
        0 => Event::make_stream_wait(event, &Stream::get(stream)?),
        _ => invalid("the emulator's waits take no flags"),
    })
}

/// Runs at once, since the program may wait for the function without telling the driver.
#[unsafe(no_mangle)]
extern "C" fn cuLaunchHostFunc(
    stream: usize,
    function: Option<extern "C" fn(*mut c_void)>,
    data: *mut c_void,
) -> Status {
    call(|| {
        let Some(function) = function else {
            return invalid("the host function is null");
        };
        Stream::get(stream)?.enqueue(Work::Nothing)?.wait()?;
        function(data);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuEventCreate(event: Out<usize>, flags: u32) -> Status {
    call(|| event.fill(|| Event::create(flags)))
}

#[unsafe(no_mangle)]
extern "C" fn cuEventDestroy_v2(event: usize) -> Status {
    freeing_call(|| {
        let (context, _) = handles::event(event)?;
        handles::remove(event);
        context.check()
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuEventRecord(event: usize, stream: usize) -> Status {
    call(|| Event::record(event, &Stream::get(stream)?))
}

#[unsafe(no_mangle)]
extern "C" fn cuEventQuery(event: usize) -> Status {
    call(|| {
        handles::event(event)?.0.permit_unsafe_call()?;
        Event::marker(event)?.map_or(Ok(()), |marker| marker.query())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuEventSynchronize(event: usize) -> Status {
    waiting_call(|| {
        let (context, _) = handles::event(event)?;
        context.waiting(|| Event::marker(event)?.map_or(Ok(()), |marker| marker.wait()))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuEventElapsedTime(milliseconds: Out<f32>, start: usize, end: usize) -> Status {
    call(|| milliseconds.set(Event::milliseconds_between(start, end)?))
}

#[unsafe(no_mangle)]
extern "C" fn cuEventElapsedTime_v2(milliseconds: Out<f32>, start: usize, end: usize) -> Status {
    call(|| milliseconds.set(Event::milliseconds_between(start, end)?))
}
