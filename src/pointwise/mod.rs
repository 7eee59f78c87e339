//! Functions that are applied to each element by itself. `table.rs` has a row for each; the rest turns rows into code.

mod kernel;
#[macro_use]
mod row;
mod table;

pub use kernel::Kernel;
pub(crate) use kernel::{Input, Same, kernel};
pub use row::Formula;
use row::Row;
pub use table::{Activation, Binary, Helper, Unary};
