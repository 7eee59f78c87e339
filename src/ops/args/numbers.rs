//! Plain numbers, which get their dtype from the call.

use crate::block::Block;
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::number::{Element, Number};
use crate::shape::Shape;
use crate::{ensure, error};
use std::fmt::Write;
use std::rc::Rc;

#[derive(Clone)]
pub(crate) struct Numbers {
    /// How the caller nested them.
    pub shape: Shape,
    pub values: Vec<Number>,
    /// In place of `values`, where JavaScript has found them all to be float64.
    pub floats: Option<Rc<Block>>,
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
        let number = self.floats.as_ref().map_or_else(|| self.values[at], |floats| Number::Float(floats.items()[at]));
        let place = || self.place(name, at, self.shape.len());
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
        let (count, size) = (self.shape.count(), dtype.size());
        let (mut block, floats) =
            (Block::zeroed(count, size)?, self.floats.as_ref().map_or(&[][..], |floats| floats.items::<f64>()));
        let mut at = 0;
        while at < count {
            // The two default dtypes have a quick loop, which stops at a number that needs a closer look.
            let slots = block.items_mut::<u32>().get_mut(at..).unwrap_or_default();
            for (slot, &value) in slots.iter_mut().zip(floats.get(at..).unwrap_or_default()) {
                *slot = match dtype {
                    DType::Float32 if !is_default || value.abs() <= f64::from(1 << 24) => (value as f32).to_bits(),
                    DType::Int32 if f64::from(value as i32) == value => value as i32 as u32,
                    _ => break,
                };
                at += 1;
            }
            if let Some(slot) = block.items_mut::<u8>().get_mut(at * size..(at + 1) * size) {
                slot.copy_from_slice(&self.element(at, name, dtype, is_default)?.0[..size]);
            }
            at += 1;
        }
        Ok(block)
    }
}
