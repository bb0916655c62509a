//! The clock around a run of calls.

use std::time::Instant;

use anyhow::Result;
use criterion::Bencher;
use glass_core::Stream;

/// Times `repeat`, which makes the number of calls that it is given, until the stream is idle.
pub fn time(
    bencher: &mut Bencher<'_>,
    stream: &Stream,
    repeat: &mut dyn FnMut(u64) -> Result<f64>,
) {
    bencher.iter_custom(|calls| {
        let start = Instant::now();
        repeat(calls).expect("the operation failed");
        stream.synchronize().expect("the queued work failed");
        start.elapsed()
    });
}
