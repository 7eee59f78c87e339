//! Moves work from the edges to the nodes, where those are fewer.
//!
//! A product is never spread over a difference, so `W(a − b)` keeps its digits far from the origin.

use super::domains::NARROW;
use super::rewrite::{Rewriter, view};
use super::rows::{Made, Sheet};
use crate::dtype::DType::{Float32, Int32};
use crate::ir::{Function, Operand, Primitive, Reducing, Step};
use crate::number::Element;
use crate::pointwise::{Binary, Unary};
use crate::reduce::Reduce;

/// An array that repeats the rows of a smaller one.
struct Gathered {
    step: Step,
    source: Operand,
    index: Operand,
    nodes: usize,
    edges: usize,
    /// What its skipped rows hold, if it may have any.
    fill: Option<Element>,
}

impl Gathered {
    fn of(to: &Rewriter, x: &Operand) -> Option<Self> {
        let step = to.maker(x)?;
        let (&Primitive::Gather { fill }, &[source, index]) = (&step.primitive, &step.operands[..]) else {
            return None;
        };
        let ([outer, nodes, _], kind) = (to.kind(&source).shape.dims(), to.kind(&index));
        let (edges, fill) = (kind.shape[0], kind.skips.map(|_| fill));
        (outer == 1 && edges > nodes).then_some(Self { step, source, index, nodes, edges, fill })
    }

    /// If a product with it is the gather of a product. A skipped row of zeros stays one.
    fn in_product(to: &Rewriter, x: &Operand, rows: usize) -> Option<Self> {
        Self::of(to, x).filter(|x| x.edges == rows && x.fill.is_none_or(|fill| fill == Element::default()))
    }
}

/// The two matrices of a product, and whether each is turned.
fn factors(to: &Rewriter, step: &Step) -> Option<([Operand; 2], [bool; 2])> {
    let (Primitive::Product { turned, .. }, &[a, b, _]) = (&step.primitive, &step.operands[..]) else { return None };
    [a, b].iter().all(|x| to.kind(x).shape.len() == 2).then_some(([a, b], *turned))
}

/// The parts of a matrix that was joined side by side, if one of them is gathered.
fn parts(to: &mut Rewriter, x: &Operand) -> Option<Vec<Operand>> {
    let (rows, step) = (to.kind(x).shape[0], to.maker(x).filter(|step| step.primitive == Primitive::Concat)?);
    let is_sideways = to.kind(&step.operands[0]).shape[0] == rows;
    (is_sideways && step.operands.iter().any(|part| Gathered::in_product(to, part, rows).is_some())).then_some(())?;
    to.credit(&step);
    Some(step.operands.iter().map(|part| view(*part, &[rows, to.kind(part).shape.stride(0)])).collect())
}

/// Some of the rows (axis 0) or columns (axis 1) of a matrix.
fn cut(to: &mut Rewriter, matrix: Operand, axis: usize, start: usize, count: usize) -> Operand {
    let mut dims: [usize; 2] = to.kind(&matrix).shape.dims();
    let around = if axis == 0 { [1, dims[0], dims[1]] } else { [dims[0], dims[1], 1] };
    dims[axis] = count;
    view(to.add(Primitive::Slice { start, step: 1, count }, &[view(matrix, &around)]), &dims)
}

/// Works on rows before they are gathered, and cuts the products that stand in the way of that.
pub fn to_nodes(to: &mut Rewriter, step: &Step) -> Option<Operand> {
    before_gather(to, step).or_else(|| product_of_parts(to, step)).or_else(|| part_of_product(to, step))
}

/// `f(x[i])` is `f(x)[i]`, for any `f` that works row by row.
fn before_gather(to: &mut Rewriter, step: &Step) -> Option<Operand> {
    if matches!(
        step.primitive,
        Primitive::Concat | Primitive::Broadcast(_) | Primitive::Gather { .. } | Primitive::Pair(_)
    ) {
        return None;
    }
    let first = step.operands.iter().find_map(|x| Gathered::of(to, x))?;
    let (mut sheet, is_product) = (Sheet::new(first.edges), matches!(step.primitive, Primitive::Product { .. }));
    let Made::Term(term) = sheet.translate(to.program, step)? else { return None };
    let width = sheet.region.terms[term].width;
    let widens = sheet.by_row.iter().all(|&value| to.program.types[value].shape.count() < first.edges * width);
    if widens && !is_product {
        return None;
    }
    let mut operands = step.operands.clone();
    for operand in operands.iter_mut().filter(|x| x.value().is_some_and(|value| sheet.by_row.contains(&value))) {
        let x = Gathered::in_product(to, operand, first.edges).filter(|x| x.index == first.index)?;
        let mut dims = to.kind(operand).shape.to_vec();
        let rows = dims.iter_mut().find(|size| **size > 1).filter(|rows| rows.is_multiple_of(x.edges))?;
        *rows = *rows / x.edges * x.nodes;
        (is_product || x.fill.is_none()).then_some(())?;
        *operand = view(x.source, &dims);
    }
    (operands != step.operands).then_some(())?;
    let at_nodes = to.add(step.primitive.clone(), &operands);
    to.credit(&first.step);
    Some(to.gather(view(at_nodes, &[1, first.nodes, width]), first.index))
}

/// `[a, b]·W` is `a·W₁ + b·W₂`.
fn product_of_parts(to: &mut Rewriter, step: &Step) -> Option<Operand> {
    let ([x, matrix], turned @ [false, is_turned]) = factors(to, step)? else { return None };
    let (mut start, mut sum) = (0, None);
    for part in parts(to, &x)? {
        let width = to.kind(&part).shape[1];
        let block = cut(to, matrix, is_turned.into(), start, width);
        let product = to.product(part, block, turned);
        (start, sum) = (start + width, Some(sum.map_or(product, |sum| to.formula(Binary::Add, &[sum, product]))));
    }
    sum
}

/// Some columns of `x·W` are `x` times those columns of `W`. The gradient of a concatenation needs it.
fn part_of_product(to: &mut Rewriter, step: &Step) -> Option<Operand> {
    let Primitive::Slice { start, step: 1, count: count @ 1.. } = step.primitive else { return None };
    let (product, [rows, _, inner]) = (to.maker(&step.operands[0])?, to.kind(&step.operands[0]).shape.dims());
    let ([x, matrix], turned @ [false, is_turned]) = factors(to, &product)? else { return None };
    (to.edges.are(rows) && to.kind(&x).shape[0] == rows).then_some(())?;
    to.credit(&product);
    let block = cut(to, matrix, (!is_turned).into(), start * inner, count * inner);
    Some(to.product(x, block, turned))
}

/// Sums the rows of the edges first, and multiplies at the nodes.
pub fn past_sums(to: &mut Rewriter, step: &Step) -> Option<Operand> {
    sum_of_products(to, step).or_else(|| product_over_edges(to, step))
}

/// Whether `x` is a product with a row for each edge, or within a few steps a sum that has one.
fn has_product(to: &Rewriter, x: &Operand, edges: usize, steps: usize) -> bool {
    let Some(step) = to.maker(x) else { return false };
    match step.primitive {
        Primitive::Formula { function: Function::Binary(Binary::Add) | Function::Unary(Unary::Neg), .. } => {
            let is_whole = |part: &Operand| to.kind(part).shape.count() == to.kind(x).shape.count();
            let has_one = |part: &Operand| is_whole(part) && has_product(to, part, edges, steps - 1);
            steps > 0 && step.operands.iter().all(|part| part.value().is_some()) && step.operands.iter().any(has_one)
        }
        _ => factors(to, &step).is_some_and(|([x, _], turned)| !turned[0] && to.kind(&x).shape[0] == edges),
    }
}

/// `sum(x·W)` is `sum(x)·W`, and so for a mean.
fn sum_of_products(to: &mut Rewriter, step: &Step) -> Option<Operand> {
    let (&Primitive::Reduce(how), &[x, index @ Operand::Index(_), Operand::Absent, _]) =
        (&step.primitive, &step.operands[..])
    else {
        return None;
    };
    let ([outer, edges, width], nodes) = (to.kind(&x).shape.dims(), to.kind(&index).groups?);
    let is_linear = [Reduce::Sum, Reduce::Mean].map(Reducing::from).contains(&how);
    (is_linear && outer == 1 && edges > nodes && nodes > 0 && width > NARROW && has_product(to, &x, edges, 4))
        .then_some(())?;
    let maker = to.maker(&x)?;
    to.credit(&maker);
    if let Some(([x, matrix], turned)) = factors(to, &maker) {
        let depth = to.kind(&x).shape[1];
        let sums = to.reduce(how, view(x, &[1, edges, depth]), index);
        return Some(to.product(view(sums, &[nodes, depth]), matrix, turned));
    }
    let (shape, mut sums) = (to.program.types[maker.results[0]].shape, Vec::new());
    for &part in &maker.operands {
        let is_whole = to.kind(&part).shape.count() == shape.count();
        let part = if is_whole { part } else { to.add(Primitive::Broadcast(shape), &[part]) };
        sums.push(to.reduce(how, view(part, &[1, edges, width]), index));
    }
    Some(to.add(maker.primitive, &sums))
}

/// `gᵀ·x[i]` is `sum(g)ᵀ·x`. It is the gradient of a matrix.
fn product_over_edges(to: &mut Rewriter, step: &Step) -> Option<Operand> {
    let (mut sides, turned @ [true, false]) = factors(to, step)? else { return None };
    let (edges, widths) = (to.kind(&sides[0]).shape[0], sides.map(|side| to.kind(&side).shape[1]));
    for (own, other) in [(1, 0), (0, 1)] {
        if let Some(parts) = parts(to, &sides[own]) {
            let mut blocks = Vec::new();
            for part in parts {
                sides[own] = part;
                let block = to.product(sides[0], sides[1], turned);
                let [rows, columns] = to.kind(&block).shape.dims();
                blocks.push(view(block, &if own == 0 { [1, rows, columns] } else { [rows, columns, 1] }));
            }
            return Some(to.add(Primitive::Concat, &blocks));
        }
        if let Some(x) = Gathered::in_product(to, &sides[own], edges) {
            to.credit(&x.step);
            let sums = to.reduce(Reduce::Sum, view(sides[other], &[1, edges, widths[other]]), x.index);
            // A row that nothing gathers may hold NaN, which even a sum of 0 would let through.
            let (sizes, zero) = (to.add(Primitive::Tally, &[x.index]), Operand::Number(Element::default()));
            let is_used = Primitive::Formula { function: Binary::Ne.into(), dtype: Int32 };
            let is_used = to.add(is_used, &[view(sizes, &[x.nodes, 1]), zero]);
            let used = Primitive::Formula { function: Function::Choice, dtype: Float32 };
            sides[own] = to.add(used, &[view(x.source, &[x.nodes, widths[own]]), zero, is_used]);
            sides[other] = view(sums, &[x.nodes, widths[other]]);
            return Some(to.product(sides[0], sides[1], turned));
        }
    }
    None
}
