//! Message passing on heterogeneous graphs. The relations that reach a node type are laid end to end as one graph.

use super::aggregate::{Aggregation, nothing_to_send, result_shape};
use super::args::{Input, Operand, share_dtype};
use super::by_type::ByType;
use super::choices::Extreme;
use super::dense::Finish;
use super::gather::{gather_rows, look_up};
use super::options::{AggregateHeteroArgOptions, AggregateHeteroOptions, Settings};
use super::reduction::{Goal, Reduced};
use super::relations::{Relation, RelationOperand, check_relations, distinct};
use super::results::{HeteroWinners, Winners};
use crate::ensure;
use crate::error::Result;
use crate::exec::{Engine, Link, Merged, Origin, Tensor};
use crate::ir::Primitive;
use crate::number::Element;
use crate::plan::Label;
use crate::shape::Shape;

impl Engine {
    /// An [`aggregate`](Self::aggregate) over all the edges that reach each destination type, as if they were one list.
    ///
    /// `nodes` has the values of every source type. With `None`, the relations' edge values are sent alone.
    ///
    /// ```
    /// use strew::{ByType, Engine, Relation};
    ///
    /// let engine = Engine::cpu();
    /// let (writes, cites) = (engine.graph(&[0], &[1], (1, 2))?, engine.graph(&[0], &[1], 2)?);
    /// let relations = vec![Relation::new(&writes, "author", "paper"), Relation::new(&cites, "paper", "paper")];
    /// let nodes = ByType::default().with("author", &[10f32]).with("paper", &[1f32, 2.]);
    /// let sums = engine.aggregate_hetero(relations, Some(nodes), Default::default())?;
    /// assert_eq!(pollster::block_on(sums.get("paper").unwrap().read::<f32>())?, [0., 11.]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn aggregate_hetero<'a>(
        &self,
        relations: Vec<Relation<'a>>,
        nodes: Option<ByType<Input<'a>>>,
        AggregateHeteroOptions(options): AggregateHeteroOptions,
    ) -> Result<ByType<Tensor>> {
        let mut results = ByType::default();
        let mut keep = |kind: &str, reduced: Reduced, _: &Origins| {
            results.0.push((kind.into(), reduced.values));
            Ok(())
        };
        let goal = Goal::values(options.reduce);
        self.op("aggregateHetero", || each_type(self, relations, nodes, goal, &options, &mut keep))?;
        Ok(results)
    }

    /// A minimum or maximum [`aggregate_hetero`](Self::aggregate_hetero), with where each winner came from.
    pub fn aggregate_hetero_arg<'a>(
        &self,
        relations: Vec<Relation<'a>>,
        nodes: Option<ByType<Input<'a>>>,
        reduce: Extreme,
        AggregateHeteroArgOptions(options): AggregateHeteroArgOptions,
    ) -> Result<ByType<HeteroWinners>> {
        let mut results = ByType::default();
        let mut keep = |kind: &str, reduced: Reduced, origins: &Origins| {
            let Winners { values, arg: merged_edge } = reduced.with_winners();
            let trace = |origin| look_up(&origins(origin)?, &merged_edge);
            let (arg, arg_node, arg_relation) = (trace(Origin::Edge)?, trace(Origin::Node)?, trace(Origin::Relation)?);
            results.0.push((kind.into(), HeteroWinners { values, arg, arg_node, arg_relation }));
            Ok(())
        };
        self.op("aggregateHeteroArg", || {
            each_type(self, relations, nodes, Goal::winners(reduce), &options, &mut keep)
        })?;
        Ok(results)
    }
}

/// Gives a table of where each edge of a merged graph came from.
type Origins<'a> = dyn Fn(Origin) -> Result<Tensor> + 'a;
/// Takes the result for one destination type.
type Keep<'a> = dyn FnMut(&str, Reduced, &Origins) -> Result<()> + 'a;

/// Checks the whole call, and then reduces the messages of each destination type in turn.
fn each_type<'a>(
    engine: &Engine,
    relations: Vec<Relation<'a>>,
    given: Option<ByType<Input<'a>>>,
    goal: Goal,
    options: &Settings,
    keep: &mut Keep,
) -> Result<()> {
    let (mut relations, mut nodes) = (check_relations(engine, relations)?, ByType::default());
    if let Some(mut given) = given {
        for kind in distinct(&mut relations.iter().map(|relation| &*relation.src_type)) {
            let x = Operand::named(engine, given.remove(kind).unwrap_or_default(), format!("nodes.{kind}").into())?;
            nodes.0.push((kind.into(), x));
        }
    }
    let edges = relations.iter_mut().map(|relation| relation.edge.as_mut());
    share_dtype(&mut nodes.0.iter_mut().map(|(_, x)| Some(x)).chain(edges).collect::<Vec<_>>())?;
    let (x, edge) = (nodes.0.first().map(|(_, x)| x), relations.iter().find_map(|relation| relation.edge.as_ref()));
    // With no relations there is no result, but the options are still checked.
    let stand_in = Operand::new(engine, 0, "")?;
    let values = x.or(edge).or(relations.is_empty().then_some(&stand_in)).ok_or_else(nothing_to_send)?;
    values.float(engine)?;
    let aggregation = Aggregation::new(engine, goal, options, values, x.and(edge).is_some())?;

    let mut targets = Vec::new();
    for kind in distinct(&mut relations.iter().map(|relation| &*relation.dst_type)) {
        let (mut members, mut shape) = (Vec::new(), None);
        for (number, relation) in relations.iter().enumerate().filter(|(_, relation)| relation.dst_type == kind) {
            let own = result_shape(&relation.graph, nodes.get(&relation.src_type), relation.edge.as_ref())?;
            let first = *shape.get_or_insert(own);
            ensure!(
                own == first,
                ShapeMismatch,
                "relations[{number}] gives \"{kind}\" shape {own}, but an earlier one gives {first}"
            );
            engine.check_size(&own, aggregation.reduction.dtype)?;
            members.push((number, relation));
        }
        targets.push((members, shape.unwrap_or_default()));
    }

    let mut loaded = ByType::default();
    for (kind, x) in nodes.iter() {
        loaded.0.push((kind.into(), x.load(engine)?));
    }
    targets.iter().try_for_each(|(members, shape)| one_type(engine, &aggregation, members, &loaded, *shape, keep))
}

/// `members` are the relations that reach one type, each with its position in the caller's list.
fn one_type(
    engine: &Engine,
    aggregation: &Aggregation,
    members: &[(usize, &RelationOperand)],
    nodes: &ByType<Tensor>,
    shape: Shape,
    keep: &mut Keep,
) -> Result<()> {
    let (mut graphs, mut edges) = (Vec::new(), Vec::new());
    for (_, relation) in members {
        graphs.push(relation.graph.load(engine)?);
        edges.push((relation.graph.num_edges, relation.edge.as_ref().map(|edge| edge.load(engine)).transpose()?));
    }
    // Each source type's nodes come once, however many relations start there. To lay several types end to end is to copy
    // them, so a type with fewer edges than nodes gives only the rows that its edges send.
    let (mut links, mut sources, mut total) = (Vec::<Link>::new(), Vec::new(), 0usize);
    for (&(number, relation), graph) in members.iter().zip(&graphs) {
        let is_alike = |(_, other): &&(usize, &RelationOperand)| other.src_type == relation.src_type;
        let sent = members.iter().filter(is_alike).map(|(_, other)| other.graph.num_edges as u64).sum::<u64>();
        let is_sparse = sent < graph.num_src() as u64 && !members.iter().all(|member| is_alike(&member));
        let earlier = members.iter().zip(&links).find(|(member, _)| is_alike(member) && !is_sparse);
        let first_row = earlier.map_or(total, |(_, link)| link.first_row);
        if earlier.is_none() {
            let (mut rows, mut x) = (graph.num_src(), nodes.get(&relation.src_type).cloned());
            if is_sparse {
                (rows, x) = (graph.num_edges(), x.map(|x| gather_rows(&x, graph.src())).transpose()?);
            }
            total = Shape::new(&[total + rows])?[0];
            sources.push((rows, x));
        }
        links.push(Link { graph, number, first_row, row: if is_sparse { Label::Number } else { Label::Src } });
    }

    let merged = Merged::of(&links, total)?;
    let (x, edge) = (stack(engine, &sources, 0.0)?, stack(engine, &edges, aggregation.combine.neutral())?);
    let reduced = aggregation.run(merged.graph(&links), x.as_ref(), edge.as_ref(), &Finish::default(), shape)?;
    keep(&members[0].1.dst_type, reduced, &|origin| merged.origins(&links, origin))
}

/// Lays runs of rows end to end, if any has values. Narrower rows are spread to the widest, and absent ones are `fill`.
fn stack(engine: &Engine, runs: &[(usize, Option<Tensor>)], fill: f64) -> Result<Option<Tensor>> {
    let widest = runs.iter().filter_map(|(_, values)| values.as_ref()).max_by_key(|values| values.shape.stride(0));
    let Some(widest) = widest.filter(|_| runs.len() > 1) else { return Ok(widest.cloned()) };
    let (dtype, width) = (widest.dtype, widest.shape.stride(0));
    let mut parts = Vec::new();
    for (rows, values) in runs {
        let part = match values.as_ref().filter(|values| values.shape.stride(0) > 0) {
            Some(values) => {
                let own = values.shape.stride(0);
                let spread = Primitive::Broadcast(Shape::new(&[*rows, own, width / own])?);
                engine.apply(spread, &[values.view(&[*rows, own, 1]).into()])?
            }
            None => engine.filled(Shape::new(&[*rows, width])?, dtype, Element::of(fill, dtype))?,
        };
        parts.push(part.view(&[1, *rows, width]).into());
    }
    let whole = engine.apply(Primitive::Concat, &parts)?;
    Ok(Some(whole.view(&whole.shape[1..])))
}
