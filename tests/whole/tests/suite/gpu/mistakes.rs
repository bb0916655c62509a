//! An operand on another device gets an error that names it, and nothing is written.

use bytemuck::Pod;
use glass_l1::{Buffer, Device, Error, Result, Stream};
use glass_operations::{IndexedProducts, Operands, Operation, Slot, all};
use glass_testkit::{gpu_stream, private_gpu};

use crate::portable::mistakes::{SIZES, operands};

fn move_operand(operands: &mut Operands<f32>, slot: Slot, [from, to]: [&Stream; 2]) {
    fn transfer<T: Pod>(buffer: &mut Buffer<T>, from: &Stream, to: &Stream) {
        *buffer = to.upload(&from.download(&*buffer).unwrap()).unwrap();
    }
    match slot {
        Slot::Pivots => transfer(&mut operands.pivots.buffer, from, to),
        Slot::Info => transfer(&mut operands.info.buffer, from, to),
        Slot::Indices => transfer(&mut operands.indices.buffer, from, to),
        real => {
            transfer(&mut operands.reals_mut()[real as usize].buffer, from, to);
            operands.list_streams[real as usize] = to.device().stream().ok();
        }
    }
}

#[track_caller]
fn assert_names(outcome: Result<()>, operation: &Operation<f32>, operand: &str) {
    let start = format!("{}: {operand} is on ", operation.name);
    assert!(
        matches!(&outcome, Err(Error::WrongDevice(text)) if text.to_string().starts_with(&start)),
        "{start}...: {outcome:?}"
    );
}

#[test]
fn operands_of_the_cpu_or_another_gpu_are_refused() -> Result<()> {
    let (cpu, gpu, another) = (
        Device::cpu().stream()?,
        gpu_stream(),
        private_gpu().stream()?,
    );
    for (stream, other) in [(&cpu, &gpu), (&gpu, &cpu), (&gpu, &another)] {
        for operation in all() {
            let mut operands = operands(stream, operation, SIZES);
            let before = operands.contents(stream);
            for parameter in operation.parameters {
                move_operand(&mut operands, parameter.slot, [stream, other]);
                assert_names(
                    operation.run(stream, &mut operands),
                    operation,
                    parameter.name,
                );
                move_operand(&mut operands, parameter.slot, [other, stream]);
            }
            if operation.takes_pools() {
                for products in &mut operands.products {
                    *products = IndexedProducts::new(other, products.indices.clone());
                }
                assert_names(
                    operation.run(stream, &mut operands),
                    operation,
                    "the index list",
                );
            }
            operands
                .contents(stream)
                .assert_same(&before, operation.name);
        }
    }
    Ok(())
}
