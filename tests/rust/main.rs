//! The crate's tests. `cargo test` runs them natively, and `wasm-pack test` in a browser, where the kernels are v128
//! and WebGPU is there too.

/// A test on both targets.
macro_rules! tests {
    ($($function:item)+) => {$(
        #[cfg_attr(not(target_arch = "wasm32"), test)]
        #[cfg_attr(target_arch = "wasm32", wasm_bindgen_test::wasm_bindgen_test)]
        $function
    )+};
}

mod array;
mod calls;
mod float16;
mod forms;
mod model;
mod properties;
#[cfg(not(target_arch = "wasm32"))]
mod shaders;
mod spec;
#[cfg(target_arch = "wasm32")]
mod webgpu;

#[cfg(target_arch = "wasm32")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
