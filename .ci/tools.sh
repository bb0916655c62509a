# shellcheck shell=bash disable=SC2034
# The versions of the tools that `.ci/install` keeps in the user's cache, and where they are.
tools_cache=${XDG_CACHE_HOME:-$HOME/.cache}/glass-rs

# The oldest supported Rust.
oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$(dirname "${BASH_SOURCE[0]}")/../Cargo.toml")
oldest_prefix=$tools_cache/rust-$oldest

# It must read the format of the default compiler's rustdoc JSON. This one reads Rust 1.95's.
semver_checks=0.51.0
semver_prefix=$tools_cache/semver-checks-$semver_checks
