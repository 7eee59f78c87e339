//! An index or offsets argument. One from the host is checked on the host, so that a bad value fails the call.

use super::{Input, Operand};
use crate::block::Block;
use crate::dtype::DType;
use crate::error::Result;
use crate::exec::{Engine, Index};
use crate::ir::Primitive;
use crate::plan::{self, Bounds, Checked, Integers, Layout};
use crate::shape::{MAX_ELEMENTS, Shape};
use crate::{ensure, error};
use std::cell::OnceCell;
use std::ops::Deref;
use std::rc::Rc;

pub(crate) struct IndexOperand<'a> {
    input: Operand<'a>,
    /// A host index is copied once.
    block: OnceCell<Rc<Block>>,
}

impl<'a> Deref for IndexOperand<'a> {
    type Target = Operand<'a>;

    fn deref(&self) -> &Operand<'a> {
        &self.input
    }
}

impl<'a> IndexOperand<'a> {
    pub fn new(engine: &Engine, input: impl Into<Input<'a>>, name: &'static str) -> Result<Self> {
        Self::of(Operand::new(engine, input, name)?)
    }

    pub fn of(mut input: Operand<'a>) -> Result<Self> {
        if !input.settle(DType::Int32).is_integer() {
            return Err(input.mistyped(format_args!("must be of an integer dtype")));
        }
        Ok(Self { input, block: OnceCell::new() })
    }

    pub fn offsets(engine: &Engine, input: impl Into<Input<'a>>) -> Result<Self> {
        let offsets = Self::new(engine, input, "offsets")?;
        ensure!(offsets.length()? > 0, BadOffsets, "offsets is empty, but must start with 0");
        Ok(offsets)
    }

    /// The length of an index that must be 1-d.
    pub fn length(&self) -> Result<usize> {
        if let [length] = *self.shape { Ok(length) } else { Err(self.misshapen(format_args!("must be 1-d"))) }
    }

    fn host(&self) -> Result<&Rc<Block>> {
        if self.block.get().is_none() {
            let _ = self.block.set(self.input.block()?);
        }
        Ok(self.block.get().expect("it has just been set"))
    }

    /// The values, for an option that they imply.
    fn implying(&self, option: &str) -> Result<Integers<'_>> {
        ensure!(
            self.tensor().is_none(),
            BadArgument,
            "{} is a Tensor, whose values may be on the GPU, so give {option}",
            self.name
        );
        Ok(Integers { block: self.host()?, dtype: self.dtype() })
    }

    fn as_size(&self, size: i64) -> Result<usize> {
        ensure!(
            size <= MAX_ELEMENTS as i64,
            TooLarge,
            "{} implies a size of {size}; the most is 2147483647",
            self.name
        );
        Ok(size.max(0) as usize)
    }

    /// `size`, or without it the largest entry + 1.
    pub fn size_or_implied(&self, size: Option<usize>, bounds: Bounds) -> Result<usize> {
        match size {
            Some(size) => Ok(size),
            None if bounds == Bounds::Wrap => {
                Err(error!(BadArgument, "bounds is \"wrap\", which needs the size of the result"))
            }
            None => self.as_size(self.implying("size")?.largest().saturating_add(1)),
        }
    }

    pub fn last_offset(&self) -> Result<usize> {
        let (offsets, mut last) = (self.implying("size")?, [0]);
        offsets.read(offsets.count() - 1, &mut last);
        self.as_size(last[0])
    }

    /// Checks the entries, which `layout` says how to read.
    pub fn resolve(&self, engine: &Engine, layout: Layout) -> Result<Index> {
        match self.tensor() {
            Some(tensor) => tensor.as_index(layout, &self.name.clone().into()),
            None => engine.index_of(&self.checked(&layout)?),
        }
    }

    /// The positions of a host index.
    pub fn checked(&self, layout: &Layout) -> Result<Checked> {
        plan::resolve(self.host()?, self.dtype(), layout, &self.name.clone().into())
    }

    /// Row `number` of an index that has two.
    pub fn half(&self, engine: &Engine, number: u8) -> Result<Self> {
        let (shape, dtype) = (Shape::new(&self.shape[1..])?, self.dtype());
        let (name, bytes) = (format!("{}[{number}]", self.name).into(), shape.count() * dtype.size());
        Self::of(match self.tensor() {
            Some(tensor) => {
                let slice = Primitive::Slice { start: number.into(), step: 1, count: 1 };
                Operand::of_tensor(
                    engine.apply(slice, &[tensor.view(&[1, 2, shape[0]]).into()])?.with_shape(shape),
                    name,
                )
            }
            None => {
                let row = Block::copy_of(&self.host()?.items()[usize::from(number) * bytes..][..bytes])?;
                Operand::of_block(Rc::new(row), shape, dtype, name)
            }
        })
    }

    /// The segments that these offsets cut `total` elements into.
    pub fn segments(&self, engine: &Engine, total: usize) -> Result<Index> {
        match self.tensor() {
            Some(tensor) => tensor.as_offsets(total),
            None => engine.segments_of(Integers { block: self.host()?, dtype: self.dtype() }, total),
        }
    }
}
