//! The descriptions of the kernels that take no index: formulas, copies, sequences and matrix products.

use super::{Backend, Buffer, Epilogue, Walk};
use crate::dtype::DType;
use crate::error::Result;
use crate::number::Element;
use crate::pointwise::{Activation, Formula};

/// An operand of a formula. A number is part of the description, and needs no buffer.
#[derive(Clone)]
pub enum Term {
    Array(Buffer),
    /// Only its first eight bytes may be other than 0.
    Number(Element),
}

#[derive(Clone, Copy)]
pub enum Function {
    Activation(Activation),
    /// Of one term or two, whose dtype it takes.
    Formula(Formula),
    /// The first term where the third, which is bool, is true, and the second elsewhere.
    Choice,
}

impl Function {
    /// `None` for a choice.
    pub fn formula(self) -> Option<Formula> {
        match self {
            Self::Activation(activation) => Some(activation.into()),
            Self::Formula(formula) => Some(formula),
            Self::Choice => None,
        }
    }
}

/// One result for each place of a walk through the terms. Each term is read in order, but for the axes that it lacks.
pub struct Elementwise<'a> {
    pub function: Function,
    pub dtype: DType,
    pub terms: &'a [Term],
    pub walk: &'a Walk,
}

impl Elementwise<'_> {
    /// The dtype of the result.
    pub fn result(&self) -> DType {
        self.function.formula().map_or(Some(self.dtype), |formula| formula.result(self.dtype)).expect("its dtype")
    }
}

/// A copy from `x` into part of a new array. `starts`, and the walk's strides, are in `x` and then in that array.
pub struct Piece {
    pub x: Buffer,
    pub starts: [usize; 2],
    pub walk: Walk,
}

/// Words of 32 bits that depend on their position alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sequence {
    /// These four, over and over.
    Repeated([u32; 4]),
    /// The position times this.
    Steps(u32),
    /// A float32 in [0, 1): the top 24 bits of `mix(mix(position + first key) ^ second key)`.
    Uniform([u32; 2]),
}

/// Stirs the bits of a word, so that each depends on all. It is the last step of MurmurHash3, and loses nothing.
/// `MIX` has the shift and the factor of each round.
pub fn mix(word: u32) -> u32 {
    MIX.iter().fold(word, |word, &(shift, factor)| (word ^ word >> shift).wrapping_mul(factor))
}

pub const MIX: [(u32, u32); 3] = [(16, 0x85eb_ca6b), (13, 0xc2b2_ae35), (16, 1)];

/// One operand of a matrix product, as lines of `depth` values: the rows of the first, or the columns of the second.
#[derive(Clone, Copy)]
pub struct Lines<'a> {
    pub values: &'a Buffer,
    /// The lines in each matrix.
    pub count: usize,
    /// Whether a matrix is stored as [depth, count], and not as [count, depth].
    pub is_turned: bool,
}

impl Lines<'_> {
    /// What a step to the next line adds, and a step along a line.
    pub fn strides(&self, depth: usize) -> [usize; 2] {
        if self.is_turned { [1, self.count] } else { [depth, 1] }
    }
}

/// `out[batch][i][j]` is the epilogue of the dot product of line `i` of `a` and line `j` of `b`. float32.
pub struct Product<'a> {
    pub a: Lines<'a>,
    pub b: Lines<'a>,
    pub depth: usize,
    /// Leads to the first element of each pair of matrices.
    pub batches: &'a Walk,
    pub epilogue: Epilogue<'a>,
}

impl Product<'_> {
    /// Elements in the result.
    pub fn count(&self) -> usize {
        self.batches.count() * self.a.count * self.b.count
    }
}

/// `(x - mean) / sqrt(variance + eps) * weight + bias` for each row of `width`, in float32. There is at least one value.
pub struct LayerNorm<'a> {
    pub x: &'a Buffer,
    pub width: usize,
    pub weight: Option<&'a Buffer>,
    pub bias: Option<&'a Buffer>,
    pub eps: f32,
}

/// The simple uses of these kernels.
impl dyn Backend {
    /// The bytes of the parts, end to end.
    pub fn concat(&self, parts: Vec<Buffer>) -> Result<Buffer> {
        let (mut pieces, mut total) = (Vec::new(), 0usize);
        for x in parts {
            let bytes = x.size();
            pieces.push(Piece { x, starts: [0, total], walk: Walk::of_copy(&[[bytes, 1, 1]]) });
            total = total.saturating_add(bytes);
        }
        self.arrange(&pieces, total, 1)
    }
}
