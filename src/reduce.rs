//! The table of reductions: which dtypes each takes, what an empty group gives, and how each back end computes it.

use crate::dtype::DType;
use strum::{Display, IntoStaticStr, VariantArray, VariantNames};

/// The dtypes that a reduction takes.
#[derive(Clone, Copy)]
enum Takes {
    Floats,
    /// Bool, integers and floats.
    Reals,
    Anything,
}

/// An operation that joins two values into one. Folding a group applies it to each member in turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Folding {
    Sum,
    Prod,
    Min,
    Max,
}

/// How the CPU computes a reduction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Recipe {
    Fold(Folding),
    /// A sum, divided by the count.
    Mean,
    /// Two folds: one finds a centre for each group, and one sums around it.
    Centered(Statistic),
    /// No arithmetic: ops gather each group's last member, on both back ends.
    Last,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Statistic {
    Variance,
    Deviation,
    Logsumexp,
}

/// The shader in `shaders/folds/` that computes a reduction on the GPU.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GpuFold {
    /// `float`, `wrapping` or `exact`, by the dtypes.
    SumLike,
    Extreme,
    Moments,
    Logsumexp,
}

struct Row {
    takes: Takes,
    empty: f64,
    cpu: Recipe,
    gpu: Option<GpuFold>,
}

macro_rules! reductions {
    ($($(#[$doc:meta])* $variant:ident = $text:literal, $takes:expr, $empty:expr, $cpu:expr, $gpu:expr;)+) => {
        /// How the members of a group become one value.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray, VariantNames)]
        #[non_exhaustive]
        pub enum Reduce { $($(#[$doc])* #[strum(serialize = $text)] $variant),+ }

        spelled!(Reduce);

        static ROWS: &[Row] = {
            use {Folding::*, GpuFold::{Extreme, Moments, SumLike}, Recipe::*, Statistic::*, Takes::*};
            &[$(Row { takes: $takes, empty: $empty, cpu: $cpu, gpu: $gpu }),+]
        };
    };
}

// Variant = "name", dtypes, the value of an empty group, the CPU's recipe, the GPU's fold;
reductions! {
    /// The sum. That of integers or bool is exact, or else an error.
    Sum = "sum", Reals, 0.0, Fold(Sum), Some(SumLike);
    /// The mean. That of integers or bool is float32.
    Mean = "mean", Reals, 0.0, Mean, Some(SumLike);
    /// The least member.
    Min = "min", Reals, 0.0, Fold(Min), Some(Extreme);
    /// The greatest member.
    Max = "max", Reals, 0.0, Fold(Max), Some(Extreme);
    /// The product. That of integers or bool is exact, or else an error.
    Prod = "prod", Reals, 1.0, Fold(Prod), Some(SumLike);
    /// The last member in input order.
    Replace = "replace", Anything, 0.0, Last, None;
    /// The variance of floats.
    Var = "var", Floats, 0.0, Centered(Variance), Some(Moments);
    /// The standard deviation of floats.
    Std = "std", Floats, 0.0, Centered(Deviation), Some(Moments);
    /// The logarithm of the sum of the exponentials of floats, without overflow.
    Logsumexp = "logsumexp", Floats, f64::NEG_INFINITY, Centered(Logsumexp), Some(GpuFold::Logsumexp);
}

impl Reduce {
    fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// Whether it can reduce values of `dtype`.
    pub(crate) fn takes(self, dtype: DType) -> bool {
        match self.row().takes {
            Takes::Floats => dtype.is_float(),
            Takes::Reals => !dtype.is_complex(),
            Takes::Anything => true,
        }
    }

    pub(crate) fn recipe(self) -> Recipe {
        self.row().cpu
    }

    /// `None` for the reduction that ops turn into a gather.
    pub(crate) fn gpu_fold(self) -> Option<GpuFold> {
        self.row().gpu
    }

    /// Whether it describes the group as a whole, and so cannot start from a base.
    pub(crate) fn is_statistic(self) -> bool {
        matches!(self.recipe(), Recipe::Centered(_))
    }

    /// Whether its result is one of the members, whose position the `*_arg` ops can give.
    pub(crate) fn has_winner(self) -> bool {
        matches!(self.recipe(), Recipe::Fold(Folding::Min | Folding::Max))
    }

    /// The value of an empty group, unless the caller gives another.
    pub(crate) fn default_fill(self) -> f64 {
        self.row().empty
    }

    /// Whether it is a sum, a product or a mean, whose value may lie outside the members' dtype.
    pub(crate) fn is_total(self) -> bool {
        matches!(self.recipe(), Recipe::Fold(Folding::Sum | Folding::Prod) | Recipe::Mean)
    }

    /// The reduction that kernels run for a result in the members' own dtype. On bool a sum is OR, which is a max. A
    /// product is AND, which is a min, and so is a mean that is rounded down.
    pub(crate) fn on(self, dtype: DType) -> Self {
        match (self, dtype) {
            (Self::Sum, DType::Bool) => Self::Max,
            (Self::Prod | Self::Mean, DType::Bool) => Self::Min,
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
