//! What the batched calls ask of a GPU, by the emulator's counters.

use glass_l3::Operation;
use glass_l3::backend::tuning::Choice;
use glass_testkit::{TestScalar, emulator, gpu_stream};

use crate::case::{Form, Recipe};
use crate::tuned::{problem, tuned_stream};

/// The operands' size counts only what must be read: every B, every A or the one, and a list's tables.
fn assert_efficient<T: TestScalar>(size: usize, side: u32) {
    let count = (1 << 21) / size.pow(2) / size_of::<T>() / 4;
    let mut recipe = Recipe {
        factors: [1.0, 0.0],
        ..Recipe::packed([size; 3])
    };
    for (form, row_major) in Form::BATCHED
        .into_iter()
        .flat_map(|form| [(form, false), (form, true)])
    {
        for spacing in &mut recipe.spacings {
            spacing.placement.row_major = row_major;
        }
        let settings = [("side", side), ("threads", 64), ("kilobytes", 8)];
        let line = |operation| {
            let problem = problem::<T>(operation, [size; 3], count);
            (problem, Choice::new("small", &settings))
        };
        let streams = [tuned_stream(
            gpu_stream().device(),
            Operation::ALL.map(line),
        )];
        let run = || recipe.assert_plain::<T>(&streams, form, count);
        let [launch] = emulator().launches(run).1.try_into().unwrap();
        let counts = &launch.counts;
        let matrices = count + if form == Form::SharedA { 1 } else { count };
        let bytes = matrices * size * size * size_of::<T>()
            + if form == Form::Listed { 24 * count } else { 0 };
        let sectors = (32 * counts.global_load_sectors) as f64 / bytes as f64;
        let conflicts = counts.shared_bank_conflicts as f64 / counts.shared_loads as f64;
        let what = format!(
            "{form:?} {size} in {}, by rows {row_major}: {sectors:.2}x sectors, {conflicts:.2} conflicts a load",
            T::NAME
        );
        // Padding every conflict away would shift the copies off their sectors, which is slower on
        // an H200 than the conflicts that packed 4x4s are left with.
        assert!(sectors <= 1.3 && conflicts <= 2.0, "{what}");
    }
}

#[test]
fn small_matrices_are_read_once_and_mostly_miss_each_others_banks() {
    // Each with the side of a thread's tile that an H200 is quickest with.
    for (size, side) in [(3, 3), (4, 2), (8, 2), (16, 4)] {
        assert_efficient::<f32>(size, side);
    }
    assert_efficient::<f64>(6, 3);
}
