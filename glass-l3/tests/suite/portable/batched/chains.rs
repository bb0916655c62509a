//! Prefixes and suffixes have the bits of one product after another.

use glass_cpu_ref::ordered;
use glass_l3::{BatchMut, BatchRef, Layout, Stream, chain_prefixes, chain_suffixes};
use glass_testkit::{
    Rng, TestScalar, Values, assert_same_bits, check, cpu_streams, in_pool, sizes, streams, values,
};
use proptest::prelude::*;

use super::sweeps::{PACKED, PADDED, PADDED_ROWS, ROWS};
use crate::pool::{Nesting, Pool, Spacing, Uploaded, spacings};

#[derive(Clone, Copy, Debug)]
struct Chains {
    size: usize,
    counts: [usize; 2],
    /// Of the links, then of the outputs.
    operands: [(Nesting, Spacing); 2],
    values: (Values, u64),
    from_end: bool,
    /// As in a product's recipe.
    in_vecs: bool,
}

impl Chains {
    fn assert_on<T: TestScalar>(self, streams: &[Stream]) {
        let mut axes = self.operands.map(|(nesting, _)| nesting.over(self.counts));
        if axes.iter().all(|axes| axes.counts != self.counts) {
            // Two plain batches would be one chain.
            axes[0] = Nesting::InOrder.over(self.counts);
        }
        let ((values, seed), shape) = (self.values, [self.size; 2]);
        let mut rng = Rng(seed);
        let [links, out] = [0, 1].map(|i| {
            Pool::<T>::random(&mut rng, values, shape, axes[i].span(), self.operands[i].1)
        });

        let mut expected = out.clone();
        let mut places: Vec<_> = axes[0].members().zip(axes[1].members()).collect();
        if self.from_end {
            places.reverse();
        }
        for chain in places.chunks(self.counts[1].max(1)) {
            let mut so_far = None;
            for &(link, output) in chain {
                let link = &links.members[link];
                let product = match (&so_far, self.from_end) {
                    (None, _) => Ok(link.clone()),
                    (Some(left), false) => ordered::gemm(T::of(1.0), left, link, T::of(0.0), link),
                    (Some(right), true) => ordered::gemm(T::of(1.0), link, right, T::of(0.0), link),
                };
                expected.members[output] = so_far.insert(product.unwrap()).clone();
            }
        }

        let operation = if self.from_end {
            chain_suffixes
        } else {
            chain_prefixes
        };
        let (stored, expected) = ([links.stored(), out.stored()], expected.stored());
        for stream in streams {
            let home = (!self.in_vecs).then_some(stream);
            let [links, mut out] = stored.each_ref().map(|stored| Uploaded::new(stored, home));
            operation(stream, links.batch(axes[0]), out.batch_mut(axes[1])).unwrap();
            out.assert_holds(stream, &expected, format_args!("{self:?}"));
        }
    }
}

#[test]
fn chains_match_the_oracle() {
    let size = prop_oneof![3 => 0..=9usize, 1 => sizes(&[16, 32], 33)];
    let operands = (
        (Nesting::inputs(), spacings()),
        (Nesting::outputs(), spacings()),
    );
    let draws = (
        size,
        sizes(&[16], 40),
        0..9usize,
        operands,
        values(),
        any::<[bool; 2]>(),
    );
    check(
        200,
        draws,
        |(size, chains, links, operands, values, [from_end, double])| {
            let counts = [chains.min(20_000 / size.pow(3).max(1) + 1), links];
            let operands = operands.into();
            let chains = Chains {
                size,
                counts,
                operands,
                values,
                from_end,
                in_vecs: false,
            };
            match double {
                false => chains.assert_on::<f32>(&streams()),
                true => chains.assert_on::<f64>(&streams()),
            }
        },
    );
}

#[test]
fn chains_too_long_or_too_large_for_a_block_match_the_oracle() {
    for (size, counts) in [(4, [2, 250]), (24, [2, 7]), (37, [2, 3])] {
        for from_end in [false, true] {
            let chains = Chains {
                size,
                counts,
                operands: [(Nesting::InOrder, Spacing::default()); 2],
                values: (Values::Uniform, 3),
                from_end,
                in_vecs: false,
            };
            chains.assert_on::<f32>(&streams());
            chains.assert_on::<f64>(&streams());
        }
    }
}

#[test]
fn chains_match_the_oracle_across_blocks_and_threads() {
    let shapes = [
        (1, [5, 4]),
        (3, [9, 1]),
        (4, [1, 40]),
        (4, [701, 7]),
        (6, [45, 5]),
        (19, [11, 3]),
    ];
    let placements = [
        [PACKED; 2],
        [ROWS; 2],
        [PADDED_ROWS, PADDED],
        [PACKED, ROWS],
    ];
    let operands = placements
        .map(|pair| pair.map(|placement| (Nesting::InOrder, Spacing { placement, gap: 0 })));
    in_pool(3, || {
        for ((size, counts), operands) in shapes
            .into_iter()
            .flat_map(|shape| operands.map(|operands| (shape, operands)))
        {
            for from_end in [false, true] {
                let chains = Chains {
                    size,
                    counts,
                    operands,
                    values: (Values::Uniform, size as u64),
                    from_end,
                    in_vecs: true,
                };
                chains.assert_on::<f32>(&cpu_streams());
                chains.assert_on::<f64>(&cpu_streams());
            }
        }
    });
}

#[test]
fn the_first_link_is_copied_with_its_negative_zeros_and_infinities() {
    let link = [-0.0, f32::INFINITY, 1.0, -0.0];
    let shape = Layout::col_major(2, 2);
    for stream in streams() {
        for operation in [chain_prefixes, chain_suffixes] {
            let (links, mut out) = (stream.upload(&link).unwrap(), stream.zeros(4).unwrap());
            let links = BatchRef::packed(&links, shape, 1).unwrap();
            operation(
                &stream,
                links,
                BatchMut::packed(&mut out, shape, 1).unwrap(),
            )
            .unwrap();
            assert_same_bits(&stream.download(&out).unwrap(), &link, "one link");
        }
    }
}
