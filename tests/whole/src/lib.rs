//! Holds the tests that need both level crates, or every optional feature. Its doctests are the Rust
//! blocks of the README and of `docs/`.

macro_rules! pages {
    ($($name:ident: $path:literal,)+) => {
        $(
            #[cfg(doctest)]
            #[doc = include_str!(concat!("../../../", $path))]
            struct $name;
        )+

        /// The pages whose Rust blocks run as tests, by their paths in the repository.
        const TESTED_PAGES: &[&str] = &[$($path),+];
    };
}

pages! {
    Readme: "README.md",
    ControlLoop: "docs/control-loop.md",
    FromBlas: "docs/from-blas.md",
    Fused: "docs/fused.md",
    Guide: "docs/guide.md",
    Solvers: "docs/solvers.md",
    Level1: "glass-l1/README.md",
    Level3: "glass-l3/README.md",
}

/// Fails if a Rust block of the README or of `docs/` escapes the doctests. It reads the checkout, so
/// it is a doctest itself: the test binaries also run from an archive, where there is none.
///
/// ```
/// glass_tests::assert_every_rust_block_runs("../..".as_ref());
/// ```
pub fn assert_every_rust_block_runs(root: &std::path::Path) {
    let docs = std::fs::read_dir(root.join("docs")).unwrap();
    let docs = docs.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    let pages = docs.chain(["README.md".into()]);
    for page in pages.filter(|page| page.ends_with(".md")) {
        let text = std::fs::read_to_string(root.join(&page)).unwrap();
        for fence in text.lines().filter(|line| line.starts_with("```rust")) {
            assert_eq!(fence, "```rust", "{page} has a block that does not run");
            assert!(
                TESTED_PAGES.contains(&&*page),
                "add {page} to tests/whole/src/lib.rs"
            );
        }
    }
}
