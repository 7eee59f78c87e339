//! The public ops. Each is a method of `Engine` that checks its arguments, once for both back ends, and composes
//! primitives.
//!
//! An op checks every argument and every shape before it copies a value or allocates a buffer.

#[macro_use]
mod table;

pub mod args;
pub mod broadcast;
pub mod by_type;
pub mod choices;
pub mod dense;
pub mod grad;
pub mod options;
pub mod relations;
pub mod results;

mod aggregate;
mod along;
mod attend;
mod backward;
mod count;
mod edges;
mod einsum;
mod farthest;
mod formulas;
mod gather;
mod handles;
mod hetero;
mod layouts;
mod makers;
mod methods;
mod missing;
mod moves;
mod nearest;
mod reduction;
mod scan;
mod scatter;
mod search;
mod segment;
mod softmax;
mod sort;
mod totals;
mod vectors;
