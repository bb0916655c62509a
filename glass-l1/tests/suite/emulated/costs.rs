//! What the kernels and their launches cost, by the emulator's counts.

use glass_emulator::{Counts, DeviceOptions, LaunchReport, Profile};
use glass_l1::{self as l1, Device, Layout, MatMut, MatRef, Result, Stream};
use glass_testkit::{emulator, gpu_stream, gpu_streams};

use crate::portable::conjugate_gradient::with_solver;

const SECTOR: usize = 32;

fn launches<R>(work: impl FnOnce() -> Result<R>) -> Vec<LaunchReport> {
    let (outcome, launches) = emulator().launches(work);
    outcome.unwrap();
    launches
}

fn total(launches: &[LaunchReport], count: fn(&Counts) -> u64) -> f64 {
    launches
        .iter()
        .map(|launch| count(&launch.counts))
        .sum::<u64>() as f64
}

/// The sectors that were loaded, as a multiple of those in `len` floats.
fn passes(launches: &[LaunchReport], len: usize) -> f64 {
    total(launches, |counts| counts.global_load_sectors) / (len * size_of::<f32>() / SECTOR) as f64
}

/// The allocations and the waits that the driver sees.
fn usage(work: impl FnOnce() -> Result<()>) -> (u64, u64) {
    let before = emulator().usage();
    work().unwrap();
    let after = emulator().usage();
    (
        after.allocations - before.allocations,
        after.waits - before.waits,
    )
}

#[test]
fn a_long_sum_reads_its_input_once_with_few_instructions() {
    let len = 5 << 20;
    for stream in gpu_streams() {
        let x = stream.zeros::<f32>(len).unwrap();
        let launches = launches(|| l1::sum(&stream, &x));
        let instructions = total(&launches, |counts| counts.instructions) / len as f64;
        let each_load = len as f64 / total(&launches, |counts| counts.global_loads);
        let (count, passes) = (launches.len(), passes(&launches, len));
        let figures = format!(
            "{stream:?}: {count} launches, {passes:.4} passes, {instructions:.4} instructions an \
             element, {each_load:.1} elements a load, {} blocks",
            launches[0].grid[0]
        );
        println!("{figures}");
        assert!(count == 1 && (1.0..=1.02).contains(&passes), "{figures}");
        // A load for each element costs no time on an H200, and serves every alignment alike.
        assert!(instructions <= 0.16 && each_load >= 31.0, "{figures}");
        let tickets = f64::from(launches[0].grid[0]);
        assert_eq!(total(&launches, |counts| counts.atomics), tickets);
    }
}

#[test]
fn an_unaligned_sum_still_coalesces_its_loads() {
    let (stream, len) = (gpu_stream(), 1 << 17);
    let x = stream.zeros::<f32>(len + 1).unwrap();
    // A warp's 128 bytes straddle five sectors.
    assert!(passes(&launches(|| l1::sum(&stream, x.slice(1..)?)), len) < 1.26);
}

#[test]
fn nrm2_reads_its_input_once_in_one_launch_whatever_its_scale() {
    let (stream, len) = (gpu_stream(), 1 << 17);
    for value in [0.0f32, 0.5, 1e30] {
        let x = stream.upload(&vec![value; len]).unwrap();
        let launches = launches(|| l1::nrm2(&stream, &x));
        let (count, passes) = (launches.len(), passes(&launches, len));
        assert!(
            count == 1 && (1.0..1.02).contains(&passes),
            "{value}: {count} launches, {passes} passes"
        );
    }
}

#[test]
fn columns_and_transposes_coalesce_their_loads_in_either_order() -> Result<()> {
    let (s, len) = (&gpu_stream(), 1 << 17);
    let (memory, mut out) = (s.zeros::<f32>(len)?, s.zeros(len)?);
    for (rows, cols) in [(64, len / 64), (len / 64, 64)] {
        for layout in [Layout::col_major(rows, cols), Layout::row_major(rows, cols)] {
            let x = MatRef::new(&memory, layout)?;
            let sums = launches(|| l1::sum_batched(s, x, out.slice_mut(..cols)?));
            let to = MatMut::new(&mut out, Layout::col_major(rows, cols))?;
            for launches in [sums, launches(|| l1::copy_matrix(s, x, to))] {
                let passes = passes(&launches, len);
                assert!((1.0..1.02).contains(&passes), "{layout}: {passes} passes");
            }
        }
    }
    Ok(())
}

#[test]
fn a_short_vector_or_a_whole_batch_is_one_launch() -> Result<()> {
    let s = &gpu_stream();
    let (memory, mut out) = (s.upload(&vec![1.0f32; 7 * 2000])?, s.zeros(2000)?);
    let x = MatRef::new(&memory, Layout::col_major(7, 2000))?;
    assert_eq!(launches(|| l1::dot(s, &memory, &memory)).len(), 1);
    assert_eq!(launches(|| l1::nrm2(s, &memory)).len(), 1);
    assert_eq!(launches(|| l1::dot_batched(s, x, x, &mut out)).len(), 1);
    assert_eq!(launches(|| l1::nrm2_batched(s, x, &mut out)).len(), 1);
    Ok(())
}

#[test]
fn an_update_of_nothing_is_no_launch() -> Result<()> {
    let s = &gpu_stream();
    let (x, mut y) = (s.zeros::<f32>(0)?, s.zeros(0)?);
    let columns = MatRef::new(&x, Layout::col_major(3, 0))?;
    let work = || l1::axpy(s, 1.0, &x, &mut y).and(l1::nrm2_batched(s, columns, &mut y));
    assert!(launches(work).is_empty());
    Ok(())
}

fn private_stream() -> (usize, Stream) {
    let ordinal = emulator().add_device(DeviceOptions::new(Profile::Rtx3090));
    (ordinal, Device::cuda(ordinal).unwrap().stream().unwrap())
}

#[test]
fn a_sum_loads_one_module_and_its_memory_does_not_grow_with_its_input() -> Result<()> {
    let (ordinal, stream) = private_stream();
    let x = stream.zeros::<f32>(1 << 20)?;
    l1::sum(&stream, x.slice(..20_000)?)?;
    assert_eq!(usage(|| l1::sum(&stream, &x).map(drop)).0, 0);
    assert_eq!(emulator().live(ordinal).modules, 1);
    Ok(())
}

#[test]
fn an_iteration_of_conjugate_gradients_neither_waits_nor_allocates() {
    let seen = with_solver(&gpu_stream(), |solver| {
        solver.iterate()?;
        Ok(usage(|| solver.iterate()))
    });
    assert_eq!(seen, (0, 0));
}

#[test]
fn a_step_of_k_means_neither_waits_nor_allocates() -> Result<()> {
    let s = &gpu_stream();
    crate::portable::k_means::with_clusters(s, |clusters| {
        clusters.step()?;
        assert_eq!(usage(|| clusters.step()), (0, 0));
        Ok(())
    })
}
