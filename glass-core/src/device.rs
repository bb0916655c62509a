//! Choosing where to compute.

use std::fmt;

use crate::cpu::simd::InstructionSet;
use crate::cuda::{Context, OpenGpu};
use crate::environment::setting;
use crate::occupancy::Limits;
use crate::tuning::Tuning;
use crate::{Error, Result, error};

/// The CPU, or one NVIDIA GPU. Cloning is cheap, and two devices for one GPU share its buffers.
///
/// ```
/// let device = glass_core::Device::best()?;
/// println!("computing on {device}");
/// if let Some(reason) = device.fallback_reason() {
///     println!("no GPU: {reason}");
/// }
/// # Ok::<(), glass_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Device {
    pub(crate) kind: Kind,
    pub(crate) tuning: Tuning,
    fallback_reason: Option<Error>,
}

#[derive(Clone)]
pub(crate) enum Kind {
    /// [`Device::cpu`] cannot fail, so the error for a bad `GLASS_SIMD` is kept until a stream is
    /// made.
    Cpu(Result<InstructionSet>),
    Cuda(OpenGpu),
}

impl Device {
    /// The first usable GPU, or else the CPU, with a [`fallback_reason`](Self::fallback_reason).
    ///
    /// `GLASS_DEVICE=cpu` or `GLASS_DEVICE=cuda:N` overrides the choice.
    ///
    /// # Errors
    /// [`Config`](Error::Config) if `GLASS_DEVICE`, `GLASS_SIMD` or `GLASS_PTX` has an unknown
    /// value, or `GLASS_TUNING` names a table that the GPU cannot [load](Self::load_tuning);
    /// [`Unavailable`](Error::Unavailable) if `GLASS_DEVICE` names a GPU that cannot be used.
    pub fn best() -> Result<Self> {
        let cpu = Self::of(Kind::Cpu(Ok(InstructionSet::from_environment()?)));
        let Some(choice) = setting("GLASS_DEVICE") else {
            return match Context::first_usable() {
                Ok(gpu) => Self::on_gpu(gpu),
                Err(reason) => Ok(Self {
                    fallback_reason: Some(reason),
                    ..cpu
                }),
            };
        };
        match choice.to_ascii_lowercase().as_str() {
            "cpu" => Ok(cpu),
            other => match other.strip_prefix("cuda:").map(str::parse) {
                Some(Ok(ordinal)) => Self::cuda(ordinal),
                _ => Err(error!(
                    Config,
                    "GLASS_DEVICE is `{choice}`, which is not `cpu` or `cuda:N`"
                )),
            },
        }
    }

    /// The CPU, with the widest instruction set that it has.
    ///
    /// `GLASS_SIMD` (`scalar`, `avx2`, `avx512` or `neon`) forces another, which changes no result.
    /// One that is unknown, or that this CPU lacks, is an error from [`stream`](Self::stream).
    pub fn cpu() -> Self {
        Self::of(Kind::Cpu(InstructionSet::from_environment()))
    }

    /// The NVIDIA GPU with this ordinal, through its primary context.
    ///
    /// It runs the newest build of each kernel that it can. `GLASS_PTX=sm_60` or `sm_80` holds it to
    /// those of an older architecture, which changes no result.
    ///
    /// # Errors
    /// [`Unavailable`](Error::Unavailable) if the `cuda` feature is off, the driver is missing,
    /// older than 520 or unable to compile PTX, there is no such GPU, or its compute capability is
    /// below 6.0;
    /// [`Config`](Error::Config) for a bad `GLASS_PTX`, or if `GLASS_TUNING` names a table that it
    /// cannot [load](Self::load_tuning).
    pub fn cuda(ordinal: usize) -> Result<Self> {
        Self::on_gpu(Context::open(ordinal)?)
    }

    /// Whether this is a GPU.
    pub fn is_cuda(&self) -> bool {
        matches!(self.kind, Kind::Cuda(_))
    }

    /// This GPU's limits, for the [`occupancy`](crate::occupancy) calculator.
    ///
    /// # Errors
    /// [`WrongDevice`](Error::WrongDevice) on the CPU; [`Driver`](Error::Driver).
    pub fn limits(&self) -> Result<Limits> {
        match &self.kind {
            Kind::Cuda(OpenGpu { context, .. }) => context.limits(),
            Kind::Cpu(_) => Err(error!(WrongDevice, "limits: the device is the CPU")),
        }
    }

    /// Why [`best`](Self::best) settled for the CPU, if it did.
    pub fn fallback_reason(&self) -> Option<&Error> {
        self.fallback_reason.as_ref()
    }

    /// The CPU with a given instruction set, whatever the environment says.
    #[doc(hidden)]
    pub fn cpu_at(instruction_set: InstructionSet) -> Self {
        Self::of(Kind::Cpu(Ok(instruction_set)))
    }

    /// The same device, as if `GLASS_PTX` named this architecture.
    #[doc(hidden)]
    #[must_use]
    pub fn with_ptx(mut self, target: u32) -> Self {
        if let Kind::Cuda(gpu) = &mut self.kind {
            gpu.limit_target(target);
        }
        self
    }

    /// The same device, as if a block could have no more shared memory than this, so that tests
    /// reach the solvers for large matrices with small ones.
    #[doc(hidden)]
    #[must_use]
    pub fn with_shared_limit(mut self, bytes: u32) -> Self {
        if let Kind::Cuda(gpu) = &mut self.kind {
            gpu.shared_limit = gpu.shared_limit.min(bytes);
        }
        self
    }

    /// Applies `GLASS_PTX` and `GLASS_TUNING`. Every constructor of a GPU device calls this.
    pub(crate) fn on_gpu(mut gpu: OpenGpu) -> Result<Self> {
        if let Some(name) = setting("GLASS_PTX") {
            gpu.limit_target(ptx_target(&name)?);
        }
        let device = Self::of(Kind::Cuda(gpu));
        device.load_tuning_from_environment()?;
        Ok(device)
    }

    fn of(kind: Kind) -> Self {
        Self {
            tuning: Tuning::new(matches!(kind, Kind::Cuda(_))),
            kind,
            fallback_reason: None,
        }
    }
}

/// The number in a name such as `sm_80`.
fn ptx_target(name: &str) -> Result<u32> {
    let lower = name.to_ascii_lowercase();
    let number = lower.strip_prefix("sm_").and_then(|text| text.parse().ok());
    number.filter(|&target| target >= 60).ok_or_else(|| {
        error!(
            Config,
            "GLASS_PTX is `{name}`, which is not `sm_60` or a later architecture"
        )
    })
}

/// `cpu (avx2)` or `cuda:0 (NVIDIA GeForce RTX 3090)`.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Unpadded, it needs no memory, so an error can name the device when there is none.
        let mut name = |text: fmt::Arguments<'_>| match f.width().or(f.precision()) {
            Some(_) => f.pad(&text.to_string()),
            None => f.write_fmt(text),
        };
        match &self.kind {
            Kind::Cpu(Ok(instruction_set)) => {
                name(format_args!("cpu ({})", instruction_set.name()))
            }
            Kind::Cpu(Err(_)) => name(format_args!("cpu")),
            Kind::Cuda(OpenGpu { context, .. }) => name(format_args!(
                "cuda:{} ({})",
                context.context_id().ordinal,
                context.name
            )),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({self})")
    }
}
