//! The Rust side of an engine. Its methods take the engine's `Owner`, and keep no hold on it once they are done, so
//! an engine that is dropped without `dispose` can still be collected.

use super::handles::Handles;
use super::owner::Owner;
use super::values::Reader;
use crate::cpu::{Cpu, block_of};
use crate::dtype::DType;
use crate::engine::{Engine, Tensor};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::gpu::web::{WebDevice, task};
use crate::ops::args::{Bytes, Options, TypedArray, Value};
use crate::ops::{self, Args, Output};
use crate::{ensure, error};
use js_sys::{Promise, Uint8Array};
use serde::Serialize;
use std::cell::RefCell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;

type Thrown<T> = std::result::Result<T, JsValue>;

#[wasm_bindgen]
pub struct Core {
    engine: Engine,
    gpu: Option<Rc<WebDevice>>,
    handles: Rc<RefCell<Handles>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Memory {
    tensors: u32,
    bytes: f64,
    pooled_bytes: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Cost {
    is_dense: bool,
    work: f64,
    bytes: f64,
}

#[wasm_bindgen]
impl Core {
    pub fn on_wasm(threads: usize, computes_float64: bool) -> Core {
        Self { engine: Engine::new(Cpu::new(threads), computes_float64), gpu: None, handles: Rc::default() }
    }

    /// Resolves to a `Core`, or rejects with the reason as a string.
    pub fn on_gpu(takes_software: bool) -> Promise {
        task::promise(Box::pin(async move {
            let device = WebDevice::open(takes_software).await.map_err(|error| JsValue::from(error.message()))?;
            Ok(Self { engine: Engine::new(Gpu(device.clone()), false), gpu: Some(device), handles: Rc::default() }
                .into())
        }))
    }

    pub fn device(&self) -> JsValue {
        self.gpu.as_ref().map_or(JsValue::NULL, |gpu| gpu.raw())
    }

    /// Runs the op whose name has this number in `op_names`.
    pub fn call(&self, owner: Owner, op: usize, a: &JsValue, b: &JsValue, c: &JsValue, d: &JsValue) -> Thrown<JsValue> {
        self.handles.borrow_mut().reserve().map_err(|error| owner.throw(error.within(ops::OPS[op].0)))?;
        let reader = self.reader(owner);
        let output = ops::call(&self.engine, op, &read_args(&reader, [a, b, c, d]))
            .map_err(|error| reader.owner.throw(error))?;
        Ok(self.handles.borrow_mut().wrap(&reader.owner, output))
    }

    /// `{isDense, work, bytes}`, or undefined for a call that a GPU cannot speed up.
    pub fn cost(&self, owner: Owner, op: usize, a: &JsValue, b: &JsValue, c: &JsValue) -> JsValue {
        let cost = ops::cost(ops::OPS[op].0, &read_args(&self.reader(owner), [a, b, c, &JsValue::UNDEFINED]));
        to_js(&cost.map(|ops::Cost { is_dense, work, bytes }| Cost { is_dense, work, bytes }))
    }

    /// A tensor's values as a typed array, which is `out` if that is given; on WebGPU, a promise of them.
    pub fn read(&self, owner: Owner, tensor: &JsValue, out: JsValue) -> Thrown<JsValue> {
        let reader = self.reader(owner.clone());
        let fail = |error: crate::error::Error| owner.throw(error.within("read"));
        let tensor = this_tensor(reader.read(tensor)).map_err(fail)?;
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
        let Some(gpu) = &self.gpu else {
            // SAFETY: the view is dropped before anything allocates in wasm memory, which could detach it.
            return deliver(&unsafe { Uint8Array::view(block_of(tensor.buffer()).items()) }).map_err(fail);
        };
        self.engine.backend().begin("read");
        let reading = gpu.read(tensor.buffer(), deliver);
        // A fault that was found late has the name of its own op already.
        Ok(task::promise(Box::pin(async move { reading.await.map_err(|error| owner.throw(error)) })).into())
    }

    pub fn copy_to(&self, owner: Owner, tensor: &JsValue, buffer: &JsValue, offset: &JsValue) -> Thrown<()> {
        let reader = self.reader(owner);
        let copy = || {
            let (tensor, offset) = (this_tensor(reader.read(tensor))?, reader.read(offset));
            let at = if offset.is_absent() { Some(0) } else { offset.integer().filter(|at| *at >= 0 && at % 4 == 0) };
            let at = at.ok_or_else(|| offset.unexpected("byteOffset", "a multiple of 4, 0 or more"))?;
            self.on_device("copyTo")?.copy_out(tensor.buffer(), buffer, at as f64)
        };
        copy().map_err(|error| reader.owner.throw(error.within("copyTo")))
    }

    pub fn copy_from(&self, owner: Owner, buffer: &JsValue, options: &JsValue) -> Thrown<JsValue> {
        let reader = self.reader(owner);
        let copy = || -> Result<Tensor> {
            let (gpu, mut options) = (self.on_device("fromBuffer")?, Options::new(&reader.read(options))?);
            let (shape, dtype) = (options.take("shape").shape("shape", None)?, options.take("dtype").dtype("dtype")?);
            options.finish()?;
            self.engine.check_size(&shape, dtype)?;
            let values = gpu.copy_in(buffer, shape.count() * dtype.size())?;
            Ok(Tensor::new(
                if dtype == DType::Bool { self.engine.backend().cast(&values, dtype, dtype)? } else { values },
                shape,
                dtype,
            ))
        };
        let tensor = copy().map_err(|error| reader.owner.throw(error.within("fromBuffer")))?;
        Ok(self.handles.borrow_mut().wrap(&reader.owner, Output::Tensor(tensor)))
    }

    /// Submits the GPU work so far.
    pub fn flush(&self) {
        self.gpu.iter().for_each(|gpu| gpu.flush());
    }

    /// On WebGPU, a promise.
    pub fn sync(&self, owner: Owner) -> Option<Promise> {
        let synced = self.gpu.as_ref()?.sync();
        Some(task::promise(Box::pin(async move {
            synced.await.map(|()| JsValue::UNDEFINED).map_err(|error| owner.throw(error))
        })))
    }

    pub fn memory(&self) -> JsValue {
        let (usage, tensors) = (self.engine.backend().usage(), self.handles.borrow().tensors as u32);
        to_js(&Memory { tensors, bytes: usage.live as f64, pooled_bytes: usage.pooled as f64 })
    }

    pub fn release(&self, slot: usize) {
        self.handles.borrow_mut().remove(slot);
    }

    /// Frees everything but this small object, which a call further up the stack may be using.
    pub fn close(&self) {
        self.handles.take();
        self.gpu.iter().for_each(|gpu| gpu.close());
    }
}

impl Core {
    fn reader(&self, owner: Owner) -> Reader {
        Reader { owner, handles: self.handles.clone() }
    }

    fn on_device(&self, op: &'static str) -> Result<&WebDevice> {
        self.engine.backend().begin(op);
        self.gpu.as_deref().ok_or_else(|| error!(BadArgument, "this engine runs on wasm, and has no GPU buffers"))
    }
}

impl Drop for Core {
    /// An engine that was only collected frees its buffers, but a renderer may still be using its device.
    fn drop(&mut self) {
        self.gpu.iter().for_each(|gpu| gpu.free_buffers());
    }
}

fn read_args(reader: &Reader, [a, b, c, d]: [&JsValue; 4]) -> Args {
    [reader.read(a), reader.read(b), reader.read(c), reader.read(d)]
}

fn to_js(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).unwrap_or_default()
}

fn this_tensor(value: Value) -> Result<Tensor> {
    if let Value::Tensor(tensor) = value { Ok(tensor) } else { Err(value.unexpected("the tensor", "a Tensor")) }
}

/// The bytes of the array that a read is to fill, if there is one.
fn check_out(out: Value, tensor: &Tensor) -> Result<Option<Uint8Array>> {
    let class = tensor.dtype.carrier();
    match &out {
        Value::Absent => Ok(None),
        Value::Typed(array @ TypedArray { bytes: Bytes::Array(bytes), .. }) if array.holds(tensor.dtype) => {
            let (given, needed) = (bytes.length() as usize / class.size(), tensor.buffer().size() / class.size());
            ensure!(given == needed, ShapeMismatch, "out has length {given}, but must have length {needed}");
            Ok(Some(bytes.clone()))
        }
        _ => Err(out.unexpected("out", &format!("a typed array of {class}"))),
    }
}
