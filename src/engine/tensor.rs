//! An immutable array, and what has been learned about it as an index.

use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Backend, Buffer, Column, Groups};
use crate::plan::{Layout, OffsetRule, Subject};
use crate::shape::Shape;
use std::cell::RefCell;
use std::rc::Rc;

/// How many different uses of one index are remembered.
const USES: usize = 4;

#[derive(PartialEq)]
enum Use {
    Index(Layout),
    Offsets(OffsetRule),
}

struct Storage {
    column: Column,
    /// Latest first.
    learned: RefCell<Vec<(Use, Rc<Groups>)>>,
}

#[derive(Clone)]
pub struct Tensor {
    storage: Rc<Storage>,
    pub shape: Shape,
    pub dtype: DType,
}

impl Tensor {
    #[inline(never)]
    pub fn new(buffer: Buffer, shape: Shape, dtype: DType) -> Self {
        assert!(buffer.size() == shape.count() * dtype.size());
        Self { storage: Rc::new(Storage { column: Column::new(buffer), learned: RefCell::default() }), shape, dtype }
    }

    pub fn buffer(&self) -> &Buffer {
        self.storage.column.buffer()
    }

    pub fn column(&self) -> &Column {
        &self.storage.column
    }

    /// The groups that this index's positions make.
    pub fn as_index(&self, backend: &dyn Backend, layout: Layout, subject: &Subject) -> Result<Rc<Groups>> {
        self.learn(backend, Use::Index(layout), subject)
    }

    pub fn as_offsets(&self, backend: &dyn Backend, rule: OffsetRule) -> Result<Rc<Groups>> {
        self.learn(backend, Use::Offsets(rule), &"".into())
    }

    fn learn(&self, backend: &dyn Backend, purpose: Use, subject: &Subject) -> Result<Rc<Groups>> {
        let mut learned = self.storage.learned.borrow_mut();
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
