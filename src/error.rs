//! The one error type, which JavaScript sees as `StrewError`.

use std::fmt;
use strum::{Display, IntoStaticStr, VariantArray, VariantNames};

/// What kind of thing went wrong. It is displayed as JavaScript spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray, VariantNames)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum Code {
    /// An entry of an index, or an end of an edge, names no element.
    IndexOutOfRange,
    /// Offsets do not run from 0 to the length without falling.
    BadOffsets,
    /// A rank or a length does not fit the other arguments.
    ShapeMismatch,
    /// The op or the back end does not take a dtype, or the dtypes of one call differ.
    UnsupportedDtype,
    /// Anything else that is wrong with a call, such as an option that has no meaning in it.
    BadArgument,
    /// An integer total does not fit its dtype, an integer divisor is 0, or a training step is not finite.
    Arithmetic,
    /// An array would be larger than one buffer may be, or have too many elements or axes.
    TooLarge,
    /// There is no room now. Freeing tensors may make some.
    OutOfMemory,
    /// A JavaScript handle was used after `dispose`. Rust's handles cannot be.
    Disposed,
    /// The back end that was asked for cannot run here.
    BackendUnavailable,
    /// The GPU device has gone, and its tensors with it.
    DeviceLost,
}

spelled!(Code);

/// Why a call failed. Nothing has changed, and the engine is still usable.
///
/// ```
/// let error = strew::Engine::cpu().gather(&[1f32, 2.], &[0, 5], Default::default()).unwrap_err();
/// assert_eq!(error.code(), strew::ErrorCode::IndexOutOfRange);
/// assert_eq!(error.message(), "gather: index[1] is 5, outside [0, 2)");
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
// Boxed, so that a `Result` is no wider than its value.
pub struct Error(Box<(Code, String)>);

/// The result of a call that may fail.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    #[inline(never)]
    pub(crate) fn new(code: Code, message: fmt::Arguments) -> Self {
        Self(Box::new((code, fmt::format(message))))
    }

    /// The kind of failure, for programs to act on.
    pub fn code(&self) -> Code {
        self.0.0
    }

    /// Names the op, the argument, and the position and value at fault. The wording may change between releases.
    pub fn message(&self) -> &str {
        &self.0.1
    }

    /// Puts the name of the op in front of the message, unless it is there already.
    pub(crate) fn within(self, op: &str) -> Self {
        if self.message().strip_prefix(op).is_some_and(|rest| rest.starts_with(':')) {
            return self;
        }
        Self::new(self.code(), format_args!("{op}: {}", self.message()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.message())
    }
}

/// This is what `unwrap` shows, so the message is not escaped.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}: {}", self.code(), self.message())
    }
}

impl std::error::Error for Error {}

/// `error!(BadArgument, "size is {size}")`
macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        $crate::error::Error::new($crate::error::Code::$code, format_args!($($message)+))
    };
}

/// Returns the error unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error!($($error)+));
        }
    };
}

pub(crate) use {ensure, error};
