//! Tensors that are made on the engine, with no upload.

use super::args::{Input, Operand};
use super::choices::Distribution;
use super::options::{FullOptions, RandomOptions};
use crate::dtype::DType::Float32;
use crate::ensure;
use crate::error::Result;
use crate::exec::{Engine, Tensor};
use crate::ir::Primitive;
use crate::kernel::{Sequence, mix};
use crate::number::{Element, Number};
use crate::pointwise::{Binary, Unary};
use crate::shape::Shape;

impl Engine {
    /// An array with `value` in every place. The dtype must be able to hold it.
    pub fn full(&self, shape: &[usize], value: impl Into<Number>, FullOptions(options): FullOptions) -> Result<Tensor> {
        self.op("full", || {
            let (shape, number) = (Shape::new(shape)?, value.into());
            let mut value = Operand::new(self, Input::from(number), "value")?;
            let dtype = options.dtype.map_or(Float32, |name| value.settle(name.0));
            ensure!(!number.overflows(dtype), BadArgument, "value is {number}, which {dtype} cannot hold");
            self.filled(shape, dtype, value.element()?)
        })
    }

    /// The int32 numbers from 0 to `count - 1`.
    pub fn arange(&self, count: usize) -> Result<Tensor> {
        self.op("arange", || self.numbered(Shape::new(&[count])?))
    }

    /// float32 values that depend only on the seed and on their flat position. They are not fit for secrets.
    ///
    /// ```
    /// let engine = strew::Engine::cpu();
    /// let [short, long] = [2, 5].map(|count| engine.random(&[count], 7, Default::default()));
    /// assert_eq!(pollster::block_on(short?.read::<f32>())?, pollster::block_on(long?.read::<f32>())?[..2]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn random(&self, shape: &[usize], seed: u32, RandomOptions(options): RandomOptions) -> Result<Tensor> {
        self.op("random", || {
            let shape = Shape::new(shape)?;
            match options.distribution.unwrap_or(Distribution::Uniform) {
                Distribution::Uniform => uniform(self, seed, 0, shape),
                Distribution::Normal => normal(self, seed, shape),
            }
        })
    }
}

/// Each seed has several streams. The keys are stirred, so that those of neighbouring seeds and streams are unrelated.
fn uniform(engine: &Engine, seed: u32, stream: u32, shape: Shape) -> Result<Tensor> {
    let first = mix(mix(seed ^ 0x9e37_79b9).wrapping_add(stream));
    engine.apply(Primitive::Generate { sequence: Sequence::Uniform([first, mix(!first)]), shape, dtype: Float32 }, &[])
}

/// Box and Muller's `sqrt(-2 · log(1 - u)) · cos(2π · v)`, for uniform `u` and `v`.
fn normal(engine: &Engine, seed: u32, shape: Shape) -> Result<Tensor> {
    let of_scaled = |function: Unary, factor: f64, x: Tensor| {
        let scaled = engine.formula(Binary::Mul, Float32, &[x.into(), Element::of(factor, Float32).into()])?;
        engine.formula(function, Float32, &[scaled.into()])
    };
    let radius = of_scaled(Unary::Sqrt, -2.0, of_scaled(Unary::Log1p, -1.0, uniform(engine, seed, 1, shape)?)?)?;
    let turn = of_scaled(Unary::Cos, std::f64::consts::TAU, uniform(engine, seed, 2, shape)?)?;
    engine.formula(Binary::Mul, Float32, &[radius.into(), turn.into()])
}
