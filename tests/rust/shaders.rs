//! Has wgpu validate the shaders' variants against the default limits. They are found by running every kind of call on a
//! device that checks its work and runs none.

use crate::args::{Arg, number, object, shaped, text};
use crate::calls::Call;
use crate::dispatch::dispatch;
use crate::forms::build;
use crate::spec::{Form, OTHERS, REDUCING, STARTS, Spec, Start, VARIANTS};
use std::cell::Cell;
use std::collections::BTreeSet;
use strew::{DType, Engine, Reduce};

/// Everything that a shader is specialised by. A group of 200 elements has partial results.
fn every_spec() -> Vec<Spec> {
    let (mut specs, mut seen) = (Vec::new(), BTreeSet::new());
    for form in [&REDUCING[..], &OTHERS].concat() {
        let variants =
            if matches!(form, Form::Scatter | Form::Segment | Form::Elements | Form::Nd) { 3 } else { VARIANTS };
        for (&dtype, &reduce) in
            DType::all().iter().flat_map(|dtype| Reduce::all().iter().map(move |reduce| (dtype, reduce)))
        {
            for (start, variant) in
                STARTS.into_iter().flat_map(|start| (0..variants).map(move |variant| (start, variant)))
            {
                for (k, width) in (0..4).flat_map(|k| [1, 4].map(|width| (k, width))) {
                    let (ignores_nan, outer, seed) = (k % 2 == 1, 1 + k / 2, Cell::new(variant as u64));
                    let spec = Spec {
                        form,
                        dtype,
                        reduce,
                        start,
                        ignores_nan,
                        variant,
                        elements: 201,
                        groups: 2,
                        hub: 90,
                        width,
                        outer,
                        is_coarse: true,
                        seed,
                    };
                    let spec = spec.made_valid();
                    let is_refused = spec.dtype == DType::Float64 && spec.reduce != Reduce::Replace;
                    // Dtypes and reducers are crossed with each other, and a few of each with all the rest.
                    let is_plain = (start, variant, k) == (Start::Default, 0, 0) && form == Form::Scatter;
                    let is_typical = [DType::Float32, DType::Float16, DType::Int64].contains(&dtype)
                        && [Reduce::Sum, Reduce::Max].contains(&reduce);
                    let is_wanted = is_plain || is_typical || OTHERS.contains(&form) && start == Start::Default;
                    if is_wanted && !is_refused && seen.insert(format!("{spec:?}")) {
                        specs.push(spec);
                    }
                }
            }
        }
    }
    specs
}

/// The calls that specs do not make.
fn other_calls() -> Vec<Call> {
    let call = |op, args| Call { op, args, expected: Vec::new(), slack: [0.0; 2] };
    let mut calls = Vec::new();
    for (nodes, &dtype) in [3, 4].into_iter().flat_map(|nodes| DType::all().iter().map(move |dtype| (nodes, dtype))) {
        let zeros = |dtype| shaped(dtype, &[nodes], &vec![0; nodes * DType::size(dtype)]);
        let graph =
            || object([("src", zeros(DType::Int32)), ("dst", zeros(DType::Int32)), ("numNodes", number(nodes))]);
        let at_d = |arg| object([("d", arg)]);
        if dtype == DType::Float32 {
            calls.push(call("edgeNormalize", vec![graph(), zeros(dtype), object([("by", text("symmetric"))])]));
        }
        if dtype.is_integer() {
            let relations =
                Arg::List(vec![object([("graph", graph()), ("srcType", text("a")), ("dstType", text("d"))])]);
            let winners = object([("arg", zeros(dtype)), ("argRelation", zeros(dtype))]);
            calls.push(call("heteroEdgeBackward", vec![relations, at_d(zeros(DType::Float32)), at_d(winners)]));
            calls.push(call(
                "segmentExpand",
                vec![
                    shaped(dtype, &[nodes - 1], &vec![0; (nodes - 1) * dtype.size()]),
                    zeros(dtype),
                    object([("size", number(0))]),
                ],
            ));
        }
    }
    calls
}

#[test]
fn the_variants_are_valid() {
    let (device, queue) = wgpu::Device::noop(&Default::default());
    let engine = Engine::gpu(device, queue);
    for call in every_spec().iter().map(build).chain(other_calls()) {
        let resident: Vec<_> = call.args.iter().map(|arg| arg.resident(&engine).unwrap()).collect();
        dispatch(&engine, call.op, &resident).unwrap().unwrap();
        // strew notices that nothing ran. A refused shader would be the earlier fault, and the one reported.
        if let Err(error) = pollster::block_on(engine.sync()) {
            assert!(error.message().contains("dropped this work"), "{error}");
        }
    }
}
