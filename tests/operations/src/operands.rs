//! The arguments of any call.

use glass_l3::{Buffer, IndexList, Stream, Triangle};
use glass_test_data::{Rng, TestScalar};

use crate::{Arrangement, Operation, Sizes, Slot, Stored};

/// The arguments that are passed by value.
#[derive(Clone, Copy, Debug)]
pub struct Arguments<T> {
    /// Also the value that `fill` stores.
    pub alpha: T,
    /// A product's factor for its output.
    pub beta: T,
    /// Those of `clamp`.
    pub limits: [T; 2],
    /// That of `trsm_batched`.
    pub triangle: Triangle,
}

/// Which members of three pools to multiply.
pub struct IndexedProducts {
    /// Into `a`, `b` and `c`.
    pub indices: [Vec<usize>; 3],
    /// The same, on the device.
    pub list: IndexList,
}

/// More than any one call takes. The operands that it does not use are empty.
pub struct Operands<T> {
    /// Those that are not in memory.
    pub arguments: Arguments<T>,
    /// Usually the first input,
    pub x: Stored<T>,
    /// the second input,
    pub y: Stored<T>,
    /// and the output.
    pub z: Stored<T>,
    /// An LU factorisation's row swaps.
    pub pivots: Stored<u32>,
    /// A solver's statuses.
    pub info: Stored<u32>,
    /// The positions of extremes.
    pub indices: Stored<u64>,
    /// For pools, two lists: one of twice as many products as members, and its first third, which
    /// leaves many outputs alone.
    pub products: Vec<IndexedProducts>,
    /// The stream on which to build the list of addresses for `x`, `y` or `z`, if not the call's.
    pub list_streams: [Option<Stream>; 3],
    /// What a call that waits has returned.
    pub value: Option<Returned>,
}

/// The result of a call that waits for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Returned {
    /// A sum, a norm or an extreme.
    Number(f64),
    /// Where an extreme is.
    Position(usize),
    /// The position and the value of a status.
    Status(usize, u32),
}

/// What integer outputs hold before a call.
const UNWRITTEN: u8 = 77;

impl IndexedProducts {
    /// Uploads the list.
    pub fn new(stream: &Stream, indices: [Vec<usize>; 3]) -> Self {
        let list = IndexList::new(stream, &indices[0], &indices[1], &indices[2]).unwrap();
        Self { indices, list }
    }
}

impl<T: TestScalar> Operands<T> {
    /// Uploads `x`, `y` and `z`, and makes the rest as [`new`](Self::new) does.
    pub fn upload(
        stream: &Stream,
        operation: &Operation<T>,
        sizes: Sizes,
        arrangements: [Arrangement; 3],
        memories: &[Vec<T>; 3],
    ) -> Self {
        let buffers = (memories.each_ref()).map(|memory| stream.upload(memory).unwrap());
        Self::new(stream, operation, sizes, arrangements, buffers)
    }

    /// Takes `x`, `y` and `z`, and makes valid integer operands for a call of these sizes.
    pub fn new(
        stream: &Stream,
        operation: &Operation<T>,
        sizes: Sizes,
        arrangements: [Arrangement; 3],
        [x, y, z]: [Buffer<T>; 3],
    ) -> Self {
        // Sizes too large to allocate get too few, which is one more error for a call to report.
        let capped = |len: usize| if len > 1 << 20 { 9 } else { len };
        let len = |slot| capped(operation.counts_of(slot, sizes)[0]);
        let rows = sizes[0];
        let pivots = (0..len(Slot::Pivots)).map(|i| (rows - 1).min(i % rows + i % 3) as u32);
        let mut statuses = vec![UNWRITTEN.into(); len(Slot::Info)];
        if !operation.writes(Slot::Info) {
            statuses[..len(Slot::Info) * 2 / 3].fill(0);
        }
        let mut products = Vec::new();
        if operation.takes_pools() {
            let (members, mut rng) = (capped(sizes[3].saturating_mul(sizes[4])), Rng(1));
            let all =
                [(); 3].map(|()| Vec::from_iter((0..2 * members).map(|_| rng.below(members))));
            let third = all.each_ref().map(|each| each[..each.len() / 3].to_vec());
            products.extend([all, third].map(|indices| IndexedProducts::new(stream, indices)));
        }
        let stored = |buffer, slot: usize| Stored {
            buffer,
            start: 0,
            arrangement: arrangements[slot],
        };
        Self {
            arguments: Arguments {
                alpha: T::of(0.7),
                beta: T::one(),
                limits: [-0.5, 0.5].map(T::of),
                triangle: Triangle::Upper,
            },
            x: stored(x, 0),
            y: stored(y, 1),
            z: stored(z, 2),
            pivots: Stored::contiguous(stream, &Vec::from_iter(pivots)),
            info: Stored::contiguous(stream, &statuses),
            indices: Stored::contiguous(stream, &vec![UNWRITTEN.into(); len(Slot::Indices)]),
            products,
            list_streams: [None, None, None],
            value: None,
        }
    }

    /// Packs every operand for another call, in the buffers that they have.
    pub fn reshape(&mut self, operation: &Operation<T>, sizes: Sizes) {
        for slot in Slot::ALL {
            *self.arrangement_mut(slot) = Arrangement::packed(operation.counts_of(slot, sizes));
        }
    }

    /// `x`, `y` and `z`.
    pub fn reals(&self) -> [&Stored<T>; 3] {
        [&self.x, &self.y, &self.z]
    }

    /// The same, to change.
    pub fn reals_mut(&mut self) -> [&mut Stored<T>; 3] {
        [&mut self.x, &mut self.y, &mut self.z]
    }

    /// The shape and strides of any slot, to change.
    pub fn arrangement_mut(&mut self, slot: Slot) -> &mut Arrangement {
        match slot {
            Slot::X => &mut self.x.arrangement,
            Slot::Y => &mut self.y.arrangement,
            Slot::Z => &mut self.z.arrangement,
            Slot::Pivots => &mut self.pivots.arrangement,
            Slot::Info => &mut self.info.arrangement,
            Slot::Indices => &mut self.indices.arrangement,
        }
    }
}
