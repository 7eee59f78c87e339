//! In the npm package. The device that wgpu holds is the stand-in from `js/core/device.ts`, which has a few more methods.
//!
//! Error scopes go through those, because wgpu tells errors apart by global classes that Node does not have. Arrays do
//! too, so that their values never pass through wasm memory.

use super::Caught;
use crate::error;
use crate::error::Result;
use crate::kernel::{Source, Take};
use js_sys::futures::JsFuture;
use js_sys::{Promise, Uint8Array};
use std::task::Waker;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    type StandIn;
    #[wasm_bindgen(method, js_name = openScopes)]
    fn open_scopes(this: &StandIn);
    /// Resolves to undefined, or to a message. An out-of-memory message starts with "!".
    #[wasm_bindgen(method, js_name = closeScopes)]
    fn close_scopes(this: &StandIn) -> Promise;
    /// Gives a message if it failed.
    #[wasm_bindgen(method)]
    fn upload(this: &StandIn, buffer: Option<&wgpu::webgpu::GpuBuffer>, bytes: &Uint8Array) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn loss(this: &StandIn) -> Option<String>;
}

fn stand_in(device: &wgpu::Device) -> &StandIn {
    device.as_webgpu().expect("the only back end").unchecked_ref()
}

/// Catches every error of a device until it is closed.
pub struct Scopes(StandIn);

impl Scopes {
    pub fn open(device: &wgpu::Device) -> Self {
        stand_in(device).open_scopes();
        Self(stand_in(device).clone())
    }

    pub fn close(self) -> Caught {
        let answer = JsFuture::from(self.0.close_scopes());
        Box::pin(async move {
            let message = answer.await.ok()?.as_string()?;
            Some(message.strip_prefix('!').map(|rest| (rest.into(), true)).unwrap_or((message, false)))
        })
    }
}

/// Why the device was lost, if it has said so.
pub fn loss(device: &wgpu::Device) -> Option<String> {
    stand_in(device).loss()
}

/// A browser answers by itself.
pub fn drive(_: &wgpu::Device, _: &Waker) -> bool {
    true
}

/// Destroying a device unmaps its buffers, and wgpu would throw at the next view of one.
pub fn is_still_mapped(buffer: &wgpu::Buffer) -> bool {
    buffer.as_webgpu().is_some_and(|buffer| JsValue::from(buffer.map_state()) == "mapped")
}

/// Gives `take` the first `bytes` of a mapped buffer.
pub fn show(view: &wgpu::BufferView, bytes: usize, take: Take) -> Result<()> {
    take(Source::Array(&view.as_uint8array().subarray(0, bytes as u32)))
}

/// Fills the start of `buffer`, padded with zeros to a whole word.
pub fn write(device: &wgpu::Device, buffer: &wgpu::Buffer, bytes: &Uint8Array) -> Result<()> {
    let failure = stand_in(device).upload(buffer.as_webgpu(), bytes);
    failure.map_or(Ok(()), |why| Err(error!(OutOfMemory, "the upload failed: {why}")))
}

/// A caller's buffer is wrapped anew for each call, so the wrappers are not compared.
pub fn is_same(one: &wgpu::Buffer, other: &wgpu::Buffer) -> bool {
    one.as_webgpu() == other.as_webgpu()
}
