//! A property of the kernels in `kernels/own_kernel.cu`, with `glass-cpu-ref` as the judge.

use std::error::Error;

use cudarc::driver::{CudaFunction, LaunchConfig, PushKernelArg};
use glass_cpu_ref::{Matrix, exact, ordered, same_bits};
use glass_l3::Stream;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestRunner};

const PTX: &str = include_str!("../kernels/prebuilt/own_kernel.ptx");

/// What a kernel's results are held to.
#[derive(Clone, Copy, Debug)]
pub enum Standard {
    /// The near-exact answer's error bound.
    WithinBound,
    /// The bits of the library's order of operations.
    SameBits,
}

/// Tries the kernel of that name on seeded random products. A failure gives the simplest one found.
pub fn check(stream: &Stream, name: &str, standard: Standard) -> Result<(), Box<dyn Error>> {
    let module = stream.as_cudarc()?.context().load_module(PTX.into())?;
    let kernel = module.load_function(name)?;
    let factors = (1..9usize, 1..9usize, 1..40usize);
    let factors = factors.prop_flat_map(|(m, n, k)| (matrix(m, k), matrix(k, n)));
    let mut runner = TestRunner::new(Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 4096,
        failure_persistence: None,
        ..Config::default()
    });
    runner.run(&factors, |(a, b)| {
        let got = multiply(stream, &kernel, &a, &b);
        let got = got.map_err(|error| TestCaseError::fail(error.to_string()))?;
        let c = Matrix::from_fn(a.rows(), b.cols(), |_, _| 0.0);
        let bits = ordered::gemm(1.0, &a, &b, 0.0, &c)?;
        let bounds = exact::gemm(1.0, &a, &b, 0.0, &c)?;
        for (i, &got) in got.iter().enumerate() {
            let expected = bits.as_slice()[i];
            let passes = match standard {
                Standard::WithinBound => bounds.as_slice()[i].admits(got),
                Standard::SameBits => same_bits(got, expected),
            };
            prop_assert!(passes, "element {i} is {got:e}, not {expected:e}");
        }
        Ok(())
    })?;
    Ok(())
}

fn matrix(rows: usize, cols: usize) -> impl Strategy<Value = Matrix<f32>> {
    let values = vec(-1.0..1.0f32, rows * cols);
    values.prop_map(move |values| Matrix::from_fn(rows, cols, |i, j| values[i + j * rows]))
}

fn multiply(
    stream: &Stream,
    kernel: &CudaFunction,
    a: &Matrix<f32>,
    b: &Matrix<f32>,
) -> Result<Vec<f32>, Box<dyn Error>> {
    let [m, n, k] = [a.rows(), b.cols(), a.cols()].map(|size| size as u32);
    let mut c = stream.zeros::<f32>(a.rows() * b.cols())?;
    let (a, b) = (stream.upload(a.as_slice())?, stream.upload(b.as_slice())?);
    let shape = LaunchConfig {
        grid_dim: (n, 1, 1),
        block_dim: (m, 1, 1),
        shared_mem_bytes: 0,
    };
    let (left, right) = (stream.kernel_arg(&a)?, stream.kernel_arg(&b)?);
    let out = stream.kernel_arg_mut(&mut c)?;
    let mut launch = stream.as_cudarc()?.launch_builder(kernel);
    launch.arg(&m).arg(&k).arg(&left).arg(&right).arg(&out);
    // SAFETY: these are the kernel's parameters, and the buffers are m x k, k x n and m x n.
    unsafe { launch.launch(shape)? };
    Ok(stream.download(&c)?)
}
