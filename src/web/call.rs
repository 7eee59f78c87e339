//! The arguments of one call from JavaScript, and the readers that the rows of `table` name.
//!
//! Most readers take the next argument. The argument after the last of those is the options object, from which
//! `required`, `activation`, `described` and `options` take fields.

use super::arrays::{self, Overrides};
use super::graphs;
use super::options::{Fields, FromValue};
use super::reader::Reader;
use super::value::Value;
use crate::dtype::DType;
use crate::engine::Tensor;
use crate::error::Result;
use crate::number::Number;
use crate::ops::args::{GraphInput, Input};
use crate::ops::by_type::ByType;
use crate::ops::options::Builder;
use crate::ops::relations::Relation;
use crate::pointwise::Activation;
use crate::shape::Shape;
use wasm_bindgen::JsValue;

pub struct Call<'a> {
    reader: &'a Reader,
    rest: std::slice::Iter<'a, JsValue>,
    /// The options that have not been taken yet, once their object has been read.
    fields: Option<Fields>,
}

type Pairs = ByType<(Input<'static>, Input<'static>)>;

impl<'a> Call<'a> {
    pub fn new(reader: &'a Reader, args: &'a [JsValue]) -> Self {
        Self { reader, rest: args.iter(), fields: None }
    }

    #[inline(never)]
    pub fn next(&mut self) -> Value {
        self.rest.next().map_or(Value::Absent, |value| self.reader.read(value))
    }

    fn fields(&mut self) -> Result<&mut Fields> {
        let fields = match self.fields.take() {
            Some(fields) => fields,
            None => Fields::new(&self.next(), "options")?,
        };
        Ok(self.fields.insert(fields))
    }

    /// Fails if there is an option that no reader has taken.
    #[inline(never)]
    pub fn finish(&mut self) -> Result<()> {
        self.fields()?.finish()
    }

    #[inline(never)]
    pub fn input(&mut self, name: &str) -> Result<Input<'static>> {
        Input::from_value(self.next(), name)
    }

    /// An input for which `null` means none.
    pub fn optional(&mut self, name: &str) -> Result<Input<'static>> {
        arrays::optional(self.next(), name)
    }

    /// An input whose own shape and dtype give way to the options of those names.
    pub fn described(&mut self, name: &str) -> Result<Input<'static>> {
        let (value, fields) = (self.next(), self.fields()?);
        arrays::input(value, name, Overrides { shape: fields.take("shape"), dtype: fields.take("dtype") })
    }

    pub fn dtype(&mut self, name: &str) -> Result<DType> {
        self.next().dtype(name)
    }

    pub fn inputs(&mut self, name: &str) -> Result<Vec<Input<'static>>> {
        let (value, mut inputs) = (self.next(), Vec::new());
        let (list, count) = value.list(name)?;
        for at in 0..count {
            inputs.push(Input::from_value(list.item(at), &format!("{name}[{at}]"))?);
        }
        Ok(inputs)
    }

    pub fn number(&mut self, name: &str) -> Result<Number> {
        Number::from_value(self.next(), name)
    }

    pub fn size(&mut self, name: &str) -> Result<usize> {
        self.next().size(name)
    }

    pub fn shape(&mut self, name: &str) -> Result<Shape> {
        self.next().shape(name, None)
    }

    /// A shape for the elements of `tensor`, in which one length may be -1.
    pub fn new_shape(&mut self, name: &str, tensor: &Tensor) -> Result<Shape> {
        self.next().shape(name, Some(tensor.shape.count()))
    }

    pub fn graph(&mut self, name: &str) -> Result<GraphInput<'static>> {
        graphs::graph(self.next(), name)
    }

    pub fn relations(&mut self, name: &str) -> Result<Vec<Relation<'static>>> {
        graphs::relations(self.next(), name)
    }

    pub fn by_type(&mut self, name: &str) -> Result<ByType<Input<'static>>> {
        graphs::inputs_by_type(self.next(), name)
    }

    /// As `by_type`, where `null` means none.
    pub fn nodes(&mut self, name: &str) -> Result<Option<ByType<Input<'static>>>> {
        self.next().present().map(|value| graphs::inputs_by_type(value, name)).transpose()
    }

    pub fn node_winners(&mut self, name: &str) -> Result<Pairs> {
        graphs::winners_by_type(self.next(), name, "argNode")
    }

    pub fn edge_winners(&mut self, name: &str) -> Result<Pairs> {
        graphs::winners_by_type(self.next(), name, "arg")
    }

    /// An option that the op cannot do without, and that is a parameter of its own in Rust.
    pub fn required<T: FromValue>(&mut self, name: &str) -> Result<T> {
        T::from_value(self.fields()?.take(name), name)
    }

    /// A required count. Unlike a size, one that is too great is a bad argument.
    pub fn how_many(&mut self, name: &str) -> Result<usize> {
        let value = self.fields()?.take(name);
        value.size(name).map_err(|_| value.unexpected(name, "an integer from 0 to 2147483647"))
    }

    /// A required activation, with its `slope`.
    pub fn activation(&mut self, name: &str) -> Result<Activation> {
        let activation = self.required(name)?;
        self.fields()?.with_slope(activation)
    }

    /// Every option that the op's builder has.
    pub fn options<T: Builder>(&mut self, _: &str) -> Result<T> {
        self.fields()?.settings(T::KEYS).map(T::of)
    }
}
