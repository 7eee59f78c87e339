//! What every reducing op shares: the rules for the options that say how to reduce, and its primitive.

use super::args::Operand;
use super::choices::{Extreme, Nan};
use super::missing;
use super::options::{Settings, finite, refuse};
use super::results::Winners;
use super::totals::exact_for;
use crate::dtype::DType;
use crate::error::Result;
use crate::exec::{Arg, Engine, Index, Tensor};
use crate::ir::{Primitive, Real, Reducing};
use crate::reduce::Reduce;
use crate::shape::Shape;
use crate::{ensure, error};

/// What an op wants of its groups.
#[derive(Clone, Copy)]
pub struct Goal {
    pub reduce: Reduce,
    /// Whether it also wants the position of each winner.
    pub winners: bool,
}

impl Goal {
    /// Values alone, which are sums by default.
    pub fn values(reduce: Option<Reduce>) -> Self {
        Self { reduce: reduce.unwrap_or(Reduce::Sum), winners: false }
    }

    pub fn winners(extreme: Extreme) -> Self {
        Self { reduce: extreme.into(), winners: true }
    }
}

pub struct Reduction<'a> {
    /// That of the result.
    pub dtype: DType,
    pub how: Reducing,
    pub base: Option<Operand<'a>>,
}

pub struct Reduced {
    pub values: Tensor,
    winners: Option<Tensor>,
}

impl Reduced {
    /// From the results of a primitive.
    pub fn new(results: Vec<Tensor>, shape: Shape) -> Self {
        let mut results = results.into_iter().map(|result| result.with_shape(shape));
        Self { values: results.next().expect("the values"), winners: results.next() }
    }

    /// For a reduction whose goal had winners.
    pub fn with_winners(self) -> Winners {
        Winners { values: self.values, arg: self.winners.expect("the goal had winners") }
    }
}

impl<'a> Reduction<'a> {
    /// `values` has the call's dtype, which `base` shares already.
    pub fn new(
        engine: &Engine,
        Goal { reduce, winners }: Goal,
        options: &Settings,
        values: &Operand,
        base: Option<Operand<'a>>,
    ) -> Result<Self> {
        let (dtype, exact) = (values.dtype(), exact_for(engine, reduce, values, options, base.is_some())?);
        let result = exact.map_or(dtype, |exact| exact.result);
        let mut how = Reducing { exact, winners, ..reduce.on(result).into() };
        if reduce.has_winner() || dtype.is_float() {
            how.ignore_nan = options.nan == Some(Nan::Ignore);
        } else {
            refuse("nan", options.nan, "for values that are not floats")?;
        }
        if !matches!(reduce, Reduce::Var | Reduce::Std) {
            refuse("correction", options.correction, "unless reduce is var or std")?;
        } else if let Some(correction) = options.correction {
            how.correction = Real(finite("correction", correction)?);
            ensure!(how.correction.0 >= 0.0, BadArgument, "correction is negative");
        }
        if base.is_some() {
            ensure!(!reduce.is_statistic(), BadArgument, "reduce is \"{reduce}\", which takes no base");
            refuse("fill", options.fill, "with base")?;
        } else {
            refuse("includeSelf", options.include_self, "without base")?;
        }

        if !reduce.takes(dtype) {
            return Err(error!(
                UnsupportedDtype,
                "{} is {dtype}, which reduce \"{reduce}\" does not take", values.name
            ));
        }
        if reduce != Reduce::Replace || how.ignore_nan {
            engine.check_arithmetic(dtype)?;
        }
        how.fill = options.fill_or(reduce.default_fill(), result)?;
        how.include_self = options.include_self.unwrap_or(base.is_some());
        Ok(Self { dtype: result, how, base })
    }

    /// A sum that starts from `base`, or from zero.
    pub fn sum(dtype: DType, base: Option<Operand<'a>>) -> Self {
        Self { dtype, how: Reducing { include_self: base.is_some(), ..Reduce::Sum.on(dtype).into() }, base }
    }

    /// Whether NaNs are to be ignored, and the kernels do not do that themselves.
    pub fn leaves_out_nan(&self) -> bool {
        self.how.ignore_nan && !self.how.reduce.has_winner()
    }

    /// Reduces the middle axis of `x [outer, elements, inner]` by `groups`, or without them as one. `shape` is the result's.
    pub fn run(&self, x: Tensor, groups: Option<Index>, shape: Shape) -> Result<Reduced> {
        let (engine, slots) = (&x.engine().clone(), [x.shape[0], groups.as_ref().map_or(1, Index::count), x.shape[2]]);
        let base = Operand::load_optional(engine, self.base.as_ref())?.map(|base| base.view(&slots));
        if self.leaves_out_nan() {
            let values = engine.compose(&|sheet| {
                let [x, index, base] =
                    [(&x).into(), groups.as_ref().into(), base.as_ref().into()].map(|arg| sheet.put(arg));
                Ok(missing::reduce(&self.how, x, index, base))
            });
            return Ok(Reduced::new(vec![values?], shape));
        }
        let args = [x.into(), groups.into(), base.into(), Arg::Absent];
        Ok(Reduced::new(engine.apply_all(Primitive::Reduce(self.how), &args)?, shape))
    }
}
