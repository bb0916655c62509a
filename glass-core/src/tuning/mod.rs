//! Tuning tables: which kernel a GPU runs for which product. No choice changes a result's bits.
//!
//! A table is text, described at [`Device::load_tuning`](crate::Device::load_tuning). This module
//! knows no kernel: whoever launches one asks for a [`Choice`], and ignores any that it cannot run.

mod device;
mod file;
mod text;

pub(crate) use device::Tuning;

/// The kinds of call that are tuned apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// One product of any size.
    Gemm,
    /// A strided batch in which each product has its own A.
    Strided,
    /// A strided batch with one A.
    Shared,
    /// A batch reached through tables of pointers.
    List,
}

impl Operation {
    /// Every operation.
    pub const ALL: [Self; 4] = [Self::Gemm, Self::Strided, Self::Shared, Self::List];

    /// The word for it in a table.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gemm => "gemm",
            Self::Strided => "strided",
            Self::Shared => "shared",
            Self::List => "list",
        }
    }
}

/// A call, as far as tuning tells calls apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Problem {
    /// The kind of call.
    pub operation: Operation,
    /// 4 for `f32` and 8 for `f64`.
    pub element_bytes: usize,
    /// m, n and k.
    pub shape: [usize; 3],
    /// The number of products.
    pub count: usize,
}

impl Problem {
    /// How unlike the two are, or `None` if a choice made for one says nothing of the other.
    fn distance(&self, other: &Self) -> Option<f64> {
        if (self.operation, self.element_bytes) != (other.operation, other.element_bytes) {
            return None;
        }
        // A batched launch's geometry fits its shape exactly; a gemm tile suits a neighbourhood.
        let reach = if self.operation == Operation::Gemm {
            2.0
        } else {
            1.0
        };
        let ratio = |a: usize, b: usize| a.max(b) as f64 / a.min(b) as f64;
        let mut distance = ratio(self.count, other.count);
        for (a, b) in self.shape.into_iter().zip(other.shape) {
            distance *= Some(ratio(a, b)).filter(|ratio| *ratio <= reach)?;
        }
        Some(distance)
    }
}

/// A kernel, and how to launch it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    kernel: String,
    settings: Vec<(String, u32)>,
}

impl Choice {
    /// Names are single words. They are stored in users' tables, so none may take a new meaning.
    pub fn new(kernel: &str, settings: &[(&str, u32)]) -> Self {
        Self {
            kernel: kernel.to_owned(),
            settings: settings
                .iter()
                .map(|&(name, value)| (name.to_owned(), value))
                .collect(),
        }
    }

    /// The kernel's name.
    pub fn kernel(&self) -> &str {
        &self.kernel
    }

    /// The value of the setting of that name.
    pub fn setting(&self, name: &str) -> Option<u32> {
        let (_, value) = self.settings.iter().find(|(known, _)| known == name)?;
        Some(*value)
    }
}

/// The choices made on one model of GPU. It displays as the text of its file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Table {
    device: String,
    entries: Vec<(Problem, Choice)>,
}

impl Table {
    /// Sets the choice for a problem, in place of any earlier one.
    pub fn insert(&mut self, problem: Problem, choice: Choice) {
        self.entries.retain(|(known, _)| *known != problem);
        self.entries.push((problem, choice));
    }

    /// What `accept` makes of the choice for the nearest problem, among those that it accepts.
    fn nearest<R>(&self, problem: &Problem, accept: impl Fn(&Choice) -> Option<R>) -> Option<R> {
        let usable = self
            .entries
            .iter()
            .filter_map(|(tuned, choice)| Some((tuned.distance(problem)?, accept(choice)?)));
        usable
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, accepted)| accepted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn problem(operation: Operation, shape: [usize; 3], count: usize) -> Problem {
        Problem {
            operation,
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
        table().nearest(&problem, |choice| Some(choice.kernel().to_owned()))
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
        assert!(table().nearest(&small, only_large).is_some());
    }
}
