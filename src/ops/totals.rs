//! Keeps integer arithmetic from giving a wrong number in silence: the dtype of a sum, product or mean, running sums
//! that wrap, and divisors of 0.

use super::args::Operand;
use super::casts::converted;
use super::options::{DTypeName, Settings, refuse};
use crate::dtype::DType::{Bool, Float32, Float64, Int32, Int64};
use crate::engine::{Engine, Tensor};
use crate::error::Result;
use crate::kernel::{Buffer, Elementwise, Exact, Function, Scan, Term, Walk};
use crate::number::Element;
use crate::pointwise::{Binary, Formula, Helper};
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

/// Runs a scan of `x` in the dtype that `exact` asks for, and fails if a running sum of integers wraps.
pub fn scan(x: &Tensor, job: Scan, exact: Option<Exact>) -> Result<Tensor> {
    let (engine, dtype) = (x.engine(), exact.map_or(x.dtype, |exact| exact.result));
    let (backend, terms) = (engine.backend(), converted(x.clone(), dtype)?);
    let job = Scan { x: terms.buffer(), dtype, ..job };
    let mut sums = backend.scan(&job)?;
    // Fewer than 2³¹ values of int32 cannot wrap in int64.
    if let Some(mut exact) = exact.filter(|_| dtype == x.dtype) {
        if engine.check_formula(exact.wider).is_err() {
            exact.wider = Float32;
        }
        let with_x = |formula: Formula, a: Buffer| pair(x, formula, Term::Array(a), Term::Array(x.buffer().clone()));
        let before = if job.exclusive { sums.clone() } else { with_x(Binary::Sub.into(), sums.clone())? };
        let mut wraps = with_x(Helper::SumWraps.into(), before)?;
        if job.exclusive {
            // The sum of a whole segment is not among its results, so only the steps before an element count.
            let steps = backend.cast(&wraps, Bool, Int32)?;
            wraps = backend.cast(&backend.scan(&Scan { x: &steps, dtype: Int32, ..job })?, Int32, Bool)?;
        }
        sums = backend.guard(&sums, &wraps, exact.overflow())?;
    }
    Ok(engine.hold(sums, x.shape, dtype))
}

/// Gives `quotients` back, but fails if `divisor`, whose values are `term`, has an integer 0 that was divided by.
pub fn check_divisor(quotients: Tensor, divisor: &Operand, term: &Term) -> Result<Tensor> {
    let (engine, zero) = (quotients.engine(), Element::default());
    let by_zero = || error!(Arithmetic, "{} has a 0, which integers cannot be divided by", divisor.name);
    match term {
        _ if quotients.shape.count() == 0 => Ok(quotients),
        Term::Number(number) => {
            if *number == zero {
                Err(by_zero())
            } else {
                Ok(quotients)
            }
        }
        Term::Array(values) => {
            let values = engine.hold(values.clone(), divisor.shape, quotients.dtype);
            let zeros = pair(&values, Binary::Eq.into(), term.clone(), Term::Number(zero))?;
            let checked = engine.backend().guard(quotients.buffer(), &zeros, by_zero())?;
            Ok(engine.hold(checked, quotients.shape, quotients.dtype))
        }
    }
}

/// A function of two terms, each a number or an array with the size and dtype of `like`.
fn pair(like: &Tensor, formula: Formula, a: Term, b: Term) -> Result<Buffer> {
    let stride = |term: &Term| usize::from(matches!(term, Term::Array(_)));
    let walk = &Walk::of_copy(&[[like.shape.count(), stride(&a), stride(&b)]]);
    let job = Elementwise { function: Function::Formula(formula), dtype: like.dtype, terms: &[a, b], walk };
    like.engine().backend().elementwise(&job)
}
