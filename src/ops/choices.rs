//! The values of options that are one of a few names.

use crate::plan;
use crate::pointwise::Binary;
use crate::reduce::Reduce;

named! {
    /// What an entry of an index does if it is outside `0..n`.
    #[non_exhaustive]
    pub enum Bounds {
        /// The call fails with [`IndexOutOfRange`](crate::ErrorCode::IndexOutOfRange).
        Error = "error",
        /// An entry in `-n..0` counts from the end. Any other is an error.
        Wrap = "wrap",
        /// A scatter passes over the element, and a gather gives `fill`.
        Skip = "skip",
    }
}

impl Bounds {
    pub(crate) fn rule(self) -> plan::Bounds {
        match self {
            Self::Error => plan::Bounds::Error,
            Self::Wrap => plan::Bounds::Wrap,
            Self::Skip => plan::Bounds::Skip,
        }
    }
}

named! {
    /// What a minimum or maximum does with NaN.
    #[non_exhaustive]
    pub enum Nan {
        /// The first NaN beats every number.
        Propagate = "propagate",
        /// NaNs are passed over, and a group of nothing else is empty.
        Ignore = "ignore",
    }
}

named! {
    /// Which member of a group wins. Among equals it is the first in input order.
    #[non_exhaustive]
    pub enum Extreme {
        /// The least.
        Min = "min",
        /// The greatest.
        Max = "max",
    }
}

impl From<Extreme> for Reduce {
    fn from(extreme: Extreme) -> Self {
        match extreme {
            Extreme::Min => Self::Min,
            Extreme::Max => Self::Max,
        }
    }
}

named! {
    /// How a source node's value and an edge's value make a message.
    #[non_exhaustive]
    pub enum Combine {
        /// `node + edge`.
        Add = "add",
        /// `node - edge`.
        Sub = "sub",
        /// `node * edge`.
        Mul = "mul",
        /// `node / edge`.
        Div = "div",
    }
}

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

named! {
    /// What [`Engine::edge_apply`](crate::Engine::edge_apply) computes from the values at an edge's two ends.
    #[non_exhaustive]
    pub enum EdgeOp {
        /// `a + b`.
        Add = "add",
        /// `a - b`.
        Sub = "sub",
        /// `a * b`.
        Mul = "mul",
        /// `a / b`.
        Div = "div",
        /// The sum of `a * b` over the last axis, which the result lacks.
        Dot = "dot",
    }
}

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

named! {
    /// What [`Engine::random`](crate::Engine::random) draws from.
    #[non_exhaustive]
    pub enum Distribution {
        /// From 0 up to, but not including, 1. The bits are the same on every back end.
        Uniform = "uniform",
        /// The standard normal distribution.
        Normal = "normal",
    }
}
