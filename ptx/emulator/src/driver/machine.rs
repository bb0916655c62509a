//! The process's one machine: its settings and devices.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex};

use super::device::Device;
use super::handles;
use super::settings::Settings;
use crate::control::DeviceOptions;
use crate::error::{Result, Status};
use crate::lock;

/// Added devices are numbered from here, apart from those that `cuDeviceGetCount` counts.
const FIRST_PRIVATE_ORDINAL: usize = 1000;

pub(crate) struct Machine {
    pub settings: Settings,
    devices: Mutex<BTreeMap<usize, Arc<Device>>>,
    initialized: AtomicBool,
}

static MACHINE: LazyLock<Result<Machine>> = LazyLock::new(|| {
    let settings = Settings::from_environment().map_err(|cause| {
        crate::error::announce(&cause);
        Status::INVALID_VALUE.because(cause)
    })?;
    let devices = (settings.devices.iter().flatten().enumerate()).map(|(ordinal, &options)| {
        (
            ordinal,
            Arc::new(Device::new(ordinal, handles::fresh(), options, &settings)),
        )
    });
    Ok(Machine {
        devices: Mutex::new(devices.collect()),
        settings,
        initialized: AtomicBool::new(false),
    })
});

impl Machine {
    /// The machine, whether or not `cuInit` has been called.
    pub fn any() -> Result<&'static Self> {
        let machine = MACHINE.as_ref().map_err(Clone::clone)?;
        match machine.settings.devices {
            Some(_) => Ok(machine),
            None => Err(Status::STUB_LIBRARY.because("the CUDA driver is a stub library")),
        }
    }

    pub fn initialize() -> Result {
        let machine = Self::any()?;
        if machine.device_count() == 0 {
            return Err(Status::NO_DEVICE.because("no CUDA-capable device is detected"));
        }
        machine.initialized.store(true, SeqCst);
        Ok(())
    }

    pub fn get() -> Result<&'static Self> {
        let machine = Self::any()?;
        match machine.initialized.load(SeqCst) {
            true => Ok(machine),
            false => Err(Status::NOT_INITIALIZED.because("cuInit has not succeeded")),
        }
    }

    pub fn device_count(&self) -> usize {
        self.settings.devices.as_ref().map_or(0, Vec::len)
    }

    pub fn device(&self, ordinal: i32) -> Result<Arc<Device>> {
        let device = usize::try_from(ordinal)
            .ok()
            .and_then(|ordinal| lock(&self.devices).get(&ordinal).cloned());
        device.ok_or_else(|| {
            let count = self.device_count();
            Status::INVALID_DEVICE.because(format!(
                "invalid device ordinal {ordinal}: there are {count} devices"
            ))
        })
    }

    pub fn add_device(&self, options: DeviceOptions) -> usize {
        let mut devices = lock(&self.devices);
        let ordinal = FIRST_PRIVATE_ORDINAL + devices.len();
        let mut device = Device::new(ordinal, handles::fresh(), options, &self.settings);
        // A test that asks for its own device expects the faults.
        device.is_quiet = true;
        devices.insert(ordinal, Arc::new(device));
        ordinal
    }
}
