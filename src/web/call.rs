//! The arguments of one call from JavaScript, and the readers that the rows of `ops/table.rs` name.
//!
//! Most readers take the next argument. The argument after the last of those is the options object, from which
//! `required`, `activation`, `described` and `options` take fields.

use super::arrays::{self, Overrides};
use super::graphs;
use super::hints;
use super::options::{Fields, FromValue};
use super::value::{Reader, Value};
use crate::dtype::DType;
use crate::error::Result;
use crate::exec::{Graph, Tensor};
use crate::number::Number;
use crate::ops::args::{GraphInput, Input};
use crate::ops::by_type::ByType;
use crate::ops::options::{Builder, Key};
use crate::ops::relations::Relation;
use crate::pointwise::Activation;
use crate::shape::Shape;
use wasm_bindgen::JsValue;

pub struct Call<'a> {
    /// The function or method that was called.
    pub name: &'static str,
    /// An option whose value is `name`.
    named_option: Option<&'static str>,
    reader: &'a Reader,
    rest: std::slice::Iter<'a, JsValue>,
    /// The options that have not been taken yet, once their object has been read.
    fields: Option<Fields>,
    /// What stood in the place of the options, if it was no object.
    misplaced: Option<Value>,
    /// The options of the op's builder, once they have been asked for.
    keys: &'static [Key],
    /// The number of elements of the tensor whose method this is.
    count: Option<usize>,
}

type Pairs = ByType<(Input<'static>, Input<'static>)>;

impl<'a> Call<'a> {
    pub fn new(
        name: &'static str,
        named_option: Option<&'static str>,
        reader: &'a Reader,
        args: &'a [JsValue],
    ) -> Self {
        Self { name, named_option, reader, rest: args.iter(), fields: None, misplaced: None, keys: &[], count: None }
    }

    #[inline(never)]
    pub fn next(&mut self) -> Value {
        self.rest.next().map_or(Value::Absent, |value| self.reader.read(value))
    }

    fn fields(&mut self) -> Result<&mut Fields> {
        if let Some(fields) = self.fields.take() {
            return Ok(self.fields.insert(fields));
        }
        let mut given = self.next();
        // The error for this waits, since what it can suggest depends on the op's options.
        if !matches!(given, Value::Absent | Value::Object(_)) {
            self.misplaced = Some(std::mem::take(&mut given));
        }
        let mut fields = Fields::new(&given, "options")?;
        if let Some(option) = self.named_option {
            fields.put_first(option, Value::Text(self.name.into()));
        }
        Ok(self.fields.insert(fields))
    }

    /// An option that must be there.
    fn needed(&mut self, name: &str) -> Result<Value> {
        let value = self.fields()?.take(name);
        match &self.misplaced {
            Some(given) if value.is_absent() => Err(given.unexpected("options", &format!("an object with \"{name}\""))),
            _ => Ok(value),
        }
    }

    /// Fails if the options are no object, or there is one that no reader has taken.
    #[inline(never)]
    pub fn finish(&mut self) -> Result<()> {
        let keys = self.keys;
        self.fields()?.finish_with(|option| hints::for_unknown(option, keys))?;
        let Some(given) = &self.misplaced else { return Ok(()) };
        Err(given.unexpected("options", &format!("a plain object{}", hints::for_misplaced(self.name, given, keys))))
    }

    /// The tensor whose method this is.
    pub fn this_tensor(&mut self) -> Result<Tensor> {
        self.next().tensor("this").inspect(|tensor| self.count = Some(tensor.shape.count()))
    }

    /// The graph whose method this is.
    pub fn this_graph(&mut self) -> Result<Graph> {
        self.next().graph("this")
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

    pub fn text(&mut self, name: &str) -> Result<String> {
        self.next().text(name).map(String::from)
    }

    pub fn integer(&mut self, name: &str) -> Result<i64> {
        i64::from_value(self.next(), name)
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

    /// A shape for the elements of `this_tensor`, in which one length may be -1.
    pub fn new_shape(&mut self, name: &str) -> Result<Shape> {
        self.next().shape(name, self.count)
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
        T::from_value(self.needed(name)?, name)
    }

    pub fn text_option(&mut self, name: &str) -> Result<Option<String>> {
        self.fields()?.take(name).present().map(|value| value.text(name).map(String::from)).transpose()
    }

    /// A required count. Unlike a size, one that is too great is a bad argument.
    pub fn how_many(&mut self, name: &str) -> Result<usize> {
        let value = self.needed(name)?;
        value.size(name).map_err(|_| value.unexpected(name, "an integer from 0 to 2147483647"))
    }

    /// A required activation, with its `slope`.
    pub fn activation(&mut self, name: &str) -> Result<Activation> {
        let activation = self.required(name)?;
        self.fields()?.with_slope(activation)
    }

    /// Every option that the op's builder has.
    pub fn options<T: Builder>(&mut self) -> Result<T> {
        self.keys = T::KEYS;
        self.fields()?.settings(T::KEYS).map(T::of)
    }
}
