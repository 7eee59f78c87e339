//! `linear`, `elementwise`, `activate` and `cast`.

use super::args::{Input, Options, share_dtype};
use super::{Args, Output};
use crate::dtype::DType::{self, Float32};
use crate::engine::{Engine, Tensor};
use crate::error::Result;
use crate::kernel::{Broadcast, Buffer, Elementwise, Linear};
use crate::named::Named;
use crate::pointwise::{Activation, Binary};
use crate::shape::{MAX_RANK, Shape};

/// A float input in the dtype that arithmetic on it is done in.
pub fn widened(engine: &Engine, input: &Input) -> Result<Tensor> {
    let (tensor, wide) = (input.load(engine)?, input.dtype().widened());
    if tensor.dtype == wide {
        return Ok(tensor);
    }
    Ok(Tensor::new(engine.backend().cast(tensor.buffer(), tensor.dtype, wide)?, tensor.shape, wide))
}

/// A result of arithmetic on `dtype`, in that dtype again.
pub fn narrowed(engine: &Engine, wide: Buffer, shape: Shape, dtype: DType) -> Result<Tensor> {
    let buffer = if dtype == dtype.widened() { wide } else { engine.backend().cast(&wide, dtype.widened(), dtype)? };
    Ok(Tensor::new(buffer, shape, dtype))
}

fn check_float32(input: &Input) -> Result<()> {
    if input.dtype() == Float32 { Ok(()) } else { Err(input.mistyped(format_args!("must be float32; cast it first"))) }
}

/// Takes the last options.
fn read_activation(options: &mut Options, is_needed: bool) -> Result<Option<Activation>> {
    let name = options.take("activation");
    let function =
        if name.is_absent() && !is_needed { None } else { Some(name.choice("activation", Activation::ALL.len())?) };
    if !matches!(function, Some(Activation::LeakyRelu(_))) {
        options.refuse("slope", "unless activation is \"leakyRelu\"")?;
    }
    let slope = options.finite("slope", 0.01)? as f32;
    options.finish().map(|()| {
        function.map(
            |function| if let Activation::LeakyRelu(_) = function { Activation::LeakyRelu(slope) } else { function },
        )
    })
}

pub fn linear(engine: &Engine, [x, weight, options, _]: &Args) -> Result<Output> {
    let (mut x, mut weight, mut options) = (Input::new(x, "x")?, Input::new(weight, "weight")?, Options::new(options)?);
    let (mut bias, activation) = (options.input("bias")?, read_activation(&mut options, false)?);
    share_dtype(&mut [Some(&mut x), Some(&mut weight), bias.as_mut()])?;
    check_float32(&x)?;
    let [outputs, inputs] = *weight.shape else {
        return Err(weight.misshapen(format_args!("must have shape [out, in]")));
    };
    if x.shape.last() != Some(&inputs) {
        return Err(x.misshapen(format_args!("must end with {inputs}, as weight has shape {}", weight.shape)));
    }
    if let Some(bias) = &bias {
        bias.expect_shape(&Shape::new(&[outputs])?)?;
    }
    let (rows, shape) = (x.shape.split(x.shape.len() - 1).outer, x.shape.replace(x.shape.len() - 1, &[outputs])?);
    engine.check_size(&shape, Float32)?;

    let (x, weight, bias) = (x.load(engine)?, weight.load(engine)?, bias.map(|bias| bias.load(engine)).transpose()?);
    let job = Linear {
        x: x.buffer(),
        weight: weight.buffer(),
        bias: bias.as_ref().map(Tensor::buffer),
        activation,
        rows,
        inputs,
        outputs,
    };
    Ok(Output::Tensor(Tensor::new(engine.backend().linear(&job)?, shape, Float32)))
}

pub fn elementwise(engine: &Engine, [a, b, options, _]: &Args) -> Result<Output> {
    let (mut a, mut b, mut options) = (Input::new(a, "a")?, Input::new(b, "b")?, Options::new(options)?);
    let op = options.choice("op", Binary::ALL, None)?;
    options.finish()?;
    share_dtype(&mut [Some(&mut a), Some(&mut b)])?;
    check_float32(&a)?;

    // From the last axis back, joining neighbours that both operands step through alike.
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
    let shape = Shape::new(&dims[..rank])?;
    engine.check_size(&shape, Float32)?;
    let (a, b) = (a.load(engine)?, b.load(engine)?);
    let values = engine.backend().elementwise(&Elementwise { op, operands: [a.buffer(), b.buffer()], axes: &axes })?;
    Ok(Output::Tensor(Tensor::new(values, shape, Float32)))
}

pub fn activate(engine: &Engine, [x, options, ..]: &Args) -> Result<Output> {
    let (x, activation) =
        (Input::new(x, "x")?, read_activation(&mut Options::new(options)?, true)?.expect("it is needed"));
    check_float32(&x)?;
    let values = engine.backend().unary(x.load(engine)?.buffer(), Float32, activation.into())?;
    Ok(Output::Tensor(Tensor::new(values, x.shape, Float32)))
}

pub fn cast(engine: &Engine, [x, dtype, options, _]: &Args) -> Result<Output> {
    let (x, to) = (Input::new(x, "x")?, dtype.dtype("dtype")?);
    Options::new(options)?.finish()?;
    let from = x.dtype();
    if from.is_complex() || !(to == Float32 || from == Float32 && to.widened() == Float32) {
        return Err(x.mistyped(format_args!(
            "dtype is {to}; casts go from real dtypes to float32, and from that to float16 or bfloat16"
        )));
    }
    engine.check_arithmetic(from)?;
    engine.check_size(&x.shape, to)?;
    let x = x.load(engine)?;
    Ok(Output::Tensor(if from == to {
        x
    } else {
        Tensor::new(engine.backend().cast(x.buffer(), from, to)?, x.shape, to)
    }))
}
