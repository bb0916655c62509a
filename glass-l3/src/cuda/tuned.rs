//! Which line of a tuning table applies to a call.

use glass_core::backend::tuning::{Choice, Problem, Table};

use super::operation::Operation;

/// What `accept` makes of the choice for the nearest problem, among those that it accepts. It must
/// refuse whatever it cannot launch, since a table may come from any release, or from an editor.
pub fn nearest<R>(
    table: &Table,
    problem: &Problem,
    accept: impl Fn(&Choice) -> Option<R>,
) -> Option<R> {
    let entries = table.entries().iter();
    let usable =
        entries.filter_map(|(tuned, choice)| Some((distance(tuned, problem)?, accept(choice)?)));
    usable
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, accepted)| accepted)
}

/// How unlike the two are, or `None` if a choice made for one says nothing of the other.
fn distance(tuned: &Problem, other: &Problem) -> Option<f64> {
    if (tuned.operation, tuned.element_bytes) != (other.operation, other.element_bytes) {
        return None;
    }
    // A batched launch's geometry fits its shape exactly; a gemm tile suits a neighbourhood.
    let reach = if tuned.operation == Operation::Gemm.word() {
        2.0
    } else {
        1.0
    };
    let ratio = |a: usize, b: usize| a.max(b) as f64 / a.min(b) as f64;
    let mut distance = ratio(tuned.count, other.count);
    for (a, b) in tuned.shape.into_iter().zip(other.shape) {
        distance *= Some(ratio(a, b)).filter(|ratio| *ratio <= reach)?;
    }
    Some(distance)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn problem(operation: Operation, shape: [usize; 3], count: usize) -> Problem {
        Problem {
            operation: operation.word(),
            element_bytes: 4,
            shape,
            count,
        }
    }

    fn table() -> Table {
        let mut table = Table::default();
        for (operation, size, count, kernel) in [
            (Operation::Gemm, 256, 1, "small"),
            (Operation::Gemm, 512, 1, "large"),
            (Operation::Shared, 4, 100, "few"),
            (Operation::Shared, 4, 10_000, "many"),
        ] {
            table.insert(
                problem(operation, [size; 3], count),
                Choice::new(kernel, &[]),
            );
        }
        table
    }

    fn kernel_for(problem: Problem) -> Option<String> {
        nearest(&table(), &problem, |choice| {
            Some(choice.kernel().to_owned())
        })
    }

    #[test]
    fn gemm_takes_the_nearest_shape_within_a_factor_of_two() {
        let gemm = |shape| kernel_for(problem(Operation::Gemm, shape, 1));
        assert_eq!(gemm([300, 300, 400]).unwrap(), "small");
        assert_eq!(gemm([1024, 400, 400]).unwrap(), "large");
        assert_eq!(gemm([1025, 400, 400]), None);
        assert_eq!(gemm([256, 256, 0]), None);
    }

    #[test]
    fn a_batch_takes_its_own_shape_at_the_nearest_count() {
        let batch = |shape, count| kernel_for(problem(Operation::Shared, shape, count));
        assert_eq!(batch([4; 3], 900).unwrap(), "few");
        assert_eq!(batch([4; 3], 1100).unwrap(), "many");
        assert_eq!(batch([4, 4, 5], 100), None);
    }

    #[test]
    fn operations_and_types_do_not_share_choices() {
        assert_eq!(kernel_for(problem(Operation::Strided, [4; 3], 100)), None);
        let single = problem(Operation::Shared, [4; 3], 100);
        assert_eq!(
            kernel_for(Problem {
                element_bytes: 8,
                ..single
            }),
            None
        );
    }

    #[test]
    fn a_refused_choice_gives_way_to_the_next_nearest() {
        let only_large = |choice: &Choice| (choice.kernel() == "large").then_some(());
        let small = problem(Operation::Gemm, [256; 3], 1);
        assert!(nearest(&table(), &small, only_large).is_some());
    }
}
