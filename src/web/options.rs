//! Options objects. Readers take the fields that they know, and any that is left is an error.

use super::arrays::{self, Overrides};
use super::value::Value;
use crate::error;
use crate::error::Result;
use crate::named::Named;
use crate::number::Number;
use crate::ops::args::Input;
use crate::ops::options::{DTypeName, Key, List, MOST_PIECES, Settings, refuse};
use crate::pointwise::Activation;
use crate::shape::MAX_RANK;

/// The fields of an object that have not been taken. `undefined` and `null` count as absent.
pub struct Fields(Vec<(String, Value)>);

impl Fields {
    /// An absent object has no fields.
    pub fn new(value: &Value, name: &str) -> Result<Self> {
        Ok(Self(if value.is_absent() { Vec::new() } else { value.object(name)?.entries()? }))
    }

    #[inline(never)]
    pub fn take(&mut self, name: &str) -> Value {
        self.0.iter_mut().find(|(key, _)| key == name).map(|(_, value)| std::mem::take(value)).unwrap_or_default()
    }

    /// Adds a field that is taken before one of the same name, which `finish` then refuses.
    pub fn put_first(&mut self, name: &str, value: Value) {
        self.0.insert(0, (name.into(), value));
    }

    /// Fails if any field has not been taken.
    pub fn finish(&self) -> Result<()> {
        self.finish_with(|_| String::new())
    }

    /// As `finish`. `hint` gives the end of the message, from the field's name.
    pub fn finish_with(&self, hint: impl Fn(&str) -> String) -> Result<()> {
        let Some((name, value)) = self.0.iter().find(|(_, value)| !value.is_absent()) else { return Ok(()) };
        Err(error!(
            BadArgument,
            "option {name} is {value}, but is unknown or has no meaning in this call{}",
            hint(name)
        ))
    }

    /// In JavaScript an activation's slope is an option of its own.
    pub fn with_slope(&mut self, activation: Activation) -> Result<Activation> {
        match (activation, self.take("slope").present()) {
            (Activation::LeakyRelu(_), Some(slope)) => {
                Ok(Activation::LeakyRelu(Number::from_value(slope, "slope")?.to_float() as f32))
            }
            (_, slope) => refuse("slope", slope, "unless activation is \"leakyRelu\"").map(|()| activation),
        }
    }

    /// Takes the options that `keys` lists.
    pub fn settings(&mut self, keys: &[Key]) -> Result<Settings<'static>> {
        let mut settings = Settings::default();
        macro_rules! take_each {
            ($($(#[$doc:meta])* $name:ident $text:literal: $given:ty => $stored:ty;)+) => {
                for &key in if self.0.is_empty() { &[] } else { keys } {
                    let name = const { &[$($text),+] }[key as usize];
                    let Some(value) = self.take(name).present() else { continue };
                    match key {
                        $(Key::$name => settings.$name = Some(FromValue::from_value(value, name)?)),+
                    }
                }
            };
        }
        with_options!(take_each);
        settings.activation = settings.activation.map(|activation| self.with_slope(activation)).transpose()?;
        Ok(settings)
    }
}

/// A type that an option may have.
pub trait FromValue: Sized {
    fn from_value(value: Value, name: &str) -> Result<Self>;
}

impl<T: Named> FromValue for T {
    fn from_value(value: Value, name: &str) -> Result<Self> {
        value.among(name, T::NAMES).map(|at| T::ALL[at])
    }
}

impl FromValue for bool {
    fn from_value(value: Value, name: &str) -> Result<Self> {
        if let Value::Bool(flag) = value { Ok(flag) } else { Err(value.unexpected(name, "true or false")) }
    }
}

impl FromValue for i64 {
    fn from_value(value: Value, name: &str) -> Result<Self> {
        value.integer().ok_or_else(|| value.unexpected(name, "an integer"))
    }
}

impl FromValue for u32 {
    fn from_value(value: Value, name: &str) -> Result<Self> {
        let word = value.integer().and_then(|integer| integer.try_into().ok());
        word.ok_or_else(|| value.unexpected(name, "an integer from 0 to 4294967295"))
    }
}

impl FromValue for DTypeName {
    fn from_value(value: Value, name: &str) -> Result<Self> {
        value.dtype(name).map(Self)
    }
}

/// Axes. One more than any shape has is enough for the op to refuse them.
impl FromValue for Vec<i64> {
    fn from_value(value: Value, name: &str) -> Result<Self> {
        items(&value, name, MAX_RANK + 1)
    }
}

impl<T: FromValue> FromValue for List<T> {
    fn from_value(value: Value, name: &str) -> Result<Self> {
        Ok(Self(match value {
            Value::List(..) => items(&value, name, MOST_PIECES + 1)?,
            _ => vec![T::from_value(value, name)?],
        }))
    }
}

/// The first items of a list.
fn items<T: FromValue>(value: &Value, name: &str, most: usize) -> Result<Vec<T>> {
    let ((list, count), mut items) = (value.list(name)?, Vec::new());
    for at in 0..count.min(most) {
        items.push(T::from_value(list.item(at), &format!("{name}[{at}]"))?);
    }
    Ok(items)
}

impl FromValue for usize {
    fn from_value(value: Value, name: &str) -> Result<Self> {
        value.size(name)
    }
}

impl FromValue for Number {
    fn from_value(value: Value, name: &str) -> Result<Self> {
        if let Value::Number(number) = value { Ok(number) } else { Err(value.unexpected(name, "a number or a bigint")) }
    }
}

impl FromValue for f64 {
    fn from_value(value: Value, name: &str) -> Result<Self> {
        Number::from_value(value, name).map(Number::to_float)
    }
}

impl FromValue for [f64; 2] {
    fn from_value(value: Value, name: &str) -> Result<Self> {
        let Value::List(list, 2) = &value else { return Err(value.unexpected(name, "a list of two numbers")) };
        Ok([f64::from_value(list.item(0), name)?, f64::from_value(list.item(1), name)?])
    }
}

impl FromValue for Vec<usize> {
    fn from_value(value: Value, name: &str) -> Result<Self> {
        value.shape(name, None).map(|shape| shape.to_vec())
    }
}

impl FromValue for Input<'static> {
    fn from_value(value: Value, name: &str) -> Result<Self> {
        arrays::input(value, name, Overrides::default())
    }
}
