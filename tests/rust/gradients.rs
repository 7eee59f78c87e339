//! `Engine::grad`. The rules themselves are held against PyTorch and finite differences from JavaScript.

use pollster::block_on;
use strew::{DType, Engine, ErrorCode, Result, Tensor};

fn values(x: &Tensor) -> Vec<f32> {
    block_on(x.read()).unwrap()
}

fn cubes(inputs: &[Tensor]) -> Result<Tensor> {
    inputs[0].pow(3)?.sum(Default::default())
}

tests! {
    fn an_input_is_told_from_other_uses_of_its_tensor() {
        let engine = Engine::cpu();
        let (x, unused) = (engine.upload(&[2f32, 5.]).unwrap(), engine.upload(&[1f32]).unwrap());
        let found = engine.grad([&x, &unused], |inputs| inputs[0].mul(&x)?.sum(Default::default())).unwrap();
        assert_eq!([&found.value, &found.grads[0], &found.grads[1]].map(values), [vec![29.], vec![2., 5.], vec![0.]]);
    }

    fn a_gradient_has_a_gradient_with_fusion_and_without() {
        for fuse in [true, false] {
            let engine = Engine::cpu();
            engine.set_fuse(fuse);
            let x = engine.upload(&[1f32, 2.]).unwrap();
            let second = engine.grad([&x], |inputs| engine.grad(inputs, cubes)?.grads[0].sum(Default::default()));
            assert_eq!(values(&second.unwrap().grads[0]), [6., 12.]);
        }
    }

    fn a_refusal_leaves_nothing_behind() {
        let engine = Engine::cpu();
        let x = engine.upload(&[1f32, 2.]).unwrap();
        let before = engine.memory().bytes;
        let wide = |inputs: &[Tensor]| inputs[0].cast(DType::Float64)?.sum(Default::default())?.cast(DType::Float32);
        assert_eq!(engine.grad([&x], wide).unwrap_err().code(), ErrorCode::BadArgument);
        assert_eq!(engine.grad([&x], |inputs| inputs[0].exp()).unwrap_err().code(), ErrorCode::ShapeMismatch);
        assert_eq!(engine.memory().bytes, before);
        assert_eq!(values(&engine.grad([&x], cubes).unwrap().grads[0]), [3., 12.]);
    }

    fn a_very_long_chain_overflows_no_stack() {
        let engine = Engine::cpu();
        let x = engine.upload(&[1f32]).unwrap();
        let chain = |inputs: &[Tensor]| (0..50_000).try_fold(inputs[0].clone(), |x, _| x.neg());
        assert_eq!(values(&engine.grad([&x], chain).unwrap().grads[0]), [1.]);
        assert!(engine.grad([&x], |inputs| chain(inputs)?.cast(DType::Int32)).is_err());
    }
}
