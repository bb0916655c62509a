//! Reversed, stepped, interleaved and broadcast operands have a packed copy's bits.

use glass_cpu_ref::Matrix;
use glass_l3::{BatchMut, BatchRef, Layout, Result, Stream, Triangle};
use glass_testkit::{Rng, TestScalar, streams};

use crate::systems::case::{Recipe, Solver, assert_same_results};

/// The strides of a batch's rows, columns and members.
#[derive(Clone, Copy, Debug)]
struct Strides {
    counts: [usize; 3],
    strides: [isize; 3],
    span: usize,
}

impl Strides {
    /// The axes nest in any order, and each may be reversed or have gaps.
    fn random(rng: &mut Rng, counts: [usize; 3]) -> Self {
        let mut order = [0, 1, 2];
        order.swap(0, rng.below(3));
        order.swap(1, 1 + rng.below(2));
        let (mut strides, mut span) = ([0; 3], 1);
        for axis in order {
            strides[axis] = span as isize * [1, 1, 1, -1, 2, -2][rng.below(6)];
            span = strides[axis].unsigned_abs() * counts[axis].max(1);
        }
        Self {
            counts,
            strides,
            span,
        }
    }

    fn memory<T: TestScalar>(self, members: &[Matrix<T>]) -> Vec<T> {
        let mut memory = vec![T::of(-7.7e30); self.span];
        let reach = |axis: usize, index: usize| match self.strides[axis] {
            stride @ 0.. => stride as usize * index,
            stride => stride.unsigned_abs() * (self.counts[axis] - 1 - index),
        };
        for (member, matrix) in members.iter().enumerate() {
            for (place, &value) in matrix.as_slice().iter().enumerate() {
                let (i, j) = (place % matrix.rows(), place / matrix.rows());
                memory[reach(0, i) + reach(1, j) + reach(2, member)] = value;
            }
        }
        memory
    }

    fn view<T: TestScalar>(self, memory: &mut glass_l3::Buffer<T>) -> Result<BatchMut<'_, T>> {
        let ([rows, cols, count], [down, across, along]) = (self.counts, self.strides);
        let layout = Layout::strided(rows, cols, down, across);
        let batch = BatchMut::strided(memory, layout, count, along.unsigned_abs())?;
        Ok(if along < 0 { batch.reversed() } else { batch })
    }
}

pub fn assert_strided<T: TestScalar>(
    recipe: Recipe,
    rng: &mut Rng,
    streams: &[Stream],
) -> Result<()> {
    let case = recipe.case::<T>();
    let (before, after) = (&case.before, &case.after);
    let [a, b] = [&before.a, &before.b].map(|pool| {
        let first = &pool.members[0];
        Strides::random(rng, [first.rows(), first.cols(), pool.members.len()])
    });
    for stream in streams {
        let (mut x, mut y) = (
            stream.upload(&a.memory(&before.a.members))?,
            stream.upload(&b.memory(&before.b.members))?,
        );
        let (mut pivots, mut info) = (stream.upload(&before.pivots)?, stream.upload(&before.info)?);
        let numbers = [pivots.slice_mut(..)?, info.slice_mut(..)?];
        recipe
            .solver
            .call(stream, a.view(&mut x)?, b.view(&mut y)?, numbers)?;
        let what = format!(
            "{:?} of {a:?} and {b:?} in {} on {stream:?}",
            recipe.solver,
            T::NAME
        );
        assert_eq!(stream.download(&info)?, after.info, "{what}");
        assert_eq!(stream.download(&pivots)?, after.pivots, "{what}");
        assert_same_results(stream.download(&x)?, a.memory(&after.a.members), &what);
        assert_same_results(stream.download(&y)?, b.memory(&after.b.members), &what);
    }
    Ok(())
}

#[test]
fn any_strides_give_a_packed_copys_bits() -> Result<()> {
    let mut rng = Rng(1);
    for solver in Solver::ALL {
        for (n, columns, count) in [
            (1, 2, 18),
            (3, 1, 1),
            (3, 2, 35),
            (5, 1, 18),
            (6, 19, 2),
            (9, 3, 9),
            (19, 1, 1),
            (35, 5, 1),
        ] {
            let recipe = Recipe::packed(solver, n, columns, count);
            assert_strided::<f32>(recipe, &mut rng, &streams())?;
            assert_strided::<f64>(recipe.sound(), &mut rng, &streams())?;
        }
    }
    Ok(())
}

#[test]
fn an_input_may_repeat_one_element_along_any_axis() -> Result<()> {
    for stream in streams() {
        // The columns, the rows, or all the elements of `[[2, 2], [2, 2]]` are the same memory.
        let twos = stream.upload(&[2.0f32; 40])?;
        for (down, across, along) in [(1, 0, 2), (0, 1, 1), (0, 0, 1), (1, 1, 0)] {
            let a = BatchRef::strided(&twos, Layout::strided(2, 2, down, across), 20, along)?;
            let mut x = stream.upload(&[2.0, 8.0].repeat(20))?;
            let b = BatchMut::packed(&mut x, Layout::col_major(2, 1), 20)?;
            glass_l3::trsm_batched(&stream, Triangle::Lower, a, b)?;
            assert_eq!(stream.download(&x)?, [1.0, 3.0].repeat(20));
        }
    }
    Ok(())
}
