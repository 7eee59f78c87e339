//! Gives a tensor's values to JavaScript.

use super::core::Core;
use super::owner::{Owner, Thrown};
use super::task;
use super::value::Value;
use crate::error::{Error, Result};
use crate::exec::Tensor;
use crate::kernel::Source;
use crate::{ensure, error};
use js_sys::{Promise, Uint8Array};
use std::cell::Cell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
impl Core {
    /// A tensor's values as a typed array, which is `out` if that is given; on WebGPU, a promise of them.
    pub fn read(&self, owner: Owner, tensor: JsValue, out: JsValue) -> Thrown<JsValue> {
        let reader = self.reader(owner.clone());
        let fail = |error: Error| owner.throw(error.within("read"));
        let tensor = reader.read(&tensor).tensor("the tensor").map_err(fail)?;
        let target = check_out(reader.read(&out), &tensor).map_err(fail)?;
        let dtype = tensor.dtype;
        // A failure of earlier work has the name of its own op already.
        let failed = |error| owner.throw(error);
        let deliver = move |bytes: &Uint8Array| match target {
            Some(target) if target.length() != bytes.length() => {
                Err(error!(BadArgument, "out changed its length during the read"))
            }
            Some(target) => {
                if bytes.length() > 0 {
                    target.set(bytes, 0);
                }
                Ok(out)
            }
            None => reader
                .owner
                .copy_of(bytes, dtype as usize)
                .map_err(|_| error!(OutOfMemory, "JavaScript has no room for the result")),
        };
        if cfg!(feature = "gpu") {
            return read_from_gpu(&tensor, owner.clone(), deliver).map(Into::into).map_err(failed);
        }
        let block = tensor.block().map_err(failed)?;
        // SAFETY: the view is dropped before anything allocates in wasm memory, which could detach it.
        deliver(&unsafe { Uint8Array::view(block.items()) }).map_err(fail)
    }
}

/// Resolves to what `deliver` makes of the bytes of a tensor that is on the GPU.
fn read_from_gpu(
    tensor: &Tensor,
    owner: Owner,
    deliver: impl FnOnce(&Uint8Array) -> Result<JsValue> + 'static,
) -> Result<Promise> {
    let result = Rc::new(Cell::new(JsValue::UNDEFINED));
    let slot = result.clone();
    let take = Box::new(move |bytes: Source| {
        let Source::Array(bytes) = bytes else { unreachable!() };
        deliver(bytes).map(|values| slot.set(values))
    });
    tensor.engine().begin("read");
    let reading = tensor.read_with(take)?;
    Ok(task::promise(Box::pin(
        async move { reading.await.map(|()| result.take()).map_err(|error| owner.throw(error)) },
    )))
}

/// The bytes of the array that a read is to fill, if there is one.
fn check_out(out: Value, tensor: &Tensor) -> Result<Option<Uint8Array>> {
    let carrier = tensor.dtype.carrier();
    match out {
        Value::Absent => Ok(None),
        Value::Typed(class, bytes) if tensor.dtype.is_held_by(class) => {
            let (given, needed) = (bytes.length() as usize / carrier.size(), tensor.kind().bytes() / carrier.size());
            ensure!(given == needed, ShapeMismatch, "out has length {given}, but must have length {needed}");
            Ok(Some(bytes))
        }
        _ => Err(out.unexpected("out", &format!("a typed array of {carrier}"))),
    }
}
