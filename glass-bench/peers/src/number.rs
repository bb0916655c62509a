//! What a peer needs of its element type.

/// `f32` or `f64`. It is apart from [`Real`](crate::Real), whose methods call every peer.
pub(crate) trait Number: Copy + Send + Sync + From<f32> + Into<f64> + 'static {
    /// The letter that starts BLAS names for this type.
    const LETTER: char;
}

impl Number for f32 {
    const LETTER: char = 's';
}

impl Number for f64 {
    const LETTER: char = 'd';
}
