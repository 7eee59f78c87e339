//! Reductions in which a NaN is no member of its group. The kernels of min and max see to that themselves.
//!
//! Each NaN gives way to a value that changes nothing, and the members that are left are counted.

use super::choices::Combine;
use crate::dtype::DType::{Float32, Int32};
use crate::error::Result;
use crate::exec::term::Term;
use crate::exec::{Arg, Graph, Tensor};
use crate::ir::Reducing;
use crate::number::Element;
use crate::reduce::Reduce;

/// As the primitive `Reduce`, with no bias. `index` and `base` may be absent.
pub fn reduce<'a>(how: &Reducing, x: Term<'a>, index: Term<'a>, base: Term<'a>) -> Term<'a> {
    let (sheet, dtype, neutral) = (x.sheet, x.dtype(), how.reduce.default_fill());
    let (length, wide) = (x.shape().get(1).copied().unwrap_or(0), dtype.widened());
    // Each value's stand-in, and 1 if it is a member. float32 counts are exact only so far.
    let counter = if length <= 1 << f32::MANTISSA_DIGITS { Float32 } else { Int32 };
    let parts = |values: Term<'a>| {
        let values = values.cast(wide);
        let is_member = values.eq(values);
        (is_member, is_member.choose(values, neutral), is_member.cast(counter))
    };
    let (is_member, values, ones) = parts(x);
    let mut count = ones.sum(index);
    let is_empty = count.eq(0.0);

    let result = match how.reduce {
        Reduce::Replace => {
            values.pick(is_member.choose(sheet.positions(length), -1.0).fold(index, Reduce::Max, -1.0), 0.0)
        }
        Reduce::Var | Reduce::Std => {
            // Far from zero, the rounding of a mean is large beside the spread. The second round takes it out.
            let count = count.cast(wide);
            let centred = |x: Term<'a>| is_member.choose(x - x.sum(index).over_or_zero(count).spread(index, 0.0), 0.0);
            let gaps = centred(centred(values));
            let variance = (gaps * gaps).sum(index).over_or_zero((count - how.correction.0).max(0.0));
            if how.reduce == Reduce::Std { variance.root() } else { variance }
        }
        reduce => {
            let mut total = values.fold(index, if reduce == Reduce::Mean { Reduce::Sum } else { reduce }, neutral);
            if how.include_self {
                let (_, first, one) = parts(base);
                (total, count) = (if reduce == Reduce::Prod { first * total } else { first + total }, count + one);
            }
            if reduce == Reduce::Mean { total.over_or_zero(count.cast(wide)) } else { total }
        }
    };
    let result = result.cast(dtype);
    match base.is_absent() {
        // Nothing uses the counts then, so they are never worked out.
        true if how.reduce.is_total() && how.fill == Element::of(neutral, dtype) => result,
        true => is_empty.choose(sheet.put(how.fill.into()), result),
        false => is_empty.choose(base, result),
    }
}

/// As the primitive `Aggregate`, for messages of `width` values. There are node values, edge values or both.
pub fn aggregate(
    how: &Reducing,
    graph: &Graph,
    [x, edge]: [Option<&Tensor>; 2],
    combine: Combine,
    bias: &Arg,
    width: usize,
) -> Result<Tensor> {
    let (edges, dtype) = (graph.num_edges(), x.or(edge).expect("an operand").dtype);
    graph.engine().compose(&|sheet| {
        let sent =
            x.map(|x| sheet.put(x.view(&[1, x.shape[0], width]).into()).spread(sheet.put(graph.src().into()), 0.0));
        let messages = match (sent, edge) {
            (Some(sent), Some(edge)) => {
                let (heads, wide) = (edge.shape.stride(0), dtype.widened());
                let sent = sent.view(&[edges, heads, width.checked_div(heads).unwrap_or(0)]).cast(wide);
                let edge = sheet.put(edge.view(&[edges, heads, 1]).into()).cast(wide);
                let message = |a: Term, b: Term| sheet.formula(combine.function().into(), &[a.into(), b.into()]);
                let mut messages = message(sent, edge);
                if graph.engine().is_taping() {
                    // A NaN on one side must not reach the gradient of the other.
                    let is_nan = messages.is_nan();
                    messages = is_nan.choose(f64::NAN, message(is_nan.choose(1.0, sent), is_nan.choose(1.0, edge)));
                }
                messages.cast(dtype)
            }
            _ => sent.unwrap_or_else(|| sheet.put(edge.into())),
        };
        let mut result = reduce(how, messages.view(&[1, edges, width]), sheet.put(graph.dst().into()), sheet.absent());
        if let Some(bias) = bias.array() {
            result = result + sheet.put(bias.view(&[width]).into());
        }
        Ok(how.activation.map_or(result, |activation| result.map(activation)))
    })
}
