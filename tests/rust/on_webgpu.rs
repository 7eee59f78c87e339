//! The crate on a browser's WebGPU, through wgpu alone, as another crate would use it. These fail if there is no adapter.

use crate::calls::check_all;
use crate::forms::build;
use crate::spec::{Form, OTHERS, REDUCING, runner, specs};
use proptest::strategy::{Strategy, ValueTree};
use strew::{DType, Engine, ErrorCode, Reduce};
use wasm_bindgen_test::wasm_bindgen_test;

async fn open() -> Engine {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = instance.request_adapter(&Default::default()).await.expect("an adapter");
    assert_eq!(adapter.get_info().backend, wgpu::Backend::BrowserWebGpu);
    let (device, queue) = adapter.request_device(&Default::default()).await.unwrap();
    Engine::gpu(device, queue)
}

/// Tries `cases` calls of each form.
async fn agree_with_wasm(forms: &[Form], cases: usize) {
    let (gpu, cpu, mut runner) = (open().await, Engine::cpu(), runner(1));
    for &form in forms {
        let strategy = specs(&[form], 10_000, true)
            .prop_filter("float64", |spec| spec.dtype != DType::Float64 || spec.reduce == Reduce::Replace);
        for _ in 0..cases {
            let spec = strategy.new_tree(&mut runner).unwrap().current();
            let call = build(&spec);
            let outcome = check_all(&call.outcome(&gpu).await, &call.run(&cpu), call.slack[1]);
            outcome.unwrap_or_else(|why| panic!("{spec:?}: {why}"));
        }
    }
    gpu.sync().await.unwrap();
    assert_eq!(gpu.memory().bytes, 0);
}

#[wasm_bindgen_test]
async fn reductions_agree_with_wasm() {
    agree_with_wasm(&REDUCING, 2).await;
}

#[wasm_bindgen_test]
async fn other_ops_agree_with_wasm() {
    agree_with_wasm(&OTHERS, 2).await;
}

#[wasm_bindgen_test]
async fn sorts_counts_and_neighbors_agree_with_the_model() {
    let gpu = open().await;
    for call in crate::order::one_of_each() {
        let outcome = check_all(&call.outcome(&gpu).await, &call.expected, call.slack[1]);
        outcome.unwrap_or_else(|why| panic!("{}: {why}", call.op));
    }
}

/// Only a GPU engine finds this late, so it also shows that the work ran there.
#[wasm_bindgen_test]
async fn a_bad_index_on_the_gpu_fails_the_read_and_nothing_else() {
    let gpu = open().await;
    let x = gpu.upload(&[1f32, 2.]).unwrap();
    let picked = x.gather(gpu.index(&[1]).unwrap().add(4).unwrap(), Default::default()).unwrap();
    assert_eq!(picked.read::<f32>().await.unwrap_err().code(), ErrorCode::IndexOutOfRange);
    assert_eq!(x.mul(2).unwrap().read::<f32>().await.unwrap(), [2., 4.]);
}
