//! Launches for a few small products, with a thread or a warp for each element and no shared memory.

use glass_core::backend::tuning::Problem;
use glass_core::backend::{Access, Gpu, Launch, Pair};
use glass_core::{Result, Scalar, param_struct};
use glass_ptx::catalogue::l3::direct::{
    DIRECT_8, DIRECT_8_F32, DIRECT_16, DIRECT_24, DIRECT_WARPS,
};

use super::arguments::WARP;
use super::job::Job;
use super::speeds::Speeds;

/// Each kernel, after the most terms that it takes.
const KERNELS: [(usize, Pair); 3] = [(8, DIRECT_8), (16, DIRECT_16), (24, DIRECT_24)];
const MOST_BLOCK_Z: usize = 64;
const MOST_GRID_Y: usize = 65_535;

param_struct! {
    /// As in `ptx/kernels/l3/direct.cu`. Strides count bytes.
    struct DirectOperand {
        address: u64,
        member_stride: i64,
        row_stride: u32,
        col_stride: u32,
    }
}

param_struct! {
    struct DirectBatch {
        operands: [DirectOperand; 3],
        count: u32,
        m: u32,
        n: u32,
        k: u32,
        listed: u32,
        padding: u32,
    }
}

#[derive(Clone, Copy)]
pub struct DirectLaunch {
    granularity: Granularity,
    kernel: Pair,
    batch: DirectBatch,
    shape: Launch,
}

/// What takes an element of C.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Granularity {
    Thread,
    Warp,
}

impl Granularity {
    /// Whether it has a kernel for these sizes. With more elements than these, the time is no longer
    /// the latency of memory, and other kernels win.
    pub fn takes(self, problem: &Problem) -> bool {
        let [m, n, k] = problem.shape;
        let (terms, elements) = match self {
            Self::Thread => (KERNELS[KERNELS.len() - 1].0, 1 << 22),
            Self::Warp => (WARP, 1 << 15),
        };
        let fits = m <= DIRECT_8_F32.threads as usize && n <= MOST_GRID_Y;
        fits && k <= terms && (m * n).saturating_mul(problem.count) <= elements
    }

    fn launch(self, [m, n, k]: [usize; 3], count: usize) -> Option<(Pair, Launch)> {
        let threads = DIRECT_8_F32.threads as usize;
        let (kernel, grid, block) = match self {
            Self::Thread => {
                let &(_, kernel) = KERNELS.iter().find(|(terms, _)| k <= *terms)?;
                let cols = n.div_ceil(n.div_ceil(threads / m));
                let members = (threads / (m * cols)).min(MOST_BLOCK_Z);
                let members = members.min(count.div_ceil(32));
                let grid = [count.div_ceil(members), n.div_ceil(cols), 1];
                (kernel, grid, [m, cols, members])
            }
            Self::Warp => {
                let rows = m.min(threads / WARP);
                (DIRECT_WARPS, [count, m.div_ceil(rows), n], [WARP, rows, 1])
            }
        };
        let shape = Launch {
            grid: grid.map(|blocks| blocks as u32),
            block: block.map(|threads| threads as u32),
            shared_bytes: 0,
        };
        Some((kernel, shape))
    }
}

impl DirectLaunch {
    /// There is none for an indexed call, a batch on two axes, or strides that are negative or over 32 bits.
    pub fn new<T: Scalar>(job: &Job<T>, granularity: Granularity) -> Option<Self> {
        granularity.takes(&job.problem()).then_some(())?;
        let ([m, n, k], count, listed) = (job.sizes(), job.outputs(), job.batch.inner_count == 0);
        let operand_of = |i: usize| {
            let (operand, size) = (job.batch.operands[i], size_of::<T>() as i64);
            Some(DirectOperand {
                address: operand.address,
                member_stride: match listed {
                    true => size_of::<u64>() as i64,
                    false => job.member_stride(i)?.checked_mul(size)?,
                },
                row_stride: operand.row_stride.checked_mul(size)?.try_into().ok()?,
                col_stride: operand.col_stride.checked_mul(size)?.try_into().ok()?,
            })
        };
        let batch = DirectBatch {
            operands: [operand_of(0)?, operand_of(1)?, operand_of(2)?],
            count: count as u32,
            m: m as u32,
            n: n as u32,
            k: k as u32,
            listed: listed.into(),
            padding: 0,
        };
        let (kernel, shape) = granularity.launch([m, n, k], count)?;
        Some(Self {
            granularity,
            kernel,
            batch,
            shape,
        })
    }

    /// An estimate, in microseconds.
    pub fn time<T: Scalar>(&self, speeds: &Speeds, sms: usize, job: &Job<T>) -> f32 {
        let costs = match self.granularity {
            Granularity::Thread => &speeds.direct,
            Granularity::Warp => &speeds.direct_warps,
        };
        let cost = &costs[usize::from(T::IS_F64)];
        let [m, n, k] = job.sizes().map(|size| size as f32);
        let members = job.outputs() as f32 / sms as f32;
        let is_list = f32::from(job.batch.inner_count == 0);
        let latency = cost.start + cost.term * k + cost.list * is_list;
        let own_a = cost.a_element * m * k * f32::from(!job.shares(0));
        let bytes = (m * n + k * n + m * k * f32::from(!job.shares(0))) * size_of::<T>() as f32;
        let work = m * n * (cost.element + cost.element_term * k) + own_a;
        latency + members * (work + cost.byte * bytes)
    }

    /// # Safety
    /// As for this crate's back end, and the plan is the job's.
    pub unsafe fn run<T: Scalar>(
        self,
        gpu: &Gpu,
        accesses: &[Access<'_>],
        job: &Job<T>,
    ) -> Result<()> {
        let kernel = gpu.load(self.kernel.of::<T>())?;
        // SAFETY: the kernel guards every edge, and the caller vouches for the operands.
        gpu.enqueue(accesses, |queue| unsafe {
            queue.launch(kernel, self.shape, (self.batch, job.alpha, job.beta))
        })
    }
}
