//! The `gemm` program written with faer, to compare build times and sizes.

fn main() {
    let ones = faer::Mat::<f32>::from_fn(std::hint::black_box(40), 40, |_, _| 1.0);
    assert_eq!((&ones * &ones)[(39, 39)], 40.0);
}
