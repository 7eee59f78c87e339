//! The names that TypeScript shares with Rust. The build asks the compiled module for them.

use super::calls::CALLS;
use super::owner::plain_data;
use super::value::Kind;
use crate::dtype::DType;
use crate::error::Code;
use crate::exec::Normalize;
use crate::ops::choices::*;
use crate::pointwise::{Activation, Binary, Unary};
use crate::reduce::Reduce;
use strum::VariantNames;
use wasm_bindgen::prelude::*;

/// `{name, places}` for each call, in the order of their numbers.
#[wasm_bindgen]
pub fn calls() -> JsValue {
    plain_data(&*CALLS)
}

/// `[name, variants]` for each enum, with the variants in the order of their numbers.
#[wasm_bindgen]
pub fn enums() -> JsValue {
    macro_rules! listed {
        ($($name:ident),+) => { [$((stringify!($name), $name::VARIANTS)),+].as_slice() };
    }
    plain_data(&listed!(
        Activation,
        Binary,
        Bounds,
        Code,
        Combine,
        Distribution,
        DType,
        EdgeOp,
        Extreme,
        Kind,
        Nan,
        Normalize,
        Reduce,
        Side,
        Unary
    ))
}
