//! The cost model's coefficients: what the parts of each kind of kernel cost, in microseconds of one SM.
//!
//! They only rank plans, so they leave out the launch itself. `glass-bench tune --fit` fits them to a GPU,
//! and `docs/tuning.md` has the method.

mod fitted;

use std::fmt;

use glass_core::backend::Kernel;

pub use fitted::FITTED;

/// The time of a launch that is bound by the instructions that it issues, by its blocks' latency, or
/// by memory. Bounds that are close do not overlap fully.
pub fn overlapped(bounds: [f32; 3]) -> f32 {
    let powers = bounds.map(|time| (time * time) * (time * time));
    powers.iter().sum::<f32>().sqrt().sqrt()
}

/// A struct of coefficients that can be visited one by one.
macro_rules! coefficients {
    (pub struct $name:ident { $($(#[$doc:meta])* pub $field:ident: f32,)+ }) => {
        #[derive(Clone, Copy, Debug)]
        pub struct $name {
            $($(#[$doc])* pub $field: f32,)+
        }

        impl $name {
            fn coefficients(&mut self) -> impl Iterator<Item = &mut f32> {
                [$(&mut self.$field),+].into_iter()
            }
        }
    };
}

coefficients! {
    pub struct Direct {
        /// The latency of a thread, of each of its terms, and of looking up a list.
        pub start: f32,
        pub term: f32,
        pub list: f32,
        /// What each element of C adds, each of its terms, and each element of an A that is not shared.
        pub element: f32,
        pub element_term: f32,
        pub a_element: f32,
        /// Each byte to or from global memory.
        pub byte: f32,
    }
}

coefficients! {
    pub struct Small {
        /// A warp's tiles: each, each of their elements, each multiply-add and each pair of loads.
        pub tile: f32,
        pub tile_element: f32,
        pub multiply: f32,
        pub load: f32,
        /// A warp's copies: their set-up, each element, and what a list adds to each.
        pub warp: f32,
        pub copy: f32,
        pub listed_copy: f32,
        /// A block's latency: its own, each round of looking up a list, and as a multiple of the time that a warp issues for.
        pub start: f32,
        pub list: f32,
        pub wait: f32,
        /// Each byte to or from global memory.
        pub byte: f32,
        /// Each extra pass over shared memory's banks, and each for an A that is row-major.
        pub conflict: f32,
        pub row_conflict: f32,
    }
}

coefficients! {
    pub struct Tiled {
        /// Each byte to or from global memory.
        pub byte: f32,
        /// Split-k: the second launch, each panel, and each byte of scratch.
        pub split: f32,
        pub split_panel: f32,
        pub split_byte: f32,
        /// The share of an SM's idle warp schedulers that is lost, when its warps are not a multiple of four.
        pub scheduler: f32,
    }
}

coefficients! {
    pub struct Tile {
        /// Multiply-adds in a microsecond, and what a panel's start and end add.
        pub rate: f32,
        pub panel: f32,
        /// A lone block's latency for each step of `k`, and for each panel.
        pub lone_step: f32,
        pub lone_panel: f32,
        /// The share by which a step is longer if neither operand can be copied in vectors.
        pub by_elements: f32,
        /// The chance that an SM takes a full wave of blocks at the end, where an even share would be less.
        pub last_wave: f32,
    }
}

/// Every coefficient. Each pair is for `f32` and `f64`. It prints as the source of `fitted.rs`.
#[derive(Clone, Debug)]
pub struct Speeds {
    pub(super) direct: [Direct; 2],
    pub(super) direct_warps: [Direct; 2],
    pub(super) small: [Small; 2],
    pub(super) tiled: [Tiled; 2],
    /// Each after the start of its kernels' symbols, and its element size.
    pub(super) tiles: [(&'static str, usize, Tile); 33],
}

impl Speeds {
    /// Those that the library was built with.
    pub fn built_in() -> Self {
        FITTED.clone()
    }

    /// All of them, in a fixed order. Each must stay above zero.
    pub fn coefficients(&mut self) -> impl Iterator<Item = &mut f32> {
        let direct = self.direct.iter_mut().chain(&mut self.direct_warps);
        (direct.flat_map(Direct::coefficients))
            .chain(self.small.iter_mut().flat_map(Small::coefficients))
            .chain(self.tiled.iter_mut().flat_map(Tiled::coefficients))
            .chain(self.tiles.iter_mut().flat_map(|row| row.2.coefficients()))
    }

    /// The row of `tiles` for a kernel.
    pub(super) fn tile_row(&self, kernel: &Kernel, element_bytes: usize) -> Option<usize> {
        self.tiles.iter().position(|&(start, bytes, _)| {
            let rest = kernel.symbol.strip_prefix(start);
            bytes == element_bytes && rest.is_some_and(|rest| rest.starts_with('_'))
        })
    }
}

impl fmt::Display for Speeds {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn field(
            out: &mut fmt::Formatter<'_>,
            name: &str,
            rows: &[impl fmt::Debug],
        ) -> fmt::Result {
            writeln!(out, "    {name}: [")?;
            rows.iter()
                .try_for_each(|row| writeln!(out, "        {row:?},"))?;
            writeln!(out, "    ],")
        }
        writeln!(out, "use super::{{Direct, Small, Speeds, Tile, Tiled}};\n")?;
        writeln!(
            out,
            "#[rustfmt::skip]\n#[allow(clippy::approx_constant, reason = \"the values are measured\")]"
        )?;
        writeln!(out, "pub static FITTED: Speeds = Speeds {{")?;
        field(out, "direct", &self.direct)?;
        field(out, "direct_warps", &self.direct_warps)?;
        field(out, "small", &self.small)?;
        field(out, "tiled", &self.tiled)?;
        field(out, "tiles", &self.tiles)?;
        writeln!(out, "}};")
    }
}
