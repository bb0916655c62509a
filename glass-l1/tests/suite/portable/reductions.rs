//! Every reduction, in both forms, against the oracle.

use glass_cpu_ref::{elements, exact, ordered};
use glass_l1::{self as l1, Result, Stream, VecRef};
use glass_testkit::{
    Rng, TestScalar, Values, assert_admitted, assert_same_bits, check, cpu_streams, streams, values,
};
use proptest::prelude::*;

use crate::operands::{PACKED, Place, Placed, lengths, places};

/// `sum`, `asum`, `dot` and `nrm2`, then `min` and `max` if there are elements; and `iamax`,
/// `argmin` and `argmax`.
type Results<T> = (Vec<T>, [Option<usize>; 3]);

pub fn waited<T: TestScalar>(s: &Stream, x: VecRef<T>, y: VecRef<T>) -> Result<Results<T>> {
    let mut all = vec![
        l1::sum(s, x)?,
        l1::asum(s, x)?,
        l1::dot(s, x, y)?,
        l1::nrm2(s, x)?,
    ];
    all.extend(l1::min(s, x)?.into_iter().chain(l1::max(s, x)?));
    Ok((
        all,
        [l1::iamax(s, x)?, l1::argmin(s, x)?, l1::argmax(s, x)?],
    ))
}

fn stored<T: TestScalar>(s: &Stream, x: VecRef<T>, y: VecRef<T>) -> Result<Results<T>> {
    let (mut all, mut index) = (s.upload(&[T::of(-9.0); 6])?, s.upload(&[u64::MAX; 3])?);
    l1::sum_into(s, x, all.slice_mut(0..1)?)?;
    l1::asum_into(s, x, all.slice_mut(1..2)?)?;
    l1::dot_into(s, x, y, all.slice_mut(2..3)?)?;
    l1::nrm2_into(s, x, all.slice_mut(3..4)?)?;
    if x.is_empty() {
        return Ok((s.download(all.slice(..4)?)?, [None; 3]));
    }
    l1::min_into(s, x, all.slice_mut(4..5)?)?;
    l1::max_into(s, x, all.slice_mut(5..6)?)?;
    l1::iamax_into(s, x, index.slice_mut(0..1)?)?;
    l1::argmin_into(s, x, index.slice_mut(1..2)?)?;
    l1::argmax_into(s, x, index.slice_mut(2..3)?)?;
    let index = s.download(&index)?;
    Ok((
        s.download(&all)?,
        [0, 1, 2].map(|i| Some(index[i] as usize)),
    ))
}

pub fn oracle<T: TestScalar>(x: &[T], y: &[T]) -> Results<T> {
    let dot = ordered::dot(x, y).unwrap();
    let mut all = vec![ordered::sum(x), ordered::asum(x), dot, ordered::nrm2(x)];
    all.extend(ordered::min(x).into_iter().chain(ordered::max(x)));
    (
        all,
        [ordered::iamax, elements::argmin, elements::argmax].map(|find| find(x)),
    )
}

#[track_caller]
pub fn assert_results<T: TestScalar>(got: &Results<T>, expected: &Results<T>, stream: &Stream) {
    let what = format_args!("[sum, asum, dot, nrm2, min, max] on {stream:?}");
    assert_same_bits(&got.0, &expected.0, what);
    assert_eq!(got.1, expected.1, "[iamax, argmin, argmax] on {stream:?}");
}

type Form<T> = fn(&Stream, VecRef<T>, VecRef<T>) -> Result<Results<T>>;

fn compare<T: TestScalar>(streams: &[Stream], form: Form<T>, x: &[T], y: &[T], places: [Place; 2]) {
    let expected = oracle(x, y);
    let estimates = [
        exact::sum(x),
        exact::asum(x),
        exact::dot(x, y).unwrap(),
        exact::nrm2(x),
    ];
    for stream in streams {
        let (x, y) = (
            Placed::new(stream, x, places[0]),
            Placed::new(stream, y, places[1]),
        );
        let got = form(stream, x.view(), y.view()).unwrap();
        assert_results(&got, &expected, stream);
        assert_admitted(&got.0[..4], &estimates, format_args!("{stream:?}"));
    }
}

fn property<T: TestScalar>() {
    let cases = (lengths(), [places(), places()], values(), any::<bool>());
    check(250, cases, |(len, places, (kind, seed), waits)| {
        let mut rng = Rng(seed);
        let (x, y) = (rng.fill::<T>(len, kind), rng.fill(len, kind));
        compare(
            &streams(),
            if waits { waited } else { stored },
            &x,
            &y,
            places,
        );
    });
}

#[test]
fn f32_reductions_match_the_oracle() {
    property::<f32>();
}

#[test]
fn f64_reductions_match_the_oracle() {
    property::<f64>();
}

#[test]
fn every_short_length_at_every_alignment_matches_the_oracle() {
    fn sweep<T: TestScalar>() {
        let (streams, memory) = (cpu_streams(), Rng(1).fill::<T>(220, Values::Uniform));
        for (offset, len) in (0..16).flat_map(|offset| (0..200).map(move |len| (offset, len))) {
            let (x, y) = (&memory[offset..][..len], &memory[3..][..len]);
            let expected = oracle(x, y);
            for stream in &streams {
                assert_results(
                    &waited(stream, x.into(), y.into()).unwrap(),
                    &expected,
                    stream,
                );
            }
        }
    }
    sweep::<f32>();
    sweep::<f64>();
}

#[test]
fn small_strides_match_the_oracle_at_every_alignment() {
    fn sweep<T: TestScalar>() {
        let (streams, memory) = (cpu_streams(), Rng(2).fill::<T>(250, Values::Uniform));
        for offset in 0..16 {
            for [x, y] in [[-1, -1], [1, -1], [2, 2], [-2, 1], [3, -3], [-3, 1], [1, 3]] {
                for len in [offset + 1, 65 + 11 * offset] {
                    let places = [(offset, x), (3, y)];
                    compare(
                        &streams,
                        waited,
                        &memory[..len],
                        &memory[7..][..len],
                        places,
                    );
                }
            }
        }
    }
    sweep::<f32>();
    sweep::<f64>();
}

/// These lengths need threads and nested subtrees on the CPU, and several chunks for each half-warp
/// of a small GPU.
#[test]
fn long_vectors_match_the_oracle() {
    fn long<T: TestScalar>(len: usize, places: [Place; 2]) {
        let mut rng = Rng(len as u64);
        let (x, y) = (
            rng.fill::<T>(len, Values::Uniform),
            rng.fill(len, Values::Uniform),
        );
        compare(&streams(), waited, &x, &y, places);
    }
    long::<f32>((3 << 20) + 4099, [PACKED; 2]);
    long::<f64>(100_003, [(1, 1), (0, -1)]);
    long::<f32>(1 << 20, [(5, 1), PACKED]);
    long::<f32>(300_007, [(0, -2), PACKED]);
    long::<f64>((1 << 20) + 1, [PACKED; 2]);
}

#[test]
fn vectors_of_one_sign_or_many_ties_match_the_oracle() {
    let pools: [&[f32]; 5] = [
        &[-0.0],
        &[-0.0, -1.0],
        &[0.0, 2.0],
        &[-3.0, -2.0],
        &[-7.0, 7.0, 1.0],
    ];
    let cases = (lengths(), places(), 0..pools.len(), any::<u64>());
    check(60, cases, |(len, place, pool, seed)| {
        let (mut rng, pool) = (Rng(seed), pools[pool]);
        let x: Vec<_> = (0..len).map(|_| pool[rng.below(pool.len())]).collect();
        compare(&streams(), waited, &x, &vec![1.0; len], [place, PACKED]);
    });
}

#[test]
fn nrm2_is_accurate_from_subnormals_to_near_overflow() {
    fn sweep<T: TestScalar>(exponents: &[i32]) {
        for (&exponent, len) in exponents.iter().flat_map(|e| [(e, 70), (e, 35_000)]) {
            // In two steps, since the power itself may not be representable.
            let half = T::of(2f64.powi(exponent / 2));
            let mut x = Rng(3).fill::<T>(len, Values::Uniform);
            x.iter_mut().for_each(|x| *x = *x * half * half);
            for stream in streams() {
                let norm = [l1::nrm2(&stream, &stream.upload(&x).unwrap()).unwrap()];
                let what = format!("{len} elements near 2^{exponent} on {stream:?}");
                assert!(norm[0].is_finite() && norm[0] > T::zero(), "{what}");
                assert_same_bits(&norm, &[ordered::nrm2(&x)], &what);
                assert_admitted(&norm, &[exact::nrm2(&x)], &what);
            }
        }
    }
    sweep::<f32>(&[-144, -76, -48, -46, -42, 56, 58, 62, 120]);
    sweep::<f64>(&[-1070, -540, -458, -456, -452, 504, 506, 510, 1016]);
}

#[test]
fn a_stride_of_zero_repeats_one_element() {
    let x = [0.1f32; 5000];
    for stream in streams() {
        let one = stream.upload(&x[..1]).unwrap();
        let repeated = VecRef::strided(&one, x.len(), 0).unwrap();
        assert_results(
            &waited(&stream, repeated, repeated).unwrap(),
            &oracle(&x, &x),
            &stream,
        );
    }
}

#[test]
fn threads_may_share_a_stream_from_inside_rayon() {
    use rayon::prelude::*;

    let x = Rng(9).fill::<f32>(150_000, Values::Uniform);
    for stream in streams() {
        let buffer = stream.upload(&x).unwrap();
        (0..8).into_par_iter().for_each(|skip| {
            let got = l1::sum(&stream, buffer.slice(skip..).unwrap()).unwrap();
            assert_same_bits(
                &[got],
                &[ordered::sum(&x[skip..])],
                format_args!("{stream:?}"),
            );
        });
    }
}
