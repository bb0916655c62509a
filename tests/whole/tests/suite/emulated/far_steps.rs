//! Operands whose elements lie gigabytes apart.

use glass_l3::{BatchMut, BatchRef, Buffer, Layout, MatMut, Result};

/// The emulator backs only the pages that are touched.
#[test]
fn steps_too_long_for_the_small_kernels_reach_the_right_elements() -> Result<()> {
    const FAR: usize = (1 << 29) + 1;
    let (_, _, device) = crate::emulated::failures::lone_gpu(32 << 30);
    let s = device.stream()?;
    let (mut a, mut c) = (s.zeros::<f32>(3 * FAR + 1)?, s.zeros::<f32>(3 * FAR + 1)?);
    for (place, value) in [3.0, 1.0, 4.0, 2.0].into_iter().enumerate() {
        s.upload_into(&[value], a.slice_mut(place * FAR..=place * FAR)?)?;
    }
    let far = Layout::strided(2, 2, -(FAR as isize), 2 * FAR as isize);
    let links = BatchRef::strided(&a, far, 1, 0)?;
    let corners = |c: &Buffer<f32>| {
        [1, 3, 0, 2].map(|place| {
            s.download(c.slice(place * FAR..=place * FAR).unwrap())
                .unwrap()[0]
        })
    };
    glass_l3::chain_prefixes(&s, links, BatchMut::strided(&mut c, far, 1, 0)?)?;
    assert_eq!(corners(&c), [1.0, 2.0, 3.0, 4.0]);
    glass_l3::gemm(
        &s,
        1.0,
        links.get(0)?,
        links.get(0)?,
        1.0,
        MatMut::new(&mut c, far)?,
    )?;
    assert_eq!(corners(&c), [8.0, 12.0, 18.0, 26.0]);
    Ok(())
}
