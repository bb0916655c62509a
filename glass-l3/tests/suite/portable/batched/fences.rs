//! Operands that touch unmapped pages, so that a stray access is a crash.

use glass_l3::{BatchMut, BatchRef, Layout};
use glass_testkit::{TestScalar, cpu_streams};

/// A page of ones between two pages that fault when touched.
fn fenced_page<T: TestScalar>() -> &'static mut [T] {
    // SAFETY: the mapping is new and never unmapped, and the slice is its one accessible page.
    let page = unsafe {
        let size = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANON;
        let start = libc::mmap(
            std::ptr::null_mut(),
            3 * size,
            libc::PROT_NONE,
            flags,
            -1,
            0,
        );
        assert_ne!(start, libc::MAP_FAILED);
        let middle = start.byte_add(size);
        assert_eq!(
            libc::mprotect(middle, size, libc::PROT_READ | libc::PROT_WRITE),
            0
        );
        std::slice::from_raw_parts_mut(middle.cast(), size / size_of::<T>())
    };
    page.fill(T::one());
    page
}

fn check_against_fences<T: TestScalar>() {
    let (a, b, c) = (
        &*fenced_page::<T>(),
        &*fenced_page::<T>(),
        fenced_page::<T>(),
    );
    let mut cases = Vec::new();
    for m in 1..=20 {
        for k in 1..=17 {
            for n in [1, 2, 3, 5, 9] {
                // The bits of a variant: at the page's end, with a beta, and A and B in rows.
                let in_rows = 4 * (1 + (m + n + k) % 3);
                cases.extend(
                    [0, 1, 2, 3, in_rows, in_rows + 1, 7].map(|variant| ([m, n, k], 1, variant)),
                );
            }
        }
    }
    // These go side by side.
    for (sizes, count) in [
        ([1, 1, 32], 16),
        ([1, 1, 37], 13),
        ([2, 1, 9], 19),
        ([9, 1, 3], 17),
    ] {
        cases.extend([4, 5, 7].map(|variant| (sizes, count, variant)));
    }
    // These store whole vectors, which reach into the next members.
    for sizes in [[1, 1, 1], [2, 1, 2], [3, 3, 3], [5, 2, 3], [7, 1, 9]] {
        cases.extend([2, 3, 7].map(|count| (sizes, count, 1)));
    }
    for stream in cpu_streams() {
        for &([m, n, k], count, variant) in &cases {
            let (beta, page) = ((variant / 2 % 2) as f64, a.len());
            let layout = |bit: usize, rows, cols| match variant & bit {
                0 => Layout::col_major(rows, cols),
                _ => Layout::row_major(rows, cols),
            };
            let place = |each: usize| {
                let len = each * count;
                if variant % 2 == 0 {
                    0..len
                } else {
                    page - len..page
                }
            };
            let a = BatchRef::packed(&a[place(m * k)], layout(4, m, k), count).unwrap();
            let b = BatchRef::packed(&b[place(k * n)], layout(8, k, n), count).unwrap();
            let c = &mut c[place(m * n)];
            c.fill(T::one());
            let out = BatchMut::packed(&mut *c, Layout::col_major(m, n), count).unwrap();
            glass_l3::gemm_batched(&stream, T::one(), a, b, T::of(beta), out).unwrap();
            assert!(
                c.iter().all(|&value| value == T::of(k as f64 + beta)),
                "{m}x{n}x{k}"
            );
        }
    }
}

#[test]
fn no_kernel_touches_memory_before_or_after_an_operand() {
    check_against_fences::<f32>();
    check_against_fences::<f64>();
}
