//! The ways in which cuBLAS can be asked for a case's products.

use glass_peers::{BatchForm, Dims, Order, Work};

use crate::suite::{Variant, Workload};

/// One factor: which of the case's operands it is, and its packed members' layout.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Factor {
    pub operand: usize,
    pub order: Order,
    /// From one member to the next.
    pub stride: usize,
    /// Product `i` takes member `i * step % count`.
    pub step: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Routine {
    Gemm,
    /// For one column.
    Gemv,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Batching {
    Single,
    /// A shared A times all the Bs side by side.
    Wide,
    Strided,
    Pointers,
}

/// One call, whose Cs are packed by columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ProductCall {
    pub routine: Routine,
    pub batching: Batching,
    pub dims: Dims,
    pub factors: [Factor; 2],
    pub count: usize,
}

impl ProductCall {
    pub fn gemm(dims: Dims, orders: [Order; 2]) -> Self {
        let factor = |operand: usize| Factor {
            operand,
            order: orders[operand],
            stride: dims.lens()[operand],
            step: 1,
        };
        Self {
            routine: Routine::Gemm,
            batching: Batching::Single,
            dims,
            factors: [0, 1].map(factor),
            count: 1,
        }
    }

    /// The function's name, less its prefix.
    pub fn symbol(&self) -> &'static str {
        match (self.routine, self.batching) {
            (Routine::Gemm, Batching::Single | Batching::Wide) => "gemm_v2",
            (Routine::Gemv, Batching::Single | Batching::Wide) => "gemv_v2",
            (Routine::Gemm, Batching::Strided) => "gemmStridedBatched",
            (Routine::Gemv, Batching::Strided) => "gemvStridedBatched",
            (Routine::Gemm, Batching::Pointers) => "gemmBatched",
            (Routine::Gemv, Batching::Pointers) => "gemvBatched",
        }
    }

    pub fn name(&self) -> &'static str {
        match (self.routine, self.batching) {
            (Routine::Gemm, Batching::Wide) => "one wide gemm",
            (Routine::Gemv, Batching::Wide) => "one wide gemv",
            _ => self.symbol().trim_end_matches("_v2"),
        }
    }

    /// The transpose of C, as the product of the factors' transposes in the other order.
    fn transposed(self) -> Self {
        let flip = |factor: Factor| Factor {
            order: if factor.order == Order::Col {
                Order::Row
            } else {
                Order::Col
            },
            ..factor
        };
        let (Dims { m, n, k }, [a, b]) = (self.dims, self.factors);
        Self {
            dims: Dims { m: n, n: m, k },
            factors: [flip(b), flip(a)],
            ..self
        }
    }

    /// Itself, and `gemv` too if C is one column or one row.
    fn with_gemv(self) -> Vec<Self> {
        let as_column = [self, self.transposed()]
            .into_iter()
            .find(|plan| plan.dims.n == 1);
        let gemv = as_column.map(|plan| Self {
            routine: Routine::Gemv,
            ..plan
        });
        [self].into_iter().chain(gemv).collect()
    }
}

/// Every plan for `case`, the usual one first.
pub(super) fn plans(case: Workload) -> Vec<ProductCall> {
    let [a_order, b_order, c_order] = case.orders();
    let (dims, form, count) = match (case.work, case.variant) {
        (Work::Vector(..), _) | (_, Variant::Chain { .. } | Variant::Ld(_)) => return Vec::new(),
        (Work::Gemm(dims, orders), _) => return ProductCall::gemm(dims, orders).with_gemv(),
        (Work::Batch(dims, _, count), Variant::Indexed { .. }) => (dims, BatchForm::List, count),
        (Work::Batch(dims, form, count), _) => (dims, form, count),
    };
    let mut batch = ProductCall {
        count,
        ..ProductCall::gemm(dims, [a_order, b_order])
    };
    for factor in &mut batch.factors {
        factor.stride = form.strides(dims)[factor.operand];
        factor.step = case.index_steps()[factor.operand];
    }
    if c_order == Order::Row {
        batch = batch.transposed();
    }
    let batchings: &[_] = match form {
        BatchForm::List => &[Batching::Pointers],
        _ => &[Batching::Strided, Batching::Pointers],
    };
    let mut plans: Vec<_> = batchings
        .iter()
        .map(|&batching| ProductCall { batching, ..batch })
        .collect();

    let Dims { m, n, k } = dims;
    let by_columns = |order, rows| order == Order::Col || rows == 1 || n == 1;
    if form == BatchForm::Shared && by_columns(b_order, k) && by_columns(c_order, m) {
        let wide = ProductCall::gemm(Dims { m, n: n * count, k }, [a_order, Order::Col]);
        plans.push(ProductCall {
            batching: Batching::Wide,
            ..wide
        });
    }
    plans.into_iter().flat_map(ProductCall::with_gemv).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plans_of(name: &str) -> Vec<ProductCall> {
        plans(Workload::parse(name).unwrap())
    }

    #[test]
    fn each_case_gets_the_calls_that_can_do_it() {
        let names = |name| {
            plans_of(name)
                .iter()
                .map(ProductCall::name)
                .collect::<Vec<_>>()
                .join(", ")
        };
        assert_eq!(names("gemm/f32/rc/5x4x3"), "gemm");
        assert_eq!(names("gemm/f32/rc/1x4x3"), "gemm, gemv");
        assert_eq!(
            names("shared/f32/rcc/5x4x3/9"),
            "gemmStridedBatched, gemmBatched, one wide gemm"
        );
        assert_eq!(
            names("shared/f32/crc/5x4x3/9"),
            "gemmStridedBatched, gemmBatched"
        );
        assert_eq!(names("list/f32/5x1x3/9"), "gemmBatched, gemvBatched");
        assert_eq!(names("scattered/f32/4x4x4/9"), "gemmBatched");
        assert_eq!(names("prefixes/f32/4x4/7/9"), "");
    }

    /// The places in A and B of the terms of each element of C, in C's order in memory.
    fn terms(plan: ProductCall) -> Vec<[usize; 2]> {
        let Dims { m, n, k } = plan.dims;
        let mut all = Vec::new();
        for element in 0..plan.count * m * n {
            let (member, i, j) = (element / (m * n), element % m, element / m % n);
            all.extend((0..k).map(|l| {
                let mut places = [0; 2];
                for (factor, [row, col, rows, cols]) in
                    plan.factors.iter().zip([[i, l, m, k], [l, j, k, n]])
                {
                    let within = match factor.order {
                        Order::Col => row + col * rows,
                        Order::Row => row * cols + col,
                    };
                    places[factor.operand] = member * factor.stride + within;
                }
                places
            }));
        }
        all
    }

    #[test]
    fn all_the_plans_of_a_case_multiply_the_same_elements() {
        for orders in ["ccc", "rcc", "crc", "ccr", "rrr"] {
            for shape in ["2x3x4", "1x3x4", "2x1x4", "2x3x1"] {
                let plans = plans_of(&format!("shared/f32/{orders}/{shape}/3"));
                assert!(
                    plans.iter().all(|&plan| terms(plan) == terms(plans[0])),
                    "{plans:?}"
                );
            }
        }
        let by_rows = plans_of("strided/f32/ccr/2x2x1/1")[0];
        assert_eq!(terms(by_rows), [[0, 0], [0, 1], [1, 0], [1, 1]]);
    }
}
