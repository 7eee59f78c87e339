//! The reductions and arithmetic that ops offer, and which dtypes each takes.

use crate::dtype::DType;

named! {
    pub enum Reduce {
        Sum = "sum",
        Mean = "mean",
        Min = "min",
        Max = "max",
        Prod = "prod",
        Replace = "replace",
        Var = "var",
        Std = "std",
        Logsumexp = "logsumexp",
    }
}

impl Reduce {
    pub fn takes(self, dtype: DType) -> bool {
        match self {
            Self::Replace => true,
            Self::Mean => dtype.is_integer() || dtype.is_float(),
            _ if self.is_statistic() => dtype.is_float(),
            _ => !dtype.is_complex(),
        }
    }

    pub fn is_statistic(self) -> bool {
        matches!(self, Self::Var | Self::Std | Self::Logsumexp)
    }

    pub fn has_winner(self) -> bool {
        matches!(self, Self::Min | Self::Max)
    }

    /// The value of an empty group.
    pub fn default_fill(self) -> f64 {
        match self {
            Self::Prod => 1.0,
            Self::Logsumexp => f64::NEG_INFINITY,
            _ => 0.0,
        }
    }

    /// The reduction that kernels run for this one: on bool, OR is a max and AND is a min.
    pub fn on(self, dtype: DType) -> Self {
        match (self, dtype) {
            (Self::Sum, DType::Bool) => Self::Max,
            (Self::Prod, DType::Bool) => Self::Min,
            _ => self,
        }
    }
}

/// A reduction with its settings.
#[derive(Clone, Copy, Debug)]
pub struct Reducer {
    pub reduce: Reduce,
    /// min and max pass over NaN.
    pub ignore_nan: bool,
    /// var and std divide by the count less this.
    pub correction: f64,
}

impl From<Reduce> for Reducer {
    fn from(reduce: Reduce) -> Self {
        Self { reduce, ignore_nan: false, correction: 1.0 }
    }
}

named! {
    /// Users name the first four.
    pub enum Binary {
        Add = "add",
        Sub = "sub",
        Mul = "mul",
        Div = "div",
        DivOrZero = "divOrZero",
    }
}

impl Binary {
    pub const PUBLIC: &[Self] = &[Self::Add, Self::Sub, Self::Mul, Self::Div];

    /// The right operand that leaves the left one as it is, down to the sign of a zero.
    pub fn neutral(self) -> f64 {
        match self {
            Self::Add => -0.0,
            Self::Sub => 0.0,
            _ => 1.0,
        }
    }
}

named! {
    /// Users name the first five.
    pub enum Unary {
        Relu = "relu",
        Elu = "elu",
        LeakyRelu = "leakyRelu",
        Sigmoid = "sigmoid",
        Tanh = "tanh",
        Sqrt = "sqrt",
    }
}

impl Unary {
    pub const PUBLIC: &[Self] = &[Self::Relu, Self::Elu, Self::LeakyRelu, Self::Sigmoid, Self::Tanh];
}

/// A function of one value, with leakyRelu's slope.
#[derive(Clone, Copy, Debug)]
pub struct Activation {
    pub function: Unary,
    pub slope: f32,
}
