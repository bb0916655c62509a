//! Reading a table's file, whichever editor saved it last.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use super::Table;
use super::text::{self, Fault};
use crate::{Result, error};

/// Room for over ten thousand lines. It stops a wrong path from filling memory.
const MOST_BYTES: u64 = 1 << 20;

/// Reads a table that must be for `device`. `source` starts each error message.
pub(super) fn read(source: &str, path: &Path, device: &str) -> Result<Table> {
    let name = path.display();
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| match cause.kind() {
            ErrorKind::OutOfMemory => error!(OutOfMemory, "{source}: no memory to read {name}"),
            _ => error!(Config, "{source}: cannot read {name}: {cause}"),
        })?;
    if bytes.len() as u64 > MOST_BYTES {
        return Err(error!(
            Config,
            "{source}: {name} is over {MOST_BYTES} bytes, so it is not a tuning table"
        ));
    }
    // A byte-order mark selects UTF-16. Invalid bytes become U+FFFD, which the parser refuses
    // anywhere but in a comment.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    text::parse(&text, device)
        .map_err(|Fault { line, reason }| error!(Config, "{source}: {name}, line {line}: {reason}"))
}
