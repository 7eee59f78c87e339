//! Drops the work that nothing uses, and the arrays that only repeat a number.

use super::rewrite::Rewriter;
use crate::ir::{Operand, Primitive, Program, Reducing, Step};
use crate::kernel::Sequence;
use crate::number::Element;

/// An array of one repeated value becomes a number in a formula, and stays such an array when it is broadcast.
pub fn constants(to: &mut Rewriter, step: &Step) -> Option<Operand> {
    let repeated = |operand: &Operand| match to.maker(operand)?.primitive {
        Primitive::Generate { sequence: Sequence::Repeated(words), .. } => Some(words),
        _ => None,
    };
    let result = to.program.types[step.results[0]];
    match step.primitive {
        Primitive::Broadcast(shape) => {
            let sequence = Sequence::Repeated(repeated(&step.operands[0])?);
            Some(to.add(Primitive::Generate { sequence, shape, dtype: result.dtype }, &[]))
        }
        Primitive::Formula { dtype, .. } if dtype.size() == 4 => {
            let (at, words) = step.operands.iter().take(2).enumerate().find_map(|(at, x)| Some((at, repeated(x)?)))?;
            let mut operands = step.operands.clone();
            operands[at] = Operand::Number(Element::of_bits(words[0].into()));
            let keeps_shape = operands.iter().any(|x| x.value().is_some() && to.kind(x).shape == result.shape);
            keeps_shape.then(|| to.add(step.primitive.clone(), &operands))
        }
        _ => None,
    }
}

/// Drops each step that no output depends on, and the winners of a reduction if only its values are used.
pub fn prune(program: &mut Program) {
    let mut is_used = vec![false; program.types.len()];
    program.outputs.iter().for_each(|&output| is_used[output] = true);
    for step in program.steps.iter_mut().rev() {
        if let Primitive::Reduce(Reducing { winners, .. })
        | Primitive::Aggregate { reducing: Reducing { winners, .. }, .. } = &mut step.primitive
            && *winners
            && !is_used[step.results[1]]
        {
            *winners = false;
            step.results.pop();
        }
        if step.results.iter().any(|&result| is_used[result]) {
            step.values().for_each(|value| is_used[value] = true);
        }
    }
    program.steps.retain(|step| step.results.iter().any(|&result| is_used[result]));
}
