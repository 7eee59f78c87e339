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

/// It sees a value as `rows` equal runs of elements, whatever the value's shape.
pub(crate) struct Padding {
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
        (rows > 0).then(|| Rc::new(Self { rows, marks: marks.storage.clone(), mark, is_per_edge }))
    }

    /// bool `[rows, 1]`: true in each row that is not padding.
    pub fn real_rows(&self) -> Result<Tensor> {
        let marks = Tensor::of(self.marks.clone(), Shape::new(&[self.rows, 1])?, Int32);
        self.marks.engine.formula(Binary::Ne, Int32, &[marks.into(), Element::of(self.mark.into(), Int32).into()])
    }

    /// The padding of a primitive's first result, which has `shape`.
    pub(super) fn of_result(primitive: &Primitive, args: &[Arg], shape: &Shape) -> Option<Rc<Self>> {
        let passed_on =
            |(at, arg): (usize, &Arg)| arg.padding().filter(|_| keeps_rows(primitive, args, at, shape)).cloned();
        args.iter().enumerate().find_map(passed_on)
    }
}

/// Whether operand number `at` has padding, and each of its rows goes into the same row of the result alone.
pub(crate) fn keeps_rows(primitive: &Primitive, args: &[Arg], at: usize, result: &Shape) -> bool {
    let Some(padding) = args[at].padding() else { return false };
    let own = args[at].kind().shape;
    // The number of runs that the operand and the result both fall into, such that each run depends only on its like.
    let runs = match (primitive, &args[at]) {
        (Primitive::Gather { .. } | Primitive::Softmax { .. }, Arg::Index(_)) if result[0] == 1 => own[0],
        (Primitive::Pair(_), Arg::Index(_)) => own[0],
        (_, Arg::Index(_)) => return false,

        (Primitive::Formula { .. } | Primitive::Broadcast(_), _) => runs_before_broadcast(&own, result),
        (Primitive::Cast(_) | Primitive::Guard(_), _) if at == 0 => own.count(),
        (Primitive::Transpose { axes }, _) => {
            product(&own[..axes.iter().enumerate().take_while(|(place, axis)| place == *axis).count()])
        }
        (Primitive::Product { turned, .. }, _) if at < 2 => {
            let keeps_lines = at == 0 && !turned[0];
            let free = if keeps_lines { 1 } else { 2 };
            runs_before_broadcast(&own[..own.len() - free], &result[..result.len() - free])
        }
        (Primitive::Concat, _) => own[0],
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
        ) if at == 0 => own[0],
        _ => return false,
    };
    runs.is_multiple_of(padding.rows)
}

/// The product of the leading axes along which `own` is not repeated on its way to `shape`.
fn runs_before_broadcast(own: &[usize], shape: &[usize]) -> usize {
    let size_at = |axis: usize| (axis + own.len()).checked_sub(shape.len()).map_or(1, |axis| own[axis]);
    (0..shape.len()).take_while(|&axis| size_at(axis) == shape[axis]).map(size_at).product()
}
