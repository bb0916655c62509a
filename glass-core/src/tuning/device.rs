//! Giving a device its table.

use std::env;
use std::path::Path;

use super::{Table, Tuning, file};
use crate::cuda::OpenGpu;
use crate::device::Kind;
use crate::{Device, Result};

const VARIABLE: &str = "GLASS_TUNING";

impl Device {
    /// Chooses this GPU's kernels by a table that `glass-bench tune` wrote, in place of any earlier
    /// table. It holds for the device's clones and streams too, and changes no result's bits.
    /// Setting `GLASS_TUNING` to the path does the same for every GPU that is opened.
    ///
    /// ```no_run
    /// let device = glass_core::Device::cuda(0)?;
    /// device.load_tuning("glass-tuning.txt")?;
    /// # Ok::<(), glass_core::Error>(())
    /// ```
    ///
    /// A table is text, in which blank lines and anything after a `#` are ignored:
    ///
    /// ```text
    /// glass-tuning 1
    /// device NVIDIA GeForce RTX 3090 (sm_86, 82 SMs)
    /// kernel 128x128
    /// kernel small side threads kilobytes
    /// # operation type m n k count kernel settings
    /// gemm f32 1024 1024 1024 1 128x128
    /// shared f64 6 6 6 4096 small 3 64 16
    /// end
    /// ```
    ///
    /// A `kernel` line declares a kernel and the names of its settings. The operations are `gemm`
    /// and three kinds of batch: `strided`, `shared` (one A) and `list` (pointer arrays). A `gemm`
    /// takes the nearest line whose m, n and k are each within a factor of 2 of its own (a row-major
    /// C swaps m and n), and a batch takes the line of its shape with the nearest count. Lines that
    /// ask for a kernel or a setting that this release lacks are passed over, and where no line
    /// applies the built-in choice does.
    ///
    /// # Errors
    /// [`Config`](crate::Error::Config) if the file cannot be read or, naming the line, if it is
    /// damaged, has a newer format version, or is for another device. No table is for the CPU. The
    /// device then keeps the table that it had, as it does after [`OutOfMemory`](crate::Error::OutOfMemory).
    pub fn load_tuning(&self, path: impl AsRef<Path>) -> Result<()> {
        self.load_tuning_as("load_tuning", path.as_ref())
    }

    /// A table for this device, with no choices yet.
    #[doc(hidden)]
    pub fn empty_tuning(&self) -> Result<Table> {
        Ok(Table {
            device: self.model()?,
            entries: Vec::new(),
        })
    }

    /// The same device, with an empty table that its earlier clones do not share.
    #[doc(hidden)]
    #[must_use]
    pub fn with_own_tuning(mut self) -> Self {
        self.tuning = Tuning::new(self.is_cuda());
        self
    }

    /// As [`load_tuning`](Self::load_tuning), with no file.
    #[doc(hidden)]
    pub fn set_tuning(&self, table: Table) {
        self.tuning.set(table);
    }

    pub(crate) fn load_tuning_from_environment(&self) -> Result<()> {
        match env::var_os(VARIABLE).filter(|path| !path.is_empty()) {
            Some(path) => self.load_tuning_as(VARIABLE, path.as_ref()),
            None => Ok(()),
        }
    }

    fn load_tuning_as(&self, source: &str, path: &Path) -> Result<()> {
        self.set_tuning(file::read(source, path, &self.model()?)?);
        Ok(())
    }

    /// A table's key. The SM count tells apart GPUs, and partitions of one, that share a name.
    fn model(&self) -> Result<String> {
        let Kind::Cuda(OpenGpu { context, .. }) = &self.kind else {
            return Ok("the CPU".to_owned());
        };
        let limits = context.limits()?;
        let ((major, minor), sms) = (limits.compute_capability, limits.sm_count);
        Ok(format!("{} (sm_{major}{minor}, {sms} SMs)", context.name))
    }
}
