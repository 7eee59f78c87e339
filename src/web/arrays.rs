//! Reads an array argument in any of its JavaScript forms.

use super::value::Value;
use crate::block::{keep_headroom, out_of_memory};
use crate::error::Result;
use crate::number::Number;
use crate::ops::args::{Bytes, Input, Numbers};
use crate::shape::{MAX_RANK, Shape};
use crate::{ensure, error};

/// From this many plain numbers on, JavaScript gathers them before Rust reads them.
const MANY: usize = 16;

/// A shape and a dtype that, where present, overrule a host input's own.
#[derive(Default)]
pub struct Overrides {
    pub shape: Value,
    pub dtype: Value,
}

pub fn input(value: Value, name: &str, Overrides { mut shape, mut dtype }: Overrides) -> Result<Input<'static>> {
    let part = |key: &str| format!("{name}.{key}");
    let data = match value {
        Value::Tensor(tensor) => return Ok(tensor.into()),
        Value::Object(object) => {
            for (slot, keys) in [(&mut shape, ["shape", "dims"]), (&mut dtype, ["dtype", "type"])] {
                for key in keys {
                    if slot.is_absent() {
                        *slot = object.field(key);
                    }
                }
            }
            match object.field("data") {
                data @ (Value::Typed(..) | Value::List(..)) => data,
                other => return Err(other.unexpected(&part("data"), "a typed array or an array of numbers")),
            }
        }
        Value::Typed(..) | Value::List(..) | Value::Number(_) => value,
        other => return Err(other.unexpected(name, "a typed array, numbers, {data, shape} or a Tensor")),
    };
    let mut input = match data {
        Value::Typed(class, bytes) => Input::of_bytes(Bytes::Array(bytes), class),
        _ => Input::of_numbers(Ok(numbers(&data, name)?)),
    };
    if !dtype.is_absent() {
        input = input.dtype(dtype.dtype(&part("dtype"))?);
    }
    if !shape.is_absent() {
        input = input.shape(&shape.shape(&part("shape"), None)?);
    }
    Ok(input)
}

/// `undefined` and `null` are no array.
pub fn optional(value: Value, name: &str) -> Result<Input<'static>> {
    value.present().map_or(Ok(Input::none()), |value| input(value, name, Overrides::default()))
}

/// Plain numbers, nested or not. The shape is that of the first row at each depth.
fn numbers(value: &Value, name: &str) -> Result<Numbers> {
    let (mut dims, mut first) = (Vec::new(), value.clone());
    while let Value::List(list, count) = first.clone() {
        ensure!(dims.len() < MAX_RANK, TooLarge, "{name} is nested more than 8 deep");
        dims.push(count);
        first = if count > 0 { list.item(0) } else { Value::Absent };
    }
    let mut numbers = Numbers { shape: Shape::new(&dims)?, values: Vec::new(), floats: None, first_truth: None };
    if let (Value::List(list, _), Value::Number(_), MANY..) = (value, first, numbers.shape.count()) {
        numbers.floats = list.floats(&numbers.shape).map(Into::into);
    }
    if numbers.floats.is_some() {
        return Ok(numbers);
    }
    collect(&mut numbers, value, 0, name)?;
    keep_headroom(size_of_val(&numbers.values[..]))?;
    Ok(numbers)
}

fn collect(numbers: &mut Numbers, value: &Value, depth: usize, name: &str) -> Result<()> {
    let (shape, at) = (&numbers.shape, numbers.values.len());
    let number = match (value, shape.get(depth)) {
        (Value::List(list, count), Some(length)) if count == length => {
            return (0..*count).try_for_each(|at| collect(numbers, &list.item(at), depth + 1, name));
        }
        (Value::Number(number), None) => *number,
        (Value::Bool(truth), None) => {
            numbers.first_truth.get_or_insert(at);
            Number::from(*truth)
        }
        (Value::List(..) | Value::Number(_), _) => {
            let place = numbers.place(name, at, depth);
            return Err(error!(
                ShapeMismatch,
                "{name} is ragged: {place} does not fit the shape {shape} of its first rows"
            ));
        }
        (other, _) => return Err(other.unexpected(&numbers.place(name, at, depth), "a number")),
    };
    numbers.values.try_reserve(1).map_err(|_| out_of_memory(size_of_val(&numbers.values[..])))?;
    numbers.values.push(number);
    Ok(())
}
