//! A JavaScript value, as far as ops care, and the reading of one. Nothing that a getter or a proxy throws passes
//! through Rust.

use super::handles::{Handles, Held};
use super::owner::Owner;
use crate::block::Block;
use crate::dtype::DType;
use crate::error::{Code, Error, Result};
use crate::exec::{Graph, Tensor};
use crate::kernel::Source;
use crate::named::Named;
use crate::number::Number;
use crate::shape::Shape;
use js_sys::{Reflect, Uint8Array};
use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;
use strum::{VariantArray, VariantNames};
use wasm_bindgen::prelude::*;

#[derive(Clone, Default)]
pub enum Value {
    /// `undefined` or `null`.
    #[default]
    Absent,
    Bool(bool),
    Number(Number),
    Text(String),
    Tensor(Tensor),
    Graph(Graph),
    /// The dtype of a typed array's class, and its bytes.
    Typed(DType, Uint8Array),
    /// An array, and its length.
    List(Container, usize),
    Object(Container),
    /// Something that no op takes, or that could not be read: the error for using it, which ends "name is ...".
    Unusable(Error),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Absent => f.write_str("missing"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Text(text) => write!(f, "\"{text}\""),
            Self::Tensor(_) => f.write_str("a Tensor"),
            Self::Graph(_) => f.write_str("a Graph"),
            Self::Typed(class, _) => write!(f, "a typed array of {class}"),
            Self::List(..) => f.write_str("an array"),
            Self::Object(_) => f.write_str("an object"),
            Self::Unusable(error) => f.write_str(error.message()),
        }
    }
}

impl Value {
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    pub fn present(self) -> Option<Self> {
        Some(self).filter(|value| !value.is_absent())
    }

    pub fn integer(&self) -> Option<i64> {
        if let Self::Number(number) = self { number.to_integer() } else { None }
    }
}

/// What `Owner::kind_of` finds a value to be, unless it is a live handle of this engine.
#[derive(Clone, Copy, VariantArray, VariantNames)]
pub enum Kind {
    Absent,
    Number,
    Text,
    Truth,
    Bigint,
    List,
    Object,
    Disposed,
    Foreign,
    Uint64,
    Huge,
    Other,
    /// The last. A typed array's number is this one's plus that of its class's dtype.
    Typed,
}

#[derive(Clone)]
pub struct Reader {
    pub owner: Owner,
    pub handles: Rc<RefCell<Handles>>,
}

#[inline(never)]
fn unusable(code: Code, what: &str) -> Value {
    Value::Unusable(Error::new(code, format_args!("{what}")))
}

impl Reader {
    pub fn read(&self, value: &JsValue) -> Value {
        let inside = || Container { reader: self.clone(), value: value.clone() };
        let number = self.owner.kind_of(value);
        let Ok(number) = usize::try_from(number) else {
            return match self.handles.borrow().get(!number as usize) {
                Some(Held::Tensor(tensor)) => Value::Tensor(tensor.clone()),
                Some(Held::Graph(graph)) => Value::Graph(graph.clone()),
                None => Value::Absent,
            };
        };
        match <Kind as VariantArray>::VARIANTS[number.min(Kind::Typed as usize)] {
            Kind::Absent => Value::Absent,
            Kind::Number => Value::Number(Number::Float(value.unchecked_into_f64())),
            Kind::Text => Value::Text(value.as_string().unwrap_or_default()),
            Kind::Truth => Value::Bool(value.is_truthy()),
            Kind::Bigint => match i64::try_from(value.clone()) {
                Ok(integer) => Value::Number(Number::Integer(integer)),
                Err(_) => unusable(Code::BadArgument, "a bigint that int64 cannot hold"),
            },
            Kind::List => match inside().field("length").integer().and_then(|length| u32::try_from(length).ok()) {
                Some(count) => Value::List(inside(), count as usize),
                None => unusable(Code::BadArgument, "an array whose length cannot be read"),
            },
            Kind::Object => Value::Object(inside()),
            Kind::Disposed => unusable(Code::Disposed, "disposed"),
            Kind::Foreign => {
                unusable(Code::BadArgument, "a handle of another engine; top-level functions take no handles")
            }
            Kind::Uint64 => unusable(Code::UnsupportedDtype, "a BigUint64Array, and strew has no uint64"),
            Kind::Huge => unusable(Code::TooLarge, "a typed array of 2 GiB or more"),
            Kind::Typed => match self.owner.bytes_of(value) {
                Ok(bytes) => Value::Typed(DType::ALL[number - Kind::Typed as usize], bytes),
                Err(_) => unusable(Code::BadArgument, "a typed array whose buffer is detached"),
            },
            Kind::Other => unusable(Code::BadArgument, "of a type that strew does not take"),
        }
    }

    fn fetched(&self, value: std::result::Result<JsValue, JsValue>) -> Value {
        value.map_or_else(|_| unusable(Code::BadArgument, "behind a getter that throws"), |value| self.read(&value))
    }
}

/// An array or an object, whose contents are read only when asked for.
#[derive(Clone)]
pub struct Container {
    reader: Reader,
    value: JsValue,
}

impl Container {
    pub fn item(&self, at: usize) -> Value {
        self.reader.fetched(Reflect::get_u32(&self.value, at as u32))
    }

    pub fn field(&self, key: &str) -> Value {
        self.reader.fetched(Reflect::get(&self.value, &key.into()))
    }

    /// The values of a list of this shape as float64, if they are all numbers.
    pub fn floats(&self, shape: &Shape) -> Option<Block> {
        let bytes = self.reader.owner.numbers_of(&self.value, shape.len(), shape.count()).ok()??;
        Source::Array(&bytes).to_block().ok().filter(|block| block.size() / 8 == shape.count())
    }

    pub fn entries(&self) -> Result<Vec<(String, Value)>> {
        let flat = self
            .reader
            .owner
            .entries_of(&self.value)
            .map_err(|_| crate::error!(BadArgument, "an object has a getter that throws"))?;
        let entry =
            |at: u32| (flat.get(2 * at).as_string().unwrap_or_default(), self.reader.read(&flat.get(2 * at + 1)));
        Ok((0..flat.length() / 2).map(entry).collect())
    }
}
