//! Spells out the primitives that go over a group more than once, if their rows are wide and are themselves computed.
//! Each pass over the edges can then work those rows out again, and they need never be stored.

use super::domains::NARROW;
use super::rewrite::Rewriter;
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
    let is_wide = outer == 1 && width > 2 * NARROW && dtype == Float32 && to.edges.are(rows);
    (is_wide && index != Operand::Absent && to.maker(&x).is_some()).then_some([x, index])
}

/// The largest of each group, and each member's exponential below it. A group of only minus infinity has zeros.
fn below_largest(to: &mut Rewriter, x: Operand, index: Operand) -> [Operand; 2] {
    let largest = to.reduce(Reduce::Max, x, index);
    let largest = to.formula(Binary::Maximum, &[largest, number(f32::MIN.into())]);
    let shift = to.gather(largest, index);
    let gaps = to.formula(Binary::Sub, &[x, shift]);
    [largest, to.formula(Unary::Exp, &[gaps])]
}

pub fn softmax(to: &mut Rewriter, step: &Step) -> Option<Operand> {
    let Primitive::Softmax { log: false } = step.primitive else { return None };
    let [x, index] = wide_rows(to, step)?;
    let [_, parts] = below_largest(to, x, index);
    let sums = to.reduce(Reduce::Sum, parts, index);
    let sums = to.gather(sums, index);
    Some(to.formula(Helper::DivOrZero, &[parts, sums]))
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
    let [mut x, index] = wide_rows(to, step)?;
    // Far from zero, the rounding of a mean is large beside the spread. The second round takes it out.
    for _ in 0..2 {
        let mean = to.reduce(Reduce::Mean, x, index);
        let mean = to.gather(mean, index);
        x = to.formula(Binary::Sub, &[x, mean]);
    }
    let (squares, sizes) = (to.formula(Binary::Mul, &[x, x]), to.sizes(index));
    let (sums, freedom) =
        (to.reduce(Reduce::Sum, squares, index), to.formula(Binary::Sub, &[sizes, number(correction.0)]));
    let freedom = to.formula(Binary::Maximum, &[freedom, number(0.0)]);
    let mut spread = to.formula(Helper::DivOrZero, &[sums, freedom]);
    if reduce == Reduce::Std {
        spread = to.formula(Unary::Sqrt, &[spread]);
    }
    let is_empty = to.formula(Binary::Eq, &[sizes, number(0.0)]);
    Some(to.formula(Function::Choice, &[Operand::Number(fill), spread, is_empty]))
}
