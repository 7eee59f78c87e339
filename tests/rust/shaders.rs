//! Has naga validate every shader variant. They are found by running every kind of call on a device that only listens.

use crate::array::Array;
use crate::calls::{Arg, Call, number, text};
use crate::forms::build;
use crate::spec::{Form, OTHERS, REDUCING, STARTS, Spec, VARIANTS};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;
use strew::dtype::DType;
use strew::engine::Engine;
use strew::gpu::{Describe, Device, Gpu, Launch, Shader};
use strew::kernel::{Buffer, Memory, Source, Usage};
use strew::named::Named;
use strew::reduce::Reduce;

struct Sized(usize);

impl Memory for Sized {
    fn size(&self) -> usize {
        self.0
    }
}

#[derive(Default)]
struct Listener(RefCell<BTreeSet<Shader>>);

impl Device for Listener {
    fn max_bytes(&self) -> usize {
        128 << 20
    }

    fn usage(&self) -> Usage {
        Usage::default()
    }

    fn begin(&self, _: &'static str) {}

    fn allocate(&self, bytes: usize) -> Buffer {
        Buffer::new(Sized(bytes))
    }

    fn upload(&self, source: Source) -> Buffer {
        self.allocate(source.size())
    }

    fn launch(&self, launch: &Launch) {
        assert!(launch.bindings.len() <= 8, "more storage buffers than the default limit");
        let absent_outputs = launch.bindings.iter().filter(|binding| binding.is_written && binding.buffer.is_none());
        assert!(absent_outputs.count() <= 1, "two outputs would share one spare buffer");
        self.0.borrow_mut().insert(launch.shader.clone());
    }

    fn watch(&self, _: &Buffer, _: &Buffer, _: Describe) {}
}

/// Everything that a shader is specialised by. 200 elements in a group take a pass of partial results.
fn every_spec() -> Vec<Spec> {
    let (mut specs, mut seen) = (Vec::new(), BTreeSet::new());
    for form in [&REDUCING[..], &OTHERS].concat() {
        let variants =
            if matches!(form, Form::Scatter | Form::Segment | Form::Elements | Form::Nd) { 3 } else { VARIANTS };
        for (&dtype, &reduce) in
            DType::ALL.iter().flat_map(|dtype| Reduce::ALL.iter().map(move |reduce| (dtype, reduce)))
        {
            for (start, variant) in
                STARTS.into_iter().flat_map(|start| (0..variants).map(move |variant| (start, variant)))
            {
                for (k, width) in (0..4).flat_map(|k| [1, 2, 4, 8, 16, 32].map(|width| (k, width))) {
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
                    if !is_refused && (width <= 8 || form == Form::Linear) && seen.insert(format!("{spec:?}")) {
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
    for (nodes, &dtype) in [3, 4].into_iter().flat_map(|nodes| DType::ALL.iter().map(move |dtype| (nodes, dtype))) {
        let zeros = |dtype| Arg::Array(Array::integers(dtype, &[nodes], vec![0; nodes]));
        let graph = || {
            Arg::Graph(vec![("src", zeros(DType::Int32)), ("dst", zeros(DType::Int32)), ("numNodes", number(nodes))])
        };
        let at_d = |arg| Arg::Object(vec![("d", arg)]);
        if dtype == DType::Float32 {
            calls
                .push(call("edgeNormalize", vec![graph(), zeros(dtype), Arg::Object(vec![("by", text("symmetric"))])]));
        }
        if dtype.is_integer() {
            let relations =
                Arg::List(vec![Arg::Object(vec![("graph", graph()), ("srcType", text("a")), ("dstType", text("d"))])]);
            let winners = Arg::Object(vec![("arg", zeros(dtype)), ("argRelation", zeros(dtype))]);
            calls.push(call("heteroEdgeBackward", vec![relations, at_d(zeros(DType::Float32)), at_d(winners)]));
            calls.push(call(
                "segmentExpand",
                vec![
                    Arg::Array(Array::integers(dtype, &[nodes - 1], vec![0; nodes - 1])),
                    zeros(dtype),
                    Arg::Object(vec![("size", number(0))]),
                ],
            ));
        }
    }
    calls
}

fn pieces(folder: &Path) -> Vec<(String, String)> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: &Path| vec![(path.display().to_string(), std::fs::read_to_string(path).unwrap())];
    paths.flat_map(|path| if path.is_dir() { pieces(&path) } else { read(&path) }).collect()
}

#[test]
fn every_variant_is_valid() {
    let listener = Rc::new(Listener::default());
    let engine = Engine::new(Gpu(listener.clone()), false);
    every_spec().iter().map(build).chain(other_calls()).for_each(|call| drop(call.run(&engine)));

    let sources: Vec<_> = listener.0.take().iter().map(Shader::source).collect();
    for source in &sources {
        let module =
            naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
        let validated = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
        validated.unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    }
    for (path, piece) in pieces(Path::new(env!("OUT_DIR"))) {
        let has_piece = |source: &String| piece.split('$').all(|part| source.contains(part));
        assert!(sources.iter().any(has_piece), "no variant used {path}");
    }
    println!("{} variants", sources.len());
}
