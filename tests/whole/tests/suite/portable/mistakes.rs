//! Operands whose shapes disagree get an error that names the cause, and nothing is written.

use glass_l1::{Error, Stream};
use glass_operations::{Arrangement, Counts, Operands, Operation, Parameter, Shape, Sizes};
use glass_operations::{Stored, all, named};
use glass_testkit::streams;

/// All different, so that a message cannot give one for another.
pub const SIZES: Sizes = [2, 3, 4, 5, 1];

/// Valid operands, with memory to spare for a larger shape.
pub fn operands(stream: &Stream, operation: &Operation<f32>, sizes: Sizes) -> Operands<f32> {
    let packed = operation.counts(sizes).map(Arrangement::packed);
    let memories = [3.0, 5.0, 7.0].map(|value| vec![value; 128]);
    let mut operands = Operands::upload(stream, operation, sizes, packed, &memories);
    operands.pivots = Stored::contiguous(stream, &[1; 16]);
    operands.info = Stored::contiguous(stream, &[7; 16]);
    operands.indices = Stored::contiguous(stream, &[7; 16]);
    operands.reshape(operation, sizes);
    operands
}

/// The message of a call that must be refused.
#[track_caller]
fn refusal(
    stream: &Stream,
    operation: &Operation<f32>,
    operands: &mut Operands<f32>,
    what: &str,
) -> String {
    let before = operands.contents(stream);
    let outcome = operation.run(stream, operands);
    operands.contents(stream).assert_same(&before, what);
    match outcome {
        Err(Error::Shape(message)) => message.to_string(),
        other => panic!("{what}: {other:?}"),
    }
}

/// The same when one operand has these counts, whether `alpha` is zero or not.
#[track_caller]
fn refusal_of(
    stream: &Stream,
    operation: &Operation<f32>,
    sizes: Sizes,
    (parameter, counts): (&Parameter, Counts),
) -> String {
    let what = format!(
        "{operation} {sizes:?}, but {} is {counts:?}",
        parameter.name
    );
    let mut operands = operands(stream, operation, sizes);
    *operands.arrangement_mut(parameter.slot) = Arrangement::packed(counts);
    let message = refusal(stream, operation, &mut operands, &what);
    operands.arguments.alpha = 0.0;
    assert_eq!(refusal(stream, operation, &mut operands, &what), message);
    assert!(
        message.starts_with(&format!("{}: ", operation.name)),
        "{what}: {message}"
    );
    message
}

/// The axes whose lengths a call can be given wrongly. A pool may have any number of members.
fn axes(parameter: &Parameter) -> std::ops::Range<usize> {
    match parameter.shape {
        Shape::Element | Shape::Vector(_) | Shape::PerMember | Shape::PerRow => 0..1,
        Shape::Matrix(..) | Shape::Pool(..) => 0..2,
        Shape::Batch(..) | Shape::List(..) => 0..3,
    }
}

/// Whether an axis's length is fixed, or must agree with another's. Any other length is valid.
fn is_constrained(operation: &Operation<f32>, parameter: &Parameter, axis: usize) -> bool {
    let sizes = Vec::from_iter((0..5).filter(|&size| parameter.shape.depends_on(size, axis)));
    let shares_a_size = |(other, its_axis): (&Parameter, usize)| {
        (other.name, its_axis) != (parameter.name, axis)
            && sizes
                .iter()
                .any(|&size| other.shape.depends_on(size, its_axis))
    };
    let all_axes =
        (operation.parameters.iter()).flat_map(|each| axes(each).map(move |axis| (each, axis)));
    sizes.is_empty() || { all_axes }.any(shares_a_size)
}

#[test]
fn each_length_that_disagrees_is_named_even_in_an_empty_batch() {
    for operation in all() {
        let [m, n, k, count, _] = SIZES;
        let counts = [count, 0]
            .into_iter()
            .take(1 + usize::from(operation.is_batched()));
        let all_axes =
            (operation.parameters.iter()).flat_map(|each| axes(each).map(move |axis| (each, axis)));
        let constrained = all_axes.filter(|&(each, axis)| is_constrained(operation, each, axis));
        let streams = streams();
        for sizes in counts.map(|count| [m, n, k, count, 1]) {
            for (parameter, axis) in constrained.clone() {
                for stream in &streams {
                    assert_lengths_refused(stream, operation, sizes, parameter, axis);
                }
            }
        }
    }
}

fn assert_lengths_refused(
    stream: &Stream,
    operation: &Operation<f32>,
    sizes: Sizes,
    parameter: &Parameter,
    axis: usize,
) {
    let mut counts = parameter.shape.counts(sizes);
    let right = counts[axis];
    for wrong in [0, right.saturating_sub(1), right + 1]
        .into_iter()
        .filter(|&len| len != right)
    {
        counts[axis] = wrong;
        let message = refusal_of(stream, operation, sizes, (parameter, counts));
        let (_, cause) = message.split_once(": ").unwrap();
        let has_number = |number: usize| {
            let mut numbers = cause.split(|c: char| !c.is_ascii_digit());
            numbers.any(|each| each == number.to_string())
        };
        // A factorisation has one batch, so its count can only disagree with its statuses'.
        let has_name = cause.split([' ', ',']).any(|word| word == parameter.name)
            || (axis == 2 && cause.starts_with("info has"));
        assert!(
            has_name && has_number(wrong) && has_number(right),
            "{} is {counts:?}: {message}",
            parameter.name
        );
    }
}

#[test]
fn level_3_refuses_batches_nested_in_different_ways() {
    let sizes = [2, 2, 2, 3, 2];
    for operation in all().iter().filter(|each| !each.family.is_level_1()) {
        let batches =
            (operation.parameters.iter()).filter(|each| matches!(each.shape, Shape::Batch(..)));
        if batches.clone().count() < 2 {
            continue;
        }
        for (parameter, stream) in
            batches.flat_map(|each| streams().into_iter().map(move |s| (each, s)))
        {
            let message = refusal_of(&stream, operation, sizes, (parameter, [2, 2, 2, 3]));
            let parts = [
                " is nested as ",
                "[2, 3]",
                "[3, 2]",
                &format!(" {} ", parameter.name),
            ];
            assert!(parts.iter().all(|part| message.contains(part)), "{message}");
        }
    }
}

#[test]
fn an_extreme_of_nothing_cannot_be_stored() {
    let mut refused = Vec::new();
    for (operation, stream) in all()
        .iter()
        .flat_map(|each| streams().into_iter().map(move |s| (each, s)))
    {
        let mut operands = operands(&stream, operation, [0, 3, 4, 5, 1]);
        if operation
            .expected(&operands, &operands.contents(&stream))
            .is_none()
        {
            let why = match operation.parameters[0].shape {
                Shape::Vector(_) => "x is empty, so there is no result to store",
                _ => "x has no rows, so there are no results to store",
            };
            let message = refusal(&stream, operation, &mut operands, operation.name);
            assert_eq!(message, format!("{}: {why}", operation.name));
            refused.push(operation.name);
        }
    }
    assert!(refused.contains(&"min_into") && refused.contains(&"argmax_batched"));
}

/// One example of each form of message. The sizes are [`SIZES`], but for the operand named.
#[test]
fn messages_are_worded_in_full() {
    #[rustfmt::skip]
    let examples = [
        ("x", [2, 1, 1, 1], "dot: x has 2 elements but y has 6"),
        ("from", [2, 1, 1, 1], "copy: from has 2 elements but to has 6"),
        ("divisor", [2, 1, 1, 1], "div_or_zero: numerator has 6 elements but divisor has 2"),
        ("out", [2, 1, 1, 1], "div_or_zero: numerator has 6 elements but out has 2"),
        ("high", [2, 1, 1, 1], "clamp_by: high has 2 elements but x has 6"),
        ("out", [2, 1, 1, 1], "sum_into: out has 2 elements but must have 1"),
        ("alpha", [0, 1, 1, 1], "axpy_by: alpha has 0 elements but must have 1"),
        ("y", [3, 2, 1, 1], "dot_batched: x is 2x3 but y is 3x2"),
        ("out", [6, 1, 1, 1], "sum_batched: x has 3 columns but out has 6 elements"),
        ("alphas", [2, 1, 1, 1], "scal_batched: x has 3 columns but alphas has 2 elements"),
        ("to", [3, 2, 1, 1], "copy_matrix: from is 2x3 but to is 3x2"),
        ("to", [3, 2, 5, 1], "copy_batched: from is 2x3 but to is 3x2"),
        ("to", [2, 3, 2, 1], "copy_batched: from has 5 matrices but to has 2"),
        ("b", [2, 3, 5, 1], "gemm_batched: a is 2x4 but b is 2x3"),
        ("c", [2, 2, 5, 1], "gemm_strided_batched_1d: a * b is 2x3 but c is 2x2"),
        ("a", [2, 4, 3, 1], "gemm_batched_1d: a has 3 matrices but c has 5"),
        ("out", [2, 3, 5, 1], "chain_suffixes: links are 2x2 and out is 2x3, but both must be one square shape"),
        ("links", [2, 2, 3, 1], "chain_prefixes: links has 3 matrices but out has 5"),
        ("a", [2, 3, 5, 1], "potrf_batched: a is 2x3 but must be square"),
        ("b", [3, 2, 5, 1], "potrs_batched: l is 2x2 but b is 3x2"),
        ("out", [2, 1, 5, 1], "inv_batched: a is 2x2 but out is 2x1"),
        ("info", [4, 1, 1, 1], "posv_batched: info has 4 elements but there are 5 matrices"),
        ("pivots", [2, 1, 1, 1], "getrs_batched: pivots has 2 elements but 5 matrices of 2 rows need 10"),
    ];
    for stream in streams() {
        for (operand, counts, message) in examples {
            let operation = named(message.split_once(':').unwrap().0);
            let parameter = operation
                .parameters
                .iter()
                .find(|each| each.name == operand);
            let got = refusal_of(&stream, operation, SIZES, (parameter.unwrap(), counts));
            assert_eq!(got, message);
        }
    }
}
