//! `aggregateHetero` and `aggregateHeteroArg`. The relations that reach a type are laid end to end as one graph.

use super::aggregate::{Aggregation, message_shape, nothing_to_send};
use super::args::{GraphInput, Input, Options, Value, share_dtype};
use super::gather::look_up;
use super::reduction::Reduced;
use super::{Args, Output};
use crate::engine::{Engine, Link, Merged, Tensor};
use crate::error::Result;
use crate::kernel::{Concat, Part};
use crate::number::Element;
use crate::shape::Shape;
use crate::{ensure, error};

pub struct Relation {
    pub graph: GraphInput,
    pub src_type: String,
    pub dst_type: String,
    edge: Option<Input>,
}

pub fn read_relations(value: &Value) -> Result<Vec<Relation>> {
    let (list, mut relations) = (value.list("relations")?, Vec::<Relation>::new());
    for number in 0..list.count() {
        let (name, item) = (format!("relations[{number}]"), list.item(number));
        let part = |key: &str| format!("{name}.{key}");
        item.object(&name)?;
        let mut fields = Options::named(&item, &name)?;
        let graph = GraphInput::new(&fields.take("graph"), &part("graph"))?;
        let src_type = String::from(fields.take("srcType").text(&part("srcType"))?);
        let dst_type = String::from(fields.take("dstType").text(&part("dstType"))?);
        let edge = fields.take("edge");
        let edge = if edge.is_absent() { None } else { Some(Input::named(&edge, part("edge"))?) };
        fields.finish().map_err(|error| error.within(&name))?;
        for other in &relations {
            let differs = (other.src_type == src_type && other.graph.num_src != graph.num_src).then_some(&src_type);
            if let Some(kind) =
                differs.or((other.dst_type == dst_type && other.graph.num_dst != graph.num_dst).then_some(&dst_type))
            {
                return Err(error!(
                    ShapeMismatch,
                    "{name}.graph and an earlier relation's differ on the number of \"{kind}\" nodes"
                ));
            }
        }
        relations.push(Relation { graph, src_type, dst_type, edge });
    }
    Ok(relations)
}

/// The distinct names, in order.
pub fn distinct<'a>(names: &mut dyn Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = Vec::new();
    for name in names {
        if !seen.contains(&name) {
            seen.push(name);
        }
    }
    seen
}

/// The values of each source type.
struct Nodes(Vec<(String, Input)>);

impl Nodes {
    fn read(value: &Value, relations: &[Relation]) -> Result<Self> {
        let mut nodes = Vec::new();
        if !value.is_absent() {
            let mut given = Options::named(value, "nodes")?;
            for kind in distinct(&mut relations.iter().map(|relation| &*relation.src_type)) {
                nodes.push((kind.into(), Input::named(&given.take(kind), format!("nodes.{kind}"))?));
            }
        }
        Ok(Self(nodes))
    }

    fn position(&self, relation: &Relation) -> Option<usize> {
        self.0.iter().position(|(kind, _)| *kind == relation.src_type)
    }
}

pub fn aggregate_hetero(engine: &Engine, [relations, nodes, options, _]: &Args, winners: bool) -> Result<Output> {
    let (mut relations, mut options) = (read_relations(relations)?, Options::new(options)?);
    let mut nodes = Nodes::read(nodes, &relations)?;
    let mut inputs: Vec<_> = nodes
        .0
        .iter_mut()
        .map(|(_, x)| Some(x))
        .chain(relations.iter_mut().map(|relation| relation.edge.as_mut()))
        .collect();
    share_dtype(&mut inputs)?;
    let (x, edge) = (nodes.0.first().map(|(_, x)| x), relations.iter().find_map(|relation| relation.edge.as_ref()));
    // With no relations there is no result, but the options are still checked.
    let stand_in = Input::new(&Value::Number(crate::number::Number::Integer(0)), "")?;
    let values = x.or(edge).or(relations.is_empty().then_some(&stand_in)).ok_or_else(nothing_to_send)?;
    let aggregation = Aggregation::read(engine, &mut options, values, x.and(edge).is_some(), winners)?;

    let mut targets = Vec::new();
    for kind in distinct(&mut relations.iter().map(|relation| &*relation.dst_type)) {
        let (mut members, mut shape) = (Vec::new(), None);
        for (number, relation) in relations.iter().enumerate().filter(|(_, relation)| relation.dst_type == kind) {
            let x = nodes.position(relation).map(|at| &nodes.0[at].1);
            let own =
                Shape::join(&[&[relation.graph.num_dst], &message_shape(&relation.graph, x, relation.edge.as_ref())?])?;
            let first = *shape.get_or_insert(own);
            ensure!(
                own == first,
                ShapeMismatch,
                "relations[{number}] gives \"{kind}\" shape {own}, but an earlier one gives {first}"
            );
            engine.check_size(&own, aggregation.reduction.dtype)?;
            members.push((number, relation));
        }
        targets.push((kind, members, shape.unwrap_or_default()));
    }

    let mut loaded = Vec::new();
    for (_, x) in &nodes.0 {
        loaded.push(x.load(engine)?);
    }
    let mut results = Vec::new();
    for (kind, members, shape) in targets {
        results.push((kind.into(), aggregate_type(engine, &aggregation, &members, (&nodes, &loaded), shape)?));
    }
    Ok(Output::Record(results))
}

fn aggregate_type(
    engine: &Engine,
    aggregation: &Aggregation,
    members: &[(usize, &Relation)],
    (nodes, loaded): (&Nodes, &[Tensor]),
    shape: Shape,
) -> Result<Output> {
    let (mut graphs, mut edges) = (Vec::new(), Vec::new());
    for (_, relation) in members {
        graphs.push(relation.graph.load(engine)?);
        edges.push((relation.graph.num_edges, relation.edge.as_ref().map(|edge| edge.load(engine)).transpose()?));
    }
    // Each source type's nodes come once, however many relations start there.
    let (mut links, mut sources, mut starts, mut total) = (Vec::new(), Vec::new(), Vec::<usize>::new(), 0usize);
    for (at, (&(number, relation), graph)) in members.iter().zip(&graphs).enumerate() {
        let earlier = members[..at].iter().position(|(_, other)| other.src_type == relation.src_type);
        starts.push(earlier.map_or(total, |earlier| starts[earlier]));
        if earlier.is_none() {
            total = Shape::new(&[total + graph.num_src()])?[0];
            sources.push((graph.num_src(), nodes.position(relation).map(|at| loaded[at].clone())));
        }
        links.push(Link { graph, number, first_node: starts[at] });
    }

    let merged = Merged::of(engine.backend(), &links, total)?;
    let (x, edge) =
        (stack(engine, &sources, 0.0)?, stack(engine, &edges, aggregation.combine.neutral().expect("a combine"))?);
    let Reduced { values, winners } =
        aggregation.run(engine, merged.graph(&links), x.as_ref(), edge.as_ref(), shape)?;
    let Some(winners) = winners else { return Ok(Output::Tensor(values)) };
    let origin = |which: usize| look_up(engine, &merged.origins(engine.backend(), &links, which)?, &winners);
    Ok(Output::record([
        ("values", Output::Tensor(values)),
        ("arg", origin(0)?),
        ("argNode", origin(1)?),
        ("argRelation", origin(2)?),
    ]))
}

/// Lays runs of rows end to end, if any has values. Narrower rows are spread to the widest, and absent ones are `fill`.
fn stack(engine: &Engine, runs: &[(usize, Option<Tensor>)], fill: f64) -> Result<Option<Tensor>> {
    let widest = runs.iter().filter_map(|(_, values)| values.as_ref()).max_by_key(|values| values.shape.stride(0));
    let Some(widest) = widest.filter(|_| runs.len() > 1) else { return Ok(widest.cloned()) };
    let (dtype, width) = (widest.dtype, widest.shape.stride(0));
    let shape = Shape::new(&[runs.iter().fold(0, |total: usize, (rows, _)| total.saturating_add(*rows)), width])?;
    let part = |(rows, values): &(usize, Option<Tensor>)| {
        let values = values.as_ref().filter(|values| values.shape.stride(0) > 0);
        Part {
            values: values.map(|values| values.buffer().clone()),
            count: rows * width,
            repeat: values.map_or(1, |values| width / values.shape.stride(0)),
        }
    };
    let parts: Vec<_> = runs.iter().map(part).collect();
    Ok(Some(Tensor::new(
        engine.backend().concat(&Concat { dtype, parts: &parts, fill: Element::of(fill, dtype) })?,
        shape,
        dtype,
    )))
}
