use cudarc::driver::{LaunchConfig, PushKernelArg};

use super::{check, double, single};
use crate::gpu::{Gpu, shape};

#[test]
fn loads_are_little_endian_and_extend_by_their_type() {
    for (space, at) in [("global", "base"), ("shared", "tile"), ("local", "stack")] {
        let after_store = |code: &str| {
            let code = format!("st.SPACE.v4.b32 [AT+16], {{0x8180ff01, 2, 3, 4}}; {code}");
            code.replace("SPACE", space).replace("AT", at)
        };
        check(&[
            (&after_store("ld.SPACE.u8 r, [AT+17]"), 0xff),
            (&after_store("ld.SPACE.s8 r, [AT+17]"), 0xffff_ffff),
            (
                &after_store("ld.SPACE.s16 d, [AT+18]"),
                0xffff_ffff_ffff_8180,
            ),
            (&after_store("ld.SPACE.u32 d, [AT+16]"), 0x8180_ff01),
            (
                &after_store("ld.SPACE.v2.b64 {_, e}, [AT+16]; mov.b64 d, e"),
                4 << 32 | 3,
            ),
            (
                &after_store("st.SPACE.u8 [AT+16], t; ld.SPACE.b32 r, [AT+16]"),
                0x8180_ff00,
            ),
        ]);
    }
}

#[test]
fn generic_addresses_reach_each_space() {
    check(&[
        (
            "cvta.shared.u64 e, tile; st.b32 [e+8], 5; ld.shared.b32 r, [tile+8]",
            5,
        ),
        (
            "cvta.local.u64 e, stack; st.b32 [e+8], 5; cvta.to.local.u64 e, e; ld.local.b32 r, [e+8]",
            5,
        ),
        (
            "add.u64 e, base, 32; st.volatile.b32 [e+-8], 5; ld.global.cg.b32 r, [base+24]",
            5,
        ),
        ("cvta.shared.u64 e, tile; isspacep.shared p, e", 1),
        ("cvta.shared.u64 e, tile; isspacep.global p, e", 0),
        ("cvta.global.u64 e, base; isspacep.global p, e", 1),
    ]);
}

#[test]
fn atomics_return_the_old_value_and_store_the_new() {
    for (operation, old, operands, new) in [
        ("add.u32", 0xffff_ffff, "2", 1),
        ("add.u64", 0xffff_ffff, "2", 0x1_0000_0001),
        ("min.s32", 1, "-1", 0xffff_ffff),
        ("min.u32", 1, "-1", 1),
        ("max.s64", u64::MAX, "1", 1),
        ("and.b32", 12, "10", 8),
        ("or.b32", 12, "10", 14),
        ("xor.b64", 12, "10", 6),
        ("exch.b32", 12, "10", 10),
        ("cas.b32", 12, "12, 7", 7),
        ("cas.b64", 12, "11, 7", 12),
        ("inc.u32", 4, "5", 5),
        ("inc.u32", 5, "5", 0),
        ("dec.u32", 5, "5", 4),
        ("dec.u32", 0, "5", 5),
        ("dec.u32", 9, "5", 5),
        ("add.f32", single(1.5), "2.0", single(3.5)),
        ("add.f64", double(1.5), "2.0", double(3.5)),
    ] {
        let result = if operation.ends_with("64") { "d" } else { "r" };
        for (space, at) in [("global", "[base+8]"), ("shared", "[tile]")] {
            let atom = format!(
                "st.{space}.b64 {at}, {old}; atom.{space}.{operation} {result}, {at}, {operands}"
            );
            check(&[
                (&atom, old),
                (&format!("{atom}; ld.{space}.b64 d, {at}"), new),
            ]);
        }
    }
    check(&[
        (
            "red.global.add.u32 [base+8], 3; ld.global.b32 r, [base+8]",
            3,
        ),
        (
            "red.global.add.f32 [base+8], 0f00000001; ld.global.b32 r, [base+8]",
            0,
        ),
        (
            "st.shared.b32 [tile], 0; red.shared.add.f32 [tile], 0f00000001; ld.shared.b32 r, [tile]",
            1,
        ),
    ]);
}

#[test]
fn special_registers_describe_a_three_dimensional_launch() {
    let shape = LaunchConfig {
        grid_dim: (2, 3, 2),
        block_dim: (5, 4, 3),
        shared_mem_bytes: 48,
    };
    let index =
        "mov.u32 r, %ctaid.z; mov.u32 s, %nctaid.y; mov.u32 u, %ctaid.y; mad.lo.u32 r, r, s, u;
        mov.u32 s, %nctaid.x; mad.lo.u32 r, r, s, b;
        mov.u32 s, %ntid.z; mov.u32 u, %tid.z; mad.lo.u32 r, r, s, u;
        mov.u32 s, %ntid.y; mov.u32 u, %tid.y; mad.lo.u32 r, r, s, u;
        mov.u32 s, %ntid.x; mad.lo.u32 r, r, s, t; mad.wide.u32 d, r, 4, base;";
    type OfThread = fn(u32) -> u32;
    let expectations: [(&str, OfThread); 7] = [
        ("%laneid", |thread| thread % 32),
        ("%lanemask_lt", |thread| (1 << (thread % 32)) - 1),
        ("%lanemask_eq", |thread| 1 << (thread % 32)),
        ("%lanemask_ge", |thread| u32::MAX << (thread % 32)),
        ("%nctaid.z", |_| 2),
        ("%dynamic_smem_size", |_| 48),
        ("WARP_SZ", |_| 32),
    ];
    for (register, expected) in expectations {
        let body = format!("{index} mov.u32 v, {register}; st.global.b32 [d], v;");
        let words = Gpu::emulated_or_real().snippet(shape, 0, &body).unwrap();
        assert!(
            words[..720]
                .iter()
                .copied()
                .eq((0..720).map(|i| expected(i % 60))),
            "{register}"
        );
    }
    check(&[(
        "mov.u64 d, %clock64; mov.u64 e, %clock64; setp.lt.u64 p, d, e",
        1,
    )]);
}

#[test]
fn parameters_variables_and_calls_carry_their_values() {
    let ptx = ".version 7.8 .target sm_60 .address_size 64
        .global .align 4 .u32 table[3] = {10, 20};
        .const .align 8 .u64 second = generic(table)+4;
        .func (.param .b32 result) twice(.param .b32 value) {
            .reg .b32 x; ld.param.b32 x, [value]; add.u32 x, x, x; st.param.b32 [result], x; ret;
        }
        .entry kernel(.param .u8 small, .param .align 8 .b8 pair[16]) {
            .reg .b32 r<3>; .reg .b64 d<2>; .reg .pred p;
            ld.param.u8 r0, [small]; ld.param.u64 d0, [pair+8]; cvt.u32.u64 r1, d0;
            ld.const.u64 d1, [second]; ld.u32 r2, [d1]; mad.lo.u32 r0, r0, r1, r2;
            setp.ne.u32 p, r0, 0;
            { .param .b32 in; .param .b32 out; st.param.b32 [in], r0;
              @p call (out), twice, (in); @!p call (out), twice, (out); ld.param.b32 r0, [out]; }
            red.global.add.u32 [table+8], r0;
        }";
    #[repr(C)]
    struct Pair(u64, u64);
    // SAFETY: it is plain data with a C layout.
    unsafe impl cudarc::driver::DeviceRepr for Pair {}

    let gpu = Gpu::emulated_or_real();
    let module = gpu.context.load_module(ptx.into()).unwrap();
    let function = module.load_function("kernel").unwrap();
    let mut launch = gpu.stream.launch_builder(&function);
    // SAFETY: the arguments match the parameters.
    unsafe { launch.arg(&3u8).arg(&Pair(0, 7)).launch(shape(1, 1)) }.unwrap();
    let table = gpu
        .stream
        .clone_dtoh(&module.get_global("table", &gpu.stream).unwrap())
        .unwrap();
    assert_eq!(
        table,
        bytemuck::cast_slice::<u32, u8>(&[10, 20, 2 * (3 * 7 + 20)])
    );
}
