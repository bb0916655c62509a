//! Every elementwise operation against the oracle.

use glass_cpu_ref::{elements, ordered};
use glass_l1::{self as l1, Result, Stream};
use glass_testkit::{
    Rng, TestScalar, Values, check, cpu_streams, factors, in_pool, streams, values,
};

use crate::operands::{PACKED, Place, Placed, lengths, places};

fn compare<T: TestScalar>(
    s: &Stream,
    alpha: T,
    [x, y, z]: &[Vec<T>; 3],
    places: [Place; 3],
) -> Result<()> {
    let (stored_alpha, limit) = (s.upload(&[alpha])?, alpha.abs());
    let (mut placed_x, placed_y) = (Placed::new(s, x, places[0]), Placed::new(s, y, places[1]));
    let (x_view, y_view) = (placed_x.view(), placed_y.view());
    let run = |what, expected: &[T], call: &dyn Fn(l1::VecMut<T>) -> Result<()>| {
        let mut out = Placed::new(s, z, places[2]);
        call(out.view_mut()).map(|()| out.assert_holds(expected, what))
    };

    let expected = ordered::axpy(alpha, x, z).unwrap();
    run("axpy", &expected, &|z| l1::axpy(s, alpha, x_view, z))?;
    run("axpy_by", &expected, &|z| {
        l1::axpy_by(s, &stored_alpha, x_view, z)
    })?;
    let expected = ordered::scal(alpha, z);
    run("scal", &expected, &|z| l1::scal(s, alpha, z))?;
    run("scal_by", &expected, &|z| l1::scal_by(s, &stored_alpha, z))?;
    run("copy", x, &|z| l1::copy(s, x_view, z))?;
    run("fill", &vec![alpha; z.len()], &|z| l1::fill(s, alpha, z))?;
    let expected = elements::mul(x, z).unwrap();
    run("mul", &expected, &|z| l1::mul(s, x_view, z))?;
    let expected = ordered::div_or_zero(x, y).unwrap();
    run("div_or_zero", &expected, &|z| {
        l1::div_or_zero(s, x_view, y_view, z)
    })?;
    let expected = ordered::clamp(-limit, limit, z);
    run("clamp", &expected, &|z| l1::clamp(s, -limit, limit, z))?;
    let expected = ordered::clamp_by(x, y, z).unwrap();
    run("clamp_by", &expected, &|z| {
        l1::clamp_by(s, x_view, y_view, z)
    })?;
    placed_y.assert_holds(y, "an input");

    let mut other = Placed::new(s, z, places[2]);
    l1::swap(s, placed_x.view_mut(), other.view_mut())?;
    placed_x.assert_holds(z, "swap's x");
    other.assert_holds(x, "swap's y");
    Ok(())
}

fn compare_on<T: TestScalar>(
    streams: &[Stream],
    alpha: f64,
    len: usize,
    places: [Place; 3],
    (kind, seed): (Values, u64),
) {
    let mut rng = Rng(seed);
    let vectors = [(); 3].map(|()| rng.fill(len, kind));
    for stream in streams {
        compare(stream, T::of(alpha), &vectors, places).unwrap();
    }
}

fn property<T: TestScalar>() {
    let cases = (
        factors(),
        lengths(),
        [places(), places(), places()],
        values(),
    );
    check(100, cases, |(alpha, len, places, values)| {
        compare_on::<T>(&streams(), alpha, len, places, values);
    });
}

#[test]
fn f32_updates_match_the_oracle() {
    property::<f32>();
}

#[test]
fn f64_updates_match_the_oracle() {
    property::<f64>();
}

#[test]
fn aligned_updates_match_the_oracle_with_any_tail() {
    for len in [4, 1021, 1022, 1023, 60_001] {
        compare_on::<f32>(&streams(), 0.3, len, [PACKED; 3], (Values::Special, 1));
        compare_on::<f64>(&streams(), 0.3, len, [PACKED; 3], (Values::Tiny, 2));
    }
}

#[test]
fn updates_at_small_strides_match_the_oracle_at_every_alignment() {
    let streams = cpu_streams();
    for offset in 0..16 {
        for [x, y, z] in [
            [-1, 1, 1],
            [2, -2, 2],
            [1, 2, -1],
            [-3, 3, 3],
            [3, 1, -1],
            [1, 1, 3],
        ] {
            let (places, len) = ([(1, x), (2, y), (offset, z)], 16 + 3 * offset);
            compare_on::<f32>(&streams, 0.3, len, places, (Values::Special, 1));
            compare_on::<f64>(&streams, 0.3, len, places, (Values::Uniform, 2));
        }
    }
}

#[test]
fn updates_shared_between_threads_match_the_oracle() {
    for (threads, places) in [
        (2, [PACKED; 3]),
        (3, [(1, 1), (2, 1), (7, 1)]),
        (1, [(0, 3), PACKED, (1, -3)]),
        (7, [(0, -1), PACKED, (0, -2)]),
    ] {
        in_pool(threads, || {
            compare_on::<f32>(&cpu_streams(), -1.7, 250_007, places, (Values::Uniform, 3))
        });
    }
}

#[test]
fn copy_and_swap_keep_the_payloads_of_nans() {
    let bits: Vec<u32> = (1..70).map(|i| 0x7f80_0000 | i << 31 | i << 16).collect();
    for stream in streams() {
        let x = stream
            .upload(bytemuck::cast_slice::<_, f32>(&bits))
            .unwrap();
        let [mut y, mut z] = [(); 2].map(|()| stream.zeros(bits.len()).unwrap());
        l1::copy(&stream, &x, &mut y).unwrap();
        l1::swap(&stream, &mut y, &mut z).unwrap();
        assert_eq!(
            bytemuck::cast_slice::<f32, u32>(&stream.download(&z).unwrap()),
            bits
        );
    }
}
