//! `argBackward`, `heteroNodeBackward` and `heteroEdgeBackward`: each adds gradients to their winners.

use super::args::{Index, Input, Options, Value, share_dtype};
use super::dense::{narrowed, widened};
use super::hetero::{Relation, distinct, read_relations};
use super::reduction::Reduction;
use super::{Args, Output, scatter};
use crate::block::Block;
use crate::cpu::{Cpu, block_of};
use crate::dtype::DType;
use crate::engine::{Engine, Tensor};
use crate::error::Result;
use crate::kernel::{Background, Concat, Gather, Part, Source};
use crate::number::Element;
use crate::plan::{Bounds, Layout, Subject};
use crate::shape::Shape;
use crate::{ensure, error};

pub fn arg_backward(engine: &Engine, [grad, arg, options, _]: &Args) -> Result<Output> {
    let (grad, arg, mut options) = (Input::new(grad, "grad")?, Index::new(arg, "arg")?, Options::new(options)?);
    let (axis, size) = (options.axis(&grad.shape, "grad")?, options.take("size").size("size")?);
    options.finish()?;
    if grad.dtype().is_complex() {
        return Err(grad.mistyped(format_args!("complex values cannot be added")));
    }
    engine.check_arithmetic(grad.dtype())?;
    arg.expect_shape(&grad.shape)?;
    let shape = grad.shape.replace(axis, &[size])?;
    Ok(scatter::elements(engine, &Reduction::sum(grad.dtype(), None), &grad, &arg, axis, Bounds::SkipMinusOne, shape)?
        .into())
}

/// The gradient at one destination type, with its winners.
struct Upstream {
    kind: String,
    grad: Input,
    arg: Index,
    relation: Index,
}

fn read_upstreams(relations: &[Relation], grads: &Value, winners: &Value, key: &str) -> Result<Vec<Upstream>> {
    let (mut upstreams, mut winners) = (Vec::new(), Options::named(winners, "winners")?);
    for (kind, grad) in grads.object("grads")?.entries()?.into_iter().filter(|(_, grad)| !grad.is_absent()) {
        let reaching = relations.iter().find(|relation| relation.dst_type == kind);
        let nodes = reaching
            .ok_or_else(|| error!(BadArgument, "grads has \"{kind}\", which no relation reaches"))?
            .graph
            .num_dst;
        let (grad, found, name) =
            (Input::named(&grad, format!("grads.{kind}"))?, winners.take(&kind), format!("winners.{kind}"));
        grad.rows(nodes, "destination node")?;
        let index = |key: &str| -> Result<Index> {
            let index = Index::of(Input::named(&found.object(&name)?.field(key), format!("{name}.{key}"))?)?;
            index.expect_shape(&grad.shape).map(|()| index)
        };
        upstreams.push(Upstream { arg: index(key)?, relation: index("argRelation")?, kind, grad });
    }
    share_dtype(&mut upstreams.iter_mut().map(|upstream| Some(&mut upstream.grad)).collect::<Vec<_>>())?;
    ensure!(!upstreams.is_empty() || relations.is_empty(), BadArgument, "grads is empty");
    Ok(upstreams)
}

pub fn hetero_backward(engine: &Engine, [relations, grads, winners, options]: &Args, to_nodes: bool) -> Result<Output> {
    let relations = read_relations(relations)?;
    let upstreams = read_upstreams(&relations, grads, winners, if to_nodes { "argNode" } else { "arg" })?;
    Options::new(options)?.finish()?;
    relations.iter().try_for_each(|relation| relation.graph.ends().map(drop))?;
    let (mut record, mut list) = (Vec::new(), Vec::new());
    if to_nodes {
        for kind in distinct(&mut relations.iter().map(|relation| &*relation.src_type)) {
            let chosen: Vec<_> = relations.iter().map(|relation| relation.src_type == kind).collect();
            let rows = relations
                .iter()
                .find(|relation| relation.src_type == kind)
                .map_or(0, |relation| relation.graph.num_src);
            record.push((kind.into(), route(engine, &relations, &chosen, rows, &upstreams)?));
        }
        return Ok(Output::Record(record));
    }
    for (number, relation) in relations.iter().enumerate() {
        let chosen: Vec<_> = (0..relations.len()).map(|other| other == number).collect();
        list.push(route(engine, &relations, &chosen, relation.graph.num_edges, &upstreams)?);
    }
    Ok(Output::List(list))
}

/// Sums into `rows` rows the gradients whose winners are of the chosen relations.
fn route(
    engine: &Engine,
    relations: &[Relation],
    chosen: &[bool],
    rows: usize,
    upstreams: &[Upstream],
) -> Result<Output> {
    let is_reached = |upstream: &&Upstream| {
        relations.iter().zip(chosen).any(|(relation, &chosen)| chosen && relation.dst_type == upstream.kind)
    };
    let first = &upstreams.iter().find(is_reached).unwrap_or(&upstreams[0]).grad;
    let (shape, dtype) = (first.shape.replace(0, &[rows])?, first.float(engine)?);
    engine.check_size(&shape, dtype.widened())?;

    let mut total: Option<Tensor> = None;
    for upstream in upstreams.iter().filter(is_reached) {
        upstream.grad.expect_shape(&shape.replace(0, &upstream.grad.shape[..1])?)?;
        let (grad, arg) =
            (Input::of_tensor(widened(engine, &upstream.grad)?, "".into()), mask(engine, relations, chosen, upstream)?);
        let sum = Reduction::sum(dtype.widened(), total.map(|total| Input::of_tensor(total, "".into())));
        total = Some(scatter::elements(engine, &sum, &grad, &arg, 0, Bounds::SkipMinusOne, shape)?.values);
    }
    let zeros = Concat {
        dtype: dtype.widened(),
        parts: &[Part { values: None, count: shape.count(), repeat: 1 }],
        fill: Element::default(),
    };
    let total = total.map_or_else(|| engine.backend().concat(&zeros), |total| Ok(total.buffer().clone()))?;
    narrowed(engine, total, shape, dtype).map(Output::Tensor)
}

/// The winners, with -1 in place of those that are not of a chosen relation.
fn mask(engine: &Engine, relations: &[Relation], chosen: &[bool], upstream: &Upstream) -> Result<Index> {
    let Upstream { kind, arg, relation, .. } = upstream;
    // Winners from the host stay there, so that a bad one throws at the call.
    let host = (arg.tensor().is_none() && relation.tensor().is_none()).then(|| Engine::new(Cpu::new(1), false));
    let (engine, count) = (host.as_ref().unwrap_or(engine), arg.shape.count());
    let backend = engine.backend();

    // Each winner's verdict is a position in a list of one -1: 0 takes that, a skip keeps the winner, and 1 is an error.
    let verdict =
        |(relation, &chosen): (&Relation, &bool)| if relation.dst_type != *kind { 1 } else { -i32::from(chosen) };
    let verdicts = backend
        .upload(Source::Bytes(bytemuck::cast_slice(&relations.iter().zip(chosen).map(verdict).collect::<Vec<_>>())))?;
    let numbers = relation.positions(engine, Layout::plain(count, relations.len(), Bounds::SkipMinusOne))?;
    let subject =
        Subject { name: relation.name.to_string(), complaint: Some("names a relation that ends at another type") };
    let layout = Layout::plain(count, 1, Bounds::SkipMinusOne);
    let positions =
        backend.resolve(&backend.gather(&Gather::rows(&verdicts, &numbers, 4))?, DType::Int32, &layout, &subject)?;

    let (mut winners, mut dtype) = (arg.load(engine)?.buffer().clone(), arg.dtype());
    if !dtype.is_signed_integer() {
        (winners, dtype) = (backend.cast(&winners, dtype, DType::Int64)?, DType::Int64);
    }
    let minus_one = backend.adopt(&Block::copy_of(&[0xff; 8][..dtype.size()])?.into())?;
    let masked = backend.gather(&Gather {
        background: Background::Base(&winners),
        ..Gather::rows(&minus_one, &positions, dtype.size())
    })?;
    let (shape, name): (Shape, _) = (arg.shape, arg.name.clone());
    Index::of(match host {
        Some(_) => Input::of_block(block_of(&masked).clone(), shape, dtype, name),
        None => Input::of_tensor(Tensor::new(masked, shape, dtype), name),
    })
}
