//! The words of a case's name, and the element types that two of them stand for.

use std::fmt;

use crate::vendors::CublasElement;

/// `f32` or `f64`.
pub trait Element: CublasElement + glass_peers::Real + glass_cpu_ref::Real {}

impl Element for f32 {}
impl Element for f64 {}

/// The element type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Precision {
    F32,
    F64,
}

const PRECISIONS: [(&str, Precision); 2] = [("f32", Precision::F32), ("f64", Precision::F64)];

impl Precision {
    /// Both.
    pub const ALL: [Self; 2] = [Self::F32, Self::F64];

    pub(crate) fn parse(word: &str) -> Option<Self> {
        meaning_of(&PRECISIONS, word)
    }

    /// The size of one element.
    pub fn bytes(self) -> usize {
        match self {
            Self::F32 => 4,
            Self::F64 => 8,
        }
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(word_for(&PRECISIONS, *self))
    }
}

/// Calls a generic function for the type that a [`Precision`] names.
macro_rules! for_type {
    ($precision:expr, $function:ident($($argument:expr),*)) => {
        match $precision {
            $crate::suite::Precision::F32 => $function::<f32>($($argument),*),
            $crate::suite::Precision::F64 => $function::<f64>($($argument),*),
        }
    };
}
pub(crate) use for_type;

pub(crate) fn word_for<V: PartialEq>(table: &[(&'static str, V)], value: V) -> &'static str {
    let entry = table.iter().find(|entry| entry.1 == value);
    entry
        .expect("each table lists every value that is looked up")
        .0
}

pub(crate) fn meaning_of<V: Copy>(table: &[(&str, V)], word: &str) -> Option<V> {
    table
        .iter()
        .find(|entry| entry.0 == word)
        .map(|entry| entry.1)
}

/// The numbers of a word such as `4x4x4`, none of which is 0.
pub(crate) fn sizes<const N: usize>(word: &str) -> Option<[usize; N]> {
    let size = |part: &str| {
        part.parse()
            .ok()
            .filter(|&size| size > 0 && !part.starts_with('+'))
    };
    word.split('x')
        .map(size)
        .collect::<Option<Vec<_>>>()?
        .try_into()
        .ok()
}
