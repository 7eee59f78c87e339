//! What Rust asks of the JavaScript side of an engine: to tell values apart, and to wrap results. See `js/core/owner.ts`.

use crate::error::Error;
use crate::named::Named;
use js_sys::{Array, Uint8Array};
use serde::Serialize;
use wasm_bindgen::prelude::*;

/// An outcome whose error JavaScript is to throw.
pub type Thrown<T> = Result<T, JsValue>;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Owner;

    /// The number of a `Kind`; or for a live handle of this engine, its slot with every bit flipped.
    #[wasm_bindgen(method, js_name = kindOf)]
    pub fn kind_of(this: &Owner, value: &JsValue) -> i32;
    #[wasm_bindgen(method, catch, js_name = bytesOf)]
    pub fn bytes_of(this: &Owner, typed_array: &JsValue) -> Result<Uint8Array, JsValue>;
    /// The bytes of `count` float64, if the lists hold nothing but numbers in even rows.
    #[wasm_bindgen(method, catch, js_name = numbersOf)]
    pub fn numbers_of(this: &Owner, list: &JsValue, rank: usize, count: usize) -> Result<Option<Uint8Array>, JsValue>;
    /// Keys and values in turn.
    #[wasm_bindgen(method, catch, js_name = entriesOf)]
    pub fn entries_of(this: &Owner, object: &JsValue) -> Result<Array, JsValue>;

    /// The shape is the first `rank` of the eight lengths. Numbers cross far more cheaply than an array.
    #[wasm_bindgen(method)]
    pub fn tensor(
        this: &Owner,
        slot: usize,
        dtype: usize,
        rank: usize,
        a: usize,
        b: usize,
        c: usize,
        d: usize,
        e: usize,
        f: usize,
        g: usize,
        h: usize,
    ) -> JsValue;
    #[wasm_bindgen(method)]
    pub fn graph(
        this: &Owner,
        slot: usize,
        num_src: usize,
        num_dst: usize,
        num_edges: usize,
        is_bipartite: bool,
    ) -> JsValue;
    /// A typed array of the dtype's class with a copy of the bytes.
    #[wasm_bindgen(method, catch, js_name = copyOf)]
    pub fn copy_of(this: &Owner, bytes: &Uint8Array, dtype: usize) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    fn error(this: &Owner, failure: JsValue) -> JsValue;
}

impl Owner {
    /// As a `StrewError`.
    pub fn throw(&self, error: Error) -> JsValue {
        #[derive(Serialize)]
        struct Failure<'a> {
            code: &'a str,
            message: &'a str,
        }
        self.error(plain_data(&Failure { code: error.code().name(), message: error.message() }))
    }
}

/// As JavaScript's objects, arrays, strings and numbers. `None` is undefined.
pub fn plain_data(data: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(data).expect("no integer is past 2^53")
}
