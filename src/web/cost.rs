//! How much a call computes and how much it would move to and from a GPU, for choosing its back end.

use super::call::Call;
use crate::cpu::WIDEST_TREE;
use crate::error::Result;
use crate::exec::Engine;
use crate::ops::args::{GraphOperand, Operand};
use crate::ops::broadcast::common_shape;
use crate::ops::dense::lines_of;
use crate::ops::options::{AggregateOptions, MatmulOptions, NearestOptions};
use serde::Serialize;

/// About how many multiplications and additions take as long as sorting one key.
const SORTING: f64 = 64.0;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cost {
    /// Whether the work is a matrix product, and not a walk over edges.
    pub is_dense: bool,
    /// Multiplications and additions, in pairs.
    pub work: f64,
    pub bytes: f64,
}

/// `None` for ops that read each value about once: moving the values costs more than they do.
pub fn cost(engine: &Engine, call: &mut Call) -> Result<Option<Cost>> {
    let op = call.name;
    let size = |operand: &Operand| operand.shape.count() as f64;
    let operand = |call: &mut Call| Operand::new(engine, call.input("")?, "");
    let mut is_dense = matches!(op, "linear" | "matmul");
    let (work, elements) = match op {
        "linear" => {
            let (x, weight) = (operand(call)?, operand(call)?);
            let [outputs, inputs] = *weight.shape else { return Ok(None) };
            let work = size(&x) * outputs as f64;
            (work, size(&x) + size(&weight) + work / inputs.max(1) as f64)
        }
        "matmul" => {
            let (a, b, MatmulOptions(options)) = (operand(call)?, operand(call)?, call.options()?);
            let pairs = common_shape(&[&a, &b], 2)?.count() as f64;
            let ([rows, depth], [columns, _]) =
                (lines_of(&a, options.transpose_a == Some(true))?, lines_of(&b, options.transpose_b != Some(true))?);
            let results = pairs * rows as f64 * columns as f64;
            (results * depth as f64, size(&a) + size(&b) + results)
        }
        "aggregate" | "aggregateArg" | "attend" => {
            let (graph, x) = (GraphOperand::new(engine, call.graph("")?, "")?, operand(call)?);
            let (edges, width) = (graph.num_edges as f64, x.rows(graph.num_src, "")?.count() as f64);
            let AggregateOptions(mut options) = call.options()?;
            let weights = Operand::option(engine, &mut options.edge, "")?.as_ref().map_or(0.0, size);
            let results = if op == "aggregateArg" { 3.0 } else { 1.0 } * graph.num_dst as f64 * width;
            (edges * width, size(&x) + weights + 2.0 * edges + results)
        }
        "sort" => {
            let count = size(&operand(call)?);
            (SORTING * count, 3.0 * count)
        }
        "nearest" => {
            let (points, k) = (operand(call)?, call.how_many("k")? as f64);
            let NearestOptions(mut options) = call.options()?;
            let asking = Operand::option(engine, &mut options.queries, "")?.as_ref().map(size);
            let [count, width @ (1..)] = *points.shape else { return Ok(None) };
            let queries = asking.unwrap_or(size(&points)) / width as f64;
            // Where only wasm has a tree, or clouds may be small, nothing says that a GPU would be faster.
            is_dense = width > 3;
            if is_dense && (width <= WIDEST_TREE || options.batch.is_some()) {
                return Ok(None);
            }
            let work =
                if is_dense { size(&points) * queries } else { SORTING * (4.0 * count as f64 + (k + 16.0) * queries) };
            (work, size(&points) + asking.unwrap_or(0.0) + 2.0 * k * queries)
        }
        _ => return Ok(None),
    };
    Ok(Some(Cost { is_dense, work, bytes: 4.0 * elements }))
}
