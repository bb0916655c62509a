//! A piece of GPU memory that is never freed while in use.

use std::sync::{Arc, Mutex};

use super::order::{Lane, Owner, Residence, Turn, Users};
use super::{Context, lock};
use crate::Result;
use crate::home::Mode;

pub struct Allocation {
    /// Zero when there are no bytes, and so no driver allocation.
    pub(super) address: u64,
    pub(super) bytes: usize,
    users: Mutex<Users>,
    context: Arc<Context>,
}

impl Allocation {
    /// Uninitialised, and counted as written on `lane`.
    pub(super) fn new(context: &Arc<Context>, lane: &Arc<Lane>, bytes: usize) -> Result<Self> {
        let mut address = 0;
        if bytes > 0 {
            context.driver.bind()?;
            address = context.driver.allocate(bytes)?;
        }
        Ok(Self {
            address,
            bytes,
            users: Mutex::new(Users::new(lane)),
            context: Arc::clone(context),
        })
    }

    #[inline]
    pub fn ptr<T>(&self) -> *mut T {
        std::ptr::without_provenance_mut(self.address as usize)
    }
}

impl Residence for Allocation {
    fn owner(&self) -> Owner {
        self.context.owner()
    }

    fn acquire(&self, turn: &mut Turn<'_>, mode: Mode) -> Result<()> {
        lock(&self.users).admit(turn, mode)
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if self.bytes > 0 {
            let driver = &self.context.driver;
            lock(&self.users)
                .iter()
                .for_each(|lane| driver.drain(&lane.stream));
            // SAFETY: every stream that may use the memory has just finished.
            unsafe { driver.free(self.address) };
        }
    }
}
