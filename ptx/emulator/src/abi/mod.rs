//! The C functions that the shared library exports.
//!
//! Pointers arrive in wrappers that only a C caller can make. Each stands for what the driver API
//! demands of that argument, which is why their methods are safe.

#![allow(non_snake_case)]

mod contexts;
mod control;
mod devices;
mod graphs;
mod jit;
mod kernels;
mod libraries;
mod linker;
mod memory;
mod pools;
mod streams;
mod unsupported;

use std::collections::BTreeSet;
use std::ffi::{CStr, CString, c_char};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use crate::driver::machine::Machine;
use crate::driver::thread;
use crate::error::{Result, Status, invalid};
use crate::lock;

/// Null, or where the caller wants a `T`.
#[repr(transparent)]
struct Out<T>(*mut T);

impl<T> Out<T> {
    /// Runs `make` only if there is somewhere to put its result, so that nothing leaks.
    fn fill(&self, make: impl FnOnce() -> Result<T>) -> Result {
        if self.0.is_null() {
            return invalid("a result pointer is null");
        }
        let value = make()?;
        // SAFETY: it is not null, so the caller has made it valid for a `T`.
        unsafe { self.0.write_unaligned(value) };
        Ok(())
    }

    fn set(&self, value: T) -> Result {
        self.fill(|| Ok(value))
    }
}

/// Null, or as many `T`s of the caller's as the call says.
#[repr(transparent)]
struct In<T>(*const T);

impl<T: Copy> In<T> {
    fn nth(&self, index: usize) -> Result<T> {
        if self.0.is_null() {
            return invalid("an argument's pointer is null");
        }
        // SAFETY: it is not null, so the caller has made it valid for its count of `T`s.
        Ok(unsafe { self.0.add(index).read_unaligned() })
    }

    fn get(&self) -> Result<T> {
        self.nth(0)
    }
}

/// Null, or bytes that end with a zero.
#[repr(transparent)]
struct Text(*const c_char);

impl Text {
    fn bytes(&self) -> Result<&[u8]> {
        if self.0.is_null() {
            return invalid("a string is null");
        }
        // SAFETY: it is not null, so the caller has ended it with a zero.
        Ok(unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    fn name(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(self.bytes()?).into_owned())
    }
}

/// Counts a call, and says whether it is the one that a test wants to fail.
fn injected_failure() -> Result {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    let in_process = Some(CALLS.fetch_add(1, SeqCst) + 1);
    let on_thread = thread::with(|thread| {
        thread.usage.driver_calls += 1;
        thread
            .failing_call
            .take_if(|call| *call == thread.usage.driver_calls)
            .is_some()
    });
    if on_thread || Machine::any().is_ok_and(|machine| machine.settings.failing_call == in_process)
    {
        let status = Machine::any().map_or(Status::UNKNOWN, |machine| machine.settings.failure);
        return Err(status.because("a failure injected by the emulator"));
    }
    Ok(())
}

fn status_of(outcome: Result) -> Status {
    let Err(error) = outcome else {
        return Status::SUCCESS;
    };
    let status = error.status;
    thread::with(|thread| thread.last_error = Some(error));
    status
}

/// Wraps the body of every driver call.
fn call(body: impl FnOnce() -> Result) -> Status {
    status_of(injected_failure().and_then(|()| body()))
}

/// As [`call`], for one that blocks the host until work is done.
fn waiting_call(body: impl FnOnce() -> Result) -> Status {
    thread::with(|thread| thread.usage.waits += 1);
    call(body)
}

/// As [`call`], for one that frees something. It frees even when a failure is injected: a program
/// could not avoid that leak, and tests look only for avoidable ones.
fn freeing_call(body: impl FnOnce() -> Result) -> Status {
    status_of(injected_failure().and(body()))
}

#[unsafe(no_mangle)]
extern "C" fn cuGetErrorName(status: Status, name: Out<*const c_char>) -> Status {
    match status.name() {
        Some(text) if name.set(text.as_ptr()).is_ok() => Status::SUCCESS,
        _ => Status::INVALID_VALUE,
    }
}

/// Gives the cause of this thread's last error, if that had the same code.
#[unsafe(no_mangle)]
extern "C" fn cuGetErrorString(status: Status, text: Out<*const c_char>) -> Status {
    // Callers may keep the pointer for ever.
    static KEPT: Mutex<BTreeSet<CString>> = Mutex::new(BTreeSet::new());
    let error =
        thread::with(|thread| thread.last_error.clone()).filter(|error| error.status == status);
    let Some(cause) = error.and_then(|error| CString::new(error.cause).ok()) else {
        return cuGetErrorName(status, text);
    };
    let mut kept = lock(&KEPT);
    let pointer = kept.get(&cause).unwrap_or(&cause).as_ptr();
    kept.insert(cause);
    text.set(pointer)
        .map_or(Status::INVALID_VALUE, |()| Status::SUCCESS)
}
