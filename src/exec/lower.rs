//! Turns recorded calls, which point at tensors, into a program, which numbers its values.

use super::Arg;
use super::apply::Call;
use super::tensor::Storage;
use crate::ir::{Operand, Program, Step, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::{Rc, Weak};

#[derive(Default)]
pub(super) struct Lowered {
    pub program: Program,
    /// By value: each input.
    pub inputs: Vec<Option<Arg>>,
    /// In order, each value that is waiting to be computed, with its storage.
    pub waiting: Vec<(Value, Weak<Storage>)>,
    /// The storage of each of the program's outputs.
    pub outputs: Vec<Rc<Storage>>,
    /// The value of each storage and index, by address.
    values: FxHashMap<usize, Value>,
    /// The program's number for each set of skipped elements.
    skips: FxHashMap<usize, usize>,
}

impl Lowered {
    /// A program whose outputs are those of `wanted` that are waiting.
    pub fn for_these(wanted: Vec<Rc<Storage>>) -> Self {
        let (mut calls, mut seen, mut stack) = (Vec::new(), FxHashSet::default(), wanted.clone());
        while let Some(storage) = stack.pop() {
            if let Some(call) = storage.source.borrow().as_ref().filter(|call| seen.insert(call.id)) {
                stack.extend(call.args.iter().filter_map(Arg::array).map(|tensor| tensor.storage.clone()));
                calls.push(call.clone());
            }
        }
        calls.sort_unstable_by_key(|call| call.id);
        let mut lowered = Self::of(&calls);
        // A further result that was left out now would take a second run of its whole primitive.
        let further = calls.iter().flat_map(|call| &call.results[1..]).filter_map(|(_, storage)| storage.upgrade());
        wanted.into_iter().chain(further).for_each(|storage| lowered.give(&storage));
        lowered
    }

    /// A program whose outputs are the results of `calls` that none of them reads.
    pub fn for_last_of(calls: Vec<Rc<Call>>) -> Self {
        let args = calls.iter().flat_map(|call| &call.args).filter_map(Arg::array);
        let read = FxHashSet::from_iter(args.map(|tensor| Rc::as_ptr(&tensor.storage).addr()));
        let results = calls.iter().flat_map(|call| &call.results).map(|(_, storage)| storage);
        Self::for_these(
            results.filter(|storage| !read.contains(&storage.as_ptr().addr())).filter_map(Weak::upgrade).collect(),
        )
    }

    /// A program whose outputs are the results that something other than `calls` holds.
    pub fn for_all_held(calls: Vec<Rc<Call>>) -> Self {
        let mut lowered = Self::of(&calls);
        let reads = lowered.program.reads();
        let held = lowered.waiting.iter().filter(|(value, storage)| storage.strong_count() > reads[*value]);
        (lowered.program.outputs, lowered.outputs) =
            held.filter_map(|(value, storage)| Some((*value, storage.upgrade()?))).unzip();
        lowered
    }

    fn of(calls: &[Rc<Call>]) -> Self {
        let mut lowered = Self::default();
        for call in calls {
            let operands = call.args.iter().map(|arg| lowered.operand(arg)).collect();
            let mut results = Vec::new();
            for (kind, storage) in &call.results {
                let value = lowered.program.new_value(*kind);
                lowered.inputs.push(None);
                if storage.upgrade().is_some_and(|storage| storage.values.get().is_none()) {
                    lowered.values.insert(storage.as_ptr().addr(), value);
                    lowered.waiting.push((value, storage.clone()));
                }
                results.push(value);
            }
            lowered.program.steps.push(Step {
                primitive: call.primitive.clone(),
                operands,
                results,
                ops: vec![call.op],
            });
        }
        lowered
    }

    fn operand(&mut self, arg: &Arg) -> Operand {
        let mut value_at = |address| {
            *self.values.entry(address).or_insert_with(|| {
                self.inputs.push(Some(arg.clone()));
                // They are numbered in order of use, so that a program does not change with its graph.
                let kind = arg.kind();
                let skips = kind.skips.map(|id| self.skips.get(&id).copied().unwrap_or(self.skips.len()));
                self.skips.extend(kind.skips.zip(skips));
                self.program.new_value(Type { skips, ..kind })
            })
        };
        match arg {
            Arg::Array(tensor) => Operand::Array(value_at(Rc::as_ptr(&tensor.storage).addr()), tensor.shape),
            Arg::Index(index) => Operand::Index(value_at(Rc::as_ptr(&index.grouping).addr())),
            Arg::Number(number) => Operand::Number(*number),
            Arg::Absent => Operand::Absent,
        }
    }

    /// Makes an output of a storage, if it is waiting.
    fn give(&mut self, storage: &Rc<Storage>) {
        if let (None, Some(&value)) = (storage.values.get(), self.values.get(&Rc::as_ptr(storage).addr())) {
            self.program.outputs.push(value);
            self.outputs.push(storage.clone());
        }
    }
}
