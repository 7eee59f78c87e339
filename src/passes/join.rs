//! Joins steps that one of the back ends' own kernels does together.

use crate::dtype::DType::Float32;
use crate::ir::{Function, Operand, Primitive, Program, Step};
use crate::pointwise::Binary;
use crate::reduce::Reduce;

/// Makes a bias and an activation part of the product or reduction before them, if nothing else reads its result.
pub fn epilogues(program: &mut Program) {
    let reads = program.reads();
    let mut maker: Vec<Option<usize>> = vec![None; program.types.len()];
    let mut steps: Vec<Option<Step>> = Vec::new();
    for mut step in std::mem::take(&mut program.steps) {
        if let (Primitive::Formula { function, dtype: Float32 }, Some(&Operand::Array(value, shape))) =
            (&step.primitive, step.operands.first())
            && let (1, Some(at)) = (reads[value], maker[value])
            && let Some(before) = steps[at].as_mut().filter(|before| takes_epilogue(program, before))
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

fn takes_epilogue(program: &Program, step: &Step) -> bool {
    let kind = program.types[step.results[0]];
    match &step.primitive {
        Primitive::Product { .. } | Primitive::Attend { .. } => true,
        Primitive::Reduce(how) | Primitive::Aggregate { reducing: how, .. } => {
            let is_plain =
                matches!(how.reduce, Reduce::Sum | Reduce::Mean | Reduce::Min | Reduce::Max) && how.exact.is_none();
            let has_rows = matches!(step.operands[1], Operand::Index(_))
                && kind.shape[..kind.shape.len() - 2].iter().all(|&outer| outer == 1);
            is_plain && has_rows && !how.winners && !matches!(step.operands[2], Operand::Array(..))
        }
        _ => false,
    }
}
