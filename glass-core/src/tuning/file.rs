//! Reading a table's file, whichever editor saved it last.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use super::Table;
use super::text::{self, Fault};
use crate::heap::{has_room, out_of_memory};
use crate::{Result, error};

/// Room for over ten thousand lines. It stops a wrong path from filling memory.
const MOST_BYTES: u64 = 1 << 20;
/// The most memory that parsing takes for each byte of the file: a line of one-letter names.
const BYTES_PER_BYTE: usize = 64;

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
    let most_needed = bytes.len() * BYTES_PER_BYTE;
    if !has_room(most_needed) {
        return Err(out_of_memory(most_needed));
    }
    text::parse(&decode(&bytes), device)
        .map_err(|Fault { line, reason }| error!(Config, "{source}: {name}, line {line}: {reason}"))
}

/// UTF-8, or UTF-16 behind its byte-order mark. Bytes that are neither become U+FFFD, which the
/// parser refuses anywhere but in a comment.
fn decode(bytes: &[u8]) -> String {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units)
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    }
}
