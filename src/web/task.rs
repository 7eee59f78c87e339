//! Runs a future as a JavaScript promise.
//!
//! `wasm-bindgen-futures` would do, but in a build with atomics it wakes tasks through `Atomics.waitAsync`, or a
//! worker from a blob where that is missing. These futures only ever wait for promises on this thread.

use js_sys::Promise;
use std::cell::RefCell;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Wake, Waker};
use wasm_bindgen::JsValue;

struct Task(RefCell<Option<Pin<Box<dyn Future<Output = ()>>>>>);

// SAFETY: only promise callbacks hold a task's waker, and they run on the thread that made it.
unsafe impl Send for Task {}
// SAFETY: as above.
unsafe impl Sync for Task {}

impl Wake for Task {
    fn wake(self: Arc<Self>) {
        // A promise never calls back while code is running, so this is not re-entered.
        let Some(mut future) = self.0.take() else { return };
        if future.as_mut().poll(&mut Context::from_waker(&Waker::from(self.clone()))).is_pending() {
            self.0.replace(Some(future));
        }
    }
}

/// The future runs at once, as far as its first wait.
pub fn promise(future: Pin<Box<dyn Future<Output = Result<JsValue, JsValue>>>>) -> Promise {
    let mut future = Some(future);
    Promise::new(&mut |resolve, reject| {
        let Some(future) = future.take() else { return };
        let settle = async move {
            let _ = match future.await {
                Ok(value) => resolve.call1(&JsValue::UNDEFINED, &value),
                Err(error) => reject.call1(&JsValue::UNDEFINED, &error),
            };
        };
        Arc::new(Task(RefCell::new(Some(Box::pin(settle))))).wake();
    })
}
