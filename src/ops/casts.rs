//! Changes of dtype that ops make on the way in and out of their kernels.

use super::args::Operand;
use crate::dtype::DType;
use crate::engine::{Engine, Tensor};
use crate::error::Result;
use crate::kernel::Buffer;
use crate::shape::Shape;

pub fn converted(x: Tensor, to: DType) -> Result<Tensor> {
    if x.dtype == to {
        return Ok(x);
    }
    let keeps_bits = to.is_integer() && !x.dtype.is_float() && x.dtype.size() == to.size();
    let values = if keeps_bits { x.buffer().clone() } else { x.engine().backend().cast(x.buffer(), x.dtype, to)? };
    Ok(x.engine().hold(values, x.shape, to))
}

/// A float operand in the dtype that arithmetic on it is done in.
pub fn widened(engine: &Engine, operand: &Operand) -> Result<Tensor> {
    converted(operand.load(engine)?, operand.dtype().widened())
}

/// A result of arithmetic on `dtype`, in that dtype again.
pub fn narrowed(engine: &Engine, wide: Buffer, shape: Shape, dtype: DType) -> Result<Tensor> {
    converted(engine.hold(wide, shape, dtype.widened()), dtype)
}
