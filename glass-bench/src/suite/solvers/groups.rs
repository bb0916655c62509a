//! The solvers' cases.

use glass_peers::{FIXED_SIZES, Routine};

use super::{Form, ROUTINES, Systems, fixed_rhs};
use crate::suite::{Case, Precision};

/// One past a multiple of four is the kernel's worst size.
const STREAMED_SIZES: [usize; 11] = [3, 4, 5, 6, 7, 8, 9, 12, 13, 14, 16];
const SMALL_SIZES: [usize; 10] = [3, 4, 6, 7, 8, 12, 14, 16, 24, 32];
const MEDIUM_SIZES: [usize; 8] = [33, 48, 64, 65, 97, 128, 200, 256];

/// Each routine at each size, with one right-hand side, which is all that cuSOLVER's batches take.
/// `count` is given a matrix's bytes.
fn group(
    name: &str,
    routines: &[Routine],
    sizes: &[usize],
    form: Form,
    count: impl Fn(usize) -> usize,
) -> Vec<Case> {
    let mut names = Vec::new();
    for precision in Precision::ALL {
        for (&routine, &n) in routines
            .iter()
            .flat_map(|routine| sizes.iter().map(move |n| (routine, n)))
        {
            let (rhs, count) = (
                fixed_rhs(routine, n).unwrap_or(1),
                count(n * n * precision.bytes()),
            );
            names.push(
                Systems {
                    routine,
                    precision,
                    n,
                    rhs,
                    count,
                    form,
                }
                .to_string(),
            );
        }
    }
    Case::all(name, names)
}

pub(in crate::suite) fn batches_on_gpu() -> Vec<Case> {
    use Routine::{Gesv, Inv, Posv, Potrf, Trsm};
    let all = ROUTINES.map(|entry| entry.1);
    [
        group(
            "cholesky-200mb",
            &[Potrf, Posv],
            &STREAMED_SIZES,
            Form::Batch,
            |bytes| 200_000_000 / bytes,
        ),
        group(
            "general-200mb",
            &[Gesv, Inv, Trsm],
            &STREAMED_SIZES,
            Form::Batch,
            |bytes| 200_000_000 / bytes,
        ),
        group("batches", &all[..8], &SMALL_SIZES, Form::Batch, |_| 1000),
        group("batches", &all[..8], &SMALL_SIZES, Form::Batch, |_| 100_000),
        group("solvers-100mb", &all, &MEDIUM_SIZES, Form::Batch, |bytes| {
            100_000_000 / bytes
        }),
    ]
    .concat()
}

pub(in crate::suite) fn small_on_cpu() -> Vec<Case> {
    let sizes = [&FIXED_SIZES[..], &[24, 32]].concat();
    let forms = [
        ("batches-serial", Form::Serial),
        ("batches", Form::Batch),
        ("one-by-one", Form::OneByOne),
    ];
    forms
        .map(|(name, form)| {
            group(name, &[Routine::Posv, Routine::Gesv], &sizes, form, |_| {
                1000
            })
        })
        .concat()
}

/// One system of each size, for every routine.
pub(in crate::suite) fn large(sizes: &[usize]) -> Vec<Case> {
    group(
        "one-system",
        &ROUTINES.map(|entry| entry.1),
        sizes,
        Form::Batch,
        |_| 1,
    )
}
