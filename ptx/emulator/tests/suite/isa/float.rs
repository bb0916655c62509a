use super::{check, double, single};

/// The bits of 1, next to which are those of its neighbours.
const ONE: u64 = 0x3f80_0000;
const NAN: u64 = 0x7fff_ffff;

#[test]
fn each_rounding_mode_goes_its_own_way() {
    check(&[
        // 1 + 2^-24 is halfway between two floats, of which 1 is the even one.
        ("add.rn.f32 r, 1.0, 0f33800000", ONE),
        ("add.f32 r, 0f3f800001, 0f33800000", ONE + 2),
        ("add.rp.f32 r, 1.0, 0f00000001", ONE + 1),
        ("sub.rz.f32 r, 1.0, 0f00000001", ONE - 1),
        ("sub.rm.f32 r, -1.0, 0f00000001", single(-1.0) + 1),
        ("sub.rm.f32 r, 1.0, 1.0", single(-0.0)),
        ("sub.rn.f64 d, 1.0, 1.0", 0),
        ("mul.rn.f32 r, 0f7f7fffff, 2.0", single(f32::INFINITY)),
        ("mul.rz.f32 r, 0f7f7fffff, 2.0", single(f32::MAX)),
        ("mul.rp.f64 d, 0d0000000000000001, 0.25", 1),
        ("div.rn.f32 r, 1.0, 3.0", 0x3eaa_aaab),
        ("div.rz.f32 r, 1.0, 3.0", 0x3eaa_aaaa),
        ("rcp.rn.f64 d, 3.0", 0x3fd5_5555_5555_5555),
        ("rcp.rp.f64 d, 3.0", 0x3fd5_5555_5555_5556),
        ("sqrt.rn.f32 r, 2.0", 0x3fb5_04f3),
        ("sqrt.rp.f32 r, 2.0", 0x3fb5_04f4),
        ("sqrt.rn.f64 d, 2.0", 0x3ff6_a09e_667f_3bcd),
        ("sqrt.rz.f64 d, 2.0", 0x3ff6_a09e_667f_3bcc),
        ("sqrt.rz.f64 d, 0d0000000000000002", 0x1e66_a09e_667f_3bcc),
        ("sqrt.rp.f32 r, 4.0", single(2.0)),
    ]);
}

#[test]
fn a_multiply_add_rounds_once() {
    check(&[
        // (1 + e)^2 - (1 + 2e) is e^2, which a rounded product would lose.
        (
            "fma.rn.f32 r, 0f3f800001, 0f3f800001, 0fbf800002",
            single(f32::EPSILON.powi(2)),
        ),
        (
            "mad.rn.f32 r, 0f3f800001, 0f3f800001, 0fbf800002",
            single(f32::EPSILON.powi(2)),
        ),
        (
            "fma.rn.f64 d, 0d3ff0000000000001, 0d3ff0000000000001, 0dbff0000000000002",
            double(f64::EPSILON.powi(2)),
        ),
        ("fma.rp.f32 r, 0f3f800001, 0f3f800001, 0.0", ONE + 3),
        ("fma.rm.f32 r, 0f3f800001, 0f3f800001, 0.0", ONE + 2),
        ("fma.rn.f32 r, 0f80000000, 0.0, 0f80000000", single(-0.0)),
    ]);
}

#[test]
fn subnormals_survive_unless_flushed() {
    check(&[
        ("add.rn.f32 r, 0f00000001, 0f00000002", 3),
        ("add.rn.ftz.f32 r, 0f00400000, 0f00400000", 0),
        ("mul.rn.f32 r, 0f80800000, 0.5", 0x8040_0000),
        ("mul.rn.ftz.f32 r, 0f80800000, 0.5", single(-0.0)),
        ("setp.eq.f32 p, 0f00000001, 0.0", 0),
        ("setp.eq.ftz.f32 p, 0f00000001, 0.0", 1),
        ("abs.ftz.f32 r, 0f80000001", 0),
        ("neg.ftz.f32 r, 0f00000001", single(-0.0)),
    ]);
}

#[test]
fn saturation_clamps_to_the_unit_interval() {
    check(&[
        ("add.sat.f32 r, 0.75, 0.75", ONE),
        ("mul.sat.f32 r, -1.0, 0.75", 0),
        ("fma.rn.sat.f32 r, 0.5, 0.5, 0.25", single(0.5)),
        ("add.sat.f32 r, 0f7fc00000, 1.0", 0),
    ]);
}

#[test]
fn signs_extremes_and_nans_follow_the_rules() {
    check(&[
        ("abs.f64 d, -2.5", double(2.5)),
        ("neg.f32 r, 0.0", single(-0.0)),
        ("copysign.f32 r, -1.0, 3.0", single(-3.0)),
        ("min.f32 r, 0.0, 0f80000000", single(-0.0)),
        ("min.f32 r, 0f80000000, 0.0", single(-0.0)),
        ("max.f32 r, 0f80000000, 0.0", 0),
        ("max.f64 d, -1.0, -2.0", double(-1.0)),
        ("min.f32 r, 0f7fc00000, 2.0", single(2.0)),
        ("max.f32 r, 2.0, 0f7fc00000", single(2.0)),
        ("max.NaN.f32 r, 2.0, 0f7fc00000", NAN),
        ("sub.f32 r, 0f7f800000, 0f7f800000", NAN),
        ("sqrt.rn.f32 r, -1.0", NAN),
    ]);
}

#[test]
fn only_unordered_comparisons_hold_for_nan() {
    let relations = [
        ("eq", 0),
        ("ne", 1),
        ("lt", 1),
        ("le", 1),
        ("gt", 0),
        ("ge", 0),
    ];
    for (relation, of_one_and_two) in relations {
        check(&[
            (&format!("setp.{relation}.f32 p, 1.0, 2.0"), of_one_and_two),
            (&format!("setp.{relation}u.f64 p, 1.0, 2.0"), of_one_and_two),
            (
                &format!("setp.{relation}.f64 p, 0d7ff8000000000000, 2.0"),
                0,
            ),
            (&format!("setp.{relation}u.f32 p, 1.0, 0f7fc00000"), 1),
        ]);
    }
    check(&[
        ("setp.eq.f32 p, 0.0, 0f80000000", 1),
        ("setp.num.f32 p, 1.0, 0f7fc00000", 0),
        ("setp.nan.f32 p, 1.0, 0f7fc00000", 1),
        ("testp.finite.f32 p, 0f7f800000", 0),
        ("testp.infinite.f32 p, 0fff800000", 1),
        ("testp.number.f32 p, 0f7f800000", 1),
        ("testp.notanumber.f64 p, 0d7ff0000000000001", 1),
        ("testp.normal.f32 p, 0.0", 1),
        ("testp.subnormal.f32 p, 0f00000001", 1),
    ]);
}

#[test]
fn approximations_meet_their_special_cases() {
    check(&[
        ("rcp.approx.f32 r, 0f80000000", single(f32::NEG_INFINITY)),
        ("rcp.approx.ftz.f64 d, 4.0", double(0.25)),
        ("div.approx.f32 r, 3.0, 2.0", single(1.5)),
        ("div.full.f32 r, 3.0, 2.0", single(1.5)),
        ("sqrt.approx.f32 r, 9.0", single(3.0)),
        ("rsqrt.approx.f32 r, 0f7f800000", 0),
        ("rsqrt.approx.f64 d, 16.0", double(0.25)),
        ("ex2.approx.f32 r, 0fff800000", 0),
        ("ex2.approx.f32 r, 1e1", single(1024.0)),
        ("lg2.approx.f32 r, 1.25e-1", single(-3.0)),
        (
            "lg2.approx.ftz.f32 r, 0f00000001",
            single(f32::NEG_INFINITY),
        ),
        ("sin.approx.f32 r, 0f80000000", single(-0.0)),
        ("sin.approx.f32 r, 0f3fc90fdb", ONE),
        ("cos.approx.f32 r, 0.0", ONE),
        ("tanh.approx.f32 r, 0fff800000", single(-1.0)),
    ]);
}
