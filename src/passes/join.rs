//! Joins steps that one of the back ends' own kernels does together.

use super::domains::NARROW;
use super::rewrite::{Rewriter, view};
use super::rows::is_plain;
use crate::dtype::DType::Float32;
use crate::ir::{Function, Operand, Pairing, Primitive, Program, Reducing, Step};
use crate::number::Element;
use crate::pointwise::Binary;
use crate::reduce::Reduce;

/// The array and the index of a gather of `[edges, width]` float32, whose skipped rows are zeros.
fn gathered(to: &Rewriter, x: &Operand, [edges, width]: [usize; 2]) -> Option<[Operand; 2]> {
    let step = to.maker(x).filter(|step| step.primitive == Primitive::Gather { fill: Element::default() })?;
    let kind = to.program.types[step.results[0]];
    (kind.shape[..] == [1, edges, width] && kind.dtype == Float32).then(|| [step.operands[0], step.operands[1]])
}

/// The step that makes `x`, if it multiplies two operands.
fn multiplication(to: &Rewriter, x: &Operand) -> Option<Step> {
    to.maker(x).filter(|step| step.primitive == Primitive::Formula { function: Binary::Mul.into(), dtype: Float32 })
}

/// A gather, perhaps times a weight for each edge or head, and then a reduction by another index, are an `aggregate`.
pub fn aggregate(to: &mut Rewriter, step: &Step) -> Option<Operand> {
    let (&Primitive::Reduce(reducing), &[x, dst @ Operand::Index(_), Operand::Absent, _]) =
        (&step.primitive, &step.operands[..])
    else {
        return None;
    };
    let [1, edges, width] = to.kind(&x).shape.dims() else { return None };
    let (rows, edge) = match multiplication(to, &x) {
        None => (x, Operand::Absent),
        Some(step) => {
            let shape = to.program.types[step.results[0]].shape;
            // The weights have the leading axes of the product, and then only ones.
            let is_weight = |edge: &Operand| {
                let own = to.kind(edge).shape;
                let kept = own.iter().rposition(|&size| size > 1).map_or(0, |axis| axis + 1);
                let fits =
                    own.len() == shape.len() && own[..kept] == shape[..kept] && own.count().is_multiple_of(edges);
                fits && edge.value().is_some() && own.count() < shape.count() && own.count() <= edges * 2 * NARROW
            };
            let at = step.operands.iter().position(is_weight)?;
            (
                step.operands[1 - at],
                view(step.operands[at], &[edges, to.kind(&step.operands[at]).shape.count() / edges]),
            )
        }
    };
    let [source, src] = gathered(to, &rows, [edges, width])?;
    let skips = to.kind(&src).skips;
    let is_graph = to.kind(&src).is_keys && to.kind(&dst).is_keys;
    (is_plain(&reducing) && is_graph && edges > 1 && (skips.is_none() || skips == to.kind(&dst).skips)).then_some(())?;
    for part in [x, rows] {
        to.credit(&to.maker(&part)?);
    }
    let operands = [view(source, &[to.kind(&src).groups?, width]), dst, src, edge, Operand::Absent];
    Some(to.add(Primitive::Aggregate { reducing, combine: Binary::Mul }, &operands))
}

/// The sums along a product of two gathered rows are the dot products of `edgeApply`.
pub fn dots(to: &mut Rewriter, step: &Step) -> Option<Operand> {
    let is_sum =
        step.primitive == Primitive::Reduce(Reducing::from(Reduce::Sum)) && step.operands[1..] == [Operand::Absent; 3];
    let [lines, depth, 1] = is_sum.then(|| to.kind(&step.operands[0]).shape.dims())? else { return None };
    let product = multiplication(to, &step.operands[0])?;
    let edges = to.kind(to.maker(&product.operands[0])?.operands.get(1)?).shape.count();
    (edges > 0 && lines.is_multiple_of(edges) && depth > NARROW).then_some(())?;
    let [a, b] = [0, 1].map(|at| gathered(to, &product.operands[at], [edges, lines / edges * depth]));
    let ([a, src], [b, dst]) = (a?, b?);
    (to.kind(&src).skips == to.kind(&dst).skips && to.kind(&src).is_keys && to.kind(&dst).is_keys).then_some(())?;
    to.credit(&product);
    to.credit(&to.maker(&product.operands[0])?);
    let [a, b] = [a, b].map(|x| view(x, &[to.kind(&x).shape[1], lines / edges, depth]));
    Some(to.add(Primitive::Pair(Pairing::Dot), &[a, b, dst, src]))
}

/// Makes a bias and an activation part of the product or reduction before them, if nothing else reads its result.
pub fn epilogues(program: &mut Program) {
    let reads = program.reads();
    let mut maker: Vec<Option<usize>> = vec![None; program.types.len()];
    let mut steps: Vec<Option<Step>> = Vec::new();
    for mut step in std::mem::take(&mut program.steps) {
        if let (Primitive::Formula { function, dtype: Float32 }, Some(&Operand::Array(value, shape))) =
            (&step.primitive, step.operands.first())
            && let (1, Some(at)) = (reads[value], maker[value])
            && let Some(before) = steps[at].as_mut().filter(|before| takes_epilogue(program, before, &maker))
        {
            let (kind, bias) = (program.types[value], before.operands.len() - 1);
            let width = if let Primitive::Attend { .. } = before.primitive {
                kind.shape.stride(0)
            } else {
                kind.shape[kind.shape.len() - 1]
            };
            let activation = before.primitive.activation_mut().expect("it takes an epilogue");
            let is_joined = match (*function, step.operands.get(1)) {
                _ if activation.is_some() => false,
                (Function::Activation(function), _) => activation.replace(function).is_none(),
                (Function::Binary(Binary::Add), Some(row @ Operand::Array(_, own))) => {
                    let dims = &own[own.iter().take_while(|&&size| size == 1).count()..];
                    let is_row =
                        own.count() == width && shape.ends_with(dims) && before.operands[bias] == Operand::Absent;
                    is_row && std::mem::replace(&mut before.operands[bias], *row) == Operand::Absent
                }
                _ => false,
            };
            if is_joined {
                // The joined step takes the later place, by which the bias exists.
                let mut joined = steps[at].take().expect("it has just been read");
                joined.ops.append(&mut step.ops);
                program.types[step.results[0]] = kind;
                step = Step { results: step.results, ..joined };
            }
        }
        maker[step.results[0]] = Some(steps.len());
        steps.push(Some(step));
    }
    program.steps = steps.into_iter().flatten().collect();
}

fn takes_epilogue(program: &Program, step: &Step, makers: &[Option<usize>]) -> bool {
    let kind = program.types[step.results[0]];
    match &step.primitive {
        Primitive::Product { .. } | Primitive::Attend { .. } => true,
        Primitive::Reduce(how) | Primitive::Aggregate { reducing: how, .. } => {
            let is_plain =
                matches!(how.reduce, Reduce::Sum | Reduce::Mean | Reduce::Min | Reduce::Max) && how.exact.is_none();
            let has_rows = matches!(step.operands[1], Operand::Index(_))
                && kind.shape[..kind.shape.len() - 2].iter().all(|&outer| outer == 1);
            // A region may end in it, to spare the array of these rows.
            let members = &step.operands[if let Primitive::Reduce(_) = step.primitive { 0 } else { 3 }];
            let is_wide = program
                .kind(members)
                .shape
                .last()
                .is_some_and(|&width| width > NARROW && Some(&width) == kind.shape.last());
            let may_fuse = is_wide && members.value().is_some_and(|value| makers[value].is_some());
            is_plain && has_rows && !may_fuse && !how.winners && !matches!(step.operands[2], Operand::Array(..))
        }
        _ => false,
    }
}
