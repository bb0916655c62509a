use super::{check, double, single};

#[test]
fn integers_extend_by_the_source_type_and_are_chopped_unless_saturated() {
    check(&[
        ("cvt.s64.s32 d, 0x80000000", 0xffff_ffff_8000_0000),
        ("cvt.u64.s32 d, 0x80000000", 0xffff_ffff_8000_0000),
        ("cvt.s64.u32 d, 0x80000000", 0x8000_0000),
        ("cvt.u32.u64 r, 0x500000007", 7),
        ("mov.b32 s, 0x1280; cvt.s32.s8 r, s", 0xffff_ff80),
        ("cvt.s8.s32 r, 0x1280", 0xffff_ff80),
        ("cvt.u8.s32 r, 0x1280", 0x80),
        ("cvt.sat.u8.s32 r, 300", 255),
        ("cvt.sat.u8.s32 r, -3", 0),
        ("cvt.sat.s16.u32 h, 0xffffffff", 0x7fff),
    ]);
}

#[test]
fn floats_become_integers_by_the_named_rounding_and_clamp() {
    check(&[
        ("cvt.rni.s32.f32 r, 2.5", 2),
        ("cvt.rni.s32.f32 r, 3.5", 4),
        ("cvt.rzi.s32.f32 r, -2.75", 0xffff_fffe),
        ("cvt.rmi.s32.f64 r, -2.25", 0xffff_fffd),
        ("cvt.rpi.u64.f64 d, 2.25", 3),
        ("cvt.rpi.s32.f32 r, 0f00000001", 1),
        ("cvt.rpi.ftz.s32.f32 r, 0f00000001", 0),
        ("cvt.rzi.s32.f32 r, 1e20", 0x7fff_ffff),
        ("cvt.rzi.u32.f32 r, -5.0", 0),
        ("cvt.rzi.s64.f64 d, 0dfff0000000000000", 1 << 63),
        ("cvt.rzi.s32.f32 r, 0f7fc00000", 0),
        ("cvt.rzi.s32.f64 r, 0d7ff8000000000000", 1 << 31),
        ("cvt.rzi.u64.f32 d, 0f7fc00000", 1 << 63),
    ]);
}

#[test]
fn integers_become_floats_by_the_named_rounding() {
    check(&[
        ("cvt.rn.f32.s32 r, 16777217", single(16_777_216.0)),
        ("cvt.rp.f32.s32 r, 16777217", single(16_777_218.0)),
        ("cvt.rm.f32.s32 r, -16777217", single(-16_777_218.0)),
        ("cvt.rz.f32.u32 r, 0xffffffff", single(4_294_967_040.0)),
        ("cvt.rn.f64.u64 d, -1", double(2f64.powi(64))),
        ("cvt.rn.f64.s64 d, -1", double(-1.0)),
        ("cvt.rn.f16.s32 h, 2", 0x4000),
    ]);
}

#[test]
fn floats_change_size_and_round_to_whole_numbers() {
    check(&[
        ("cvt.f64.f32 d, 0f00000001", double(2f64.powi(-149))),
        ("cvt.ftz.f64.f32 d, 0f00000001", 0),
        ("cvt.rn.f32.f64 r, 0.1", 0x3dcc_cccd),
        ("cvt.rz.f32.f64 r, 0.1", 0x3dcc_cccc),
        ("cvt.rn.f32.f64 r, 1e300", single(f32::INFINITY)),
        ("cvt.rni.f32.f32 r, -0.5", single(-0.0)),
        ("cvt.rmi.f64.f64 d, 2.75", double(2.0)),
        ("cvt.sat.f32.f32 r, 7.0", single(1.0)),
        ("cvt.rn.f16.f32 h, 65504.0", 0x7bff),
        ("cvt.rn.f16.f32 h, 65520.0", 0x7c00),
        (
            "mov.b16 h, 0x8001; cvt.f32.f16 r, h",
            single(-(2f32.powi(-24))),
        ),
        ("cvt.rn.bf16.f32 h, 0f3f818000", 0x3f82),
        ("mov.b16 h, 0x4040; cvt.f32.bf16 r, h", single(3.0)),
    ]);
}
