//! The fundamental types of PTX.

use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Bits,
    Unsigned,
    Signed,
    Float,
    BrainFloat,
    Predicate,
}

const PREFIXES: [(&str, Kind, &[u32]); 5] = [
    ("bf", Kind::BrainFloat, &[16]),
    ("b", Kind::Bits, &[8, 16, 32, 64]),
    ("u", Kind::Unsigned, &[8, 16, 32, 64]),
    ("s", Kind::Signed, &[8, 16, 32, 64]),
    ("f", Kind::Float, &[16, 32, 64]),
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Type {
    pub kind: Kind,
    pub bits: u32,
}

impl Type {
    pub const PRED: Self = Self::new(Kind::Predicate, 1);
    pub const B32: Self = Self::new(Kind::Bits, 32);
    pub const U32: Self = Self::new(Kind::Unsigned, 32);
    pub const S32: Self = Self::new(Kind::Signed, 32);
    pub const U64: Self = Self::new(Kind::Unsigned, 64);
    pub const F32: Self = Self::new(Kind::Float, 32);
    pub const F64: Self = Self::new(Kind::Float, 64);

    pub const fn new(kind: Kind, bits: u32) -> Self {
        Self { kind, bits }
    }

    /// Reads a name without its dot, such as `f32`.
    pub fn parse(name: &str) -> Option<Self> {
        if name == "pred" {
            return Some(Self::PRED);
        }
        PREFIXES.into_iter().find_map(|(prefix, kind, widths)| {
            let bits = name.strip_prefix(prefix)?.parse().ok()?;
            widths.contains(&bits).then_some(Self { kind, bits })
        })
    }

    pub fn size(self) -> usize {
        self.bits.div_ceil(8) as usize
    }

    pub fn is_float(self) -> bool {
        matches!(self.kind, Kind::Float | Kind::BrainFloat)
    }

    pub fn is_signed(self) -> bool {
        self.kind == Kind::Signed
    }

    #[inline(always)]
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    /// The sign bit of a signed integer type, and 0 for the others.
    #[inline(always)]
    fn sign(self) -> u64 {
        u64::from(self.is_signed()) << (self.bits - 1)
    }

    /// A value whose unsigned order is this integer type's order.
    #[inline(always)]
    pub fn order_key(self, value: u64) -> u64 {
        (value & self.mask()) ^ self.sign()
    }

    /// Sign- or zero-extends the low bits of `value`.
    #[inline(always)]
    pub fn extend(self, value: u64) -> u64 {
        self.order_key(value).wrapping_sub(self.sign())
    }

    /// The number that the low bits of `value` stand for.
    pub fn integer(self, value: u64) -> i128 {
        i128::from(self.order_key(value)) - i128::from(self.sign())
    }

    /// The value of this integer type that is nearest to `number`.
    pub fn saturate(self, number: i128) -> u64 {
        let least = -i128::from(self.sign());
        number.clamp(least, least + i128::from(self.mask())) as u64
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match PREFIXES.iter().find(|(_, kind, _)| *kind == self.kind) {
            Some((prefix, ..)) => write!(f, "{prefix}{}", self.bits),
            None => f.write_str("pred"),
        }
    }
}
