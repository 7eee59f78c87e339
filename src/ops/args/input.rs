//! An array argument in any of its forms, as the caller describes it.

use super::numbers::Numbers;
use crate::block::Block;
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::exec::{Primitive, Tensor};
use crate::kernel::Source;
use crate::number::Number;
use crate::shape::Shape;
use std::borrow::Cow;
use std::fmt;
use std::rc::Rc;

/// An array that an op reads: a [`Tensor`], a slice, or plain numbers. Ops take anything that converts to one.
///
/// A slice is 1-d unless it is given a [`shape`](Self::shape). Its values are copied once, after the op has checked
/// all its arguments. Whatever is wrong with an input is reported by the op that gets it.
///
/// ```
/// use strew::{Binary, Engine, Input};
///
/// let engine = Engine::cpu();
/// let column = Input::from(&[1f32, 2.]).shape(&[2, 1]);
/// let table = engine.elementwise(column, &[10f32, 20.], Binary::Add)?;
/// let doubled = engine.elementwise(&table, 2, Binary::Mul)?;
/// assert_eq!(pollster::block_on(doubled.read::<f32>())?, [22., 42., 24., 44.]);
/// # strew::Result::Ok(())
/// ```
#[derive(Clone, Default)]
pub struct Input<'a>(pub(super) Option<Box<Described<'a>>>);

/// An input, and then the operand that an op makes of it. It is boxed, since it is moved often and a copy is slow in wasm.
#[derive(Clone)]
pub(crate) struct Described<'a> {
    /// Empty until an op names it.
    pub name: Cow<'static, str>,
    /// In an input, it counts only if `has_shape`.
    pub shape: Shape,
    pub(super) has_shape: bool,
    /// In an input, what the caller asks for. In an operand it is absent for plain numbers, until the call settles it.
    pub(super) dtype: Option<DType>,
    pub(super) data: Data<'a>,
}

#[derive(Clone)]
pub(super) enum Data<'a> {
    Tensor(Tensor),
    /// `class` is the dtype of the slice's items, and `size` its length in bytes when it was given.
    Bytes {
        bytes: Bytes<'a>,
        class: DType,
        size: usize,
    },
    Numbers(Box<Numbers>),
    /// Something that could not be made or read. The op that gets it fails with this.
    Invalid(Error),
}

#[derive(Clone)]
pub(crate) enum Bytes<'a> {
    Slice(&'a [u8]),
    Block(Rc<Block>),
    #[cfg(feature = "js")]
    Array(js_sys::Uint8Array),
}

impl Bytes<'_> {
    pub fn source(&self) -> Source<'_> {
        match self {
            Self::Slice(bytes) => Source::Bytes(bytes),
            Self::Block(block) => Source::Bytes(block.items()),
            #[cfg(feature = "js")]
            Self::Array(array) => Source::Array(array),
        }
    }
}

impl<'a> Described<'a> {
    #[inline(never)]
    pub(super) fn new(data: Data<'a>) -> Box<Self> {
        Box::new(Self { name: "".into(), shape: Shape::default(), has_shape: false, dtype: None, data })
    }
}

impl<'a> Input<'a> {
    fn new(data: Data<'a>) -> Self {
        Self(Some(Described::new(data)))
    }

    pub(crate) fn of_bytes(bytes: Bytes<'a>, class: DType) -> Self {
        Self::new(Data::Bytes { size: bytes.source().size(), bytes, class })
    }

    pub(crate) fn of_numbers(numbers: Result<Numbers>) -> Self {
        Self::new(numbers.map_or_else(Data::Invalid, |numbers| Data::Numbers(Box::new(numbers))))
    }

    /// An input that fails the op that uses it.
    #[cfg(feature = "js")]
    pub(crate) fn invalid(error: Error) -> Self {
        Self::new(Data::Invalid(error))
    }

    /// No array, for an argument that may be left out.
    pub fn none() -> Self {
        Self(None)
    }

    /// A 1-d array of numbers that have no dtype yet.
    ///
    /// They are converted to the input's [`dtype`](Self::dtype), else to that of the call's other values, else to
    /// float32, or for an index to int32. The op fails if an integer dtype cannot hold one, or if the float32 default
    /// would round an integer.
    pub fn numbers<T: Into<Number>>(numbers: impl IntoIterator<Item = T>) -> Self {
        let values: Vec<_> = numbers.into_iter().map(Into::into).collect();
        Self::of_numbers(Shape::new(&[values.len()]).map(|shape| Numbers {
            shape,
            values,
            floats: None,
            first_truth: None,
        }))
    }

    /// Reads the values in this shape, row by row. It must have as many elements.
    #[must_use]
    pub fn shape(mut self, shape: &[usize]) -> Self {
        if let Some(described) = &mut self.0 {
            match Shape::new(shape) {
                Ok(shape) => (described.shape, described.has_shape) = (shape, true),
                Err(error) => described.data = Data::Invalid(error),
            }
        }
        self
    }

    /// Converts plain numbers to this dtype, or reads a slice's bits as it. [`Primitive`] says which slices fit.
    ///
    /// ```
    /// use strew::{DType, Engine, Input};
    ///
    /// let engine = Engine::cpu();
    /// let halves = Input::from(&[0x3c00u16, 0xc000]).dtype(DType::Float16);
    /// let floats = engine.cast(halves, DType::Float32)?;
    /// assert_eq!(pollster::block_on(floats.read::<f32>())?, [1., -2.]);
    /// # strew::Result::Ok(())
    /// ```
    #[must_use]
    pub fn dtype(mut self, dtype: DType) -> Self {
        if let Some(described) = &mut self.0 {
            described.dtype = Some(dtype);
        }
        self
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Input").finish_non_exhaustive()
    }
}

impl From<Tensor> for Input<'_> {
    fn from(tensor: Tensor) -> Self {
        Self::new(Data::Tensor(tensor))
    }
}

impl From<&Tensor> for Input<'_> {
    fn from(tensor: &Tensor) -> Self {
        tensor.clone().into()
    }
}

impl<'a, T: Primitive> From<&'a [T]> for Input<'a> {
    fn from(values: &'a [T]) -> Self {
        Self::of_bytes(Bytes::Slice(bytemuck::cast_slice(values)), T::DTYPE)
    }
}

impl<'a, T: Primitive, const N: usize> From<&'a [T; N]> for Input<'a> {
    fn from(values: &'a [T; N]) -> Self {
        values.as_slice().into()
    }
}

impl<'a, T: Primitive> From<&'a Vec<T>> for Input<'a> {
    fn from(values: &'a Vec<T>) -> Self {
        values.as_slice().into()
    }
}

macro_rules! from_number {
    ($($type:ty),+) => {$(
        /// A 0-d array of one plain number. See [`Input::numbers`].
        impl From<$type> for Input<'_> {
            fn from(number: $type) -> Self {
                Self::numbers([number]).shape(&[])
            }
        }
    )+};
}

from_number!(f64, f32, i64, i32, Number);
