//! The linker, as far as compiling its input. It has no machine code to give.

use super::{Out, Text, call, freeing_call};
use crate::driver::handles::{self, Object};
use crate::driver::loader::program_for;
use crate::driver::objects::Context;
use crate::error::Status;

const PTX_INPUT: u32 = 1;

#[unsafe(no_mangle)]
extern "C" fn cuLinkCreate_v2(
    _count: u32,
    _options: usize,
    _values: usize,
    linker: Out<usize>,
) -> Status {
    call(|| {
        linker.fill(|| {
            Ok(handles::insert(
                handles::fresh(),
                &Context::current()?,
                Object::Linker,
            ))
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuLinkAddData_v2(linker: usize, kind: u32, data: Text) -> Status {
    call(|| match kind {
        PTX_INPUT => program_for(handles::linker(linker)?.device.specs, &data.name()?).map(drop),
        _ => Err(Status::INVALID_IMAGE.because("the emulator's linker takes only PTX")),
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuLinkDestroy(linker: usize) -> Status {
    freeing_call(|| handles::linker(linker).map(|_| handles::remove(linker)))
}
