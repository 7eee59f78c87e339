//! What JavaScript sees of the crate. `js/core` is its only user.
//!
//! A call goes from `core` to its entry in `calls`. The entry's readers, in `call`, turn JavaScript's values into the typed
//! arguments of an `Engine` method, and `handles` wraps the result.
//!
//! A .wasm file holds one back end: `device` makes engines on WebGPU, and `cpu` makes the others. Nothing else names a
//! back end's constructor, so the linker leaves the other one out.

mod arrays;
mod call;
mod calls;
mod core;
#[cfg(not(feature = "gpu"))]
mod cost;
#[cfg(not(feature = "gpu"))]
mod cpu;
#[cfg(feature = "gpu")]
mod device;
mod expect;
mod grad;
mod graphs;
mod handles;
mod hints;
mod names;
mod options;
mod output;
mod owner;
mod panic;
mod read;
mod task;
mod value;
#[cfg(feature = "threads")]
mod workers;

use wasm_bindgen::prelude::*;

/// Ends the job, if any, that an exception has thrown this thread out of. See `js/core/stack.ts`.
#[wasm_bindgen]
pub fn settle() {
    crate::cpu::settle();
}
