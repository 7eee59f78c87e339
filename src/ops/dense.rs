//! The dense ops that keep a whole pipeline on the engine.

use super::args::{Input, Operand, share_dtype};
use super::options::{LinearOptions, Settings, finite};
use crate::dtype::DType::{self, Float32};
use crate::engine::{Engine, Tensor};
use crate::error::Result;
use crate::kernel::{Broadcast, Buffer, Elementwise, Epilogue, Linear};
use crate::pointwise::{Activation, Binary, Formula};
use crate::shape::{MAX_RANK, Shape};

impl Engine {
    /// `activation(x · weightᵀ + bias)` in float32, with `weight` of shape `[out, in]` as in torch.
    ///
    /// ```
    /// use strew::{Activation, Engine, LinearOptions};
    ///
    /// let engine = Engine::cpu();
    /// let weight = engine.tensor(&[1f32, 1., 1., -1.], &[2, 2])?;
    /// let out = engine.linear(&[2f32, 3.], &weight, LinearOptions::default().activation(Activation::Relu))?;
    /// assert_eq!(pollster::block_on(out.read::<f32>())?, [5., 0.]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn linear<'a>(
        &self,
        x: impl Into<Input<'a>>,
        weight: impl Into<Input<'a>>,
        LinearOptions(mut options): LinearOptions<'a>,
    ) -> Result<Tensor> {
        self.op("linear", || {
            let (mut x, mut weight) = (Operand::new(self, x, "x")?, Operand::new(self, weight, "weight")?);
            let mut finish = Finish::new(self, &mut options)?;
            share_dtype(&mut [Some(&mut x), Some(&mut weight), finish.bias.as_mut()])?;
            check_float32(&x)?;
            let [outputs, inputs] = *weight.shape else {
                return Err(weight.misshapen(format_args!("must have shape [out, in]")));
            };
            if x.shape.last() != Some(&inputs) {
                return Err(x.misshapen(format_args!("must end with {inputs}, as weight has shape {}", weight.shape)));
            }
            finish.check(&x, &Shape::new(&[outputs])?)?;
            let last = x.shape.len() - 1;
            let (rows, shape) = (x.shape.split(last).outer, x.shape.replace(last, &[outputs])?);
            self.check_size(&shape, Float32)?;

            let (x, weight, bias) = (x.load(self)?, weight.load(self)?, finish.load(self)?);
            let job = Linear {
                x: x.buffer(),
                weight: weight.buffer(),
                bias: bias.as_ref().map(Tensor::buffer),
                activation: options.activation,
                rows,
                inputs,
                outputs,
            };
            Ok(self.hold(self.backend().linear(&job)?, shape, Float32))
        })
    }

    /// `a op b` for each element, in float32, with NumPy's broadcasting.
    pub fn elementwise<'a>(&self, a: impl Into<Input<'a>>, b: impl Into<Input<'a>>, op: Binary) -> Result<Tensor> {
        self.op("elementwise", || {
            let (mut a, mut b) = (Operand::new(self, a, "a")?, Operand::new(self, b, "b")?);
            share_dtype(&mut [Some(&mut a), Some(&mut b)])?;
            let (dtype, (shape, axes)) = (result_dtype(op.into(), &a)?, broadcast(&a, &b)?);
            self.check_size(&shape, dtype)?;
            let (a, b) = (a.load(self)?, b.load(self)?);
            let job = Elementwise { op, operands: [a.buffer(), b.buffer()], axes: &axes };
            Ok(self.hold(self.backend().elementwise(&job)?, shape, dtype))
        })
    }

    /// Applies an activation to each element, in float32.
    pub fn activate<'a>(&self, x: impl Into<Input<'a>>, activation: Activation) -> Result<Tensor> {
        self.op("activate", || {
            let (x, formula) = (Operand::new(self, x, "x")?, formula_of(activation)?);
            let dtype = result_dtype(formula, &x)?;
            Ok(self.hold(self.backend().unary(x.load(self)?.buffer(), Float32, formula)?, x.shape, dtype))
        })
    }

    /// Converts from any real dtype to float32, or from float32 to a 16-bit float. It rounds to nearest even.
    pub fn cast<'a>(&self, x: impl Into<Input<'a>>, dtype: DType) -> Result<Tensor> {
        self.op("cast", || {
            let x = Operand::new(self, x, "x")?;
            let (from, to) = (x.dtype(), dtype);
            if from.is_complex() || !(to == Float32 || from == Float32 && to.widened() == Float32) {
                return Err(x.mistyped(format_args!(
                    "dtype is {to}; casts go from real dtypes to float32, and from that to float16 or bfloat16"
                )));
            }
            self.check_arithmetic(from)?;
            self.check_size(&x.shape, to)?;
            converted(x.load(self)?, to)
        })
    }
}

/// The options `bias` and `activation`.
pub struct Finish<'a> {
    pub bias: Option<Operand<'a>>,
    activation: Option<Activation>,
}

impl<'a> Finish<'a> {
    pub fn new(engine: &Engine, options: &mut Settings<'a>) -> Result<Self> {
        let bias = Operand::option(engine, &mut options.bias, "bias")?;
        options.activation.map(formula_of).transpose()?;
        Ok(Self { bias, activation: options.activation })
    }

    /// `values` has the call's dtype, which the bias shares already. `row` is the shape of a row of the result.
    pub fn check(&self, values: &Operand, row: &Shape) -> Result<()> {
        if self.bias.is_some() || self.activation.is_some() {
            check_float32(values)?;
        }
        self.bias.as_ref().map_or(Ok(()), |bias| bias.expect_shape(row))
    }

    /// The bias, on the engine.
    pub fn load(&self, engine: &Engine) -> Result<Option<Tensor>> {
        Operand::load_optional(engine, self.bias.as_ref())
    }

    pub fn epilogue<'b>(&self, bias: &'b Option<Tensor>) -> Epilogue<'b> {
        Epilogue { bias: bias.as_ref().map(Tensor::buffer), activation: self.activation }
    }
}

fn converted(x: Tensor, to: DType) -> Result<Tensor> {
    if x.dtype == to {
        return Ok(x);
    }
    Ok(x.engine().hold(x.engine().backend().cast(x.buffer(), x.dtype, to)?, x.shape, to))
}

/// A float operand in the dtype that arithmetic on it is done in.
pub fn widened(engine: &Engine, operand: &Operand) -> Result<Tensor> {
    converted(operand.load(engine)?, operand.dtype().widened())
}

/// A result of arithmetic on `dtype`, in that dtype again.
pub fn narrowed(engine: &Engine, wide: Buffer, shape: Shape, dtype: DType) -> Result<Tensor> {
    converted(engine.hold(wide, shape, dtype.widened()), dtype)
}

pub fn check_float32(x: &Operand) -> Result<()> {
    if x.dtype() == Float32 { Ok(()) } else { Err(x.mistyped(format_args!("must be float32; cast it first"))) }
}

/// The dtype that a pointwise function gives for `x`, as its row in the table says.
fn result_dtype(formula: Formula, x: &Operand) -> Result<DType> {
    check_float32(x)?;
    formula.result(x.dtype()).ok_or_else(|| x.mistyped(format_args!("the function does not take that dtype")))
}

fn formula_of(activation: Activation) -> Result<Formula> {
    let formula = Formula::from(activation);
    finite("slope", formula.slope().into()).map(|_| formula)
}

/// The shape that two operands broadcast to, and how to step through both.
///
/// It goes from the last axis back, and joins neighbouring axes that both operands step through alike.
fn broadcast(a: &Operand, b: &Operand) -> Result<(Shape, Vec<Broadcast>)> {
    let (rank, mut dims, mut axes) = (a.shape.len().max(b.shape.len()), [1; MAX_RANK], Vec::<Broadcast>::new());
    for back in 1..=rank {
        let along = |shape: &Shape| {
            shape.len().checked_sub(back).filter(|&axis| shape[axis] != 1).map(|axis| (shape[axis], shape.stride(axis)))
        };
        let (left, right) = (along(&a.shape), along(&b.shape));
        let Some((size, _)) = left.or(right) else { continue };
        if right.is_some_and(|(other, _)| other != size) {
            return Err(b.misshapen(format_args!("does not broadcast with a, {}", a.shape)));
        }
        dims[rank - back] = size;
        let strides = [left, right].map(|side| side.map_or(0, |(_, stride)| stride));
        match axes.first_mut() {
            Some(inner) if inner.strides.map(|stride| stride.wrapping_mul(inner.size)) == strides => {
                inner.size = inner.size.wrapping_mul(size)
            }
            _ => axes.insert(0, Broadcast { size, strides }),
        }
    }
    if axes.is_empty() {
        axes.push(Broadcast { size: 1, strides: [1, 1] });
    }
    Ok((Shape::new(&dims[..rank])?, axes))
}
