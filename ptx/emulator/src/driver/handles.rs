//! Handles are numbers in a table, so that a stale or wild one is an error and not a crash.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};

use super::graph::{SharedGraph, UserObject};
use super::module::{Function, Module};
use super::objects::{Context, Event};
use crate::control::Live;
use crate::error::{Error, Result, Status};
use crate::lock;

#[derive(Clone)]
pub(crate) enum Object {
    Context,
    Stream,
    Event(Arc<Event>),
    Module(Arc<Module>),
    Function(Arc<Function>),
    Library { module: usize },
    Linker,
    Pool,
    Graph(SharedGraph),
    Executable { copy: SharedGraph, source: usize },
    User(Arc<UserObject>),
}

static TABLE: Mutex<BTreeMap<usize, (Arc<Context>, Object)>> = Mutex::new(BTreeMap::new());

/// A number that no other object has had. The small ones name the default streams.
pub(crate) fn fresh() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(0x1000);
    NEXT.fetch_add(16, SeqCst)
}

pub(crate) fn insert(handle: usize, owner: &Arc<Context>, object: Object) -> usize {
    lock(&TABLE).insert(handle, (Arc::clone(owner), object));
    handle
}

pub(crate) fn remove(handle: usize) {
    lock(&TABLE).remove(&handle);
}

pub(crate) fn remove_all_of(context: &Context) {
    lock(&TABLE).retain(|_, (owner, _)| owner.handle != context.handle);
}

fn get(handle: usize) -> Option<(Arc<Context>, Object)> {
    lock(&TABLE).get(&handle).cloned()
}

fn not_a(kind: &str, handle: usize) -> Error {
    Status::INVALID_HANDLE.because(format!("{handle:#x} is not a live {kind}"))
}

pub(crate) fn context(handle: usize) -> Result<Arc<Context>> {
    match get(handle) {
        Some((context, Object::Context)) => Ok(context),
        _ => Err(Status::INVALID_CONTEXT.because(not_a("context", handle).cause)),
    }
}

pub(crate) fn stream(handle: usize) -> Result<Arc<Context>> {
    match get(handle) {
        Some((context, Object::Stream)) => Ok(context),
        _ => Err(not_a("stream", handle)),
    }
}

pub(crate) fn event(handle: usize) -> Result<(Arc<Context>, Arc<Event>)> {
    match get(handle) {
        Some((context, Object::Event(event))) => Ok((context, event)),
        _ => Err(not_a("event", handle)),
    }
}

pub(crate) fn module(handle: usize) -> Result<(Arc<Context>, Arc<Module>)> {
    match get(handle) {
        Some((context, Object::Module(module))) => Ok((context, module)),
        _ => Err(not_a("module", handle)),
    }
}

pub(crate) fn function(handle: usize) -> Result<(Arc<Context>, Arc<Function>)> {
    match get(handle) {
        Some((context, Object::Function(function))) => Ok((context, function)),
        _ => Err(not_a("function", handle)),
    }
}

/// With the handle of its module.
pub(crate) fn library(handle: usize) -> Result<(Arc<Context>, usize)> {
    match get(handle) {
        Some((context, Object::Library { module })) => Ok((context, module)),
        _ => Err(not_a("library", handle)),
    }
}

pub(crate) fn linker(handle: usize) -> Result<Arc<Context>> {
    match get(handle) {
        Some((context, Object::Linker)) => Ok(context),
        _ => Err(not_a("linker", handle)),
    }
}

pub(crate) fn pool(handle: usize) -> Result<Arc<Context>> {
    match get(handle) {
        Some((context, Object::Pool)) => Ok(context),
        _ => Err(not_a("memory pool", handle)),
    }
}

pub(crate) fn graph(handle: usize) -> Result<(Arc<Context>, SharedGraph)> {
    match get(handle) {
        Some((context, Object::Graph(graph))) => Ok((context, graph)),
        _ => Err(not_a("graph", handle)),
    }
}

/// With the handle of the graph that it was made from.
pub(crate) fn executable(handle: usize) -> Result<(Arc<Context>, SharedGraph, usize)> {
    match get(handle) {
        Some((context, Object::Executable { copy, source })) => Ok((context, copy, source)),
        _ => Err(not_a("executable graph", handle)),
    }
}

pub(crate) fn user_object(handle: usize) -> Result<Arc<UserObject>> {
    match get(handle) {
        Some((_, Object::User(object))) => Ok(object),
        _ => Err(not_a("user object", handle)),
    }
}

/// What has been made on a device and not yet freed.
pub(crate) fn live_on(ordinal: usize) -> Live {
    let mut live = Live::default();
    let mut contexts = Vec::new();
    for (owner, object) in lock(&TABLE)
        .values()
        .filter(|(owner, _)| owner.device.ordinal == ordinal)
    {
        match object {
            Object::Context => contexts.push(Arc::clone(owner)),
            Object::Stream => live.streams += 1,
            Object::Event(_) => live.events += 1,
            Object::Module(_) => live.modules += 1,
            Object::Graph(_) | Object::Executable { .. } => live.graphs += 1,
            Object::Function(_)
            | Object::Library { .. }
            | Object::Linker
            | Object::Pool
            | Object::User(_) => {}
        }
    }
    live.contexts = contexts.len();
    for context in contexts {
        for (_, allocation) in context
            .state()
            .heap
            .iter()
            .filter(|(_, allocation)| !allocation.is_free_queued)
        {
            live.allocations += 1;
            live.bytes += allocation.storage.len();
        }
    }
    live
}
