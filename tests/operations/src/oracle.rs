//! Operands as `glass-cpu-ref` takes them, and the loops that apply it to each member or column.

use glass_cpu_ref::ordered::{self, Factors, Triangle};
use glass_cpu_ref::{Matrix, ShapeError};
use glass_test_data::TestScalar;

use crate::operation::OracleResult;
use crate::{Contents, Operands, Returned, Stored};

/// A packed copy of the [`Operands`]. `x`, `y` and `z` are lists of their members.
pub struct Host<T> {
    pub alpha: T,
    pub beta: T,
    pub limits: [T; 2],
    pub triangle: Triangle,
    pub x: Vec<Matrix<T>>,
    pub y: Vec<Matrix<T>>,
    pub z: Vec<Matrix<T>>,
    pub pivots: Vec<u32>,
    pub info: Vec<u32>,
    pub indices: Vec<u64>,
    pub value: Option<Returned>,
    products: Vec<[Vec<usize>; 3]>,
    chain_length: usize,
}

/// The result of a solver for one member. What is `None` is left as it was.
pub struct Solved<T> {
    pub factors: Option<Factors<T>>,
    pub solution: Option<Matrix<T>>,
}

pub fn column<T: Copy>(elements: &[T]) -> Matrix<T> {
    Matrix::from_fn(elements.len(), 1, |i, _| elements[i])
}

fn members<T: Copy>(stored: &Stored<T>, memory: &[T]) -> Vec<Matrix<T>> {
    let ([rows, cols, inner, outer], offsets) =
        (stored.arrangement.counts, stored.arrangement.offsets());
    let element = |member, i, j| memory[stored.start + offsets[(member * cols + j) * rows + i]];
    (0..inner * outer)
        .map(|member: usize| Matrix::from_fn(rows, cols, |i, j| element(member, i, j)))
        .collect()
}

impl<T: TestScalar> Host<T> {
    pub fn gather(operands: &Operands<T>, contents: &Contents<T>) -> Self {
        let arguments = operands.arguments;
        let [x, y, z] = [0, 1, 2].map(|i| members(operands.reals()[i], &contents.reals[i]));
        Self {
            alpha: arguments.alpha,
            beta: arguments.beta,
            limits: arguments.limits,
            triangle: match arguments.triangle {
                glass_l3::Triangle::Lower => Triangle::Lower,
                glass_l3::Triangle::Upper => Triangle::Upper,
                glass_l3::Triangle::UnitLower => Triangle::UnitLower,
                glass_l3::Triangle::UnitUpper => Triangle::UnitUpper,
            },
            x,
            y,
            z,
            pivots: contents.pivots.clone(),
            info: contents.info.clone(),
            indices: contents.indices.clone(),
            value: contents.value,
            products: Vec::from_iter(operands.products.iter().map(|each| each.indices.clone())),
            chain_length: operands.x.arrangement.counts[2],
        }
    }

    /// Puts each element back in its place in `before`, whose gaps are kept.
    pub fn scatter(self, operands: &Operands<T>, before: &Contents<T>) -> Contents<T> {
        let mut reals = before.reals.clone();
        for (i, members) in [self.x, self.y, self.z].iter().enumerate() {
            let elements = members.iter().flat_map(Matrix::as_slice);
            for (&element, offset) in elements.zip(operands.reals()[i].arrangement.offsets()) {
                reals[i][operands.reals()[i].start + offset] = element;
            }
        }
        Contents {
            reals,
            pivots: self.pivots,
            info: self.info,
            indices: self.indices,
            value: self.value,
        }
    }

    /// The elements of `x`, when it is a vector,
    pub fn x(&self) -> &[T] {
        self.x[0].as_slice()
    }

    /// of `y`,
    pub fn y(&self) -> &[T] {
        self.y[0].as_slice()
    }

    /// and of `z`.
    pub fn z(&self) -> &[T] {
        self.z[0].as_slice()
    }

    /// A product for each member of `z`. A lone `x` is shared by all.
    pub fn multiply(&mut self) -> OracleResult {
        for (i, c) in self.z.iter_mut().enumerate() {
            let a = &self.x[i % self.x.len()];
            *c = ordered::gemm(self.alpha, a, &self.y[i], self.beta, c)?;
        }
        Ok(())
    }

    /// The products of one of the index lists, in order. Only the first into an output uses `beta`.
    pub fn multiply_indexed(&mut self, list: usize) -> OracleResult {
        let ([a, b, c], mut betas) = (&self.products[list], vec![self.beta; self.z.len()]);
        for ((&a, &b), &c) in a.iter().zip(b).zip(c) {
            let beta = std::mem::replace(&mut betas[c], T::one());
            self.z[c] = ordered::gemm(self.alpha, &self.x[a], &self.y[b], beta, &self.z[c])?;
        }
        Ok(())
    }

    /// The running products of each chain of `x`, from its first link or from its last.
    pub fn multiply_chains(&mut self, from_last: bool) -> OracleResult {
        self.z = self.x.clone();
        for chain in self.z.chunks_mut(self.chain_length.max(1)) {
            for step in 1..chain.len() {
                let (left, out) = match from_last {
                    true => (chain.len() - 1 - step, chain.len() - 1 - step),
                    false => (step - 1, step),
                };
                let (a, b) = (&chain[left], &chain[left + 1]);
                chain[out] = ordered::gemm(T::one(), a, b, T::zero(), a)?;
            }
        }
        Ok(())
    }

    /// Gives `solver` each member's `x`, pivots and `z`. The last two are empty if the call has none.
    pub fn solve(
        &mut self,
        solver: impl Fn(&Matrix<T>, &[u32], &Matrix<T>) -> Result<Solved<T>, ShapeError>,
    ) -> OracleResult {
        for (i, a) in self.x.iter_mut().enumerate() {
            let rows = i * a.rows()..(i + 1) * a.rows();
            let pivots = self.pivots.get_mut(rows).unwrap_or_default();
            let solved = solver(a, pivots, &self.z[i % self.z.len()])?;
            if let Some(factors) = solved.factors {
                pivots.copy_from_slice(&factors.pivots);
                (*a, self.info[i]) = (factors.matrix, factors.status);
            }
            if let Some(solution) = solved.solution {
                self.z[i] = solution;
            }
        }
        Ok(())
    }
}

impl<T> Solved<T> {
    pub fn factors(factors: Factors<T>) -> Self {
        Self {
            factors: Some(factors),
            solution: None,
        }
    }

    pub fn solution(solution: Matrix<T>) -> Self {
        Self {
            factors: None,
            solution: Some(solution),
        }
    }

    pub fn both((factors, solution): (Factors<T>, Matrix<T>)) -> Self {
        Self {
            factors: Some(factors),
            solution: Some(solution),
        }
    }
}
