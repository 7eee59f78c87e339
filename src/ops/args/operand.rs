//! An array argument that an op has accepted. Its shape is known at once; its values are copied only by `load`.

use super::input::{Bytes, Data, Described, Input};
use crate::block::Block;
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::exec::{Arg, Engine, Tensor};
use crate::number::Element;
use crate::shape::Shape;
use crate::{ensure, error};
use std::borrow::Cow;
use std::ops::Deref;
use std::rc::Rc;

pub(crate) struct Operand<'a>(Box<Described<'a>>);

impl<'a> Deref for Operand<'a> {
    type Target = Described<'a>;

    fn deref(&self) -> &Described<'a> {
        &self.0
    }
}

impl<'a> Operand<'a> {
    #[inline(never)]
    pub fn new(engine: &Engine, input: impl Into<Input<'a>>, name: &'static str) -> Result<Self> {
        Self::named(engine, input.into(), name.into())
    }

    pub fn optional(engine: &Engine, input: Input<'a>, name: Cow<'static, str>) -> Result<Option<Self>> {
        if input.0.is_none() { Ok(None) } else { Self::named(engine, input, name).map(Some) }
    }

    /// The value of an option that is an array.
    #[inline(never)]
    pub fn option(engine: &Engine, option: &mut Option<Input<'a>>, name: &'static str) -> Result<Option<Self>> {
        Self::optional(engine, option.take().unwrap_or_default(), name.into())
    }

    pub fn named(engine: &Engine, input: Input<'a>, name: Cow<'static, str>) -> Result<Self> {
        let mut described = input.0.ok_or_else(|| error!(BadArgument, "{name} is missing"))?;
        let Described { data, shape, has_shape, dtype, .. } = &mut *described;
        let own_shape = match data {
            Data::Tensor(tensor) => {
                engine.check_owns(tensor.engine(), &name)?;
                let (own, wanted) = (tensor.dtype, *dtype.get_or_insert(tensor.dtype));
                ensure!(own == wanted, BadArgument, "{name} is a Tensor of {own}, not of {wanted}; cast it");
                &tensor.shape
            }
            Data::Bytes { class, size, .. } => {
                let dtype = *dtype.get_or_insert(*class);
                dtype.check_held_by(*class, &name)?;
                ensure!(
                    size.is_multiple_of(dtype.size()),
                    ShapeMismatch,
                    "{name} is {dtype}, but its values are not in pairs"
                );
                &Shape::new(&[*size / dtype.size()])?
            }
            Data::Numbers(numbers) => &numbers.shape,
            Data::Invalid(error) => return Err(error.clone()),
        };
        if *has_shape {
            let (count, needed) = (own_shape.count(), shape.count());
            ensure!(count == needed, ShapeMismatch, "{name} has {count} values, but shape {shape} needs {needed}");
        } else {
            *shape = *own_shape;
        }
        described.name = name;
        Ok(Self(described))
    }

    /// One of the op's own intermediate results.
    pub fn of_tensor(tensor: Tensor, name: Cow<'static, str>) -> Self {
        Self::of(tensor.shape, tensor.dtype, Data::Tensor(tensor), name)
    }

    pub fn of_block(block: Rc<Block>, shape: Shape, dtype: DType, name: Cow<'static, str>) -> Self {
        Self::of(shape, dtype, Data::Bytes { size: block.size(), bytes: Bytes::Block(block), class: dtype }, name)
    }

    fn of(shape: Shape, dtype: DType, data: Data<'a>, name: Cow<'static, str>) -> Self {
        let mut described = Described::new(data);
        (described.name, described.shape, described.dtype) = (name, shape, Some(dtype));
        Self(described)
    }

    /// Gives plain numbers `dtype`, if they have none yet, and returns the dtype that the operand then has.
    pub fn settle(&mut self, dtype: DType) -> DType {
        *self.0.dtype.get_or_insert(dtype)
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

    #[inline(never)]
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
    fn bytes(&self) -> Result<Bytes<'a>> {
        match &self.data {
            Data::Numbers(numbers) => {
                Ok(Bytes::Block(Rc::new(numbers.convert(&self.name, self.dtype(), self.dtype.is_none())?)))
            }
            Data::Bytes { bytes, size, .. } if bytes.source().size() == *size => Ok(bytes.clone()),
            // In JavaScript, a getter of some later argument may have detached or resized the array.
            Data::Bytes { .. } => Err(error!(BadArgument, "{} changed its length during the call", self.name)),
            Data::Invalid(error) => Err(error.clone()),
            Data::Tensor(_) => {
                Err(error!(BadArgument, "{} is a Tensor, but must be a typed array or numbers", self.name))
            }
        }
    }

    /// A host input's values in memory of strew's own.
    pub fn block(&self) -> Result<Rc<Block>> {
        match self.bytes()? {
            Bytes::Block(block) => Ok(block),
            borrowed => borrowed.source().to_block().map(Rc::new),
        }
    }

    /// Copies a host input to the engine. No other function does.
    pub fn upload(&self, engine: &Engine) -> Result<Tensor> {
        engine.check_fits(&self.shape, self.dtype())?;
        match self.bytes()? {
            Bytes::Block(block) => engine.adopt(&block, self.shape, self.dtype()),
            borrowed => engine.copy_in(borrowed.source(), self.shape, self.dtype()),
        }
    }

    /// The values on the engine.
    #[inline(never)]
    pub fn load(&self, engine: &Engine) -> Result<Tensor> {
        self.tensor().map_or_else(|| self.upload(engine), |tensor| Ok(tensor.clone().with_shape(self.shape)))
    }

    /// The values of a float operand, in the dtype that arithmetic on it is done in.
    pub fn widened(&self, engine: &Engine) -> Result<Tensor> {
        self.load(engine)?.converted(self.dtype().widened())
    }

    /// The values as a term of a formula. One plain number is not uploaded.
    pub fn term(&self, engine: &Engine) -> Result<Arg> {
        if !matches!(self.data, Data::Numbers(_)) || self.shape.count() != 1 {
            return self.load(engine).map(Arg::Array);
        }
        self.element().map(Arg::Number)
    }

    /// The value of one plain number.
    pub fn element(&self) -> Result<Element> {
        let Data::Numbers(numbers) = &self.data else { unreachable!() };
        numbers.element(0, &self.name, self.dtype(), self.dtype.is_none())
    }

    pub fn load_optional(engine: &Engine, operand: Option<&Self>) -> Result<Option<Tensor>> {
        operand.map(|operand| operand.load(engine)).transpose()
    }
}

/// Gives plain numbers the dtype of the call's other values, which must all agree.
pub(crate) fn share_dtype(operands: &mut [Option<&mut Operand>]) -> Result<()> {
    let first = operands.iter().flatten().find_map(|operand| Some((operand.dtype?, operand.name.clone())));
    let Some((dtype, first)) = first else { return Ok(()) };
    for operand in operands.iter_mut().flatten() {
        if operand.settle(dtype) != dtype {
            return Err(operand.mistyped(format_args!("{first} is {dtype}; the values of one call share a dtype")));
        }
    }
    Ok(())
}
