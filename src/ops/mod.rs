//! The public ops. Each is a method of `Engine` that checks its arguments, once for both back ends, and lowers to
//! kernels.
//!
//! An op checks every argument and every shape before it copies a value or allocates a buffer.

pub mod args;
pub mod by_type;
pub mod choices;
#[macro_use]
pub mod options;
pub mod relations;
pub mod results;

mod aggregate;
mod attend;
mod backward;
mod count;
mod dense;
mod edges;
mod gather;
mod handles;
mod hetero;
mod layouts;
mod nearest;
mod reduction;
mod scan;
mod scatter;
mod segment;
mod softmax;
mod sort;
