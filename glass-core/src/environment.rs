//! The environment variables that configure the library.

use std::env;

/// An environment variable, trimmed. An empty one counts as unset.
pub(crate) fn setting(name: &str) -> Option<String> {
    let value = env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}
