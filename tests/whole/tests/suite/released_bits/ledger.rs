//! Inputs that never change, and a running hash of each operation's results.
//!
//! No number here comes from the test kit or the oracle, so that no change to them can move a hash.

use std::collections::BTreeMap;

use glass_l1::{Buffer, Result, Scalar, Stream};
use glass_operations::{Contents, Operation, Returned, Slot};
use glass_test_data::TestScalar;

/// What the inputs are like.
#[derive(Clone, Copy, PartialEq)]
pub enum Flavour {
    /// Full mantissas, of magnitudes up to 8.
    Plain,
    /// So small that products are subnormal.
    Tiny,
    /// So large that sums of squares overflow.
    Vast,
    /// Plain, with many zeros of both signs and equal magnitudes, and a few infinities and NaNs.
    Special,
}

impl Flavour {
    pub const ALL: [Self; 4] = [Self::Plain, Self::Tiny, Self::Vast, Self::Special];
}

pub struct Ledger<'s> {
    pub stream: &'s Stream,
    pub flavour: Flavour,
    pub hashes: BTreeMap<&'static str, u64>,
}

impl Ledger<'_> {
    /// The first `len` of one of many fixed sequences.
    pub fn values<T: Scalar>(&self, sequence: usize, len: usize) -> Vec<T> {
        let number = |x: f64| T::from(x).unwrap();
        let mut state = (sequence * 1_000_003 + len) as u64;
        let value = |_| {
            state = state
                .wrapping_mul(0x5851_f42d_4c95_7f2d)
                .wrapping_add(0x1405_7b7e_f767_814f);
            let bits = (state ^ (state >> 29)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let plain =
                number((bits as i64 >> 11) as f64 / (1u64 << (49 + (bits >> 32) % 8)) as f64);
            match (self.flavour, (bits >> 40) % 256) {
                (Flavour::Tiny, _) => plain * T::min_positive_value().sqrt() / number(16.0),
                (Flavour::Vast, _) => plain * T::max_value().sqrt(),
                (Flavour::Special, 0) => T::nan(),
                (Flavour::Special, 1) => plain * T::infinity(),
                (Flavour::Special, 2..48) => plain * T::zero(),
                (Flavour::Special, 48..96) => plain.signum() * number(8.0),
                _ => plain,
            }
        };
        (0..len).map(value).collect()
    }

    /// FNV-1a, over each number's eight bytes.
    pub fn numbers(&mut self, operation: &'static str, numbers: impl IntoIterator<Item = u64>) {
        let hash = self
            .hashes
            .entry(operation)
            .or_insert(0xcbf2_9ce4_8422_2325);
        for byte in numbers.into_iter().flat_map(u64::to_le_bytes) {
            *hash = (*hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }

    /// Every NaN counts as the same one.
    pub fn value<T: Scalar>(&mut self, operation: &'static str, value: T) {
        let bits = value.to_f64().filter(|x| !x.is_nan()).map(f64::to_bits);
        self.numbers(operation, [bits.unwrap_or(u64::MAX)]);
    }

    /// All that a row of the table has written or returned.
    pub fn outputs<T: TestScalar>(&mut self, operation: &Operation<T>, contents: &Contents<T>) {
        let name = operation.name;
        for slot in Slot::ALL.into_iter().filter(|&slot| operation.writes(slot)) {
            match slot {
                Slot::Pivots => self.numbers(name, contents.pivots.iter().map(|&row| row.into())),
                Slot::Info => self.numbers(name, contents.info.iter().map(|&status| status.into())),
                Slot::Indices => self.numbers(name, contents.indices.iter().copied()),
                real => (contents.reals[real as usize].iter()).for_each(|&x| self.value(name, x)),
            }
        }
        match contents.value {
            Some(Returned::Number(number)) => self.value(name, number),
            Some(Returned::Position(index)) => self.numbers(name, [index as u64]),
            Some(Returned::Status(index, status)) => {
                self.numbers(name, [index as u64, status.into()])
            }
            None => {}
        }
    }

    pub fn output<T: Scalar>(&mut self, operation: &'static str, buffer: &Buffer<T>) -> Result<()> {
        for value in self.stream.download(buffer)? {
            self.value(operation, value);
        }
        Ok(())
    }
}
