//! What JavaScript needs to run the pool's workers. See `js/core/workers.ts` and `js/core/worker.ts`.

use crate::cpu::{Worker, new_worker};
use wasm_bindgen::prelude::*;

/// The address of a new worker's record, which is also the top of its stack. 0 if there is no memory for one.
#[wasm_bindgen]
pub fn enlist_worker() -> usize {
    new_worker().map_or(0, |worker| std::ptr::from_ref(worker) as usize)
}

/// A worker's whole life. It calls no JavaScript, so a worker needs none of the bindings.
///
/// Only a panic uses thread-locals here. A worker's are at address 0: zeros, at the far end of the caller's 1 MB stack.
///
/// # Safety
/// `worker` is from `enlist_worker`, only this thread serves it, and this thread's stack pointer has been set to it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn strew_work(worker: *const Worker) {
    // SAFETY: the caller's promise.
    unsafe { &*worker }.serve();
}
