//! Brings the message of a panic, which is a bug in strew, to the user. On wasm a panic ends in a trap with no message.

use std::cell::Cell;
use wasm_bindgen::prelude::*;

thread_local! {
    /// False in a worker, which has no bindings and must not call JavaScript.
    static HAS_BINDINGS: Cell<bool> = const { Cell::new(false) };
    static MESSAGE: Cell<Option<String>> = const { Cell::new(None) };
}

#[wasm_bindgen(start, private)]
fn report_panics() {
    HAS_BINDINGS.set(true);
    std::panic::set_hook(Box::new(|panic| {
        // A worker's kernel is run again without it, so the same panic ends up on the caller's thread.
        if HAS_BINDINGS.get() {
            let message = format!("strew has a bug: it {panic}");
            // A panic in a promise's callback has no caller to be thrown to.
            web_sys::console::error_1(&message.as_str().into());
            MESSAGE.set(Some(message));
        }
    }));
}

/// The message of the panic that caused a trap, if one did. See `js/core/stack.ts`.
#[wasm_bindgen]
pub fn take_panic() -> Option<String> {
    MESSAGE.take()
}
