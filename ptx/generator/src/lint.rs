//! Rejects PTX instructions whose results could differ between drivers, GPUs or runs.

use anyhow::{Result, bail};

const FLOAT_TYPES: [&str; 7] = ["f16", "f16x2", "bf16", "bf16x2", "tf32", "f32", "f64"];
const ROUNDED_OPERATIONS: [&str; 8] = ["add", "sub", "mul", "mad", "fma", "div", "rcp", "sqrt"];

pub fn check(ptx: &str, allow_float_atomics: bool) -> Result<()> {
    for (number, line) in (1..).zip(ptx.lines()) {
        let code = line.split("//").next().unwrap_or_default();
        // Looking at every word finds opcodes behind labels, predicates and braces too.
        for word in code.split(|c: char| c.is_whitespace() || "{};:".contains(c)) {
            if let Some(reason) = objection(word, allow_float_atomics) {
                bail!("line {number}: `{word}` {reason}");
            }
        }
    }
    Ok(())
}

fn objection(word: &str, allow_float_atomics: bool) -> Option<&'static str> {
    let (operation, modifiers) = word.split_once('.')?;
    let has = |wanted: &str| modifiers.split('.').any(|modifier| modifier == wanted);
    if !FLOAT_TYPES.into_iter().any(has) {
        None
    } else if has("ftz") {
        Some("flushes subnormals")
    } else if has("approx") || has("full") {
        Some("is an approximation")
    } else if matches!(operation, "atom" | "red") && !allow_float_atomics {
        Some("is a float atomic, whose order varies")
    } else if matches!(operation, "mma" | "wmma") {
        Some("leaves its rounding to the GPU")
    } else if ROUNDED_OPERATIONS.contains(&operation) && !has("rn") {
        Some("lacks .rn, so it may be fused or rounded another way")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::check;

    #[test]
    fn instructions_that_could_change_bits_are_rejected() {
        for instruction in [
            "add.f32 %f1, %f2, %f3;",
            "sub.f64 %fd1, %fd2, %fd3;",
            "@!%p1 mul.f32 %f1, %f2, %f3;",
            "{ .reg .f32 t;mul.f32 t, %f2, %f3; }",
            "$L__BB0_1:add.f64 %fd1, %fd2, %fd3;",
            "fma.rz.f32 %f1, %f2, %f3, %f4;",
            "fma.rn.ftz.f32 %f1, %f2, %f3, %f4;",
            "setp.eq.ftz.f32 %p1, %f1, 0f00000000;",
            "div.full.f32 %f1, %f2, %f3;",
            "rsqrt.approx.f32 %f1, %f2;",
            "atom.global.add.f32 %f1, [%rd1], %f2;",
            "red.add.f64 [%rd1], %fd2;",
            "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%fd1}, {%fd2};",
        ] {
            let error = check(&format!("ret;\n\t{instruction}"), false).expect_err(instruction);
            assert!(error.to_string().starts_with("line 2: "), "{error}");
        }
    }

    #[test]
    fn exact_and_integer_instructions_pass() {
        let ptx = ".reg .f32 %f<4>; // add.f32\n fma.rn.f32 %f1, %f2, %f3, %f1;\n\
                   add.s64 %rd1, %rd1, 4;\n atom.global.add.u32 %r1, [%rd1], 1;\n abs.f32 %f1, %f1;";
        check(ptx, false).unwrap();
    }

    #[test]
    fn allowing_float_atomics_allows_nothing_else() {
        check("atom.add.f32 %f1, [%rd1], %f2;", true).unwrap();
        check("add.f32 %f1, %f2, %f3;", true).unwrap_err();
    }
}
