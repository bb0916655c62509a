//! Threads that flush subnormals to zero, as audio and graphics libraries leave them.
#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]

use std::arch::asm;
use std::hint::black_box;
use std::sync::Barrier;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use glass_core::Device;
use glass_core::backend::Backend;

/// Also rounds towards zero, which valgrind does honour.
fn leave_the_default_mode() {
    // SAFETY: the thread goes on to compute nothing but `is_in_the_default_mode`.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("ldmxcsr [{}]", in(reg) &0xffc0u32);
        #[cfg(target_arch = "aarch64")]
        asm!("msr fpcr, {}", in(reg) 0x1c0_0000u64);
    }
}

#[inline(never)]
fn is_in_the_default_mode() -> bool {
    let least = black_box(f32::from_bits(1));
    let rounded = black_box(black_box(16_777_219i32) as f32);
    black_box(least + least).to_bits() == 2 && rounded == 16_777_220.0
}

#[test]
fn workers_compute_in_the_default_mode_and_get_their_own_back() {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(3)
        .build()
        .unwrap();
    pool.broadcast(|_| leave_the_default_mode());
    let stream = Device::cpu().stream().unwrap();
    let (meeting, right) = (Barrier::new(3), AtomicUsize::new(0));
    pool.install(|| {
        let Backend::Cpu(cpu) = stream.backend() else {
            unreachable!()
        };
        cpu.for_each(3, |_, _| {
            meeting.wait();
            right.fetch_add(usize::from(is_in_the_default_mode()), Relaxed);
        });
    });
    assert_eq!(right.into_inner(), 3);
    assert_eq!(pool.broadcast(|_| is_in_the_default_mode()), [false; 3]);
}
