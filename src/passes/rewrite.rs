//! Builds a program again, step by step, with rules that may put other steps in the place of one. A step that repeats an
//! earlier one is not added twice.

use super::domains::Edges;
use super::rows::MOST_OPERANDS;
use crate::dtype::DType::Float32;
use crate::ir::{Function, Operand, Primitive, Program, Reducing, Step, Type, Value};
use crate::shape::Shape;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// Gives what is to be read in place of the step's one result, or `None` to leave the step as it is.
pub type Rule = fn(&mut Rewriter, &Step) -> Option<Operand>;

pub struct Rewriter<'a> {
    /// Its steps are those that have been built so far.
    pub program: &'a mut Program,
    pub edges: Edges,
    rules: &'a [Rule],
    /// By value: the place of the step that makes it.
    makers: FxHashMap<Value, usize>,
    /// The place of each step, by its hash.
    known: FxHashMap<usize, usize>,
    /// The caller's ops that new steps do the work of.
    ops: Vec<&'static str>,
}

pub fn rewrite(program: &mut Program, rules: &[Rule]) {
    let (steps, mut stand_ins) = (std::mem::take(&mut program.steps), Vec::from_iter(0..program.types.len()));
    let (edges, (makers, known, ops)) = (Edges::of(program), Default::default());
    let mut rewriter = Rewriter { program, edges, rules, makers, known, ops };
    for mut step in steps {
        for operand in &mut step.operands {
            if let Operand::Array(value, _) = operand {
                *value = stand_ins[*value];
            }
        }
        let own = step.results.clone();
        rewriter.ops.clone_from(&step.ops);
        own.into_iter().zip(rewriter.put(step)).for_each(|(own, stand_in)| stand_ins[own] = stand_in);
    }
    program.outputs.iter_mut().for_each(|output| *output = stand_ins[*output]);
}

impl Rewriter<'_> {
    /// Gives the values that stand for the step's results.
    fn put(&mut self, step: Step) -> Vec<Value> {
        if step.results.len() == 1 && step.values().all(|value| self.program.types[value].shape.count() > 0) {
            for rule in self.rules {
                if let Some(Operand::Array(value, _)) = rule(self, &step) {
                    return vec![value];
                }
            }
        }
        let (steps, hash) = (&mut self.program.steps, FxBuildHasher.hash_one((&step.primitive, &step.operands)));
        let earlier = self.known.get(&(hash as usize)).map(|&at| &steps[at]);
        if let Some(same) = earlier.filter(|same| same.primitive == step.primitive && same.operands == step.operands) {
            return same.results.clone();
        }
        self.known.insert(hash as usize, steps.len());
        step.results.iter().for_each(|&value| _ = self.makers.insert(value, steps.len()));
        let results = step.results.clone();
        steps.push(step);
        results
    }

    /// The step whose first result an operand is.
    pub fn maker(&self, operand: &Operand) -> Option<Step> {
        let value = operand.value()?;
        let step = &self.program.steps[*self.makers.get(&value)?];
        (step.results[0] == value && step.operands.len() <= MOST_OPERANDS).then(|| step.clone())
    }

    /// The steps that follow also do the work of `step`.
    pub fn credit(&mut self, step: &Step) {
        self.ops.extend(Vec::from_iter(step.ops.iter().filter(|op| !self.ops.contains(op))));
    }

    pub fn kind(&self, operand: &Operand) -> Type {
        self.program.kind(operand)
    }

    /// Adds a step, to which the rules apply too. Its result is no larger than an array that the program has.
    pub fn add(&mut self, primitive: Primitive, operands: &[Operand]) -> Operand {
        let kinds = Vec::from_iter(operands.iter().map(|operand| self.kind(operand)));
        let kind = primitive.results(&kinds).expect("a size that fits")[0];
        let results = vec![self.program.new_value(kind)];
        let step = Step { primitive, operands: operands.into(), results, ops: self.ops.clone() };
        Operand::Array(self.put(step)[0], kind.shape)
    }

    /// Of float32.
    pub fn formula(&mut self, function: impl Into<Function>, operands: &[Operand]) -> Operand {
        self.add(Primitive::Formula { function: function.into(), dtype: Float32 }, operands)
    }

    /// `x` is `[1, elements, width]`.
    pub fn reduce(&mut self, how: impl Into<Reducing>, x: Operand, index: Operand) -> Operand {
        self.add(Primitive::Reduce(how.into()), &[x, index, Operand::Absent, Operand::Absent])
    }

    /// `x` is `[1, groups, width]`. A skipped element gets 0.
    pub fn gather(&mut self, x: Operand, index: Operand) -> Operand {
        self.add(Primitive::Gather { fill: Default::default() }, &[x, index])
    }

    pub fn product(&mut self, a: Operand, b: Operand, turned: [bool; 2]) -> Operand {
        self.add(Primitive::Product { turned, activation: None }, &[a, b, Operand::Absent])
    }

    /// float32 `[1, groups, 1]`: the size of each group.
    pub fn sizes(&mut self, index: Operand) -> Operand {
        let sizes = self.add(Primitive::Tally, &[index]);
        self.add(Primitive::Cast(Float32), &[view(sizes, &[1, self.kind(&sizes).shape[0], 1])])
    }
}

/// An array in another shape of as many elements.
pub fn view(operand: Operand, dims: &[usize]) -> Operand {
    Operand::Array(operand.value().expect("an array"), Shape::new(dims).expect("as many elements"))
}
