//! How much a call computes and how much it would move to and from a GPU, for choosing its back end.

use super::Args;
use super::args::{GraphInput, Input, Options};

pub struct Cost {
    /// Whether the work is a matrix product, and not a walk over edges.
    pub is_dense: bool,
    /// Multiplications and additions, in pairs.
    pub work: f64,
    pub bytes: f64,
}

/// `None` for a call that is wrong, and for ops that read each value about once: moving it costs more than they do.
pub fn cost(op: &str, [first, second, third, _]: &Args) -> Option<Cost> {
    let size = |input: &Input| input.shape.count() as f64;
    let (work, elements) = match op {
        "linear" => {
            let (x, weight) = (Input::new(first, "").ok()?, Input::new(second, "").ok()?);
            let [outputs, inputs] = *weight.shape else { return None };
            let work = size(&x) * outputs as f64;
            (work, size(&x) + size(&weight) + work / inputs.max(1) as f64)
        }
        "aggregate" | "aggregateArg" => {
            let (graph, x) = (GraphInput::new(first, "").ok()?, Input::new(second, "").ok()?);
            let (edges, width) = (graph.num_edges as f64, x.rows(graph.num_src, "").ok()?.count() as f64);
            let weights = Options::new(third).ok()?.input("edge").ok()?.as_ref().map_or(0.0, size);
            let results = if op == "aggregate" { 1.0 } else { 3.0 } * graph.num_dst as f64 * width;
            (edges * width, size(&x) + weights + 2.0 * edges + results)
        }
        _ => return None,
    };
    Some(Cost { is_dense: op == "linear", work, bytes: 4.0 * elements })
}
