//! The parts of `Core` that only an engine on the CPU has.

use super::call::Call;
use super::calls::CALLS;
use super::core::Core;
use super::cost::cost;
use super::owner::{Owner, plain_data};
use crate::cpu::Cpu;
use crate::exec::Engine;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
impl Core {
    pub fn on_wasm(threads: usize, computes_float64: bool) -> Core {
        Self::new(Engine::new(Cpu::new(threads), computes_float64))
    }

    /// A `Cost`, or undefined for a call that is wrong or that a GPU cannot speed up.
    pub fn cost(&self, owner: Owner, number: usize, a: JsValue, b: JsValue, c: JsValue) -> JsValue {
        let reader = self.reader(owner);
        plain_data(&cost(&self.engine, &mut Call::new(CALLS[number].name, None, &reader, &[a, b, c])).ok().flatten())
    }
}
