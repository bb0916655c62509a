# shellcheck shell=bash disable=SC2034
# Sets `oldest` to the oldest supported Rust, and `oldest_prefix` to where `.ci/install` puts it.
oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$(dirname "${BASH_SOURCE[0]}")/../Cargo.toml")
oldest_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/glass-rs/rust-$oldest
