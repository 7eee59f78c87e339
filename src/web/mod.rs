//! What JavaScript sees of the crate. `js/core` is its only user.

mod core;
mod handles;
mod owner;
mod values;
#[cfg(feature = "threads")]
mod workers;

use js_sys::Array;
use wasm_bindgen::prelude::*;

/// The names of the ops, by number.
#[wasm_bindgen]
pub fn op_names() -> Array {
    crate::ops::OPS.iter().map(|(name, _)| JsValue::from(*name)).collect()
}
