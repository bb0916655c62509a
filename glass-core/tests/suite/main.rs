//! The core's behaviour, on the CPU and on the emulated driver.

mod buffers;
mod settings;
mod simd;
mod threads;
mod views;

#[global_allocator]
static ALLOCATOR: glass_testkit::CountingAllocator = glass_testkit::CountingAllocator;

/// Fails unless the result is an error of that kind whose text holds `text`.
macro_rules! assert_error {
    ($result:expr, $kind:ident, $text:expr) => {
        match $result {
            Err(error @ glass_core::Error::$kind(_)) => {
                assert!(error.to_string().contains($text), "{error}")
            }
            other => panic!("expected {}, got {other:?}", stringify!($kind)),
        }
    };
}
pub(crate) use assert_error;
