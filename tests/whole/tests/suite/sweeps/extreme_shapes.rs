//! Broadcasting lets one element stand for an operand of any size. The tests have overflow checks on.

use glass_l3::{Error, Stream};
use glass_operations::{Arrangement, Counts, Family, Operands, Operation, Slot, all};
use glass_testkit::{TestScalar, check, streams};
use proptest::prelude::*;

const FEW: usize = 256;

fn elements(counts: Counts) -> usize {
    counts.into_iter().fold(1, usize::saturating_mul)
}

/// Inputs repeat one element. An output has memory for a few, so a larger one is an error.
fn outcome<T: TestScalar>(
    stream: &Stream,
    call: &Operation<T>,
    sizes: [usize; 5],
    alpha: f64,
) -> glass_l3::Result<()> {
    let counts = call.counts(sizes);
    let arrangements =
        [0, 1, 2].map(
            |i| match call.writes(Slot::REAL[i]) && elements(counts[i]) <= FEW {
                true if elements(counts[i]) > 0 => Arrangement::packed(counts[i]),
                _ => Arrangement {
                    counts: counts[i],
                    strides: [0; 4],
                },
            },
        );
    let memories = [(); 3].map(|()| vec![T::of(1.0); FEW]);
    let mut operands = Operands::upload(stream, call, sizes, arrangements, &memories);
    (operands.arguments.alpha, operands.arguments.beta) = (T::of(alpha), T::of(2.0));
    call.run(stream, &mut operands).and(stream.synchronize())
}

/// Whether a call has so little to compute that it must answer at once.
fn is_quick<T: TestScalar>(call: &Operation<T>, sizes: [usize; 5], alpha: f64) -> bool {
    let counts = call.counts(sizes);
    let is_idle =
        |i: usize| call.writes(Slot::REAL[i]) && !(1..=FEW).contains(&elements(counts[i]));
    let is_listable = !call.takes_lists() || counts[0][2] <= FEW;
    let is_small = counts.into_iter().all(|counts| elements(counts) <= FEW);
    is_listable
        && (is_small || (0..3).any(is_idle) || (call.family == Family::Product && alpha == 0.0))
}

#[test]
fn no_call_overflows_or_loops_on_an_extreme_shape() {
    const SIZES: [usize; 8] = [
        1 << 21,
        1 << 31,
        (1 << 32) + 1,
        1 << 58,
        1 << 60,
        1 << 62,
        usize::MAX / 2,
        usize::MAX,
    ];
    let size =
        || prop_oneof![1 => Just(0), 4 => 1..3usize, 2 => proptest::sample::select(&SIZES[..])];
    let calls = (all::<f32>(), all::<f64>());
    let draws = (
        0..calls.0.len(),
        [size(), size(), size(), size(), size()],
        0..2u8,
        any::<bool>(),
    );
    check(2_600, draws, |(call, sizes, alpha, is_double)| {
        let alpha = f64::from(alpha);
        if !is_quick(&calls.0[call], sizes, alpha) {
            return;
        }
        let outcomes = streams()
            .into_iter()
            .rev()
            .take(2)
            .map(|stream| match is_double {
                true => outcome(&stream, &calls.1[call], sizes, alpha),
                false => outcome(&stream, &calls.0[call], sizes, alpha),
            });
        let outcomes: Vec<_> = outcomes.collect();
        let name = calls.0[call].name;
        assert_eq!(outcomes[0], outcomes[1], "{name}");
        assert!(
            !matches!(outcomes[0], Err(Error::Driver(_) | Error::OutOfMemory(_))),
            "{name}"
        );
    });
}

#[test]
fn a_product_with_an_alpha_of_zero_may_have_any_depth() {
    for call in all::<f32>()
        .iter()
        .filter(|call| call.family == Family::Product)
    {
        for stream in streams() {
            for sizes in [
                [1, 1, 1 << 60, 1, 1],
                [2, 2, 1 << 60, 3, 1],
                [1, 1, 1 << 60, 2, 2],
            ] {
                assert_eq!(outcome(&stream, call, sizes, 0.0), Ok(()), "{}", call.name);
            }
        }
    }
}
