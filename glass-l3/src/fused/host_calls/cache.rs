//! The kernels of the shapes that the process has used most recently.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glass_core::{Result, Scalar, Stream};

use crate::fused::{Kernel, Operands, Tracer};

const MOST_KERNELS: usize = 64;
/// About 100 MB of traces. The largest one kernel is within it.
const MOST_SCALARS: usize = 1 << 21;

/// A call's name, and the sizes that its kernel depends on.
pub type Key = (&'static str, [usize; 3]);

struct Entry {
    key: Key,
    size: usize,
    /// A `Kernel<f32>` or a `Kernel<f64>`.
    kernel: Arc<dyn Any + Send + Sync>,
}

/// The most recently used is last.
fn entries() -> MutexGuard<'static, Vec<Entry>> {
    static ENTRIES: Mutex<Vec<Entry>> = Mutex::new(Vec::new());
    ENTRIES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs the kernel for `key`, which `problem` traces if there is none.
pub fn run<'a, T: Scalar, K>(
    stream: &Stream,
    key: Key,
    operands: impl Operands<'a, T, K>,
    problem: &dyn Fn(&Tracer),
) -> Result<()> {
    let kernel = known::<T>(key).map_or_else(|| trace(key, problem), Ok)?;
    kernel.run_views(key.0, stream, operands.into_views().as_ref())
}

fn known<T: Scalar>(key: Key) -> Option<Arc<Kernel<T>>> {
    let mut entries = entries();
    let position = entries
        .iter()
        .rposition(|entry| entry.key == key && entry.kernel.is::<Kernel<T>>())?;
    entries[position..].rotate_left(1);
    Arc::clone(&entries.last()?.kernel).downcast().ok()
}

#[cold]
fn trace<T: Scalar>(key: Key, problem: &dyn Fn(&Tracer)) -> Result<Arc<Kernel<T>>> {
    let kernel = Arc::new(Kernel::<T>::new(problem)?);
    let mut entries = entries();
    let (mut room, size) = (MOST_SCALARS.saturating_sub(kernel.size()), kernel.size());
    let newest = entries.iter().rev().take(MOST_KERNELS - 1);
    let kept = newest
        .map_while(|entry| room.checked_sub(entry.size).map(|left| room = left))
        .count();
    let oldest = entries.len() - kept;
    let evicted: Vec<Entry> = entries.drain(..oldest).collect();
    entries.push(Entry {
        key,
        size,
        kernel: Arc::clone(&kernel) as _,
    });
    // Dropping a kernel waits for its GPUs, so release the lock first.
    drop(entries);
    drop(evicted);
    Ok(kernel)
}
