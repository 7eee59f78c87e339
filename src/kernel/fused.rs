//! The description of the kernel that does several ops at once.
//!
//! A *region* is a small program that works on one row at a time. A row is an edge of a graph, or a row of a matrix. Each
//! *term* is a few values for the current row, and is never stored. Only the region's *results* are arrays.

use super::{Backend, Buffer, Function, Gather, Groups, Positions, Sequence, Sources};
use crate::dtype::DType;
use crate::error::Result;
use crate::number::Element;
use crate::reduce::Reduce;

/// Names a term, by its place in [`Region::terms`].
pub type TermId = usize;
/// Names an array, an index or a number, by its place in [`Fused::inputs`].
pub type InputId = usize;

/// No size in it is 0. Its dtypes are float32, int32 and bool.
#[derive(Clone, Default)]
pub struct Region {
    pub rows: usize,
    pub terms: Vec<RowTerm>,
    pub results: Vec<RowResult>,
}

#[derive(Clone)]
pub struct RowTerm {
    pub op: RowOp,
    /// The earlier terms that it is made of.
    pub of: Vec<TermId>,
    /// The number of values in a row.
    pub width: usize,
    pub dtype: DType,
}

#[derive(Clone)]
pub enum RowOp {
    /// This row of an array that has one for each.
    Own(InputId),
    /// The whole of an array, for every row alike.
    Shared(InputId),
    /// The row of `array` that `index` names, or `fill` if the index skips this row.
    Gather { array: InputId, index: InputId, fill: Element },
    /// A number in every column.
    Number(InputId),
    /// This row of the sequence, seen as `[rows, width]`.
    Sequence(Sequence),

    /// Of one to three terms of this width.
    Formula(Function),
    /// From bool or int32 to float32, or from bool or float32 to int32.
    Cast,
    /// A broadcast, slice or transpose within the row: the columns that a walk from `start` visits. Each axis of the walk
    /// is a size and a stride, outermost first.
    Columns { start: usize, axes: Vec<[usize; 2]> },
    /// Each term's row is `outer` equal runs. The result has the first run of each, then the second of each, and so on.
    Concat { outer: usize },
    /// The float32 sum, min or max along the middle axis of the row, seen as `[outer, length, inner]`. NaN wins.
    Fold { reduce: Reduce, length: usize, inner: usize },
    /// The float32 row, seen as `[lines, depth]`, times a matrix `[depth, columns]`, plus a bias `[columns]`. If
    /// `is_turned`, the matrix is stored as `[columns, depth]`.
    Product { matrix: InputId, bias: Option<InputId>, depth: usize, columns: usize, is_turned: bool },
}

impl RowOp {
    /// Of a concatenation. A shader must be able to bind them all.
    pub const MOST_PARTS: usize = 4;
}

#[derive(Clone, Copy)]
pub enum RowResult {
    /// `[rows, width]`: the term itself.
    Rows(TermId),
    /// `[groups, width]`: the float32 sum, mean, min or max of the rows of each group, as [`super::Grouped`] has it. With
    /// `winners` those are a second array.
    Groups { term: TermId, index: InputId, reduce: Reduce, fill: Element, winners: bool },
    /// `[width]`: the float32 sum or mean of all the rows, seen together as `[length, width]`. It divides the term's width.
    Total { term: TermId, width: usize, is_mean: bool },
    /// `[width of a, width of b]`: the float32 sum over the rows of `aᵀ·b`, which is the gradient of a matrix.
    Outer([TermId; 2]),
}

impl RowResult {
    pub fn terms(&self) -> &[TermId] {
        match self {
            Self::Rows(term) | Self::Groups { term, .. } | Self::Total { term, .. } => std::slice::from_ref(term),
            Self::Outer(terms) => terms,
        }
    }

    /// The index that it reduces by.
    pub fn index(&self) -> Option<InputId> {
        if let Self::Groups { index, .. } = *self { Some(index) } else { None }
    }
}

impl RowTerm {
    pub fn bytes(&self) -> usize {
        self.width * self.dtype.size()
    }
}

impl Region {
    /// For each term, whether any of these results depends on it.
    pub fn needed_by(&self, results: &[RowResult]) -> Vec<bool> {
        let mut is_needed = vec![false; self.terms.len()];
        results.iter().flat_map(RowResult::terms).for_each(|&term| is_needed[term] = true);
        for (id, term) in self.terms.iter().enumerate().rev() {
            if is_needed[id] {
                term.of.iter().for_each(|&earlier| is_needed[earlier] = true);
            }
        }
        is_needed
    }
}

#[derive(Clone, Copy)]
pub enum FusedInput<'a> {
    Array(&'a Buffer),
    /// It has an element for each row. If it was made by keys, it comes with those, which remember their sorted copies.
    Index(&'a Groups, Option<&'a Sources>),
    Number(Element),
}

/// Gives the region's results, in order.
pub struct Fused<'a> {
    pub region: &'a Region,
    pub inputs: &'a [FusedInput<'a>],
}

impl<'a> Fused<'a> {
    pub fn array(&self, id: InputId) -> &'a Buffer {
        let FusedInput::Array(array) = self.inputs[id] else { unreachable!("an array") };
        array
    }

    pub fn index(&self, id: InputId) -> &'a Groups {
        let FusedInput::Index(groups, _) = self.inputs[id] else { unreachable!("an index") };
        groups
    }

    /// The group of each row, by an index. `sorted` gives the rows in the order of other groups.
    pub fn keys(&self, backend: &dyn Backend, id: InputId, sorted: Option<(&Groups, &Positions)>) -> Result<Positions> {
        let Some((by, order)) = sorted else { return backend.keys(self.index(id)) };
        if let FusedInput::Index(_, Some(sources)) = self.inputs[id] {
            return sources.in_order(backend, by, order);
        }
        let keys = backend.keys(self.index(id))?;
        // SAFETY: these are the same values in another order.
        Ok(unsafe {
            Positions::new(backend.gather(&Gather::rows(keys.buffer(), order, 4))?, keys.limit(), keys.skips())
        })
    }

    pub fn number(&self, id: InputId) -> Element {
        let FusedInput::Number(number) = self.inputs[id] else { unreachable!("a number") };
        number
    }
}
