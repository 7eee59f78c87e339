//! Gradients of matrix products and of layer norm.

use super::step::Step;
use crate::exec::term::Term;
use crate::ir::{Primitive, Real};
use crate::pointwise::Unary;
use crate::reduce::Reduce;
use crate::shape::{Shape, product as count};

/// One factor of a product: matrices, and whether their last two axes are swapped first.
#[derive(Clone, Copy)]
struct Factor<'a> {
    matrices: Term<'a>,
    shape: Shape,
    is_turned: bool,
}

impl<'a> Factor<'a> {
    fn new(matrices: Term<'a>, is_turned: bool) -> Self {
        Self { matrices, shape: matrices.shape(), is_turned }
    }

    fn turned(self) -> Self {
        Self { is_turned: !self.is_turned, ..self }
    }

    /// Makes the `summed` axes of a batch of `rank` axes part of the depth, so that the product sums over them too.
    fn deepened(self, rank: usize, summed: &[usize], is_left: bool) -> Self {
        let (own, matrix) = self.shape.matrices();
        let dims = [&vec![1; rank - own.len()], own, &matrix].concat();
        let depth = rank + usize::from(is_left != self.is_turned);
        let kept = Vec::from_iter((0..rank).filter(|axis| !summed.contains(axis)));
        let axes = [&kept, summed, &[depth, 2 * rank + 1 - depth]].concat();
        let sizes = Vec::from_iter(axes.iter().map(|&axis| dims[axis]));
        let deep = [count(&sizes[kept.len()..=rank]), sizes[rank + 1]];
        let shape = Shape::join(&[&sizes[..kept.len()], &deep]).expect("as many elements");
        let moved = self.matrices.sheet.apply(Primitive::Transpose { axes }, &[self.matrices.view(&dims)]);
        Self { matrices: moved.view(&shape), shape, is_turned: is_left }
    }
}

pub fn product<'a>(step: &Step<'a>, turned: [bool; 2], at: usize) -> Term<'a> {
    let (g, mut other) = (Factor::new(step.g, false), Factor::new(step.operands[1 - at], turned[1 - at]));
    if let Some(padding) = step.g.padding() {
        // The lines that the other factor shares with `g` are about to be summed over, and padding may not be finite.
        let (batch, others) = (g.shape.len() - 2, other.shape.len() - 2);
        let place = |axis: usize| match axis {
            _ if axis == batch + 1 - at => Some(others + ((1 - at) ^ usize::from(other.is_turned))),
            _ => (axis + others).checked_sub(batch).filter(|_| axis < batch),
        };
        other.matrices = other.matrices.padded(padding.moved(&g.shape, &other.shape, &place));
    }
    let [mut left, mut right] = if at == 0 { [g, other.turned()] } else { [other.turned(), g] };
    if turned[at] {
        (left, right) = (right.turned(), left.turned());
    }
    // A matrix that served a whole batch gets the sum of their gradients, with no array of them all.
    let own = step.operands[at].shape();
    let (batch, own) = (g.shape.matrices().0, own.matrices().0);
    let is_shared = |axis: usize| (axis + own.len()).checked_sub(batch.len()).is_none_or(|axis| own[axis] == 1);
    let summed = Vec::from_iter((0..batch.len()).filter(|&axis| batch[axis] != 1 && is_shared(axis)));
    if !summed.is_empty() {
        (left, right) = (left.deepened(batch.len(), &summed, true), right.deepened(batch.len(), &summed, false));
    }
    let product = Primitive::Product { turned: [left.is_turned, right.is_turned], activation: None };
    step.sheet.apply(product, &[left.matrices, right.matrices, step.sheet.absent()])
}

pub fn layer_norm<'a>(step: &Step<'a>, eps: Real, at: usize) -> Term<'a> {
    let (&Step { sheet, g, .. }, [x, weight]) = (step, step.given());
    let ([rows, width], none) = (x.shape().dims(), sheet.absent());
    if at == 2 {
        return g.sum_to(&[width]);
    }
    let plain = sheet.apply(Primitive::LayerNorm { eps }, &[x, none, none]);
    if at == 1 {
        return (g * plain).sum_to(&[width]);
    }
    let mean = |values: Term<'a>| values.view(&[rows, width, 1]).fold(none, Reduce::Mean, 0.0).view(&[rows, 1]);
    let (g, rough) = (if weight.is_absent() { g } else { g * weight }, x - mean(x));
    // Far from zero, the first mean is off by enough to matter.
    let centred = rough - mean(rough);
    (g - mean(g) - plain * mean(g * plain)) * (mean(centred * centred) + eps.0).map(Unary::Rsqrt)
}
