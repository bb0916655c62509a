//! The fixed inputs of each row of the table of operations.
//!
//! A row's family decides them, so a new row needs nothing here. The exceptions by name are inputs
//! that were released before the table, and like all the rest they can never change.

use glass_l1::Result;
use glass_l3::Triangle;
use glass_operations::{Arguments, Arrangement, Family, IndexedProducts, Operands, Operation};
use glass_operations::{Shape, Sizes, Slot, named};
use glass_test_data::TestScalar;

use super::ledger::Ledger;

const ROW_MAJOR: [usize; 4] = [1, 0, 2, 3];

/// Runs the operation on each of its inputs, and hashes the results.
pub fn record<T: TestScalar>(ledger: &mut Ledger<'_>, operation: &Operation<T>) -> Result<()> {
    let cases = match (operation.family, operation.name) {
        (_, "argmax_into" | "argmin_into") => positions_in_a_column(ledger, operation)?,
        (Family::Vectors, _) if operation.is_reduction() => reductions(ledger, operation),
        (Family::Vectors, _) => vec![vector_update(ledger, operation)],
        (Family::Columns, _) => columns(ledger, operation),
        (Family::Matrices, _) => vec![matrix_update(ledger, operation)],
        (Family::Product, _) => products(ledger, operation),
        (Family::Chain, _) => vec![chains(ledger, operation)],
        (Family::Solver, _) => systems(ledger, operation)?,
    };
    for mut operands in cases {
        operation.run(ledger.stream, &mut operands)?;
        ledger.outputs(operation, &operands.contents(ledger.stream));
    }
    Ok(())
}

/// Packed operands. A memory may be longer than its operand, and all of an output's is hashed.
fn packed<T: TestScalar>(
    ledger: &Ledger<'_>,
    operation: &Operation<T>,
    sizes: Sizes,
    memories: [Vec<T>; 3],
) -> Operands<T> {
    let arrangements = operation.counts(sizes).map(Arrangement::packed);
    let mut operands = Operands::upload(ledger.stream, operation, sizes, arrangements, &memories);
    operands.arguments = Arguments {
        alpha: T::of(0.7),
        beta: T::zero(),
        limits: [T::zero(), T::one()],
        triangle: Triangle::Lower,
    };
    operands
}

fn make_row_major(arrangement: &mut Arrangement) {
    *arrangement = Arrangement::nested(arrangement.counts, ROW_MAJOR, [1; 4]);
}

fn reductions<T: TestScalar>(ledger: &Ledger<'_>, operation: &Operation<T>) -> Vec<Operands<T>> {
    let lengths: &[usize] = match operation.name {
        "argmax" | "argmin" => &[63, 350, 4200],
        // The last has five chunks and a part, so that an odd one moves up the tree.
        _ => &[1, 7, 70, 333, 5 * 2048 + 33],
    };
    let case = |&len: &usize| {
        let memories = [
            ledger.values(0, len),
            ledger.values(1, len),
            vec![T::zero()],
        ];
        packed(ledger, operation, [len, 1, 0, 1, 1], memories)
    };
    lengths.iter().map(case).collect()
}

fn vector_update<T: TestScalar>(ledger: &Ledger<'_>, operation: &Operation<T>) -> Operands<T> {
    let [x, y, z] = [0, 1, 2].map(|sequence| ledger.values(sequence, 333));
    let short = || [0, 0, 1].map(|sequence| ledger.values(sequence, 120));
    let (len, memories) = match operation.name {
        "swap" => (100, [z[..100].to_vec(), y, z[100..].to_vec()]),
        "mul" => (120, short()),
        "fill" => (117, short()),
        _ => (333, [x, y, z]),
    };
    let mut operands = packed(ledger, operation, [len, 1, 0, 1, 1], memories);
    match operation.name {
        "scal" => operands.arguments.alpha = T::of(-1.3),
        "fill" => (operands.arguments.alpha, operands.z.start) = (T::neg_zero(), 3),
        _ => {}
    }
    operands
}

fn columns<T: TestScalar>(ledger: &Ledger<'_>, operation: &Operation<T>) -> Vec<Operands<T>> {
    let shapes: &[_] = match operation.name {
        "dot_batched" | "nrm2_batched" => &[(7, 9), (2100, 2)],
        _ => &[(7, 9), (70, 5), (2100, 2)],
    };
    let case = |&(rows, cols): &(usize, usize)| {
        let [x, y] = [0, 1].map(|sequence| ledger.values(sequence, rows * cols));
        let memories = [x, y, vec![T::zero(); cols]];
        let mut operands = packed(ledger, operation, [rows, cols, 0, 1, 1], memories);
        if rows == 70 {
            make_row_major(&mut operands.x.arrangement);
        }
        operands
    };
    shapes.iter().map(case).collect()
}

/// The first column's greatest element or the second's least, stored over `argmin_batched`'s first.
fn positions_in_a_column<T: TestScalar>(
    ledger: &Ledger<'_>,
    operation: &Operation<T>,
) -> Result<Vec<Operands<T>>> {
    let earlier = named("argmin_batched");
    let mut cases = columns(ledger, earlier);
    for operands in &mut cases {
        earlier.run(ledger.stream, operands)?;
        let column = usize::from(operation.name == "argmin_into");
        operands.x.start = column * operands.x.arrangement.strides[1].unsigned_abs();
        operands.x.arrangement.counts[1] = 1;
        operands.indices.arrangement.counts[0] = 1;
    }
    Ok(cases)
}

fn matrix_update<T: TestScalar>(ledger: &Ledger<'_>, operation: &Operation<T>) -> Operands<T> {
    let sizes = if operation.is_batched() {
        [5, 8, 0, 3, 1]
    } else {
        [20, 6, 0, 1, 1]
    };
    let memories = [0, 0, 1].map(|sequence| ledger.values(sequence, 120));
    let mut operands = packed(ledger, operation, sizes, memories);
    operands.arguments.alpha = T::of(-0.3);
    if operation.is_batched() {
        make_row_major(&mut operands.z.arrangement);
    } else if operation.name == "copy_matrix" {
        make_row_major(&mut operands.x.arrangement);
    }
    operands
}

fn products<T: TestScalar>(ledger: &Ledger<'_>, operation: &Operation<T>) -> Vec<Operands<T>> {
    const COUNT: usize = 3;
    let case = |([m, n, k], factors): ([usize; 3], [f64; 2])| {
        let mut memories = [(0, m * k), (1, k * n), (2, m * n)]
            .map(|(sequence, len)| ledger.values(sequence, COUNT * len));
        if operation.takes_lists() {
            // Two products, whose inputs start at these elements.
            let [a, b, _] = &mut memories;
            *a = [0, 5].map(|start| &a[start..][..m * k]).concat();
            *b = [3, 0].map(|start| &b[start..][..k * n]).concat();
        }
        let count = if operation.takes_lists() { 2 } else { COUNT };
        let mut operands = packed(ledger, operation, [m, n, k, count, 1], memories);
        make_row_major(&mut operands.y.arrangement);
        [operands.arguments.alpha, operands.arguments.beta] = factors.map(T::of);
        let indices = [[0, 2, 1], [1, 1, 0], [2, 0, 2]].map(Vec::from);
        operands.products = vec![IndexedProducts::new(ledger.stream, indices)];
        operands
    };
    // The last has two panels.
    let cases = [
        ([3, 5, 7], [1.0, 0.0]),
        ([9, 6, 18], [0.7, -1.3]),
        ([2, 2, 1030], [-0.3, 0.9]),
    ];
    cases.map(case).into()
}

/// Two chains of five links, into a plain batch.
fn chains<T: TestScalar>(ledger: &Ledger<'_>, operation: &Operation<T>) -> Operands<T> {
    let memories = [ledger.values(0, 160), Vec::new(), vec![T::zero(); 160]];
    let mut operands = packed(ledger, operation, [4, 0, 0, 5, 2], memories);
    make_row_major(&mut operands.x.arrangement);
    operands.z.arrangement = Arrangement::nested([4, 4, 10, 1], ROW_MAJOR, [1; 4]);
    operands
}

fn systems<T: TestScalar>(
    ledger: &Ledger<'_>,
    operation: &Operation<T>,
) -> Result<Vec<Operands<T>>> {
    use Triangle::{Lower, UnitLower, UnitUpper, Upper};
    let has_pivots = operation.parameter(Slot::Pivots).is_some();
    let is_inverse = operation.name == "inv_batched";
    // A call that takes factors or statuses gets them from the factorisation.
    let factorisation = match operation.parameters[0] {
        first if first.name == "l" || first.shape == Shape::PerMember => Some("posv_batched"),
        first if first.name == "lu" => Some("gesv_batched"),
        _ => None,
    };
    let triangles: &[_] = match operation.name {
        "trsm_batched" => &[Lower, Upper, UnitLower, UnitUpper],
        _ => &[Lower],
    };
    let mut cases = Vec::new();
    for (n, count) in [(3, 8), (7, 4), (18, 1)] {
        let mut a = ledger.values::<T>(0, count * n * n);
        if !has_pivots && !is_inverse {
            // All but the last of several have a dominant diagonal, and so are positive definite.
            for matrix in a.chunks_mut(n * n).take((count - 1).max(1)) {
                let total = matrix.iter().fold(T::zero(), |total, x| total + x.abs());
                (matrix.iter_mut().step_by(n + 1)).for_each(|x| *x = x.abs() + total);
            }
        }
        let b = match is_inverse {
            true => vec![T::zero(); a.len()],
            false => ledger.values(1, count * n * 2),
        };
        for &triangle in triangles {
            let (first, memories) = (
                named(factorisation.unwrap_or(operation.name)),
                [a.clone(), Vec::new(), b.clone()],
            );
            let mut operands = packed(ledger, first, [n, 2, 0, count, 1], memories);
            operands.arguments.triangle = triangle;
            if factorisation.is_some() {
                first.run(ledger.stream, &mut operands)?;
                ledger.stream.upload_into(&b, &mut operands.z.buffer)?;
            }
            cases.push(operands);
        }
    }
    Ok(cases)
}
