use glass_core::Device;
use glass_testkit::{allocations_in, streams};

use glass_testkit::assert_error;

#[test]
fn copies_of_any_size_come_back_whole() {
    for stream in streams() {
        // The largest goes twice round a GPU stream's pinned ring.
        for len in [0, 1, 1000, (1 << 18) + 1, 1_100_003] {
            let host: Vec<u32> = (0..len).collect();
            assert!(stream.download(&stream.upload(&host).unwrap()).unwrap() == host);
        }
    }
}

#[test]
fn an_upload_has_finished_with_the_host_memory_when_it_returns() {
    const PIECE: usize = 50_000;
    for stream in streams() {
        let mut buffer = stream.zeros::<u32>(30 * PIECE).unwrap();
        let mut host = vec![0; PIECE];
        for piece in 0..30 {
            host.fill(piece as u32);
            let range = piece * PIECE..(piece + 1) * PIECE;
            stream
                .upload_into(&host, buffer.slice_mut(range).unwrap())
                .unwrap();
        }
        let back = stream.download(&buffer).unwrap();
        assert!(
            back.iter()
                .enumerate()
                .all(|(i, &piece)| piece as usize == i / PIECE)
        );
    }
}

#[test]
fn warm_copies_allocate_nothing() {
    for stream in streams() {
        let (mut host, mut buffer) = ([1f32; 64], stream.zeros(64).unwrap());
        let mut round_trip = || {
            stream.upload_into(&host, &mut buffer).unwrap();
            stream.download_into(&buffer, &mut host).unwrap();
        };
        round_trip();
        assert_eq!(allocations_in(round_trip), 0, "{stream:?}");
    }
}

#[test]
fn buffers_hold_any_pod() {
    for stream in streams() {
        let nothings = stream.zeros::<()>(5).unwrap();
        assert_eq!(stream.download(&nothings).unwrap().len(), 5);
        let triples = stream.upload(&[[1u8, 2, 3], [4, 5, 6]]).unwrap();
        assert_eq!(
            stream.download(triples.slice(1..).unwrap()).unwrap(),
            [[4, 5, 6]]
        );
    }
}

#[test]
fn lengths_that_differ_are_an_error_and_copy_nothing() {
    for stream in streams() {
        let mut buffer = stream.zeros::<f32>(3).unwrap();
        let mut host = [1f32; 2];
        assert_error!(
            stream.upload_into(&host, &mut buffer),
            Shape,
            "has 2 elements but"
        );
        assert_error!(
            stream.download_into(&buffer, &mut host),
            Shape,
            "has 3 elements but"
        );
        assert_eq!(
            (stream.download(&buffer).unwrap(), host),
            (vec![0.0; 3], [1.0; 2])
        );
    }
}

#[test]
fn an_allocation_larger_than_memory_is_an_error() {
    for stream in streams() {
        assert_error!(
            stream.zeros::<f32>(1 << 42),
            OutOfMemory,
            "17592186044416 bytes"
        );
        assert_error!(
            stream.zeros::<u8>(isize::MAX as usize),
            OutOfMemory,
            "bytes"
        );
        assert_error!(stream.zeros::<f64>(usize::MAX / 4), Overflow, "overflows");
        assert_eq!(
            stream.download(&stream.zeros::<f32>(1).unwrap()).unwrap(),
            [0.0]
        );
    }
}

#[test]
fn a_cpu_buffer_lends_its_memory_on_a_cache_line() {
    let stream = Device::cpu().stream().unwrap();
    let mut buffer = stream.zeros::<f64>(3).unwrap();
    buffer.as_mut_slice().unwrap()[1] = 2.0;
    assert_eq!(buffer.as_slice().unwrap(), [0.0, 2.0, 0.0]);
    assert_eq!(buffer.as_slice().unwrap().as_ptr().addr() % 64, 0);
}
