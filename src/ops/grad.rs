//! Gradients, for Rust's callers. JavaScript's reach the same code through `web/grad.rs`.

use crate::dtype::DType::Float32;
use crate::ensure;
use crate::error::Result;
use crate::exec::{Engine, Tensor};
use crate::grad::gradients;
use crate::number::Element;

/// The result of [`Engine::grad`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gradients {
    /// What the function returned.
    pub value: Tensor,
    /// Its gradient by each input, in that input's shape.
    pub grads: Vec<Tensor>,
}

/// Closes the tape, after a panic too.
struct Taping<'a>(&'a Engine);

impl Drop for Taping<'_> {
    fn drop(&mut self) {
        self.0.tape().close();
    }
}

impl Engine {
    /// Runs `f` once, in a [scope](Self::scope), and gives its result and the gradient of that by each float32 input.
    ///
    /// `f` is given the inputs, and returns a float32 tensor of one element. An input that it does not depend on gets
    /// zeros. A `grad` inside `f` gives second derivatives.
    ///
    /// ```
    /// let engine = strew::Engine::cpu();
    /// let x = engine.upload(&[1f32, 3.])?;
    /// let found = engine.grad([&x], |inputs| inputs[0].pow(2)?.sum(Default::default()))?;
    /// assert_eq!(pollster::block_on(found.grads[0].read::<f32>())?, [2., 6.]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn grad<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a Tensor>,
        f: impl FnOnce(&[Tensor]) -> Result<Tensor>,
    ) -> Result<Gradients> {
        let check = |x: &Tensor, name: &str| {
            self.check_owns(x.engine(), name)?;
            ensure!(x.dtype == Float32, UnsupportedDtype, "{name} is {}, but must be float32", x.dtype);
            Ok(x.linked())
        };
        self.scope(|| {
            let named = inputs.into_iter().enumerate().map(|(at, x)| check(x, &format!("inputs[{at}]")));
            let inputs: Vec<_> = self.op("grad", || named.collect())?;
            let (start, _taping) = (self.tape().open(), Taping(self));
            let value = f(&inputs)?;
            self.op("grad", || {
                let value = check(&value, "the result")?;
                ensure!(
                    value.shape.count() == 1,
                    ShapeMismatch,
                    "the result has shape {}, but must have one element",
                    value.shape
                );
                let found = gradients(&value, &inputs, start)?.into_iter().zip(&inputs);
                let grads = found.map(|(g, x)| g.map_or_else(|| self.filled(x.shape, Float32, Element::default()), Ok));
                Ok(Gradients { value, grads: grads.collect::<Result<_>>()? })
            })
        })
    }
}
