//! A copy on the host of all that a call can change.

use glass_l3::Stream;
use glass_test_data::{TestScalar, assert_same_bits};

use crate::{Operands, Returned};

/// The whole memory of each of the [`Operands`], gaps included.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the names are those in `Operands`")]
pub struct Contents<T> {
    pub reals: [Vec<T>; 3],
    pub pivots: Vec<u32>,
    pub info: Vec<u32>,
    pub indices: Vec<u64>,
    pub value: Option<Returned>,
}

impl<T: TestScalar> Operands<T> {
    /// Downloads everything.
    pub fn contents(&self, stream: &Stream) -> Contents<T> {
        Contents {
            reals: (self.reals()).map(|each| stream.download(&each.buffer).unwrap()),
            pivots: stream.download(&self.pivots.buffer).unwrap(),
            info: stream.download(&self.info.buffer).unwrap(),
            indices: stream.download(&self.indices.buffer).unwrap(),
            value: self.value,
        }
    }

    /// Uploads it again.
    pub fn restore(&mut self, stream: &Stream, contents: &Contents<T>) {
        for (stored, memory) in self.reals_mut().into_iter().zip(&contents.reals) {
            stream.upload_into(memory, &mut stored.buffer).unwrap();
        }
        (stream.upload_into(&contents.pivots, &mut self.pivots.buffer)).unwrap();
        (stream.upload_into(&contents.info, &mut self.info.buffer)).unwrap();
        (stream.upload_into(&contents.indices, &mut self.indices.buffer)).unwrap();
        self.value = contents.value;
    }
}

impl<T: TestScalar> Contents<T> {
    /// Fails at the first element whose bits differ.
    #[track_caller]
    pub fn assert_same(&self, expected: &Self, what: &str) {
        for (got, expected) in self.reals.iter().zip(&expected.reals) {
            assert_same_bits(got, expected, what);
        }
        match (self.value, expected.value) {
            (Some(Returned::Number(got)), Some(Returned::Number(expected))) => {
                assert_same_bits(&[got], &[expected], what)
            }
            (got, expected) => assert_eq!(got, expected, "{what}"),
        }
        assert_eq!(self.pivots, expected.pivots, "{what}");
        assert_eq!(self.info, expected.info, "{what}");
        assert_eq!(self.indices, expected.indices, "{what}");
    }
}
