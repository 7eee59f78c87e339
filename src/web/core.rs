//! The Rust side of an engine. Its methods take the engine's `Owner`, and keep no hold on it once they are done, so
//! an engine that is dropped without `dispose` can still be collected.
//!
//! They take values and not references. wasm-bindgen keeps references on a small stack of its own, which an exception
//! would leave taken.

use super::call::Call;
use super::cost::{Cost, cost};
use super::device;
use super::handles::Handles;
use super::output::Output;
use super::owner::{Owner, Thrown};
use super::reader::Reader;
use super::table::OPS;
use super::value::Value;
use crate::cpu::{Cpu, block_of};
use crate::engine::{Engine, Memory, Tensor};
use crate::error::{Error, Result};
use crate::{ensure, error};
use js_sys::Uint8Array;
use std::cell::RefCell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Core {
    pub(super) engine: Engine,
    handles: Rc<RefCell<Handles>>,
}

#[wasm_bindgen]
impl Core {
    pub fn on_wasm(threads: usize, computes_float64: bool) -> Core {
        Self::new(Engine::new(Cpu::new(threads), computes_float64))
    }

    /// Runs the op that has this number in `OPS`.
    pub fn call(&self, owner: Owner, op: usize, a: JsValue, b: JsValue, c: JsValue, d: JsValue) -> Thrown<JsValue> {
        let (reader, (name, run)) = (self.reader(owner), OPS[op]);
        let reserved = self.handles.borrow_mut().reserve();
        let outcome = reserved.and_then(|()| run(&self.engine, &mut Call::new(&reader, &[a, b, c, d])));
        self.deliver(&reader.owner, outcome.unwrap_or_else(|error| Err(error.within(name))))
    }

    /// `{isDense, work, bytes}`, or undefined for a call that is wrong or that a GPU cannot speed up.
    pub fn cost(&self, owner: Owner, op: usize, a: JsValue, b: JsValue, c: JsValue) -> JsValue {
        let reader = self.reader(owner);
        match cost(&self.engine, OPS[op].0, &mut Call::new(&reader, &[a, b, c])) {
            Ok(Some(Cost { is_dense, work, bytes })) => reader.owner.cost_of(is_dense, work, bytes),
            _ => JsValue::UNDEFINED,
        }
    }

    /// A tensor's values as a typed array, which is `out` if that is given; on WebGPU, a promise of them.
    pub fn read(&self, owner: Owner, tensor: JsValue, out: JsValue) -> Thrown<JsValue> {
        let reader = self.reader(owner.clone());
        let fail = |error: Error| owner.throw(error.within("read"));
        let tensor = reader.read(&tensor).tensor("the tensor").map_err(fail)?;
        let target = check_out(reader.read(&out), &tensor).map_err(fail)?;
        let dtype = tensor.dtype;
        let deliver = move |bytes: &Uint8Array| match target {
            Some(target) if target.length() != bytes.length() => {
                Err(error!(BadArgument, "out changed its length during the read"))
            }
            Some(target) => {
                if bytes.length() > 0 {
                    target.set(bytes, 0);
                }
                Ok(out)
            }
            None => reader
                .owner
                .copy_of(bytes, dtype as usize)
                .map_err(|_| error!(OutOfMemory, "JavaScript has no room for the result")),
        };
        if self.engine.gpu_backend().is_some() {
            return Ok(device::read(&tensor, owner, deliver).into());
        }
        // SAFETY: the view is dropped before anything allocates in wasm memory, which could detach it.
        deliver(&unsafe { Uint8Array::view(block_of(tensor.buffer()).items()) }).map_err(fail)
    }

    /// `{tensors, bytes, pooledBytes}`
    pub fn memory(&self, owner: Owner) -> JsValue {
        let (Memory { bytes, pooled_bytes }, tensors) = (self.engine.memory(), self.handles.borrow().tensors);
        owner.memory_of(tensors, bytes as f64, pooled_bytes as f64)
    }

    pub fn release(&self, slot: usize) {
        self.handles.borrow_mut().remove(slot);
    }

    /// Frees everything but this small object, which a call further up the stack may be using.
    pub fn close(&self) {
        self.handles.take();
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
        Ok(Handles::wrap(&self.handles, owner, output))
    }
}

/// The bytes of the array that a read is to fill, if there is one.
fn check_out(out: Value, tensor: &Tensor) -> Result<Option<Uint8Array>> {
    let carrier = tensor.dtype.carrier();
    match out {
        Value::Absent => Ok(None),
        Value::Typed(class, bytes) if tensor.dtype.is_held_by(class) => {
            let (given, needed) = (bytes.length() as usize / carrier.size(), tensor.buffer().size() / carrier.size());
            ensure!(given == needed, ShapeMismatch, "out has length {given}, but must have length {needed}");
            Ok(Some(bytes))
        }
        _ => Err(out.unexpected("out", &format!("a typed array of {carrier}"))),
    }
}
