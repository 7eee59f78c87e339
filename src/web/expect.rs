//! Takes a `Value` as the plain thing that an argument must be, or says what is wrong with it.

use super::value::{Container, Value};
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::exec::{Graph, Tensor};
use crate::named::Named;
use crate::shape::{MAX_ELEMENTS, MAX_RANK, Shape};
use crate::{ensure, error};

impl Value {
    pub fn tensor(self, name: &str) -> Result<Tensor> {
        if let Self::Tensor(tensor) = self { Ok(tensor) } else { Err(self.unexpected(name, "a Tensor")) }
    }

    pub fn graph(self, name: &str) -> Result<Graph> {
        if let Self::Graph(graph) = self { Ok(graph) } else { Err(self.unexpected(name, "a Graph")) }
    }

    /// The error for finding this value at `name`, where `wanted` was expected.
    #[cold]
    pub fn unexpected(&self, name: &str, wanted: &str) -> Error {
        match self {
            Self::Unusable(error) => Error::new(error.code(), format_args!("{name} is {self}")),
            _ => error!(BadArgument, "{name} is {self}, but must be {wanted}"),
        }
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

    /// Where this string is in `names`.
    pub fn among(&self, name: &str, names: &[&str]) -> Result<usize> {
        let found = if let Self::Text(text) = self { names.iter().position(|known| known == text) } else { None };
        found.ok_or_else(|| {
            self.unexpected(name, &names.iter().fold("one of".into(), |list: String, name| list + " \"" + name + "\""))
        })
    }

    pub fn dtype(&self, name: &str) -> Result<DType> {
        DType::named(self.text(name)?)
            .ok_or_else(|| error!(UnsupportedDtype, "{name} is {self}, which is not one of strew's dtypes"))
    }

    pub fn list(&self, name: &str) -> Result<(&Container, usize)> {
        if let Self::List(list, count) = self { Ok((list, *count)) } else { Err(self.unexpected(name, "an array")) }
    }

    pub fn object(&self, name: &str) -> Result<&Container> {
        if let Self::Object(object) = self { Ok(object) } else { Err(self.unexpected(name, "a plain object")) }
    }

    /// With `total`, one dimension may be -1, and stands for whatever makes that many elements.
    pub fn shape(&self, name: &str, total: Option<usize>) -> Result<Shape> {
        let (list, rank) = self.list(name)?;
        ensure!(rank <= MAX_RANK, TooLarge, "{name} has {rank} dimensions; the most is 8");
        let (mut dims, mut open) = ([1; MAX_RANK], None);
        for (axis, dim) in dims.iter_mut().enumerate().take(rank) {
            match list.item(axis) {
                item if item.integer() == Some(-1) && total.is_some() && open.is_none() => open = Some(axis),
                // The name is spelled out only for an error.
                item => *dim = item.size("").or_else(|_| item.size(&format!("{name}[{axis}]")))?,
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
