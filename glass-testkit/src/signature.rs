//! Holding a kernel's typed descriptor to its PTX.

use glass_core::backend::{Args, Kernel, ParamType};

/// Fails unless the kernel's module declares it, with the parameters `A`.
#[track_caller]
pub fn assert_signature<A: Args>(kernel: &Kernel<A>) {
    let all = glass_emulator::signatures(kernel.module.ptx).unwrap();
    let Some(signature) = all.iter().find(|signature| signature.name == kernel.name) else {
        panic!("{} has no kernel {}", kernel.module.name, kernel.name);
    };
    let declared = signature.parameters.iter().map(|parameter| {
        let (size, align) = (parameter.size, parameter.align);
        match parameter.ty.as_str() {
            "u32" => ParamType::U32,
            "u64" => ParamType::U64,
            "f32" => ParamType::F32,
            "f64" => ParamType::F64,
            _ => ParamType::Bytes { size, align },
        }
    });
    assert_eq!(declared.collect::<Vec<_>>(), A::TYPES, "{}", kernel.name);
}
