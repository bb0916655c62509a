//! The `sum` program written with faer, to compare build times and sizes.

fn main() {
    let ones = faer::Col::<f32>::from_fn(std::hint::black_box(100_001), |_| 1.0);
    assert_eq!(ones.sum(), 100_001.0);
}
