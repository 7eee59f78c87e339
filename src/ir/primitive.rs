//! The primitives. Each one's comment lists its operands in order, with `?` on those that may be absent.
//!
//! Reshaping is free, so most primitives take one fixed form: `[outer, length, inner]` is any array, seen around the
//! axis that the primitive works along. An *index* is a checked list that puts each element in a group, or skips it.

use crate::dtype::DType;
use crate::error::Error;
use crate::kernel::{self, Exact, Region, Sequence, Wanted};
use crate::number::Element;
use crate::pointwise::{Activation, Binary, Helper, Unary};
use crate::reduce::{Reduce, Reducer};
use crate::shape::Shape;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "camelCase")]
pub enum Primitive {
    /// No operands.
    Generate { sequence: Sequence, shape: Shape, dtype: DType },
    /// One to three arrays or numbers, which broadcast. `dtype` is that of the first.
    Formula { function: Function, dtype: DType },
    /// `x`
    Cast(DType),
    /// `x, flags`: `x` itself, unless one of the bool flags is true.
    Guard(Error),
    /// One array or more, as [`kernel::Vet`] says. It gives `ok`, the witness, and then each array.
    Vet(Option<Error>),

    /// `x [outer, length, inner]`
    Slice { start: usize, step: usize, count: usize },
    /// Any number of `[outer, length, inner]`, whose lengths may differ.
    Concat,
    /// `x`. Result axis `i` is axis `axes[i]` of `x`.
    Transpose { axes: Vec<usize> },
    /// `x`
    Broadcast(Shape),

    /// `x [outer, groups, inner], index`: each element gets its group's slice, or `fill` if it is skipped.
    Gather { fill: Element },
    /// `x [outer, length, inner], places [outer, count, inner]`: single values, from int32 places along the middle axis.
    /// A place out of range gives `fill`.
    Pick { fill: Element },
    /// `x, places`, both `[outer, count, inner]`: adds each value to its place, of which there are `length`.
    Place { length: usize },

    /// `x [outer, elements, inner], index?, base?, bias?`. With no index, the whole axis is one group.
    Reduce(Reducing),
    /// `x [sources, width], dst, src, edge? [edges, k], bias?`: reduces `x[src] combine edge` by `dst`. Each of an edge's
    /// `k` values serves an equal run of the columns.
    Aggregate { reducing: Reducing, combine: Binary },
    /// `a [sources, width, depth], b [destinations, width, depth], dst, src?`: `a[src]` with `b[dst]`, or 0 for a skipped
    /// edge. With no `src`, `a` has a row for each edge. The depth is 1 except in a dot product.
    Pair(Pairing),
    /// `x [outer, elements, inner], index?`
    Softmax { log: bool },
    /// `x [sources, heads, channels], dst, src, source?, target?, edge?, bias?`, as [`kernel::Attention`] says.
    Attend { slope: Real, activation: Option<Activation> },

    /// `a [.., rows, depth], b [.., depth, columns], bias?`. Where `turned`, an operand has its last two axes swapped.
    Product { turned: [bool; 2], activation: Option<Activation> },
    /// `x [rows, width], weight?, bias?`
    LayerNorm { eps: Real },

    /// `x [outer, length, inner], segments?`
    Scan { reduce: Reduce, exclusive: bool },
    /// `x [rows, length], index?`: the first `k` of each row in sorted order, or of each group of the one row. It gives
    /// the values and their positions.
    First { k: usize, descending: bool, fill: Element },
    /// `index, by?`: the elements group by group, and where each group starts.
    Members { descending: bool },
    /// `x [elements], index`
    Quantile { q: Real, ignore_nan: bool, fill: Element },
    /// `index`: the size of each group.
    Tally,
    /// `keys [rows, columns]`: their count, the distinct rows, which of those each row is, and how often each occurs.
    Distinct,
    /// `mask`: the number of trues, and their positions.
    Nonzero,
    /// `keys [n], values`: the place of each value among the keys, which must be in order.
    Search { counts_equals: bool },
    /// `points [n, d], clouds?, queries?, their clouds?, ranges?, offsets?`. See [`kernel::Nearest`].
    Nearest { k: usize, skips_self: bool, limit: u32, wanted: Wanted },
    /// `points [n, d], clouds?, ranges?`. See [`kernel::Farthest`].
    Farthest { count: usize },

    /// The region's inputs. Only a pass makes one, from other primitives.
    Fused(SharedRegion),
}

/// Two are equal only if they are the same one.
#[derive(Clone)]
pub struct SharedRegion(pub Rc<Region>);

impl PartialEq for SharedRegion {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for SharedRegion {}

impl Hash for SharedRegion {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl std::fmt::Debug for SharedRegion {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a region")
    }
}

impl Primitive {
    pub fn name(&self) -> &'static str {
        self.into()
    }

    /// The activation that a primitive ends with, for those that can have one. Their last operand is the bias.
    pub fn activation_mut(&mut self) -> Option<&mut Option<Activation>> {
        match self {
            Self::Reduce(Reducing { activation, .. })
            | Self::Aggregate { reducing: Reducing { activation, .. }, .. }
            | Self::Attend { activation, .. }
            | Self::Product { activation, .. } => Some(activation),
            _ => None,
        }
    }
}

/// A setting that is a float. Two are equal if they have the same bits.
#[derive(Clone, Copy, Debug)]
pub struct Real(pub f64);

impl PartialEq for Real {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_bits() == other.0.to_bits()
    }
}

impl Eq for Real {}

impl Hash for Real {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}

/// A function that is applied to each element by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Unary(Unary),
    Activation(Activation),
    Binary(Binary),
    Helper(Helper),
    /// `a, b, mask`: `a` where the bool `mask` is true, and `b` elsewhere.
    Choice,
}

impl Function {
    pub fn lowered(self) -> kernel::Function {
        match self {
            Self::Unary(function) => kernel::Function::Formula(function.into()),
            Self::Activation(function) => kernel::Function::Activation(function),
            Self::Binary(function) => kernel::Function::Formula(function.into()),
            Self::Helper(function) => kernel::Function::Formula(function.into()),
            Self::Choice => kernel::Function::Choice,
        }
    }

    /// The dtype of the result, or `None` if the function does not take `dtype`.
    pub fn result(self, dtype: DType) -> Option<DType> {
        self.lowered().formula().map_or(Some(dtype), |formula| formula.result(dtype))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Unary(function) => function.into(),
            Self::Activation(function) => function.into(),
            Self::Binary(function) => function.into(),
            Self::Helper(function) => function.into(),
            Self::Choice => "where",
        }
    }
}

macro_rules! function_from {
    ($($kind:ident),+) => {$(
        impl From<$kind> for Function {
            fn from(function: $kind) -> Self {
                Self::$kind(function)
            }
        }
    )+};
}

function_from!(Unary, Activation, Binary, Helper);

/// What is made of the rows at the two ends of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pairing {
    Each(Function),
    Dot,
}

/// How the members of a group become one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reducing {
    pub reduce: Reduce,
    pub ignore_nan: bool,
    pub correction: Real,
    pub exact: Option<Exact>,
    /// For an empty group, if there is no base.
    pub fill: Element,
    /// Whether the base is also each group's first member.
    pub include_self: bool,
    /// Whether a min or max has a second result: each winner's int32 position, or -1. There is no base then.
    pub winners: bool,
    pub activation: Option<Activation>,
}

impl Reducing {
    pub fn reducer(&self) -> Reducer {
        Reducer { reduce: self.reduce, ignore_nan: self.ignore_nan, correction: self.correction.0 }
    }
}

/// An empty group gives 0.
impl From<Reduce> for Reducing {
    fn from(reduce: Reduce) -> Self {
        let (exact, fill, include_self, winners, activation) = Default::default();
        Self { reduce, ignore_nan: false, correction: Real(1.0), exact, fill, include_self, winners, activation }
    }
}
