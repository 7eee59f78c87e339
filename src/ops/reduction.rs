//! What every reducing op shares: the options that say how to reduce, and the lowering to a kernel.

use super::Output;
use super::args::{Input, Options};
use crate::dtype::DType;
use crate::engine::{Engine, Tensor};
use crate::error::Result;
use crate::kernel::{Background, Gather, Grouped, Groups};
use crate::named::Named;
use crate::number::Element;
use crate::reduce::{Reduce, Reducer};
use crate::shape::Shape;
use crate::{ensure, error};

/// Which reductions an op offers.
#[derive(Clone, Copy, PartialEq)]
pub enum Offer {
    /// Sum by default.
    Any,
    /// Any, with no default.
    Named,
    /// sum, mean, min and max.
    Graph,
    /// min or max, with their winners.
    Winners,
}

pub struct Reduction {
    pub dtype: DType,
    reducer: Reducer,
    fill: Element,
    pub base: Option<Input>,
    include_self: bool,
    winners: bool,
}

pub struct Reduced {
    pub values: Tensor,
    pub winners: Option<Tensor>,
}

impl From<Reduced> for Output {
    fn from(Reduced { values, winners }: Reduced) -> Self {
        match winners {
            Some(arg) => Self::record([("values", Self::Tensor(values)), ("arg", Self::Tensor(arg))]),
            None => Self::Tensor(values),
        }
    }
}

impl Reduction {
    /// Takes its options. `values` has the call's dtype, which `base` shares already.
    pub fn read(
        engine: &Engine,
        options: &mut Options,
        offer: Offer,
        values: &Input,
        base: Option<Input>,
    ) -> Result<Self> {
        let reduce = match offer {
            Offer::Winners => [Reduce::Min, Reduce::Max][options.take("reduce").among("reduce", &["min", "max"])?],
            Offer::Graph => options.choice("reduce", &Reduce::ALL[..4], Some(Reduce::Sum))?,
            _ => options.choice("reduce", Reduce::ALL, (offer == Offer::Any).then_some(Reduce::Sum))?,
        };
        let mut reducer = Reducer::from(reduce.on(values.dtype()));
        if reduce.has_winner() {
            let nan = options.take("nan");
            reducer.ignore_nan = !nan.is_absent() && nan.among("nan", &["propagate", "ignore"])? == 1;
        }
        if matches!(reduce, Reduce::Var | Reduce::Std) {
            reducer.correction = options.finite("correction", 1.0)?;
            ensure!(reducer.correction >= 0.0, BadArgument, "correction is negative");
        }
        options.refuse("nan", "unless reduce is min or max")?;
        options.refuse("correction", "unless reduce is var or std")?;
        let include_self = base.is_some() && options.flag("includeSelf", true)?;
        options.refuse("includeSelf", "without base")?;
        if base.is_some() {
            ensure!(!reduce.is_statistic(), BadArgument, "reduce is \"{reduce}\", which takes no base");
            options.refuse("fill", "with base")?;
        }

        let dtype = values.dtype();
        if !reduce.takes(dtype) {
            return Err(error!(
                UnsupportedDtype,
                "{} is {dtype}, which reduce \"{reduce}\" does not take", values.name
            ));
        }
        if reduce != Reduce::Replace {
            engine.check_arithmetic(dtype)?;
        }
        Ok(Self {
            dtype,
            reducer,
            fill: options.fill(dtype, reduce.default_fill())?,
            base,
            include_self,
            winners: offer == Offer::Winners,
        })
    }

    /// A sum that starts from `base`, or from zero.
    pub fn sum(dtype: DType, base: Option<Input>) -> Self {
        Self {
            dtype,
            reducer: Reduce::Sum.on(dtype).into(),
            fill: Element::default(),
            include_self: base.is_some(),
            base,
            winners: false,
        }
    }

    /// The job of reducing the rows of `x`, for `run` to finish describing.
    pub fn rows<'a>(&self, x: &'a Tensor, groups: &'a Groups, outer: usize, width: usize) -> Grouped<'a> {
        Grouped { outer, ..Grouped::rows(x.buffer(), self.dtype, self.reducer, groups, width) }
    }

    pub fn run(&self, engine: &Engine, job: Grouped, shape: Shape) -> Result<Reduced> {
        let (backend, dtype) = (engine.backend(), self.dtype);
        let base = self.base.as_ref().map(|base| base.load(engine)).transpose()?;
        let background =
            base.as_ref().map_or(Background::Fill(self.fill, dtype.size()), |base| Background::Base(base.buffer()));
        if self.reducer.reduce == Reduce::Replace {
            let (positions, row_bytes) = (&backend.last_members(job.groups)?, job.width.saturating_mul(dtype.size()));
            let values = backend.gather(&Gather { x: job.x, positions, outer: job.outer, row_bytes, background })?;
            return Ok(Reduced { values: Tensor::new(values, shape, dtype), winners: None });
        }
        let reduced =
            backend.reduce(&Grouped { background, include_self: self.include_self, winners: self.winners, ..job })?;
        let winners = reduced.winners.map(|winners| Tensor::new(winners, shape, DType::Int32));
        Ok(Reduced { values: Tensor::new(reduced.values, shape, dtype), winners })
    }
}
