//! Kernels of a few lines.

use cudarc::driver::sys::CUresult;
use cudarc::driver::{DriverError, LaunchConfig};
use glass_emulator::{Counts, DeviceOptions, Profile};

use crate::gpu::{Gpu, cause, emulator, shape};

/// The words of the zeroed buffer that a snippet gets.
pub const WORDS: usize = 2048;

/// `t` is the thread and `b` the block. `base` is the buffer and `own` the thread's word of it,
/// `other` is the second argument, and `slot` is the address of the thread's word of `tile`.
const PROLOGUE: &str = ".version 7.8
.target sm_80
.address_size 64
.extern .shared .align 16 .b8 dynamic[]; .extern .func __assertfail();
.visible .entry snippet(.param .u64 first, .param .u64 second) {
.reg .pred p, q; .reg .b16 h, g; .reg .b32 t, b, r, s, u, v, slot; .reg .b64 base, other, own, d, e;
.shared .align 16 .b8 tile[4096]; .shared .align 4 .b8 next[64]; .local .align 16 .b8 stack[32];
ld.param.u64 base, [first]; ld.param.u64 other, [second];
mov.u32 t, %tid.x; mov.u32 b, %ctaid.x; mad.wide.u32 own, t, 4, base;
mov.u32 slot, tile; mad.lo.u32 slot, t, 4, slot;
";

/// The instructions that every snippet has: the prologue's, and a `ret`.
pub const OVERHEAD: u64 = 8;

pub fn module(body: &str) -> String {
    format!("{PROLOGUE}{body}\nret;\n}}\n")
}

impl Gpu {
    /// The buffer after a snippet has run.
    pub fn snippet(
        &self,
        shape: LaunchConfig,
        other: u64,
        body: &str,
    ) -> Result<Vec<u32>, DriverError> {
        let buffer = self.zeros::<u32>(WORDS);
        let function = self.function(&module(body), "snippet");
        self.run(&function, shape, &[self.address(&buffer), other])?;
        Ok(self.download(&buffer))
    }
}

/// Devices that differ in the order of their blocks and warps.
pub fn seeded_gpus() -> impl Iterator<Item = Gpu> {
    let options = DeviceOptions::new(Profile::Rtx3090).instruction_limit(200_000);
    (0..6).map(move |seed| Gpu::with(options.seed(seed)))
}

/// The buffer after a snippet, which must be the same in every order.
#[track_caller]
pub fn passes(blocks: u32, threads: u32, body: &str) -> Vec<u32> {
    let outcomes =
        seeded_gpus().map(|gpu| gpu.snippet(shape(blocks, threads), 0, body).map_err(cause));
    let outcomes: Vec<_> = outcomes.collect();
    for outcome in &outcomes {
        assert_eq!(outcome.as_ref().err(), None, "{body}");
        assert!(*outcome == outcomes[0], "{body}");
    }
    outcomes[0].clone().unwrap()
}

/// Checks that an error has this code and these words, and names the kernel, a block, a thread
/// and one of the lines of `body` that are marked `// fault`.
#[track_caller]
pub fn assert_fault(error: DriverError, body: &str, code: CUresult, words: &str) {
    let message = cause(error);
    assert_eq!(error.0, code, "{message}");
    assert!(message.contains(words), "`{words}` is not in: {message}");
    let module = module(body);
    let mut marked = (1..)
        .zip(module.lines())
        .filter(|(_, line)| line.ends_with("// fault"));
    let names_line = marked.any(|(line, _)| {
        message.starts_with(&format!("kernel `snippet`, PTX line {line}, block ("))
    });
    assert!(names_line && message.contains("), thread ("), "{message}");
}

/// Checks that a snippet faults, in every order.
#[track_caller]
pub fn faults(blocks: u32, threads: u32, body: &str, code: CUresult, words: &str) {
    for gpu in seeded_gpus() {
        let error = gpu.snippet(shape(blocks, threads), 0, body).err();
        assert_fault(error.expect(body), body, code, words);
    }
}

pub fn counts(blocks: u32, threads: u32, body: &str) -> Counts {
    let work = || Gpu::new().snippet(shape(blocks, threads), 0, body).unwrap();
    emulator().launches(work).1[0].counts
}
