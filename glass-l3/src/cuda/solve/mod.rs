//! Factorisations and solves on a GPU.

use glass_core::backend::Gpu;
use glass_core::{Result, Scalar, error};

use crate::solve::system::System;

pub(crate) unsafe fn run<T: Scalar>(_gpu: &Gpu, system: &System<'_, T>) -> Result<()> {
    let (name, _) = (system.kind.name(), system.accesses);
    Err(error!(Unavailable, "{name}: there is no GPU kernel"))
}
