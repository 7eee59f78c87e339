//! Plain numbers, which get their dtype from the call.

use crate::block::Block;
use crate::dtype::DType;
use crate::error;
use crate::error::{Error, Result};
use crate::number::Number;
use crate::shape::Shape;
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

    /// `is_default` says that nobody chose the dtype.
    pub fn convert(&self, name: &str, dtype: DType, is_default: bool) -> Result<Block> {
        let place = |at: usize| self.place(name, at, self.shape.len());
        if let Some(at) = self.first_truth.filter(|_| dtype != DType::Bool) {
            return Err(error!(BadArgument, "{} is true or false, which only dtype \"bool\" takes", place(at)));
        }
        let mut block = Block::new(self.values.len(), dtype.size())?;
        for (at, (number, slot)) in
            self.values.iter().zip(block.items_mut::<u8>().chunks_exact_mut(dtype.size())).enumerate()
        {
            let refusal =
                |why: &str| -> Error { error!(BadArgument, "{} is {number}, which {dtype} {why}", place(at)) };
            if is_default && number.is_lost_in_float32() {
                return Err(refusal("would round; give a dtype, or pass a typed array"));
            }
            let element = number.to_element(dtype).ok_or_else(|| refusal("cannot hold"))?;
            slot.copy_from_slice(&element.0[..slot.len()]);
        }
        Ok(block)
    }
}
