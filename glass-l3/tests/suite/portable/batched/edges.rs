//! Batches that other libraries got wrong.

use glass_l3::{
    BatchMut, BatchRef, Layout, MatMut, MatRef, Result, Stream, gemm, gemm_batched,
    gemm_strided_batched_1d,
};
use glass_testkit::{Placement, Rng, Values, assert_same_bits, streams};

use crate::case::{Form, Recipe};

pub const ONE: Layout = Layout::col_major(1, 1);

/// `[alpha * a * b + beta * c]` in 1x1 matrices with an inner size of `k`, which is 0 or 1.
fn tiny(stream: &Stream, k: usize, [alpha, a, b, beta, c]: [f32; 5]) -> Result<Vec<f32>> {
    let (a, b, mut c) = (
        stream.upload(&[a])?,
        stream.upload(&[b])?,
        stream.upload(&[c])?,
    );
    let a = BatchRef::packed(&a, Layout::col_major(1, k), 1)?;
    let b = BatchRef::packed(&b, Layout::col_major(k, 1), 1)?;
    gemm_batched(stream, alpha, a, b, beta, BatchMut::packed(&mut c, ONE, 1)?)?;
    stream.download(&c)
}

#[test]
fn beta_zero_ignores_nan_in_c() -> Result<()> {
    for stream in streams() {
        assert_eq!(tiny(&stream, 1, [1.0, 2.0, 3.0, 0.0, f32::NAN])?, [6.0]);
        assert_eq!(tiny(&stream, 0, [1.0, 2.0, 3.0, 0.0, f32::NAN])?, [0.0]);
    }
    Ok(())
}

#[test]
fn with_no_terms_c_is_scaled_and_nan_in_the_factors_is_ignored() -> Result<()> {
    let nan = f32::NAN;
    for stream in streams() {
        assert_eq!(tiny(&stream, 1, [0.0, nan, nan, 2.0, 5.0])?, [10.0]);
        assert_eq!(tiny(&stream, 0, [nan, nan, nan, 2.0, 5.0])?, [10.0]);
    }
    Ok(())
}

#[test]
fn padding_between_columns_and_between_matrices_is_untouched() {
    for (form, row_major) in Form::BATCHED
        .into_iter()
        .flat_map(|form| [(form, false), (form, true)])
    {
        let placement = Placement {
            offset: 1,
            row_major,
            padding: 1,
        };
        for size in [3, 4, 6, 14, 20] {
            let recipe = Recipe::packed([size; 3]).placed([placement; 3]).gap(3);
            recipe.assert_plain::<f32>(&streams(), form, 5);
        }
    }
}

#[test]
fn packed_matrices_off_sixteen_byte_alignment_are_right() {
    for form in Form::BATCHED {
        Recipe::packed([3; 3]).assert_plain::<f32>(&streams(), form, 101);
        Recipe::packed([7; 3]).assert_plain::<f32>(&streams(), form, 101);
    }
}

#[test]
fn several_panels_and_several_tiles_are_right() {
    for sizes in [
        [17, 9, 2050],
        [2, 3, 2050],
        [130, 65, 20],
        [300, 1, 5],
        [2, 200, 3],
    ] {
        Recipe::packed(sizes).assert_plain::<f32>(&streams(), Form::Strided, 2);
    }
}

#[test]
fn a_batch_of_65536_is_all_computed() {
    for form in Form::BATCHED {
        Recipe::packed([2, 1, 2]).assert_plain::<f32>(&streams(), form, 65_536);
    }
}

#[test]
fn at_3x5x7_the_packed_strides_are_35_for_b_and_15_for_c() -> Result<()> {
    let b: Vec<f32> = [[1.0; 35], [2.0; 35]].concat();
    for stream in streams() {
        let (a, b, mut c) = (
            stream.upload(&[1.0; 21])?,
            stream.upload(&b)?,
            stream.zeros(30)?,
        );
        let a = MatRef::new(&a, Layout::col_major(3, 7))?;
        let b = BatchRef::packed(&b, Layout::col_major(7, 5), 2)?;
        let out = BatchMut::packed(&mut c, Layout::col_major(3, 5), 2)?;
        gemm_strided_batched_1d(&stream, 1.0, a, b, 0.0, out)?;
        assert_eq!(stream.download(&c)?, [[7.0; 15], [14.0; 15]].concat());
    }
    Ok(())
}

#[test]
fn a_product_has_the_same_bits_alone_and_as_member_17_of_1000() -> Result<()> {
    let shape = Layout::col_major(6, 6);
    let numbers = Rng(1).fill::<f32>(36 * 1000, Values::Uniform);
    let member = 17 * 36..18 * 36;
    for stream in streams() {
        let x = stream.upload(&numbers)?;
        let (mut all, mut alone) = (stream.zeros(numbers.len())?, stream.zeros(36)?);
        let batch = BatchRef::packed(&x, shape, 1000)?;
        gemm_batched(
            &stream,
            0.3,
            batch,
            batch.t(),
            0.0,
            BatchMut::packed(&mut all, shape, 1000)?,
        )?;
        let one = MatRef::new(x.slice(member.clone())?, shape)?;
        gemm(
            &stream,
            0.3,
            one,
            one.t(),
            0.0,
            MatMut::new(&mut alone, shape)?,
        )?;
        let in_batch = stream.download(all.slice(member.clone())?)?;
        assert_same_bits(
            &in_batch,
            &stream.download(&alone)?,
            format_args!("{stream:?}"),
        );
    }
    Ok(())
}

#[test]
fn blocks_of_one_matrix_can_be_the_inputs_and_the_outputs() -> Result<()> {
    // A 4x4 matrix: its two left 2x2 blocks are squared into its two right ones.
    let left = [1.0f32, 0.0, 2.0, 0.0, 1.0, 1.0, 0.0, 3.0];
    let squared = [1.0, 0.0, 4.0, 0.0, 2.0, 1.0, 0.0, 9.0];
    let block = Layout::col_major(2, 2).with_ld(4);
    for stream in streams() {
        let mut whole = stream.upload(&[left, [f32::NAN; 8]].concat())?;
        let (inputs, outputs) = whole.slice_mut(..)?.split_at_mut(8)?;
        let inputs = BatchRef::strided(&inputs, block, 2, 2)?;
        gemm_batched(
            &stream,
            1.0,
            inputs,
            inputs,
            0.0,
            BatchMut::strided(outputs, block, 2, 2)?,
        )?;
        assert_eq!(stream.download(&whole)?, [left, squared].concat());
    }
    Ok(())
}

#[test]
fn an_input_with_ld_zero_repeats_its_column() -> Result<()> {
    let shape = Layout::col_major(2, 2);
    for stream in streams() {
        let (x, mut c) = (stream.upload(&[1.0f64, 2.0, 3.0, 4.0])?, stream.zeros(8)?);
        let x = BatchRef::packed(&x, shape.with_ld(0), 2)?;
        gemm_batched(&stream, 1.0, x, x, 0.0, BatchMut::packed(&mut c, shape, 2)?)?;
        assert_eq!(
            stream.download(&c)?,
            [3.0, 6.0, 3.0, 6.0, 21.0, 28.0, 21.0, 28.0]
        );
    }
    Ok(())
}

#[test]
fn an_empty_batch_may_have_any_inner_count() -> Result<()> {
    let stream = glass_l3::Device::cpu().stream()?;
    let (nothing, column) = ([0f32; 0], Layout::col_major(16, 1));
    let a = BatchRef::packed(&nothing, column, 0)?;
    let b = BatchRef::nested(&nothing, ONE, [0, usize::MAX / 4], [0, 0])?;
    gemm_batched(
        &stream,
        1.0,
        a,
        b,
        0.0,
        BatchMut::packed(&mut [0f32; 0], column, 0)?,
    )
}
