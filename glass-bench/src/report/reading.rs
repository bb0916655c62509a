//! Reading a report's JSON, which may have been edited or damaged since it was written.
//!
//! The tables and plots repeat names, search the bandwidths for each case and take logarithms. So
//! those are bounded here, which keeps all that follows in proportion to the file.

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::Value;

const MOST_TEXT_BYTES: usize = 4096;
const MOST_BANDWIDTHS: usize = 256;
const MOST_QUOTED_CHARACTERS: usize = 120;
/// The fields whose logarithms are taken.
const PLOTTED: [&str; 6] = [
    "seconds",
    "yardstick_seconds",
    "f32_flops",
    "f64_flops",
    "read",
    "mixed",
];

/// A report of this `format`, or a part of one.
pub(super) fn parse<T: DeserializeOwned>(text: &str, format: u32) -> Result<T> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let whole: Value = serde_json::from_str(text).context("not a report")?;
    let found = whole.get("format").and_then(Value::as_u64);
    let found = found.context("not a report: its `format` is missing, or not a whole number")?;
    ensure!(
        found == u64::from(format),
        "the report has format {found}, but this program reads {format}"
    );
    // From the text again, so that an error has its line.
    let report = serde_json::from_str(text).map_err(|error| {
        let (message, line, column) = (error.to_string(), error.line(), error.column());
        match excerpt(&message) {
            short if short.len() < message.len() => {
                anyhow!("{short}... at line {line} column {column}")
            }
            _ => error.into(),
        }
    });
    let report = report.and_then(|report| check("format", &whole).map(|()| report));
    report.context("the report is damaged")
}

/// `field` is the name of the innermost one that holds `value`.
fn check(field: &str, value: &Value) -> Result<()> {
    let name = excerpt(field);
    match value {
        Value::String(text) if text.len() > MOST_TEXT_BYTES => {
            bail!("`{name}` has a text of over {MOST_TEXT_BYTES} bytes")
        }
        Value::Number(number) if PLOTTED.contains(&field) => {
            let is_sane = number.as_f64().is_some_and(|x| (1e-20..1e20).contains(&x));
            ensure!(is_sane, "`{name}` is {number}, which is no time or rate");
            Ok(())
        }
        Value::Array(items) if field == "bandwidths" && items.len() > MOST_BANDWIDTHS => {
            bail!("`{name}` has over {MOST_BANDWIDTHS} entries")
        }
        Value::Array(items) => items.iter().try_for_each(|item| check(field, item)),
        Value::Object(fields) => fields
            .iter()
            .try_for_each(|(field, value)| check(field, value)),
        _ => Ok(()),
    }
}

fn excerpt(text: &str) -> &str {
    let end = text.char_indices().nth(MOST_QUOTED_CHARACTERS);
    end.map_or(text, |(end, _)| &text[..end])
}
