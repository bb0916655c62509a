//! The tile kernels, and which of them a GPU uses.

use std::sync::{LazyLock, Once};

use glass_core::Result;
use glass_core::backend::{Gpu, Kernel};
use glass_ptx::catalogue::l3::{
    baseline, baseline_update, pipelined, pipelined_update, tensor, tensor_test, tensor_update,
    thin,
};

use crate::cuda::speeds::FITTED;

/// The architectures whose tensor cores are quicker in `f64` than their multiply-adds.
const FAST_TENSOR_CORES: [u32; 3] = [80, 90, 100];

type Family = LazyLock<Vec<Tile>>;
static BASELINE: Family = LazyLock::new(|| Tile::all(baseline::ALL));
static PIPELINED: Family = LazyLock::new(|| Tile::all(pipelined::ALL));
static TENSOR: Family = LazyLock::new(|| Tile::all(tensor::ALL));
static THIN: Family = LazyLock::new(|| Tile::all(thin::ALL));

/// A way to copy an operand, as in `ptx/kernels/l3/pipelined.cu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TileLoader {
    Vectors,
    Transposed,
    Any,
}

/// One size of tile in one type.
#[derive(Debug)]
pub struct Tile {
    /// As in tuning tables, such as `128x64`.
    pub name: &'static str,
    pub shape: [usize; 2],
    /// Its place in [`Speeds::tiles`](crate::cuda::speeds::Speeds).
    pub speed_row: usize,
    element_bytes: usize,
    /// Each with the loaders of A and B that it needs.
    kernels: Vec<(&'static Kernel, [TileLoader; 2])>,
}

impl Tile {
    /// A symbol is a family, a size, the loaders if it has a choice of them, and a type.
    fn all(kernels: &[&'static Kernel]) -> Vec<Self> {
        let word = |kernel: &Kernel, place| kernel.symbol.split('_').nth(place);
        let loader = |kernel, place| match word(kernel, place) {
            Some("vector") => TileLoader::Vectors,
            Some("transposed") => TileLoader::Transposed,
            _ => TileLoader::Any,
        };
        let bytes = |kernel: &Kernel| if kernel.symbol.ends_with("f32") { 4 } else { 8 };
        let sizes = kernels.chunk_by(|a, b| a.tile == b.tile && bytes(a) == bytes(b));
        let tile = |size: &[&'static Kernel]| {
            let with_loaders = |&kernel| (kernel, [loader(kernel, 2), loader(kernel, 3)]);
            Some(Self {
                name: word(size[0], 1)?,
                shape: size[0].tile.map(|size| size as usize),
                speed_row: FITTED.tile_row(size[0], bytes(size[0]))?,
                element_bytes: bytes(size[0]),
                kernels: size.iter().map(with_loaders).collect(),
            })
        };
        sizes.filter_map(tile).collect()
    }

    pub fn kernels(&self) -> impl Iterator<Item = &'static Kernel> {
        self.kernels.iter().map(|&(kernel, _)| kernel)
    }

    /// Whether it is for a few columns. Such a kernel takes a C of either layout.
    pub fn is_thin(&self) -> bool {
        self.shape[1] <= 4
    }

    /// The first kernel that takes an A and a B whose best loaders are these.
    pub fn kernel_for(&self, [a, b]: [TileLoader; 2]) -> Option<&'static Kernel> {
        let suits = |needed, best| needed == best || needed == TileLoader::Any;
        let mut kernels = self.kernels.iter();
        let found = kernels.find(|(_, needed)| suits(needed[0], a) && suits(needed[1], b));
        found.map(|&(kernel, _)| kernel)
    }
}

/// Builds the tables, if there is room, so that [`tiles`] need not allocate.
#[inline]
pub fn prepare_tiles() -> Result<()> {
    static BUILT: Once = Once::new();
    if !BUILT.is_completed() {
        for family in [&BASELINE, &PIPELINED, &TENSOR, &THIN] {
            LazyLock::force(family);
        }
        BUILT.call_once(|| {});
    }
    Ok(())
}

/// The tiles for elements of this size. The first call in `f64` may test the tensor cores.
pub fn tiles(gpu: &Gpu, element_bytes: usize) -> impl Iterator<Item = &'static Tile> {
    let square = match element_bytes {
        4 if gpu.runs(pipelined::ALL[0]) => &PIPELINED,
        8 if has_exact_tensor_cores(gpu) => &TENSOR,
        _ => &BASELINE,
    };
    let fits = |kernel: &Kernel| gpu.runs(kernel) && kernel.shared_bytes <= gpu.shared_limit();
    let all = square.iter().chain(THIN.iter());
    all.filter(move |tile| tile.element_bytes == element_bytes && tile.kernels().all(fits))
}

/// The kernels for the solvers' trailing update: one with a large tile, and one with a small tile.
pub fn update_kernels(gpu: &Gpu, element_bytes: usize) -> [&'static Kernel; 2] {
    use {pipelined_update::*, tensor_update::*};
    match element_bytes {
        4 if gpu.runs(&PIPELINED_UPDATE_64_F32) => {
            [&PIPELINED_UPDATE_64_F32, &PIPELINED_UPDATE_32_F32]
        }
        4 => [&baseline_update::BASELINE_UPDATE_F32; 2],
        _ if has_exact_tensor_cores(gpu) => [&TENSOR_UPDATE_64_F64, &TENSOR_UPDATE_32_F64],
        _ => [&baseline_update::BASELINE_UPDATE_F64; 2],
    }
}

/// A test that cannot run leaves the plain kernels, whose launch reports any fault of the driver's.
fn has_exact_tensor_cores(gpu: &Gpu) -> bool {
    let test = &tensor_test::TENSOR_TEST_F64;
    // SAFETY: the kernel writes its verdict and nothing else.
    let passes = || unsafe { gpu.self_test(test) }.unwrap_or(false);
    FAST_TENSOR_CORES.contains(&gpu.architecture()) && gpu.runs(test) && passes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tile_kernel_has_a_speed() {
        for kernels in [baseline::ALL, pipelined::ALL, tensor::ALL, thin::ALL] {
            let tiles = Tile::all(kernels);
            assert_eq!(tiles.iter().flat_map(Tile::kernels).count(), kernels.len());
        }
    }
}
