//! Exact nearest neighbours.

use super::args::{IndexOperand, Input, Operand};
use super::options::{NearestOptions, refuse};
use super::results::Neighbors;
use crate::dtype::DType::{Float32, Int32};
use crate::ensure;
use crate::error::Result;
use crate::exec::{Engine, Padding, Tensor};
use crate::ir::Primitive;
use crate::kernel::Nearest;
use crate::number::Number;
use crate::plan::{self, Integers};
use crate::shape::Shape;

const MOST_NEIGHBORS: usize = 128;

impl Engine {
    /// For each query, the `k` nearest of float32 points `[n, d]`, where `k` is at most 128.
    ///
    /// The nearest comes first, and among equals the lower number. Without `queries` each point is one, and does not find
    /// itself. A point that is not finite finds nothing, and is never found. Where `d` is at most 3, the cost grows about
    /// as `n log n` however the points lie.
    ///
    /// ```
    /// use strew::{Engine, Input, NearestOptions};
    ///
    /// let points = Input::from(&[0f32, 1., 5.]).shape(&[3, 1]);
    /// let near = Engine::cpu().nearest(points, 1, NearestOptions::default().radius(2.0))?;
    /// assert_eq!(pollster::block_on(near.index.read::<i32>())?, [1, 0, -1]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn nearest<'a>(
        &self,
        points: impl Into<Input<'a>>,
        k: usize,
        NearestOptions(mut options): NearestOptions<'a>,
    ) -> Result<Neighbors> {
        self.op("nearest", || {
            let points = Given::new(self, Operand::new(self, points, "points")?, options.batch.take(), "batch")?;
            let (query_batch, width) = (options.query_batch.take(), points.values.shape[1]);
            let queries = match Operand::option(self, &mut options.queries, "queries")? {
                Some(queries) => Some(Given::new(self, queries, query_batch, "queryBatch")?),
                None => refuse("queryBatch", query_batch.map(|_| "given"), "without queries").map(|()| None)?,
            };
            if let Some(Given { values, batch, .. }) = &queries {
                values.expect_shape(&values.shape.replace(1, &[width])?)?;
                refuse("includeSelf", options.include_self, "with queries")?;
                let is_paired = batch.is_some() == points.batch.is_some();
                ensure!(is_paired, BadArgument, "with queries, give both batch and queryBatch or neither");
            }
            ensure!(k <= MOST_NEIGHBORS, BadArgument, "k is {k}; the most is 128");
            let radius = options.radius.unwrap_or(Number::Float(f64::INFINITY));
            ensure!(radius.to_float() >= 0.0, BadArgument, "radius is {radius}, but must be 0 or more");
            let shape = queries.as_ref().unwrap_or(&points).values.shape.replace(1, &[k])?;
            self.check_size(&shape, Int32)?;

            let (points, queries) = (points.load(self)?, queries.map(|queries| queries.load(self)).transpose()?);
            let ranges = match (queries.as_ref().and_then(|queries| queries.batch.as_ref()), &points.batch) {
                (Some(asking), Some(batch)) => Some(asking.ranges_in("queryBatch", batch, "batch")?),
                _ => points.clouds.clone(),
            };
            let skips_self = queries.is_none() && options.include_self != Some(true);
            let nearest = Primitive::Nearest { k, skips_self, limit: Nearest::limit_of(radius.to_float()) };
            let (queries, query_clouds) =
                queries.map_or((None, None), |queries| (Some(queries.values), queries.clouds));
            let args = [points.values.into(), points.clouds.into(), queries.into(), query_clouds.into(), ranges.into()];
            let [mut index, mut distance] = self.apply_each(nearest, &args)?;
            distance.padding = Padding::new(&index, -1, k > 1);
            index.padding = distance.padding.clone();
            Ok(Neighbors { index, distance })
        })
    }
}

/// The points or the queries, with the batch that divides them into clouds.
struct Given<'a> {
    values: Operand<'a>,
    batch: Option<IndexOperand<'a>>,
    batch_name: &'static str,
}

struct Loaded {
    values: Tensor,
    batch: Option<Tensor>,
    /// Where each point's cloud starts and ends.
    clouds: Option<Tensor>,
}

impl<'a> Given<'a> {
    fn new(engine: &Engine, values: Operand<'a>, batch: Option<Input<'a>>, batch_name: &'static str) -> Result<Self> {
        if values.dtype() != Float32 {
            return Err(values.mistyped(format_args!("must be float32; cast it first")));
        }
        let [count, _] = *values.shape else { return Err(values.misshapen(format_args!("must have shape [n, d]"))) };
        let batch = batch.map(|batch| IndexOperand::new(engine, batch, batch_name)).transpose()?;
        if let Some(batch) = &batch {
            batch.expect_shape(&Shape::new(&[count])?)?;
            // One from the host is checked there, so that it fails the call on a GPU too.
            if batch.tensor().is_none() {
                plan::check_rising(Integers { block: &*batch.block()?, dtype: batch.dtype() }, batch_name)?;
            }
        }
        Ok(Self { values, batch, batch_name })
    }

    #[inline(never)]
    fn load(&self, engine: &Engine) -> Result<Loaded> {
        let (values, batch) = (self.values.load(engine)?, Operand::load_optional(engine, self.batch.as_deref())?);
        let clouds =
            batch.as_ref().map(|batch| batch.ranges_in(self.batch_name, batch, self.batch_name)).transpose()?;
        Ok(Loaded { values, batch, clouds })
    }
}
