//! A list of primitives, each of which reads the program's inputs and the results of earlier ones.

use super::{Primitive, Type};
use crate::number::Element;
use crate::shape::Shape;

/// Names an array or an index of a program, by its place in [`Program::types`].
pub type Value = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// A value, read in a shape of as many elements.
    Array(Value, Shape),
    Index(Value),
    Number(Element),
    Absent,
}

impl Operand {
    pub fn value(&self) -> Option<Value> {
        match *self {
            Self::Array(value, _) | Self::Index(value) => Some(value),
            Self::Number(_) | Self::Absent => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Step {
    pub primitive: Primitive,
    pub operands: Vec<Operand>,
    pub results: Vec<Value>,
    /// The caller's ops that it does the work of.
    pub ops: Vec<&'static str>,
}

impl Step {
    /// The values that it reads.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.operands.iter().filter_map(Operand::value)
    }
}

/// A value that no step makes is an input.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub types: Vec<Type>,
    pub steps: Vec<Step>,
    /// The values that outlive the program.
    pub outputs: Vec<Value>,
}

impl Program {
    pub fn new_value(&mut self, of: Type) -> Value {
        self.types.push(of);
        self.types.len() - 1
    }

    /// For each value, how many operands and outputs it is.
    pub fn reads(&self) -> Vec<usize> {
        let mut reads = vec![0; self.types.len()];
        self.steps
            .iter()
            .flat_map(Step::values)
            .chain(self.outputs.iter().copied())
            .for_each(|value| reads[value] += 1);
        reads
    }
}
