//! Gradients of scans, quantiles and distances. Most find which element each result is, and add its gradient there.

use super::step::Step;
use crate::dtype::DType::{Float32, Int32};
use crate::exec::term::Term;
use crate::ir::Primitive;
use crate::pointwise::Unary;
use crate::reduce::Reduce;

/// The middle axis from its end. It has `length` elements.
fn reversed(x: Term, length: usize) -> Term {
    let from_end = -x.sheet.positions(length) + (length as f64 - 1.0);
    x.spread(from_end.then(|from_end| from_end.as_skipping_index(length)), 0.0)
}

pub fn scan<'a>(step: &Step<'a>, reduce: Reduce, exclusive: bool) -> Term<'a> {
    let (&Step { sheet, g, .. }, [x, segments], y) = (step, step.given(), step.results[0]);
    let length = x.shape()[1];
    let running = |x, segments, reduce, exclusive| sheet.apply(Primitive::Scan { reduce, exclusive }, &[x, segments]);
    if reduce == Reduce::Sum {
        // An element is in each later sum, so its gradient is the same scan from the other end.
        let from_end = segments.index().map_or(segments, |index| {
            let offsets = (-segments.list() + length as f64).view(&[1, index.count() + 1, 1]);
            reversed(offsets, index.count() + 1).then(|offsets| offsets.as_offsets(length))
        });
        return reversed(running(reversed(g, length), from_end, reduce, exclusive), length);
    }
    // Each result is the latest element that began a segment or changed the result.
    let positions = sheet.positions(length);
    let before = y.spread((positions - 1.0).then(|before| before.as_skipping_index(length)), 0.0);
    let is_new = y.ne(before).and(!before.is_nan()).or(running(positions, segments, Reduce::Min, false).eq(positions));
    g.place(running(is_new.choose(positions, 0.0), sheet.absent(), Reduce::Max, false), length)
}

/// A quantile lies between two members of its group, which share its gradient. A NaN that wins gets it all.
pub fn quantile<'a>(step: &Step<'a>, q: f64, ignore_nan: bool) -> Term<'a> {
    let (sheet, [x, index], groups) = (step.sheet, step.given(), step.g.shape()[0]);
    let (elements, members) =
        (x.shape()[0], |which| sheet.apply_for(which, Primitive::Members { descending: false }, &[index, x]));
    let (order, offsets) = (members(0).view(&[1, elements, 1]), members(1).view(&[1, groups + 1, 1]));
    let start = offsets.slice(0, groups);
    let all = offsets.slice(1, groups) - start;
    // NaNs sort after the numbers.
    let numbers = all - x.is_nan().cast(Int32).view(&[1, elements, 1]).sum(index);
    let count = if ignore_nan { numbers } else { all };
    let rank = count.eq(numbers).choose((numbers - 1.0).cast(Float32) * q, numbers.cast(Float32));
    let (g, lower) = (step.g.view(&[1, groups, 1]), rank.map(Unary::Floor));
    let to_member = |g: Term<'a>, rank: Term<'a>| {
        let place = count.gt(0.0).choose(start + rank.min(count - 1.0), -1.0);
        g.place(order.pick(place, -1.0), elements)
    };
    let upper_share = g * (rank - lower);
    to_member(g - upper_share, lower.cast(Int32)) + to_member(upper_share, lower.cast(Int32) + 1.0)
}

/// A distance grows along the line between its two points. It has no gradient where it is 0, or is padding.
pub fn nearest<'a>(step: &Step<'a>, at: usize) -> Term<'a> {
    let (&Step { sheet, g, .. }, [points, _, queries]) = (step, step.given());
    let ([count, width], [asking, k]) = (points.shape().dims(), g.shape().dims());
    let neighbors = step.results[0].then(|neighbors| neighbors.as_skipping_index(count));
    let [g, distance] = [g, step.results[1]].map(|values| values.view(&[asking, k, 1]));
    let has_slope = distance.gt(0.0).and(distance.is_finite());

    let from = if queries.is_absent() { points } else { queries }.view(&[asking, 1, width]);
    let line = points.view(&[1, count, width]).spread(neighbors, 0.0).view(&[asking, k, width]) - from;
    let pulls = has_slope.choose(line, 0.0) * (has_slope.choose(g, 0.0) / has_slope.choose(distance, 1.0));
    let of_points = || pulls.view(&[1, asking * k, width]).sum(neighbors).view(&[count, 1, width]);
    let of_queries = || -pulls.sum(sheet.absent());
    match at {
        0 if queries.is_absent() => of_points() + of_queries(),
        0 => of_points(),
        _ => of_queries(),
    }
}
