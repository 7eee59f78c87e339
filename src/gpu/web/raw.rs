//! The few WebGPU calls that go around wgpu: so that values skip wasm memory, or so that a failure is seen.

use js_sys::{ArrayBuffer, Object, Promise, Uint8Array};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    pub type RawGpu;
    #[wasm_bindgen(method, catch, js_name = requestAdapter)]
    pub fn request_adapter(this: &RawGpu, options: &Object) -> Result<Promise, JsValue>;

    pub type RawAdapter;
    #[wasm_bindgen(method, catch, js_name = requestDevice)]
    pub fn request_device(this: &RawAdapter, descriptor: &Object) -> Result<Promise, JsValue>;

    #[derive(Clone)]
    pub type RawDevice;
    #[wasm_bindgen(method, getter)]
    pub fn lost(this: &RawDevice) -> Promise;
    #[wasm_bindgen(method, getter)]
    pub fn queue(this: &RawDevice) -> RawQueue;
    #[wasm_bindgen(method, js_name = pushErrorScope)]
    pub fn push_error_scope(this: &RawDevice, filter: &JsValue);
    #[wasm_bindgen(method, js_name = popErrorScope)]
    pub fn pop_error_scope(this: &RawDevice) -> Promise;
    #[wasm_bindgen(method, js_name = createCommandEncoder)]
    pub fn create_command_encoder(this: &RawDevice) -> RawEncoder;

    pub type RawEncoder;
    #[wasm_bindgen(method, catch, js_name = copyBufferToBuffer)]
    pub fn copy(
        this: &RawEncoder,
        from: &RawBuffer,
        at: f64,
        to: &RawBuffer,
        to_at: f64,
        size: f64,
    ) -> Result<(), JsValue>;
    #[wasm_bindgen(method)]
    pub fn finish(this: &RawEncoder) -> JsValue;

    pub type RawQueue;
    #[wasm_bindgen(method, catch, js_name = writeBuffer)]
    pub fn write(
        this: &RawQueue,
        buffer: &RawBuffer,
        at: u32,
        data: &Uint8Array,
        from: u32,
        size: u32,
    ) -> Result<(), JsValue>;
    #[wasm_bindgen(method)]
    pub fn submit(this: &RawQueue, commands: &js_sys::Array);
    #[wasm_bindgen(method, js_name = onSubmittedWorkDone)]
    pub fn work_done(this: &RawQueue) -> Promise;

    pub type RawBuffer;
    #[wasm_bindgen(method, js_name = mapAsync)]
    pub fn map(this: &RawBuffer, mode: u32, at: u32, size: u32) -> Promise;
    #[wasm_bindgen(method, catch, js_name = getMappedRange)]
    pub fn mapped_range(this: &RawBuffer, at: u32, size: u32) -> Result<ArrayBuffer, JsValue>;
    #[wasm_bindgen(method)]
    pub fn unmap(this: &RawBuffer);
}

/// `object[key]`, or undefined if that cannot be had.
pub fn field(object: &JsValue, key: &str) -> JsValue {
    js_sys::Reflect::get(object, &key.into()).unwrap_or_default()
}

pub fn text(object: &JsValue, key: &str) -> String {
    field(object, key).as_string().unwrap_or_default()
}

pub fn object(fields: &[(&str, &JsValue)]) -> Object {
    let object = Object::new();
    for (key, value) in fields {
        let _ = js_sys::Reflect::set(&object, &(*key).into(), value);
    }
    object
}
