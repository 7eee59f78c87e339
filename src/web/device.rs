//! The parts of `Core` that only a WebGPU engine has. `js/core/device.ts` finds the device.

use super::core::Core;
use super::options::Fields;
use super::output::Output;
use super::owner::{Owner, Thrown};
use super::task;
use super::value::Value;
use crate::error;
use crate::error::Result;
use crate::exec::{Engine, Layout};
use crate::gpu::Driver;
use js_sys::Promise;
use wasm_bindgen::prelude::*;
use web_sys::GpuBuffer;

#[wasm_bindgen]
extern "C" {
    type StandIn;
    /// Has wgpu's next new buffer be this one, or says what is wrong with it.
    #[wasm_bindgen(method)]
    fn lend(this: &StandIn, buffer: &JsValue) -> Option<String>;
}

#[wasm_bindgen]
impl Core {
    /// Resolves to a `Core` on the device that `navigator.gpu` leads to during this call.
    pub fn on_gpu(max_binding: f64, max_buffer: f64) -> Promise {
        task::promise(Box::pin(async move {
            let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
            let refusal = || JsValue::from("wgpu did not take the device");
            let adapter = instance.request_adapter(&Default::default()).await.map_err(|_| refusal())?;
            let (device, queue) = adapter.request_device(&Default::default()).await.map_err(|_| refusal())?;
            Ok(Self::new(Engine::on_driver(Driver::new(device, queue, max_binding as u64, max_buffer as u64))).into())
        }))
    }

    pub fn copy_to(&self, owner: Owner, tensor: JsValue, buffer: JsValue, at: JsValue) -> Thrown<()> {
        let reader = self.reader(owner);
        let arguments = self.engine.op("copyTo", || {
            let (tensor, at) = (reader.read(&tensor).tensor("the tensor")?, reader.read(&at));
            let layout = if let Value::Object(_) = at {
                let mut fields = Fields::new(&at, "the layout")?;
                let layout = read_layout(fields.take("byteOffset"), fields.take("byteStride"))?;
                fields.finish().map(|()| layout)
            } else {
                read_layout(at, Value::Absent)
            };
            Ok((tensor, layout?, self.wrap(&buffer)?))
        });
        let copied = arguments.and_then(|(tensor, layout, buffer)| tensor.copy_to(&buffer, layout));
        copied.map_err(|error| reader.owner.throw(error))
    }

    pub fn copy_from(&self, owner: Owner, buffer: JsValue, options: JsValue) -> Thrown<JsValue> {
        let reader = self.reader(owner);
        let arguments = self.engine.op("fromBuffer", || {
            let mut options = Fields::new(&reader.read(&options), "options")?;
            let (shape, dtype) = (options.take("shape").shape("shape", None)?, options.take("dtype").dtype("dtype")?);
            let layout = read_layout(options.take("byteOffset"), options.take("byteStride"))?;
            options.finish()?;
            Ok((self.wrap(&buffer)?, shape, dtype, layout))
        });
        let copied = arguments
            .and_then(|(buffer, shape, dtype, layout)| self.engine.from_buffer(&buffer, &shape, dtype, layout));
        self.deliver(&reader.owner, copied.map(Output::from))
    }

    /// Submits the GPU work so far.
    pub fn flush(&self) {
        self.engine.flush();
    }
}

impl Core {
    /// A caller's `GPUBuffer` as wgpu's.
    fn wrap(&self, buffer: &JsValue) -> Result<wgpu::Buffer> {
        let device = self.engine.expect_gpu()?.driver().device();
        if let Some(complaint) = device.as_webgpu().expect("the only back end").unchecked_ref::<StandIn>().lend(buffer)
        {
            return Err(error!(BadArgument, "buffer {complaint}"));
        }
        let buffer: &GpuBuffer = buffer.unchecked_ref();
        let size = buffer.size() as u64;
        let usage = wgpu::BufferUsages {
            buffer_usages_webgpu: wgpu::wgt::BufferUsagesWebGPU::from_bits_retain(buffer.usage()),
            ..wgpu::BufferUsages::empty()
        };
        Ok(device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false }))
    }
}

fn read_layout(offset: Value, stride: Value) -> Result<Layout> {
    let bytes = |value: &Value, name| {
        let bytes = value.integer().and_then(|bytes| u64::try_from(bytes).ok());
        bytes.ok_or_else(|| value.unexpected(name, "a multiple of 4, 0 or more"))
    };
    let layout = Layout::default().byte_offset(if offset.is_absent() { 0 } else { bytes(&offset, "byteOffset")? });
    Ok(if stride.is_absent() { layout } else { layout.byte_stride(bytes(&stride, "byteStride")?) })
}
