//! The rules for arguments: what a caller may pass, and what it means.

mod graph;
mod index;
mod input;
mod numbers;
mod options;
mod value;

pub use graph::GraphInput;
pub use index::Index;
pub use input::{Input, share_dtype};
pub use options::Options;
pub use value::{Bytes, Container, TypedArray, Value};
