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

        Primitive::Slice { start, step: 1, count } => {
            let zeros = |length| sheet.zeros(&[shape[0], length, shape[2]]);
            sheet.apply(Primitive::Concat, &[zeros(start), g, zeros(shape[1] - start - count)])
        }
        Primitive::Slice { start, step, count } => {
            let (past_start, step) = (sheet.positions(shape[1]) - start as f64, step as f64);
            let whole_steps = past_start.floor_div(step);
            let taken = (whole_steps * step).eq(past_start).choose(whole_steps, -1.0);
            g.spread(taken.then(|taken| taken.as_skipping_index(count)), 0.0)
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
