//! Reads JavaScript values as `Value`s. Nothing that a getter or a proxy throws passes through Rust.

use super::handles::Handles;
use super::owner::Owner;
use super::value::Value;
use crate::dtype::DType;
use crate::error::{Code, Error, Result};
use crate::named::Named;
use crate::number::Number;
use js_sys::Reflect;
use std::cell::RefCell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;

/// What `Owner::kind_of` gives, negated. `Kind` in `js/core/owner.ts` has the same numbers.
mod kinds {
    pub const ABSENT: i32 = 1;
    pub const NUMBER: i32 = 2;
    pub const TEXT: i32 = 3;
    pub const TRUTH: i32 = 4;
    pub const BIGINT: i32 = 5;
    pub const LIST: i32 = 6;
    pub const OBJECT: i32 = 7;
    pub const DISPOSED: i32 = 8;
    pub const FOREIGN: i32 = 9;
    pub const UINT64: i32 = 10;
    pub const HUGE: i32 = 11;
    /// Plus the number of the class's dtype.
    pub const TYPED: i32 = 16;
}

#[derive(Clone)]
pub struct Reader {
    pub owner: Owner,
    pub handles: Rc<RefCell<Handles>>,
}

fn unusable(code: Code, what: &str) -> Value {
    Value::Unusable(Error::new(code, format_args!("{what}")))
}

impl Reader {
    pub fn read(&self, value: &JsValue) -> Value {
        let inside = || Container { reader: self.clone(), value: value.clone() };
        match -self.owner.kind_of(value) {
            slot @ ..=0 => self.handles.borrow().get(-slot as usize),
            kinds::ABSENT => Value::Absent,
            kinds::NUMBER => Value::Number(Number::Float(value.unchecked_into_f64())),
            kinds::TEXT => Value::Text(value.as_string().unwrap_or_default()),
            kinds::TRUTH => Value::Bool(value.is_truthy()),
            kinds::BIGINT => match i64::try_from(value.clone()) {
                Ok(integer) => Value::Number(Number::Integer(integer)),
                Err(_) => unusable(Code::BadArgument, "a bigint that int64 cannot hold"),
            },
            kinds::LIST => match inside().field("length").integer().and_then(|length| u32::try_from(length).ok()) {
                Some(count) => Value::List(inside(), count as usize),
                None => unusable(Code::BadArgument, "an array whose length cannot be read"),
            },
            kinds::OBJECT => Value::Object(inside()),
            kinds::DISPOSED => unusable(Code::Disposed, "disposed"),
            kinds::FOREIGN => {
                unusable(Code::BadArgument, "a handle of another engine; top-level functions take no handles")
            }
            kinds::UINT64 => unusable(Code::UnsupportedDtype, "a BigUint64Array, and strew has no uint64"),
            kinds::HUGE => unusable(Code::TooLarge, "a typed array of 2 GiB or more"),
            kind @ kinds::TYPED.. => match self.owner.bytes_of(value) {
                Ok(bytes) => Value::Typed(DType::ALL[(kind - kinds::TYPED) as usize], bytes),
                Err(_) => unusable(Code::BadArgument, "a typed array whose buffer is detached"),
            },
            _ => unusable(Code::BadArgument, "of a type that strew does not take"),
        }
    }

    fn fetched(&self, value: std::result::Result<JsValue, JsValue>) -> Value {
        value.map_or_else(|_| unusable(Code::BadArgument, "behind a getter that throws"), |value| self.read(&value))
    }
}

/// An array or an object, whose contents are read only when asked for.
#[derive(Clone)]
pub struct Container {
    reader: Reader,
    value: JsValue,
}

impl Container {
    pub fn item(&self, at: usize) -> Value {
        self.reader.fetched(Reflect::get_u32(&self.value, at as u32))
    }

    pub fn field(&self, key: &str) -> Value {
        self.reader.fetched(Reflect::get(&self.value, &key.into()))
    }

    pub fn entries(&self) -> Result<Vec<(String, Value)>> {
        let flat = self
            .reader
            .owner
            .entries_of(&self.value)
            .map_err(|_| crate::error!(BadArgument, "an object has a getter that throws"))?;
        let entry =
            |at: u32| (flat.get(2 * at).as_string().unwrap_or_default(), self.reader.read(&flat.get(2 * at + 1)));
        Ok((0..flat.length() / 2).map(entry).collect())
    }
}
