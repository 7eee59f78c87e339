//! The pointwise loops that kernels run on pairs of values: those of the tables, and a few that only the CPU needs.

use super::lane::Precision;
use crate::dtype::DType;
use crate::pointwise::{Formula, Kernel, Same, kernel};
use crate::simd::{Exp, Float, Lanes, Real, functions};

/// `(a - b)²` in float64.
pub const SQUARED_GAP: Kernel = kernel!(f64, Same, (), (a, b), a.sub(b).mul(a.sub(b)));

/// `a - largest`, where `largest` is the largest in `a`'s group. `lowest` is the lowest finite number: it stands in
/// for -Infinity, so that a group of only -Infinity stays so.
#[inline(always)]
fn shift<V: Float>(a: V, largest: V, lowest: f64) -> V {
    a.sub(largest.greater_of(V::of(lowest)))
}

pub fn shifted(precision: Precision) -> Kernel {
    match precision {
        Precision::Single => kernel!(f32, Same, (), (a, b), shift(a, b, f32::MIN.into())),
        Precision::Double => kernel!(f64, Same, (), (a, b), shift(a, b, f64::MIN)),
    }
}

pub fn shifted_exp(precision: Precision) -> Kernel {
    match precision {
        Precision::Single => kernel!(f32, Same, (), (a, b), shift(a, b, f32::MIN.into()).exp_below_zero()),
        Precision::Double => kernel!(f64, Same, (), (a, b), shift(a, b, f64::MIN).exp_below_zero()),
    }
}

/// The logarithm of a sum of shifted exponentials. That is at least 1, unless its group is all -Infinity and must stay so.
pub fn log_of_sum(precision: Precision) -> Kernel {
    match precision {
        Precision::Single => kernel!(f32, Same, (), (sum), functions::log(sum.greater_of(V::of(1.0)))),
        Precision::Double => kernel!(f64, Same, (), (sum), functions::log(sum.greater_of(V::of(1.0)))),
    }
}

/// `largest + log(sum)`, where `sum` is that of the shifted exponentials. An infinite `largest` is the result itself.
pub fn logsumexp(precision: Precision) -> Kernel {
    #[inline(always)]
    fn finish<V: Real>(sum: V, largest: V) -> V {
        V::select(largest.abs().equals(V::of(f64::INFINITY)), largest, largest.add(functions::log(sum)))
    }
    match precision {
        Precision::Single => kernel!(f32, Same, (), (sum, largest), finish(sum, largest)),
        Precision::Double => kernel!(f64, Same, (), (sum, largest), finish(sum, largest)),
    }
}

/// The loop of a function that `ops` has checked takes `dtype`.
pub fn kernel_of(function: impl Into<Formula>, dtype: DType) -> Kernel {
    function.into().kernel(dtype).expect("a dtype that the function takes")
}
