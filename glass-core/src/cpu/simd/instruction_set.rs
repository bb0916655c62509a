//! Finding out which instruction sets the CPU has, and choosing one.

use crate::environment::setting;
use crate::{Result, error};

/// The instruction sets, on any target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Portable code on arrays of 16 bytes.
    Scalar,
    /// AVX2 with FMA.
    Avx2,
    /// AVX-512 as on Ice Lake and Zen 4.
    Avx512,
    /// Arm's 128-bit vectors.
    Neon,
}

/// An instruction set that this CPU supports, holding the proof.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the variants are those of `Kind`")]
pub enum InstructionSet {
    Scalar(fearless_simd::Fallback),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
}

const NAMES: [&str; 4] = ["scalar", "avx2", "avx512", "neon"];

impl InstructionSet {
    /// Every instruction set that this CPU has, narrowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let all = [
            Some(Self::scalar()),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::new().as_avx2().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::new().as_avx512().map(Self::Avx512),
            #[cfg(target_arch = "aarch64")]
            fearless_simd::Level::new().as_neon().map(Self::Neon),
        ];
        all.into_iter().flatten()
    }

    /// Which instruction set this is.
    #[inline]
    pub fn kind(self) -> Kind {
        match self {
            Self::Scalar(_) => Kind::Scalar,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => Kind::Avx2,
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => Kind::Avx512,
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => Kind::Neon,
        }
    }

    /// The name that `GLASS_SIMD` uses.
    pub fn name(self) -> &'static str {
        NAMES[self.kind() as usize]
    }

    fn scalar() -> Self {
        Self::Scalar(fearless_simd::Fallback::new())
    }

    pub(crate) fn from_environment() -> Result<Self> {
        let Some(wanted) = setting("GLASS_SIMD") else {
            return Ok(Self::available().last().unwrap_or(Self::scalar()));
        };
        let is_wanted = |name: &str| name.eq_ignore_ascii_case(&wanted);
        Self::available()
            .find(|isa| is_wanted(isa.name()))
            .ok_or_else(|| {
                let (problem, choices) = match NAMES.into_iter().any(is_wanted) {
                    true => (
                        "this CPU lacks",
                        Self::available().map(Self::name).collect(),
                    ),
                    false => ("is unknown", NAMES.to_vec()),
                };
                let choices = choices.join(", ");
                error!(
                    Config,
                    "GLASS_SIMD is `{wanted}`, which {problem}: use one of {choices}"
                )
            })
    }
}
