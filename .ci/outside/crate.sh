# shellcheck shell=bash
# new_crate FOLDER PROGRAM MANIFEST_LINE...: a crate of one of the programs beside this file, whose
# manifest ends with `[dependencies]` and the lines.
new_crate() {
    local folder=$1 program=$2
    shift 2
    mkdir -p "$folder/src"
    cp "$(dirname "${BASH_SOURCE[0]}")/$program.rs" "$folder/src/main.rs"
    printf '%s\n' '[package]' "name = \"$program\"" 'edition = "2024"' '[dependencies]' "$@" \
        >"$folder/Cargo.toml"
}
