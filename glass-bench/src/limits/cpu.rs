//! The CPU's limits, with every thread busy and none waiting for another.

use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use fearless_simd::{SimdBase, SimdFloat};
use glass_core::backend::simd::{Element, InstructionSet, Isa};
use glass_core::{Stream, with_simd};

use super::{Bandwidth, Limits};

const ATTEMPTS: usize = 6;
const ATTEMPT: Duration = Duration::from_millis(8);
/// Powers of two from a first-level cache to well past the last.
const FOOTPRINT_BITS: std::ops::RangeInclusive<u32> = 15..=30;
/// Independent vectors in flight: enough for two units with a latency of six, or three of four.
const ACCUMULATORS: usize = 12;
const FMA_STEPS: usize = 1 << 14;
/// The floats that a memory probe takes from one place at a time: eight of the widest vectors.
const BLOCK: usize = 128;
/// Reading several places at once gives the prefetchers more to do.
const STREAMS: usize = 4;

enum Probe<'a> {
    Fma32,
    Fma64,
    Read(&'a [f32]),
    ReadInStreams(&'a [f32]),
    Update(&'a mut [f32]),
}

impl Probe<'_> {
    /// Returns the operations done or the bytes moved.
    fn run<S: Isa>(&mut self, simd: S) -> usize {
        simd.vectorize(
            #[inline(always)]
            || match self {
                Self::Fma32 => multiply_add::<S, f32>(simd),
                Self::Fma64 => multiply_add::<S, f64>(simd),
                Self::Read(memory) => read::<S, 1>(simd, memory),
                Self::ReadInStreams(memory) => read::<S, STREAMS>(simd, memory),
                Self::Update(memory) => update(simd, memory),
            },
        )
    }
}

#[inline(always)]
fn multiply_add<S: Isa, T: Element>(simd: S) -> usize {
    let one = T::Vector::<S>::splat(simd, black_box(T::one()));
    let mut accumulators = black_box([one; ACCUMULATORS]);
    for _ in 0..FMA_STEPS {
        for sum in &mut accumulators {
            *sum = one.mul_add(one, *sum);
        }
    }
    black_box(accumulators);
    2 * T::Vector::<S>::LEN * ACCUMULATORS * FMA_STEPS
}

#[inline(always)]
fn read<S: Isa, const PLACES: usize>(simd: S, memory: &[f32]) -> usize {
    let (blocks, _) = black_box(memory).as_chunks::<BLOCK>();
    let length = blocks.len() / PLACES;
    let mut totals = [S::F32::splat(simd, 0.0); 8];
    for at in 0..length {
        for place in 0..PLACES {
            for (index, lanes) in blocks[place * length + at]
                .chunks_exact(S::F32::LEN)
                .enumerate()
            {
                totals[index % 8] += S::F32::from_slice(simd, lanes);
            }
        }
    }
    black_box(totals);
    size_of_val(&blocks[..PLACES * length])
}

#[inline(always)]
fn update<S: Isa>(simd: S, memory: &mut [f32]) -> usize {
    let (blocks, _) = black_box(memory).as_chunks_mut::<BLOCK>();
    for block in &mut *blocks {
        for lanes in block.chunks_exact_mut(S::F32::LEN) {
            (-S::F32::from_slice(simd, lanes)).store_slice(lanes);
        }
    }
    2 * size_of_val(blocks)
}

/// The best total rate of the probes, each on a thread of its own, over the same stretch of time.
fn best_rate(set: InstructionSet, probes: Vec<Probe<'_>>) -> f64 {
    let (arrivals, count) = (AtomicUsize::new(0), probes.len());
    let attempt = |probe: &mut Probe<'_>| {
        // A thread that slept at a barrier would often wake on the core of the one that woke it.
        let all_here = (arrivals.fetch_add(1, Ordering::Relaxed) + 1).next_multiple_of(count);
        while arrivals.load(Ordering::Relaxed) < all_here {
            std::hint::spin_loop();
        }
        let (start, mut done) = (Instant::now(), 0);
        while start.elapsed() < ATTEMPT {
            // Reading the clock costs as much as a pass over a small cache.
            let enough = done + (1 << 23);
            while done < enough {
                done += with_simd!(set, simd => probe.run(simd));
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

pub(super) fn measure(stream: &Stream) -> Result<Limits> {
    let widest = InstructionSet::available()
        .last()
        .context("the CPU has no instruction set")?;
    let threads = rayon::current_num_threads();
    let mut buffer = stream.zeros::<f32>((1 << FOOTPRINT_BITS.end()) / size_of::<f32>())?;
    let memory = buffer.as_mut_slice()?;
    // Untouched pages are all the same page.
    memory.fill(1.0);
    let bandwidth = |bits| {
        let footprint = 1usize << bits;
        let memory = &mut memory[..footprint / size_of::<f32>()];
        let share = memory
            .len()
            .div_ceil(threads)
            .next_multiple_of(BLOCK * STREAMS);
        let reading = |probe| best_rate(widest, memory.chunks(share).map(probe).collect());
        let read = [Probe::Read as fn(_) -> _, Probe::ReadInStreams].map(reading);
        let mixed = best_rate(
            widest,
            memory.chunks_mut(share).map(Probe::Update).collect(),
        );
        Bandwidth {
            footprint,
            read: read[0].max(read[1]),
            mixed,
        }
    };
    Ok(Limits {
        bandwidths: FOOTPRINT_BITS.map(bandwidth).collect(),
        f32_flops: best_rate(widest, (0..threads).map(|_| Probe::Fma32).collect()),
        f64_flops: best_rate(widest, (0..threads).map(|_| Probe::Fma64).collect()),
    })
}
