//! Drops the work that nothing uses, and shares what would be done twice.

use crate::ir::{Operand, Primitive, Program, Reducing, Step, Value};
use rustc_hash::FxHashMap;

/// Has each reader of a step that repeats an earlier one read the earlier one's results.
pub fn share(program: &mut Program) {
    let mut first = Vec::from_iter(0..program.types.len());
    let mut seen = FxHashMap::<(&Primitive, &[Operand]), &[Value]>::default();
    for Step { primitive, operands, results, .. } in &mut program.steps {
        for operand in operands.iter_mut() {
            if let Operand::Array(value, _) = operand {
                *value = first[*value];
            }
        }
        let earlier = *seen.entry((primitive, operands)).or_insert(results);
        results.iter().zip(earlier).for_each(|(&own, &earlier)| first[own] = earlier);
    }
    program.outputs.iter_mut().for_each(|output| *output = first[*output]);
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
