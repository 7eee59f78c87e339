//! The Rust side of an engine. Its methods take the engine's `Owner`, and keep no hold on it once they are done, so
//! an engine that is dropped without `dispose` can still be collected.
//!
//! They take values and not references. wasm-bindgen keeps references on a small stack of its own, which an exception
//! would leave taken.

use super::call::Call;
use super::calls::CALLS;
use super::handles::Handles;
use super::output::Output;
use super::owner::{Owner, Thrown, plain_data};
use super::task;
use super::value::Reader;
use crate::error::Result;
use crate::exec::{Engine, Memory};
use js_sys::Promise;
use serde::Serialize;
use std::cell::RefCell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
#[derive(Clone)]
pub struct Core {
    pub(super) engine: Engine,
    handles: Rc<RefCell<Handles>>,
}

#[wasm_bindgen]
impl Core {
    /// Makes the call that has this number in `CALLS`.
    pub fn call(&self, owner: Owner, number: usize, a: JsValue, b: JsValue, c: JsValue, d: JsValue) -> Thrown<JsValue> {
        let (reader, entry, args) = (self.reader(owner), &CALLS[number], [a, b, c, d]);
        let reserved = self.handles.borrow_mut().reserve();
        let mut call = Call::new(entry.name, entry.named_option, &reader, &args);
        let outcome = reserved.and_then(|()| (entry.run)(&self.engine, &mut call));
        self.deliver(&reader.owner, outcome.unwrap_or_else(|error| Err(error.within(entry.name))))
    }

    pub fn sync(&self, owner: Owner) -> Promise {
        let synced = self.engine.sync();
        task::promise(Box::pin(
            async move { synced.await.map(|()| JsValue::UNDEFINED).map_err(|error| owner.throw(error)) },
        ))
    }

    pub fn memory(&self) -> JsValue {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Usage {
            tensors: usize,
            bytes: u64,
            pooled_bytes: u64,
            peak_bytes: u64,
        }
        let (Memory { bytes, pooled_bytes }, tensors) = (self.engine.memory(), self.handles.borrow().tensors);
        plain_data(&Usage { tensors, bytes, pooled_bytes, peak_bytes: self.engine.take_peak_bytes() })
    }

    pub fn release(&self, slot: usize) {
        self.handles.borrow_mut().remove(slot);
    }

    /// Frees everything but this small object, which a call further up the stack may be using.
    pub fn close(&self) {
        self.handles.take();
        #[cfg(feature = "gpu")]
        self.engine.gpu_backend().iter().for_each(|gpu| gpu.driver().close());
    }
}

impl Core {
    pub(super) fn new(engine: Engine) -> Self {
        Self { engine, handles: Rc::default() }
    }

    pub(super) fn reader(&self, owner: Owner) -> Reader {
        Reader { owner, handles: self.handles.clone() }
    }

    /// An op's outcome as JavaScript gets it: new handles, or a `StrewError` to throw.
    pub(super) fn deliver(&self, owner: &Owner, outcome: Result<Output>) -> Thrown<JsValue> {
        let output = outcome.map_err(|error| owner.throw(error))?;
        let Output::Later(graph) = output else { return Ok(Handles::wrap(&self.handles, owner, output)) };
        let (core, owner) = (self.clone(), owner.clone());
        Ok(task::promise(Box::pin(async move { core.deliver(&owner, graph.await.map(Output::Graph)) })).into())
    }
}
