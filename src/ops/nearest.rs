//! Exact nearest neighbours, as a table or as a graph.

use super::args::{IndexOperand, Input, Operand};
use super::gather::gather_rows;
use super::options::{NearestOptions, NeighborGraphOptions, Settings, refuse};
use super::results::{FutureGraph, Neighbors};
use super::totals;
use crate::dtype::DType::{Float32, Int32};
use crate::error::{Code, Error, Result};
use crate::exec::{Arg, Engine, Graph, Padding, Tensor};
use crate::ir::Primitive;
use crate::kernel::{Exact, Nearest, Wanted};
use crate::number::Number;
use crate::plan::{self, Bounds, Integers, Layout};
use crate::reduce::Reduce;
use crate::shape::Shape;
use crate::{ensure, error};

const MOST_NEIGHBORS: usize = 128;

impl Engine {
    /// For each query, the `k` nearest of float32 points `[n, d]`, where `k` is at most 128.
    ///
    /// The nearest comes first, and among equals the lower number. Without `queries` each point is one, and does not find
    /// itself. A point that is not finite finds nothing, and is never found. Where `d` is at most 3, the cost grows about
    /// as `n log n`, unless most points are about equally far from a query: at worst, it measures them all.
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
            let search = Search::new(self, points.into(), Some(k), true, &mut options)?;
            let [mut index, mut distance] = self.apply_each(search.primitive(Wanted::Table), &search.args)?;
            distance.padding = Padding::new(&index, -1, k > 1);
            index.padding = distance.padding.clone();
            Ok(Neighbors { index, distance })
        })
    }

    /// The graph from each query's neighbours to it, with no padding edge. It needs `k`, `radius` or both, and is
    /// otherwise as [`nearest`](Self::nearest). Edges are in order of query, nearest first. With `queries` it is bipartite.
    ///
    /// It waits for the number of edges.
    ///
    /// ```
    /// use strew::{Engine, Input, NeighborGraphOptions};
    ///
    /// let points = Input::from(&[0f32, 1., 5.]).shape(&[3, 1]);
    /// let graph = pollster::block_on(Engine::cpu().neighbor_graph(points, NeighborGraphOptions::default().radius(2.0)))?;
    /// assert_eq!(graph.num_edges(), 2);
    /// # strew::Result::Ok(())
    /// ```
    pub fn neighbor_graph<'a>(&self, points: impl Into<Input<'a>>, options: NeighborGraphOptions<'a>) -> FutureGraph {
        let (NeighborGraphOptions(mut options), engine) = (options, self.clone());
        let counted = self.op("neighborGraph", || {
            ensure!(options.k.is_some() || options.radius.is_some(), BadArgument, "give k, radius or both");
            let mut search = Search::new(self, points.into(), options.k, false, &mut options)?;
            let (offsets, total) = search.count(self)?;
            search.args[5] = offsets.into();
            Ok((search, total.item::<i32>()))
        });
        Box::pin(async move {
            let (search, total) = counted?;
            let total = total.await.map_err(too_many).map_err(|error| error.within("neighborGraph"))?;
            engine.op("neighborGraph", || search.graph(&engine, total as usize))
        })
    }
}

/// The only total in a neighbour graph is that of its edges. A fault of earlier work starts with its own op's name.
fn too_many(error: Error) -> Error {
    match error.code() {
        Code::Arithmetic if ["a total", "neighborGraph"].iter().any(|own| error.message().starts_with(own)) => {
            error!(TooLarge, "there would be more than 2147483647 edges; give k, or a smaller radius")
        }
        _ => error,
    }
}

/// A search whose arguments have been checked, and are on the engine.
struct Search {
    /// Those of the primitive.
    args: [Arg; 6],
    /// The numbers of points and of queries.
    nodes: [usize; 2],
    k: usize,
    skips_self: bool,
    limit: u32,
}

impl Search {
    #[inline(never)]
    fn new<'a>(
        engine: &Engine,
        points: Input<'a>,
        k: Option<usize>,
        is_table: bool,
        options: &mut Settings<'a>,
    ) -> Result<Self> {
        let points = Given::new(engine, Operand::new(engine, points, "points")?, options.batch.take(), "batch")?;
        let (query_batch, width) = (options.query_batch.take(), points.values.shape[1]);
        let queries = match Operand::option(engine, &mut options.queries, "queries")? {
            Some(queries) => Some(Given::new(engine, queries, query_batch, "queryBatch")?),
            None => refuse("queryBatch", query_batch.map(|_| "given"), "without queries").map(|()| None)?,
        };
        if let Some(Given { values, batch, .. }) = &queries {
            values.expect_shape(&values.shape.replace(1, &[width])?)?;
            refuse("includeSelf", options.include_self, "with queries")?;
            let is_paired = batch.is_some() == points.batch.is_some();
            ensure!(is_paired, BadArgument, "with queries, give both batch and queryBatch or neither");
        }
        if let Some(k) = k {
            ensure!(k <= MOST_NEIGHBORS, BadArgument, "k is {k}; the most is 128");
        }
        let radius = options.radius.unwrap_or(Number::Float(f64::INFINITY));
        ensure!(radius.to_float() >= 0.0, BadArgument, "radius is {radius}, but must be 0 or more");
        let nodes = [&points, queries.as_ref().unwrap_or(&points)].map(|given| given.values.shape[0]);
        let k = k.unwrap_or(nodes[0]);
        engine.check_size(&Shape::new(&[nodes[1], if is_table { k } else { 1 }])?, Int32)?;

        let (points, queries) = (points.load(engine)?, queries.map(|queries| queries.load(engine)).transpose()?);
        let ranges = match (queries.as_ref().and_then(|queries| queries.batch.as_ref()), &points.batch) {
            (Some(asking), Some(batch)) => Some(asking.ranges_in("queryBatch", batch, "batch")?),
            _ => points.clouds.clone(),
        };
        let skips_self = queries.is_none() && options.include_self != Some(true);
        let (queries, query_clouds) = queries.map_or((None, None), |queries| (Some(queries.values), queries.clouds));
        let args = [Some(points.values), points.clouds, queries, query_clouds, ranges, None].map(Arg::from);
        Ok(Self { args, nodes, k, skips_self, limit: Nearest::limit_of(radius.to_float()) })
    }

    fn primitive(&self, wanted: Wanted) -> Primitive {
        Primitive::Nearest { k: self.k, skips_self: self.skips_self, limit: self.limit, wanted }
    }

    /// Where each query's edges start and the last one's end, and that end by itself.
    fn count(&self, engine: &Engine) -> Result<(Tensor, Tensor)> {
        let queries = self.nodes[1];
        let counts = engine.compose(&|sheet| {
            let counts = match self.k {
                0 => sheet.full(&[queries], Int32, 0.0),
                _ => sheet.put(engine.apply(self.primitive(Wanted::Counts), &self.args)?.into()),
            };
            Ok(sheet.apply(Primitive::Concat, &[sheet.full(&[1; 3], Int32, 0.0), counts.view(&[1, queries, 1])]))
        })?;
        let exact = Some(Exact { result: Int32, wider: Int32 });
        let offsets = totals::scan(counts, None, Reduce::Sum, false, exact).map_err(too_many)?;
        let total = engine.apply(Primitive::Slice { start: queries, step: 1, count: 1 }, &[(&offsets).into()])?;
        Ok((offsets, total))
    }

    /// The last of the arguments is the offsets of this many edges.
    fn graph(&self, engine: &Engine, edges: usize) -> Result<Graph> {
        let [points, queries] = self.nodes;
        let src = engine.apply(self.primitive(Wanted::Lists(edges)), &self.args)?;
        let segments = self.args[5].array().expect("the offsets").as_offsets(edges)?;
        let dst = gather_rows(&engine.numbered(Shape::new(&[queries])?)?, &segments)?;
        let end = |list: Tensor, nodes| list.as_index(Layout::plain(edges, nodes, Bounds::Error), &"".into());
        Graph::of_indices(engine, [&end(src, points)?, &end(dst, queries)?], self.args[2].array().is_some())
    }
}

/// The points or the queries, with the batch that divides them into clouds.
pub struct Given<'a> {
    pub values: Operand<'a>,
    pub batch: Option<IndexOperand<'a>>,
    batch_name: &'static str,
}

struct Loaded {
    values: Tensor,
    batch: Option<Tensor>,
    /// Where each point's cloud starts and ends.
    clouds: Option<Tensor>,
}

impl<'a> Given<'a> {
    pub fn new(
        engine: &Engine,
        values: Operand<'a>,
        batch: Option<Input<'a>>,
        batch_name: &'static str,
    ) -> Result<Self> {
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
