//! Calls of ops, with their right answers, and the making of them on an engine.

use crate::array::Array;
use std::rc::Rc;
use strew::block::Block;
use strew::cpu::block_of;
use strew::engine::{Engine, Tensor};
use strew::error::Result;
use strew::number::Number;
use strew::ops::args::{Bytes, Container, TypedArray, Value};
use strew::ops::{self, OPS, Output};

#[derive(Clone)]
pub enum Arg {
    Plain(Value),
    Array(Array),
    Graph(Vec<(&'static str, Arg)>),
    Object(Vec<(&'static str, Arg)>),
    List(Vec<Arg>),
}

pub fn number(value: usize) -> Arg {
    Arg::Plain(Value::Number(Number::Float(value as f64)))
}

pub fn text(value: impl ToString) -> Arg {
    Arg::Plain(Value::Text(value.to_string()))
}

pub fn flag(value: bool) -> Arg {
    Arg::Plain(Value::Bool(value))
}

pub fn dims(shape: &[usize]) -> Arg {
    Arg::List(shape.iter().copied().map(number).collect())
}

pub struct Call {
    pub op: &'static str,
    pub args: Vec<Arg>,
    /// The result's tensors, in order.
    pub expected: Vec<Array>,
    /// As `Array::check` takes it: for wasm against the model, and for WebGPU against wasm.
    pub slack: [f64; 2],
}

struct Fields(Vec<(String, Value)>);

impl Container for Fields {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn item(&self, at: usize) -> Value {
        self.0[at].1.clone()
    }

    fn field(&self, key: &str) -> Value {
        self.0.iter().find(|(known, _)| known == key).map(|(_, value)| value.clone()).unwrap_or_default()
    }

    fn entries(&self) -> Result<Vec<(String, Value)>> {
        Ok(self.0.clone())
    }
}

fn call(engine: &Engine, op: &str, args: &[Value]) -> Output {
    let number = OPS.iter().position(|(name, _)| *name == op).unwrap();
    ops::call(engine, number, &std::array::from_fn(|i| args.get(i).cloned().unwrap_or_default())).unwrap()
}

/// With an engine, arrays and graphs are uploaded to it.
fn to_value(arg: &Arg, engine: Option<&Engine>) -> Value {
    let object = |fields: &[(&str, Arg)], engine| {
        Value::Object(Rc::new(Fields(
            fields.iter().map(|(key, arg)| (key.to_string(), to_value(arg, engine))).collect(),
        )))
    };
    let uploaded = |op: &str, value: Value| match engine.map(|engine| call(engine, op, std::slice::from_ref(&value))) {
        Some(Output::Tensor(tensor)) => Value::Tensor(tensor),
        Some(Output::Graph(graph)) => Value::Graph(graph),
        _ => value,
    };
    match arg {
        Arg::Plain(value) => value.clone(),
        Arg::Object(fields) => object(fields, engine),
        Arg::Graph(fields) => uploaded("graph", object(fields, None)),
        Arg::List(items) => {
            Value::List(Rc::new(Fields(items.iter().map(|item| (String::new(), to_value(item, engine))).collect())))
        }
        Arg::Array(array) => {
            let bytes = Bytes::Block(Rc::new(Block::copy_of(&array.bytes()).unwrap()));
            let data = Arg::Plain(Value::Typed(TypedArray { class: array.dtype.carrier(), bytes }));
            uploaded(
                "tensor",
                object(&[("data", data), ("shape", dims(&array.shape)), ("dtype", text(array.dtype))], None),
            )
        }
    }
}

fn tensors(output: Output) -> Vec<Tensor> {
    match output {
        Output::Tensor(tensor) => vec![tensor],
        Output::List(items) => items.into_iter().flat_map(tensors).collect(),
        Output::Record(fields) => fields.into_iter().flat_map(|(_, item)| tensors(item)).collect(),
        Output::Graph(_) => Vec::new(),
    }
}

impl Call {
    /// Three results: from host inputs, from resident ones, and from those again, with whatever was cached.
    pub fn run(&self, engine: &Engine) -> [Vec<Tensor>; 3] {
        let values = |engine| self.args.iter().map(|arg| to_value(arg, engine)).collect::<Vec<_>>();
        let (host, resident) = (values(None), values(Some(engine)));
        [&host, &resident, &resident].map(|args| tensors(call(engine, self.op, args)))
    }

    /// The result on a wasm engine, which must have the same bits all three times.
    pub fn run_on_wasm(&self, engine: &Engine) -> Vec<Array> {
        let results = self.run(engine);
        let bytes = |result: &[Tensor]| {
            result.iter().map(|tensor| block_of(tensor.buffer()).items::<u8>().to_vec()).collect::<Vec<_>>()
        };
        assert!(results.iter().all(|result| bytes(result) == bytes(&results[0])), "a cached sort changed the bits");
        results[0]
            .iter()
            .map(|tensor| Array::from_bytes(tensor.dtype, &tensor.shape, block_of(tensor.buffer()).items()))
            .collect()
    }
}

pub fn check_all(got: &[Array], expected: &[Array], slack: f64) -> std::result::Result<(), String> {
    assert_eq!(got.len(), expected.len());
    let check = |(part, (got, expected)): (usize, (&Array, &Array))| {
        got.check(expected, slack).map_err(|why| format!("result {part}: {why}"))
    };
    got.iter().zip(expected).enumerate().try_for_each(check)
}
