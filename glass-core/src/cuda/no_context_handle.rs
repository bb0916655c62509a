//! Replaces `context_handle.rs` when the `cuda` feature is off. No GPU can be opened, so the rest
//! of the back end needs no `cfg`.

use std::convert::Infallible;
use std::sync::Arc;

use super::driver::Driver;
use super::stream::Stream;
use crate::{Error, Result, error};

pub struct ContextHandle {
    pub driver: Arc<Driver>,
    never: Infallible,
}

fn absent() -> Error {
    error!(Unavailable, "GLASS-rs was built without its `cuda` feature")
}

pub fn device_count() -> Result<usize> {
    Err(absent())
}

impl ContextHandle {
    pub fn primary(_: i32) -> Result<Self> {
        Err(absent())
    }

    pub fn new_stream(&self, _: &Arc<Driver>) -> Result<Stream> {
        match self.never {}
    }
}
