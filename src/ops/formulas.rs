//! The ops that work on each element by itself.

use super::args::{Input, Operand, share_dtype};
use super::broadcast::common_shape;
use super::dense::formula_of;
use super::options::ClampOptions;
use super::totals::check_divisor;
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::exec::{Arg, Engine, Tensor};
use crate::ir::Function;
use crate::named::Named;
use crate::number::Element;
use crate::pointwise::{Activation, Binary, Unary};
use crate::shape::Shape;

impl Engine {
    /// Applies a function to each element. [`Unary`] says which dtypes each takes.
    pub fn unary<'a>(&self, x: impl Into<Input<'a>>, op: Unary) -> Result<Tensor> {
        self.op("unary", || {
            let mut x = Operand::new(self, x, "x")?;
            if op == Unary::Not {
                x.settle(DType::Bool);
            }
            evaluate(self, op.into(), &[&x])
        })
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
            if matches!(op, Binary::And | Binary::Or) {
                b.settle(a.settle(DType::Bool));
            }
            evaluate(self, op.into(), &[&a, &b])
        })
    }

    /// Applies an activation to each element, in float32.
    pub fn activate<'a>(&self, x: impl Into<Input<'a>>, activation: Activation) -> Result<Tensor> {
        self.op("activate", || {
            let (x, _) = (Operand::new(self, x, "x")?, formula_of(activation)?);
            evaluate(self, activation.into(), &[&x])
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
            evaluate(self, Function::Choice, &[&a, &b, &mask])
        })
    }

    /// Keeps each element from `min` up to `max`, with broadcasting. At least one bound is needed. NaN stays NaN.
    ///
    /// ```
    /// let kept = strew::Engine::cpu().clamp(&[-3i32, 4, 9], strew::ClampOptions::default().min(0).max(5))?;
    /// assert_eq!(pollster::block_on(kept.read::<i32>())?, [0, 4, 5]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn clamp<'a>(&self, x: impl Into<Input<'a>>, ClampOptions(mut options): ClampOptions<'a>) -> Result<Tensor> {
        self.op("clamp", || {
            let (mut x, mut min) = (Operand::new(self, x, "x")?, Operand::option(self, &mut options.min, "min")?);
            let mut max = Operand::option(self, &mut options.max, "max")?;
            ensure!(min.is_some() || max.is_some(), BadArgument, "give min, max or both");
            share_dtype(&mut [Some(&mut x), min.as_mut(), max.as_mut()])?;
            let operands = [&x, min.as_ref().unwrap_or(&x), max.as_ref().unwrap_or(&x)];
            let shape = check_formula(self, Binary::Maximum.into(), "clamp", &operands)?;

            self.compose(&|sheet| {
                let mut value = sheet.put(x.load(self)?.into());
                for (bound, function) in [(&min, Binary::Maximum), (&max, Binary::Minimum)] {
                    let Some(bound) = bound else { continue };
                    let bound = sheet.put(bound.term(self)?);
                    let bounded = sheet.formula(function.into(), &[value.into(), bound.into()]);
                    // A value that is on its bound keeps its whole gradient, which a maximum would halve.
                    value = if self.is_taping() { value.eq(bound).choose(value, bounded) } else { bounded };
                }
                Ok(value.view(&shape))
            })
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
            x.load(self)?.converted(dtype)
        })
    }
}

/// Checks that the op `name`, which rests on `function`, takes these operands, and gives the shape of its result. The
/// first operand has the call's dtype.
pub fn check_formula(engine: &Engine, function: Function, name: &str, operands: &[&Operand]) -> Result<Shape> {
    let (dtype, mut result) = (operands[0].dtype(), operands[0].dtype());
    if let Some(formula) = function.lowered().formula() {
        result = formula.result(dtype).ok_or_else(|| {
            let dtypes = formula.dtypes().fold(String::new(), |list, dtype| list + " " + dtype.name());
            operands[0].mistyped(format_args!("\"{name}\" takes one of{dtypes}; cast it first"))
        })?;
        engine.check_formula(dtype)?;
    }
    let shape = common_shape(operands, 0)?;
    engine.check_size(&shape, result).map(|()| shape)
}

fn evaluate(engine: &Engine, function: Function, operands: &[&Operand]) -> Result<Tensor> {
    let (dtype, shape) = (operands[0].dtype(), check_formula(engine, function, function.name(), operands)?);
    let terms = operands.iter().map(|operand| operand.term(engine)).collect::<Result<Vec<_>>>()?;
    let values = match (function, &terms[..]) {
        (Function::Binary(Binary::Pow), [x, Arg::Number(exponent)]) => power(engine, x, *exponent, dtype),
        (Function::Binary(Binary::FloorDiv | Binary::Mod), [_, divisor]) if !dtype.is_float() => {
            check_divisor(engine.formula(function, dtype, &terms)?, &operands[1].name, divisor)
        }
        _ => engine.formula(function, dtype, &terms),
    };
    Ok(values?.with_shape(shape))
}

/// As in torch, the commonest powers are products or a root, which are far quicker.
fn power(engine: &Engine, x: &Arg, exponent: Element, dtype: DType) -> Result<Tensor> {
    let both = |op: Binary, a: Arg, b: &Arg| engine.formula(op, dtype, &[a, b.clone()]);
    let one = Element::of(1.0, dtype).into();
    match [1.0, 2.0, 3.0, -1.0, 0.5].into_iter().find(|&known| exponent == Element::of(known, dtype)) {
        Some(0.5) => engine.formula(Unary::Sqrt, dtype, std::slice::from_ref(x)),
        Some(-1.0) => both(Binary::Div, one, x),
        Some(1.0) => both(Binary::Mul, one, x),
        Some(2.0) => both(Binary::Mul, x.clone(), x),
        Some(_) => both(Binary::Mul, both(Binary::Mul, x.clone(), x)?.into(), x),
        None => both(Binary::Pow, x.clone(), &exponent.into()),
    }
}
