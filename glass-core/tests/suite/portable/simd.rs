use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, InstructionSet, Isa, Vector};
use glass_core::with_simd;
use glass_testkit::TestScalar;

fn counting<T: TestScalar>(len: usize) -> Vec<T> {
    (1..=len).map(|i| T::of(i as f64)).collect()
}

fn partial_accesses<S: Isa, T: Element + TestScalar>(simd: S) {
    let len = T::Vector::<S>::LEN;
    for count in 0..=len {
        // Exactly `count` long, so that valgrind sees any lane that strays.
        let (from, mut to) = (counting::<T>(count), vec![T::of(-1.0); len]);
        let lanes = T::Vector::<S>::first(simd, count);
        // SAFETY: both vectors have at least `count` elements.
        let loaded = unsafe {
            let loaded = T::Vector::<S>::load_lanes(simd, from.as_ptr(), lanes);
            loaded.store_lanes(to.as_mut_ptr(), lanes);
            loaded
        };
        let padded = |with| [from.clone(), vec![T::of(with); len - count]].concat();
        assert_eq!((loaded.as_slice(), to), (&padded(0.0)[..], padded(-1.0)));
    }
}

fn shuffles<S: Isa, T: Element + TestScalar>(simd: S) {
    let len = T::Vector::<S>::LEN;
    let square = counting::<T>(len * len);
    let mut rows: Vec<_> = square
        .chunks(len)
        .map(|row| T::Vector::<S>::from_slice(simd, row))
        .collect();
    let sources: Vec<_> = (0..len as u32).map(|i| i * i + 3).collect();
    let permuted = rows[0].permute(T::Vector::<S>::permutation(simd, &sources));
    T::Vector::<S>::transpose(&mut rows);
    let mut loaded = vec![permuted; len];
    // SAFETY: `square` has `len` rows of `len`.
    unsafe { T::Vector::<S>::load_transposed(simd, square.as_ptr(), len, &mut loaded) };
    for i in 0..len {
        assert_eq!(permuted[i], square[sources[i] as usize % len]);
        assert!((0..len).all(|j| rows[i][j] == square[j * len + i]));
        assert_eq!(loaded[i].as_slice(), rows[i].as_slice());
    }
}

#[test]
fn partial_loads_and_stores_keep_to_their_lanes() {
    for level in InstructionSet::available() {
        with_simd!(level, simd => partial_accesses::<_, f32>(simd));
        with_simd!(level, simd => partial_accesses::<_, f64>(simd));
    }
}

#[test]
fn permutes_and_transposes_move_the_right_lanes() {
    for level in InstructionSet::available() {
        with_simd!(level, simd => shuffles::<_, f32>(simd));
        with_simd!(level, simd => shuffles::<_, f64>(simd));
    }
}
