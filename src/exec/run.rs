//! Plans a recorded program and runs it. Each array is freed after its last use.

use super::lower::Lowered;
use super::tensor::Storage;
use super::{Arg, Engine};
use crate::error::Result;
use crate::ir::{Operand, Program, Step, Value};
use crate::kernel::Column;
use crate::number::Element;
use std::rc::Rc;

/// By value: each array and index that exists and is still needed, or the failure that took its place.
type Table = Vec<Option<Result<Arg>>>;

impl Engine {
    /// A step that fails spoils only what depends on it. The first such failure is returned.
    pub(super) fn run(&self, Lowered { mut program, inputs, waiting, outputs, .. }: Lowered) -> Result<()> {
        let numbers = program.take_numbers();
        let program = self.0.plans.of(program);
        let mut owners: Vec<_> = program.outputs.iter().copied().zip(outputs).collect();
        owners.iter().for_each(|(_, storage)| drop(storage.source.take()));

        // A value that the plan makes anyway, and that is still held, is kept. From last to first, since a value that
        // lets go of its call may have been the only holder of earlier ones.
        let mut is_made = vec![false; program.types.len()];
        program.steps.iter().flat_map(|step| &step.results).for_each(|&value| is_made[value] = true);
        for (value, storage) in waiting.iter().rev().filter(|(value, _)| is_made[*value]) {
            owners
                .extend(storage.upgrade().filter(|storage| storage.source.take().is_some()).map(|kept| (*value, kept)));
        }

        let mut table: Table = inputs.into_iter().map(|input| input.map(Ok)).collect();
        table.resize(program.types.len(), None);
        let outcome = self.run_steps(&program, &numbers, &owners, &mut table);
        for (value, storage) in owners {
            let result = table[value].clone().expect("an output");
            storage.values.get_or_init(|| Ok(Column::new(result?.array().expect("an array").buffer()?.clone())));
        }
        self.backend().begin(self.0.op.get());
        outcome
    }

    fn run_steps(
        &self,
        program: &Program,
        numbers: &[Element],
        owners: &[(Value, Rc<Storage>)],
        table: &mut Table,
    ) -> Result<()> {
        let mut reads = vec![0usize; table.len()];
        let kept = owners.iter().map(|(value, _)| *value);
        program.steps.iter().flat_map(Step::values).chain(kept).for_each(|value| reads[value] += 1);
        table.iter_mut().zip(&reads).filter(|(_, reads)| **reads == 0).for_each(|(unread, _)| *unread = None);

        let mut first_failure = Ok(());
        for step in &program.steps {
            let results = self.run_step(program, numbers, step, table);
            for (at, &value) in step.results.iter().enumerate().filter(|(_, value)| reads[**value] > 0) {
                table[value] = Some(results.as_ref().map(|results| results[at].clone()).map_err(Clone::clone));
            }
            first_failure = first_failure.and(results.map(drop));
            for value in step.values() {
                reads[value] -= 1;
                if reads[value] == 0 {
                    table[value] = None;
                }
            }
        }
        first_failure
    }

    fn run_step(&self, program: &Program, numbers: &[Element], step: &Step, table: &Table) -> Result<Vec<Arg>> {
        let held = |value: Value| table[value].clone().expect("a value that is still needed");
        let mut args = Vec::with_capacity(step.operands.len());
        for operand in &step.operands {
            args.push(match *operand {
                Operand::Array(value, shape) => {
                    let tensor = held(value)?.into_array().expect("an array");
                    // An input's own failure names its op already.
                    tensor.buffer()?;
                    tensor.with_shape(shape).into()
                }
                Operand::Index(value) => held(value)?,
                Operand::Number(number) => Arg::Number(number),
                Operand::Parameter(place) => Arg::Number(numbers[place]),
                Operand::Absent => Arg::Absent,
            });
        }
        let (op, types) = (step.ops[0], Vec::from_iter(step.results.iter().map(|&value| program.types[value])));
        self.backend().begin(op);
        let results = self.launch(&step.primitive, &args, &types, &step.ops).map_err(|error| error.within(op))?;
        Ok(results.into_iter().map(Arg::Array).collect())
    }
}
