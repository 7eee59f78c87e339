//! Lengths, directions and cross products.

use super::along::Axes;
use super::args::{Input, Operand, share_dtype};
use super::formulas::check_formula;
use super::options::{NormOptions, NormalizeOptions, finite};
use crate::dtype::DType::Float64;
use crate::ensure;
use crate::error::Result;
use crate::exec::term::Term;
use crate::exec::{Engine, Tensor};
use crate::ir::Primitive;
use crate::pointwise::Binary;
use crate::reduce::Reduce;

impl Engine {
    /// The Euclidean norm of floats along some axes, or of the whole array. With `p` of 1, the sum of their magnitudes.
    ///
    /// It does not overflow on the way, and its gradient at 0 is 0.
    ///
    /// ```
    /// let length = strew::Engine::cpu().norm(&[3e30f32, -4e30], Default::default())?;
    /// assert_eq!(pollster::block_on(length.item::<f32>())?, 5e30);
    /// # strew::Result::Ok(())
    /// ```
    pub fn norm<'a>(&self, x: impl Into<Input<'a>>, NormOptions(options): NormOptions) -> Result<Tensor> {
        self.op("norm", || {
            let (x, p) = (Operand::new(self, x, "x")?, options.p.unwrap_or(2));
            ensure!(p == 1 || p == 2, BadArgument, "p is {p}, but must be 1 or 2");
            let (dtype, axes) = (x.float(self)?, Axes::new(&x.shape, &options)?);
            self.compose(&|sheet| {
                let x = sheet.put(axes.joined(x.widened(self)?)?.into());
                let norms = if p == 1 { x.abs().sum(sheet.absent()) } else { scaled_length(x).true_length() };
                Ok(norms.cast(dtype).view(&axes.result))
            })
        })
    }

    /// `x / max(norm, eps)` along an axis, by default the last.
    pub fn normalize<'a>(
        &self,
        x: impl Into<Input<'a>>,
        NormalizeOptions(options): NormalizeOptions,
    ) -> Result<Tensor> {
        self.op("normalize", || {
            let x = Operand::new(self, x, "x")?;
            let (dtype, axis) = (x.float(self)?, options.axis_or(-1, &x.shape, "x")?);
            let eps = options.eps.map_or(Ok(1e-12), |eps| finite("eps", eps))?;
            ensure!(eps >= 0.0, BadArgument, "eps is negative");
            self.compose(&|sheet| {
                let Scaled { values, length, scale } = scaled_length(sheet.put(x.widened(self)?.around(axis).into()));
                Ok((values / length.max(scale * eps)).cast(dtype).view(&x.shape))
            })
        })
    }

    /// The cross product along a last axis of 3. The other axes broadcast.
    ///
    /// ```
    /// let up = strew::Engine::cpu().cross(&[1f32, 0., 0.], &[0f32, 1., 0.])?;
    /// assert_eq!(pollster::block_on(up.read::<f32>())?, [0., 0., 1.]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn cross<'a>(&self, a: impl Into<Input<'a>>, b: impl Into<Input<'a>>) -> Result<Tensor> {
        self.op("cross", || {
            let (mut a, mut b) = (Operand::new(self, a, "a")?, Operand::new(self, b, "b")?);
            share_dtype(&mut [Some(&mut a), Some(&mut b)])?;
            if let Some(other) = [&a, &b].iter().find(|x| x.shape.last() != Some(&3)) {
                return Err(other.misshapen(format_args!("must end with 3")));
            }
            let shape = check_formula(self, Binary::Mul.into(), "cross", &[&a, &b])?;
            self.compose(&|sheet| {
                let (left, right) = (sheet.put(a.load(self)?.into()), sheet.put(b.load(self)?.into()));
                Ok(rolled(left * rolled(right, &b.shape) - rolled(left, &a.shape) * right, &shape))
            })
        })
    }
}

/// `[y, z, x]` for each `[x, y, z]` of a term that has this shape.
fn rolled<'a>(vectors: Term<'a>, shape: &[usize]) -> Term<'a> {
    let rows = vectors.view(&[crate::shape::product(shape) / 3, 3, 1]);
    rows.sheet.apply(Primitive::Concat, &[rows.slice(1, 2), rows.slice(0, 1)]).view(shape)
}

/// Vectors along a middle axis, each times a `scale` of its own, and their lengths then.
struct Scaled<'a> {
    values: Term<'a>,
    length: Term<'a>,
    scale: Term<'a>,
}

impl<'a> Scaled<'a> {
    /// The lengths that the vectors had.
    fn true_length(self) -> Term<'a> {
        self.length / self.scale
    }
}

/// The scale is 1, unless squares would overflow or vanish. Then it is a power of two, which changes no digit.
fn scaled_length(x: Term) -> Scaled {
    let power = |exponent: i64| f64::from_bits(((1023 + exponent) as u64) << 52);
    let (sheet, [limit, shift]) = (x.sheet, if x.dtype() == Float64 { [480, 600] } else { [48, 75] });
    let (top, one) = (x.detach().abs().fold(sheet.absent(), Reduce::Max, 0.0), sheet.full(&[], x.dtype(), 1.0));
    let scale = top.gt(power(limit)).choose(power(-shift), top.lt(power(-limit)).choose(power(shift), one));
    let values = x * scale;
    Scaled { values, length: (values * values).sum(sheet.absent()).root(), scale }
}
