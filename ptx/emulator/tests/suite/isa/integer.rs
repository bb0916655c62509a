use super::{check, single};

#[test]
fn add_and_sub_wrap_unless_they_saturate() {
    check(&[
        ("add.s32 r, 0x7fffffff, 1", 0x8000_0000),
        ("add.sat.s32 r, 0x7fffffff, 1", 0x7fff_ffff),
        ("add.u16 h, 0xffff, 2", 1),
        ("add.u64 d, 0xffffffff, 1", 1 << 32),
        ("sub.u32 r, 1, 2", 0xffff_ffff),
        ("sub.sat.s32 r, -2147483648, 1", 0x8000_0000),
        ("neg.s32 r, 5", 0xffff_fffb),
        ("abs.s32 r, 0xfffffffb", 5),
        ("abs.s16 h, 0x8000", 0x8000),
        ("sad.s32 r, -3, 4, 100", 107),
        ("sad.u32 r, 3, 0xffffffff, 0", 0xffff_fffc),
    ]);
}

#[test]
fn an_overflow_is_not_seen_by_later_instructions() {
    check(&[
        ("add.u32 s, 0xffffffff, 3; shr.u32 r, s, 1", 1),
        ("add.u32 s, 0xffffffff, 3; setp.eq.u32 p, s, 2", 1),
        ("add.u32 s, 0xffffffff, 3; cvt.u64.u32 d, s", 2),
        ("add.u32 s, 0xffffffff, 3; mul.wide.u32 d, s, 5", 10),
        ("add.u32 s, 0xffffffff, 3; mov.b64 d, {s, 0}", 2),
        ("add.u32 s, 0xffffffff, 3; popc.b32 r, s", 1),
        ("shl.b32 s, 0x80000006, 1; div.u32 r, s, 4", 3),
    ]);
}

#[test]
fn multiplies_give_the_half_that_is_asked_for() {
    check(&[
        ("mul.lo.s32 r, 0x10001, 0x10001", 0x2_0001),
        ("mul.hi.u32 r, 0xffffffff, 2", 1),
        ("mul.hi.s32 r, 0xffffffff, 2", 0xffff_ffff),
        ("mul.hi.u64 d, -1, -1", u64::MAX - 1),
        ("mul.hi.s64 d, -1, -1", 0),
        ("mul.wide.s32 d, -2, 3", -6i64 as u64),
        ("mul.wide.u32 d, 0xfffffffe, 3", 0x2_ffff_fffa),
        ("mul.wide.s16 r, 0xffff, 7", 0xffff_fff9),
        ("mad.lo.s32 r, 3, 4, -5", 7),
        ("mad.hi.u32 r, 0x80000000, 6, 10", 13),
        ("mad.wide.u32 d, 0x80000000, 4, 1", (1 << 33) + 1),
        ("mul24.lo.s32 r, 0x7fffffff, 2", 0xffff_fffe),
        ("mul24.hi.u32 r, 0x800000, 0x100", 0x8000),
        ("mad24.lo.u32 r, 0x1000002, 3, 4", 10),
    ]);
}

#[test]
fn division_rounds_toward_zero() {
    check(&[
        ("div.s32 r, -7, 2", 0xffff_fffd),
        ("div.u32 r, -7, 2", 0x7fff_fffc),
        ("div.u64 d, 0x500000000, 2", 0x2_8000_0000),
        ("rem.s32 r, -7, 2", 0xffff_ffff),
        ("rem.u64 d, 0x100000001, 0x80000000", 1),
        ("div.s64 d, 0x8000000000000000, -1", 1 << 63),
        // The result of dividing by zero is unspecified, but there is one.
        ("div.u32 s, 1, t; and.b32 r, s, 0", 0),
    ]);
}

#[test]
fn the_carry_flag_links_words() {
    check(&[
        ("add.cc.u32 s, 0xffffffff, 1; addc.u32 r, 5, 0", 6),
        ("add.cc.u32 s, 0xfffffffe, 1; addc.u32 r, 5, 0", 5),
        (
            "add.cc.u64 e, -1, 1; addc.cc.u64 e, -1, e; addc.u64 d, e, 7",
            8,
        ),
        ("sub.cc.u32 s, 0, 1; subc.u32 r, 5, 1", 3),
        ("sub.cc.u32 s, 1, 1; subc.u32 r, 5, 1", 4),
        (
            "mad.lo.cc.u32 s, 0xffffffff, 2, 2; madc.hi.u32 r, 0xffffffff, 2, 10",
            12,
        ),
    ]);
}

#[test]
fn order_depends_on_the_type() {
    check(&[
        ("min.s32 r, -1, 1", 0xffff_ffff),
        ("min.u32 r, -1, 1", 1),
        ("max.s64 d, -1, 1", 1),
        ("max.u16 h, 0x8000, 1", 0x8000),
        ("setp.lt.s32 p, -1, 0", 1),
        ("setp.lt.u32 p, -1, 0", 0),
        ("setp.le.s16 p, 0x8000, 0x8000", 1),
        ("setp.gt.s64 p, 0x100000000, 1", 1),
        ("setp.ge.s32 p, 1, 2", 0),
        ("setp.ne.b32 p, 1, 2", 1),
        ("setp.lo.u32 p, 1, 1", 0),
        ("setp.ls.u32 p, 1, 1", 1),
        ("setp.hi.u32 p, -1, 1", 1),
        ("setp.hs.u32 p, 0, 1", 0),
    ]);
}

#[test]
fn comparisons_combine_and_select() {
    check(&[
        ("setp.eq.u32 q, 1, 1; setp.lt.and.s32 p, 1, 2, !q", 0),
        ("setp.eq.u32 q, 1, 1; setp.gt.or.s32 p, 1, 2, q", 1),
        ("setp.eq.u32 q, 1, 1; setp.lt.xor.s32 p, 1, 2, q", 0),
        ("setp.lt.s32 p|q, 2, 1; mov.pred p, q", 1),
        (
            "setp.eq.u32 p, 1, 1; setp.lt.and.s32 p|q, 2, 1, p; mov.pred p, q",
            1,
        ),
        ("set.lt.u32.s32 r, -1, 0", 0xffff_ffff),
        ("set.lt.f32.s32 r, -1, 0", single(1.0)),
        ("set.gt.s32.f32 r, 1.0, 2.0", 0),
        ("setp.eq.u32 p, 1, 1; selp.b32 r, 7, 8, p", 7),
        ("setp.eq.u32 p, 1, 2; selp.b64 d, 7, 8, p", 8),
        ("slct.b32.s32 r, 7, 8, 0", 7),
        ("slct.b32.s32 r, 7, 8, -1", 8),
        ("slct.b32.f32 r, 7, 8, 0f80000000", 7),
        ("slct.b32.f32 r, 7, 8, 0f7fc00000", 8),
    ]);
}

#[test]
fn guards_branches_and_scopes_decide_what_runs() {
    check(&[
        (
            "mov.u32 s, 1; setp.eq.u32 p, 1, 2; @p mov.u32 s, 2; mov.u32 r, s",
            1,
        ),
        (
            "mov.u32 s, 1; setp.eq.u32 p, 1, 2; @!p mov.u32 s, 2; mov.u32 r, s",
            2,
        ),
        (
            "mov.u32 s, 1; L: add.u32 s, s, s; setp.lt.u32 p, s, 100; @p bra L; mov.u32 r, s",
            128,
        ),
        (
            "mov.u32 s, 1; { .reg .b32 s; mov.u32 s, 2; bra.uni L; trap; L: } { L: } mov.u32 u, s; mov.u32 r, u",
            1,
        ),
        ("nanosleep.u32 100; mov.u32 r, 010", 8),
        ("exit; mov.u32 r, 1", 0),
    ]);
}
