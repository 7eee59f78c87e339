//! Keeps integer arithmetic from giving a wrong number in silence: the dtype of a sum, product or mean, running sums
//! that wrap, and divisors of 0.

use super::args::Operand;
use super::options::{DTypeName, Settings, refuse};
use crate::dtype::DType::{Bool, Float32, Float64, Int32, Int64};
use crate::error::Result;
use crate::exec::{Arg, Engine, Index, Tensor};
use crate::ir::Primitive;
use crate::kernel::Exact;
use crate::number::Element;
use crate::pointwise::{Binary, Helper};
use crate::reduce::Reduce;
use crate::{ensure, error};

/// How `values` are totalled, given the option `dtype`. With `None` the result has their own dtype, and integers wrap.
pub fn exact_for(
    engine: &Engine,
    reduce: Reduce,
    values: &Operand,
    options: &Settings,
    has_base: bool,
) -> Result<Option<Exact>> {
    let (own, asked) = (values.dtype(), options.dtype.map(|DTypeName(dtype)| dtype));
    if !reduce.is_total() || !(own.is_integer() || own == Bool) {
        return refuse("dtype", asked, "except in a sum, prod or mean of integers or bool").map(|()| None);
    }
    if has_base {
        if (own, reduce) == (Bool, Reduce::Mean) {
            return Err(values.mistyped(format_args!("a mean with base has base's dtype; cast both to float32")));
        }
        return refuse("dtype", asked, "with base").map(|()| None);
    }
    let widest = if engine.check_arithmetic(Float64).is_ok() { Float64 } else { Float32 };
    let result = match asked {
        Some(dtype) if dtype == own => return Ok(None),
        Some(dtype @ (Int64 | Float32 | Float64)) => engine.check_arithmetic(dtype).map(|()| dtype)?,
        Some(dtype) => {
            return Err(error!(
                BadArgument,
                "dtype is {dtype}, but must be int64, float32, float64 or the input's {own}"
            ));
        }
        None if reduce == Reduce::Mean => {
            ensure!(
                own != Int64,
                BadArgument,
                "a mean of int64 may have more digits than float32, so it needs a dtype: \"int64\" to round down, or \"{widest}\""
            );
            Float32
        }
        None if own.size() < 4 => Int32,
        None => own,
    };
    Ok(Some(Exact { result, wider: if result == Int64 { widest } else { Int64 } }))
}

/// Scans `x [outer, length, inner]` in the dtype that `exact` asks for, and fails if a running sum of integers wraps.
pub fn scan(
    x: Tensor,
    segments: Option<Index>,
    reduce: Reduce,
    exclusive: bool,
    exact: Option<Exact>,
) -> Result<Tensor> {
    let (engine, dtype) = (x.engine(), exact.map_or(x.dtype, |exact| exact.result));
    let running =
        |terms: Tensor| engine.apply(Primitive::Scan { reduce, exclusive }, &[terms.into(), segments.as_ref().into()]);
    let sums = running(x.converted(dtype)?)?;
    // Fewer than 2³¹ values of int32 cannot wrap in int64.
    let Some(mut exact) = exact.filter(|_| dtype == x.dtype) else { return Ok(sums) };
    if engine.check_formula(exact.wider).is_err() {
        exact.wider = Float32;
    }
    let before =
        if exclusive { sums.clone() } else { engine.formula(Binary::Sub, dtype, &[(&sums).into(), (&x).into()])? };
    let mut wraps = engine.formula(Helper::SumWraps, dtype, &[before.into(), (&x).into()])?;
    if exclusive {
        // The sum of a whole segment is not among its results, so only the steps before an element count.
        wraps = running(wraps.converted(Int32)?)?.converted(Bool)?;
    }
    engine.apply(Primitive::Guard(exact.overflow()), &[sums.into(), wraps.into()])
}

/// Gives `quotients` back, but fails if `divisor`, which errors call `name`, has an integer 0 that was divided by.
pub fn check_divisor(quotients: Tensor, name: &str, divisor: &Arg) -> Result<Tensor> {
    let (engine, zero) = (quotients.engine(), Element::default());
    let by_zero = || error!(Arithmetic, "{name} has a 0, which integers cannot be divided by");
    match divisor {
        _ if quotients.shape.count() == 0 => Ok(quotients),
        Arg::Number(number) if *number == zero => Err(by_zero()),
        Arg::Number(_) => Ok(quotients),
        _ => {
            let zeros = engine.formula(Binary::Eq, quotients.dtype, &[divisor.clone(), zero.into()])?;
            engine.apply(Primitive::Guard(by_zero()), &[(&quotients).into(), zeros.into()])
        }
    }
}
