//! Sweeps over every kernel and path of the CPU's batched products, on each SIMD level.
//!
//! Outputs are compared with the oracle as whole memories, so a write to a gap shows.

use glass_cpu_ref::{Matrix, ordered};
use glass_l3::{BatchMut, BatchRef, IndexList, Layout, ListMut, ListRef};
use glass_testkit::{Placement, Rng, StoredMatrix, TestScalar, Values};
use glass_testkit::{assert_same_bits, cpu_streams, in_pool};

const PACKED: Placement = placed(false, 0);
const PADDED: Placement = placed(false, 1);
const ROWS: Placement = placed(true, 0);
const PADDED_ROWS: Placement = placed(true, 2);
/// Alpha and beta for each way of finishing a product: as it is, scaled, and added to C.
const FACTORS: [[f64; 2]; 3] = [[1.0, 0.0], [-0.7, 0.0], [1.3, 0.9]];

const fn placed(row_major: bool, padding: usize) -> Placement {
    Placement {
        offset: 1,
        row_major,
        padding,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    SharedA,
    SharedB,
    Strided,
    Listed,
    /// This many lines of members, each of which shares an A.
    Nested(usize),
}

#[derive(Clone, Copy, Debug)]
struct Case {
    sizes: [usize; 3],
    count: usize,
    form: Form,
    placements: [Placement; 3],
    gap: usize,
    factors: [f64; 2],
    values: Values,
}

const BASE: Case = Case {
    sizes: [1; 3],
    count: 3,
    form: Form::Strided,
    placements: [PACKED; 3],
    gap: 0,
    factors: FACTORS[0],
    values: Values::Uniform,
};

fn draw<T: TestScalar>(
    rng: &mut Rng,
    count: usize,
    [rows, cols]: [usize; 2],
    values: Values,
) -> Vec<Matrix<T>> {
    let member = |_| {
        let elements = rng.fill(rows * cols, values);
        Matrix::from_fn(rows, cols, |i, j| elements[i + j * rows])
    };
    (0..count).map(member).collect()
}

fn store<T: TestScalar>(
    members: &[Matrix<T>],
    placement: Placement,
    gap: usize,
) -> StoredMatrix<T> {
    let layout = placement.layout(members[0].rows(), members[0].cols());
    StoredMatrix::batch(members, layout, placement.offset, gap)
}

/// `lines` lines of members, or of `repeats` uses of one member each.
fn view<T: TestScalar>(
    stored: &StoredMatrix<T>,
    counts: [usize; 2],
    is_shared: bool,
) -> BatchRef<'_, T> {
    let strides = match is_shared {
        true => [stored.stride, 0],
        false => [stored.stride * counts[1], stored.stride],
    };
    BatchRef::nested(
        &stored.memory[stored.offset..],
        stored.layout,
        counts,
        strides,
    )
    .unwrap()
}

fn view_mut<T: TestScalar>(stored: &mut StoredMatrix<T>, counts: [usize; 2]) -> BatchMut<'_, T> {
    let strides = [stored.stride * counts[1], stored.stride];
    BatchMut::nested(
        &mut stored.memory[stored.offset..],
        stored.layout,
        counts,
        strides,
    )
    .unwrap()
}

impl Case {
    fn check(self) {
        self.check_in::<f32>();
        self.check_in::<f64>();
    }

    fn check_in<T: TestScalar>(self) {
        let ([m, n, k], [alpha, beta]) = (self.sizes, self.factors.map(T::of));
        let lines = if let Form::Nested(lines) = self.form {
            lines
        } else {
            1
        };
        let (counts, count) = ([lines, self.count], lines * self.count);
        let shares_a = matches!(self.form, Form::SharedA | Form::Nested(_));
        let shares_b = self.form == Form::SharedB;
        let [a_uses, b_uses] =
            [shares_a, shares_b].map(|shares| if shares { self.count } else { 1 });
        let rng = &mut Rng((m * 10_007 + n * 101 + k) as u64);
        let a = draw::<T>(rng, count / a_uses, [m, k], self.values);
        let b = draw(rng, count / b_uses, [k, n], self.values);
        let c = match beta.is_zero() {
            true => vec![Matrix::from_fn(m, n, |_, _| T::nan()); count],
            false => draw(rng, count, [m, n], self.values),
        };
        let product =
            |i: usize| ordered::gemm(alpha, &a[i / a_uses], &b[i / b_uses], beta, &c[i]).unwrap();
        let expected: Vec<_> = (0..count).map(product).collect();
        let expected = store(&expected, self.placements[2], self.gap).memory;
        let a = store(&a, self.placements[0], self.gap);
        let b = store(&b, self.placements[1], self.gap);

        for stream in cpu_streams() {
            let mut c = store(&c, self.placements[2], self.gap);
            if self.form == Form::Listed {
                let [a, b] = [&a, &b].map(|stored| {
                    let members = stored.memory[stored.offset..].chunks(stored.stride);
                    ListRef::new(&stream, stored.layout, members.rev()).unwrap()
                });
                let members = c.memory[c.offset..].chunks_mut(c.stride);
                let mut c = ListMut::new(&stream, c.layout, members.rev()).unwrap();
                glass_l3::gemm_batched_1d(&stream, alpha, &a, &b, beta, &mut c).unwrap();
            } else {
                let (a, b) = (view(&a, counts, shares_a), view(&b, counts, shares_b));
                glass_l3::gemm_batched(&stream, alpha, a, b, beta, view_mut(&mut c, counts))
                    .unwrap();
            }
            let what = format_args!("{self:?} in {} on {}", T::NAME, stream.device());
            assert_same_bits(&c.memory, &expected, what);
        }
    }
}

#[test]
fn each_height_and_depth_of_the_register_kernels_matches_the_oracle() {
    for (m, k) in (1..=17).flat_map(|m| (1..=17).map(move |k| (m, k))) {
        for (turn, n) in [1, 2, 3, 7, 18].into_iter().enumerate() {
            let case = Case {
                sizes: [m, n, k],
                ..BASE
            };
            let factors = FACTORS[1 + (turn + m) % 2];
            Case { gap: 1, ..case }.check();
            Case {
                form: Form::SharedA,
                ..case
            }
            .check();
            Case {
                form: Form::Listed,
                factors,
                ..case
            }
            .check();
            Case {
                placements: [PADDED; 3],
                factors: FACTORS[(turn + k) % 3],
                ..case
            }
            .check();
        }
    }
}

#[test]
fn each_tile_and_overlap_matches_the_oracle() {
    for m in (1..=66).chain([79, 81, 129]) {
        for n in (1..=9).chain([13, 49]) {
            // B in rows keeps short columns from the register kernels.
            let placements = [PACKED, [ROWS, PADDED_ROWS][m % 2], [PACKED, PADDED][n % 2]];
            for factors in FACTORS {
                Case {
                    sizes: [m, n, 3],
                    count: 2,
                    placements,
                    factors,
                    ..BASE
                }
                .check();
            }
        }
    }
}

#[test]
fn each_mix_of_layouts_matches_the_oracle_in_every_form() {
    let placements = [PACKED, PADDED, ROWS, PADDED_ROWS];
    let shapes = [
        [1, 1, 1],
        [1, 6, 4],
        [6, 1, 6],
        [5, 4, 1],
        [3, 5, 7],
        [18, 7, 17],
    ];
    let forms = [
        Form::SharedA,
        Form::SharedB,
        Form::Strided,
        Form::Listed,
        Form::Nested(2),
    ];
    for (mix, sizes) in (0..64).flat_map(|mix| shapes.map(|sizes| (mix, sizes))) {
        for (turn, form) in forms.into_iter().enumerate() {
            let placements = [mix % 4, mix / 4 % 4, mix / 16].map(|i| placements[i]);
            let (gap, factors) = (mix % 3 / 2, FACTORS[(mix + turn) % 3]);
            Case {
                sizes,
                form,
                placements,
                gap,
                factors,
                ..BASE
            }
            .check();
        }
    }
}

#[test]
fn signed_zeros_subnormals_and_nans_stay_in_their_own_lanes() {
    for sizes in [[2, 9, 2], [3, 5, 7], [6, 6, 6], [13, 5, 9], [21, 7, 18]] {
        for (values, factors) in [Values::Tiny, Values::Special]
            .into_iter()
            .flat_map(|values| FACTORS.map(|factors| (values, factors)))
        {
            Case {
                sizes,
                count: 20,
                form: Form::SharedA,
                values,
                factors,
                ..BASE
            }
            .check();
        }
    }
}

#[test]
fn alpha_zero_and_depth_zero_only_scale_c() {
    for beta in [0.0, 1.0, -2.5] {
        for placements in [[PACKED; 3], [PADDED_ROWS; 3]] {
            let case = Case {
                placements,
                values: Values::Special,
                ..BASE
            };
            Case {
                sizes: [3, 4, 5],
                factors: [0.0, beta],
                form: Form::Listed,
                ..case
            }
            .check();
            Case {
                sizes: [3, 4, 0],
                factors: [2.0, beta],
                ..case
            }
            .check();
        }
    }
}

#[test]
fn members_on_both_sides_of_the_hand_over_to_gemm_match_the_oracle() {
    let shapes = [
        [2, 3, 1024],
        [2, 3, 1025],
        [3, 1, 2100],
        [3, 4096, 2],
        [3, 4097, 2],
        [45, 5, 45],
        [46, 5, 45],
        [90, 3, 91],
        [128, 2, 128],
        [129, 2, 128],
    ];
    for sizes in shapes {
        for (form, a) in [
            (Form::SharedA, PACKED),
            (Form::SharedA, ROWS),
            (Form::Listed, PACKED),
            (Form::Strided, ROWS),
        ] {
            let placements = [a, PACKED, PACKED];
            Case {
                sizes,
                form,
                placements,
                factors: FACTORS[2],
                ..BASE
            }
            .check();
        }
    }
}

#[test]
fn batches_long_enough_for_threads_match_the_oracle() {
    let shapes = [
        ([4, 4, 4], 6_301),
        ([7, 7, 7], 1_201),
        ([3, 5, 7], 4_001),
        ([13, 7, 14], 351),
        ([35, 13, 5], 201),
    ];
    in_pool(3, || {
        for (sizes, count) in shapes {
            for form in [Form::SharedA, Form::Listed] {
                Case {
                    sizes,
                    count,
                    form,
                    ..BASE
                }
                .check();
            }
            let placements = [ROWS, PACKED, PACKED];
            Case {
                sizes,
                count,
                form: Form::Listed,
                placements,
                ..BASE
            }
            .check();
            Case {
                sizes,
                count: count / 7,
                form: Form::Nested(7),
                ..BASE
            }
            .check();
            Case {
                sizes,
                count: 2,
                form: Form::Nested(count / 2),
                ..BASE
            }
            .check();
        }
        Case {
            sizes: [130, 3, 130],
            count: 13,
            ..BASE
        }
        .check();
    });
}

#[test]
fn batches_larger_than_the_caches_match_the_oracle() {
    // The first two have 32 MiB of C, and the others 16 MiB in all, which is prefetched.
    let cases = [
        ([15, 15, 1], 18_701, Form::SharedA),
        ([8, 31, 1], 17_001, Form::Strided),
        ([8, 31, 1], 7_401, Form::Listed),
        ([35, 13, 1], 4_201, Form::Listed),
    ];
    in_pool(3, || {
        for (sizes, count, form) in cases {
            Case {
                sizes,
                count,
                form,
                ..BASE
            }
            .check_in::<f64>();
        }
    });
}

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

/// A page of ones between two pages that fault when touched.
#[cfg(unix)]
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

#[cfg(unix)]
fn check_against_fences<T: TestScalar>() {
    let (a, b, c) = (
        &*fenced_page::<T>(),
        &*fenced_page::<T>(),
        fenced_page::<T>(),
    );
    let shapes =
        (1..=20).flat_map(|m| (1..=17).flat_map(move |k| [1, 2, 3, 5, 9].map(|n| [m, n, k])));
    for stream in cpu_streams() {
        for ([m, n, k], turn) in shapes
            .clone()
            .flat_map(|sizes| [0, 1, 2, 3].map(|turn| (sizes, turn)))
        {
            let (beta, page) = ((turn / 2) as f64, a.len());
            let place = |len: usize| {
                if turn % 2 == 0 {
                    0..len
                } else {
                    page - len..page
                }
            };
            let a = BatchRef::packed(&a[place(m * k)], Layout::col_major(m, k), 1).unwrap();
            let b = BatchRef::packed(&b[place(k * n)], Layout::col_major(k, n), 1).unwrap();
            let c = &mut c[place(m * n)];
            c.fill(T::one());
            let out = BatchMut::packed(&mut *c, Layout::col_major(m, n), 1).unwrap();
            glass_l3::gemm_batched(&stream, T::one(), a, b, T::of(beta), out).unwrap();
            assert!(
                c.iter().all(|&value| value == T::of(k as f64 + beta)),
                "{m}x{n}x{k}"
            );
        }
    }
}

#[cfg(unix)]
#[test]
fn no_kernel_touches_memory_before_or_after_an_operand() {
    check_against_fences::<f32>();
    check_against_fences::<f64>();
}
