//! Work as a value: the primitives that every op is made of, and programs of them.
//!
//! Nothing here holds an array or knows of a back end.

mod primitive;
mod print;
mod program;
mod types;

pub use primitive::{Function, Pairing, Primitive, Real, Reducing, SharedRegion};
pub use program::{Operand, Program, Step, Value};
pub use types::Type;
