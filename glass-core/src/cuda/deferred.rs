//! Cleanups that must wait for one of the program's captures to end, or for its graph to be
//! destroyed.

use std::sync::Mutex;

use super::lock;

/// Returns whether it has finished. Until then, it keeps what it owns alive, which may include the
/// GPU's context.
type Cleanup = Box<dyn FnMut() -> bool + Send>;

#[derive(Default)]
pub struct DeferredCleanups(Mutex<Vec<Cleanup>>);

impl DeferredCleanups {
    pub fn add(&self, cleanup: impl FnMut() -> bool + Send + 'static) {
        lock(&self.0).push(Box::new(cleanup));
    }

    /// Tries each cleanup, and drops those that finish. The caller holds no lock, and keeps the
    /// context alive.
    pub fn poll(&self) {
        let mut cleanups = std::mem::take(&mut *lock(&self.0));
        if !cleanups.is_empty() {
            cleanups.retain_mut(|cleanup| !cleanup());
            let mut waiting = lock(&self.0);
            cleanups.append(&mut waiting);
            *waiting = cleanups;
        }
    }
}
