//! No example in the manual escapes the doctests.

use std::fs;
use std::path::Path;

#[test]
fn every_rust_block_in_the_manual_runs() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let docs = fs::read_dir(root.join("docs")).unwrap();
    let docs = docs.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    for page in docs
        .chain(["README.md".into()])
        .filter(|page| page.ends_with(".md"))
    {
        let text = fs::read_to_string(root.join(&page)).unwrap();
        for fence in text.lines().filter(|line| line.starts_with("```rust")) {
            assert_eq!(fence, "```rust", "{page} has a block that does not run");
            assert!(
                glass_tests::TESTED_PAGES.contains(&&*page),
                "add {page} to tests/whole/src/lib.rs"
            );
        }
    }
}
