//! The gradient of each primitive, written in primitives. So a gradient can itself be differentiated.

use super::step::Step;
use super::{dense, edges, groups, order, pointwise};
use crate::exec::term::Term;
use crate::ir::Primitive;

/// The gradient of float operand number `at`, in any shape of as many elements.
pub fn gradient<'a>(primitive: &Primitive, step: &Step<'a>, at: usize) -> Term<'a> {
    let (&Step { sheet, g, .. }, shape, y) = (step, step.operands[at].shape(), step.results[0]);
    match *primitive {
        Primitive::Formula { function, .. } => pointwise::partial(function, &step.operands, at, g, y).sum_to(&shape),
        Primitive::Cast(_) | Primitive::Guard(_) => g,

        Primitive::Slice { start, step, count } => {
            let [outer, length, inner] = shape.dims();
            // Zeros go after each slice that was taken, and then around them all.
            let spaced = between_zeros(g, [outer * count, 1, inner], [0, step - 1]).view(&[outer, count * step, inner]);
            let span = (count * step).min(length - start);
            let spaced = if span < count * step { spaced.slice(0, span) } else { spaced };
            between_zeros(spaced, [outer, span, inner], [start, length - start - span])
        }
        Primitive::Concat => g.slice(step.operands[..at].iter().map(|part| part.shape()[1]).sum(), shape[1]),
        Primitive::Transpose { ref axes } => {
            let mut back = axes.clone();
            (0..).zip(axes).for_each(|(place, &axis)| back[axis] = place);
            sheet.apply(Primitive::Transpose { axes: back }, &[g])
        }
        Primitive::Broadcast(_) => g.sum_to(&shape),

        Primitive::Gather { .. } => g.sum(step.operands[1]),
        Primitive::Pick { .. } => g.place(step.operands[1], shape[1]),
        Primitive::Place { .. } => g.pick(step.operands[1], 0.0),

        Primitive::Reduce(ref how) => groups::reduce(step, how, at == 2).broadcast(shape),
        Primitive::Softmax { log } => groups::softmax(g, y, step.operands[1], log),
        Primitive::Aggregate { ref reducing, combine } => edges::aggregate(step, reducing.reduce, combine, at == 3),
        Primitive::Pair(pairing) => edges::pair(step, pairing, at),
        Primitive::Attend { slope, .. } => edges::attend(step, slope.0, at),

        Primitive::Product { turned, .. } => dense::product(step, turned, at),
        Primitive::LayerNorm { eps } => dense::layer_norm(step, eps, at),

        Primitive::Scan { reduce, exclusive } => order::scan(step, reduce, exclusive),
        Primitive::First { .. } => {
            let row = [shape[0], y.shape().count().checked_div(shape[0]).unwrap_or(0), 1];
            g.view(&row).place(step.results[1].view(&row), shape[1])
        }
        Primitive::Quantile { q, ignore_nan, .. } => order::quantile(step, q.0, ignore_nan),
        Primitive::Nearest { .. } => order::nearest(step, at),

        Primitive::Vet(_) => unreachable!("its operands are detached"),
        Primitive::Fused(_) => unreachable!("it is never on the tape"),
        Primitive::Generate { .. }
        | Primitive::Members { .. }
        | Primitive::Tally
        | Primitive::Distinct
        | Primitive::Search { .. }
        | Primitive::Farthest { .. }
        | Primitive::Nonzero => {
            unreachable!("it takes no floats, or gives none")
        }
    }
}

/// `x`, which has these dimensions, with so many slices of zeros before and after it along the middle one.
fn between_zeros(x: Term, dims: [usize; 3], [before, after]: [usize; 2]) -> Term {
    // An empty part would keep the step out of a fused region.
    let zeros = |length| (length > 0).then(|| x.sheet.zeros(&[dims[0], length, dims[2]]));
    let parts = Vec::from_iter([zeros(before), Some(x.view(&dims)), zeros(after)].into_iter().flatten());
    if parts.len() == 1 { x } else { x.sheet.apply(Primitive::Concat, &parts) }
}
