//! Reads graphs, lists of relations, and records that are keyed by node type.

use super::arrays;
use super::options::{Fields, FromValue};
use super::value::Value;
use crate::error::Result;
use crate::ops::args::{GraphInput, Input, Nodes};
use crate::ops::by_type::ByType;
use crate::ops::relations::Relation;
use crate::{ensure, error};

pub fn graph(value: Value, name: &str) -> Result<GraphInput<'static>> {
    let spec = match value {
        Value::Graph(graph) => return Ok((&graph).into()),
        Value::Object(spec) => spec,
        other => return Err(other.unexpected(name, "a Graph or {src, dst, numNodes}")),
    };
    let size = |value: Value, key: &str| value.size(&format!("{name}.{key}"));
    let index = |value: Value, key: &str| Input::from_value(value, &format!("{name}.{key}"));

    let (shared, sources, destinations) = (spec.field("numNodes"), spec.field("numSrc"), spec.field("numDst"));
    let is_bipartite = !(sources.is_absent() && destinations.is_absent());
    ensure!(shared.is_absent() == is_bipartite, BadArgument, "{name} needs either numNodes, or numSrc and numDst");
    let nodes = match is_bipartite {
        true => Nodes::Bipartite(size(sources, "numSrc")?, size(destinations, "numDst")?),
        false => Nodes::Shared(size(shared, "numNodes")?),
    };

    let [src, dst, stacked, table] = ["src", "dst", "edgeIndex", "neighbors"].map(|key| spec.field(key));
    let graph = match (src.is_absent() && dst.is_absent(), stacked.is_absent(), table.is_absent()) {
        (false, true, true) => GraphInput::new(index(src, "src")?, index(dst, "dst")?, nodes),
        (true, false, true) => GraphInput::edge_index(index(stacked, "edgeIndex")?, nodes),
        (true, true, false) => GraphInput::neighbors(index(table, "neighbors")?, nodes),
        _ => return Err(error!(BadArgument, "{name} needs either src and dst, or edgeIndex, or neighbors")),
    };
    let Some(bounds) = spec.field("bounds").present() else { return Ok(graph) };
    Ok(graph.bounds(FromValue::from_value(bounds, &format!("{name}.bounds"))?))
}

pub fn relations(value: Value, name: &str) -> Result<Vec<Relation<'static>>> {
    let ((list, count), mut relations) = (value.list(name)?, Vec::new());
    for number in 0..count {
        let (name, item) = (format!("{name}[{number}]"), list.item(number));
        let part = |key: &str| format!("{name}.{key}");
        item.object(&name)?;
        let mut fields = Fields::new(&item, &name)?;
        let graph = graph(fields.take("graph"), &part("graph"))?;
        let (src_type, dst_type) = (fields.take("srcType"), fields.take("dstType"));
        let relation = Relation::new(graph, src_type.text(&part("srcType"))?, dst_type.text(&part("dstType"))?);
        relations.push(relation.edge(arrays::optional(fields.take("edge"), &part("edge"))?));
        fields.finish().map_err(|error| error.within(&name))?;
    }
    Ok(relations)
}

/// Reads each field of a record that is present.
fn by_type<T>(value: Value, name: &str, read: &dyn Fn(Value, &str) -> T) -> Result<ByType<T>> {
    let mut found = ByType::default();
    for (kind, value) in value.object(name)?.entries()? {
        if !value.is_absent() {
            let value = read(value, &format!("{name}.{kind}"));
            found.0.push((kind, value));
        }
    }
    Ok(found)
}

/// A record may have types that the call has no use for, so what is wrong with an input counts only if it is used.
fn if_used(input: Result<Input<'static>>) -> Input<'static> {
    input.unwrap_or_else(Input::invalid)
}

pub fn inputs_by_type(value: Value, name: &str) -> Result<ByType<Input<'static>>> {
    by_type(value, name, &|value, name| if_used(Input::from_value(value, name)))
}

/// For each type, the fields `key` and `argRelation`.
pub fn winners_by_type(value: Value, name: &str, key: &str) -> Result<ByType<(Input<'static>, Input<'static>)>> {
    let Some(value) = value.present() else { return Ok(ByType::default()) };
    by_type(value, name, &|value, name| {
        let field = |key: &str| Input::from_value(value.object(name)?.field(key), &format!("{name}.{key}"));
        (if_used(field(key)), if_used(field("argRelation")))
    })
}
