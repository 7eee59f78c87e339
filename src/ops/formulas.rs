//! The ops that work on each element by itself.

use super::args::{Input, Operand, share_dtype};
use super::broadcast::{common_shape, spread};
use super::casts::converted;
use super::dense::formula_of;
use super::totals::check_divisor;
use crate::dtype::DType;
use crate::engine::{Engine, Tensor};
use crate::error::Result;
use crate::kernel::{Elementwise, Function, Term};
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
            evaluate(self, Function::Formula(op.into()), op.name(), &[&x], None)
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
            evaluate(self, Function::Formula(op.into()), op.name(), &[&a, &b], Some(op))
        })
    }

    /// Applies an activation to each element, in float32.
    pub fn activate<'a>(&self, x: impl Into<Input<'a>>, activation: Activation) -> Result<Tensor> {
        self.op("activate", || {
            let (x, _) = (Operand::new(self, x, "x")?, formula_of(activation)?);
            evaluate(self, Function::Activation(activation), activation.name(), &[&x], None)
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
            evaluate(self, Function::Choice, "", &[&a, &b, &mask], None)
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

/// The first operand has the call's dtype. `name` is that of the function, and `op` the function if it is binary.
fn evaluate(
    engine: &Engine,
    function: Function,
    name: &str,
    operands: &[&Operand],
    op: Option<Binary>,
) -> Result<Tensor> {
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
    let run = |function: Function, terms: &[Term], shapes: &[&Shape]| {
        engine.backend().elementwise(&Elementwise { function, dtype, terms, walk: &spread(shapes, 0, &shape) })
    };
    if matches!(op, Some(Binary::FloorDiv | Binary::Mod)) {
        return check_divisor(engine.hold(run(function, &terms, &shapes)?, shape, result), operands[1], &terms[1]);
    }
    let exponent = match (op, &terms[..]) {
        (Some(Binary::Pow), [_, Term::Number(number)]) => {
            [1.0, 2.0, 3.0, -1.0, 0.5].into_iter().find(|&exponent| *number == Element::of(exponent, dtype))
        }
        _ => None,
    };
    let Some(exponent) = exponent else { return Ok(engine.hold(run(function, &terms, &shapes)?, shape, result)) };

    // As in torch, the commonest powers are products or a root, which are far quicker.
    let (x, one) = (&terms[0], &Term::Number(Element::of(1.0, dtype)));
    let both = |op: Binary, a: &Term, b: &Term| {
        let shape_of = |term: &Term| shapes[usize::from(matches!(term, Term::Number(_)))];
        run(Function::Formula(op.into()), &[a.clone(), b.clone()], &[shape_of(a), shape_of(b)])
    };
    let powers = match exponent {
        0.5 => run(Function::Formula(Unary::Sqrt.into()), &terms[..1], &shapes[..1]),
        -1.0 => both(Binary::Div, one, x),
        1.0 => both(Binary::Mul, one, x),
        2.0 => both(Binary::Mul, x, x),
        _ => both(Binary::Mul, &Term::Array(both(Binary::Mul, x, x)?), x),
    };
    Ok(engine.hold(powers?, shape, result))
}
