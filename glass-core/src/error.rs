//! The one error type.

use std::fmt::{self, Write};
use std::num::NonZeroU32;

/// The result of anything in GLASS-rs that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. The text names the operand and the numbers.
///
/// The call's outputs are as they were, unless the driver failed.
///
/// ```
/// use glass_core::{Error, Layout, MatRef};
///
/// let error = MatRef::new(&[0.0f32; 5], Layout::col_major(2, 3)).unwrap_err();
/// assert!(matches!(error, Error::OutOfBounds(_)));
/// assert_eq!(error.to_string(), "a 2x3 matrix with ld 2 needs 6 elements but its memory has 5");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// Lengths, shapes or counts disagree, or a layout or an argument makes no sense.
    Shape(Message),
    /// A view, a range or an index reaches past its memory.
    OutOfBounds(Message),
    /// Two elements of an output are the same memory.
    Overlap(Message),
    /// A size is too large to count.
    Overflow(Message),
    /// An operand is not in the memory of the stream's device.
    WrongDevice(Message),
    /// An allocation was refused: a buffer, working memory, or a table that grows with the input. The
    /// library's small records of a fixed size use the standard containers, which abort instead.
    ///
    /// For host memory, success promises less. Where the system overcommits, as Linux does by default,
    /// or under a cgroup's memory limit, an allocation can succeed and the process be killed when it
    /// first writes the pages. On Linux, one request over 1 GiB that exceeds RAM and swap is always refused.
    OutOfMemory(Message),
    /// The GPU that was asked for cannot be used: no driver, an old one, or no such device.
    Unavailable(Message),
    /// An environment variable or a tuning table is wrong.
    Config(Message),
    /// A CUDA driver call failed, or a kernel queued earlier faulted. See [`driver_code`](Self::driver_code).
    Driver(Message),
}

/// The text of an [`Error`], for people to read. Its wording may change between releases.
#[derive(Clone, PartialEq, Eq)]
pub struct Message {
    text: Box<str>,
    driver_code: Option<NonZeroU32>,
}

impl Message {
    /// Formats `text` with a fallible allocation, since the error may be `OutOfMemory`. The message
    /// is empty if that fails.
    fn new(text: fmt::Arguments<'_>) -> Self {
        struct Length(usize);

        impl Write for Length {
            fn write_str(&mut self, piece: &str) -> fmt::Result {
                self.0 += piece.len();
                Ok(())
            }
        }

        let (mut length, mut message) = (Length(0), String::new());
        if length.write_fmt(text).is_ok() && message.try_reserve_exact(length.0).is_ok() {
            _ = message.write_fmt(text);
        }
        Self {
            text: message.into(),
            driver_code: None,
        }
    }

    fn text(&self) -> &str {
        match &*self.text {
            "" => "out of memory, with none left to describe the error",
            text => text,
        }
    }
}

impl Error {
    /// Builds an error out of line, so that the checks on a hot path stay a compare and a branch.
    #[doc(hidden)]
    #[cold]
    #[inline(never)]
    pub fn new(kind: fn(Message) -> Self, text: fmt::Arguments<'_>) -> Self {
        kind(Message::new(text))
    }

    /// An error for a driver call that returned `code`.
    #[cold]
    pub(crate) fn from_driver(
        kind: fn(Message) -> Self,
        code: u32,
        text: fmt::Arguments<'_>,
    ) -> Self {
        kind(Message {
            driver_code: NonZeroU32::new(code),
            ..Message::new(text)
        })
    }

    /// The `CUresult` of the CUDA driver call that failed, such as 700 for
    /// `CUDA_ERROR_ILLEGAL_ADDRESS`. It is `None` if the library itself refused the call.
    ///
    /// ```
    /// match glass_core::Device::cuda(0) {
    ///     Ok(gpu) => println!("{gpu}"),
    ///     Err(error) if error.driver_code() == Some(803) => println!("reboot after the driver update"),
    ///     Err(error) => println!("{error}"),
    /// }
    /// ```
    #[doc(alias("CUresult", "cudaError_t"))]
    pub fn driver_code(&self) -> Option<u32> {
        self.message().driver_code.map(NonZeroU32::get)
    }

    fn message(&self) -> &Message {
        let (Self::Shape(message)
        | Self::OutOfBounds(message)
        | Self::Overlap(message)
        | Self::Overflow(message)
        | Self::WrongDevice(message)
        | Self::OutOfMemory(message)
        | Self::Unavailable(message)
        | Self::Config(message)
        | Self::Driver(message)) = self;
        message
    }
}

/// `error!(Shape, "gemm: a is {}x{}", m, k)` is an [`Error`] of that kind.
#[doc(hidden)]
#[macro_export]
macro_rules! error {
    ($kind:ident, $($text:tt)+) => {
        $crate::Error::new($crate::Error::$kind, format_args!($($text)+))
    };
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.message(), f)
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.text())
    }
}

impl fmt::Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.text(), f)
    }
}
