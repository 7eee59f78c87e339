//! What JavaScript sees of the crate. `js/core` is its only user.
//!
//! A call goes from `core` to its row in `table`. The row's readers, in `call`, turn JavaScript's values into the typed
//! arguments of an `Engine` method, and `handles` wraps the result.

mod arrays;
mod call;
mod core;
mod cost;
mod device;
mod graphs;
mod handles;
mod options;
mod output;
mod owner;
mod reader;
mod table;
mod task;
mod value;
#[cfg(feature = "threads")]
mod workers;

use js_sys::Array;
use wasm_bindgen::prelude::*;

/// Ends the job, if any, that an exception has thrown this thread out of. See `js/core/stack.ts`.
#[wasm_bindgen]
pub fn settle() {
    crate::cpu::settle();
}

/// The names of the ops, by number.
#[wasm_bindgen]
pub fn op_names() -> Array {
    table::OPS.iter().map(|(name, _)| JsValue::from(*name)).collect()
}
