//! Bad addresses and never-written memory.

use cudarc::driver::sys::CUresult::{
    self, CUDA_ERROR_ILLEGAL_ADDRESS as ILLEGAL, CUDA_ERROR_LAUNCH_FAILED as FAILED,
    CUDA_ERROR_MISALIGNED_ADDRESS as MISALIGNED,
};
use cudarc::driver::{CudaContext, CudaSlice, LaunchConfig};

use crate::gpu::{Gpu, shape};
use crate::snippet::{assert_fault, faults, passes};

const LOAD_OTHER: &str = "mad.wide.u32 d, t, 4, other; ld.global.b32 r, [d]; // fault";

#[track_caller]
fn load_faults(gpu: &Gpu, address: u64, threads: u32, code: CUresult, words: &str) {
    let error = gpu
        .snippet(shape(1, threads), address, LOAD_OTHER)
        .unwrap_err();
    assert_fault(error, LOAD_OTHER, code, words);
}

fn unwritten(gpu: &Gpu, len: usize) -> CudaSlice<u8> {
    // SAFETY: the emulator refuses to read it.
    unsafe { gpu.stream.alloc(len) }.unwrap()
}

#[test]
fn a_fault_names_the_block_and_the_thread() {
    let body =
        "mad.lo.u32 r, b, 100, t; setp.eq.u32 p, r, 237; @p st.global.b32 [base+8192], t; // fault";
    let words = "block (2, 0, 0), thread (37, 0, 0): a global store of 4 bytes is out of bounds: offset 8192 of an allocation of 8192 bytes";
    faults(4, 64, body, ILLEGAL, words);
}

#[test]
fn each_space_has_bounds() {
    for (access, words) in [
        (
            "ld.global.b32 r, [base+-4]",
            "global load of 4 bytes is out of bounds: offset -4",
        ),
        (
            "ld.global.b32 r, [other]",
            "address 0x0 is in no allocation",
        ),
        (
            "red.global.add.u32 [base+8192], 1",
            "global atomic of 4 bytes is out of bounds",
        ),
        ("st.shared.b32 [tile+4096], t", "offset 4096 of `tile`"),
        ("st.shared.b32 [next+-4], t", "offset -4 of `next`"),
        (
            "st.shared.b32 [dynamic], t",
            "`dynamic shared memory`, which has 0 bytes",
        ),
        (
            "st.local.b32 [stack+32], t",
            "local store of 4 bytes is out of bounds",
        ),
        (
            "mov.u64 d, second; ld.param.b64 d, [d+8]",
            "parameter load of 8 bytes is out of bounds",
        ),
        (
            "cvta.shared.u64 d, tile; st.b32 [d+4096], t",
            "shared store of 4 bytes is out of bounds",
        ),
        (
            "cvta.shared.u64 d, tile; st.global.b32 [d], t",
            "in no allocation",
        ),
    ] {
        faults(1, 1, &format!("{access}; // fault"), ILLEGAL, words);
    }
    passes(
        1,
        1,
        "st.global.b32 [base+8188], t; st.shared.b32 [tile+4092], t; st.local.b32 [stack+28], t;",
    );
}

#[test]
fn a_null_pointer_is_not_mistaken_for_a_race() {
    faults(
        1,
        32,
        "st.global.b32 [other], t; // fault",
        ILLEGAL,
        "in no allocation",
    );
}

#[test]
fn an_access_that_straddles_the_end_is_out_of_bounds() {
    let gpu = Gpu::new();
    let buffer = gpu.zeros::<u8>(10);
    load_faults(
        &gpu,
        gpu.address(&buffer),
        3,
        ILLEGAL,
        "thread (2, 0, 0): a global load of 4 bytes is out of bounds",
    );
}

#[test]
fn dynamic_shared_memory_ends_where_the_launch_says() {
    let body = "mov.u32 r, dynamic; mad.lo.u32 r, t, 4, r; st.shared.b32 [r], t; // fault";
    let run = |threads| {
        Gpu::new().snippet(
            LaunchConfig {
                shared_mem_bytes: 40,
                ..shape(1, threads)
            },
            0,
            body,
        )
    };
    run(10).unwrap();
    assert_fault(run(11).unwrap_err(), body, ILLEGAL, "thread (10, 0, 0)");
}

#[test]
fn an_access_must_be_aligned_to_its_whole_width() {
    for access in [
        "ld.global.b32 r, [base+2]",
        "ld.global.v4.b32 {r, s, u, v}, [base+8]",
        "st.shared.v2.b32 [tile+4], {t, t}",
        "st.local.b16 [stack+1], t",
        "atom.global.add.u64 d, [base+4], 1",
    ] {
        faults(
            1,
            1,
            &format!("{access}; // fault"),
            MISALIGNED,
            "is misaligned",
        );
    }
    // The addresses of inactive lanes do not matter.
    passes(
        1,
        32,
        "setp.eq.u32 p, t, 4; @p ld.global.v4.b32 {r, s, u, v}, [own];",
    );
}

#[test]
fn freed_memory_is_refused_even_after_another_allocation() {
    let gpu = Gpu::new();
    let address = gpu.address(&gpu.zeros::<u32>(8));
    let _next = gpu.zeros::<u32>(8);
    load_faults(&gpu, address, 1, ILLEGAL, "is in freed memory");
}

#[test]
fn another_contexts_memory_is_refused() {
    let gpu = Gpu::new();
    let same_device = CudaContext::new_non_primary(gpu.ordinal, 0).unwrap();
    let foreign = same_device.default_stream().alloc_zeros::<u32>(8).unwrap();
    load_faults(
        &gpu,
        foreign.leak(),
        1,
        ILLEGAL,
        "is in another context's memory",
    );
}

#[test]
fn never_written_memory_is_refused_to_the_byte() {
    for body in [
        "ld.shared.b32 r, [slot]; // fault",
        "st.shared.b16 [slot], t; ld.shared.b32 r, [slot]; // fault",
        "atom.shared.add.u32 r, [tile], 1; // fault",
        "setp.ne.u32 p, t, 5; @p st.local.b32 [stack], t; ld.local.b32 r, [stack]; // fault",
        // What one block leaves behind is not the next one's.
        "setp.ne.u32 p, b, 1; @p st.shared.b32 [slot], t; ld.shared.b32 r, [slot]; // fault",
        "setp.ne.u32 p, b, 1; @p st.local.b32 [stack], t; ld.local.b32 r, [stack]; // fault",
    ] {
        faults(3, 8, body, FAILED, "never-written");
    }
}

#[test]
fn copies_carry_which_bytes_were_written() {
    let gpu = Gpu::new();
    let (mut source, mut copy) = (unwritten(&gpu, 100), gpu.zeros::<u8>(100));
    gpu.stream
        .memcpy_htod(&[1; 50], &mut source.slice_mut(..50))
        .unwrap();
    gpu.stream
        .memset_zeros(&mut source.slice_mut(51..))
        .unwrap();
    gpu.stream.memcpy_dtod(&source, &mut copy).unwrap();
    assert_eq!(gpu.download(&copy)[48..53], [1, 1, 0xff, 0, 0]);
    gpu.snippet(shape(1, 12), gpu.address(&copy), LOAD_OTHER)
        .unwrap();
    gpu.snippet(shape(1, 12), gpu.address(&copy) + 52, LOAD_OTHER)
        .unwrap();
    load_faults(
        &gpu,
        gpu.address(&copy),
        25,
        FAILED,
        "thread (12, 0, 0): a global load of 4 bytes is of never-written",
    );
}

#[test]
fn offsets_past_four_gigabytes_work() {
    let gpu = Gpu::new();
    let buffer = gpu.zeros::<u8>(20 << 30);
    let body = "mul.wide.u32 d, t, 0x50000000; mad.lo.u64 d, d, 2, other; ld.global.b32 r, [d]; add.u32 r, r, t; st.global.b32 [d], r;";
    gpu.snippet(shape(1, 8), gpu.address(&buffer), body)
        .unwrap();
    let last = 7 * 0xa000_0000;
    assert_eq!(
        gpu.stream
            .clone_dtoh(&buffer.slice(last..last + 2))
            .unwrap(),
        [7, 0]
    );
}
