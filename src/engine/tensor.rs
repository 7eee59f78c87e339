//! An immutable array, and what has been learned about it as an index.

use super::Engine;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Buffer, Column, Groups};
use crate::plan::{Layout, OffsetRule, Subject};
use crate::shape::Shape;
use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

/// How many different uses of one index are remembered.
const USES: usize = 4;

#[derive(PartialEq)]
enum Use {
    Index(Layout),
    Offsets(OffsetRule),
}

struct Storage {
    engine: Engine,
    column: Column,
    /// Latest first.
    learned: RefCell<Vec<(Use, Rc<Groups>)>>,
}

/// An immutable row-major array of rank 0 to 8, held by an [`Engine`] and usable only there.
///
/// A clone shares the storage, which is freed with its last handle.
#[derive(Clone)]
pub struct Tensor {
    storage: Rc<Storage>,
    pub(crate) shape: Shape,
    pub(crate) dtype: DType,
}

impl Engine {
    /// Makes a tensor of a buffer of this engine's back end.
    #[inline(never)]
    pub(crate) fn hold(&self, buffer: Buffer, shape: Shape, dtype: DType) -> Tensor {
        assert!(buffer.size() == shape.count() * dtype.size());
        let storage = Storage { engine: self.clone(), column: Column::new(buffer), learned: RefCell::default() };
        Tensor { storage: Rc::new(storage), shape, dtype }
    }

    /// As `hold`, for bytes that came from outside. Kernels take a bool to be 0 or 1, so other bytes become 1.
    pub(crate) fn hold_foreign(&self, buffer: Buffer, shape: Shape, dtype: DType) -> Result<Tensor> {
        let buffer = if dtype == DType::Bool { self.backend().cast(&buffer, dtype, dtype)? } else { buffer };
        Ok(self.hold(buffer, shape, dtype))
    }
}

impl Tensor {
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

    /// `shape` has as many elements.
    pub(crate) fn with_shape(&self, shape: Shape) -> Self {
        Self { storage: self.storage.clone(), shape, dtype: self.dtype }
    }

    pub(crate) fn buffer(&self) -> &Buffer {
        self.storage.column.buffer()
    }

    pub(crate) fn column(&self) -> &Column {
        &self.storage.column
    }

    /// The groups that this index's positions make.
    pub(crate) fn as_index(&self, layout: Layout, subject: &Subject) -> Result<Rc<Groups>> {
        self.learn(Use::Index(layout), subject)
    }

    pub(crate) fn as_offsets(&self, rule: OffsetRule) -> Result<Rc<Groups>> {
        self.learn(Use::Offsets(rule), &"".into())
    }

    fn learn(&self, purpose: Use, subject: &Subject) -> Result<Rc<Groups>> {
        let (backend, mut learned) = (self.engine().backend(), self.storage.learned.borrow_mut());
        let known = learned.iter().position(|(known, _)| *known == purpose).map(|at| learned.remove(at).1);
        let groups = match known.filter(|groups| !(**groups).as_ref().has_failed()) {
            Some(groups) => groups,
            None => Rc::new(match &purpose {
                Use::Index(layout) => Groups::by_keys(backend.resolve(self.buffer(), self.dtype, layout, subject)?),
                Use::Offsets(rule) => backend.segments(self.buffer(), self.dtype, *rule)?,
            }),
        };
        learned.truncate(USES - 1);
        learned.insert(0, (purpose, groups.clone()));
        Ok(groups)
    }
}

impl AsRef<Buffer> for Tensor {
    fn as_ref(&self) -> &Buffer {
        self.buffer()
    }
}

impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Tensor({} {})", self.dtype, self.shape)
    }
}
