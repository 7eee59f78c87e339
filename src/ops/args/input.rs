//! An array argument in any of its forms. Its shape is known at once; its values are copied only by `load`.

use super::numbers::Numbers;
use super::{Bytes, Value};
use crate::block::Block;
use crate::dtype::DType;
use crate::engine::{Engine, Tensor};
use crate::error::{Error, Result};
use crate::shape::Shape;
use crate::{ensure, error};
use std::borrow::Cow;
use std::rc::Rc;

enum Data {
    Tensor(Tensor),
    Bytes(Bytes),
    Numbers(Box<Numbers>),
}

pub struct Input {
    pub name: Cow<'static, str>,
    pub shape: Shape,
    /// Absent for plain numbers, until the call settles it.
    pub(super) dtype: Option<DType>,
    data: Data,
}

impl Input {
    pub fn new(value: &Value, name: &'static str) -> Result<Self> {
        Self::described(value, name.into(), Value::Absent, Value::Absent)
    }

    pub fn named(value: &Value, name: String) -> Result<Self> {
        Self::described(value, name.into(), Value::Absent, Value::Absent)
    }

    pub fn optional(value: &Value, name: &'static str) -> Result<Option<Self>> {
        if value.is_absent() { Ok(None) } else { Self::new(value, name).map(Some) }
    }

    pub fn of_tensor(tensor: Tensor, name: Cow<'static, str>) -> Self {
        Self { name, shape: tensor.shape, dtype: Some(tensor.dtype), data: Data::Tensor(tensor) }
    }

    pub fn of_block(block: Rc<Block>, shape: Shape, dtype: DType, name: Cow<'static, str>) -> Self {
        Self { name, shape, dtype: Some(dtype), data: Data::Bytes(Bytes::Block(block)) }
    }

    /// `shape` and `dtype`, where present, overrule a host input's own.
    pub fn described(value: &Value, name: Cow<'static, str>, mut shape: Value, mut dtype: Value) -> Result<Self> {
        let part = |key: &str| format!("{name}.{key}");
        let data = match value {
            Value::Tensor(tensor) => return Ok(Self::of_tensor(tensor.clone(), name)),
            Value::Object(object) => {
                for (slot, keys) in [(&mut shape, ["shape", "dims"]), (&mut dtype, ["dtype", "type"])] {
                    for key in keys {
                        if slot.is_absent() {
                            *slot = object.field(key);
                        }
                    }
                }
                match object.field("data") {
                    data @ (Value::Typed(_) | Value::List(_)) => data,
                    other => return Err(other.unexpected(&part("data"), "a typed array or an array of numbers")),
                }
            }
            Value::Typed(_) | Value::List(_) | Value::Number(_) => value.clone(),
            other => return Err(other.unexpected(&name, "a typed array, numbers, {data, shape} or a Tensor")),
        };
        let mut dtype = if dtype.is_absent() { None } else { Some(dtype.dtype(&part("dtype"))?) };
        let shape = if shape.is_absent() { None } else { Some(shape.shape(&part("shape"), None)?) };

        let (own_shape, data) = if let Value::Typed(array) = &data {
            let dtype = *dtype.get_or_insert(array.class);
            ensure!(
                array.holds(dtype),
                BadArgument,
                "{name} is {data}, but dtype {dtype} needs one of {}",
                dtype.carrier()
            );
            let bytes = array.bytes.source().size();
            ensure!(
                bytes.is_multiple_of(dtype.size()),
                ShapeMismatch,
                "{name} is {dtype}, but its values are not in pairs"
            );
            (Shape::new(&[bytes / dtype.size()])?, Data::Bytes(array.bytes.clone()))
        } else {
            let numbers = Numbers::read(&data, &name)?;
            (numbers.shape, Data::Numbers(Box::new(numbers)))
        };
        let (shape, count) = (shape.unwrap_or(own_shape), own_shape.count());
        ensure!(
            shape.count() == count,
            ShapeMismatch,
            "{name} has {count} values, but shape {shape} needs {}",
            shape.count()
        );
        Ok(Self { name, shape, dtype, data })
    }

    pub fn dtype(&self) -> DType {
        self.dtype.unwrap_or(DType::Float32)
    }

    pub fn tensor(&self) -> Option<&Tensor> {
        if let Data::Tensor(tensor) = &self.data { Some(tensor) } else { None }
    }

    /// The error for a shape that is not as `wanted` says, after "but".
    #[cold]
    pub fn misshapen(&self, wanted: std::fmt::Arguments) -> Error {
        error!(ShapeMismatch, "{} has shape {}, but {wanted}", self.name, self.shape)
    }

    pub fn expect_shape(&self, shape: &Shape) -> Result<()> {
        if self.shape == *shape { Ok(()) } else { Err(self.misshapen(format_args!("must have shape {shape}"))) }
    }

    /// The shape of a row, of which there must be `count`: one for each `what`.
    pub fn rows(&self, count: usize, what: &str) -> Result<Shape> {
        match self.shape.split_first() {
            Some((&rows, row)) if rows == count => Shape::new(row),
            _ => Err(self.misshapen(format_args!("needs {count} rows, one for each {what}"))),
        }
    }

    /// The error for a dtype that is not as `wanted` says, after "but".
    #[cold]
    pub fn mistyped(&self, wanted: std::fmt::Arguments) -> Error {
        error!(UnsupportedDtype, "{} is {}, but {wanted}", self.name, self.dtype())
    }

    /// The dtype, if it is a float that the engine computes with.
    pub fn float(&self, engine: &Engine) -> Result<DType> {
        if !self.dtype().is_float() {
            return Err(self.mistyped(format_args!("must be of a float dtype")));
        }
        engine.check_arithmetic(self.dtype()).map(|()| self.dtype())
    }

    /// A host input's values, as they are now.
    fn bytes(&self) -> Result<Bytes> {
        match &self.data {
            Data::Numbers(numbers) => {
                Ok(Bytes::Block(Rc::new(numbers.convert(&self.name, self.dtype(), self.dtype.is_none())?)))
            }
            // A getter of some later argument may have detached or resized the array.
            Data::Bytes(bytes) if bytes.source().size() == self.shape.count() * self.dtype().size() => {
                Ok(bytes.clone())
            }
            Data::Bytes(_) => Err(error!(BadArgument, "{} changed its length during the call", self.name)),
            Data::Tensor(_) => {
                Err(error!(BadArgument, "{} is a Tensor, but must be a typed array or numbers", self.name))
            }
        }
    }

    /// A host input's values in wasm memory.
    pub fn block(&self) -> Result<Rc<Block>> {
        match self.bytes()? {
            Bytes::Block(block) => Ok(block),
            #[cfg(target_arch = "wasm32")]
            array => array.source().to_block().map(Rc::new),
        }
    }

    /// Copies a host input to the engine.
    pub fn upload(&self, engine: &Engine) -> Result<Tensor> {
        let (backend, dtype) = (engine.backend(), self.dtype());
        engine.check_size(&self.shape, dtype)?;
        let buffer = match self.bytes()? {
            Bytes::Block(block) => backend.adopt(&block)?,
            #[cfg(target_arch = "wasm32")]
            array => backend.upload(array.source())?,
        };
        let buffer = if dtype == DType::Bool { backend.cast(&buffer, dtype, dtype)? } else { buffer };
        Ok(Tensor::new(buffer, self.shape, dtype))
    }

    pub fn load(&self, engine: &Engine) -> Result<Tensor> {
        self.tensor().map_or_else(|| self.upload(engine), |tensor| Ok(tensor.clone()))
    }
}

/// Gives plain numbers the dtype of the call's other values, which must all agree.
pub fn share_dtype(inputs: &mut [Option<&mut Input>]) -> Result<()> {
    let Some((dtype, first)) = inputs.iter().flatten().find_map(|input| Some((input.dtype?, input.name.clone())))
    else {
        return Ok(());
    };
    for input in inputs.iter_mut().flatten() {
        if *input.dtype.get_or_insert(dtype) != dtype {
            return Err(input.mistyped(format_args!("{first} is {dtype}; the values of one call share a dtype")));
        }
    }
    Ok(())
}
