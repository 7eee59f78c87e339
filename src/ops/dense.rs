//! The float32 ops of a dense layer, and what other ops share with them.

use super::args::{Input, Operand, share_dtype};
use super::broadcast::common_shape;
use super::options::{LayerNormOptions, LinearOptions, MatmulOptions, Settings, finite};
use crate::dtype::DType::Float32;
use crate::ensure;
use crate::error::Result;
use crate::exec::{Arg, Engine, Tensor};
use crate::ir::{Primitive, Real};
use crate::pointwise::{Activation, Formula};
use crate::shape::Shape;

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

            let args =
                [x.load(self)?.view(&[rows, inputs]).into(), weight.load(self)?.into(), finish.load(self)?.into()];
            let product = Primitive::Product { turned: [false, true], activation: finish.activation };
            Ok(self.apply(product, &args)?.with_shape(shape))
        })
    }

    /// The matrix product of the last two axes, in float32. The axes before those broadcast.
    ///
    /// ```
    /// use strew::{Engine, MatmulOptions};
    ///
    /// let engine = Engine::cpu();
    /// let x = engine.tensor(&[1f32, 2., 3., 4., 5., 6.], &[3, 2])?;
    /// let gram = engine.matmul(&x, &x, MatmulOptions::default().transpose_a(true))?;
    /// assert_eq!(pollster::block_on(gram.read::<f32>())?, [35., 44., 44., 56.]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn matmul<'a>(
        &self,
        a: impl Into<Input<'a>>,
        b: impl Into<Input<'a>>,
        MatmulOptions(options): MatmulOptions,
    ) -> Result<Tensor> {
        self.op("matmul", || {
            let (mut a, mut b) = (Operand::new(self, a, "a")?, Operand::new(self, b, "b")?);
            share_dtype(&mut [Some(&mut a), Some(&mut b)])?;
            check_float32(&a)?;
            let mut turned = [options.transpose_a == Some(true), options.transpose_b == Some(true)];
            let ([rows, depth], [columns, other]) = (lines_of(&a, turned[0])?, lines_of(&b, !turned[1])?);
            if other != depth {
                return Err(
                    b.misshapen(format_args!("its inner size is {other}, and that of a, {}, is {depth}", a.shape))
                );
            }
            let leading = common_shape(&[&a, &b], 2)?;
            let shape = Shape::join(&[&leading, &[rows, columns]])?;
            self.check_size(&shape, Float32)?;

            let (mut a, mut b) = (a.load(self)?, b.load(self)?);
            // Matrices that all meet the same one are as good as a single tall matrix, which fills its tiles.
            if let (batch, matrix) = b.shape.matrices()
                && batch.iter().all(|&size| size == 1)
                && (!turned[0] || rows == 1)
            {
                (a, b, turned[0]) = (a.view(&[leading.count() * rows, depth]), b.view(&matrix), false);
            }
            let product = Primitive::Product { turned, activation: None };
            Ok(self.apply(product, &[a.into(), b.into(), Arg::Absent])?.with_shape(shape))
        })
    }

    /// Gives each run along the last axis a mean of 0 and a variance of 1, and then applies a weight and a bias to each
    /// column, as torch's `layer_norm` does. float32.
    pub fn layer_norm<'a>(
        &self,
        x: impl Into<Input<'a>>,
        LayerNormOptions(mut options): LayerNormOptions<'a>,
    ) -> Result<Tensor> {
        self.op("layerNorm", || {
            let (mut x, mut finish) = (Operand::new(self, x, "x")?, Finish::new(self, &mut options)?);
            let mut weight = Operand::option(self, &mut options.weight, "weight")?;
            share_dtype(&mut [Some(&mut x), weight.as_mut(), finish.bias.as_mut()])?;
            check_float32(&x)?;
            let width = x.shape[options.axis_or(-1, &x.shape, "x")?];
            let row = Shape::new(&[width])?;
            finish.check(&x, &row)?;
            weight.as_ref().map_or(Ok(()), |weight| weight.expect_shape(&row))?;
            let eps = options.eps.map_or(Ok(1e-5), |eps| finite("eps", eps))? as f32;
            ensure!(eps >= 0.0, BadArgument, "eps is negative");

            let (x, weight, bias) = (x.load(self)?, Operand::load_optional(self, weight.as_ref())?, finish.load(self)?);
            if x.shape.count() == 0 {
                return Ok(x);
            }
            let args = [x.view(&[x.shape.count() / width, width]).into(), weight.into(), bias.into()];
            Ok(self.apply(Primitive::LayerNorm { eps: Real(eps.into()) }, &args)?.with_shape(x.shape))
        })
    }
}

/// How many lines each of an operand's matrices has, and their depth.
pub fn lines_of(operand: &Operand, is_turned: bool) -> Result<[usize; 2]> {
    match *operand.shape {
        [.., rows, columns] => Ok(if is_turned { [columns, rows] } else { [rows, columns] }),
        _ => Err(operand.misshapen(format_args!("needs at least two dimensions"))),
    }
}

/// The options `bias` and `activation`.
#[derive(Default)]
pub struct Finish<'a> {
    pub bias: Option<Operand<'a>>,
    pub activation: Option<Activation>,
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
}

pub fn check_float32(x: &Operand) -> Result<()> {
    if x.dtype() == Float32 { Ok(()) } else { Err(x.mistyped(format_args!("must be float32; cast it first"))) }
}

pub fn formula_of(activation: Activation) -> Result<Formula> {
    let formula = Formula::from(activation);
    finite("slope", formula.slope().into()).map(|_| formula)
}
