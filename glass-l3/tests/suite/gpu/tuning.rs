//! Tuning tables: each choice is obeyed, and none changes a bit.

use std::slice;

use glass_l3::backend::tuning::Problem;
use glass_l3::{Operation, Stream};
use glass_testkit::{TestScalar, gpu_variants};

use crate::case::{Form, Recipe};
use crate::tuned::{candidates, problem, tuned_stream};

/// Enough that a block on a GPU of 132 SMs takes several.
const COUNT: usize = 270;

const FORMS: [(Operation, Form); 3] = [
    (Operation::Shared, Form::SharedA),
    (Operation::Strided, Form::Strided),
    (Operation::List, Form::Listed),
];

/// Checks the problem's product against the oracle.
pub fn assert_right<T: TestScalar>(stream: &Stream, problem: Problem) {
    let batched = FORMS.iter().find(|form| form.0.word() == problem.operation);
    let form = batched.map_or(Form::Alone, |form| form.1);
    Recipe::packed(problem.shape).assert_plain::<T>(slice::from_ref(stream), form, problem.count);
}

#[test]
fn every_batched_candidate_matches_the_oracle() {
    fn check<T: TestScalar>() {
        let shapes = [
            ([1, 1, 1], COUNT),
            ([3, 3, 3], COUNT),
            ([4, 4, 4], COUNT),
            ([3, 5, 7], COUNT),
            ([6, 1, 6], COUNT),
            ([14, 7, 14], 9),
            ([33, 17, 19], 5),
            ([2, 3, 1030], 3),
        ];
        // The candidates meet the forms and the builds in turn.
        let (variants, mut turn) = (gpu_variants(), 0);
        for (shape, count) in shapes {
            let strided = problem::<T>(Operation::Strided, shape, count);
            for (build, device) in variants.iter().enumerate() {
                let choices = candidates(device, &strided).into_iter();
                for choice in choices.skip(build).step_by(variants.len()) {
                    turn += 1;
                    let problem = problem::<T>(FORMS[turn % FORMS.len()].0, shape, count);
                    assert_right::<T>(&tuned_stream(device, [(problem, choice)]), problem);
                }
            }
        }
    }
    check::<f32>();
    check::<f64>();
}
