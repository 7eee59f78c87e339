//! Plain numbers, which get their dtype from the call.

use crate::block::Block;
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::number::{Element, Number};
use crate::shape::Shape;
use crate::{ensure, error};
use std::fmt::Write;

#[derive(Clone)]
pub(crate) struct Numbers {
    /// How the caller nested them.
    pub shape: Shape,
    pub values: Vec<Number>,
    /// The first that was written as `true` or `false`, which only bool takes.
    pub first_truth: Option<usize>,
}

impl Numbers {
    /// `name[i][j]`, for the row at `depth` that has the number at `at`.
    pub fn place(&self, name: &str, at: usize, depth: usize) -> String {
        let mut place = String::from(name);
        for axis in 0..depth {
            let _ = write!(place, "[{}]", at / self.shape.stride(axis).max(1) % self.shape[axis].max(1));
        }
        place
    }

    /// The number at `at` in `dtype`. `is_default` says that nobody chose the dtype.
    pub fn element(&self, at: usize, name: &str, dtype: DType, is_default: bool) -> Result<Element> {
        let (number, place) = (self.values[at], || self.place(name, at, self.shape.len()));
        let is_stray = self.first_truth == Some(at) && dtype != DType::Bool;
        ensure!(!is_stray, BadArgument, "{} is true or false, which only dtype \"bool\" takes", place());
        let refusal = |why: &str| -> Error { error!(BadArgument, "{} is {number}, which {dtype} {why}", place()) };
        if is_default && number.is_lost_in_float32() {
            return Err(refusal("would round; give a dtype, or pass a typed array"));
        }
        number.to_element(dtype).ok_or_else(|| refusal("cannot hold"))
    }

    /// Each number, as `element` gives it.
    pub fn convert(&self, name: &str, dtype: DType, is_default: bool) -> Result<Block> {
        let mut block = Block::new(self.values.len(), dtype.size())?;
        for (at, slot) in block.items_mut::<u8>().chunks_exact_mut(dtype.size()).enumerate() {
            slot.copy_from_slice(&self.element(at, name, dtype, is_default)?.0[..slot.len()]);
        }
        Ok(block)
    }
}
