//! An options object. An op takes the options that mean something in the call, and any that is left is an error.

use super::{Input, Value};
use crate::dtype::DType;
use crate::error::Result;
use crate::named::Named;
use crate::number::Element;
use crate::plan::Bounds;
use crate::shape::Shape;
use crate::{ensure, error};

pub struct Options(Vec<(String, Value)>);

impl Options {
    pub fn new(value: &Value) -> Result<Self> {
        Self::named(value, "options")
    }

    pub fn named(value: &Value, name: &str) -> Result<Self> {
        Ok(Self(if value.is_absent() { Vec::new() } else { value.object(name)?.entries()? }))
    }

    #[inline(never)]
    pub fn take(&mut self, name: &str) -> Value {
        self.0.iter_mut().find(|(key, _)| key == name).map(|(_, value)| std::mem::take(value)).unwrap_or_default()
    }

    /// Fails if the option is there. `why` ends the sentence "it has no meaning ...".
    pub fn refuse(&mut self, name: &str, why: &str) -> Result<()> {
        let value = self.take(name);
        ensure!(value.is_absent(), BadArgument, "option {name} is {value}, but has no meaning {why}");
        Ok(())
    }

    /// Fails if any option has not been taken.
    pub fn finish(&self) -> Result<()> {
        match self.0.iter().find(|(_, value)| !value.is_absent()) {
            Some((name, value)) => {
                Err(error!(BadArgument, "option {name} is {value}, but is unknown or has no meaning in this call"))
            }
            None => Ok(()),
        }
    }

    /// One of `choices`, which are an enum's first variants.
    pub fn choice<T: Named>(&mut self, name: &str, choices: &[T], default: Option<T>) -> Result<T> {
        match (self.take(name), default) {
            (Value::Absent, Some(default)) => Ok(default),
            (value, _) => value.choice(name, choices.len()),
        }
    }

    pub fn flag(&mut self, name: &str, default: bool) -> Result<bool> {
        match self.take(name) {
            Value::Absent => Ok(default),
            Value::Bool(value) => Ok(value),
            other => Err(other.unexpected(name, "true or false")),
        }
    }

    pub fn finite(&mut self, name: &str, default: f64) -> Result<f64> {
        match self.take(name) {
            Value::Absent => Ok(default),
            Value::Number(number) if number.to_float().is_finite() => Ok(number.to_float()),
            other => Err(other.unexpected(name, "a finite number")),
        }
    }

    pub fn size(&mut self, name: &str) -> Result<Option<usize>> {
        let value = self.take(name);
        if value.is_absent() { Ok(None) } else { value.size(name).map(Some) }
    }

    pub fn input(&mut self, name: &'static str) -> Result<Option<Input>> {
        Input::optional(&self.take(name), name)
    }

    /// An axis of `shape`, which is that of the input `name`.
    pub fn axis(&mut self, shape: &Shape, name: &str) -> Result<usize> {
        let (value, rank) = (self.take("axis"), shape.len() as i64);
        let axis = if value.is_absent() {
            0
        } else {
            value.integer().ok_or_else(|| value.unexpected("axis", "an integer"))?
        };
        ensure!(rank > 0, ShapeMismatch, "{name} has shape [], but needs at least one dimension");
        ensure!(
            (-rank..rank).contains(&axis),
            BadArgument,
            "axis is {axis}, outside [-{rank}, {rank}) for {name} of shape {shape}"
        );
        Ok((if axis < 0 { axis + rank } else { axis }) as usize)
    }

    pub fn bounds(&mut self) -> Result<Bounds> {
        self.choice("bounds", Bounds::PUBLIC, Some(Bounds::Error))
    }

    pub fn fill(&mut self, dtype: DType, default: f64) -> Result<Element> {
        match self.take("fill") {
            Value::Absent => Ok(Element::of(default, dtype)),
            Value::Number(number) => {
                let element = number.to_element(dtype).filter(|_| !number.overflows(dtype));
                element.ok_or_else(|| error!(BadArgument, "fill is {number}, which {dtype} cannot hold"))
            }
            other => Err(other.unexpected("fill", "a number or a bigint")),
        }
    }
}
