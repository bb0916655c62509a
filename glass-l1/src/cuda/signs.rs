//! Sign masks, which let one kernel serve `sum` and `asum`, or `min`, `max` and `iamax`.

use glass_core::param_struct;

use crate::kinds::End;

param_struct! {
    /// Masks that a kernel applies to each element's sign bit. Mirrors `Signs` in `signs.cuh`.
    pub struct Signs {
        cleared: u32,
        flipped: u32,
    }
}

impl Signs {
    pub const KEPT: Self = Self {
        cleared: 0,
        flipped: 0,
    };
    pub const CLEARED: Self = Self {
        cleared: 1 << 31,
        flipped: 0,
    };

    /// The masks with which a search for the maximum finds `end`.
    pub fn towards(end: End) -> Self {
        Self {
            cleared: 0,
            flipped: u32::from(end == End::Least) << 31,
        }
    }
}
