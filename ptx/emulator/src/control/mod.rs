//! What a test can ask of the loaded emulator.

mod handle;
#[cfg(target_os = "linux")]
mod library;
mod load;
mod values;
mod wire;

pub use handle::Emulator;
pub use load::{LoadError, load};
pub use values::{DeviceOptions, Live, Usage};
pub(crate) use wire::{Controls, Rewriter, Sink, Str, WireReport};
