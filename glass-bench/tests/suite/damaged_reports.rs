//! A stored report that was edited or damaged is either drawn, or refused in a few words.

use glass_bench::report::Report;
use glass_testkit::Rng;
use serde_json::{Value, json};

use crate::folder;
use crate::format_1::FIXTURES;

/// The error, if there is one.
fn load_and_draw(text: &str, test: &str) -> Option<String> {
    match Report::from_json(text) {
        Ok(report) => report.write_folder(&folder(test)).map(|()| None).unwrap(),
        Err(error) => {
            let message = format!("{error:#}");
            assert!(message.len() < 600, "{} bytes", message.len());
            Some(message)
        }
    }
}

/// The JSON pointer of everything in `value`.
fn pointers(value: &Value, own: String, all: &mut Vec<String>) {
    let fields = value
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, part)| (name.clone(), part));
    let items = value.as_array().into_iter().flatten().enumerate();
    for (name, part) in fields.chain(items.map(|(i, part)| (i.to_string(), part))) {
        pointers(part, format!("{own}/{name}"), all);
    }
    all.push(own);
}

#[test]
fn any_one_value_may_be_wrong() {
    let mut old: Value = serde_json::from_str(FIXTURES[0]).unwrap();
    let probe = json!({ "footprint": 4096, "read": 1e10, "mixed": 2e10 });
    old["limits"] = json!({ "f32_flops": 2e11, "f64_flops": 1e11, "bandwidths": [probe] });
    damage_each_value(&old);
    damage_each_value(&serde_json::to_value(crate::reports::sums(&[2.0])).unwrap());
}

fn damage_each_value(report: &Value) {
    let mut all = Vec::new();
    pointers(report, String::new(), &mut all);
    let wrong = json!([
        0,
        -1,
        1e-19,
        9e19,
        1e308,
        u64::MAX,
        null,
        [],
        "",
        "é".repeat(5_000)
    ]);
    for pointer in all.iter().filter(|pointer| !pointer.contains("notes/")) {
        for value in wrong.as_array().unwrap() {
            let mut damaged = report.clone();
            *damaged.pointer_mut(pointer).unwrap() = value.clone();
            load_and_draw(&damaged.to_string(), "one-value");
        }
    }
}

#[test]
fn any_bytes_may_be_wrong_or_missing() {
    let mut rng = Rng(1);
    for text in FIXTURES.into_iter().cycle().take(200) {
        let mut bytes = text.as_bytes().to_vec();
        let cut = rng.below(text.trim_end().len());
        assert!(load_and_draw(&String::from_utf8_lossy(&bytes[..cut]), "bytes").is_some());
        bytes[cut] = rng.bits() as u8;
        load_and_draw(&String::from_utf8_lossy(&bytes), "bytes");
    }
}

#[test]
fn an_error_names_its_cause_and_quotes_little() {
    let message = |from, to: &str| load_and_draw(&FIXTURES[0].replace(from, to), "cause").unwrap();
    assert!(message("sum/f32/1000", &"x".repeat(1 << 20)).contains("xxx... at line 38"));
    assert!(message("faer", &"x".repeat(1 << 20)).contains("`library` has a text of over"));
    assert!(message("sum/f32", "sun/f32").contains("`sun/f32/1000` is not a case"));
    assert!(message("7.8110107421875e-8", "0").contains("`seconds` is 0"));
    assert!(message("null", &"[".repeat(1 << 20)).contains("recursion limit"));
}

#[test]
fn a_byte_order_mark_is_no_damage() {
    assert_eq!(
        load_and_draw(&format!("\u{feff}{}", FIXTURES[0]), "mark"),
        None
    );
}
