//! Admits only PTX instructions whose results are the same on every driver, GPU and run.

use anyhow::{Result, bail};

/// These only move bits or direct control flow, whatever their type.
const MOVING: &str = "activemask bar barrier bra call cp cvta exit fence ld membar mov prefetch ret \
                      selp shfl st trap vote";
/// These are admitted for integers and predicates, where every result is exact.
const INTEGER: &str = "abs add and atom bfe bfi bfind brev clz cvt div mad max min mul neg not or \
                       popc prmt red redux rem set setp shf shl shr sub xor";
/// These round a float, and must say how, or the driver may fuse them.
const ROUNDED: &str = "add div fma mul rcp sqrt sub";
/// These never round a float.
const EXACT: &str = "abs neg setp";
const COMPARISONS: &str = "eq equ ge geu gt gtu le leu lt ltu nan ne neu num";
const INTEGER_TYPES: &str = "b8 b16 b32 b64 s8 s16 s32 s64 u8 u16 u32 u64 pred";
/// Before their first use on a device, a self-test checks that these give the bits of sequential
/// `fma`s.
const TENSOR: [&str; 2] = [
    "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64",
    "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64",
];

pub fn check(ptx: &str, allow_float_atomics: bool) -> Result<()> {
    for (number, line) in (1..).zip(ptx.lines()) {
        let code = line.split("//").next().unwrap_or_default();
        for opcode in code.split(';').filter_map(opcode) {
            if !admits(opcode, allow_float_atomics) {
                bail!("line {number}: `{opcode}` is not known to give the same bits everywhere");
            }
        }
    }
    Ok(())
}

/// A statement's first word past its braces, labels and guard, unless it is a directive or the
/// continuation of an operand list.
fn opcode(statement: &str) -> Option<&str> {
    let mut words = statement.split(|c: char| c.is_whitespace() || "{}".contains(c));
    let first =
        words.find(|word| !word.is_empty() && !word.starts_with('@') && !word.ends_with(':'))?;
    let first = match first.split_once(':') {
        Some((label, rest)) if !label.contains('.') => rest,
        _ => first,
    };
    (first.starts_with(|c: char| c.is_ascii_lowercase()) && !first.ends_with(',')).then_some(first)
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

fn admits(opcode: &str, allow_float_atomics: bool) -> bool {
    let mut parts = opcode.split('.');
    let operation = parts.next().unwrap_or_default();
    let modifiers: Vec<_> = parts.collect();
    // Such as f32, bf16x2, tf32 and e4m3x2.
    let is_float = |word: &&str| {
        let digits = word.trim_start_matches(['b', 't', 'f', 'e']);
        !is_in(INTEGER_TYPES, word) && digits != *word && digits.starts_with(char::is_numeric)
    };
    if !modifiers.iter().any(is_float) {
        return is_in(MOVING, operation) || is_in(INTEGER, operation);
    }
    match (operation, &modifiers[..]) {
        ("cp", _) => false,
        (_, ["rn", "f32" | "f64"]) => is_in(ROUNDED, operation),
        ("setp", [test, "f32" | "f64"]) => is_in(COMPARISONS, test),
        ("cvt", ["rn", "f32" | "f64", from]) => is_in(INTEGER_TYPES, from),
        ("atom" | "red", [.., "add", "f32" | "f64"]) => allow_float_atomics,
        (_, ["f32" | "f64"]) if is_in(EXACT, operation) => true,
        _ => is_in(MOVING, operation) || TENSOR.contains(&opcode),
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
            "fma.rn.f16x2 %r1, %r2, %r3, %r4;",
            "setp.eq.ftz.f32 %p1, %f1, 0f00000000;",
            "div.full.f32 %f1, %f2, %f3;",
            "rsqrt.approx.f32 %f1, %f2;",
            "max.f32 %f1, %f2, %f3;",
            "cvt.rna.tf32.f32 %r1, %f1;",
            "atom.global.add.f32 %f1, [%rd1], %f2;",
            "atom.shared::cta.add.f32 %f1, [%r1], %f2;",
            "red.add.f64 [%rd1], %fd2;",
            "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f64 [%rd1], [%r1], 16;",
            "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%f1}, {%r2};",
            "wgmma.mma_async.sync.aligned.m64n8k8.f32.tf32.tf32 {%f1}, %rd1, %rd2, 1;",
            "wgmma.fence.sync.aligned;",
            "frobnicate.u32 %r1;",
        ] {
            let error = check(&format!("ret;\n\t{instruction}"), false).expect_err(instruction);
            assert!(error.to_string().starts_with("line 2: "), "{error}");
        }
    }

    #[test]
    fn exact_and_integer_instructions_pass() {
        let ptx = ".reg .f32 %f<4>; // add.f32\n fma.rn.f32 %f1, %f2, %f3, %f1;\n\
                   add.s64 %rd1, %rd1, 4;\n atom.global.add.u32 %r1, [%rd1], 1;\n abs.f32 %f1, %f1;\n\
                   ld.shared::cta.v2.f32 {%f1, %f2}, [%r1];\n cp.async.cg.shared.global [%r1], [%rd1], 16;";
        check(ptx, false).unwrap();
    }

    #[test]
    fn allowing_float_atomics_allows_nothing_else() {
        check("atom.add.f32 %f1, [%rd1], %f2;", true).unwrap();
        check("add.f32 %f1, %f2, %f3;", true).unwrap_err();
    }
}
