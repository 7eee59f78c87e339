//! Tests of the public API. They run natively, and on wasm32 under Node, where the kernels are v128.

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
mod kernels;
mod model;
#[cfg(all(feature = "gpu", not(target_arch = "wasm32")))]
mod on_a_gpu;
mod order;
mod properties;
#[cfg(all(feature = "gpu", not(target_arch = "wasm32")))]
mod shaders;
mod spec;
mod totals;
