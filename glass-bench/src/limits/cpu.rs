//! The CPU's limits, with every thread busy and none waiting for another.

use std::hint::black_box;
use std::sync::Barrier;
use std::time::{Duration, Instant};

use super::{Bandwidth, Limits};

const ATTEMPTS: usize = 5;
const ATTEMPT: Duration = Duration::from_millis(6);
/// Powers of two from a first-level cache to well past the last.
const FOOTPRINT_BITS: std::ops::RangeInclusive<u32> = 15..=30;
/// Independent vectors in flight: more than two units with a latency of five can hold up.
const CHAINS: usize = 12;
const FMA_STEPS: usize = 1 << 14;

#[derive(Clone, Copy)]
#[repr(align(512))]
struct Block([u32; 128]);

enum Probe<'a> {
    Fma32,
    Fma64,
    Read(&'a [Block]),
    Update(&'a mut [Block]),
}

impl Probe<'_> {
    /// Returns the operations done or the bytes moved.
    fn run(&mut self) -> usize {
        #[cfg(target_arch = "x86_64")]
        {
            #[target_feature(enable = "avx512f")]
            fn avx512(probe: &mut Probe<'_>) -> usize {
                probe.run_with::<16, 8>()
            }
            #[target_feature(enable = "avx2,fma")]
            fn avx2(probe: &mut Probe<'_>) -> usize {
                probe.run_with::<8, 4>()
            }
            if is_x86_feature_detected!("avx512f") {
                // SAFETY: the CPU has the feature.
                return unsafe { avx512(self) };
            }
            if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
                // SAFETY: the CPU has both features.
                return unsafe { avx2(self) };
            }
        }
        // Two NEON vectors to a chain, as there may be four units.
        self.run_with::<8, 4>()
    }

    #[inline(always)]
    fn run_with<const F32_LANES: usize, const F64_LANES: usize>(&mut self) -> usize {
        match self {
            Self::Fma32 => multiply_add::<f32, F32_LANES>(f32::mul_add),
            Self::Fma64 => multiply_add::<f64, F64_LANES>(f64::mul_add),
            Self::Read(blocks) => {
                let mut seen = [0; 64];
                for block in black_box(*blocks) {
                    for (lane, bits) in seen.iter_mut().enumerate() {
                        *bits ^= block.0[lane] ^ block.0[lane + 64];
                    }
                }
                black_box(seen);
                size_of_val(*blocks)
            }
            Self::Update(blocks) => {
                for block in black_box(&mut **blocks) {
                    block.0.iter_mut().for_each(|bits| *bits = !*bits);
                }
                2 * size_of_val(*blocks)
            }
        }
    }
}

#[inline(always)]
fn multiply_add<T: Copy + From<f32>, const LANES: usize>(fma: impl Fn(T, T, T) -> T) -> usize {
    let (factor, term) = black_box((T::from(0.5), T::from(1.0)));
    let mut chains = black_box([[term; LANES]; CHAINS]);
    for _ in 0..FMA_STEPS {
        for chain in &mut chains {
            for lane in chain {
                *lane = fma(*lane, factor, term);
            }
        }
    }
    black_box(chains);
    2 * LANES * CHAINS * FMA_STEPS
}

/// The best total rate of the probes, each on a thread of its own, over the same stretch of time.
fn best_rate(probes: Vec<Probe<'_>>) -> f64 {
    let together = Barrier::new(probes.len());
    let attempt = |probe: &mut Probe<'_>| {
        together.wait();
        let (start, mut done) = (Instant::now(), 0);
        while start.elapsed() < ATTEMPT {
            // Reading the clock costs as much as a pass over a small cache.
            let enough = done + (1 << 23);
            while done < enough {
                done += probe.run();
            }
        }
        (start, Instant::now(), done as f64)
    };
    let runs: Vec<[_; ATTEMPTS]> = std::thread::scope(|scope| {
        let spawn = |mut probe| scope.spawn(move || std::array::from_fn(|_| attempt(&mut probe)));
        let threads: Vec<_> = probes.into_iter().map(spawn).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().expect("a probe does not panic"))
            .collect()
    });
    let total = |at: usize| {
        let merged = runs
            .iter()
            .map(|run| run[at])
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1), a.2 + b.2));
        merged.map_or(0.0, |(start, end, done)| done / (end - start).as_secs_f64())
    };
    (0..ATTEMPTS).map(total).fold(0.0, f64::max)
}

pub(super) fn measure() -> Limits {
    let threads = rayon::current_num_threads();
    let mut memory = vec![Block([1; 128]); (1 << FOOTPRINT_BITS.end()) / size_of::<Block>()];
    let bandwidth = |bits| {
        let footprint = 1usize << bits;
        let blocks = &mut memory[..footprint / size_of::<Block>()];
        let share = blocks.len().div_ceil(threads);
        let read = best_rate(blocks.chunks(share).map(Probe::Read).collect());
        let mixed = best_rate(blocks.chunks_mut(share).map(Probe::Update).collect());
        Bandwidth {
            footprint,
            read,
            mixed,
        }
    };
    Limits {
        bandwidths: FOOTPRINT_BITS.map(bandwidth).collect(),
        f32_flops: best_rate((0..threads).map(|_| Probe::Fma32).collect()),
        f64_flops: best_rate((0..threads).map(|_| Probe::Fma64).collect()),
    }
}
