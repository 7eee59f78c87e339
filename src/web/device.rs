//! The parts of `Core` that only a WebGPU engine has.

use super::core::Core;
use super::options::Fields;
use super::output::Output;
use super::owner::{Owner, Thrown};
use crate::engine::{Engine, Tensor};
use crate::error;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::gpu::web::{WebDevice, task};
use js_sys::{Promise, Uint8Array};
use std::rc::Rc;
use wasm_bindgen::prelude::*;

pub struct Device(Rc<WebDevice>);

impl Device {
    /// Resolves to what `deliver` makes of the tensor's bytes.
    pub fn read(
        &self,
        tensor: &Tensor,
        owner: Owner,
        deliver: impl FnOnce(&Uint8Array) -> Result<JsValue> + 'static,
    ) -> Promise {
        tensor.engine().backend().begin("read");
        let reading = self.0.read(tensor.buffer(), deliver);
        // A fault that was found late has the name of its own op already.
        task::promise(Box::pin(async move { reading.await.map_err(|error| owner.throw(error)) }))
    }

    pub fn close(&self) {
        self.0.close();
    }
}

impl Drop for Device {
    /// An engine that was only collected frees its buffers, but a renderer may still be using its device.
    fn drop(&mut self) {
        self.0.free_buffers();
    }
}

#[wasm_bindgen]
impl Core {
    /// Resolves to a `Core`, or rejects with the reason as a string.
    pub fn on_gpu(takes_software: bool) -> Promise {
        task::promise(Box::pin(async move {
            let device = WebDevice::open(takes_software).await.map_err(|error| JsValue::from(error.message()))?;
            Ok(Self::new(Engine::new(Gpu(device.clone()), false), Some(Device(device))).into())
        }))
    }

    pub fn device(&self) -> JsValue {
        self.gpu.as_ref().map_or(JsValue::NULL, |gpu| gpu.0.raw())
    }

    pub fn copy_to(&self, owner: Owner, tensor: &JsValue, buffer: &JsValue, offset: &JsValue) -> Thrown<()> {
        let reader = self.reader(owner);
        let copied = self.engine.op("copyTo", || {
            let (tensor, offset) = (reader.read(tensor).tensor("the tensor")?, reader.read(offset));
            let at = if offset.is_absent() { Some(0) } else { offset.integer().filter(|at| *at >= 0 && at % 4 == 0) };
            let at = at.ok_or_else(|| offset.unexpected("byteOffset", "a multiple of 4, 0 or more"))?;
            self.web_device()?.copy_out(tensor.buffer(), buffer, at as f64)
        });
        copied.map_err(|error| reader.owner.throw(error))
    }

    pub fn copy_from(&self, owner: Owner, buffer: &JsValue, options: &JsValue) -> Thrown<JsValue> {
        let reader = self.reader(owner);
        let copied = self.engine.op("fromBuffer", || {
            let (gpu, mut options) = (self.web_device()?, Fields::new(&reader.read(options), "options")?);
            let (shape, dtype) = (options.take("shape").shape("shape", None)?, options.take("dtype").dtype("dtype")?);
            options.finish()?;
            self.engine.check_size(&shape, dtype)?;
            self.engine.hold_foreign(gpu.copy_in(buffer, shape.count() * dtype.size())?, shape, dtype)
        });
        self.deliver(&reader.owner, copied.map(Output::from))
    }

    /// Submits the GPU work so far.
    pub fn flush(&self) {
        self.gpu.iter().for_each(|gpu| gpu.0.flush());
    }

    /// On WebGPU, a promise.
    pub fn sync(&self, owner: Owner) -> Option<Promise> {
        let synced = self.gpu.as_ref()?.0.sync();
        Some(task::promise(Box::pin(async move {
            synced.await.map(|()| JsValue::UNDEFINED).map_err(|error| owner.throw(error))
        })))
    }
}

impl Core {
    fn web_device(&self) -> Result<&WebDevice> {
        let gpu = self.gpu.as_ref().map(|gpu| &*gpu.0);
        gpu.ok_or_else(|| error!(BadArgument, "this engine runs on wasm, and has no GPU buffers"))
    }
}
