//! Gradients of the primitives that work along a graph's edges. None makes an array with a row of features for each
//! edge, unless an operand or the result is one.

use super::groups::{sizes, softmax};
use super::pointwise::partial;
use super::step::Step;
use crate::exec::term::Term;
use crate::ir::{Pairing, Primitive};
use crate::pointwise::Binary;
use crate::reduce::Reduce;

/// For each of `to`'s nodes, the sum over its edges of `x[from] combine edge`. `x` and `edge` are matrices.
fn send<'a>(x: Term<'a>, [from, to]: [Term<'a>; 2], combine: Binary, edge: Term<'a>) -> Term<'a> {
    let aggregate = Primitive::Aggregate { reducing: Reduce::Sum.into(), combine };
    x.sheet.apply(aggregate, &[x, to, from, edge, x.sheet.absent()])
}

/// For each edge, the dot products of `a[src]` and `b[dst]`, which are `[nodes, width, depth]`.
fn dots<'a>(a: Term<'a>, b: Term<'a>, [src, dst]: [Term<'a>; 2], depth: usize) -> Term<'a> {
    let pairing = if depth == 1 { Pairing::Each(Binary::Mul.into()) } else { Pairing::Dot };
    a.sheet.apply(Primitive::Pair(pairing), &[a, b, dst, src])
}

/// The gradient of the nodes' values, or of the edges'.
pub fn aggregate<'a>(step: &Step<'a>, reduce: Reduce, combine: Binary, of_edge: bool) -> Term<'a> {
    if reduce.has_winner() {
        return through_winners(step, combine, of_edge);
    }
    let ([x, dst, src, edge], [nodes, width]) = (step.given(), step.g.shape().dims());
    let g = if reduce == Reduce::Mean { step.g / sizes(dst, 0).max(1.0).view(&[nodes, 1]) } else { step.g };
    let scales = matches!(combine, Binary::Mul | Binary::Div);
    if !of_edge {
        return send(g, [dst, src], combine, if scales { edge } else { step.sheet.absent() });
    }
    let [edges, values] = edge.shape().dims();
    let depth = width.checked_div(values).unwrap_or(0);
    if !scales {
        let sums = g.view(&[nodes, values, depth]).sum_to(&[nodes, values, 1]).view(&[1, nodes, values]);
        return if combine == Binary::Sub { -sums } else { sums }.spread(dst, 0.0);
    }
    let pulls = dots(x.view(&[x.shape()[0], values, depth]), g.view(&[nodes, values, depth]), [src, dst], depth);
    if combine == Binary::Div { -(pulls.view(&[edges, values]) / edge / edge) } else { pulls }
}

/// The gradient of a minimum or a maximum goes to the winning edge and its source. -1 is no winner.
fn through_winners<'a>(step: &Step<'a>, combine: Binary, of_edge: bool) -> Term<'a> {
    let (sheet, [x, dst, src, edge], [nodes, width]) = (step.sheet, step.given(), step.g.shape().dims());
    let (flat, rows) = ([1, nodes * width, 1], [1, nodes, width]);
    let (winners, sources) = (step.results[1], x.shape()[0]);
    let senders = src.list().view(&[1, src.shape()[0], 1]).pick(winners.view(&flat), -1.0).view(&rows);
    if edge.is_absent() {
        return step.g.view(&rows).place(senders, sources);
    }
    let [edges, values] = edge.shape().dims();
    if values == width && width > 1 {
        // Edge by edge, so that a region can work the edges' rows out again.
        let ends = [x.view(&[1, sources, width]).spread(src, 0.0), edge.view(&[1, edges, width])];
        let message = sheet.formula(combine.into(), &ends.map(Into::into));
        let g = partial(combine.into(), &ends, of_edge.into(), step.g.view(&rows).spread(dst, 0.0), message);
        let g = winners.view(&rows).spread(dst, -1.0).eq(sheet.positions(edges)).choose(g, 0.0);
        return if of_edge { g } else { g.sum(src) };
    }
    // Where each winner's value lies among all the edges' values. It is negative where there is none.
    let by_value = winners.view(&[nodes, values, width.checked_div(values).unwrap_or(0)]);
    let places = (by_value * values as f64 + sheet.positions(values)).view(&flat);
    let sent = x.view(&[1, sources, width]).pick(senders, 0.0).view(&flat);
    let carried = edge.view(&[1, edge.shape().count(), 1]).pick(places, 1.0);
    let message = sheet.formula(combine.into(), &[sent.into(), carried.into()]);
    let g = partial(combine.into(), &[sent, carried], of_edge.into(), step.g.view(&flat), message);
    if of_edge { g.place(places, edge.shape().count()) } else { g.view(&rows).place(senders, sources) }
}

pub fn pair<'a>(step: &Step<'a>, pairing: Pairing, at: usize) -> Term<'a> {
    let ([a, b, dst, src], [edges, width]) = (step.given(), step.g.shape().dims());
    let (sides, ends, other) = ([a, b], [src, dst], 1 - at);
    let [rows, _, depth] = sides[other].shape().dims();
    let function = match pairing {
        Pairing::Each(function) if function != Binary::Mul.into() || src.is_absent() => function,
        _ => return send(sides[other].view(&[rows, width * depth]), [ends[other], ends[at]], Binary::Mul, step.g),
    };
    let at_edges = [0, 1].map(|side| sides[side].view(&[1, sides[side].shape()[0], width]).spread(ends[side], 0.0));
    let [g, y] = [step.g, step.results[0]].map(|values| values.view(&[1, edges, width]));
    let g = partial(function, &at_edges, at, g, y);
    if ends[at].is_absent() { g } else { g.sum(ends[at]) }
}

/// The forward pass keeps no weights, so they are worked out again: one value for each edge and head.
pub fn attend<'a>(step: &Step<'a>, slope: f64, at: usize) -> Term<'a> {
    let (&Step { sheet, g, .. }, [x, dst, src, source, target, edge]) = (step, step.given());
    let ([nodes, heads, channels], edges) = (g.shape().dims(), dst.shape()[0]);
    let per_edge = [1, edges, heads];
    let of_nodes = |scores: Term<'a>, rows| {
        if scores.is_absent() { sheet.zeros(&[rows, heads, 1]) } else { scores.view(&[rows, heads, 1]) }
    };
    let ends = [of_nodes(source, x.shape()[0]), of_nodes(target, nodes), dst, src];
    let sums = sheet.apply(Primitive::Pair(Pairing::Each(Binary::Add.into())), &ends).view(&per_edge);
    let sums = if edge.is_absent() { sums } else { sums + edge };
    let slopes = sums.gt(0.0).choose(1.0, slope);
    // A sum of minus infinity stays so, whatever the slope.
    let scores = if slope > 0.0 { sums * slopes } else { sums.eq(f64::NEG_INFINITY).choose(sums, sums * slopes) };
    let weights = sheet.apply(Primitive::Softmax { log: false }, &[scores, dst]);
    if at == 0 {
        return send(g.view(&[nodes, heads * channels]), [dst, src], Binary::Mul, weights.view(&[edges, heads]));
    }
    let of_sums = softmax(dots(x, g, [src, dst], channels).view(&per_edge), weights, dst, false) * slopes;
    match at {
        3 => of_sums.sum(src),
        4 => of_sums.sum(dst),
        _ => of_sums,
    }
}
