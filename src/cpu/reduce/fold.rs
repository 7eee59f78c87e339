//! The four folds that every reduction is made of, and the lanes that they run in.

use crate::cpu::lane::{Lane, Precision};
use crate::dtype::DType;
use crate::number::Element;
use crate::reduce::{Folding, Recipe, Statistic};
use crate::simd::{Lanes, Scalar};

pub fn compares(folding: Folding) -> bool {
    match folding {
        Folding::Min | Folding::Max => true,
        Folding::Sum | Folding::Prod => false,
    }
}

/// The value that leaves any other as it is when the two are folded.
pub fn identity(folding: Folding, lane: Lane) -> Element {
    let (lowest, dtype) = (1u64 << (8 * lane.size() - 1), lane.dtype());
    match folding {
        Folding::Sum => Element::default(),
        Folding::Prod => Element::of(1.0, dtype),
        Folding::Min if lane.is_float() => Element::of(f64::INFINITY, dtype),
        Folding::Max if lane.is_float() => Element::of(f64::NEG_INFINITY, dtype),
        Folding::Min => Element::of_bits(lowest - 1),
        Folding::Max => Element::of_bits(lowest),
    }
}

/// What a reduction of `dtype` accumulates in.
pub fn lane_for(dtype: DType, recipe: Recipe) -> Lane {
    let float = || Lane::Float(Precision::of(dtype.widened()));
    match recipe {
        Recipe::Centered(Statistic::Variance | Statistic::Deviation) => Lane::FLOAT64,
        Recipe::Centered(Statistic::Logsumexp) => float(),
        Recipe::Fold(_) | Recipe::Mean if dtype.is_float() => float(),
        // Lanes compare as signed numbers, so the larger uint32 values need a wider one.
        Recipe::Fold(folding) if dtype == DType::Int64 || dtype == DType::Uint32 && compares(folding) => Lane::Int64,
        Recipe::Fold(_) => Lane::Int32,
        Recipe::Mean => Lane::Int64,
        Recipe::Last => unreachable!(),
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
