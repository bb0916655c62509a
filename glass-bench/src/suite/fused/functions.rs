//! Element-wise kernels: against a copy of their bytes on a GPU, and against the standard library on a CPU.

use std::hint::black_box;

use anyhow::Result;
use glass_l3::fused::{Kernel, Mat};

use super::{first_call, random, scaled_difference};
use crate::compare::{Comparison, Contender, Role};
use crate::suite::context::Place;
use crate::suite::{Case, Context, Element, Platform};

const GPU_BYTES: usize = 200_000_000;
const CPU_ELEMENTS: usize = 4096;
const TOLERANCE: f64 = 1e-6;

#[derive(Clone, Copy)]
struct Function<T> {
    name: &'static str,
    /// The arguments are uniform from the first of these to the second.
    range: [f32; 2],
    is_binary: bool,
    traced: for<'k> fn(Mat<'k>, Mat<'k>) -> Mat<'k>,
    /// A loop, in which the compiler sees the function.
    standard: fn(&[T], &[T], &mut [T]),
}

macro_rules! functions {
    ($($name:literal $range:expr => |$x:ident $(, $y:ident)?| $value:expr;)+) => {
        [$(Function {
            name: $name,
            range: $range,
            is_binary: !stringify!($($y)?).is_empty(),
            traced: |$x, _second| { $(let $y = _second;)? $value },
            standard: |xs, ys, out| {
                for ((out, &$x), &_y) in out.iter_mut().zip(xs).zip(ys) {
                    $(let $y = _y;)?
                    *out = $value;
                }
            },
        }),+]
    };
}

pub fn cases<T: Element>(platform: Platform) -> Vec<Case> {
    let (wide, positive, unit) = ([-10.0, 10.0], [0.01, 10.0], [-1.0, 1.0]);
    let functions: [Function<T>; 13] = functions! {
        "exp" wide => |x| x.exp();
        "exp_m1" wide => |x| x.exp_m1();
        "ln" positive => |x| x.ln();
        "ln_1p" positive => |x| x.ln_1p();
        "sin" wide => |x| x.sin();
        "cos" wide => |x| x.cos();
        "tan" wide => |x| x.tan();
        "tanh" wide => |x| x.tanh();
        "asin" unit => |x| x.asin();
        "acos" unit => |x| x.acos();
        "atan" wide => |x| x.atan();
        "atan2" wide => |y, x| y.atan2(x);
        "powf" positive => |x, y| x.powf(y);
    };
    let arithmetic: [Function<T>; 3] = functions! {
        "square" wide => |x| x * x;
        "hypot" wide => |x, y| (x * x + y * y).sqrt();
        "round" wide => |x, y| (x / y).round() * y;
    };
    let (place, is_gpu) = (platform.main_place(), platform != Platform::Cpu);
    let functions = functions.map(|function| ("functions", function));
    let arithmetic = arithmetic
        .map(|function| ("arithmetic", function))
        .into_iter()
        .filter(|_| is_gpu);
    let case = |(kind, function): (&str, Function<T>)| {
        let bytes = (2 + usize::from(function.is_binary)) * size_of::<T>();
        let len = platform.count(if is_gpu {
            GPU_BYTES / bytes
        } else {
            CPU_ELEMENTS
        });
        let rest = format!("{}/{}/{len}", T::NAME, function.name);
        platform.fused_case((kind, place), rest, move |context| {
            set_up(context, place, function, len)
        })
    };
    arithmetic.chain(functions).map(case).collect()
}

fn set_up<'c, T: Element>(
    context: &'c Context<'c>,
    place: Place,
    function: Function<T>,
    len: usize,
) -> Result<Comparison<'c>> {
    let (s, clock) = (context.stream_at(place)?, context.clock());
    let argument = |sequence| random::<T>(s, [1, 1, len], function.range, sequence);
    let (x, y, mut out) = (argument(1)?, argument(2)?, s.zeros::<T>(len)?);
    let (kernel, first_call) = first_call(s, || {
        // An input that is not used is not read.
        let kernel = Kernel::<T>::new(|k| {
            k.output(
                "out",
                (function.traced)(k.input("x", 1, 1), k.input("y", 1, 1)),
            )
        })?;
        let kernel = context.forced(kernel)?;
        Ok(kernel.run(s, (&x, &y, &mut out)).map(|()| kernel)?)
    })?;
    let checked = len.min(CPU_ELEMENTS);
    let [xs, ys, ours] =
        [x.buffer(), y.buffer(), &out].map(|buffer| s.download(buffer.slice(..checked)?));
    let (xs, ys, mut theirs) = (xs?, ys?, vec![T::zero(); checked]);
    (function.standard)(&xs, &ys, &mut theirs);
    let difference = scaled_difference(&theirs, &ours?)?;

    let comparison = context.comparison(
        place,
        clock.calling(move || kernel.run(s, (&x, &y, &mut out))),
    );
    let mut comparison = comparison.after_first_call(first_call, TOLERANCE);
    if context.bench.is_gpu() {
        anyhow::ensure!(
            difference <= TOLERANCE,
            "it differs from the standard library by {difference:.0e}"
        );
        let bytes = len * size_of::<T>();
        return context.against_copy(
            comparison,
            (1 + usize::from(function.is_binary)) * bytes,
            bytes,
        );
    }
    if context.admits("Rust std", Role::Rival) {
        let standard =
            clock.running(move || (function.standard)(black_box(&xs), &ys, black_box(&mut theirs)));
        comparison.enter(
            Contender::new(Role::Rival, ["Rust", "std"], standard),
            Ok(difference),
        );
    }
    Ok(comparison)
}
