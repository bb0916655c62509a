//! Copies to and from ordinary and pinned memory.

use glass_l1::Result;
use glass_testkit::{assert_error, streams};

const MEBIBYTE: usize = 1 << 20;

#[test]
fn a_copy_of_any_size_is_whole_and_has_finished_with_the_host_when_it_returns() -> Result<()> {
    let most = 3 * MEBIBYTE + 5;
    let bytes: Vec<u8> = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10].repeat(most / 11 + 2);
    for s in streams().iter().rev().take(2) {
        let (mut x, mut pinned, mut ordinary) =
            (s.zeros(most + 1)?, s.pinned(most + 3)?, vec![0; most]);
        for (shift, len) in [
            0,
            1,
            32 << 10,
            (32 << 10) + 1,
            MEBIBYTE,
            MEBIBYTE + 1,
            2 * MEBIBYTE,
            most,
        ]
        .into_iter()
        .enumerate()
        {
            for (skip, host) in [&mut pinned[3..][..len], &mut ordinary[..len]]
                .into_iter()
                .enumerate()
            {
                let expected = &bytes[shift + skip..][..len];
                host.copy_from_slice(expected);
                s.upload_into(host, x.slice_mut(1..1 + len)?)?;
                host.copy_from_slice(&bytes[10..][..len]);
                s.download_into(x.slice(1..1 + len)?, host)?;
                assert!(host == expected, "{len} bytes on {s:?}");
            }
        }
    }
    Ok(())
}

#[test]
fn pinned_memory_is_zeroed_and_outlives_its_stream() -> Result<()> {
    for s in streams() {
        s.pinned::<u64>(100)?.fill(7);
        let (again, empty, unsized_elements) = (
            s.pinned::<u64>(100)?,
            s.pinned::<u64>(0)?,
            s.pinned::<()>(5)?,
        );
        assert_error!(s.pinned::<u64>(usize::MAX / 4), Overflow, "overflows");
        assert_error!(
            s.pinned::<u8>(1 << 50),
            OutOfMemory,
            "1125899906842624 bytes"
        );
        drop(s);
        assert_eq!(again[..], [0; 100]);
        assert_eq!((empty.len(), unsized_elements.len()), (0, 5));
    }
    Ok(())
}
