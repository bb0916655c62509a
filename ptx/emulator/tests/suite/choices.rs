//! What the emulator does where hardware is free to differ.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use cudarc::driver::sys;
use glass_emulator::{DeviceOptions, Profile};

use crate::gpu::{Gpu, shape};
use crate::isa::graphs::built_by_hand;
use crate::isa::mma::{SHAPES, is_chain};
use crate::isa::warp::check;

#[test]
fn emulated_nodes_with_no_dependency_run_in_any_order() {
    let gpu = Gpu::new();
    assert!((0..20).any(|_| built_by_hand(&gpu, false) != 1213));
}

#[test]
fn an_emulated_user_object_outlives_its_graph_and_the_launches() {
    static DESTROYED: AtomicBool = AtomicBool::new(false);
    extern "C" fn destroy(_: *mut c_void) {
        DESTROYED.store(true, SeqCst);
    }
    let gpu = Gpu::new();
    // SAFETY: each pointer is to a local of the right type, or may be null.
    let graph = gpu.capture(|| unsafe {
        let (mut status, mut graph, mut object) = (std::mem::zeroed(), null_mut(), null_mut());
        let (stream, none) = (gpu.stream.cu_stream(), null_mut());
        sys::cuStreamGetCaptureInfo_v2(
            stream,
            &raw mut status,
            null_mut(),
            &raw mut graph,
            none,
            null_mut(),
        );
        sys::cuUserObjectCreate(&raw mut object, null_mut(), Some(destroy), 1, 1);
        sys::cuGraphRetainUserObject(graph, object, 1, 1)
            .result()
            .unwrap();
    });
    graph.unwrap().launch().unwrap();
    assert!(!DESTROYED.load(SeqCst));
    gpu.stream.synchronize().unwrap();
    assert!(DESTROYED.load(SeqCst));
}

/// On a GPU it is the warp's place in its SM, which the ISA leaves open.
#[test]
fn the_emulated_warp_id_counts_within_the_block() {
    let body = "mov.u32 r, %warpid; st.global.b32 [own], r;";
    let words = Gpu::new().snippet(shape(1, 70), 0, body).unwrap();
    assert!(words[..70].iter().copied().eq((0..70).map(|t| t / 32)));
}

#[test]
fn an_emulated_device_can_sum_in_another_order() {
    let gpu = Gpu::with(DeviceOptions::new(Profile::H100).reordered_mma());
    for (m, k) in SHAPES {
        assert!(!is_chain(&gpu, (m, k), &Vec::from_iter(0..k)));
        assert!(is_chain(&gpu, (m, k), &Vec::from_iter((0..k).rev())));
    }
}

/// The ISA leaves it to the compiler where lanes meet.
#[test]
fn emulated_divergent_lanes_meet_again_wherever_the_code_lies() {
    let split = "setp.lt.u32 p, t, 8; @p bra LOW; activemask.b32 r; bra.uni END; LOW: activemask.b32 r; END:";
    check(32, &format!("{split} mov.b32 s, r"), |t| {
        if t < 8 { 0xff } else { !0xff }
    });
    check(32, &format!("{split} activemask.b32 r"), |_| u32::MAX);
    let out_of_line = "setp.lt.u32 p, t, 8; @p bra FAR; BACK: activemask.b32 r; bra.uni END; FAR: bra.uni BACK; END: mov.b32 s, r";
    check(32, out_of_line, |_| u32::MAX);
    let uneven_loop = "mov.b32 s, 0; bra.uni TEST; DONE: activemask.b32 r; bra.uni END;
        TEST: setp.ge.u32 p, s, t; @p bra DONE; add.u32 s, s, 1; bra.uni TEST; END: add.u32 r, r, s";
    check(32, uneven_loop, |t| t.wrapping_sub(1));
}
