//! Damages every shipped kernel, one change at a time, and requires that the emulator faults or
//! that a result changes. `--nocapture` shows the totals.

mod case;
mod equivalents;
mod matrices;
mod mutants;
mod products;
mod solvers;
mod vectors;

use std::cell::OnceCell;
use std::collections::BTreeMap;

use glass_core::backend::{Kernel, Module};
use glass_emulator::{DeviceOptions, Profile};
use glass_ptx::catalogue::{l1, l3, strided_copy};
use glass_testkit::{Rng, emulator};
use mutants::Mutant;

use case::{Case, Outcome, Rig};

/// How many random cases a mutant must pass to have survived.
const CASES: usize = 150;
/// Several times what any case needs, so that a mutant's endless loop costs little.
const INSTRUCTION_LIMIT: u64 = 300_000;

type Workload = fn(&mut Case) -> Outcome;

/// The mutants of one build of a kernel, and the results that they should fail to give.
struct Trial {
    ordinal: usize,
    kernel: &'static Kernel,
    module: &'static Module,
    workload: Workload,
    pristine: Rig,
    expected: Vec<OnceCell<Vec<u8>>>,
    /// The cases, with the latest to catch a mutant first, as its neighbours fall to the same one.
    order: Vec<usize>,
}

impl Trial {
    fn run(&self, rig: &Rig, ptx: &str, case: usize) -> Outcome {
        let (kernel, rng) = (self.kernel, Rng(case as u64));
        (self.workload)(&mut Case {
            rig,
            kernel,
            ptx,
            rng,
        })
    }

    fn expected(&self, case: usize) -> &[u8] {
        self.expected[case].get_or_init(|| self.run(&self.pristine, self.module.ptx, case).unwrap())
    }

    /// Whether the first `cases` cases show a difference, and if so whether by a fault.
    fn exposes(&mut self, text: &str, cases: usize) -> Option<bool> {
        let rig = Rig::new(self.ordinal, self.module.target);
        let differs = |(place, &case): (usize, &usize)| {
            let rewrite = |ptx: &str| if ptx == self.module.ptx { text } else { ptx }.to_owned();
            match emulator().rewriting_ptx(rewrite, || self.run(&rig, text, case)) {
                Ok(bits) => (bits != self.expected(case)).then_some((place, false)),
                Err(error) => {
                    // A mutant that failed to load would prove nothing.
                    assert!(error.to_string().contains("), thread ("), "{error}");
                    Some((place, true))
                }
            }
        };
        let (place, faulted) = self.order[..cases].iter().enumerate().find_map(differs)?;
        self.order[..=place].rotate_right(1);
        Some(faulted)
    }
}

/// `workloads` are those for f32 and for f64.
fn mutate(kernels: &[&'static Kernel], workloads: [Workload; 2]) {
    let options = DeviceOptions::new(Profile::H100).multiprocessors(1);
    let options = options.instruction_limit(INSTRUCTION_LIMIT);
    let ordinal = emulator().add_device(options);
    let (mut faults, mut wrong_results) = (0, 0);
    let mut survivors = BTreeMap::<_, Vec<_>>::new();
    for &kernel in kernels {
        for &module in kernel.modules {
            let mut trial = Trial {
                ordinal,
                kernel,
                module,
                workload: workloads[usize::from(kernel.symbol.ends_with("f64"))],
                pristine: Rig::new(ordinal, module.target),
                expected: vec![OnceCell::new(); CASES],
                order: (0..CASES).collect(),
            };
            let ((), launches) =
                emulator().launches(|| (0..4).for_each(|case| _ = trial.expected(case)));
            let is_launched = launches.iter().any(|launch| launch.kernel == kernel.symbol);
            assert!(is_launched, "no case launches {}", module.name);
            assert_eq!(
                trial.exposes(module.ptx, 4),
                None,
                "{} fails undamaged",
                module.name
            );

            for mutant in Mutant::all(module.ptx) {
                match trial.exposes(&mutant.apply(module.ptx), CASES) {
                    Some(true) => faults += 1,
                    Some(false) => wrong_results += 1,
                    None => survivors
                        .entry((module.name, mutant.damage))
                        .or_default()
                        .push(mutant.line),
                }
            }
        }
    }
    let survived: usize = survivors.values().map(Vec::len).sum();
    let first = kernels[0].symbol;
    println!(
        "{first} and the rest: {faults} faults, {wrong_results} wrong results, {survived} survivors"
    );
    assert!(faults + wrong_results > 0);
    equivalents::assert_listed(kernels, &survivors);
}

macro_rules! sources {
    ($($test:ident: $kernels:expr, by $($workload:ident)::+;)*) => {
        const MUTATED: &[&[&Kernel]] = &[$($kernels),*];
        $(#[test]
        fn $test() {
            mutate($kernels, [$($workload)::+::<f32>, $($workload)::+::<f64>]);
        })*
    };
}

sources! {
    emulated_gpu_catches_sum_mutants: l1::sum::ALL, by vectors::reduction;
    emulated_gpu_catches_asum_mutants: l1::asum::ALL, by vectors::reduction;
    emulated_gpu_catches_dot_mutants: l1::dot::ALL, by vectors::reduction;
    emulated_gpu_catches_nrm2_mutants: l1::nrm2::ALL, by vectors::reduction;
    emulated_gpu_catches_short_vector_mutants: l1::short_vectors::ALL, by vectors::reduction;
    emulated_gpu_catches_extreme_mutants: l1::extremes::ALL, by vectors::reduction;
    emulated_gpu_catches_short_column_mutants: l1::short_columns::ALL, by matrices::columns;
    emulated_gpu_catches_long_column_mutants: l1::long_columns::ALL, by matrices::columns;
    emulated_gpu_catches_chunk_merging_mutants: l1::merge_chunks::ALL, by matrices::merge;
    emulated_gpu_catches_tiled_update_mutants: strided_copy::ALL, by matrices::update;
    emulated_gpu_catches_update_mutants: l1::update::ALL, by vectors::update;
    emulated_gpu_catches_baseline_tile_mutants: l3::baseline::ALL, by products::tile;
    emulated_gpu_catches_pipelined_tile_mutants: l3::pipelined::ALL, by products::tile;
    emulated_gpu_catches_tensor_tile_mutants: l3::tensor::ALL, by products::tile;
    emulated_gpu_catches_thin_tile_mutants: l3::thin::ALL, by products::tile;
    emulated_gpu_catches_direct_mutants: l3::direct::ALL, by products::direct;
    emulated_gpu_catches_element_mutants: l3::elements::ALL, by products::elements;
    emulated_gpu_catches_small_product_mutants: l3::small::ALL, by products::small;
    emulated_gpu_catches_solver_mutants: l3::solve::ALL, by solvers::any;
    emulated_gpu_catches_blocked_solver_mutants: l3::blocked::ALL, by solvers::blocked;
    emulated_gpu_catches_baseline_update_mutants: l3::baseline_update::ALL, by solvers::update;
    emulated_gpu_catches_pipelined_update_mutants: l3::pipelined_update::ALL, by solvers::update;
    emulated_gpu_catches_tensor_update_mutants: l3::tensor_update::ALL, by solvers::update;
    emulated_gpu_catches_inverse_mutants: l3::invert::ALL, by solvers::inverse;
}

#[test]
fn emulated_gpu_catches_tensor_test_mutants() {
    mutate(l3::tensor_test::ALL, [products::tensor_test; 2]);
}

#[test]
fn emulated_gpu_catches_status_search_mutants() {
    mutate(l3::first_failure::ALL, [vectors::first_failure; 2]);
}

#[test]
fn every_shipped_kernel_is_mutated() {
    let symbols = |sources: &[&[&'static Kernel]]| {
        let kernels = sources.iter().copied().flatten();
        kernels
            .map(|kernel| kernel.modules[0].name)
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(
        symbols(&[MUTATED, &[l3::tensor_test::ALL, l3::first_failure::ALL]].concat()),
        symbols(&[l1::SOURCES, l3::SOURCES, &[strided_copy::ALL]].concat())
    );
}
