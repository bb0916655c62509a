//! Random products with the oracle's answer, to run through any entry point on any stream.

use std::fmt::Debug;

use glass_cpu_ref::{Matrix, exact, ordered};
use glass_l3::{IndexList, Result, Stream};
use glass_testkit::{Placement, Rng, TestScalar, Values, assert_admitted};

use crate::pool::{Axes, Nesting, Pool, Spacing, Uploaded};

/// The entry points for independent products.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// `gemm`, which takes one.
    Alone,
    SharedA,
    Strided,
    Listed,
    /// Lists whose members' addresses fall.
    ListedBackwards,
}

impl Form {
    pub const BATCHED: [Self; 3] = [Self::SharedA, Self::Strided, Self::Listed];

    /// A, B and C of a plain batch.
    pub fn plain_axes(self, count: usize) -> [Axes; 3] {
        let a = if self == Self::SharedA {
            Nesting::OneForAll
        } else {
            Nesting::Plain
        };
        [a, Nesting::Plain, Nesting::Plain].map(|nesting| nesting.over([1, count]))
    }

    fn call<T: TestScalar>(
        self,
        stream: &Stream,
        [alpha, beta]: [T; 2],
        [a, b, c]: &mut [Uploaded<T>; 3],
        axes: [Axes; 3],
    ) -> Result<()> {
        match self {
            Self::Alone => glass_l3::gemm(stream, alpha, a.first(), b.first(), beta, c.first_mut()),
            Self::SharedA => {
                let (b, c) = (b.batch(axes[1]), c.batch_mut(axes[2]));
                glass_l3::gemm_strided_batched_1d(stream, alpha, a.first(), b, beta, c)
            }
            Self::Strided => {
                let (a, b, c) = (a.batch(axes[0]), b.batch(axes[1]), c.batch_mut(axes[2]));
                glass_l3::gemm_batched(stream, alpha, a, b, beta, c)
            }
            Self::Listed | Self::ListedBackwards => {
                let mut members = axes.map(|axes| Vec::from_iter(axes.members()));
                if self == Self::ListedBackwards {
                    members.iter_mut().for_each(|members| members.reverse());
                }
                let (a, b) = (a.list(stream, &members[0]), b.list(stream, &members[1]));
                let mut c = c.list_mut(stream, &members[2]);
                glass_l3::gemm_batched_1d(stream, alpha, &a, &b, beta, &mut c)
            }
        }
    }
}

/// Everything about a case but which matrices each product takes.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub sizes: [usize; 3],
    /// Alpha and beta.
    pub factors: [f64; 2],
    pub values: (Values, u64),
    pub spacings: [Spacing; 3],
    /// Whether the oracle's answer is held to the error bound too, which takes far longer.
    pub checks_bound: bool,
    /// Whether the operands are `Vec`s, for the CPU. A buffer has slack, which hides an overrun
    /// from valgrind.
    pub in_vecs: bool,
}

impl Recipe {
    /// Packed column-major matrices of uniform values, with factors that round.
    pub fn packed(sizes: [usize; 3]) -> Self {
        Self {
            sizes,
            factors: [0.7, -1.3],
            values: (Values::Uniform, 1),
            spacings: Default::default(),
            checks_bound: true,
            in_vecs: false,
        }
    }

    pub fn factors(self, factors: [f64; 2]) -> Self {
        Self { factors, ..self }
    }

    pub fn values(self, values: Values) -> Self {
        let values = (values, self.values.1);
        Self { values, ..self }
    }

    pub fn placed(mut self, placements: [Placement; 3]) -> Self {
        for (spacing, placement) in self.spacings.iter_mut().zip(placements) {
            spacing.placement = placement;
        }
        self
    }

    pub fn gap(self, gap: usize) -> Self {
        let spacings = self.spacings.map(|spacing| Spacing { gap, ..spacing });
        Self { spacings, ..self }
    }

    pub fn assert_plain<T: TestScalar>(self, streams: &[Stream], form: Form, count: usize) {
        self.assert_batch::<T>(streams, form, form.plain_axes(count));
    }

    pub fn assert_batch<T: TestScalar>(self, streams: &[Stream], form: Form, axes: [Axes; 3]) {
        let case = Case::<T>::new(self, axes.map(Axes::span), &triples(axes));
        case.assert_call(streams, self, (form, axes), |stream, operands| {
            form.call(stream, [case.alpha, case.beta], operands, axes)
        });
    }

    /// Pools of these lengths, and each product's indices into them.
    pub fn assert_indexed<T: TestScalar>(
        self,
        streams: &[Stream],
        lengths: [usize; 3],
        products: &[[usize; 3]],
    ) {
        let case = Case::<T>::new(self, lengths, products);
        let [x, y, z] = [0, 1, 2].map(|i| Vec::from_iter(products.iter().map(|each| each[i])));
        let axes = lengths.map(Axes::plain);
        case.assert_call(streams, self, ("indexed", lengths), |stream, [a, b, c]| {
            let list = IndexList::new(stream, &x, &y, &z)?;
            assert_eq!(list.count(), products.len());
            let (a, b, c) = (a.batch(axes[0]), b.batch(axes[1]), c.batch_mut(axes[2]));
            glass_l3::gemm_batched_indexed(stream, case.alpha, a, b, case.beta, c, &list)
        });
    }
}

/// The members of A, B and C that each product takes.
pub fn triples([a, b, c]: [Axes; 3]) -> Vec<[usize; 3]> {
    let members = a.members().zip(b.members()).zip(c.members());
    members.map(|((x, y), z)| [x, y, z]).collect()
}

/// The eight choices of order for A, B and C, each with this offset and padding.
pub fn every_order(offset: usize, padding: usize) -> impl Iterator<Item = [Placement; 3]> {
    (0..8).map(move |orders| {
        [1, 2, 4].map(|bit| Placement {
            offset,
            row_major: orders & bit != 0,
            padding,
        })
    })
}

pub struct Case<T> {
    recipe: Recipe,
    pub alpha: T,
    pub beta: T,
    /// A, B and C.
    pub pools: [Pool<T>; 3],
    /// C afterwards.
    pub expected: Pool<T>,
}

impl<T: TestScalar> Case<T> {
    pub fn new(recipe: Recipe, lengths: [usize; 3], products: &[[usize; 3]]) -> Self {
        let ([m, n, k], (values, seed)) = (recipe.sizes, recipe.values);
        let (shapes, mut rng) = ([[m, k], [k, n], [m, n]], Rng(seed));
        let mut pools = [0, 1, 2]
            .map(|i| Pool::random(&mut rng, values, shapes[i], lengths[i], recipe.spacings[i]));
        let [alpha, beta] = recipe.factors.map(T::of);
        if beta.is_zero() {
            // An output that must not be read shows if it is.
            for &[_, _, z] in products {
                pools[2].members[z] = Matrix::from_fn(m, n, |_, _| T::nan());
            }
        }
        let mut expected = pools[2].clone();
        let mut betas = vec![beta; lengths[2]];
        for &[x, y, z] in products {
            let (a, b) = (&pools[0].members[x], &pools[1].members[y]);
            let (beta, c) = (
                std::mem::replace(&mut betas[z], T::one()),
                &expected.members[z],
            );
            let result = ordered::gemm(alpha, a, b, beta, c).unwrap();
            if recipe.checks_bound {
                let bounds = exact::gemm(alpha, a, b, beta, c).unwrap();
                assert_admitted(result.as_slice(), bounds.as_slice(), "the ordered answer");
            }
            expected.members[z] = result;
        }
        Self {
            recipe,
            alpha,
            beta,
            pools,
            expected,
        }
    }

    /// One product, whose answer serves for any number of [layouts](Self::assert_on).
    pub fn one(sizes: [usize; 3], factors: [f64; 2], values: (Values, u64)) -> Self {
        let mut recipe = Recipe::packed(sizes).factors(factors);
        (recipe.values, recipe.checks_bound) = (values, false);
        Self::new(recipe, [1; 3], &[[0; 3]])
    }

    /// One product of uniform values, with factors that round.
    pub fn plain(sizes: [usize; 3]) -> Self {
        let recipe = Recipe::packed(sizes);
        Self::one(sizes, recipe.factors, recipe.values)
    }

    /// Runs its one product through `gemm`.
    pub fn assert_on(&self, streams: &[Stream], placements: [Placement; 3]) {
        let (recipe, form) = (self.recipe.placed(placements), Form::Alone);
        self.assert_call(streams, recipe, form, |stream, operands| {
            form.call(
                stream,
                [self.alpha, self.beta],
                operands,
                form.plain_axes(1),
            )
        });
    }

    /// Stores A, B and C as `recipe` says, and holds all of C's memory to the answer after `call`.
    fn assert_call(
        &self,
        streams: &[Stream],
        recipe: Recipe,
        what: impl Debug,
        call: impl Fn(&Stream, &mut [Uploaded<T>; 3]) -> Result<()>,
    ) {
        let stored = [0, 1, 2].map(|i| self.pools[i].stored_with(recipe.spacings[i]));
        let expected = self.expected.stored_with(recipe.spacings[2]);
        for stream in streams {
            let home = (!recipe.in_vecs).then_some(stream);
            let mut operands = stored.each_ref().map(|stored| Uploaded::new(stored, home));
            call(stream, &mut operands).unwrap();
            operands[2].assert_holds(stream, &expected, format_args!("{what:?} of {recipe:?}"));
        }
    }
}
