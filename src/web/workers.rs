//! Starts rayon's threads on JavaScript workers. See `js/core/workers.ts` and `js/core/worker.ts`.

use crate::cpu::Recruits;
use rayon_core::ThreadBuilder;
use wasm_bindgen::prelude::*;

/// Threads that are waiting for workers to run them.
#[wasm_bindgen]
pub struct Crew {
    recruits: Recruits,
    tickets: Vec<usize>,
}

#[wasm_bindgen]
impl Crew {
    pub fn hire(count: usize) -> Option<Crew> {
        let mut tickets = Vec::new();
        let recruits = Recruits::new(count, |thread| tickets.push(Box::into_raw(Box::new(thread)) as usize))?;
        Some(Self { recruits, tickets })
    }

    /// What one worker passes to `strew_work`. Each is given out once.
    pub fn ticket(&mut self) -> Option<usize> {
        self.tickets.pop()
    }

    /// Has every engine use these threads. If the crew is freed instead, they end.
    pub fn enlist(self) {
        self.recruits.enlist();
    }
}

/// A worker's whole life. It is a plain export that calls no JavaScript, so a worker needs none of the bindings.
///
/// # Safety
/// `ticket` is from `Crew::ticket`, and is used once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn strew_work(ticket: *mut ThreadBuilder) {
    // SAFETY: the caller's promise.
    unsafe { Box::from_raw(ticket) }.run();
}
