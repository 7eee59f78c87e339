//! The values of options that are one of a few names.

use crate::plan;
use crate::pointwise::Binary;
use crate::reduce::Reduce;
use strum::{Display, IntoStaticStr, VariantArray, VariantNames};

/// What an entry of an index does if it is outside `0..n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray, VariantNames)]
#[strum(serialize_all = "camelCase")]
#[non_exhaustive]
pub enum Bounds {
    /// The call fails with [`IndexOutOfRange`](crate::ErrorCode::IndexOutOfRange).
    Error,
    /// An entry in `-n..0` counts from the end. Any other is an error.
    Wrap,
    /// A scatter passes over the element, and a gather gives `fill`.
    Skip,
}

spelled!(Bounds);

impl Bounds {
    pub(crate) fn rule(self) -> plan::Bounds {
        match self {
            Self::Error => plan::Bounds::Error,
            Self::Wrap => plan::Bounds::Wrap,
            Self::Skip => plan::Bounds::Skip,
        }
    }
}

/// What a reduction does with NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray, VariantNames)]
#[strum(serialize_all = "camelCase")]
#[non_exhaustive]
pub enum Nan {
    /// A group with a NaN gives NaN. In a minimum or maximum, the first one wins.
    Propagate,
    /// NaNs are passed over, and a group of nothing else is empty.
    Ignore,
}

spelled!(Nan);

/// Which member of a group wins. Among equals it is the first in input order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray, VariantNames)]
#[strum(serialize_all = "camelCase")]
#[non_exhaustive]
pub enum Extreme {
    /// The least.
    Min,
    /// The greatest.
    Max,
}

spelled!(Extreme);

impl From<Extreme> for Reduce {
    fn from(extreme: Extreme) -> Self {
        match extreme {
            Extreme::Min => Self::Min,
            Extreme::Max => Self::Max,
        }
    }
}

/// How a source node's value and an edge's value make a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray, VariantNames)]
#[strum(serialize_all = "camelCase")]
#[non_exhaustive]
pub enum Combine {
    /// `node + edge`.
    Add,
    /// `node - edge`.
    Sub,
    /// `node * edge`.
    Mul,
    /// `node / edge`.
    Div,
}

spelled!(Combine);

impl Combine {
    pub(crate) fn function(self) -> Binary {
        match self {
            Self::Add => Binary::Add,
            Self::Sub => Binary::Sub,
            Self::Mul => Binary::Mul,
            Self::Div => Binary::Div,
        }
    }

    /// The edge value that leaves a node's value as it is, down to the sign of a zero.
    pub(crate) fn neutral(self) -> f64 {
        match self {
            Self::Add => -0.0,
            Self::Sub => 0.0,
            Self::Mul | Self::Div => 1.0,
        }
    }
}

/// What [`Engine::edge_apply`](crate::Engine::edge_apply) computes from the values at an edge's two ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray, VariantNames)]
#[strum(serialize_all = "camelCase")]
#[non_exhaustive]
pub enum EdgeOp {
    /// `a + b`.
    Add,
    /// `a - b`.
    Sub,
    /// `a * b`.
    Mul,
    /// `a / b`.
    Div,
    /// The sum of `a * b` over the last axis, which the result lacks.
    Dot,
}

spelled!(EdgeOp);

impl EdgeOp {
    /// `None` for the dot product.
    pub(crate) fn function(self) -> Option<Binary> {
        match self {
            Self::Add => Some(Binary::Add),
            Self::Sub => Some(Binary::Sub),
            Self::Mul => Some(Binary::Mul),
            Self::Div => Some(Binary::Div),
            Self::Dot => None,
        }
    }
}

/// What [`Engine::random`](crate::Engine::random) draws from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray, VariantNames)]
#[strum(serialize_all = "camelCase")]
#[non_exhaustive]
pub enum Distribution {
    /// From 0 up to, but not including, 1. The bits are the same on every back end.
    Uniform,
    /// The standard normal distribution.
    Normal,
}

spelled!(Distribution);

/// Where [`Engine::search_sorted`](crate::Engine::search_sorted) puts a value that equals some keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray, VariantNames)]
#[strum(serialize_all = "camelCase")]
#[non_exhaustive]
pub enum Side {
    /// Before them.
    Left,
    /// After them.
    Right,
}

spelled!(Side);
