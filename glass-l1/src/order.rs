//! The constants of the order of operations. Changing one changes results, so they are frozen.

/// The elements in a chunk.
pub const CHUNK: usize = 2048;

/// The bytes across all of a chunk's lanes (its independent accumulators): 64 lanes in `f32`, and
/// 32 in `f64`.
pub const LANE_BYTES: usize = 256;

/// When and by how much `nrm2` rescales the elements.
pub trait Rescaling {
    /// A sum of squares below this may have lost digits to underflow.
    const LEAST_SQUARES: Self;
    /// What a tiny vector is multiplied by, and a huge one divided by.
    const FACTOR: Self;
}

impl Rescaling for f32 {
    const LEAST_SQUARES: f32 = f32::from_bits((127 - 80) << 23);
    const FACTOR: f32 = f32::from_bits((127 + 90) << 23);
}

impl Rescaling for f64 {
    const LEAST_SQUARES: f64 = f64::from_bits((1023 - 900) << 52);
    const FACTOR: f64 = f64::from_bits((1023 + 600) << 52);
}
