//! The emulator's tests, which drive it through cudarc as a user would.

mod gpu;
mod kernels;
