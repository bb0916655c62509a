//! Batched plans as a tuning table holds them.

use glass_core::backend::Gpu;
use glass_core::backend::tuning::{Choice, Problem};

use super::{Method, Plan};

const THREADS: &str = "threads_per_product";
const PRODUCTS: &str = "products_per_block";

/// The table's plan if it is one of this release's candidates, or else the built-in one.
pub(super) fn plan_for(gpu: &Gpu, problem: &Problem) -> Plan {
    let candidate = |choice: &Choice| {
        let wanted = (
            choice.kernel(),
            choice.setting(THREADS)?,
            choice.setting(PRODUCTS)?,
        );
        Plan::candidates(problem.shape).find(|plan| {
            (
                name(plan.method),
                plan.threads_per_product,
                plan.products_per_block,
            ) == wanted
        })
    };
    gpu.tuned(problem, candidate)
        .unwrap_or_else(|| Plan::built_in(problem.shape))
}

/// Every choice that a tuning table can make for a batch of this shape.
pub(crate) fn candidates(shape: [usize; 3]) -> Vec<Choice> {
    let choice = |plan: Plan| {
        let settings = [
            (THREADS, plan.threads_per_product),
            (PRODUCTS, plan.products_per_block),
        ];
        Choice::new(name(plan.method), &settings)
    };
    Plan::candidates(shape).map(choice).collect()
}

fn name(method: Method) -> &'static str {
    match method {
        Method::Warp => "warp",
        Method::Direct => "direct",
        Method::Staged => "staged",
    }
}
