//! Reading a report's JSON, which may have been edited or damaged since it was written.
//!
//! The tables and plots repeat names, search the bandwidths for each case and take logarithms. So
//! those are bounded here, which keeps all that follows in proportion to the file.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use flate2::read::GzDecoder;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{FORMAT, Report, format_1};

/// A whole report is a hundredth of this.
const MOST_BYTES: u64 = 1 << 29;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const MOST_TEXT_BYTES: usize = 4096;
const MOST_BANDWIDTHS: usize = 256;
const MOST_QUOTED_CHARACTERS: usize = 120;
/// The fields whose logarithms are taken.
const PLOTTED: [&str; 10] = [
    "seconds",
    "yardstick_seconds",
    "copy",
    "dot_batched",
    "sum",
    "median",
    "f32_flops",
    "f64_flops",
    "read",
    "mixed",
];

impl Report {
    /// Reads a file of JSON, which may be gzipped.
    ///
    /// # Errors
    /// As [`from_json`](Self::from_json), or if the file cannot be read.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes =
            std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut text = String::new();
        let decoded = match bytes.starts_with(&GZIP_MAGIC) {
            true => GzDecoder::new(&bytes[..])
                .take(MOST_BYTES)
                .read_to_string(&mut text),
            false => (&bytes[..]).read_to_string(&mut text),
        };
        decoded
            .context("not a report")
            .and_then(|_| Self::from_json(&text))
            .with_context(|| path.display().to_string())
    }

    /// Reads this format or an earlier one.
    ///
    /// # Errors
    /// If the text is damaged or of a later format.
    pub fn from_json(text: &str) -> Result<Self> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let whole: Value = serde_json::from_str(text).context("not a report")?;
        let format = whole.get("format").and_then(Value::as_u64);
        match format.context("not a report: its `format` is missing, or not a whole number")? {
            1 => parse::<format_1::Sections>(text, &whole).map(Self::from),
            found if found == u64::from(FORMAT) => parse(text, &whole),
            found => bail!("the report has format {found}, but this program reads 1 to {FORMAT}"),
        }
    }
}

fn parse<T: DeserializeOwned>(text: &str, whole: &Value) -> Result<T> {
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
    let report = report.and_then(|report| check("format", whole).map(|()| report));
    report.context("the report is damaged")
}

/// `field` is the name of the innermost one that holds `value`.
fn check(field: &str, value: &Value) -> Result<()> {
    let name = excerpt(field);
    match value {
        Value::String(text) if text.len() > MOST_TEXT_BYTES => {
            bail!("`{name}` has a text of over {MOST_TEXT_BYTES} bytes")
        }
        // In format 1, `peers` has pairs of a name and a time.
        Value::Number(number) if PLOTTED.contains(&field) || field == "peers" => {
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
