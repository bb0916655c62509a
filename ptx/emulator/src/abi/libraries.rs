//! Libraries, as owners of a module. Unlike the driver's, one serves only the context that loaded it.

use super::jit::JitOptions;
use super::kernels::load;
use super::{Out, Text, call, freeing_call};
use crate::driver::handles::{self, Object};
use crate::driver::machine::Machine;
use crate::driver::module::Module;
use crate::driver::objects::Context;
use crate::error::{Status, invalid};

const FIRST_VERSION: u32 = 12_000;

#[unsafe(no_mangle)]
extern "C" fn cuLibraryLoadData(
    library: Out<usize>,
    image: Text,
    options: *const u32,
    values: *mut usize,
    count: u32,
) -> Status {
    call(|| {
        if Machine::get()?.settings.driver_version < FIRST_VERSION {
            return Err(Status::NOT_SUPPORTED.because("libraries came with CUDA 12"));
        }
        // SAFETY: the driver's API asks for `count` options and values, and logs of the sizes given.
        let mut options = unsafe { JitOptions::new(count, options, values) }?;
        let outcome = library.fill(|| {
            let (context, module) = (Context::current()?, load(image.bytes()?)?);
            Ok(handles::insert(
                handles::fresh(),
                &context,
                Object::Library { module },
            ))
        });
        options.write_logs(outcome.as_ref().err().map_or("", |error| &error.cause));
        outcome
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuLibraryGetModule(module: Out<usize>, library: usize) -> Status {
    call(|| match handles::library(library)? {
        (owner, own) if owner.handle == Context::current()?.handle => module.set(own),
        _ => invalid("an emulated library serves only the context that loaded it"),
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuLibraryUnload(library: usize) -> Status {
    freeing_call(|| {
        let (_, module) = handles::library(library)?;
        handles::remove(library);
        Module::unload(module)
    })
}
