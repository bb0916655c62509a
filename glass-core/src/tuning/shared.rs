//! The table that a device and its streams share.

use std::sync::{Arc, PoisonError, RwLock};

use super::table::Table;

/// The tuning table of a GPU, shared by the device's clones and their streams. It starts empty. The
/// CPU has none.
#[derive(Clone)]
pub(crate) struct Tuning(Option<Arc<RwLock<Table>>>);

impl Tuning {
    pub(crate) fn new(is_gpu: bool) -> Self {
        Self(is_gpu.then(Arc::default))
    }

    pub(super) fn set(&self, table: Table) {
        if let Some(own) = &self.0 {
            *own.write().unwrap_or_else(PoisonError::into_inner) = table;
        }
    }

    #[inline]
    pub(crate) fn read<R>(&self, find: impl FnOnce(&Table) -> Option<R>) -> Option<R> {
        let table = self.0.as_ref()?.read();
        find(&table.unwrap_or_else(PoisonError::into_inner))
    }
}
