//! Indexed products and chains.

use super::*;

fn check_indexed<T: TestScalar>(
    [m, n, k]: [usize; 3],
    outputs: usize,
    terms: usize,
    placement: Placement,
) {
    let (rng, alpha, beta) = (&mut Rng(terms as u64), T::of(0.6), T::of(-1.7));
    let a = draw::<T>(rng, 5, [m, k], Values::Uniform);
    let b = draw(rng, 9, [k, n], Values::Uniform);
    let c = draw(rng, outputs, [m, n], Values::Uniform);
    let indices =
        [5, 9, outputs].map(|pool| (0..terms).map(|_| rng.below(pool)).collect::<Vec<_>>());
    let (mut expected, mut betas) = (c.clone(), vec![beta; outputs]);
    for term in 0..terms {
        let [i, j, out] = indices.each_ref().map(|list| list[term]);
        let beta = std::mem::replace(&mut betas[out], T::one());
        expected[out] = ordered::gemm(alpha, &a[i], &b[j], beta, &expected[out]).unwrap();
    }
    let (a, b) = (store(&a, placement, 0), store(&b, PACKED, 1));
    for stream in cpu_streams() {
        let list = IndexList::new(&stream, &indices[0], &indices[1], &indices[2]).unwrap();
        let mut c = store(&c, PACKED, 0);
        let (a, b) = (view(&a, [1, 5], false), view(&b, [1, 9], false));
        glass_l3::gemm_batched_indexed(
            &stream,
            alpha,
            a,
            b,
            beta,
            view_mut(&mut c, [1, outputs]),
            &list,
        )
        .unwrap();
        let what = format_args!("{terms} terms of {m}x{n}x{k} on {}", stream.device());
        assert_same_bits(&c.memory, &store(&expected, PACKED, 0).memory, what);
    }
}

#[test]
fn indexed_terms_apply_in_order_across_blocks_and_threads() {
    in_pool(3, || {
        for (outputs, terms) in [(1, 300), (127, 700), (129, 700), (2_000, 3_000)] {
            for (sizes, placement) in [([4, 4, 4], PACKED), ([6, 6, 6], ROWS), ([19, 9, 3], PADDED)]
            {
                check_indexed::<f32>(sizes, outputs, terms, placement);
                check_indexed::<f64>(sizes, outputs, terms, placement);
            }
        }
    });
}

fn check_chains<T: TestScalar>(size: usize, counts: [usize; 2], placements: [Placement; 2]) {
    let links = draw::<T>(
        &mut Rng(size as u64),
        counts[0] * counts[1],
        [size; 2],
        Values::Uniform,
    );
    let times = |a: &Matrix<T>, b: &Matrix<T>| ordered::gemm(T::one(), a, b, T::zero(), a).unwrap();
    let (mut prefixes, mut suffixes) = (links.clone(), links.clone());
    for (prefixes, suffixes) in prefixes
        .chunks_mut(counts[1])
        .zip(suffixes.chunks_mut(counts[1]))
    {
        for (i, j) in (1..counts[1]).zip((0..counts[1] - 1).rev()) {
            prefixes[i] = times(&prefixes[i - 1], &prefixes[i]);
            suffixes[j] = times(&suffixes[j], &suffixes[j + 1]);
        }
    }
    let stored = store(&links, placements[0], 0);
    for stream in cpu_streams() {
        let what = format!("{counts:?} links of size {size} on {}", stream.device());
        let (links, mut out) = (
            view(&stored, counts, false),
            store(&suffixes, placements[1], 0),
        );
        glass_l3::chain_prefixes(&stream, links, view_mut(&mut out, counts)).unwrap();
        assert_same_bits(
            &out.memory,
            &store(&prefixes, placements[1], 0).memory,
            &what,
        );
        glass_l3::chain_suffixes(&stream, links, view_mut(&mut out, counts)).unwrap();
        assert_same_bits(
            &out.memory,
            &store(&suffixes, placements[1], 0).memory,
            &what,
        );
    }
}

#[test]
fn chains_match_the_oracle_across_blocks_and_threads() {
    in_pool(3, || {
        for (size, counts) in [
            (1, [5, 4]),
            (3, [9, 1]),
            (4, [1, 40]),
            (4, [701, 7]),
            (6, [45, 5]),
            (19, [11, 3]),
        ] {
            for placements in [
                [PACKED; 2],
                [ROWS; 2],
                [PADDED_ROWS, PADDED],
                [PACKED, ROWS],
            ] {
                check_chains::<f32>(size, counts, placements);
                check_chains::<f64>(size, counts, placements);
            }
        }
    });
}
