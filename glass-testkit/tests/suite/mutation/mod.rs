//! Damages every shipped kernel, one change at a time, and requires that the emulator faults or
//! that a result changes. `--nocapture` shows the totals.

mod equivalents;
mod mutants;
mod products;
mod vectors;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::Arc;

use cudarc::driver::CudaContext;
use glass_core::{Buffer, Device, Stream};
use glass_emulator::{DeviceOptions, Profile};
use glass_testkit::{Rng, TestScalar, Values, emulator};

use mutants::{Kernel, Mutant};

/// How many random cases a mutant must pass to have survived.
const CASES: usize = 150;
/// Several times what any case needs, so that a mutant's endless loop costs little.
const INSTRUCTION_LIMIT: u64 = 300_000;

/// The bits of a case's results.
type Outcome = Result<Vec<u8>, Box<dyn std::error::Error>>;

/// A fresh context, so that modules are loaded anew and a fault goes no further.
struct Rig {
    context: Arc<CudaContext>,
    device: Device,
    stream: Stream,
}

impl Rig {
    fn new(ordinal: usize) -> Self {
        let context = CudaContext::new_non_primary(ordinal, 0).unwrap();
        let device = Device::from_cudarc(&context).unwrap();
        let stream = device.stream().unwrap();
        Self {
            context,
            device,
            stream,
        }
    }
}

/// One random use of one kernel. Buffers have no slack, so a stray access is out of bounds.
struct Case<'a> {
    rig: &'a Rig,
    module: &'a str,
    kernel: &'a str,
    rng: Rng,
}

impl Case<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.below(choices.len())]
    }

    fn between(&mut self, least: usize, most: usize) -> usize {
        least + self.rng.below(most - least + 1)
    }

    fn buffer<T: TestScalar>(&mut self, len: usize) -> glass_core::Result<Buffer<T>> {
        self.rig
            .stream
            .upload(&self.rng.fill(len, Values::Uniform)[..])
    }

    fn bits<T: TestScalar>(&self, buffer: &Buffer<T>) -> Outcome {
        Ok(bytemuck::cast_slice(&self.rig.stream.download(buffer)?).to_vec())
    }
}

type Workload = fn(&mut Case) -> Outcome;

/// The mutants of one kernel, and the results that they should fail to give.
struct Trial<'a> {
    ordinal: usize,
    module: &'a str,
    kernel: &'a Kernel<'a>,
    workload: Workload,
    pristine: &'a Rig,
    expected: Vec<OnceCell<Vec<u8>>>,
    /// The cases, with the latest to catch a mutant first, as its neighbours fall to the same one.
    order: Vec<usize>,
    /// The rest of the module, less the kernels that no case needs, which would be slow to load.
    surroundings: String,
}

impl Trial<'_> {
    fn run(&self, rig: &Rig, case: usize) -> Outcome {
        let (module, kernel) = (self.module, self.kernel.name);
        (self.workload)(&mut Case {
            rig,
            module,
            kernel,
            rng: Rng(case as u64),
        })
    }

    fn expected(&self, case: usize) -> &[u8] {
        self.expected[case].get_or_init(|| self.run(self.pristine, case).unwrap())
    }

    /// Whether the first `cases` cases show a difference, and if so whether by a fault.
    fn exposes(&mut self, mutant: Option<&Mutant>, cases: usize) -> Option<bool> {
        let text = format!("{}\n{}", self.surroundings, self.kernel.text(mutant));
        let rig = Rig::new(self.ordinal);
        let (place, faulted) =
            self.order[..cases]
                .iter()
                .enumerate()
                .find_map(|(place, &case)| {
                    let rewrite =
                        |ptx: &str| if ptx == self.module { &text } else { ptx }.to_owned();
                    match emulator().rewriting_ptx(rewrite, || self.run(&rig, case)) {
                        Ok(bits) => (bits != self.expected(case)).then_some((place, false)),
                        Err(error) => {
                            // A mutant that failed to load would prove nothing.
                            assert!(error.to_string().contains("), thread ("), "{error}");
                            Some((place, true))
                        }
                    }
                })?;
        self.order[..=place].rotate_right(1);
        Some(faulted)
    }
}

/// `workloads` are those for f32 and for f64.
fn mutate(file: &str, workloads: [Workload; 2]) {
    let module = fs::read_to_string(format!("{PREBUILT}/{file}.ptx")).unwrap();
    let module = &match vectors::block_index(file) {
        0 => module,
        index => module.replace("%ctaid.x", &index.to_string()),
    };
    let options = DeviceOptions::new(Profile::Orin).instruction_limit(INSTRUCTION_LIMIT);
    let ordinal = emulator().add_device(options);
    let pristine = &Rig::new(ordinal);
    let (preamble, kernels) = mutants::split(module);
    let (mut faults, mut wrong_results) = (0, 0);
    let mut survivors = BTreeMap::<_, Vec<_>>::new();
    for kernel in &kernels {
        let mut trial = Trial {
            ordinal,
            module,
            kernel,
            workload: workloads[usize::from(file.contains("f64") || kernel.name.contains("f64"))],
            pristine,
            expected: vec![OnceCell::new(); CASES],
            order: (0..CASES).collect(),
            surroundings: preamble.clone(),
        };
        let ((), launches) =
            emulator().launches(|| (0..4).for_each(|case| _ = trial.expected(case)));
        let mut needed: BTreeSet<_> = launches
            .iter()
            .map(|launch| launch.kernel.as_str())
            .collect();
        assert!(
            needed.remove(kernel.name),
            "no case launches {}",
            kernel.name
        );
        let companions = kernels.iter().filter(|other| needed.contains(other.name));
        trial
            .surroundings
            .extend(companions.map(|other| other.text(None)));
        assert_eq!(
            trial.exposes(None, 4),
            None,
            "{} fails undamaged",
            kernel.name
        );

        for mutant in kernel.mutants() {
            match trial.exposes(Some(&mutant), CASES) {
                Some(true) => faults += 1,
                Some(false) => wrong_results += 1,
                None => survivors
                    .entry((kernel.name, mutant.damage))
                    .or_default()
                    .push(mutant.line),
            }
        }
    }
    let survived: usize = survivors.values().map(Vec::len).sum();
    println!("{file}: {faults} faults, {wrong_results} wrong results, {survived} survivors");
    assert!(faults > 0);
    equivalents::assert_listed(file, &survivors);
}

const PREBUILT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../ptx/prebuilt");

macro_rules! modules {
    ($($test:ident: $file:literal by $($workload:ident)::+,)*) => {
        const FILES: &[&str] = &[$($file),*];
        $(#[test]
        fn $test() {
            mutate($file, [$($workload)::+::<f32>, $($workload)::+::<f64>]);
        })*
    };
}

modules! {
    emulated_gpu_catches_sum_mutants: "l1/sum" by vectors::reduction,
    emulated_gpu_catches_asum_mutants: "l1/asum" by vectors::reduction,
    emulated_gpu_catches_dot_mutants: "l1/dot" by vectors::reduction,
    emulated_gpu_catches_nrm2_mutants: "l1/nrm2" by vectors::reduction,
    emulated_gpu_catches_extremum_mutants: "l1/extremum" by vectors::reduction,
    emulated_gpu_catches_iamax_mutants: "l1/iamax" by vectors::reduction,
    emulated_gpu_catches_batched_reduction_mutants: "l1/batched" by vectors::batched,
    emulated_gpu_catches_update_mutants: "l1/update" by vectors::update,
    emulated_gpu_catches_gemm_f32_mutants: "l3/gemm_f32" by products::gemm,
    emulated_gpu_catches_gemm_f64_mutants: "l3/gemm_f64" by products::gemm,
    emulated_gpu_catches_batched_product_mutants: "l3/batch_products" by products::batched,
    emulated_gpu_catches_indexed_product_mutants: "l3/batch_indexed" by products::indexed,
    emulated_gpu_catches_chain_mutants: "l3/batch_chain" by products::chain,
}

#[test]
fn every_shipped_module_is_mutated() {
    for level in fs::read_dir(PREBUILT).unwrap() {
        for file in fs::read_dir(level.unwrap().path()).unwrap() {
            let path = file.unwrap().path();
            let is_listed = FILES
                .iter()
                .any(|name| path.with_extension("").ends_with(name));
            assert!(is_listed, "{}", path.display());
        }
    }
}
