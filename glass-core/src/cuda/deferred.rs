//! Tidying that has to wait for a capture of the program's to end, or for its graph to go.

use std::sync::Mutex;

use super::lock;

/// Returns whether it has done its job. Until then it keeps what it holds, the GPU included, alive.
type Cleanup = Box<dyn FnMut() -> bool + Send>;

#[derive(Default)]
pub struct DeferredCleanups(Mutex<Vec<Cleanup>>);

impl DeferredCleanups {
    pub fn add(&self, cleanup: impl FnMut() -> bool + Send + 'static) {
        lock(&self.0).push(Box::new(cleanup));
    }

    /// Tries each chore. The caller holds no lock, and keeps the GPU alive.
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
