//! Einstein's notation for sums of products.
//!
//! Each axis has a *label*: a letter, or one of the axes that `...` stands for. The operands are multiplied two at a
//! time, first the pair whose product is smallest, and a label is summed away as soon as nothing else has it.

use super::args::{Input, Operand};
use super::dense::check_float32;
use super::moves::operands_of;
use crate::dtype::DType::Float32;
use crate::error::Result;
use crate::exec::term::Term;
use crate::exec::{Engine, Tensor};
use crate::ir::Primitive;
use crate::shape::{MAX_RANK, Shape};
use crate::{ensure, error};

/// The axes of `...` are the labels below `MAX_RANK`, lined up at their ends. The letters follow, in the order of ASCII.
type Label = usize;
/// A bit for each label.
type Labels = u64;
const LETTERS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const MOST_OPERANDS: usize = 64;

impl Engine {
    /// NumPy's `einsum`, for float32.
    ///
    /// ```
    /// let engine = strew::Engine::cpu();
    /// let x = engine.tensor(&[1f32, 2., 3., 4.], &[2, 2])?;
    /// assert_eq!(pollster::block_on(engine.einsum("ij,ij->i", [&x, &x])?.read::<f32>())?, [5., 25.]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn einsum<'a>(&self, equation: &str, xs: impl IntoIterator<Item: Into<Input<'a>>>) -> Result<Tensor> {
        self.op("einsum", || einsum(self, equation, &operands_of(self, &mut xs.into_iter().map(Into::into))?))
    }
}

fn einsum(engine: &Engine, text: &str, xs: &[Operand]) -> Result<Tensor> {
    check_float32(&xs[0])?;
    ensure!(xs.len() <= MOST_OPERANDS, TooLarge, "xs has {} arrays; the most is 64", xs.len());
    let equation = Equation::new(text, xs)?;
    let shape = equation.shape_of(&equation.output)?;
    engine.check_size(&shape, Float32)?;

    engine.compose(&|sheet| {
        let mut factors = Vec::new();
        for (x, labels) in xs.iter().zip(&equation.inputs) {
            // An axis of length 1 is the same for every place of its label, so it can go.
            let axes = labels.iter().zip(x.shape.iter()).filter(|(_, length)| **length != 1).map(|(&label, _)| label);
            factors
                .push(equation.diagonals(Factor { values: sheet.put(x.load(engine)?.into()), axes: axes.collect() })?);
        }
        while factors.len() > 1 {
            let (mut least, mut best) = (usize::MAX, [0, 1]);
            for second in 1..factors.len() {
                for first in 0..second {
                    let both = set_of(&factors[first].axes) | set_of(&factors[second].axes);
                    let size = equation.size_of(both & equation.needed(&factors, [first, second]));
                    if size < least {
                        (least, best) = (size, [first, second]);
                    }
                }
            }
            let (needed, second) = (equation.needed(&factors, best), factors.remove(best[1]));
            factors[best[0]] = equation.multiply(&factors[best[0]], &second, needed)?;
        }
        let last = equation.sum(&factors[0], set_of(&equation.output))?;
        Ok(equation.arrange(&last, &equation.output)?.view(&shape))
    })
}

struct Equation {
    inputs: Vec<Vec<Label>>,
    output: Vec<Label>,
    lengths: [usize; Labels::BITS as usize],
}

/// Values in any shape, which lie as an array with these axes would.
struct Factor<'a> {
    values: Term<'a>,
    axes: Vec<Label>,
}

fn set_of(labels: &[Label]) -> Labels {
    labels.iter().fold(0, |set, label| set | 1 << label)
}

/// Those of `labels` that are in `set`.
#[inline(never)]
fn among(labels: &[Label], set: Labels) -> Vec<Label> {
    labels.iter().copied().filter(|label| set >> label & 1 == 1).collect()
}

/// The labels of one part of an equation. `dots` gives the number of axes in `...`, from the number of letters.
fn labels_of(mut part: &[u8], dots: &dyn Fn(usize) -> usize) -> Result<Vec<Label>> {
    let (mut labels, mut dots_at) = (Vec::new(), None);
    loop {
        part = match part {
            [] => break,
            [b' ', rest @ ..] => rest,
            [b'.', b'.', b'.', rest @ ..] if dots_at.replace(labels.len()).is_none() => rest,
            [letter, rest @ ..] => {
                let place = LETTERS.iter().position(|known| known == letter);
                let refusal = || error!(BadArgument, "each part of equation must be letters, and at most one \"...\"");
                labels.push(MAX_RANK + place.ok_or_else(refusal)?);
                rest
            }
        };
    }
    if let Some(at) = dots_at {
        (1..=dots(labels.len())).for_each(|from_end| labels.insert(at, MAX_RANK - from_end));
    }
    Ok(labels)
}

impl Equation {
    fn new(text: &str, xs: &[Operand]) -> Result<Self> {
        let text = text.as_bytes();
        let arrow = text.windows(2).position(|pair| pair == b"->");
        let parts = text[..arrow.unwrap_or(text.len())].split(|&byte| byte == b',');
        let count = parts.clone().count();
        ensure!(count == xs.len(), BadArgument, "equation has {count} operands, but xs has {}", xs.len());

        let (mut inputs, mut lengths, mut seen, mut repeated) = (Vec::new(), [1; Labels::BITS as usize], 0, 0);
        for (part, x) in parts.zip(xs) {
            let labels = labels_of(part, &|letters| x.shape.len().saturating_sub(letters))?;
            if labels.len() != x.shape.len() {
                return Err(x.misshapen(format_args!("equation gives it {} axes", labels.len())));
            }
            for (axis, (&label, &length)) in labels.iter().zip(x.shape.iter()).enumerate() {
                // Operands broadcast, but the two sides of a diagonal do not.
                let own = labels[..axis].iter().position(|&other| other == label).map(|earlier| x.shape[earlier]);
                let known = own.unwrap_or(if length == 1 || lengths[label] == 1 { length } else { lengths[label] });
                if known != length {
                    return Err(
                        x.misshapen(format_args!("equation matches its axis {axis} with one of length {known}"))
                    );
                }
                if length != 1 {
                    lengths[label] = length;
                }
                (seen, repeated) = (seen | 1 << label, repeated | seen & 1 << label);
            }
            inputs.push(labels);
        }

        let dotted: Labels = seen & ((1 << MAX_RANK) - 1);
        let output = match arrow {
            Some(at) => labels_of(&text[at + 2..], &|_| dotted.count_ones() as usize)?,
            None => among(&Vec::from_iter(0..lengths.len()), dotted | seen & !repeated),
        };
        let is_sound = set_of(&output) & !seen == 0 && set_of(&output).count_ones() as usize == output.len();
        ensure!(is_sound, BadArgument, "the result in equation repeats a letter, or has one that no operand has");
        Ok(Self { inputs, output, lengths })
    }

    #[inline(never)]
    fn size_of(&self, set: Labels) -> usize {
        let lengths = self.lengths.iter().enumerate().filter(|(label, _)| set >> label & 1 == 1);
        lengths.fold(1, |size, (_, &length)| size.saturating_mul(length))
    }

    #[inline(never)]
    fn shape_of(&self, labels: &[Label]) -> Result<Shape> {
        Shape::new(&Vec::from_iter(labels.iter().map(|&label| self.lengths[label])))
    }

    /// The labels of the result, and of every factor but a pair.
    fn needed(&self, factors: &[Factor], pair: [usize; 2]) -> Labels {
        let others = factors.iter().enumerate().filter(|(at, _)| !pair.contains(at));
        others.fold(set_of(&self.output), |set, (_, factor)| set | set_of(&factor.axes))
    }

    /// The values, with their axes in the order of these labels.
    #[inline(never)]
    fn arrange<'a>(&self, x: &Factor<'a>, order: &[Label]) -> Result<Term<'a>> {
        let mut axes = Vec::new();
        for label in order {
            axes.extend((0..x.axes.len()).find(|axis| x.axes[*axis] == *label && !axes.contains(axis)));
        }
        Ok(x.values.sheet.apply(Primitive::Transpose { axes }, &[x.values.view(&self.shape_of(&x.axes)?)]))
    }

    /// Leaves one axis for each label.
    fn diagonals<'a>(&self, mut x: Factor<'a>) -> Result<Factor<'a>> {
        while let Some(at) = (0..x.axes.len()).find(|&at| x.axes[..at].contains(&x.axes[at])) {
            let (label, mut axes) = (x.axes[at], x.axes.clone());
            axes.remove(at);
            axes.remove(axes.iter().position(|&other| other == label).unwrap_or(0));
            let (outer, count) = (self.shape_of(&axes)?.count(), self.lengths[label]);
            let squares = self.arrange(&x, &[&axes, &[label; 2][..]].concat())?.view(&[outer, count * count, 1]);
            axes.push(label);
            x = Factor {
                values: squares.sheet.apply(Primitive::Slice { start: 0, step: count + 1, count }, &[squares]),
                axes,
            };
        }
        Ok(x)
    }

    /// Sums over each label that is not to be kept.
    fn sum<'a>(&self, x: &Factor<'a>, kept: Labels) -> Result<Factor<'a>> {
        let (axes, shape) = (among(&x.axes, kept), self.shape_of(&x.axes)?);
        let wanted = x.axes.iter().map(|&label| if kept >> label & 1 == 1 { self.lengths[label] } else { 1 });
        Ok(Factor { values: x.values.view(&shape).sum_to(&Vec::from_iter(wanted)), axes })
    }

    /// The product of two factors, summed over each label that is not `needed`.
    fn multiply<'a>(&self, a: &Factor<'a>, b: &Factor<'a>, needed: Labels) -> Result<Factor<'a>> {
        let shared = set_of(&a.axes) & set_of(&b.axes);
        let (a, b) = (self.sum(a, needed | shared)?, self.sum(b, needed | shared)?);
        let (batch, inner) = (among(&a.axes, shared & needed), among(&a.axes, shared & !needed));
        let (rows, columns) = (among(&a.axes, !shared), among(&b.axes, !shared));
        let axes = [&batch[..], &rows, &columns].concat();
        self.shape_of(&axes)?;
        let [pairs, depth, height, width] = [&batch, &inner, &rows, &columns].map(|axes| self.size_of(set_of(axes)));

        // A matrix is taken turned, if that is how it lies.
        let matrices = |x: &Factor<'a>, free: &[Label], length: usize, ends_inside: bool| {
            let (first, second) = if ends_inside { (free, &inner[..]) } else { (&inner[..], free) };
            let dims = if ends_inside { [pairs, length, depth] } else { [pairs, depth, length] };
            // The passes know a single product by its two dimensions.
            let dims = &dims[usize::from(pairs == 1 && depth > 1)..];
            Ok(self.arrange(x, &[&batch, first, second].concat())?.view(dims))
        };
        let sheet = a.values.sheet;
        // Many products that each have one row or one column would fill no tile. They are formulas, which fuse.
        if depth == 1 || pairs > 1 && height.min(width) == 1 {
            let left = matrices(&a, &rows, height, true)?;
            let values = match (height, width) {
                (_, 1) => (left * matrices(&b, &columns, 1, true)?).view(&[pairs * height, depth, 1]),
                _ => left.view(&[pairs, depth * height, 1]) * matrices(&b, &columns, width, false)?,
            };
            return Ok(Factor { values: if depth == 1 { values } else { values.sum(sheet.absent()) }, axes });
        }
        let ends_inside = [&a, &b].map(|x| x.axes.last().is_some_and(|last| inner.contains(last)));
        let operands = [
            matrices(&a, &rows, height, ends_inside[0])?,
            matrices(&b, &columns, width, ends_inside[1])?,
            sheet.absent(),
        ];
        let product = Primitive::Product { turned: [!ends_inside[0], ends_inside[1]], activation: None };
        Ok(Factor { values: sheet.apply(product, &operands), axes })
    }
}
