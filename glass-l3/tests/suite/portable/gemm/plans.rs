//! Every plan that can be forced on the CPU gives the oracle's bits, whether or not the planner would pick it.

use std::collections::HashSet;

use glass_cpu_ref::{Matrix, ordered};
use glass_l3::cpu_plans::{Family, Force, SpecialPath, SplitKind, gemm_batched_forced};
use glass_l3::{BatchMut, BatchRef, Layout};
use glass_testkit::{Rng, TestScalar, Values, assert_same_bits, cpu_streams};

const FAMILIES: [Family; 4] = [
    Family::Small,
    Family::Gemv,
    Family::Compact,
    Family::Blocked,
];
const SPLITS: [SplitKind; 6] = {
    use SplitKind::*;
    [No, Members, Blocks, SharedB, K, Wavefront]
};
const PATHS: [SpecialPath; 13] = {
    use SpecialPath::*;
    [
        Merging,
        Exchanging,
        MultiColumn,
        AStationary,
        TwoVectors,
        SquareGemv,
        NonTemporal,
        Gemv,
        Compact,
        FusedPacking,
        SharedB,
        SplitK,
        Wavefront,
    ]
};

/// Random members, in either order, padded or not, and now and then stepped or reversed.
#[derive(Clone, Debug)]
struct Stored<T> {
    memory: Vec<T>,
    layout: Layout,
    stride: usize,
}

impl<T: TestScalar> Stored<T> {
    fn random(rng: &mut Rng, [rows, cols]: [usize; 2], count: usize, may_repeat: bool) -> Self {
        let is_row_major = rng.below(2) == 0;
        let [length, lines] = if is_row_major {
            [cols, rows]
        } else {
            [rows, cols]
        };
        let step: isize = [1, 1, 1, 1, 1, 1, 2, -1][rng.below(8)];
        let ld = length * step.unsigned_abs() + [0, 0, 0, 3, 1024 - length % 1024][rng.below(5)];
        let layout = Layout::strided(
            length,
            lines,
            step,
            ld as isize * [1, 1, 1, 1, 1, -1][rng.below(6)],
        );
        let stride = if may_repeat && rng.below(4) == 0 {
            0
        } else {
            ld * lines
        };
        Self {
            memory: rng.fill(ld * lines + stride * (count - 1), Values::Uniform),
            layout: if is_row_major { layout.t() } else { layout },
            stride,
        }
    }

    fn index(&self, member: usize, row: usize, col: usize) -> usize {
        let along = |place: usize, len: usize, stride: isize| match stride < 0 {
            true => (len - 1 - place) * stride.unsigned_abs(),
            false => place * stride.unsigned_abs(),
        };
        let layout = self.layout;
        member * self.stride
            + along(row, layout.rows(), layout.row_stride())
            + along(col, layout.cols(), layout.col_stride())
    }

    fn member(&self, member: usize) -> Matrix<T> {
        Matrix::from_fn(self.layout.rows(), self.layout.cols(), |row, col| {
            self.memory[self.index(member, row, col)]
        })
    }

    fn view(&self, count: usize) -> BatchRef<'_, T> {
        BatchRef::strided(&self.memory, self.layout, count, self.stride).unwrap()
    }
}

fn forces(rng: &mut Rng) -> Vec<Force> {
    let mut all = vec![Force::default()];
    for (family, split) in FAMILIES
        .into_iter()
        .flat_map(|family| SPLITS.map(|split| (family, split)))
    {
        all.push(Force {
            family: Some(family),
            is_transposed: Some(rng.below(2) == 0),
            split: Some(split),
            threads: Some(if split == SplitKind::No {
                1
            } else {
                2 + rng.below(15)
            }),
            without: None,
        });
    }
    all.extend((0..3).map(|_| Force {
        without: Some(PATHS[rng.below(PATHS.len())]),
        threads: Some(1 + rng.below(2) * rng.below(16)),
        ..Force::default()
    }));
    all
}

/// Gives the kinds of plan that ran.
fn assert_every_plan<T: TestScalar>(seed: u64) -> HashSet<String> {
    let rng = &mut Rng(seed);
    let most = [
        [9, 9, 9, 40],
        [40, 40, 40, 3],
        [150, 4, 60, 1],
        [3, 150, 20, 2],
        [5, 3, 3300, 2],
        [2, 2, 70, 40],
    ];
    let [m, n, k, count] = most[rng.below(most.len())].map(|most| 1 + rng.below(most));
    let [alpha, beta] = [[1.0, 0.0], [0.7, 0.0], [0.7, -1.3]][rng.below(3)].map(T::of);
    let [a, b] = [[m, k], [k, n]].map(|shape| Stored::<T>::random(rng, shape, count, true));
    let before = Stored::<T>::random(rng, [m, n], count, false);
    let mut expected = before.memory.clone();
    for member in 0..count {
        let result = ordered::gemm(
            alpha,
            &a.member(member),
            &b.member(member),
            beta,
            &before.member(member),
        )
        .unwrap();
        for (index, &value) in result.as_slice().iter().enumerate() {
            expected[before.index(member, index % m, index / m)] = value;
        }
    }
    let (streams, mut kinds) = (cpu_streams(), HashSet::new());
    for force in forces(rng) {
        let (stream, mut memory) = (&streams[rng.below(streams.len())], before.memory.clone());
        let c = BatchMut::strided(&mut memory, before.layout, count, before.stride).unwrap();
        let plan = gemm_batched_forced(
            stream,
            force,
            [alpha, beta],
            [a.view(count), b.view(count)],
            c,
        )
        .unwrap();
        let what = format_args!("seed {seed}, {force:?} on {stream:?}: {plan:?}");
        assert_same_bits(
            &memory,
            if plan.is_some() {
                &expected
            } else {
                &before.memory
            },
            what,
        );
        if let Some(plan) = plan {
            assert!(
                force.family.is_none_or(|family| family == plan.family()),
                "{what}"
            );
            assert!(
                force.split.is_none_or(|split| split == plan.split_kind()),
                "{what}"
            );
            kinds.extend([
                format!("{:?}", plan.family()),
                format!("{:?}", plan.split_kind()),
            ]);
        }
    }
    kinds
}

#[test]
fn every_family_with_every_split_has_the_oracles_bits() {
    let single = (0..60).flat_map(assert_every_plan::<f32>);
    let kinds: HashSet<_> = single
        .chain((60..120).flat_map(assert_every_plan::<f64>))
        .collect();
    let has_vectors = std::env::var("GLASS_SIMD").as_deref() != Ok("scalar");
    assert_eq!(
        kinds.len(),
        FAMILIES.len() + SPLITS.len() - usize::from(!has_vectors),
        "{kinds:?}"
    );
}
