//! The one error type, which JavaScript sees as `StrewError`.

use std::fmt;

named! {
    pub enum Code {
        IndexOutOfRange = "INDEX_OUT_OF_RANGE",
        BadOffsets = "BAD_OFFSETS",
        ShapeMismatch = "SHAPE_MISMATCH",
        UnsupportedDtype = "UNSUPPORTED_DTYPE",
        BadArgument = "BAD_ARGUMENT",
        TooLarge = "TOO_LARGE",
        OutOfMemory = "OUT_OF_MEMORY",
        Disposed = "DISPOSED",
        BackendUnavailable = "BACKEND_UNAVAILABLE",
        DeviceLost = "DEVICE_LOST",
    }
}

/// Boxed, so that a `Result` is no wider than its value.
#[derive(Clone, Debug, PartialEq)]
pub struct Error(Box<(Code, String)>);

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    #[inline(never)]
    pub fn new(code: Code, message: fmt::Arguments) -> Self {
        Self(Box::new((code, fmt::format(message))))
    }

    pub fn code(&self) -> Code {
        self.0.0
    }

    pub fn message(&self) -> &str {
        &self.0.1
    }

    /// Puts the name of the op in front of the message.
    pub fn within(self, op: &str) -> Self {
        Self::new(self.code(), format_args!("{op}: {}", self.message()))
    }
}

/// `error!(BadArgument, "size is {size}")`
#[macro_export]
macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        $crate::error::Error::new($crate::error::Code::$code, format_args!($($message)+))
    };
}

/// Returns the error unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error!($($error)+));
        }
    };
}
