//! A JavaScript value, as far as ops care. Arrays and objects are read only when asked.

use crate::dtype::DType;
use crate::engine::{Graph, Tensor};
use crate::error::{Error, Result};
use crate::kernel::Source;
use crate::named::{Named, position};
use crate::number::Number;
use crate::shape::{MAX_ELEMENTS, MAX_RANK, Shape};
use crate::{ensure, error};
use std::fmt;
use std::rc::Rc;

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
    Typed(TypedArray),
    List(Rc<dyn Container>),
    Object(Rc<dyn Container>),
    /// Something that no op takes, or that could not be read: the error for using it, which ends "name is ...".
    Unusable(Error),
}

/// A list has items, and an object has fields.
pub trait Container {
    fn count(&self) -> usize;
    fn item(&self, at: usize) -> Value;
    fn field(&self, key: &str) -> Value;
    fn entries(&self) -> Result<Vec<(String, Value)>>;
}

#[derive(Clone)]
pub struct TypedArray {
    /// The dtype of the array's class.
    pub class: DType,
    pub bytes: Bytes,
}

#[derive(Clone)]
pub enum Bytes {
    Block(Rc<crate::block::Block>),
    #[cfg(target_arch = "wasm32")]
    Array(js_sys::Uint8Array),
}

impl Bytes {
    pub fn source(&self) -> Source<'_> {
        match self {
            Self::Block(block) => Source::Bytes(block.items()),
            #[cfg(target_arch = "wasm32")]
            Self::Array(array) => Source::Array(array),
        }
    }
}

impl TypedArray {
    pub fn holds(&self, dtype: DType) -> bool {
        self.class == dtype || self.class == dtype.carrier()
    }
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
            Self::Typed(array) => write!(f, "a typed array of {}", array.class),
            Self::List(_) => f.write_str("an array"),
            Self::Object(_) => f.write_str("an object"),
            Self::Unusable(error) => f.write_str(error.message()),
        }
    }
}

impl Value {
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    /// The error for finding this value at `name`, where `wanted` was expected.
    #[cold]
    pub fn unexpected(&self, name: &str, wanted: &str) -> Error {
        match self {
            Self::Unusable(error) => Error::new(error.code(), format_args!("{name} is {self}")),
            _ => error!(BadArgument, "{name} is {self}, but must be {wanted}"),
        }
    }

    pub fn integer(&self) -> Option<i64> {
        if let Self::Number(number) = self { number.to_integer() } else { None }
    }

    /// A length or a count.
    pub fn size(&self, name: &str) -> Result<usize> {
        let is_huge = matches!(self, Self::Number(number) if number.to_float() > MAX_ELEMENTS as f64 && number.to_float().is_finite());
        ensure!(!is_huge, TooLarge, "{name} is {self}; the most is 2147483647");
        let size =
            self.integer().filter(|size| *size >= 0).ok_or_else(|| self.unexpected(name, "an integer, 0 or more"))?;
        Ok(size as usize)
    }

    pub fn text(&self, name: &str) -> Result<&str> {
        if let Self::Text(text) = self { Ok(text) } else { Err(self.unexpected(name, "a string")) }
    }

    /// One of the first `count` variants of an enum.
    pub fn choice<T: Named>(&self, name: &str, count: usize) -> Result<T> {
        self.among(name, &T::NAMES[..count]).map(|at| T::ALL[at])
    }

    pub fn among(&self, name: &str, names: &[&str]) -> Result<usize> {
        let found = if let Self::Text(text) = self { position(names, text) } else { None };
        found.ok_or_else(|| {
            self.unexpected(name, &names.iter().fold("one of".into(), |list: String, name| list + " \"" + name + "\""))
        })
    }

    pub fn dtype(&self, name: &str) -> Result<DType> {
        DType::named(self.text(name)?)
            .ok_or_else(|| error!(UnsupportedDtype, "{name} is {self}, which is not one of strew's dtypes"))
    }

    pub fn list(&self, name: &str) -> Result<&dyn Container> {
        if let Self::List(list) = self { Ok(&**list) } else { Err(self.unexpected(name, "an array")) }
    }

    pub fn object(&self, name: &str) -> Result<&dyn Container> {
        if let Self::Object(object) = self { Ok(&**object) } else { Err(self.unexpected(name, "a plain object")) }
    }

    /// With `total`, one dimension may be -1, and stands for whatever makes that many elements.
    pub fn shape(&self, name: &str, total: Option<usize>) -> Result<Shape> {
        let list = self.list(name)?;
        let rank = list.count();
        ensure!(rank <= MAX_RANK, TooLarge, "{name} has {rank} dimensions; the most is 8");
        let (mut dims, mut open) = ([1; MAX_RANK], None);
        for (axis, dim) in dims.iter_mut().enumerate().take(rank) {
            match list.item(axis) {
                item if item.integer() == Some(-1) && total.is_some() && open.is_none() => open = Some(axis),
                item => *dim = item.size(&format!("{name}[{axis}]"))?,
            }
        }
        if let (Some(axis), Some(total)) = (open, total) {
            let known = Shape::new(&dims[..rank])?.count();
            ensure!(
                known > 0 && total.is_multiple_of(known),
                ShapeMismatch,
                "no length for {name}[{axis}] gives {total} elements"
            );
            dims[axis] = total / known;
        }
        Shape::new(&dims[..rank])
    }
}
