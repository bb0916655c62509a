//! Each instruction, with expected values worked out from its description in the PTX ISA.
//! With `GLASS_TEST_DEVICES=hardware` a real GPU is held to the same values, and to the rules of graphs.

mod async_copy;
mod bits;
mod conversion;
mod float;
pub mod graphs;
mod integer;
mod memory;
pub mod mma;
pub mod warp;

use crate::gpu::{Gpu, shape};

/// Runs each case on one thread, and compares the first operand of its last instruction.
/// That register's name gives its size: `p` and `q` 1 bit, `h` and `g` 16, `d` and `e` 64, else 32.
#[track_caller]
fn check(cases: &[(&str, u64)]) {
    let gpu = Gpu::emulated_or_real();
    let mut wrong = Vec::new();
    for &(code, expected) in cases {
        let last = code.rsplit(';').next().unwrap();
        let result = last
            .split([' ', ',', '|'])
            .filter(|word| !word.is_empty())
            .nth(1)
            .unwrap();
        let store = match result {
            "p" | "q" => format!("@{result} st.global.b32 [base], 1"),
            "h" | "g" => format!("st.global.b16 [base], {result}"),
            "d" | "e" => format!("st.global.b64 [base], {result}"),
            _ => format!("st.global.b32 [base], {result}"),
        };
        let words = gpu
            .snippet(shape(1, 1), 0, &format!("{code}; {store};"))
            .expect(code);
        let actual = u64::from(words[1]) << 32 | u64::from(words[0]);
        if actual != expected {
            wrong.push(format!("`{code}` gives {actual:#x}, not {expected:#x}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn single(value: f32) -> u64 {
    value.to_bits().into()
}

fn double(value: f64) -> u64 {
    value.to_bits()
}
