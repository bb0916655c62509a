//! Contexts.

use super::devices::device;
use super::{Out, call, freeing_call, waiting_call};
use crate::driver::machine::Machine;
use crate::driver::objects::{Context, State};
use crate::driver::{handles, thread};
use crate::error::{Result, Status};

fn create(context: Out<usize>, flags: u32, ordinal: i32, has_parameters: bool) -> Status {
    call(|| {
        if has_parameters {
            return Err(Status::NOT_SUPPORTED.because("the emulator's contexts take no parameters"));
        }
        context.fill(|| {
            let handle = handles::fresh();
            Context::create(&device(ordinal)?, handle);
            handles::context(handle)?.state().flags = flags;
            thread::with(|thread| thread.contexts.push(handle));
            Ok(handle)
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxCreate_v2(context: Out<usize>, flags: u32, ordinal: i32) -> Status {
    create(context, flags, ordinal, false)
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxCreate_v3(
    context: Out<usize>,
    _affinities: usize,
    count: i32,
    flags: u32,
    ordinal: i32,
) -> Status {
    create(context, flags, ordinal, count != 0)
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxCreate_v4(
    context: Out<usize>,
    parameters: usize,
    flags: u32,
    ordinal: i32,
) -> Status {
    create(context, flags, ordinal, parameters != 0)
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxDestroy_v2(handle: usize) -> Status {
    freeing_call(|| {
        let context = handles::context(handle)?;
        if context.device.is_primary(handle) {
            return Err(
                Status::INVALID_CONTEXT.because("a primary context is released, not destroyed")
            );
        }
        context.destroy();
        thread::with(|thread| thread.contexts.pop_if(|current| *current == handle));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxGetCurrent(context: Out<usize>) -> Status {
    call(|| {
        Machine::get()?;
        context.set(thread::with(|thread| {
            thread.contexts.last().copied().unwrap_or_default()
        }))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxSetCurrent(handle: usize) -> Status {
    call(|| {
        Machine::get()?;
        let context = (handle != 0)
            .then(|| handles::context(handle))
            .transpose()?;
        thread::with(|thread| {
            thread.contexts.pop();
            thread
                .contexts
                .extend(context.map(|context| context.handle));
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxPushCurrent_v2(handle: usize) -> Status {
    call(|| handles::context(handle).map(|_| thread::with(|thread| thread.contexts.push(handle))))
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxPopCurrent_v2(context: Out<usize>) -> Status {
    call(|| {
        let popped = thread::with(|thread| thread.contexts.pop())
            .ok_or_else(|| Status::INVALID_CONTEXT.because("this thread has no context to pop"))?;
        // The caller need not ask which it was.
        context.set(popped).or(Ok(()))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxGetDevice(ordinal: Out<i32>) -> Status {
    call(|| ordinal.set(Context::current()?.device.ordinal as i32))
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxSynchronize() -> Status {
    waiting_call(|| {
        let context = Context::current()?;
        if let Some((_, capture)) = context.state().captures.iter().next() {
            return Err(capture.invalidate(
                Status::STREAM_CAPTURE_UNSUPPORTED,
                "a context with a capturing stream cannot be waited for",
            ));
        }
        context.waiting(|| context.synchronize())
    })
}

fn with_state(body: impl FnOnce(&mut State) -> Result) -> Status {
    call(|| body(&mut *Context::current()?.healthy()?))
}

fn limit(state: &mut State, limit: u32) -> Result<&mut usize> {
    (state.limits.get_mut(limit as usize))
        .ok_or_else(|| Status::UNSUPPORTED_LIMIT.because(format!("{limit} is not a limit")))
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxGetLimit(value: Out<usize>, which: u32) -> Status {
    with_state(|state| value.set(*limit(state, which)?))
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxSetLimit(which: u32, value: usize) -> Status {
    with_state(|state| limit(state, which).map(|limit| *limit = value))
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxGetFlags(flags: Out<u32>) -> Status {
    with_state(|state| flags.set(state.flags))
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxSetFlags(flags: u32) -> Status {
    with_state(|state| {
        state.flags = flags;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxGetCacheConfig(config: Out<u32>) -> Status {
    with_state(|state| config.set(state.cache_config))
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxSetCacheConfig(config: u32) -> Status {
    with_state(|state| {
        state.cache_config = config;
        Ok(())
    })
}

/// Priorities are accepted, and promise no order.
#[unsafe(no_mangle)]
extern "C" fn cuCtxGetStreamPriorityRange(least: Out<i32>, greatest: Out<i32>) -> Status {
    with_state(|_| {
        // Either pointer may be null.
        let _ = (least.set(0), greatest.set(-5));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuProfilerStart() -> Status {
    with_state(|_| Ok(()))
}

#[unsafe(no_mangle)]
extern "C" fn cuProfilerStop() -> Status {
    with_state(|_| Ok(()))
}
