//! A list of kernel launches, with copies of their arguments.

use std::ffi::c_void;
use std::{ptr, slice};

use super::api::Handle;
use super::kernel::{Kernel, Launch, MOST_PARAMS};
use super::stream::StreamRef;
use crate::Result;
use crate::heap::{reserve, try_collect};

/// One launch, without its arguments.
#[derive(Clone, Copy)]
pub struct Command {
    pub kernel: &'static Kernel,
    pub function: Handle,
    /// The function's [serial number](super::Function::serial).
    pub serial: u64,
    pub shape: Launch,
}

impl Command {
    fn sizes(&self) -> impl Iterator<Item = usize> {
        self.kernel.params.iter().map(|param| param.size())
    }

    /// The address of each argument among the command's bytes. The driver only reads them.
    pub fn addresses(&self, mut arguments: &[u8]) -> [*mut c_void; MOST_PARAMS] {
        let mut addresses = [ptr::null_mut(); MOST_PARAMS];
        for (address, size) in addresses.iter_mut().zip(self.sizes()) {
            *address = arguments.as_ptr().cast_mut().cast();
            arguments = &arguments[size..];
        }
        addresses
    }
}

#[derive(Default)]
pub struct Commands {
    launches: Vec<Command>,
    /// The bytes of each launch's arguments, concatenated.
    arguments: Vec<u8>,
}

impl Commands {
    pub fn len(&self) -> usize {
        self.launches.len()
    }

    pub fn clear(&mut self) {
        self.launches.clear();
        self.arguments.clear();
    }

    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self {
            launches: try_collect(self.launches.iter().copied().map(Ok))?,
            arguments: try_collect(self.arguments.iter().copied().map(Ok))?,
        })
    }

    /// A failure leaves the list as it was.
    ///
    /// # Safety
    /// `addresses` point to a value of each of the kernel's parameters, with no uninitialised byte.
    pub unsafe fn push(&mut self, command: Command, addresses: &[*mut c_void]) -> Result<()> {
        reserve(&mut self.launches, 1)?;
        reserve(&mut self.arguments, command.sizes().sum())?;
        self.launches.push(command);
        for (size, &address) in command.sizes().zip(addresses) {
            // SAFETY: the address is of a value of this size, all of whose bytes are initialised.
            let bytes = unsafe { slice::from_raw_parts(address.cast(), size) };
            self.arguments.extend_from_slice(bytes);
        }
        Ok(())
    }

    /// Each command with its arguments.
    pub fn iter(&self) -> impl Iterator<Item = (&Command, &[u8])> {
        self.launches
            .iter()
            .scan(&self.arguments[..], |rest, command| {
                Some((command, rest.split_off(..command.sizes().sum())?))
            })
    }

    pub fn has_the_kernels_of(&self, other: &Self) -> bool {
        let mut pairs = self.launches.iter().zip(&other.launches);
        self.len() == other.len()
            && pairs.all(|(a, b)| (a.function, a.serial) == (b.function, b.serial))
    }

    pub fn equals(&self, other: &Self) -> bool {
        let mut pairs = self.launches.iter().zip(&other.launches);
        self.arguments == other.arguments
            && self.has_the_kernels_of(other)
            && pairs.all(|(a, b)| a.shape == b.shape)
    }

    /// Takes the shapes and arguments of a list with the same kernels, without allocating.
    pub fn copy_from(&mut self, other: &Self) {
        self.launches.clone_from(&other.launches);
        self.arguments.clone_from(&other.arguments);
    }

    /// # Safety
    /// As [`StreamRef::launch`], for every command.
    pub unsafe fn launch_each(&self, stream: StreamRef<'_>) -> Result<()> {
        self.iter().try_for_each(|(command, arguments)| {
            let Command {
                kernel,
                function,
                shape,
                ..
            } = *command;
            // SAFETY: the caller's promise.
            unsafe {
                stream.launch(
                    kernel.symbol,
                    function,
                    shape,
                    &mut command.addresses(arguments),
                )
            }
        })
    }
}
