//! The parts of `Core` that scopes and `strew/train` are built on. See `js/core/inside.ts`.

use super::core::Core;
use super::output::Output;
use super::owner::{Owner, Thrown, plain_data};
use super::value::Value;
use crate::error;
use crate::error::Result;
use crate::exec::{Arg, Custom, Entry, Tensor};
use crate::grad::{gradients, outdated};
use crate::ir::Primitive;
use js_sys::Function;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
impl Core {
    pub fn set_fuse(&self, fuse: bool) {
        self.engine.set_fuse(fuse);
    }

    pub fn open_scope(&self) {
        self.engine.open_scope();
    }

    pub fn close_scope(&self, owner: Owner) -> Thrown<()> {
        self.engine.close_scope().map_err(|error| owner.throw(error))
    }

    pub fn open_log(&self) -> usize {
        self.engine.open_log()
    }

    /// The steps since `open_log` gave `start`.
    pub fn close_log(&self, start: usize) -> JsValue {
        plain_data(&self.engine.close_log(start))
    }

    /// Computes a list of tensors now.
    pub fn compute(&self, owner: Owner, list: JsValue) -> Thrown<()> {
        let reader = self.reader(owner);
        let computed = tensors(reader.read(&list)).and_then(|tensors| self.engine.compute(&tensors));
        computed.map_err(|error| reader.owner.throw(error))
    }

    /// Applies `Primitive::Vet` to a list of tensors. Only for a step is it an error that one is not finite.
    pub fn vet(&self, owner: Owner, list: JsValue, is_step: bool) -> Thrown<JsValue> {
        let reader = self.reader(owner);
        let error =
            error!(Arithmetic, "the loss, a gradient or a running statistic is not finite, so no step was taken");
        let vetted = self.engine.op("step", || {
            let args: Vec<Arg> = tensors(reader.read(&list))?.iter().map(|tensor| tensor.detach().into()).collect();
            self.engine.apply_all(Primitive::Vet(is_step.then_some(error)), &args)
        });
        self.deliver(&reader.owner, vetted.map(Output::from))
    }

    /// Gives the place on the tape at which this gradient's work starts.
    pub fn open_tape(&self) -> usize {
        self.engine.tape().open()
    }

    pub fn close_tape(&self) {
        self.engine.tape().close();
    }

    /// The place of the next entry.
    pub fn tape_length(&self) -> usize {
        self.engine.tape().len()
    }

    /// The gradient of `value` by each of a list of sources, or undefined where it does not depend on one.
    pub fn gradients(&self, owner: Owner, value: JsValue, sources: JsValue, start: usize) -> Thrown<JsValue> {
        let reader = self.reader(owner);
        self.engine.begin("grad");
        let find = || gradients(&reader.read(&value).tensor("the result")?, &tensors(reader.read(&sources))?, start);
        self.deliver(&reader.owner, find().map(Output::from))
    }

    /// The position of the first source of which `value` has used only an older version.
    pub fn outdated(&self, owner: Owner, value: JsValue, sources: JsValue, start: usize) -> Thrown<Option<usize>> {
        let reader = self.reader(owner);
        let find = || Ok(outdated(&reader.read(&value).tensor("the result")?, &tensors(reader.read(&sources))?, start));
        find().map_err(|error| reader.owner.throw(error))
    }

    /// The values of `value`, which was made from `inputs` since `start`. `rule` takes their gradient, and gives a list
    /// of one for each input. If it gives anything else, the backward pass fails.
    pub fn with_rule(
        &self,
        owner: Owner,
        value: JsValue,
        inputs: JsValue,
        start: usize,
        rule: Function,
    ) -> Thrown<JsValue> {
        let (core, reader) = (self.clone(), self.reader(owner.clone()));
        let given = || Ok((reader.read(&value).tensor("value")?, tensors(reader.read(&inputs))?));
        let (value, inputs) = given().map_err(|error| owner.throw(error))?;
        let rule = Box::new(move |g: Tensor| {
            let grads = core.deliver(&reader.owner, Ok(g.into())).and_then(|g| rule.call1(&JsValue::UNDEFINED, &g));
            let grads = tensors(reader.read(&grads.map_err(|_| error!(BadArgument, "a custom rule has thrown"))?));
            core.engine.begin("grad");
            grads
        });
        let result = value.detach();
        self.engine.tape().push(Entry::Custom(Custom { start, inputs, value, result: result.clone(), rule }));
        self.deliver(&owner, Ok(result.into()))
    }
}

fn tensors(list: Value) -> Result<Vec<Tensor>> {
    let (items, count) = list.list("a list of tensors")?;
    (0..count).map(|at| items.item(at).tensor("a tensor")).collect()
}
