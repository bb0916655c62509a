//! Products too large for valgrind and qemu.

use glass_l3::{Device, MatMut, MatRef, gemm};
use glass_testkit::{Placement, TestScalar, allocations_in};

use crate::case::every_order;
use crate::portable::gemm::paths::assert_in_every_order;

#[test]
fn a_wide_c_is_transposed_in_place_of_both_operands() {
    assert_in_every_order([140, 170, 1030], 0);
}

/// On a serial stream, since rayon allocates when it is handed a job.
#[test]
fn warm_calls_allocate_nothing() {
    fn assert_none<T: TestScalar>([m, n, k]: [usize; 3], [a, b, c]: [Placement; 3]) {
        let stream = Device::cpu().serial_stream().unwrap();
        let [x, y, mut z] = [m * k, k * n, m * n].map(|len| vec![T::one(); len]);
        let (a, b) = (
            MatRef::new(&x, a.layout(m, k)).unwrap(),
            MatRef::new(&y, b.layout(k, n)).unwrap(),
        );
        let mut c = MatMut::new(&mut z, c.layout(m, n)).unwrap();
        let mut call = || gemm(&stream, T::one(), a, b, T::zero(), c.reborrow()).unwrap();
        call();
        assert_eq!(allocations_in(call), 0, "{m}x{n}x{k}");
    }
    for shape in [
        [5, 5, 5],
        [290, 30, 1030],
        [290, 170, 1030],
        [500, 1, 300],
        [9, 7, 9000],
    ] {
        for placements in every_order(0, 0) {
            assert_none::<f32>(shape, placements);
            assert_none::<f64>(shape, placements);
        }
    }
}
