//! What a caller may pass as an array or a graph, and what it means.
//!
//! `Input` and `GraphInput` are what the caller describes. An op turns each into an `Operand`, an `IndexOperand` or a
//! `GraphOperand`, which has a name for errors and is known to be usable on the op's engine.

mod graph;
mod index;
mod input;
mod numbers;
mod operand;

pub(crate) use graph::GraphOperand;
pub use graph::{GraphInput, Nodes};
pub(crate) use index::IndexOperand;
pub use input::Input;
pub(crate) use operand::{Operand, share_dtype};
#[cfg(feature = "js")]
pub(crate) use {input::Bytes, numbers::Numbers};
