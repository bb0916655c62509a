//! Vectors on a device, at any offset and stride.

use glass_l1::{Buffer, Stream, VecMut, VecRef};
use glass_testkit::{StoredVector, TestScalar, assert_same_bits, sizes};
use proptest::prelude::*;

/// The elements before a vector's memory, and its stride.
pub type Place = (usize, isize);

pub const PACKED: Place = (0, 1);

/// Mostly contiguous, at every alignment within a cache line.
pub fn places() -> impl Strategy<Value = Place> + Clone {
    let strides = prop::sample::select(vec![-3, -1, 2, 5]);
    prop_oneof![3 => Just(PACKED), 3 => (1..17usize, Just(1)), 2 => (0..4usize, strides)]
}

/// Lengths around the edges of registers, rows of lanes, chunks and a GPU's blocks.
pub fn lengths() -> impl Strategy<Value = usize> + Clone {
    let short = sizes(&[4, 8, 16, 32, 64, 128, 256, 512], 600);
    prop_oneof![2 => short, 1 => sizes(&[2048, 4096, 6144, 16_384, 32_768], 40_000)]
}

pub struct Placed<'s, T> {
    stream: &'s Stream,
    buffer: Buffer<T>,
    place: Place,
    len: usize,
}

impl<'s, T: TestScalar> Placed<'s, T> {
    pub fn new(stream: &'s Stream, values: &[T], place: Place) -> Self {
        let memory = StoredVector::new(values, place.0, place.1).memory;
        let (buffer, len) = (stream.upload(&memory).unwrap(), values.len());
        Self {
            stream,
            buffer,
            place,
            len,
        }
    }

    pub fn view(&self) -> VecRef<'_, T> {
        let memory = self.buffer.slice(self.place.0..).unwrap();
        VecRef::strided(memory, self.len, self.place.1).unwrap()
    }

    pub fn view_mut(&mut self) -> VecMut<'_, T> {
        let memory = self.buffer.slice_mut(self.place.0..).unwrap();
        VecMut::strided(memory, self.len, self.place.1).unwrap()
    }

    /// Checks the elements, and that the memory between them is as it was.
    #[track_caller]
    pub fn assert_holds(&self, values: &[T], what: &str) {
        let expected = StoredVector::new(values, self.place.0, self.place.1).memory;
        let got = self.stream.download(&self.buffer).unwrap();
        assert_same_bits(&got, &expected, format_args!("{what} on {:?}", self.stream));
    }
}
