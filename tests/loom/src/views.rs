//! The parts of a split view can be written from different threads.
//!
//! loom cannot see a write through a raw pointer. So each element has a counter that it does see,
//! and a thread bumps the counters at the addresses that its part names as it writes the part.

use std::sync::Mutex;

use glass_core::{BatchMut, Device, Layout, Result};

use crate::jobs::Counters;
use crate::{model, team};

type Split = for<'a> fn(BatchMut<'a, f32>) -> Result<(BatchMut<'a, f32>, BatchMut<'a, f32>)>;

const LEN: usize = 12;

/// Two interleaved 3x2 matrices, with their rows upside down, which fill the memory.
fn whole(memory: &mut [f32]) -> BatchMut<'_, f32> {
    BatchMut::strided(memory, Layout::strided(3, 2, -4, 2), 2, 1).unwrap()
}

/// The index in the memory at `start` of each of a view's elements.
fn indices(view: &BatchMut<'_, f32>, start: usize) -> Vec<usize> {
    let (raw, rows, cols) = (view.raw(), view.rows(), view.cols());
    let address = |at: usize| {
        raw.member(at / (rows * cols))
            .at(at % rows, at / rows % cols)
            .addr()
    };
    (0..view.count() * rows * cols)
        .map(|at| (address(at) - start) / size_of::<f32>())
        .collect()
}

fn write_in_parallel(split: Split) {
    let (mut memory, writes) = ([0.0; LEN], Counters::new(LEN));
    let (start, stream) = (
        memory.as_ptr().addr(),
        Device::cpu().serial_stream().unwrap(),
    );
    let parts: [_; 2] = split(whole(&mut memory)).unwrap().into();
    let owned = parts.each_ref().map(|part| indices(part, start));
    let parts = parts.map(|part| Mutex::new(Some(part)));
    team::run(2, 2, &|_, task| {
        let part = parts[task].lock().unwrap().take().unwrap();
        owned[task].iter().for_each(|&index| writes.bump(index));
        stream
            .upload_into(&vec![task as f32 + 1.0; owned[task].len()], part)
            .unwrap();
    });
    assert_eq!(writes.values(), [1; LEN]);
    let writer = |index| if owned[0].contains(&index) { 1.0 } else { 2.0 };
    assert_eq!(memory, std::array::from_fn(writer));
}

#[test]
fn matrices_rows_and_columns_can_go_to_different_threads() {
    model(2, || write_in_parallel(|batch| batch.split_at(1)));
    model(2, || {
        write_in_parallel(|batch| batch.reversed().split_at_row(2))
    });
    model(2, || write_in_parallel(|batch| batch.t().split_at_col(1)));
}

#[test]
#[should_panic(expected = "Causality violation")]
fn the_model_sees_two_threads_write_one_element() {
    loom::model(|| {
        let writes = std::sync::Arc::new(Counters::new(1));
        let other = std::sync::Arc::clone(&writes);
        let thread = loom::thread::spawn(move || other.bump(0));
        writes.bump(0);
        thread.join().unwrap();
    });
}
