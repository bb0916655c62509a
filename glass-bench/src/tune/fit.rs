//! Fits the coefficients of the GPU's cost model to measured times.
//!
//! It is least squares on the logarithms of the times, by Levenberg and Marquardt's method. The unknowns
//! are the logarithms of the coefficients, so that each stays positive, and of one more: the time of a launch,
//! which every measurement includes and the model leaves out.

use glass_cpu_ref::{Matrix, ordered};
use glass_l3::{Estimate, Speeds};

const ITERATIONS: usize = 25;
/// The weight that pulls each coefficient towards its built-in value, where a choice that won its case has
/// a weight of 1. One that no measurement depends on does not move.
const PRIOR: f64 = 0.01;
/// A choice's weight is the best time over its own, to this power: only the contenders need accurate estimates.
const CONTENTION: i32 = 6;
/// The share of a case's mean error that is forgiven. An error common to all its choices changes no ranking.
const FORGIVEN: f64 = 0.7;
/// The step in a logarithm for finite differences.
const STEP: f64 = 0.02;

/// One case's choices, each with its measured microseconds.
pub type Timings = Vec<(Estimate, f64)>;

/// How much slower the choice with the least estimate is than the best: the geometric mean over the cases,
/// and the most.
pub fn regret(cases: &[Timings], speeds: &Speeds) -> [f64; 2] {
    let losses = cases.iter().filter_map(|case| {
        let estimated = case.iter().map(|(estimate, time)| (estimate(speeds), time));
        let (_, chosen) = estimated.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(chosen / best(case))
    });
    let losses: Vec<f64> = losses.collect();
    let mean = losses.iter().map(|loss| loss.ln()).sum::<f64>() / losses.len() as f64;
    [mean.exp(), losses.into_iter().fold(1.0, f64::max)]
}

/// The coefficients that fit best, to three digits.
pub fn fit(cases: &[Timings]) -> Speeds {
    let mut start: Vec<f64> = Speeds::built_in()
        .coefficients()
        .map(|x| f64::from(*x).ln())
        .collect();
    let quickest = cases.iter().map(best).fold(f64::INFINITY, f64::min);
    start.push((0.8 * quickest).ln());
    let unknowns = unknowns_of_each(cases, &start);
    let (mut point, mut damping) = (start.clone(), 1.0);
    for _ in 0..ITERATIONS {
        let (curvature, gradient) = normal_equations(cases, &unknowns, &point, &start);
        let (size, cost_now) = (point.len(), cost(cases, &point, &start));
        // The damping grows until a step lowers the cost. If none does, this is the minimum.
        let next = (0..12).find_map(|_| {
            let damped = |i: usize, j: usize| curvature[i * size + j] + f64::from(i == j) * damping;
            let b = Matrix::from_fn(size, 1, |i, _| gradient[i]);
            let (_, step) = ordered::posv(&Matrix::from_fn(size, size, damped), &b).ok()?;
            let next = Vec::from_iter(point.iter().zip(step.as_slice()).map(|(x, step)| x - step));
            let is_better = cost(cases, &next, &start) < cost_now;
            damping *= if is_better { 0.3 } else { 4.0 };
            is_better.then_some(next)
        });
        let Some(next) = next else { break };
        point = next;
    }
    let mut speeds = Model::at(&point).speeds;
    for x in speeds.coefficients() {
        *x = format!("{x:.2e}").parse().unwrap_or(*x);
    }
    speeds
}

fn best(case: &Timings) -> f64 {
    case.iter()
        .map(|choice| choice.1)
        .fold(f64::INFINITY, f64::min)
}

struct Model {
    speeds: Speeds,
    launch: f64,
}

impl Model {
    fn at(point: &[f64]) -> Self {
        let mut speeds = Speeds::built_in();
        for (coefficient, log) in speeds.coefficients().zip(point) {
            *coefficient = log.exp() as f32;
        }
        let launch = point[point.len() - 1].exp();
        Self { speeds, launch }
    }

    /// The terms whose squares are summed, one for each choice.
    fn residuals(&self, case: &Timings) -> Vec<f64> {
        let best = best(case);
        let weight = |time: f64| (best / time).powi(CONTENTION);
        let errors = Vec::from_iter(case.iter().map(|&(ref estimate, time)| {
            let estimated = self.launch + f64::from(estimate(&self.speeds));
            (time, (estimated / time).ln())
        }));
        let total: f64 = errors.iter().map(|&(time, _)| weight(time)).sum();
        let mean = errors
            .iter()
            .map(|&(time, error)| weight(time) * error)
            .sum::<f64>()
            / total;
        let residual = |&(time, error): &(f64, f64)| {
            // A slow choice that the model takes for a quick one is a contender too.
            let contending = (time * (error - mean).exp()).max(best).min(time);
            // Dividing by the root of the total keeps a case with many near ties from outweighing the rest.
            (weight(contending) / total.sqrt()).sqrt() * (error - FORGIVEN * mean)
        };
        errors.iter().map(residual).collect()
    }
}

fn cost(cases: &[Timings], point: &[f64], start: &[f64]) -> f64 {
    let model = Model::at(point);
    let residuals = cases.iter().flat_map(|case| model.residuals(case));
    let moves = point
        .iter()
        .zip(start)
        .map(|(x, start)| PRIOR * (x - start).powi(2));
    residuals
        .map(|residual| residual * residual)
        .chain(moves)
        .sum()
}

/// The model with each unknown in turn moved by `step`.
fn nudged(point: &[f64], step: f64) -> Vec<Model> {
    let one = |i: usize| {
        let mut point = point.to_vec();
        point[i] += step;
        Model::at(&point)
    };
    (0..point.len()).map(one).collect()
}

/// The unknowns on which each case depends. The step is large, so that even a minor term shows.
fn unknowns_of_each(cases: &[Timings], point: &[f64]) -> Vec<Vec<usize>> {
    let (model, nudged) = (Model::at(point), nudged(point, 4.0));
    let of_one = |case| {
        let residuals = model.residuals(case);
        Vec::from_iter((0..point.len()).filter(|&i| nudged[i].residuals(case) != residuals))
    };
    cases.iter().map(of_one).collect()
}

/// `JᵀJ` and `Jᵀr`, with the prior's terms.
fn normal_equations(
    cases: &[Timings],
    unknowns: &[Vec<usize>],
    point: &[f64],
    start: &[f64],
) -> (Vec<f64>, Vec<f64>) {
    let (size, model) = (point.len(), Model::at(point));
    let nudged = nudged(point, STEP);
    let mut curvature = vec![0.0; size * size];
    curvature
        .iter_mut()
        .step_by(size + 1)
        .for_each(|x| *x = PRIOR);
    let mut gradient = Vec::from_iter(
        point
            .iter()
            .zip(start)
            .map(|(x, start)| PRIOR * (x - start)),
    );
    let dot = |x: &[f64], y: &[f64]| x.iter().zip(y).map(|(x, y)| x * y).sum::<f64>();
    for (case, unknowns) in cases.iter().zip(unknowns) {
        let residuals = model.residuals(case);
        let column = |nudged: &Model| {
            let changed = nudged.residuals(case).into_iter().zip(&residuals);
            Vec::from_iter(changed.map(|(changed, residual)| (changed - residual) / STEP))
        };
        let columns = Vec::from_iter(unknowns.iter().map(|&i| (i, column(&nudged[i]))));
        for (i, column) in &columns {
            gradient[*i] += dot(column, &residuals);
            for (j, other) in &columns {
                curvature[i * size + j] += dot(column, other);
            }
        }
    }
    (curvature, gradient)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(speeds: &Speeds) -> Vec<f32> {
        speeds.clone().coefficients().map(|x| *x).collect()
    }

    #[test]
    fn a_fit_finds_the_coefficients_that_made_the_times_and_leaves_the_others() {
        let built_in = values(&Speeds::built_in());
        // The first coefficient is truly twice its built-in value, and the second half.
        let choice = |which: usize, amount: f32| -> (Estimate, f64) {
            let scale = amount / built_in[which];
            let estimate = move |speeds: &Speeds| scale * values(speeds)[which];
            (
                Box::new(estimate),
                f64::from(5.0 + amount * [2.0, 0.5][which]),
            )
        };
        let case = |i: u8| {
            vec![
                choice(0, f32::from(i)),
                choice(1, f32::from(i * (3 + i % 3))),
            ]
        };
        let cases = Vec::from_iter((1..40).map(case));
        let speeds = fit(&cases);
        let fitted = values(&speeds);
        for (which, factor) in [2.0, 0.5].into_iter().enumerate() {
            let error = fitted[which] / built_in[which] / factor - 1.0;
            assert!(error.abs() < 0.05, "{error}");
        }
        assert_eq!(fitted[2..], built_in[2..]);
        assert!(regret(&cases, &Speeds::built_in())[1] > 1.2);
        assert_eq!(regret(&cases, &speeds)[1], 1.0);
    }
}
