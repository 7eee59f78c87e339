//! Spells out the reductions that a region cannot do as they are, if their rows are wide and are themselves computed.
//! Each pass over the edges can then work those rows out again, and they need never be stored.

use super::domains::NARROW;
use super::rewrite::{Rewriter, view};
use crate::dtype::DType::Float32;
use crate::ir::{Function, Operand, Primitive, Reducing, Step};
use crate::number::Element;
use crate::pointwise::{Binary, Helper, Unary};
use crate::reduce::Reduce;

fn number(value: f64) -> Operand {
    Operand::Number(Element::of(value, Float32))
}

/// The step's rows and index, if it is worth spelling out. The scores of a few heads are not: they are small to store.
fn wide_rows(to: &Rewriter, step: &Step) -> Option<[Operand; 2]> {
    let (x, index) = (step.operands[0], step.operands[1]);
    let ([outer, rows, width], dtype) = (to.kind(&x).shape.dims(), to.kind(&x).dtype);
    let is_wide = if outer == 1 {
        to.edges.are(rows) && width > 2 * NARROW
    } else {
        index == Operand::Absent && to.edges.are(outer) && rows * width > 2 * NARROW
    };
    (is_wide && dtype == Float32 && to.maker(&x).is_some()).then_some([x, index])
}

/// How far each member is from the largest of its group, the exponential of that, and each group's sum of those.
/// A group of only minus infinity has a sum of 0.
fn below_largest(to: &mut Rewriter, x: Operand, index: Operand) -> [Operand; 3] {
    let largest = to.reduce(Reduce::Max, x, index);
    let shift = to.formula(Binary::Maximum, &[largest, number(f32::MIN.into())]);
    let shift = to.gather(shift, index);
    let gaps = to.formula(Binary::Sub, &[x, shift]);
    let parts = to.formula(Unary::Exp, &[gaps]);
    [gaps, parts, to.reduce(Reduce::Sum, parts, index)]
}

pub fn softmax(to: &mut Rewriter, step: &Step) -> Option<Operand> {
    let Primitive::Softmax { log } = step.primitive else { return None };
    let [x, index] = wide_rows(to, step).filter(|[_, index]| *index != Operand::Absent)?;
    let [gaps, parts, mut sums] = below_largest(to, x, index);
    if log {
        sums = to.formula(Binary::Maximum, &[sums, number(1.0)]);
        sums = to.formula(Unary::Log, &[sums]);
    }
    let sums = to.gather(sums, index);
    Some(if log { to.formula(Binary::Sub, &[gaps, sums]) } else { to.formula(Helper::DivOrZero, &[parts, sums]) })
}

/// A sum that starts from a base.
pub fn on_base(to: &mut Rewriter, step: &Step) -> Option<Operand> {
    let Primitive::Reduce(how @ Reducing { reduce: Reduce::Sum, include_self: true, .. }) = step.primitive else {
        return None;
    };
    let ([x, index], base) = (wide_rows(to, step)?, step.operands[2]);
    base.value()?;
    // Adding -0 changes nothing.
    let sums = to.reduce(Reducing { include_self: false, fill: Element::of(-0.0, Float32), ..how }, x, index);
    Some(to.formula(Binary::Add, &[view(base, &to.kind(&sums).shape), sums]))
}

/// A variance or a standard deviation.
pub fn spread(to: &mut Rewriter, step: &Step) -> Option<Operand> {
    let Primitive::Reduce(Reducing {
        reduce: reduce @ (Reduce::Var | Reduce::Std),
        correction,
        fill,
        ignore_nan: false,
        ..
    }) = step.primitive
    else {
        return None;
    };
    let [mut x, index] = wide_rows(to, step).filter(|_| step.operands[2] == Operand::Absent)?;
    // Far from zero, the rounding of a mean is large beside the spread. The second round takes it out.
    for _ in 0..2 {
        let mean = to.reduce(Reduce::Mean, x, index);
        let mean = if index == Operand::Absent { mean } else { to.gather(mean, index) };
        x = to.formula(Binary::Sub, &[x, mean]);
    }
    let squares = to.formula(Binary::Mul, &[x, x]);
    let (sums, sizes) = (to.reduce(Reduce::Sum, squares, index), (index != Operand::Absent).then(|| to.sizes(index)));
    let freedom = match sizes {
        Some(sizes) => {
            let freedom = to.formula(Binary::Sub, &[sizes, number(correction.0)]);
            to.formula(Binary::Maximum, &[freedom, number(0.0)])
        }
        None => number((to.kind(&x).shape[1] as f64 - correction.0).max(0.0)),
    };
    let mut spread = to.formula(Helper::DivOrZero, &[sums, freedom]);
    if reduce == Reduce::Std {
        spread = to.formula(Unary::Sqrt, &[spread]);
    }
    let Some(sizes) = sizes else { return Some(spread) };
    let is_empty = to.formula(Binary::Eq, &[sizes, number(0.0)]);
    Some(to.formula(Function::Choice, &[Operand::Number(fill), spread, is_empty]))
}
