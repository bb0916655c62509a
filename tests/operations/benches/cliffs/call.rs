//! A random call: an operation, its sizes, and a layout for each operand that holds at any size.

use std::fmt;

use glass_l3::Triangle;
use glass_operations::{Arguments, Arrangement, Counts, Family, Operation, Shape, Sizes, Slot};
use glass_test_data::{Rng, TestScalar};

/// The most elements that one operand's memory may have.
pub const MAX_ELEMENTS: usize = 1 << 23;
/// The most members, pivots, statuses or indices that `Operands` makes.
const MAX_INTEGERS: usize = 1 << 20;
/// Reading or writing an element counts as this many multiply-adds, so that the work of a
/// memory-bound call does not double when it gains a second column.
const ELEMENT_WORK: f64 = 4.0;
/// Moving on to the next member counts as this many, which is a few cycles.
const MEMBER_WORK: f64 = 64.0;

pub const SIZE_NAMES: [&str; 5] = ["m", "n", "k", "count", "outer count"];

/// How an operand's strides follow from its shape. See [`Arrangement::padded`].
#[derive(Clone, Copy)]
struct Storage {
    order: [usize; 4],
    steps: [isize; 4],
    padding: isize,
    /// Whether all the members are one matrix.
    is_shared: bool,
}

impl Storage {
    /// Mostly packed by columns or by rows, as most programs' operands are.
    fn random(rng: &mut Rng, shape: Shape, is_output: bool) -> Self {
        let [first, second] = match shape {
            Shape::Element | Shape::Vector(_) => [0, 1],
            _ => [[0, 1], [1, 0]][rng.below(2)],
        };
        let mut storage = Self {
            order: [first, second, 2, 3],
            steps: [1; 4],
            padding: 0,
            is_shared: !is_output && rng.below(5) == 0,
        };
        match rng.below(12) {
            0 | 1 => storage.padding = 1 + rng.below(16) as isize,
            2 => storage.steps[first] = [-1, 2, -2, 3, 5][rng.below(5)],
            3 if matches!(shape, Shape::Batch(..) | Shape::Pool(..)) && !storage.is_shared => {
                storage.order = [2, 3, first, second];
            }
            _ => {}
        }
        storage
    }

    fn arrange(self, counts: Counts) -> Arrangement {
        let mut arrangement = Arrangement::padded(counts, self.order, self.steps, self.padding);
        if self.is_shared {
            arrangement.strides[2..].fill(0);
        }
        arrangement
    }
}

#[derive(Clone, Copy)]
pub struct Call<T: 'static> {
    pub operation: &'static Operation<T>,
    pub sizes: Sizes,
    pub arguments: Arguments<T>,
    storage: [Storage; 3],
}

/// Every power of two is as likely a magnitude as any other.
fn log_uniform(rng: &mut Rng, bits: usize) -> usize {
    let least = 1 << rng.below(bits);
    least + rng.below(least)
}

impl<T: TestScalar> Call<T> {
    /// A call, and the position in [`Sizes`] of the dimension to walk, which starts at 1.
    pub fn random(rng: &mut Rng, operation: &'static Operation<T>) -> (Self, usize) {
        let dimensions = Vec::from_iter((0..5).filter(|&size| match size {
            // A vector's length is `m * n`, so `m` alone reaches every one.
            1 if operation.family == Family::Vectors => false,
            4 => operation.family == Family::Chain,
            _ => operation.depends_on(size),
        }));
        let walked = dimensions[rng.below(dimensions.len())];
        let mut sizes = [1; 5];
        for size in dimensions.into_iter().filter(|&size| size != walked) {
            let bits = [5, 9, 15][rng.below(3)];
            sizes[size] = log_uniform(rng, bits);
        }
        let storage = Slot::REAL.map(|slot| {
            let shape = operation.parameter(slot).map(|each| each.shape);
            Storage::random(rng, shape.unwrap_or(Shape::Element), operation.writes(slot))
        });
        // Repeating a call with these never shrinks its output into the subnormals, which are slow.
        let arguments = Arguments {
            alpha: T::of(match operation.family {
                Family::Product => [1.0, 1.0, -0.7][rng.below(3)],
                _ => -1.0,
            }),
            beta: T::of(rng.below(2) as f64),
            limits: [-0.5, 0.5].map(T::of),
            triangle: [Triangle::Lower, Triangle::Upper][rng.below(2)],
        };
        let call = Self {
            operation,
            sizes,
            arguments,
            storage,
        };
        (call, walked)
    }

    pub fn with_size(mut self, dimension: usize, size: usize) -> Self {
        self.sizes[dimension] = size;
        self
    }

    pub fn arrangements(&self) -> [Arrangement; 3] {
        let counts = self.operation.counts(self.sizes);
        [0, 1, 2].map(|i| self.storage[i].arrange(counts[i]))
    }

    /// Whether the benchmark has memory for it.
    pub fn fits(&self) -> bool {
        let integers = [Slot::Pivots, Slot::Info, Slot::Indices];
        let members = self.sizes[3] * self.sizes[4];
        let fits = |each: &Arrangement| each.elements() <= 1 << 40 && each.span() <= MAX_ELEMENTS;
        self.arrangements().iter().all(fits)
            && members <= MAX_INTEGERS
            && (integers.iter())
                .all(|&slot| self.operation.counts_of(slot, self.sizes)[0] <= MAX_INTEGERS)
    }

    /// The table's cost, plus an allowance for each element in memory and each member.
    pub fn work(&self) -> f64 {
        let stored = |each: Arrangement| each.elements().min(each.span()) as f64;
        let elements: f64 = self.arrangements().map(stored).iter().sum();
        let members = (self.sizes[3] * self.sizes[4]) as f64;
        self.operation.cost(self.sizes) + ELEMENT_WORK * elements + MEMBER_WORK * members
    }
}

/// All that is needed to make the call again. Strides are between rows, columns and members.
impl<T: TestScalar> fmt::Display for Call<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (operation, arguments) = (self.operation, self.arguments);
        write!(f, "{operation} {}", T::NAME)?;
        for (size, name) in SIZE_NAMES.iter().enumerate() {
            if operation.depends_on(size) && (size < 4 || self.sizes[size] > 1) {
                write!(f, ", {name} {}", self.sizes[size])?;
            }
        }
        match operation.family {
            Family::Product => write!(f, ", alpha {}, beta {}", arguments.alpha, arguments.beta)?,
            _ if operation.name == "trsm_batched" => write!(f, ", {:?}", arguments.triangle)?,
            _ => {}
        }
        for (slot, arrangement) in Slot::REAL.into_iter().zip(self.arrangements()) {
            let Some(parameter) = operation.parameter(slot) else {
                continue;
            };
            let axes = match parameter.shape {
                Shape::Element => continue,
                Shape::Vector(_) => 1,
                Shape::Matrix(..) => 2,
                _ => 3 + usize::from(self.sizes[4] > 1),
            };
            write!(f, "; {} {:?}", parameter.name, &arrangement.strides[..axes])?;
        }
        Ok(())
    }
}
