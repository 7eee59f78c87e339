//! The small vector trait that every kernel is written over.
//!
//! A scalar is a vector of one lane, so a kernel's tail is the same code as its body and gives the same bits.
//! On wasm the vectors are v128, and elsewhere they are the host's own.

#[macro_use]
mod macros;

pub mod functions;
mod math;
#[cfg(not(target_feature = "simd128"))]
mod portable;
mod vector;
#[cfg(target_feature = "simd128")]
mod wasm;

pub use math::{Exp, exp, exp_minus_one, sigmoid};
#[cfg(not(target_feature = "simd128"))]
pub use portable::*;
pub use vector::{Real, Vector, Whole};
#[cfg(target_feature = "simd128")]
pub use wasm::*;

use crate::dtype::DType;

/// One truth value for each lane.
pub trait Mask: Copy {
    fn or(self, other: Self) -> Self;
    /// `self & !other`
    fn unless(self, other: Self) -> Self;
    fn any(self) -> bool;
}

/// Integer arithmetic wraps.
pub trait Lanes: Copy {
    type Scalar: Scalar;
    type Mask: Mask;
    const LANES: usize = size_of::<Self>() / size_of::<Self::Scalar>();

    fn splat(value: Self::Scalar) -> Self;
    fn add(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn less(self, other: Self) -> Self::Mask;
    fn is_nan(self) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// Lane `k` of the mask as bit `k`.
    fn bits(mask: Self::Mask) -> u8;

    /// Accumulators that stay in registers. `[vector; N]` would be compiled to a loop through memory.
    #[inline(always)]
    fn zeros<const N: usize>() -> [Self; N] {
        // SAFETY: lanes are numbers, and zero bits are a number.
        unsafe { std::mem::zeroed() }
    }

    /// `self`, unless `other` is greater: ties and NaN keep `self`.
    #[inline(always)]
    fn greater_of(self, other: Self) -> Self {
        Self::select(self.less(other), other, self)
    }

    /// `self`, unless `other` is less.
    #[inline(always)]
    fn lesser_of(self, other: Self) -> Self {
        Self::select(other.less(self), other, self)
    }

    /// # Safety
    /// `from` points to `LANES` readable scalars.
    #[inline(always)]
    unsafe fn load(from: *const Self::Scalar) -> Self {
        // SAFETY: the caller's promise.
        unsafe { from.cast::<Self>().read_unaligned() }
    }

    /// # Safety
    /// `to` points to `LANES` writable scalars.
    #[inline(always)]
    unsafe fn store(self, to: *mut Self::Scalar) {
        // SAFETY: the caller's promise.
        unsafe { to.cast::<Self>().write_unaligned(self) }
    }
}

pub trait Scalar: Lanes<Scalar = Self, Mask = bool> + bytemuck::Pod + Send + Sync {
    type Vector: Lanes<Scalar = Self>;
    const DTYPE: DType;
    const IS_FLOAT: bool;
    const ZERO: Self;
}

pub trait Float: Lanes {
    fn of(value: f64) -> Self;
    fn sub(self, other: Self) -> Self;
    fn div(self, other: Self) -> Self;
    fn sqrt(self) -> Self;
    fn equals(self, other: Self) -> Self::Mask;
    /// The sum of the lanes, in a fixed order.
    fn total(self) -> Self::Scalar;
}

/// Lanes of f32.
pub trait Single: Float<Scalar = f32> {
    /// Moves the low bits of each lane into the exponent field.
    fn low_bits_as_exponent(self) -> Self;
}

impl Mask for bool {
    #[inline(always)]
    fn or(self, other: Self) -> Self {
        self | other
    }
    #[inline(always)]
    fn unless(self, other: Self) -> Self {
        self & !other
    }
    #[inline(always)]
    fn any(self) -> bool {
        self
    }
}

macro_rules! scalar {
    ($type:ty, $vector:ty, $dtype:ident, $is_float:literal, $add:path, $mul:path, $is_nan:expr) => {
        impl Scalar for $type {
            type Vector = $vector;
            const DTYPE: DType = DType::$dtype;
            const IS_FLOAT: bool = $is_float;
            const ZERO: Self = 0 as $type;
        }

        impl Lanes for $type {
            type Scalar = Self;
            type Mask = bool;

            inline! {
                fn splat(value: Self) -> Self { value }
                fn add(self, other: Self) -> Self { $add(self, other) }
                fn mul(self, other: Self) -> Self { $mul(self, other) }
                fn less(self, other: Self) -> bool { self < other }
                fn is_nan(self) -> bool { $is_nan(self) }
                fn select(mask: bool, yes: Self, no: Self) -> Self { if mask { yes } else { no } }
                fn bits(mask: bool) -> u8 { mask.into() }
            }
        }
    };
}

macro_rules! float {
    ($type:ty, $vector:ty, $dtype:ident) => {
        scalar!($type, $vector, $dtype, true, std::ops::Add::add, std::ops::Mul::mul, <$type>::is_nan);

        impl Float for $type {
            inline! {
                fn of(value: f64) -> Self { value as $type }
                fn sub(self, other: Self) -> Self { self - other }
                fn div(self, other: Self) -> Self { self / other }
                fn sqrt(self) -> Self { <$type>::sqrt(self) }
                fn equals(self, other: Self) -> bool { self == other }
                fn total(self) -> Self { self }
            }
        }
    };
}

float!(f32, F32x4, Float32);
float!(f64, F64x2, Float64);
scalar!(i32, I32x4, Int32, false, i32::wrapping_add, i32::wrapping_mul, |_| false);
scalar!(i64, I64x2, Int64, false, i64::wrapping_add, i64::wrapping_mul, |_| false);

impl Single for f32 {
    #[inline(always)]
    fn low_bits_as_exponent(self) -> Self {
        f32::from_bits(self.to_bits() << 23)
    }
}
