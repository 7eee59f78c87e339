//! What differs between the npm package and every other user of the driver. Both files define the same names.

#[cfg(feature = "js")]
mod js;
#[cfg(not(feature = "js"))]
mod portable;

#[cfg(feature = "js")]
pub use js::*;
#[cfg(not(feature = "js"))]
pub use portable::*;

/// What error scopes caught, once the device has answered: a message, and whether it is an out-of-memory error.
pub type Caught = std::pin::Pin<Box<dyn Future<Output = Option<(String, bool)>>>>;
