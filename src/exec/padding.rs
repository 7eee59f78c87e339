//! Which rows of a value are padding.
//!
//! A graph's padding edges, and the neighbours that `nearest` did not find, each keep a row in per-edge arrays. A value
//! that is computed row by row from such an array knows those rows too. Gradients and batch statistics ask for them.

use super::tensor::Storage;
use super::{Arg, Tensor};
use crate::dtype::DType::Int32;
use crate::error::Result;
use crate::ir::Primitive;
use crate::number::Element;
use crate::pointwise::Binary;
use crate::shape::{Shape, product};
use std::rc::Rc;

/// It sees a value as `[outer, rows, the rest]`, whatever the value's shape.
#[derive(Clone)]
pub(crate) struct Padding {
    /// 1 until a transpose or a broadcast puts other axes before the rows.
    outer: usize,
    pub rows: usize,
    /// An int32 for each row, which is `mark` in a row of padding.
    marks: Rc<Storage>,
    mark: i32,
    /// False for one neighbour of each point, where a row stands as much for the point, which is real.
    pub is_per_edge: bool,
}

impl Padding {
    /// `None` if there are no rows.
    pub fn new(marks: &Tensor, mark: i32, is_per_edge: bool) -> Option<Rc<Self>> {
        let rows = marks.shape.count();
        (rows > 0).then(|| Rc::new(Self { outer: 1, rows, marks: marks.storage.clone(), mark, is_per_edge }))
    }

    /// bool `[rows, 1]`: true in each row that is not padding.
    pub fn real_rows(&self) -> Result<Tensor> {
        let marks = Tensor::of(self.marks.clone(), Shape::new(&[self.rows, 1])?, Int32);
        self.marks.engine.formula(Binary::Ne, Int32, &[marks.into(), Element::of(self.mark.into(), Int32).into()])
    }

    /// Whether the rows are those of axis 0, in a value of this shape.
    pub fn leads(&self, shape: &Shape) -> bool {
        self.outer == 1 && shape.first() == Some(&self.rows)
    }

    /// How this sees `count` elements, if they divide so.
    pub fn dims(&self, count: usize) -> Option<[usize; 3]> {
        let runs = self.outer * self.rows;
        count.is_multiple_of(runs).then(|| [self.outer, self.rows, count / runs])
    }

    /// The same rows in a value of shape `to`, where `place` says which of its axes each axis of `from` becomes.
    /// It is `None` unless the rows lie within axes that keep their lengths and stay side by side.
    pub fn moved(
        self: &Rc<Self>,
        from: &[usize],
        to: &[usize],
        place: &dyn Fn(usize) -> Option<usize>,
    ) -> Option<Rc<Self>> {
        if self.outer * self.rows == 1 {
            return Some(self.clone());
        }
        let outer = (0..from.len()).find_map(|first| {
            let (start, before) = (place(first)?, product(&from[..first]));
            let stays =
                |step: &usize| place(first + step) == Some(start + step) && from[first + step] == to[start + step];
            let length = product(&from[first..][..(0..from.len() - first).take_while(stays).count()]);
            let within = self.outer.is_multiple_of(before).then(|| self.outer / before)?;
            length.is_multiple_of(within * self.rows).then(|| product(&to[..start]) * within)
        })?;
        (outer > 0)
            .then(|| if outer == self.outer { self.clone() } else { Rc::new(Self { outer, ..(**self).clone() }) })
    }

    /// The padding of a primitive's first result, which has `shape`.
    pub(super) fn of_result(primitive: &Primitive, args: &[Arg], shape: &Shape) -> Option<Rc<Self>> {
        (0..args.len()).find_map(|at| passed_on(primitive, args, at, shape))
    }
}

/// Whether operand number `at` has padding, and each of its rows goes into the same row of the result alone.
pub(crate) fn keeps_rows(primitive: &Primitive, args: &[Arg], at: usize, result: &Shape) -> bool {
    passed_on(primitive, args, at, result).is_some()
}

/// The padding that the result gets from operand number `at`.
fn passed_on(primitive: &Primitive, args: &[Arg], at: usize, result: &Shape) -> Option<Rc<Padding>> {
    let (padding, own) = (args[at].padding()?, args[at].kind().shape);
    let from_the_end = |axis: usize| (axis + result.len()).checked_sub(own.len());
    let moved = |place: &dyn Fn(usize) -> Option<usize>| padding.moved(&own, result, place);
    match (primitive, &args[at]) {
        (Primitive::Gather { .. } | Primitive::Softmax { .. }, Arg::Index(_)) => moved(&|_| Some(1)),
        (Primitive::Pair(_), Arg::Index(_)) => moved(&Some),
        (_, Arg::Index(_)) => None,

        (Primitive::Formula { .. } | Primitive::Broadcast(_), _) => moved(&from_the_end),
        (Primitive::Cast(_) | Primitive::Guard(_), _) if at == 0 => moved(&Some),
        (Primitive::Transpose { axes }, _) => moved(&|axis| axes.iter().position(|&taken| taken == axis)),
        (Primitive::Product { turned, .. }, _) if at < 2 => {
            let free = own.len() - 2 + (at ^ usize::from(turned[at]));
            moved(&|axis| match axis {
                _ if axis == free => Some(result.len() - 2 + at),
                _ => from_the_end(axis).filter(|_| axis < own.len() - 2),
            })
        }
        // These work along axis 1, and treat each place along the others by itself.
        (Primitive::Concat, _) => moved(&|axis| (axis != 1).then_some(axis)),
        (
            Primitive::Slice { .. }
            | Primitive::Gather { .. }
            | Primitive::Pick { .. }
            | Primitive::Place { .. }
            | Primitive::Reduce(_)
            | Primitive::Softmax { .. }
            | Primitive::LayerNorm { .. }
            | Primitive::Scan { .. }
            | Primitive::First { .. },
            _,
        ) if at == 0 => moved(&|axis| (axis != 1).then_some(axis)),
        _ => None,
    }
}
