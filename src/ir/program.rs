//! A list of primitives, each of which reads the program's inputs and the results of earlier ones.

use super::{Primitive, Type};
use crate::number::Element;
use crate::shape::Shape;
use rustc_hash::FxHashMap;

/// Names an array or an index of a program, by its place in [`Program::types`].
pub type Value = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// A value, read in a shape of as many elements.
    Array(Value, Shape),
    Index(Value),
    Number(Element),
    /// A number that is given when the program runs, by its place in a list.
    Parameter(usize),
    Absent,
}

impl Operand {
    pub fn value(&self) -> Option<Value> {
        match *self {
            Self::Array(value, _) | Self::Index(value) => Some(value),
            Self::Number(_) | Self::Parameter(_) | Self::Absent => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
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
#[derive(Clone, Debug, Default, PartialEq)]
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

    /// The type of an operand, in the shape that it is read in.
    pub fn kind(&self, operand: &Operand) -> Type {
        match *operand {
            Operand::Array(value, shape) => Type { shape, ..self.types[value] },
            Operand::Index(value) => self.types[value],
            Operand::Number(_) | Operand::Parameter(_) | Operand::Absent => Type::NOTHING,
        }
    }

    /// For each value, the place of the step that makes it.
    pub fn makers(&self) -> Vec<Option<usize>> {
        let mut makers = vec![None; self.types.len()];
        for (at, step) in self.steps.iter().enumerate() {
            step.results.iter().for_each(|&value| makers[value] = Some(at));
        }
        makers
    }

    /// Turns its numbers into parameters, and gives the list of them. Equal numbers become one parameter.
    pub fn take_numbers(&mut self) -> Vec<Element> {
        let (mut numbers, mut places) = (Vec::new(), FxHashMap::<usize, usize>::default());
        for operand in self.steps.iter_mut().flat_map(|step| &mut step.operands) {
            if let Operand::Number(number) = *operand {
                let key = bytemuck::pod_read_unaligned::<u32>(&number.0[..4]) as usize;
                let place = places.get(&key).copied().filter(|&place| numbers[place] == number).unwrap_or_else(|| {
                    places.insert(key, numbers.len());
                    numbers.push(number);
                    numbers.len() - 1
                });
                *operand = Operand::Parameter(place);
            }
        }
        numbers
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
