//! The descriptions of kernels.

use super::{Buffer, Column, Groups, Positions, Sources};
use crate::dtype::DType;
use crate::error;
use crate::error::Error;
use crate::number::Element;
use crate::pointwise::{Activation, Binary, Formula};
use crate::reduce::Reducer;

/// What a result holds where there is nothing to put.
#[derive(Clone, Copy)]
pub enum Background<'a> {
    /// One element, and its size in bytes.
    Fill(Element, usize),
    /// Values in the shape of the result.
    Base(&'a Buffer),
}

/// `out[o][i] = x[o][positions[i]]`, for `outer` values of `o`.
pub struct Gather<'a> {
    pub x: &'a Buffer,
    pub positions: &'a Positions,
    pub outer: usize,
    pub row_bytes: usize,
    /// For skipped positions.
    pub background: Background<'a>,
}

impl<'a> Gather<'a> {
    pub fn rows(x: &'a Buffer, positions: &'a Positions, row_bytes: usize) -> Self {
        Self { x, positions, outer: 1, row_bytes, background: Background::Fill(Element::default(), 1) }
    }
}

/// `activation(row + bias)`, applied in float32 to every row of a result, those of empty groups too.
#[derive(Clone, Copy, Default)]
pub struct Epilogue<'a> {
    /// One value for each column.
    pub bias: Option<&'a Buffer>,
    pub activation: Option<Activation>,
}

impl Epilogue<'_> {
    /// Whether it leaves the result as it is.
    pub fn is_empty(&self) -> bool {
        self.bias.is_none() && self.activation.is_none()
    }
}

/// Asks for the true sum, product or mean of integers or bool, where they would otherwise wrap in their own dtype.
///
/// Neither a message nor a partial total wraps. A float result is rounded, and an integer mean is rounded down. If an
/// integer result does not fit, the job fails with [`Exact::overflow`], which a GPU reports later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Exact {
    /// int32, uint32, int64, float32 or float64. The job's fill has this dtype too.
    pub result: DType,
    /// The dtype that the error advises.
    pub wider: DType,
}

impl Exact {
    pub fn overflow(self) -> Error {
        error!(Arithmetic, "a total does not fit in {}; pass dtype: \"{}\"", self.result, self.wider)
    }
}

/// `out[o][g] = reduce over the elements e of group g of x[o][sources[e]] combine edge[e]`, in rows of `width`.
#[derive(Clone, Copy)]
pub struct Grouped<'a> {
    pub dtype: DType,
    /// Never replace, which is a gather.
    pub reducer: Reducer,
    /// With it there is no base and no epilogue.
    pub exact: Option<Exact>,
    pub groups: &'a Groups,
    pub outer: usize,
    pub width: usize,
    pub x: &'a Buffer,
    /// Without it, element `e` reads row `e`. With it or `edge`, `outer` is 1.
    pub sources: Option<&'a Sources>,
    pub edge: Option<Edge<'a>>,
    /// For empty groups.
    pub background: Background<'a>,
    /// Whether a base is also each group's first element.
    pub include_self: bool,
    /// Whether to give the winning elements of a min or max. There is no base then.
    pub winners: bool,
    /// Empty unless the dtype is float32, `outer` is 1, there are no winners and the reduction is not a statistic.
    pub epilogue: Epilogue<'a>,
}

impl<'a> Grouped<'a> {
    /// Reduces the rows of `x`, with 0 for an empty group.
    pub fn rows(x: &'a Buffer, dtype: DType, reducer: Reducer, groups: &'a Groups, width: usize) -> Self {
        let background = Background::Fill(Element::default(), dtype.size());
        Self {
            dtype,
            reducer,
            exact: None,
            groups,
            outer: 1,
            width,
            x,
            sources: None,
            edge: None,
            background,
            include_self: false,
            winners: false,
            epilogue: Epilogue::default(),
        }
    }

    /// The dtype of the result.
    pub fn result(&self) -> DType {
        self.exact.map_or(self.dtype, |exact| exact.result)
    }

    /// Elements in the result.
    pub fn count(&self) -> usize {
        self.outer * self.groups.count() * self.width
    }

    /// Rows of `x` for each value of the outer index.
    pub fn rows_in(&self) -> usize {
        self.sources.map_or(self.groups.elements(), |sources| sources.rows().limit())
    }
}

/// The second operand of each message. Each of its `width` values serves an equal run of the message's columns.
#[derive(Clone, Copy)]
pub struct Edge<'a> {
    pub values: &'a Column,
    pub width: usize,
    pub combine: Binary,
}

#[derive(Clone)]
pub struct Reduced {
    pub values: Buffer,
    /// int32 element numbers, with -1 for an empty group.
    pub winners: Option<Buffer>,
}

/// Softmax of `x[o][e]` among the elements of each group. float32 or float64.
/// A skipped element gives 0. If there may be one, `outer` is 1 and `log` is false.
pub struct Softmax<'a> {
    pub dtype: DType,
    pub groups: &'a Groups,
    pub outer: usize,
    pub width: usize,
    pub x: &'a Buffer,
    pub log: bool,
}

/// Graph attention in float32. For each head, edge `e` from `u` to `v` has the score
/// `leakyRelu(source_scores[u] + target_scores[v] + edge_scores[e])`, added in that order, with at least one term.
/// A sum of -Infinity stays so, whatever the slope.
/// `out[v]` is the sum of `x[u]` weighted by the softmax of the scores of `v`'s edges, or 0 if it has none.
pub struct Attention<'a> {
    /// The edges, by destination.
    pub groups: &'a Groups,
    pub sources: &'a Sources,
    /// [numSrc, heads, channels]
    pub x: &'a Buffer,
    pub heads: usize,
    pub channels: usize,
    /// [numSrc, heads]
    pub source_scores: Option<&'a Buffer>,
    /// [numDst, heads]
    pub target_scores: Option<&'a Buffer>,
    /// [edges, heads], in the caller's order of edges.
    pub edge_scores: Option<&'a Buffer>,
    /// 1 for no leakyRelu.
    pub negative_slope: f32,
    pub epilogue: Epilogue<'a>,
}

/// Rows of `values`: those that `at` names, or without it all of them in order.
#[derive(Clone, Copy)]
pub struct Picked<'a> {
    pub values: &'a Buffer,
    pub at: Option<&'a Positions>,
}

/// `out[e] = a[e] op b[e]` for `edges` rows of `width`. float32 or float64.
/// An edge that `b` skips gives 0, and `a` skips no other.
pub struct PerEdge<'a> {
    pub dtype: DType,
    pub op: EdgeOp,
    pub edges: usize,
    pub width: usize,
    pub a: Picked<'a>,
    pub b: Picked<'a>,
    /// The graph whose sources and destinations pick the rows, if they do. A back end may use its sort.
    pub graph: Option<(&'a Sources, &'a Groups)>,
}

#[derive(Clone, Copy)]
pub enum EdgeOp {
    /// A function of two values.
    Binary(Formula),
    /// Each of a row's `width` results is the dot product of this many columns.
    Dot(usize),
}
