//! What every reducing op shares: the rules for the options that say how to reduce, and the lowering to a kernel.

use super::args::Operand;
use super::choices::{Extreme, Nan};
use super::options::{Settings, finite, refuse};
use super::results::Winners;
use super::totals::exact_for;
use crate::dtype::DType;
use crate::engine::{Engine, Tensor};
use crate::error::Result;
use crate::kernel::{Background, Exact, Gather, Grouped, Groups};
use crate::number::Element;
use crate::reduce::{Reduce, Reducer};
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
    reducer: Reducer,
    exact: Option<Exact>,
    fill: Element,
    pub base: Option<Operand<'a>>,
    include_self: bool,
    winners: bool,
}

pub struct Reduced {
    pub values: Tensor,
    winners: Option<Tensor>,
}

impl Reduced {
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
        let mut reducer = Reducer::from(reduce.on(result));
        if reduce.has_winner() {
            reducer.ignore_nan = options.nan == Some(Nan::Ignore);
        } else {
            refuse("nan", options.nan, "unless reduce is min or max")?;
        }
        if !matches!(reduce, Reduce::Var | Reduce::Std) {
            refuse("correction", options.correction, "unless reduce is var or std")?;
        } else if let Some(correction) = options.correction {
            reducer.correction = finite("correction", correction)?;
            ensure!(reducer.correction >= 0.0, BadArgument, "correction is negative");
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
        if reduce != Reduce::Replace {
            engine.check_arithmetic(dtype)?;
        }
        let (fill, include_self) = (options.fill_or(reduce.default_fill(), result)?, options.include_self);
        Ok(Self {
            dtype: result,
            reducer,
            exact,
            fill,
            include_self: include_self.unwrap_or(base.is_some()),
            base,
            winners,
        })
    }

    /// A sum that starts from `base`, or from zero.
    pub fn sum(dtype: DType, base: Option<Operand<'a>>) -> Self {
        Self {
            dtype,
            reducer: Reduce::Sum.on(dtype).into(),
            exact: None,
            fill: Element::default(),
            include_self: base.is_some(),
            base,
            winners: false,
        }
    }

    /// The job of reducing the rows of `x`, for `run` to finish describing.
    pub fn rows<'b>(&self, x: &'b Tensor, groups: &'b Groups, outer: usize, width: usize) -> Grouped<'b> {
        Grouped { outer, exact: self.exact, ..Grouped::rows(x.buffer(), x.dtype, self.reducer, groups, width) }
    }

    pub fn run(&self, engine: &Engine, job: Grouped, shape: Shape) -> Result<Reduced> {
        let (backend, dtype) = (engine.backend(), self.dtype);
        let base = self.base.as_ref().map(|base| base.load(engine)).transpose()?;
        let background =
            base.as_ref().map_or(Background::Fill(self.fill, dtype.size()), |base| Background::Base(base.buffer()));
        if self.reducer.reduce == Reduce::Replace {
            let (positions, row_bytes) = (&backend.last_members(job.groups)?, job.width.saturating_mul(dtype.size()));
            let values = backend.gather(&Gather { x: job.x, positions, outer: job.outer, row_bytes, background })?;
            return Ok(Reduced { values: engine.hold(values, shape, dtype), winners: None });
        }
        let reduced =
            backend.reduce(&Grouped { background, include_self: self.include_self, winners: self.winners, ..job })?;
        let winners = reduced.winners.map(|winners| engine.hold(winners, shape, DType::Int32));
        Ok(Reduced { values: engine.hold(reduced.values, shape, dtype), winners })
    }
}
