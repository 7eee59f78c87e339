//! An immutable array. Its values may exist, or still have to be computed.

use super::Engine;
use super::apply::Call;
use super::index::Learned;
use super::padding::Padding;
use crate::dtype::DType;
use crate::error::Result;
use crate::ir::Type;
use crate::kernel::{Buffer, Column, MayFail};
use crate::shape::{Shape, Split};
use std::cell::{OnceCell, RefCell};
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

/// What the handles on one array share.
pub(super) struct Storage {
    pub engine: Engine,
    /// Set once the work has run, to its result or its failure.
    pub values: OnceCell<Result<Column>>,
    /// Until then, the recorded call that makes the values.
    pub source: RefCell<Option<Rc<Call>>>,
    pub learned: Learned,
}

/// A chain of recorded calls may be very long, so it is taken apart in a loop and not by recursion.
impl Drop for Storage {
    fn drop(&mut self) {
        let mut calls = Vec::from_iter(self.source.take());
        while let Some(call) = calls.pop() {
            for arg in Rc::into_inner(call).into_iter().flat_map(|call| call.args) {
                let unshared = arg.into_array().and_then(|tensor| Rc::into_inner(Rc::into_inner(tensor.0)?.storage));
                calls.extend(unshared.and_then(|storage| storage.source.take()));
            }
        }
    }
}

/// Tells values apart, for gradients. Later values have greater ones.
pub(crate) type Id = u64;

/// An immutable row-major array of rank 0 to 8, held by an [`Engine`] and usable only there.
///
/// A clone shares the storage, which is freed with its last handle.
#[derive(Clone)]
pub struct Tensor(Rc<View>);

/// A way to see an array. A tensor is only a pointer to one, so that it is cheap to pass around.
#[derive(Clone)]
#[doc(hidden)]
pub struct View {
    pub(super) storage: Rc<Storage>,
    pub(crate) shape: Shape,
    pub(crate) dtype: DType,
    /// A clone or a reshape has the same.
    pub(crate) id: Id,
    /// Values that take each other's place, as a parameter's do, have the same.
    pub(crate) label: Option<Rc<str>>,
    pub(crate) padding: Option<Rc<Padding>>,
}

#[doc(hidden)]
impl Deref for Tensor {
    type Target = View;

    fn deref(&self) -> &View {
        &self.0
    }
}

#[doc(hidden)]
impl DerefMut for Tensor {
    /// Other handles keep the view that they have.
    #[inline(never)]
    fn deref_mut(&mut self) -> &mut View {
        Rc::make_mut(&mut self.0)
    }
}

impl Engine {
    /// A tensor with no values yet.
    pub(super) fn blank(&self, Type { shape, dtype, .. }: Type) -> Tensor {
        let (values, source, learned) = Default::default();
        Tensor::of(Rc::new(Storage { engine: self.clone(), values, source, learned }), shape, dtype)
    }

    /// Makes a tensor of a buffer of this engine's back end.
    #[inline(never)]
    pub(super) fn hold(&self, buffer: Buffer, shape: Shape, dtype: DType) -> Tensor {
        assert!(buffer.size() == shape.count() * dtype.size());
        let tensor = self.blank(Type::array(shape, dtype));
        tensor.storage.values.get_or_init(|| Ok(Column::new(buffer)));
        tensor
    }

    /// As `hold`, for bytes that came from outside. Kernels take a bool to be 0 or 1, so other bytes become 1.
    pub(super) fn hold_foreign(&self, buffer: Buffer, shape: Shape, dtype: DType) -> Result<Tensor> {
        let buffer = if dtype == DType::Bool { self.backend().cast(&buffer, dtype, dtype)? } else { buffer };
        Ok(self.hold(buffer, shape, dtype))
    }

    pub(super) fn hold_int32(&self, list: Buffer) -> Result<Tensor> {
        let shape = Shape::new(&[list.size() / 4])?;
        Ok(self.hold(list, shape, DType::Int32))
    }
}

impl Tensor {
    pub(super) fn of(storage: Rc<Storage>, shape: Shape, dtype: DType) -> Self {
        Self(Rc::new(View { id: storage.engine.next_id(), storage, shape, dtype, label: None, padding: None }))
    }

    /// A clone with a hold of its own on the storage, so that the storage's holders can be counted.
    pub(super) fn unshared(&self) -> Self {
        Self(Rc::new(View::clone(self)))
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The engine that holds it.
    pub fn engine(&self) -> &Engine {
        &self.storage.engine
    }

    /// The same values, through which no gradient passes. Nothing is copied.
    #[must_use]
    pub fn detach(&self) -> Self {
        Self(Rc::new(View { id: self.engine().next_id(), label: None, ..View::clone(self) }))
    }

    /// `shape` has as many elements.
    #[inline(never)]
    pub(crate) fn with_shape(mut self, shape: Shape) -> Self {
        if shape != self.shape {
            assert!(shape.count() == self.shape.count());
            self.shape = shape;
        }
        self
    }

    /// The same values in a shape that is made by joining or dividing axes.
    #[inline(never)]
    pub(crate) fn view(&self, dims: &[usize]) -> Self {
        if self.shape.iter().eq(dims) {
            return self.clone();
        }
        self.clone().with_shape(Shape::new(dims).expect("a shape of as many elements"))
    }

    /// As `[outer, length, inner]`.
    #[inline(never)]
    pub(crate) fn around(&self, axis: usize) -> Self {
        let Split { outer, len, inner } = self.shape.split(axis);
        self.view(&[outer, len, inner])
    }

    pub(crate) fn kind(&self) -> Type {
        Type::array(self.shape, self.dtype)
    }

    /// The values, which are computed now if they have only been recorded.
    #[inline(never)]
    pub(super) fn buffer(&self) -> Result<&Buffer> {
        self.column().map(Column::buffer)
    }

    pub(super) fn column(&self) -> Result<&Column> {
        if self.storage.values.get().is_none() {
            self.engine().compute(std::slice::from_ref(self))?;
        }
        self.storage.values.get().expect("it has been computed").as_ref().map_err(Clone::clone)
    }
}

impl MayFail for Tensor {
    fn has_failed(&self) -> bool {
        let is_failure = |values: &Result<Column>| values.as_ref().map_or(true, |column| column.buffer().has_failed());
        self.storage.values.get().is_some_and(is_failure)
    }
}

impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Tensor({} {})", self.dtype, self.shape)
    }
}
