//! Order between streams, threads and devices. The emulator runs each stream as late as it may, so
//! a missing wait gives a wrong value or a fault.

use std::thread;

use glass_l1::{Device, Stream, axpy, scal, sum};
use glass_testkit::{Rng, assert_error, gpu_stream, private_gpu};

fn two_streams() -> (Stream, Stream) {
    (gpu_stream(), gpu_stream())
}

#[test]
fn random_work_across_streams_matches_the_order_of_the_calls() {
    let streams = [gpu_stream(), gpu_stream(), gpu_stream()];
    let mut rng = Rng(7);
    let mut model = [1f64, 2.0, 3.0, 4.0];
    let mut buffers = model.map(|value| streams[0].upload(&[value]).unwrap());
    for step in 0..1500 {
        let stream = &streams[rng.below(3)];
        let (to, from) = (rng.below(4), 1 + rng.below(3));
        let from = (to + from) % 4;
        let [source, target] = buffers.get_disjoint_mut([from, to]).unwrap();
        match rng.below(12) {
            0 => assert_eq!(
                stream.download(&*target).unwrap(),
                [model[to]],
                "step {step}"
            ),
            1 => (*target, model[to]) = (stream.zeros(1).unwrap(), 0.0),
            2..5 => {
                model[to] = f64::from(step);
                stream.upload_into(&[model[to]], target).unwrap();
            }
            _ => {
                model[to] += model[from];
                axpy(stream, 1.0, &*source, target).unwrap();
            }
        }
    }
}

#[test]
fn a_buffer_is_not_freed_while_another_stream_reads_it() {
    let (first, second) = two_streams();
    let x = first.upload(&[5f32; 100]).unwrap();
    let mut y = second.zeros(100).unwrap();
    axpy(&second, 1.0, &x, &mut y).unwrap();
    drop((x, second));
    assert_eq!(sum(&first, &y), Ok(500.0));
}

#[test]
fn threads_share_a_stream_and_take_one_with_them() {
    let (shared, moved) = two_streams();
    thread::scope(|scope| {
        for worker in 1..=4 {
            let shared = &shared;
            scope.spawn(move || {
                let x = shared.upload(&[worker as f32; 5000]).unwrap();
                (0..10).for_each(|_| assert_eq!(sum(shared, &x), Ok(5000.0 * worker as f32)));
            });
        }
    });
    let x = moved.upload(&[2f32; 3]).unwrap();
    assert_eq!(
        thread::spawn(move || sum(&moved, &x)).join().unwrap(),
        Ok(6.0)
    );
}

#[test]
fn the_halves_of_a_buffer_can_be_written_from_two_threads_and_streams() {
    let (first, second) = two_streams();
    for _ in 0..20 {
        let mut x = first.upload(&[1f32; 8]).unwrap();
        let (front, back) = x.slice_mut(..).unwrap().split_at_mut(4).unwrap();
        thread::scope(|scope| {
            scope.spawn(|| scal(&first, 2.0, front).unwrap());
            scope.spawn(|| scal(&second, 3.0, back).unwrap());
        });
        assert_eq!(sum(&second, &x), Ok(20.0));
    }
}

#[test]
fn two_devices_for_one_gpu_share_their_buffers() {
    let first = gpu_stream();
    let second = Device::cuda(0).unwrap().stream().unwrap();
    assert_eq!(sum(&second, &first.upload(&[4f32; 2]).unwrap()), Ok(8.0));
}

#[test]
fn each_device_works_beside_the_others_and_refuses_their_memory() {
    let mut streams = glass_testkit::gpu_streams();
    streams.extend([private_gpu(), Device::cpu()].map(|device| device.stream().unwrap()));
    let mut buffers: Vec<_> = streams
        .iter()
        .map(|s| s.upload(&[1f32, 2.0]).unwrap())
        .collect();
    for (i, stream) in streams.iter().enumerate() {
        for (j, buffer) in buffers.iter_mut().enumerate() {
            match scal(stream, 2.0, buffer) {
                own if i == j => own.unwrap(),
                other => assert_error!(other, WrongDevice, "scal: x is on"),
            }
        }
    }
    for (stream, buffer) in streams.iter().zip(&buffers) {
        assert_eq!(stream.download(buffer).unwrap(), [2.0, 4.0]);
    }
}

#[test]
fn plain_slices_and_lent_memory_are_for_the_cpu() {
    let stream = gpu_stream();
    assert_error!(sum(&stream, &[1f32]), WrongDevice, "upload it first");
    assert_error!(
        stream.zeros::<f32>(1).unwrap().as_slice(),
        WrongDevice,
        "download it"
    );
}
