//! Loading and unloading modules.

use std::collections::VecDeque;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex};

use super::handles::{self, Object};
use super::machine::Machine;
use super::module::{Function, Module};
use super::objects::Context;
use crate::error::{Result, Status};
use crate::memory::{Origin, Snapshot};
use crate::profile::{DEFAULT_SHARED_PER_BLOCK, Specs};
use crate::program::Program;
use crate::syntax::PtxError;
use crate::{decode, lock};

/// Tests make many contexts, which all load the same few modules.
const PROGRAMS_KEPT: usize = 64;

fn decoded(text: &str) -> std::result::Result<Arc<Program>, PtxError> {
    static RECENT: Mutex<VecDeque<(String, Arc<Program>)>> = Mutex::new(VecDeque::new());
    if let Some((_, program)) = lock(&RECENT).iter().find(|(known, _)| known == text) {
        return Ok(Arc::clone(program));
    }
    let program = Arc::new(decode::program(text)?);
    let mut recent = lock(&RECENT);
    recent.truncate(PROGRAMS_KEPT - 1);
    recent.push_front((text.to_owned(), Arc::clone(&program)));
    Ok(program)
}

pub(crate) fn program_for(specs: &Specs, text: &str) -> Result<Arc<Program>> {
    if let Some(status) = Machine::get()?.settings.compiler_failure {
        return Err(status.because("the driver's PTX compiler is missing or disabled"));
    }
    let refuse = |status: Status, error: PtxError| status.because(error.to_string());
    let program = decoded(text).map_err(|error| refuse(Status::INVALID_PTX, error))?;
    let header = program.header;
    let newest = Machine::get()?.settings.newest_ptx();
    if header.version > newest {
        let ((major, minor), (newest_major, newest_minor)) = (header.version, newest);
        let cause = format!(
            "the module is PTX {major}.{minor}, but this driver loads up to {newest_major}.{newest_minor}"
        );
        return Err(refuse(
            Status::UNSUPPORTED_PTX_VERSION,
            PtxError::new(header.version_line, cause),
        ));
    }
    if header.target > specs.architecture() {
        let cause = format!(
            "the module is for sm_{}, but the device is sm_{}",
            header.target,
            specs.architecture()
        );
        return Err(refuse(
            Status::INVALID_PTX,
            PtxError::new(header.target_line, cause),
        ));
    }
    Ok(program)
}

fn place_globals(context: &Arc<Context>, program: &Program) -> Result<Arc<[u64]>> {
    let mut addresses = Vec::new();
    for global in &program.globals {
        match context.allocate(global.size, Origin::Module) {
            Ok(address) => addresses.push(address),
            Err(error) => {
                addresses
                    .iter()
                    .for_each(|&base| context.free_now(&mut context.state(), base));
                return Err(error);
            }
        }
    }
    let mut state = context.healthy()?;
    for (global, &address) in program.globals.iter().zip(&addresses) {
        let mut initial = Snapshot::of(&global.initial);
        for &(offset, target) in &global.pointers {
            if let Some(word) = initial.bytes[offset..].first_chunk_mut() {
                *word = u64::from_le_bytes(*word)
                    .wrapping_add(addresses[target])
                    .to_le_bytes();
            }
        }
        let (allocation, whole) =
            state.resolve(Status::UNKNOWN, "a module's variable", address, global.size)?;
        allocation.storage.fill(whole, &[0]);
        allocation.storage.restore(0, &initial);
    }
    Ok(addresses.into())
}

impl Module {
    pub fn load(text: &str) -> Result<usize> {
        let context = Context::current()?;
        context.check()?;
        let specs = context.device.specs;
        let program =
            program_for(specs, text).inspect_err(|error| context.device.announce(error))?;
        let globals = place_globals(&context, &program)?;
        let functions = program.kernels.iter().enumerate().map(|(index, kernel)| {
            let function = Function {
                program: Arc::clone(&program),
                index,
                globals: Arc::clone(&globals),
                specs,
                max_dynamic_shared: AtomicU32::new(
                    DEFAULT_SHARED_PER_BLOCK - kernel.shared.size() as u32,
                ),
                carveout: AtomicU32::new(u32::MAX),
            };
            handles::insert(
                handles::fresh(),
                &context,
                Object::Function(Arc::new(function)),
            )
        });
        let functions = functions.collect();
        let module = Self {
            program,
            globals,
            functions,
        };
        Ok(handles::insert(
            handles::fresh(),
            &context,
            Object::Module(Arc::new(module)),
        ))
    }

    pub fn unload(handle: usize) -> Result {
        let (context, module) = handles::module(handle)?;
        module
            .functions
            .iter()
            .chain([&handle])
            .for_each(|&handle| handles::remove(handle));
        // Queued launches keep their code alive, but not the module's variables.
        let outcome = if module.globals.is_empty() {
            context.check()
        } else {
            context.synchronize()
        };
        module
            .globals
            .iter()
            .for_each(|&base| context.free_now(&mut context.state(), base));
        outcome
    }
}
