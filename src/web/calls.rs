//! The calls that JavaScript can make: the rows of `ops/table.rs`, and the methods of tensors and graphs.

use super::call::Call;
use super::output::{Outcome, Output};
use crate::error::{Code, Error, Result};
use crate::exec::Engine;
use crate::ir::Primitive;
use crate::named::Named;
use crate::ops::options::*;
use crate::pointwise::{Activation, Binary, Unary};
use crate::reduce::Reduce;
use serde::Serialize;
use std::sync::LazyLock;

/// The outer error is in reading the arguments. The inner one is the op's own, and has its name already.
type Run = fn(&Engine, &mut Call) -> Result<Result<Output>>;

/// Where JavaScript offers a call.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Place {
    /// A top-level function.
    Package,
    Engine,
    Tensor,
    Graph,
}

#[derive(Clone, Copy, Serialize)]
pub struct Entry {
    pub name: &'static str,
    places: &'static [Place],
    /// An option that the call's name stands for, as `x.add(y)` stands for `op: "add"`.
    #[serde(skip)]
    pub named_option: Option<&'static str>,
    #[serde(skip)]
    pub run: Run,
}

/// A shape or a text is lent to its op, and every other argument is given.
macro_rules! passed {
    (shape $value:ident) => {
        &$value
    };
    (text $value:ident) => {
        &$value
    };
    (new_shape $value:ident) => {
        &$value
    };
    ($reader:ident $value:ident) => {
        $value
    };
}

/// Makes a `Run`. The method is the engine's, or that of the handle which the reader `$this` finds as the first argument.
macro_rules! run {
    ($([$this:ident])? $method:ident($($parameter:ident: $reader:ident),*) $(+ $builder:ident)?) => {
        |engine, call| {
            let receiver = run!(@receiver engine $(call.$this()?)?);
            $(let $parameter = call.$reader(stringify!($parameter))?;)*
            $(let options: $builder = call.options()?;)?
            call.finish()?;
            let op = || receiver.$method($(passed!($reader $parameter),)* $(options as $builder)?);
            Ok(engine.under_name(call.name, op).output())
        }
    };
    (@receiver $engine:ident) => { $engine };
    (@receiver $engine:ident $handle:expr) => { $handle };
}

macro_rules! places {
    (ops) => {
        &[Place::Package, Place::Engine]
    };
    (ops method) => {
        &[Place::Package, Place::Engine, Place::Tensor]
    };
    (makers) => {
        &[Place::Engine]
    };
}

macro_rules! entries {
    ($($section:ident {$(
        $name:literal $($method:ident)? => $op:ident $parameters:tt $(+ $builder:ident $({ $($option:ident),+ })?)?;
    )+})+) => {
        [$($(Entry::new($name, places!($section $($method)?), run!($op $parameters $(+ $builder)?)),)+)+]
    };
}

const OPS: &[Entry] = &with_ops!(entries);

/// The methods that only a handle has.
const OF_HANDLES: &[Entry] = &[
    Entry::new("reshape", &[Place::Tensor], run!([this_tensor] reshape(shape: new_shape))),
    Entry::new("squeeze", &[Place::Tensor], run!([this_tensor] squeeze(axis: integer))),
    Entry::new("unsqueeze", &[Place::Tensor], run!([this_tensor] unsqueeze(axis: integer))),
    Entry::new("detach", &[Place::Tensor], |_, call| {
        let (this, label) = (call.this_tensor()?, call.text_option("label")?);
        call.finish()?;
        let mut detached = this.detach();
        detached.label = label.map(Into::into);
        Ok(Ok(detached.into()))
    }),
    Entry::new("realRows", &[Place::Tensor], run!([this_tensor] real_rows())),
    Entry::new("argmin", &[Place::Tensor], run!([this_tensor] argmin() + ReduceArgOptions)),
    Entry::new("argmax", &[Place::Tensor], run!([this_tensor] argmax() + ReduceArgOptions)),
    Entry::new("edges", &[Place::Graph], run!([this_graph] edges())),
    Entry::new("inDegree", &[Place::Graph], run!([this_graph] in_degree())),
    Entry::new("reverse", &[Place::Graph], run!([this_graph] reverse())),
    Entry::new("withSelfLoops", &[Place::Graph], run!([this_graph] with_self_loops())),
    // For strew/train alone.
    Entry::new("linked", &[], |_, call| Ok(Ok(call.next().tensor("an input")?.linked().into()))),
    // For strew/onnx alone.
    Entry::new("guardSum", &[], |engine, call| guard(engine, call, Code::Arithmetic)),
    Entry::new("guardIndex", &[], |engine, call| guard(engine, call, Code::IndexOutOfRange)),
];

fn guard(engine: &Engine, call: &mut Call, code: Code) -> Result<Result<Output>> {
    let args = [call.next().tensor("x")?.into(), call.next().tensor("flags")?.into()];
    let message = call.text_option("message")?.unwrap_or_default();
    let guard = Primitive::Guard(Error::new(code, format_args!("{message}")));
    Ok(engine.op("model", || engine.apply(guard, &args)).map(Output::from))
}

/// An op, one of its options, and the values of that option which are each a method of a tensor.
const FAMILIES: [(&str, &str, &[&str]); 4] = [
    ("unary", "op", Unary::NAMES),
    ("elementwise", "op", Binary::NAMES),
    ("activate", "activation", Activation::NAMES),
    ("reduce", "reduce", Reduce::NAMES),
];

impl Entry {
    const fn new(name: &'static str, places: &'static [Place], run: Run) -> Self {
        Self { name, places, named_option: None, run }
    }
}

/// Every call. JavaScript names one by its position here.
pub static CALLS: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let mut calls = [OPS, OF_HANDLES].concat();
    for (op, option, names) in FAMILIES {
        let run = OPS.iter().find(|entry| entry.name == op).expect("a row of the table").run;
        let methods = names.iter().filter(|&&name| name != Reduce::Replace.name());
        calls.extend(methods.map(|&name| Entry { name, places: &[Place::Tensor], named_option: Some(option), run }));
    }
    calls
});
