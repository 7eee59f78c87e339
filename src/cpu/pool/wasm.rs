//! Workers as JavaScript workers that share the module's memory. `js/core/workers.ts` starts them.
#![cfg_attr(not(feature = "threads"), allow(dead_code))]

use super::Worker;
use crate::block::Blank;
use std::sync::atomic::AtomicU32;

/// A task keeps at most 24 kB of scratch space on the stack, and none recurses deeply.
const STACK_BYTES: usize = 128 << 10;

/// Enlists a worker, for JavaScript to run. Its stack lies just below it, so that it need not allocate one.
pub fn new_worker() -> Option<&'static Worker> {
    let block = Blank::new(STACK_BYTES + size_of::<Worker>(), 1).ok()?;
    // SAFETY: the block has room for a worker there, is aligned to a cache line, and is never freed.
    let worker = unsafe {
        let place = std::mem::ManuallyDrop::new(block).slots::<u8>().as_mut_ptr().add(STACK_BYTES).cast::<Worker>();
        place.write(Worker::new());
        &*place
    };
    worker.enlist();
    Some(worker)
}

/// Only JavaScript can start a worker.
pub fn ensure_workers(_count: usize) {}

/// Puts a worker to sleep and wakes it.
#[derive(Default)]
pub struct Bell;

#[cfg_attr(not(all(feature = "threads", target_feature = "atomics")), allow(unused_variables))]
impl Bell {
    /// Sleeps if `state` is still `idle`.
    pub fn wait(&self, state: &AtomicU32, idle: u32) {
        #[cfg(all(feature = "threads", target_feature = "atomics"))]
        // SAFETY: the pointer is to a live, aligned word.
        unsafe {
            std::arch::wasm32::memory_atomic_wait32(state.as_ptr().cast(), idle as i32, -1);
        }
    }

    pub fn ring(&self, state: &AtomicU32) {
        #[cfg(all(feature = "threads", target_feature = "atomics"))]
        // SAFETY: as above.
        unsafe {
            std::arch::wasm32::memory_atomic_notify(state.as_ptr().cast(), 1);
        }
    }
}

/// How much longer the caller will wait for workers, in milliseconds.
pub struct Patience {
    left: f64,
    last_look: f64,
}

impl Patience {
    pub fn new(left: f64) -> Self {
        Self { left, last_look: now() }
    }

    pub fn is_over(&mut self) -> bool {
        // A jump in the time means that the whole process was suspended, and that is not the worker's fault.
        let look = now();
        self.left -= (look - std::mem::replace(&mut self.last_look, look)).clamp(0.0, 100.0);
        self.left < 0.0
    }
}

fn now() -> f64 {
    #[cfg(feature = "threads")]
    return js_sys::Date::now();
    #[cfg(not(feature = "threads"))]
    0.0
}
