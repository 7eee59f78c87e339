//! Tests of the public API. They run natively, and with `wasm-pack test --headless --chrome` in a browser, on wasm's
//! SIMD and on WebGPU.

#[cfg(target_arch = "wasm32")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

/// A test on both targets.
macro_rules! tests {
    ($($function:item)+) => {$(
        #[cfg_attr(not(target_arch = "wasm32"), test)]
        #[cfg_attr(target_arch = "wasm32", wasm_bindgen_test::wasm_bindgen_test)]
        $function
    )+};
}

mod api;
mod args;
mod array;
mod calls;
#[cfg(not(target_arch = "wasm32"))]
mod conformance;
mod dispatch;
mod forms;
mod formulas;
mod gradients;
mod kernels;
mod model;
#[cfg(all(feature = "gpu", not(target_arch = "wasm32")))]
mod on_a_gpu;
#[cfg(target_arch = "wasm32")]
mod on_webgpu;
mod order;
mod properties;
#[cfg(all(feature = "gpu", not(target_arch = "wasm32")))]
mod shaders;
mod spec;
mod totals;
