//! Searches the CPU's operations for speed cliffs: two calls that differ by one row, column or
//! member, and whose times for each unit of work differ by a large factor.
//!
//! Each walk draws a call from the table of operations (`call.rs`), grows one of its dimensions,
//! and bisects wherever the speed changes (`walk.rs`). The exit status is 1 if it finds a cliff.

mod call;
mod timer;
mod walk;

use std::error::Error;
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use glass_l3::Device;
use glass_operations::{Family, Operation, all};
use glass_test_data::{Rng, TestScalar};

use call::{Call, SIZE_NAMES};
use timer::Timer;
use walk::{Walk, jump};

/// Searches the CPU's operations for neighbouring sizes whose speeds differ by a large factor.
#[derive(Parser)]
struct Args {
    /// The first walk's seed. Each later walk has the next, so one can be repeated with `--walks 1`
    /// and the same `--only`.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Start no walk after this many seconds.
    #[arg(long, default_value_t = 60.0)]
    seconds: f64,
    /// Stop after this many walks.
    #[arg(long)]
    walks: Option<usize>,
    /// 1 is the serial stream, and 0 a thread for each core.
    #[arg(long, default_value_t = 1)]
    threads: usize,
    /// Operations or families (product, chain, solver, vectors, columns, matrices), with commas between.
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// Print each jump over this factor.
    #[arg(long, default_value_t = 2.5)]
    threshold: f64,
    /// `cargo bench` passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

/// How often each family is drawn, relative to the others: roughly by its number of code paths.
fn weight(family: Family) -> usize {
    match family {
        Family::Product => 12,
        Family::Matrices => 8,
        Family::Solver | Family::Columns | Family::Chain => 4,
        Family::Vectors => 1,
    }
}

fn is_called(operation: &Operation<f32>, word: &str) -> bool {
    operation.name == word || format!("{:?}", operation.family).eq_ignore_ascii_case(word)
}

/// The rows of the table to draw from, each repeated by its weight. A function's first row stands for it.
fn chosen_rows(words: &[String]) -> Result<Vec<usize>, String> {
    let is_unknown = |word: &&String| !all().iter().any(|row| is_called(row, word));
    if let Some(word) = words.iter().find(is_unknown) {
        return Err(format!("no operation or family is called `{word}`"));
    }
    let rows = (all().iter().enumerate()).filter(|(_, row)| row.variant.is_empty());
    let chosen =
        rows.filter(|(_, row)| words.is_empty() || words.iter().any(|word| is_called(row, word)));
    Ok(chosen
        .flat_map(|(index, row)| vec![index; weight(row.family)])
        .collect())
}

#[derive(Default)]
struct Summary {
    walks: usize,
    cliffs: usize,
    /// The largest jump between neighbours, over the threshold or not, with its description.
    largest: Option<(f64, String)>,
}

impl Summary {
    /// Draws calls of one operation until one can be walked, and prints its cliffs.
    fn walk<T: TestScalar>(
        &mut self,
        timer: &mut Timer<T>,
        row: usize,
        (seed, rng): (u64, &mut Rng),
        args: &Args,
    ) -> glass_l3::Result<()> {
        let (pairs, dimension) = loop {
            let (start, dimension) = Call::random(rng, &all()[row]);
            let mut walk = Walk {
                timer,
                start,
                dimension,
                threshold: args.threshold,
            };
            if walk.can_start(rayon::current_num_threads())
                && let Some(pairs) = walk.run(rng)?
            {
                break (pairs, SIZE_NAMES[dimension]);
            }
        };
        self.walks += 1;
        for pair in pairs {
            let [first, second] =
                pair.map(|point| format!("{:9.1} µs  {}", point.seconds * 1e6, point.call));
            let factor = jump(&pair);
            let text = format!("{factor:.2}x along {dimension}, seed {seed}\n{first}\n{second}");
            if factor > args.threshold {
                self.cliffs += 1;
                println!("{text}");
            }
            if self.largest.as_ref().is_none_or(|(most, _)| factor > *most) {
                self.largest = Some((factor, text));
            }
        }
        Ok(())
    }
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let args = Args::parse();
    let rows = chosen_rows(&args.only)?;
    (rayon::ThreadPoolBuilder::new().num_threads(args.threads)).build_global()?;
    let (device, threads) = (Device::cpu(), rayon::current_num_threads());
    let stream = || match args.threads {
        1 => device.serial_stream(),
        _ => device.stream(),
    };
    let (mut single, mut double) = (Timer::<f32>::new(stream()?)?, Timer::<f64>::new(stream()?)?);
    println!("{device}, threads: {threads}. Each operand's strides are [row, column, member].");

    let (start, mut summary) = (Instant::now(), Summary::default());
    for seed in (args.seed..).take(args.walks.unwrap_or(usize::MAX)) {
        if start.elapsed().as_secs_f64() > args.seconds {
            break;
        }
        let rng = &mut Rng(seed);
        let row = rows[rng.below(rows.len())];
        match rng.below(2) {
            0 => summary.walk(&mut single, row, (seed, rng), &args),
            _ => summary.walk(&mut double, row, (seed, rng), &args),
        }?;
    }
    println!(
        "\n{} walks in {:.0} s, from seed {}: {} jumps over {}x.",
        summary.walks,
        start.elapsed().as_secs_f64(),
        args.seed,
        summary.cliffs,
        args.threshold
    );
    if let Some((_, text)) = summary.largest {
        println!("The largest: {text}");
    }
    Ok(ExitCode::from(u8::from(summary.cliffs > 0)))
}
