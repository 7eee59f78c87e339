//! WebGPU against wasm. These fail, and do not skip, where there is no WebGPU.

use crate::array::Array;
use crate::calls::check_all;
use crate::forms::build;
use crate::spec::{Form, OTHERS, REDUCING, runner, specs};
use proptest::strategy::{Strategy, ValueTree};
use strew::cpu::Cpu;
use strew::dtype::DType;
use strew::engine::Engine;
use strew::gpu::Gpu;
use strew::gpu::web::WebDevice;
use strew::reduce::Reduce;
use wasm_bindgen_test::wasm_bindgen_test;

async fn agree_with_wasm(forms: &[Form], cases: u32) {
    let device = WebDevice::open(true).await.expect("WebGPU");
    let (gpu, wasm) = (Engine::new(Gpu(device.clone()), false), Engine::new(Cpu::new(1), false));
    let strategy = specs(forms, 40_000, true)
        .prop_filter("float64", |spec| spec.dtype != DType::Float64 || spec.reduce == Reduce::Replace);
    let mut runner = runner(cases);
    for _ in 0..cases {
        let spec = strategy.new_tree(&mut runner).unwrap().current();
        let (call, mut runs) = (build(&spec), Vec::new());
        for result in call.run(&gpu) {
            let mut arrays = Vec::new();
            for tensor in result {
                let bytes = device
                    .read(tensor.buffer(), |bytes| Ok(bytes.to_vec()))
                    .await
                    .unwrap_or_else(|error| panic!("{spec:?}: {error:?}"));
                arrays.push(Array::from_bytes(tensor.dtype, &tensor.shape, &bytes));
            }
            runs.push(arrays);
        }
        check_all(&runs[0], &call.run_on_wasm(&wasm), call.slack[1]).unwrap_or_else(|why| panic!("{spec:?}: {why}"));
        for run in &runs[1..] {
            check_all(run, &runs[0], 0.0).unwrap_or_else(|why| panic!("{spec:?}, run again: {why}"));
        }
    }
    device.sync().await.unwrap();
    assert_eq!(gpu.backend().usage().live, 0);
    device.close();
}

#[wasm_bindgen_test]
async fn scatters_and_segments_agree_with_wasm() {
    agree_with_wasm(&REDUCING[..4], 200).await;
}

#[wasm_bindgen_test]
async fn aggregates_agree_with_wasm() {
    agree_with_wasm(&REDUCING[4..], 80).await;
}

#[wasm_bindgen_test]
async fn other_ops_agree_with_wasm() {
    agree_with_wasm(&OTHERS, 160).await;
}
