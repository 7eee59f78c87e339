//! The ops that work on each element by itself.

use super::args::{Input, Operand, share_dtype};
use super::broadcast::{common_shape, spread};
use super::dense::{converted, formula_of};
use crate::dtype::DType;
use crate::engine::{Engine, Tensor};
use crate::error::Result;
use crate::kernel::{Elementwise, Function, Term};
use crate::named::Named;
use crate::number::Element;
use crate::pointwise::{Activation, Binary, Unary};

impl Engine {
    /// Applies a function to each element. [`Unary`] says which dtypes each takes.
    pub fn unary<'a>(&self, x: impl Into<Input<'a>>, op: Unary) -> Result<Tensor> {
        self.op("unary", || evaluate(self, Function::Formula(op.into()), op.name(), &[&Operand::new(self, x, "x")?]))
    }

    /// `a op b` for each element, with NumPy's broadcasting. A plain number is not uploaded.
    ///
    /// ```
    /// let rests = strew::Engine::cpu().elementwise(&[7i32, -7], 3, strew::Binary::Mod)?;
    /// assert_eq!(pollster::block_on(rests.read::<i32>())?, [1, 2]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn elementwise<'a>(&self, a: impl Into<Input<'a>>, b: impl Into<Input<'a>>, op: Binary) -> Result<Tensor> {
        self.op("elementwise", || {
            let (mut a, mut b) = (Operand::new(self, a, "a")?, Operand::new(self, b, "b")?);
            share_dtype(&mut [Some(&mut a), Some(&mut b)])?;
            evaluate(self, Function::Formula(op.into()), op.name(), &[&a, &b])
        })
    }

    /// Applies an activation to each element, in float32.
    pub fn activate<'a>(&self, x: impl Into<Input<'a>>, activation: Activation) -> Result<Tensor> {
        self.op("activate", || {
            let (x, _) = (Operand::new(self, x, "x")?, formula_of(activation)?);
            evaluate(self, Function::Activation(activation), activation.name(), &[&x])
        })
    }

    /// `a` where the bool `mask` is true and `b` elsewhere, of any dtype, with broadcasting. JavaScript calls it `where`.
    ///
    /// ```
    /// let kept = strew::Engine::cpu().choose(&[true, false], &[5u8, 6], 0)?;
    /// assert_eq!(pollster::block_on(kept.read::<u8>())?, [5, 0]);
    /// # strew::Result::Ok(())
    /// ```
    #[doc(alias = "where")]
    pub fn choose<'a>(
        &self,
        mask: impl Into<Input<'a>>,
        a: impl Into<Input<'a>>,
        b: impl Into<Input<'a>>,
    ) -> Result<Tensor> {
        self.op("where", || {
            let mut mask = Operand::new(self, mask, "mask")?;
            let (mut a, mut b) = (Operand::new(self, a, "a")?, Operand::new(self, b, "b")?);
            if mask.settle(DType::Bool) != DType::Bool {
                return Err(mask.mistyped(format_args!("must be bool")));
            }
            share_dtype(&mut [Some(&mut a), Some(&mut b)])?;
            evaluate(self, Function::Choice, "", &[&a, &b, &mask])
        })
    }

    /// Converts between real dtypes.
    ///
    /// | To | Rule |
    /// |---|---|
    /// | A float | Rounds to nearest even, through float32 for the 16-bit ones |
    /// | An integer, from a float | Truncates and saturates, with NaN as 0 |
    /// | An integer, from an integer | Wraps |
    /// | bool | True unless zero |
    ///
    /// A GPU takes float64 only to float32.
    pub fn cast<'a>(&self, x: impl Into<Input<'a>>, dtype: DType) -> Result<Tensor> {
        self.op("cast", || {
            let x = Operand::new(self, x, "x")?;
            if x.dtype().is_complex() || dtype.is_complex() {
                return Err(x.mistyped(format_args!("dtype is {dtype}; a cast is between real dtypes")));
            }
            self.check_arithmetic(dtype)?;
            self.check_arithmetic(if dtype == DType::Float32 { dtype } else { x.dtype() })?;
            self.check_size(&x.shape, dtype)?;
            converted(x.load(self)?, dtype)
        })
    }
}

/// The first operand has the call's dtype. `name` is that of the function.
fn evaluate(engine: &Engine, mut function: Function, name: &str, operands: &[&Operand]) -> Result<Tensor> {
    let (dtype, mut result) = (operands[0].dtype(), operands[0].dtype());
    if let Some(formula) = function.formula() {
        result = formula.result(dtype).ok_or_else(|| {
            let dtypes = formula.dtypes().fold(String::new(), |list, dtype| list + " " + dtype.name());
            operands[0].mistyped(format_args!("\"{name}\" takes one of{dtypes}; cast it first"))
        })?;
        engine.check_formula(dtype)?;
    }
    let shape = common_shape(operands, 0)?;
    engine.check_size(&shape, result)?;

    let (mut terms, mut shapes) = (Vec::new(), Vec::new());
    for operand in operands {
        terms.push(operand.term(engine)?);
        shapes.push(&operand.shape);
    }
    // A square is far quicker as a product, and exact on every back end.
    if name == Binary::Pow.name() && matches!(terms[1], Term::Number(number) if number == Element::of(2.0, dtype)) {
        (function, terms[1], shapes[1]) = (Function::Formula(Binary::Mul.into()), terms[0].clone(), shapes[0]);
    }
    let job = Elementwise { function, dtype, terms: &terms, walk: &spread(&shapes, 0, &shape) };
    Ok(engine.hold(engine.backend().elementwise(&job)?, shape, result))
}
