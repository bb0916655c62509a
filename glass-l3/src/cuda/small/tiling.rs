//! How a block's threads divide its products.

use glass_core::param_struct;

use crate::cuda::arguments::{Divisor, WARP};

param_struct! {
    /// As in `ptx/kernels/l3/small/tiles.cuh`.
    #[derive(Debug)]
    pub struct Tiling {
        tile_size: u32,
        across: u32,
        down: Divisor<15>,
        per_product: Divisor<15>,
        m: Divisor<15>,
        n: Divisor<15>,
    }
}

/// The distinct elements of one operand that a warp touches at once: member, row and column.
pub struct Touched {
    elements: [[u32; 3]; WARP],
    count: usize,
}

impl Touched {
    pub fn as_slice(&self) -> &[[u32; 3]] {
        &self.elements[..self.count]
    }

    fn push(&mut self, element: [u32; 3]) {
        self.elements[self.count] = element;
        self.count += 1;
    }
}

impl Tiling {
    /// `wide` members, which share their A, make one product.
    pub fn new(tile_size: usize, [m, n]: [usize; 2], wide: usize) -> Self {
        let (down, across) = (m.div_ceil(tile_size), (n * wide).div_ceil(tile_size));
        Self {
            tile_size: tile_size as u32,
            across: across as u32,
            down: Divisor::new(down),
            per_product: Divisor::new(down * across),
            m: Divisor::new(m),
            n: Divisor::new(n),
        }
    }

    /// What the first warp touches of A, B and C, if a block has `products` products and they are `apart`
    /// members apart. Shared memory serves half a warp at a time in `f64`.
    pub fn touched(&self, products: usize, apart: usize, element_bytes: usize) -> [Touched; 3] {
        let [mut a, mut b, mut c] = [(); 3].map(|()| Touched {
            elements: [[0; 3]; WARP],
            count: 0,
        });
        let (down, n) = (self.down.value, self.n.value);
        let columns =
            (0..products as u32).flat_map(|product| (0..self.across).map(move |y| (product, y)));
        let tiles =
            columns.flat_map(|(product, y)| (0..down).map(move |x| (product * apart as u32, y, x)));
        for (member, y, x) in tiles.take(WARP * 4 / element_bytes) {
            let (own, col) = if y < n {
                (member, y)
            } else {
                (member + y / n, y % n)
            };
            if y == 0 {
                a.push([member, x, 0]);
            }
            if x == 0 {
                b.push([own, 0, col]);
            }
            c.push([own, x, col]);
        }
        [a, b, c]
    }
}
