//! Reductions that take many blocks, or reach far.

use glass_cpu_ref::ordered;
use glass_l1::{self as l1, Layout, MatRef, Result, VecMut, VecRef};
use glass_testkit::{Rng, Values, assert_same_bits, gpu_stream, gpu_streams, has_room_for};

#[test]
fn a_sum_has_one_bit_pattern_on_gpus_of_every_size() {
    let x = Rng(7).fill::<f32>(2_500_003, Values::Uniform);
    let (whole, short) = (ordered::sum(&x), ordered::sum(&x[..40_000]));
    for stream in gpu_streams() {
        let (x, what) = (stream.upload(&x).unwrap(), format!("{stream:?}"));
        assert_same_bits(&[l1::sum(&stream, &x).unwrap()], &[whole], &what);
        let sums = [(); 100].map(|()| l1::sum(&stream, x.slice(..40_000).unwrap()).unwrap());
        assert_same_bits(&sums, &[short; 100], &what);
    }
}

#[test]
fn the_largest_gpu_merges_hundreds_of_blocks_in_order() {
    let x = Rng(8).fill::<f32>(10_000_019, Values::Uniform);
    let stream = gpu_streams().pop().unwrap();
    let got = l1::sum(&stream, &stream.upload(&x).unwrap()).unwrap();
    assert_same_bits(&[got], &[ordered::sum(&x)], format_args!("{stream:?}"));
}

#[test]
fn a_gpu_merges_more_chunks_of_a_column_than_a_block_takes_at_once() -> Result<()> {
    let (s, rows) = (&gpu_stream(), (1 << 24) + 5000);
    let numbers = Rng(8).fill::<f32>(rows, Values::Uniform);
    let (x, mut out) = (s.upload(&numbers)?, s.zeros(1)?);
    l1::sum_batched(s, MatRef::new(&x, Layout::col_major(rows, 1))?, &mut out)?;
    assert_same_bits(&s.download(&out)?, &[ordered::sum(&numbers)], "the sum");
    Ok(())
}

#[test]
fn gpu_offsets_reach_past_4_gib_at_a_huge_stride() -> Result<()> {
    let (s, stride) = (&gpu_stream(), (1 << 29) + 1);
    if !has_room_for(s, 8 * stride, "offsets past 4 GiB") {
        return Ok(());
    }
    let mut memory = s.zeros::<f32>(2 * stride + 1)?;
    let mut x = VecMut::strided(&mut memory, 3, stride as isize)?;
    l1::axpy(s, 2.0, &s.upload(&[1.0, 2.0, -4.0])?, &mut x)?;
    assert_eq!((l1::sum(s, &x)?, l1::iamax(s, &x)?), (-2.0, Some(2)));
    assert_eq!(s.download(memory.slice(2 * stride..)?)?, [-8.0]);

    let backwards = VecRef::strided(&memory, 3, -(stride as isize))?;
    assert_eq!(
        l1::dot(s, backwards, &s.upload(&[100.0, 10.0, 1.0])?)?,
        -758.0
    );
    let columns = l1::MatRef::new(&memory, l1::Layout::col_major(1, 3).with_ld(stride))?;
    let mut norms = s.zeros(3)?;
    l1::nrm2_batched(s, columns, &mut norms)?;
    assert_eq!(s.download(&norms)?, [2.0, 4.0, 8.0]);
    Ok(())
}

/// Such a value's complement is 0, which marks a partial result as not ready.
#[test]
fn a_block_whose_value_has_every_bit_set_is_not_waited_for_in_vain() -> Result<()> {
    let s = &gpu_stream();
    for bits in [u64::MAX, 0xfff0_0000_0000_0001] {
        let x = s.upload(&vec![f64::from_bits(bits); 20_000])?;
        let results = [l1::sum(s, &x)?, l1::nrm2(s, &x)?, l1::max(s, &x)?.unwrap()];
        assert!(results.iter().all(|result| result.is_nan()), "{results:?}");
    }
    Ok(())
}
