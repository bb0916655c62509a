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
        pub const TESTED_PAGES: &[&str] = &[$($path),+];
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
