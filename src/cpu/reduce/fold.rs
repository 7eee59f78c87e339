//! The four folds that every reduction is made of, and the four dtypes that they run in.

use crate::cpu::lanes::{Lanes, Scalar};
use crate::dtype::DType;
use crate::number::Element;
use crate::reduce::Reduce;

#[derive(Clone, Copy, PartialEq)]
pub enum Folding {
    Sum,
    Prod,
    Min,
    Max,
}

impl Folding {
    pub fn compares(self) -> bool {
        matches!(self, Self::Min | Self::Max)
    }

    pub fn identity(self, lane: DType) -> Element {
        let lowest = 1u64 << (8 * lane.size() - 1);
        match self {
            Self::Sum => Element::default(),
            Self::Prod => Element::of(1.0, lane),
            Self::Min if lane.is_float() => Element::of(f64::INFINITY, lane),
            Self::Max if lane.is_float() => Element::of(f64::NEG_INFINITY, lane),
            Self::Min => Element::of_bits(lowest - 1),
            Self::Max => Element::of_bits(lowest),
        }
    }
}

/// The dtype that a reduction of `dtype` accumulates in: float32, float64, int32 or int64.
pub fn lane_for(dtype: DType, reduce: Reduce) -> DType {
    match (dtype, reduce) {
        (_, Reduce::Var | Reduce::Std) => DType::Float64,
        _ if dtype.is_float() => dtype.widened(),
        (DType::Int64, _) | (_, Reduce::Mean) | (DType::Uint32, Reduce::Min | Reduce::Max) => DType::Int64,
        _ => DType::Int32,
    }
}

pub trait Fold {
    const COMPARES: bool;

    fn fold<V: Lanes>(total: V, value: V) -> V;

    /// `fold` of scalars. A scalar float comparison would compile to a branch, so it goes through a vector.
    #[inline(always)]
    fn fold_one<T: Scalar>(total: T, value: T) -> T {
        if !(Self::COMPARES && T::IS_FLOAT) {
            return Self::fold(total, value);
        }
        let folded = Self::fold(T::Vector::splat(total), T::Vector::splat(value));
        // SAFETY: a vector starts with its first lane.
        unsafe { std::mem::transmute_copy(&folded) }
    }

    /// A float min or max passes over NaN, with one instruction and no branch. So it also adds up what it sees: if
    /// that sum is NaN at the end, there may have been one, and the job is run again by the exact kernel.
    #[inline(always)]
    fn watch<V: Lanes>(seen: V, value: V) -> V {
        if Self::COMPARES && V::Scalar::IS_FLOAT { seen.add(value) } else { seen }
    }
}

macro_rules! folds {
    ($($name:ident, $compares:literal, $method:ident;)+) => {$(
        pub struct $name;

        impl Fold for $name {
            const COMPARES: bool = $compares;

            #[inline(always)]
            fn fold<V: Lanes>(total: V, value: V) -> V {
                total.$method(value)
            }
        }
    )+};
}

folds! {
    Sum, false, add;
    Prod, false, mul;
    Min, true, lesser_of;
    Max, true, greater_of;
}
