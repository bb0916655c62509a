//! Products with an operand that is reversed, stepped or interleaved, against copying it first.
//!
//! `cargo bench -p glass-bench --bench layouts` runs on the best device. The rival copies with
//! `copy_batched`, to packed column-major memory that it keeps, and copies an output back.

use std::time::Instant;

use glass_l1::copy_batched;
use glass_l3::{BatchMut, BatchRef, Buffer, Device, IndexList, Layout, Result, Stream};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Gemm,
    Batched,
    /// Four products for each member of the pools.
    Indexed,
    /// Of eight links.
    Chains,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Strides {
    Packed,
    /// Each column runs backwards.
    Reversed,
    /// Every other row of a matrix twice as tall.
    Stepped,
    /// The members side by side, as in a structure of arrays.
    Interleaved,
}

/// A form, m, n and k, and a count.
const CASES: [(Form, [usize; 3], usize); 13] = [
    (Form::Gemm, [4, 4, 4], 1),
    (Form::Gemm, [32, 32, 32], 1),
    (Form::Gemm, [200, 200, 200], 1),
    (Form::Gemm, [1024, 1024, 1024], 1),
    (Form::Gemm, [2000, 1, 2000], 1),
    (Form::Batched, [4, 4, 4], 1000),
    (Form::Batched, [4, 4, 4], 200_000),
    (Form::Batched, [7, 7, 7], 50_000),
    (Form::Batched, [14, 14, 14], 1000),
    (Form::Batched, [64, 64, 64], 500),
    (Form::Indexed, [6, 6, 6], 5000),
    (Form::Chains, [4, 4, 4], 8000),
    (Form::Chains, [48, 48, 48], 400),
];

struct Operand {
    buffer: Buffer<f32>,
    layout: Layout,
    counts: [usize; 2],
    strides: [usize; 2],
}

impl Operand {
    fn new(
        stream: &Stream,
        [rows, cols]: [usize; 2],
        counts: [usize; 2],
        strides: Strides,
    ) -> Result<Self> {
        let (count, size) = (counts[0] * counts[1], rows * cols);
        let (step, stride) = match strides {
            Strides::Packed => (1, size),
            Strides::Reversed => (-1, size),
            Strides::Stepped => (2, 2 * size),
            Strides::Interleaved => (count as isize, 1),
        };
        Ok(Self {
            // Products of these neither grow nor shrink along a chain.
            buffer: stream.upload(&vec![1.0 / rows as f32; count * size.max(stride)])?,
            layout: Layout::strided(rows, cols, step, step.abs() * rows as isize),
            counts,
            strides: [stride * counts[1], stride],
        })
    }

    fn view(&self) -> Result<BatchRef<'_, f32>> {
        BatchRef::nested(&self.buffer, self.layout, self.counts, self.strides)
    }

    fn view_mut(&mut self) -> Result<BatchMut<'_, f32>> {
        BatchMut::nested(&mut self.buffer, self.layout, self.counts, self.strides)
    }
}

/// The seconds of a call with operand `which` in place, and with it copied first.
fn race(
    stream: &Stream,
    case: (Form, [usize; 3], usize),
    which: usize,
    strides: Strides,
) -> Result<[f64; 2]> {
    let (form, [m, n, k], count) = case;
    let counts = if form == Form::Chains {
        [count / 8, 8]
    } else {
        [1, count]
    };
    let operand =
        |i: usize, strides| Operand::new(stream, [[m, k], [k, n], [m, n]][i], counts, strides);
    let [a, b, c] = [0, 1, 2].map(|i| operand(i, Strides::Packed));
    let (a, b, c, mut strided) = (a?, b?, c?, operand(which, strides)?);
    let indices = |step: usize| Vec::from_iter((0..4 * count).map(|i| i * step % count));
    let list = IndexList::new(stream, &indices(7), &indices(11), &indices(13))?;
    let multiply = |[a, b, c]: &mut [Operand; 3]| {
        let (a, b, c) = (a.view()?, b.view()?, c.view_mut()?);
        match form {
            Form::Gemm => glass_l3::gemm(stream, 1.0, a.get(0)?, b.get(0)?, 0.0, c.get(0)?),
            Form::Batched => glass_l3::gemm_batched(stream, 1.0, a, b, 0.0, c),
            Form::Indexed => glass_l3::gemm_batched_indexed(stream, 1.0, a, b, 0.0, c, &list),
            Form::Chains => glass_l3::chain_prefixes(stream, a, c),
        }
    };

    let (mut operands, mut least, mut calls) = ([a, b, c], [f64::INFINITY; 2], 1);
    for turn in 0..40 {
        let (is_in_place, start) = (turn % 2 == 0, Instant::now());
        if is_in_place {
            std::mem::swap(&mut operands[which], &mut strided);
            (0..calls).try_for_each(|_| multiply(&mut operands))?;
            std::mem::swap(&mut operands[which], &mut strided);
        }
        for _ in 0..if is_in_place { 0 } else { calls } {
            // A pool's members that no product names must come back as they were.
            if which < 2 || form == Form::Indexed {
                copy_batched(stream, strided.view()?, operands[which].view_mut()?)?;
            }
            multiply(&mut operands)?;
            if which == 2 {
                copy_batched(stream, operands[2].view()?, strided.view_mut()?)?;
            }
        }
        stream.synchronize()?;
        let least = &mut least[turn % 2];
        *least = least.min(start.elapsed().as_secs_f64() / calls as f64);
        calls = (1e-3 / *least).ceil() as usize;
    }
    Ok(least)
}

fn main() -> Result<()> {
    let stream = Device::best()?.stream()?;
    println!(
        "f32 on {}: µs in place, and that over the time of copying first",
        stream.device()
    );
    let mut logarithms = Vec::new();
    for case @ (form, [m, n, k], count) in CASES {
        for strides in [Strides::Reversed, Strides::Stepped, Strides::Interleaved] {
            if strides == Strides::Interleaved && count == 1 {
                continue;
            }
            print!(
                "{:<44}",
                format!("{form:?} {m}x{n}x{k} x{count}, {strides:?}")
            );
            for which in (0..3).filter(|&which| (form, which) != (Form::Chains, 1)) {
                let [in_place, copied] = race(&stream, case, which, strides)?;
                print!(
                    "  {} {:9.2} {:.2}",
                    ["A", "B", "C"][which],
                    in_place * 1e6,
                    in_place / copied
                );
                logarithms.push((in_place / copied).ln());
            }
            println!();
        }
    }
    let mean = logarithms.iter().sum::<f64>() / logarithms.len() as f64;
    let worst = logarithms.into_iter().fold(f64::MIN, f64::max);
    println!("Geometric mean {:.2}, worst {:.2}", mean.exp(), worst.exp());
    Ok(())
}
