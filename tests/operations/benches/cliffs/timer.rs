//! Times one call, warm, on valid inputs.

use std::time::{Duration, Instant};

use glass_l3::{Buffer, Result, Stream};
use glass_operations::{Family, Operands, Slot};
use glass_test_data::{Rng, TestScalar};

use crate::call::{Call, MAX_ELEMENTS};

/// How long calls are repeated before they are timed, and then again while they are. A threaded
/// stream takes 300 µs of back-to-back calls to bring in all the threads that it will.
const PHASE: Duration = Duration::from_micros(500);
const MIN_SAMPLES: usize = 3;

pub fn median(samples: &mut [f64]) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The median of the seconds that `sample` reports, after a warm-up.
fn warm_median(mut sample: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut repeat = |least: usize| {
        let (start, mut samples) = (Instant::now(), Vec::new());
        while samples.len() < least || start.elapsed() < PHASE {
            samples.push(sample()?);
        }
        Ok(samples)
    };
    repeat(1)?;
    repeat(MIN_SAMPLES).map(|mut samples| median(&mut samples))
}

fn seconds(call: &mut dyn FnMut() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    call().map(|()| start.elapsed().as_secs_f64())
}

/// Every call uses the same memory, so that two calls differ in nothing but their sizes.
pub struct Timer<T> {
    stream: Stream,
    /// Random signs, which stay normal numbers however often a call multiplies by them.
    signs: Vec<T>,
    /// For `x`, `y` and `z`. A call borrows them.
    buffers: Option<[Buffer<T>; 3]>,
    /// A solver's `x`, `y` and `z` as they were before the call.
    originals: [Buffer<T>; 3],
}

impl<T: TestScalar> Timer<T> {
    pub fn new(stream: Stream) -> Result<Self> {
        let mut rng = Rng(0);
        let signs = Vec::from_iter((0..MAX_ELEMENTS).map(|_| T::of([-1.0, 1.0][rng.below(2)])));
        let three = || {
            Ok([
                stream.upload(&signs)?,
                stream.upload(&signs)?,
                stream.upload(&signs)?,
            ])
        };
        Ok(Self {
            buffers: Some(three()?),
            originals: three()?,
            signs,
            stream,
        })
    }

    /// The median time of the call, in seconds.
    pub fn time(&mut self, call: &Call<T>) -> Result<f64> {
        let (stream, operation, arrangements) = (&self.stream, call.operation, call.arrangements());
        let is_solver = operation.family == Family::Solver;
        let spans = arrangements.map(|each| each.span());
        let mut buffers = self.buffers.take().expect("the last call gave them back");
        for (i, span) in spans.into_iter().enumerate() {
            stream.upload_into(&self.signs[..span], buffers[i].slice_mut(..span)?)?;
        }
        if is_solver {
            let mut matrices = self.signs[..spans[0]].to_vec();
            arrangements[0].make_dominant(&mut matrices);
            stream.upload_into(&matrices, buffers[0].slice_mut(..spans[0])?)?;
            stream.upload_into(&matrices, self.originals[0].slice_mut(..spans[0])?)?;
        }
        let mut operands = Operands::new(stream, operation, call.sizes, arrangements, buffers);
        operands.arguments = call.arguments;

        let time = match is_solver {
            // A solver overwrites its inputs. The stream's own copy keeps its threads awake.
            true => warm_median(|| {
                for i in (0..3).filter(|&i| operation.writes(Slot::REAL[i])) {
                    let to = operands.reals_mut()[i].buffer.slice_mut(..spans[i])?;
                    glass_l1::copy(stream, self.originals[i].slice(..spans[i])?, to)?;
                }
                operation.run_with(stream, &mut operands, seconds)
            }),
            false => operation.run_with(stream, &mut operands, |run| warm_median(|| seconds(run))),
        }?;
        if operation.writes(Slot::Info) {
            let statuses = stream.download(&operands.info.buffer)?;
            assert!(statuses.iter().all(|&status| status == 0), "{call} failed");
        }
        self.buffers = Some([operands.x.buffer, operands.y.buffer, operands.z.buffer]);
        Ok(time)
    }
}
