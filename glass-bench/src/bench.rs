//! The device that a command runs on.

use anyhow::Result;
use glass_core::backend::Backend;
use glass_core::{Device, Stream};

/// A device and a stream on it.
pub struct Bench {
    /// What is being measured.
    pub device: Device,
    /// Where its work goes.
    pub stream: Stream,
}

impl Bench {
    /// Opens a stream on `device`.
    pub fn on(device: Device) -> Result<Self> {
        Ok(Self {
            stream: device.stream()?,
            device,
        })
    }

    /// Whether it is a CUDA device, real or emulated.
    pub fn is_gpu(&self) -> bool {
        self.device.is_cuda()
    }

    /// The memory of its GPU that nothing holds.
    pub(crate) fn free_gpu_bytes(&self) -> Result<usize> {
        Ok(self.stream.as_cudarc()?.context().mem_get_info()?.0)
    }

    /// Whether it is the emulator, however that came to be loaded.
    pub fn is_emulated(&self) -> bool {
        is_emulated(&self.stream)
    }
}

pub(crate) fn is_emulated(stream: &Stream) -> bool {
    matches!(stream.backend(), Backend::Cuda(gpu) if gpu.name().to_lowercase().contains("emulat"))
}
