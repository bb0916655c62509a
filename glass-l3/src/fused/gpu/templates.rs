//! Each primitive in PTX.
//!
//! Every operation that rounds says `.rn`, which stops the driver from fusing it with another.

use crate::fused::ir::{Op, Precision, Type};

/// The instructions for `op`, whose result has type `ty`. `$d` is the result, `$a`, `$b` and `$c` are the
/// arguments, and `$T` is the result's PTX type and `$R` the reals'. `%x`, `%t0`, `%t1` and `%q` are
/// temporaries.
pub fn template(op: Op, ty: Type, precision: Precision) -> &'static str {
    let is_double = precision == Precision::Double;
    match op {
        Op::Add => "add.rn.$R $d, $a, $b;",
        Op::Sub => "sub.rn.$R $d, $a, $b;",
        Op::Mul => "mul.rn.$R $d, $a, $b;",
        Op::Div => "div.rn.$R $d, $a, $b;",
        Op::Fma => "fma.rn.$R $d, $a, $b, $c;",
        Op::Fnma => "neg.$R %x, $a; fma.rn.$R $d, %x, $b, $c;",
        Op::Neg => "neg.$R $d, $a;",
        Op::Abs => "abs.$R $d, $a;",
        Op::Sqrt => "sqrt.rn.$R $d, $a;",
        Op::Floor => "cvt.rmi.$R.$R $d, $a;",
        // PTX puts -0 below +0, but passes over a NaN.
        Op::Min => "setp.nan.$R %q, $a, $b; min.$R %x, $a, $b; selp.$R $d, %nan, %x, %q;",
        Op::Max => "setp.nan.$R %q, $a, $b; max.$R %x, $a, $b; selp.$R $d, %nan, %x, %q;",
        Op::CopySign => "copysign.$R $d, $b, $a;",

        Op::Lt => "setp.lt.$R $d, $a, $b;",
        Op::Le => "setp.le.$R $d, $a, $b;",
        Op::Eq => "setp.eq.$R $d, $a, $b;",
        Op::Ne => "setp.neu.$R $d, $a, $b;",
        Op::IntLt => "setp.lt.u32 $d, $a, $b;",
        Op::IntEq => "setp.eq.u32 $d, $a, $b;",
        Op::MaskAnd => "and.pred $d, $a, $b;",
        Op::MaskOr => "or.pred $d, $a, $b;",
        Op::MaskXor => "xor.pred $d, $a, $b;",
        Op::Select if ty == Type::Mask => {
            "xor.pred $d, $b, $c; and.pred $d, $d, $a; xor.pred $d, $d, $c;"
        }
        Op::Select => "selp.$T $d, $b, $c, $a;",
        Op::Copy => "mov.$T $d, $a;",

        Op::IntAdd => "add.u32 $d, $a, $b;",
        Op::IntSub => "sub.u32 $d, $a, $b;",
        Op::IntMul => "mul.lo.u32 $d, $a, $b;",
        Op::IntMulHigh => "mul.hi.u32 $d, $a, $b;",
        Op::IntDiv => {
            "setp.eq.u32 %q, $b, 0; max.u32 %t0, $b, 1; div.u32 %t0, $a, %t0; \
             selp.u32 $d, 0xffffffff, %t0, %q;"
        }
        Op::And => "and.b32 $d, $a, $b;",
        Op::Or => "or.b32 $d, $a, $b;",
        Op::Xor => "xor.b32 $d, $a, $b;",
        Op::Shl => "and.b32 %t0, $b, 31; shl.b32 $d, $a, %t0;",
        Op::Shr => "and.b32 %t0, $b, 31; shr.u32 $d, $a, %t0;",

        Op::ToReal => "cvt.rn.$R.u32 $d, $a;",
        // A NaN in `f64` would give 2^31.
        Op::ToInt => "setp.nan.$R %q, $a, $a; cvt.rzi.u32.$R %t0, $a; selp.u32 $d, 0, %t0, %q;",
        Op::HighWord if is_double => "mov.b64 {%t0, $d}, $a;",
        Op::LowWord if is_double => "mov.b64 {$d, %t0}, $a;",
        Op::HighWord | Op::LowWord => "mov.b32 $d, $a;",
        Op::WithHighWord if is_double => {
            "mov.f64 %x, $a; mov.b64 {%t0, %t1}, %x; mov.u32 %t1, $b; mov.b64 $d, {%t0, %t1};"
        }
        Op::WithHighWord => "mov.u32 %t0, $b; mov.b32 $d, %t0;",
    }
}
