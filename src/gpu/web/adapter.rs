//! Asks the browser for an adapter and a device, and hands the device to wgpu.

use super::raw::{RawAdapter, RawDevice, RawGpu, field, object, text};
use super::task::wait;
use crate::error::{Error, Result};
use crate::{ensure, error};
use js_sys::{Function, Promise, Reflect};
use wasm_bindgen::prelude::*;

/// The defaults are far below what adapters allow, so the adapter's own are asked for.
pub const SIZE_LIMITS: [&str; 2] = ["maxBufferSize", "maxStorageBufferBindingSize"];
/// Not every implementation flags these as fallback adapters.
const SOFTWARE: [&str; 5] = ["swiftshader", "llvmpipe", "lavapipe", "software", "basic render"];

pub async fn request(takes_software: bool) -> Result<(RawDevice, wgpu::Device, wgpu::Queue)> {
    let global = js_sys::global();
    let gpu: RawGpu = field(&field(&global, "navigator"), "gpu").unchecked_into();
    let is_web = !field(&global, "Window").is_undefined() || !field(&global, "WorkerGlobalScope").is_undefined();
    if !gpu.is_object() || !is_web {
        let is_insecure = !field(&global, "document").is_undefined()
            && !global.unchecked_ref::<web_sys::Window>().is_secure_context();
        let hint = if is_insecure { ", because the page is not on HTTPS or localhost" } else { "" };
        return Err(error!(BackendUnavailable, "there is no navigator.gpu here{hint}"));
    }

    let asked = gpu.request_adapter(&object(&[("powerPreference", &"high-performance".into())]));
    let adapter: RawAdapter = answer("requestAdapter", asked).await?.unchecked_into();
    ensure!(adapter.is_object(), BackendUnavailable, "the browser offers no WebGPU adapter");
    let info = field(&adapter, "info");
    let name = [text(&info, "vendor"), text(&info, "architecture"), text(&info, "description")].join(" ");
    let is_flagged = field(&info, "isFallbackAdapter").is_truthy() || field(&adapter, "isFallbackAdapter").is_truthy();
    let lowered = js_sys::JsString::from(name.as_str()).to_lower_case();
    let is_software = is_flagged || SOFTWARE.iter().any(|word| lowered.includes(word, 0));
    ensure!(
        takes_software || !is_software,
        BackendUnavailable,
        "the WebGPU adapter is a software one, slower than wasm: {}",
        name.trim_ascii()
    );

    let limits = field(&adapter, "limits");
    let limits =
        object(&[(SIZE_LIMITS[0], &field(&limits, SIZE_LIMITS[0])), (SIZE_LIMITS[1], &field(&limits, SIZE_LIMITS[1]))]);
    let raw = answer("requestDevice", adapter.request_device(&object(&[("requiredLimits", &limits)]))).await?;
    let (device, queue) =
        adopt(&gpu, &raw).await.ok_or_else(|| error!(BackendUnavailable, "navigator.gpu gave no usable device"))?;
    Ok((raw.unchecked_into(), device, queue))
}

async fn answer(call: &str, asked: std::result::Result<Promise, JsValue>) -> Result<JsValue> {
    let refusal =
        |thrown: JsValue| -> Error { error!(BackendUnavailable, "{call} failed: {}", text(&thrown, "message")) };
    wait(Promise::resolve(&asked.map_err(refusal)?).unchecked_into()).await.map_err(refusal)
}

/// wgpu cannot be given a device, and its own request names limits that older browsers reject. So for the length of
/// its one synchronous call, `gpu.requestAdapter` is a stand-in that leads it to the device that we have.
async fn adopt(gpu: &JsValue, device: &JsValue) -> Option<(wgpu::Device, wgpu::Queue)> {
    let promises = field(&js_sys::global(), "Promise");
    let resolving = |value: &JsValue| {
        JsValue::from(field(&promises, "resolve").unchecked_into::<Function>().bind1(&promises, value))
    };
    let stand_in = resolving(&object(&[("requestDevice", &resolving(device))]));

    let (target, key) = (gpu.unchecked_ref::<js_sys::Object>(), JsValue::from("requestAdapter"));
    let own = Reflect::get_own_property_descriptor(target, &key).ok()?;
    let shadow = object(&[("value", &stand_in), ("configurable", &JsValue::TRUE)]);
    (device.is_object() && Reflect::define_property(target, &key, &shadow).ok()?).then_some(())?;
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = instance.request_adapter(&wgpu::RequestAdapterOptions::default());
    let _ = if own.is_undefined() {
        Reflect::delete_property(target, &key)
    } else {
        Reflect::define_property(target, &key, own.unchecked_ref())
    };
    adapter.await.ok()?.request_device(&wgpu::DeviceDescriptor::default()).await.ok()
}
