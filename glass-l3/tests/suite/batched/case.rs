//! A random batch with the oracle's answer, to run through any entry point on any stream.

use glass_cpu_ref::{exact, ordered};
use glass_l3::{IndexList, MatRef, Stream};
use glass_testkit::{Rng, TestScalar, Values, assert_admitted};

use super::pool::{Axes, Nesting, Pool, Spacing};

/// The entry points for independent products.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    SharedA,
    Strided,
    Listed,
}

impl Form {
    pub const ALL: [Self; 3] = [Self::SharedA, Self::Strided, Self::Listed];

    /// A, B and C of a plain batch.
    pub fn plain_axes(self, count: usize) -> [Axes; 3] {
        let a = if self == Self::SharedA {
            Nesting::OneForAll
        } else {
            Nesting::Plain
        };
        [a, Nesting::Plain, Nesting::Plain].map(|nesting| nesting.over([1, count]))
    }
}

/// Everything about a batch but which matrices each product takes.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub sizes: [usize; 3],
    /// Alpha and beta.
    pub factors: [f64; 2],
    pub values: (Values, u64),
    pub spacings: [Spacing; 3],
}

impl Recipe {
    /// Packed column-major matrices of uniform values, with factors that round.
    pub fn packed(sizes: [usize; 3]) -> Self {
        Self {
            sizes,
            factors: [0.7, -1.3],
            values: (Values::Uniform, 1),
            spacings: Default::default(),
        }
    }

    pub fn assert_plain<T: TestScalar>(self, streams: &[Stream], form: Form, count: usize) {
        self.assert_batch::<T>(streams, form, form.plain_axes(count));
    }

    pub fn assert_batch<T: TestScalar>(self, streams: &[Stream], form: Form, axes: [Axes; 3]) {
        let case = Case::<T>::new(self, axes.map(Axes::span), &triples(axes));
        let (alpha, beta) = (case.alpha, case.beta);
        for stream in streams {
            let [a, b, mut c] = case.pools.each_ref().map(|pool| pool.upload(stream));
            match form {
                Form::SharedA => {
                    let a = MatRef::new(a.buffer.slice(a.offset..).unwrap(), a.layout).unwrap();
                    let (b, c) = (b.batch(axes[1]), c.batch_mut(axes[2]));
                    glass_l3::gemm_strided_batched_1d(stream, alpha, a, b, beta, c)
                }
                Form::Strided => {
                    let (a, b, c) = (a.batch(axes[0]), b.batch(axes[1]), c.batch_mut(axes[2]));
                    glass_l3::gemm_batched(stream, alpha, a, b, beta, c)
                }
                Form::Listed => {
                    let (a, b) = (a.list(stream, axes[0]), b.list(stream, axes[1]));
                    let mut c = c.list_mut(stream, axes[2]);
                    glass_l3::gemm_batched_1d(stream, alpha, &a, &b, beta, &mut c)
                }
            }
            .unwrap();
            c.assert_holds(
                stream,
                &case.expected,
                format_args!("{form:?} {:?}", self.sizes),
            );
        }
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
        for stream in streams {
            let list = IndexList::new(stream, &x, &y, &z).unwrap();
            assert_eq!(list.count(), products.len());
            let [a, b, mut c] = case.pools.each_ref().map(|pool| pool.upload(stream));
            let (a, b, out) = (a.batch(axes[0]), b.batch(axes[1]), c.batch_mut(axes[2]));
            glass_l3::gemm_batched_indexed(stream, case.alpha, a, b, case.beta, out, &list)
                .unwrap();
            c.assert_holds(
                stream,
                &case.expected,
                format_args!("indexed {:?}", self.sizes),
            );
        }
    }
}

/// The members of A, B and C that each product takes.
pub fn triples([a, b, c]: [Axes; 3]) -> Vec<[usize; 3]> {
    let members = a.members().zip(b.members()).zip(c.members());
    members.map(|((x, y), z)| [x, y, z]).collect()
}

pub struct Case<T> {
    pub alpha: T,
    pub beta: T,
    /// A, B and C.
    pub pools: [Pool<T>; 3],
    /// C afterwards. Each step to it was within the error bound.
    pub expected: Pool<T>,
}

impl<T: TestScalar> Case<T> {
    pub fn new(recipe: Recipe, lengths: [usize; 3], products: &[[usize; 3]]) -> Self {
        let ([m, n, k], (values, seed)) = (recipe.sizes, recipe.values);
        let (shapes, mut rng) = ([[m, k], [k, n], [m, n]], Rng(seed));
        let pools = [0, 1, 2]
            .map(|i| Pool::random(&mut rng, values, shapes[i], lengths[i], recipe.spacings[i]));
        let [alpha, beta] = recipe.factors.map(T::of);
        let mut expected = pools[2].clone();
        let mut betas = vec![beta; lengths[2]];
        for &[x, y, z] in products {
            let (a, b, c) = (
                &pools[0].members[x],
                &pools[1].members[y],
                &expected.members[z],
            );
            let beta = std::mem::replace(&mut betas[z], T::of(1.0));
            let result = ordered::gemm(alpha, a, b, beta, c).unwrap();
            let bounds = exact::gemm(alpha, a, b, beta, c).unwrap();
            assert_admitted(result.as_slice(), bounds.as_slice(), "the ordered answer");
            expected.members[z] = result;
        }
        Self {
            alpha,
            beta,
            pools,
            expected,
        }
    }
}
