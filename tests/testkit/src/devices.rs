//! The streams that a test runs on.

use std::env;
use std::sync::OnceLock;

use cudarc::driver::CudaContext;
use glass_core::backend::simd::InstructionSet;
use glass_core::{Device, Stream};
use glass_emulator::Emulator;

#[derive(PartialEq)]
enum Choice {
    Emulated,
    Cpu,
    Hardware,
}

fn choice() -> Choice {
    match env::var("GLASS_TEST_DEVICES").unwrap_or_default().as_str() {
        "" => Choice::Emulated,
        "cpu" => Choice::Cpu,
        "hardware" => Choice::Hardware,
        other => panic!("GLASS_TEST_DEVICES is `{other}`, not `cpu` or `hardware`"),
    }
}

/// Whether the GPU is the machine's real one.
pub fn is_on_hardware() -> bool {
    choice() == Choice::Hardware
}

/// The emulated driver, loaded if need be, for a test that wants its counters or failures.
pub fn emulator() -> Emulator {
    assert!(!is_on_hardware(), "this test needs the emulator");
    glass_emulator::load().unwrap()
}

fn load_driver() {
    if !is_on_hardware() {
        emulator();
    }
}

/// A threaded stream for each instruction set that the CPU has, or for the one that `GLASS_SIMD` names,
/// and a serial one for the widest.
pub fn cpu_streams() -> Vec<Stream> {
    let devices: Vec<_> = match env::var_os("GLASS_SIMD") {
        Some(_) => vec![Device::cpu()],
        None => InstructionSet::available().map(Device::cpu_at).collect(),
    };
    let serial = devices.last().map(Device::serial_stream);
    let streams = devices.iter().map(Device::eager_stream).chain(serial);
    streams.map(Result::unwrap).collect()
}

/// Every GPU that the driver shows, kept open so that its kernels are loaded once.
fn gpus() -> &'static [Device] {
    static GPUS: OnceLock<Vec<Device>> = OnceLock::new();
    GPUS.get_or_init(|| {
        load_driver();
        let first = Device::cuda(0).expect("the tests need a GPU, emulated or real");
        let others = (1..).map_while(|ordinal| Device::cuda(ordinal).ok());
        std::iter::once(first).chain(others).collect()
    })
}

/// A new stream on the first GPU, whose context all tests share.
pub fn gpu_stream() -> Stream {
    gpus()[0].stream().unwrap()
}

/// A new stream on each GPU. The emulator shows one for each of its profiles.
pub fn gpu_streams() -> Vec<Stream> {
    gpus().iter().map(|gpu| gpu.stream().unwrap()).collect()
}

/// A Hopper GPU, which can run every kernel, or else the first, once for each target that the
/// kernels are built for, the oldest first.
pub fn gpu_variants() -> Vec<Device> {
    let capability = |gpu: &Device| gpu.limits().unwrap().compute_capability;
    let hopper = gpus().iter().find(|gpu| capability(gpu) == (9, 0));
    let gpu = hopper.unwrap_or(&gpus()[0]);
    let targets = [60, 80, 90]
        .into_iter()
        .filter(|target| target / 10 <= capability(gpu).0);
    targets.map(|target| gpu.clone().with_ptx(target)).collect()
}

/// The first GPU in a context of its own, for a test that makes it fault or counts its memory.
pub fn private_gpu() -> Device {
    load_driver();
    Device::from_cudarc(&CudaContext::new_non_primary(0, 0).unwrap()).unwrap()
}

/// The [`cpu_streams`] and one GPU's. Calls take the GPUs and the [`gpu_variants`] in turn, so that a
/// property test covers them all at the cost of one.
pub fn streams() -> Vec<Stream> {
    thread_local!(static CALLS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });
    let mut streams = cpu_streams();
    if choice() != Choice::Cpu {
        let call = CALLS.replace(CALLS.get() + 1);
        let variants = gpu_variants();
        let mut in_turn = gpus().iter().chain(&variants).cycle();
        streams.push(in_turn.nth(call).unwrap().stream().unwrap());
    }
    streams
}

/// Runs `work` in a new rayon pool of `threads`.
pub fn in_pool<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.unwrap().install(work)
}
