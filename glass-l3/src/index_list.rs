//! Which members of three pools each product takes.

use glass_core::backend::{Access, slice_of, vec_with_room};
use glass_core::{Buffer, Result, Stream, error};

const POOLS: [&str; 3] = ["a", "b", "c"];

/// The products of a [`gemm_batched_indexed`](crate::gemm_batched_indexed) call.
///
/// It is checked, grouped by output and uploaded once, so keep it from call to call. It serves any
/// pools that are long enough, of any shape and element type.
#[derive(Debug)]
pub struct IndexList {
    /// The groups of [`Indexed`](crate::batch::Indexed), then its terms.
    table: Buffer<[u32; 2]>,
    group_count: usize,
    /// For each pool, its highest index and the first product that uses it.
    highest: [(usize, usize); 3],
}

impl IndexList {
    /// Product `i` multiplies members `a[i]` and `b[i]` of their pools into member `c[i]`. Any
    /// index may repeat.
    ///
    /// # Errors
    /// [`Shape`](crate::Error::Shape) if the lengths differ; [`Overflow`](crate::Error::Overflow) if
    /// an index or the length is above `u32::MAX`; [`OutOfMemory`](crate::Error::OutOfMemory) if
    /// there is no room for its table; [`Driver`](crate::Error::Driver) from the upload.
    pub fn new(stream: &Stream, a: &[usize], b: &[usize], c: &[usize]) -> Result<Self> {
        let count = c.len();
        if a.len() != count || b.len() != count {
            let (a, b) = (a.len(), b.len());
            return Err(error!(
                Shape,
                "index list: a has {a} indices, b has {b} and c has {count}"
            ));
        }
        let limit = u32::MAX as usize;
        if count > limit {
            return Err(error!(
                Overflow,
                "index list: {count} products are more than the {limit} that it can hold"
            ));
        }
        let highest = [a, b, c].map(|indices| {
            let uses = indices.iter().copied().zip(0..count).rev();
            uses.max_by_key(|&(index, _)| index).unwrap_or_default()
        });
        for (pool, (index, product)) in POOLS.into_iter().zip(highest) {
            if index > limit {
                return Err(error!(
                    Overflow,
                    "index list: product {product} takes {pool}[{index}], but indices stop at {limit}"
                ));
            }
        }

        // Sorted by output and then by place in the list. A stable sort would allocate, and could abort.
        let mut order = vec_with_room(count)?;
        order.extend(
            (0..)
                .zip(c)
                .map(|(product, &output): (u64, _)| (output as u64) << 32 | product),
        );
        order.sort_unstable();
        let groups = || order.chunk_by(|left, right| left >> 32 == right >> 32);
        let group_count = groups().count();
        let mut table = vec_with_room(group_count + 1 + count)?;
        let mut start = 0;
        for group in groups() {
            table.push([(group[0] >> 32) as u32, start]);
            start += group.len() as u32;
        }
        table.push([0, start]);
        let products = order.into_iter().map(|key| key as u32 as usize);
        table.extend(products.map(|i| [a[i] as u32, b[i] as u32]));
        Ok(Self {
            table: stream.upload(&table)?,
            group_count,
            highest,
        })
    }

    /// The number of products.
    pub fn count(&self) -> usize {
        self.table.len() - self.group_count - 1
    }

    /// Refuses pools, of these lengths, that lack a member which the list names.
    #[inline]
    pub(crate) fn check_bounds(&self, operation: &str, lengths: [usize; 3]) -> Result<()> {
        for ((pool, length), (index, product)) in POOLS.into_iter().zip(lengths).zip(self.highest) {
            if index >= length && self.group_count > 0 {
                return Err(error!(
                    OutOfBounds,
                    "{operation}: product {product} takes {pool}[{index}] but {pool} has {length} matrices"
                ));
            }
        }
        Ok(())
    }

    /// The shortest pools that a list with any product can take.
    #[inline]
    pub(crate) fn lengths(&self) -> [usize; 3] {
        self.highest.map(|(index, _)| index.saturating_add(1))
    }

    #[inline]
    pub(crate) fn access(&self) -> Access<'_> {
        slice_of(&self.table).access()
    }

    #[inline]
    pub(crate) fn group_count(&self) -> usize {
        self.group_count
    }

    /// The addresses of the groups and of the terms, in the device's memory.
    #[inline]
    pub(crate) fn tables(&self) -> [*const [u32; 2]; 2] {
        let groups = slice_of(&self.table).raw().ptr.cast_const();
        [groups, groups.wrapping_add(self.group_count + 1)]
    }
}
