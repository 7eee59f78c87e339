//! The tape: while a gradient is being taken, a list of what has been applied, for `grad` to walk back along.

use super::apply::Call;
use super::{Arg, Engine, Tensor};
use crate::dtype::DType;
use crate::error::Result;
use crate::ir::Primitive;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub(crate) enum Entry {
    /// A primitive that takes floats and gives some, with its results.
    Call(Rc<Call>, Vec<Tensor>),
    /// `to` has the values of `from`, and passes its gradient on to it.
    Link {
        from: Tensor,
        to: Tensor,
    },
    Custom(Custom),
}

impl Entry {
    /// The float arrays that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = &Tensor> {
        let (args, tensors, last): (&[Arg], &[Tensor], _) = match self {
            Self::Call(call, _) => (&call.args, &[], None),
            Self::Link { from, .. } => (&[], &[], Some(from)),
            Self::Custom(custom) => (&[], &custom.inputs, Some(&custom.value)),
        };
        args.iter().filter_map(Arg::array).chain(tensors).chain(last).filter(|x| x.dtype.is_float())
    }

    /// Its one float result.
    pub fn result(&self) -> &Tensor {
        match self {
            Self::Call(_, results) => results.iter().find(|result| result.dtype.is_float()).expect("a float result"),
            Self::Link { to: result, .. } | Self::Custom(Custom { result, .. }) => result,
        }
    }
}

/// The result of a function with a rule of the caller's own.
pub(crate) struct Custom {
    /// Where the function's own work starts, on the tape.
    pub start: usize,
    /// What it was given: links to its caller's tensors.
    pub inputs: Vec<Tensor>,
    /// What the function computed, and the same values as its caller got them.
    pub value: Tensor,
    pub result: Tensor,
    pub rule: Rule,
}

/// From the gradient of a result to one for each input, of its shape.
pub(crate) type Rule = Box<dyn Fn(Tensor) -> Result<Vec<Tensor>>>;

/// A gradient that is taken inside another shares its tape, so the outer one sees the inner one's backward pass.
#[derive(Default)]
pub(crate) struct Tape {
    /// How many gradients are being taken.
    depth: Cell<usize>,
    /// How many more are in their backward pass.
    going_back: Cell<usize>,
    entries: RefCell<Vec<Rc<Entry>>>,
}

impl Tape {
    /// Gives the place at which this gradient's entries start.
    pub fn open(&self) -> usize {
        self.depth.update(|depth| depth + 1);
        self.len()
    }

    pub fn close(&self) {
        self.depth.update(|depth| depth - 1);
        if self.depth.get() == 0 {
            self.entries.take();
        }
    }

    pub(super) fn is_in_use(&self) -> bool {
        self.depth.get() + self.going_back.get() > 0
    }

    pub fn len(&self) -> usize {
        self.entries.borrow().len()
    }

    /// The entries from `start` on.
    pub fn since(&self, start: usize) -> Vec<Rc<Entry>> {
        self.entries.borrow()[start..].to_vec()
    }

    /// Does nothing unless a gradient is being taken.
    pub fn push(&self, entry: Entry) {
        if self.depth.get() > 0 {
            self.entries.borrow_mut().push(Rc::new(entry));
        }
    }

    /// Runs the backward pass of the innermost gradient, which only a gradient around it needs on the tape.
    pub fn backward<T>(&self, pass: impl FnOnce() -> T) -> T {
        self.close();
        self.going_back.update(|count| count + 1);
        let outcome = pass();
        self.going_back.update(|count| count - 1);
        self.open();
        outcome
    }
}

impl Tensor {
    /// The same values under a new id, whose gradient passes on to this tensor. So a function's input can be told from
    /// other uses of what it was given.
    pub(crate) fn linked(&self) -> Self {
        let to = self.detach();
        self.engine().tape().push(Entry::Link { from: self.clone(), to: to.clone() });
        to
    }
}

impl Engine {
    pub(crate) fn tape(&self) -> &Tape {
        &self.0.tape
    }

    pub(crate) fn is_taping(&self) -> bool {
        self.0.tape.depth.get() > 0
    }

    pub(super) fn tape_call(&self, call: &Rc<Call>, results: &[Tensor]) {
        let is_float = |tensor: &Tensor| tensor.dtype.is_float();
        if self.is_taping() && results.iter().any(is_float) && call.args.iter().filter_map(Arg::array).any(is_float) {
            self.0.tape.push(Entry::Call(call.clone(), results.to_vec()));
        }
    }
}

/// The gradient of a minimum or a maximum needs the winners, which its kernel can note on the way.
pub(super) fn ask_for_winners(primitive: &mut Primitive, args: &[Arg]) {
    let how = match primitive {
        Primitive::Reduce(how) if args[2].array().is_none() => how,
        Primitive::Aggregate { reducing, .. } => reducing,
        _ => return,
    };
    how.winners |= how.reduce.has_winner() && args[0].kind().dtype == DType::Float32;
}
