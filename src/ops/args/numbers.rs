//! Plain numbers, nested or not.

use super::Value;
use crate::block::{Block, keep_headroom, out_of_memory};
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::number::Number;
use crate::shape::{MAX_RANK, Shape};
use crate::{ensure, error};
use std::fmt::Write;

pub struct Numbers {
    pub shape: Shape,
    values: Vec<Number>,
    /// The first `true` or `false`, which only bool takes.
    first_truth: Option<usize>,
}

impl Numbers {
    /// The shape is that of the first row at each depth.
    pub fn read(value: &Value, name: &str) -> Result<Self> {
        let (mut dims, mut first) = (Vec::new(), value.clone());
        while let Value::List(list) = first {
            ensure!(dims.len() < MAX_RANK, TooLarge, "{name} is nested more than 8 deep");
            dims.push(list.count());
            first = if list.count() > 0 { list.item(0) } else { Value::Absent };
        }
        let mut numbers = Self { shape: Shape::new(&dims)?, values: Vec::new(), first_truth: None };
        numbers.collect(value, 0, name)?;
        keep_headroom(size_of_val(&numbers.values[..]))?;
        Ok(numbers)
    }

    fn collect(&mut self, value: &Value, depth: usize, name: &str) -> Result<()> {
        let number = match (value, self.shape.get(depth)) {
            (Value::List(list), Some(&length)) if list.count() == length => {
                return (0..length).try_for_each(|at| self.collect(&list.item(at), depth + 1, name));
            }
            (Value::Number(number), None) => *number,
            (Value::Bool(truth), None) => {
                self.first_truth.get_or_insert(self.values.len());
                Number::Integer((*truth).into())
            }
            (Value::List(_) | Value::Number(_), _) => {
                let (place, shape) = (self.place(name, self.values.len(), depth), self.shape);
                return Err(error!(
                    ShapeMismatch,
                    "{name} is ragged: {place} does not fit the shape {shape} of its first rows"
                ));
            }
            (other, _) => return Err(other.unexpected(&self.place(name, self.values.len(), depth), "a number")),
        };
        self.values.try_reserve(1).map_err(|_| out_of_memory(size_of_val(&self.values[..])))?;
        self.values.push(number);
        Ok(())
    }

    /// `name[i][j]`, for the row at `depth` that has the number at `at`.
    fn place(&self, name: &str, at: usize, depth: usize) -> String {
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
