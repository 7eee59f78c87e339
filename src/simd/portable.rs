//! Vectors from the `wide` crate, which uses SSE2 or NEON where it can. It serves every target but wasm with SIMD.
//!
//! Each operation is one that IEEE 754 defines exactly, in the same order as in `wasm.rs`, so the bits are the same.

use super::vector::floor_div;
use super::{Float, Lanes, Mask, Real, Single, Vector, Whole};
use bytemuck::cast;

/// Every bit of a lane is set, or none.
#[derive(Clone, Copy)]
pub struct Bits(wide::u32x4);

impl Mask for Bits {
    inline! {
        fn or(self, other: Self) -> Self { Self(self.0 | other.0) }
        fn unless(self, other: Self) -> Self { Self(self.0 & !other.0) }
        fn any(self) -> bool { self.0.any() }
    }
}

macro_rules! vector {
    ($name:ident, $wide:ident, $scalar:ty) => {
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        pub struct $name(wide::$wide);

        impl Lanes for $name {
            type Scalar = $scalar;
            type Mask = Bits;

            inline! {
                fn splat(value: $scalar) -> Self { Self(wide::$wide::splat(value)) }
                fn add(self, other: Self) -> Self { Self(self.0 + other.0) }
                fn mul(self, other: Self) -> Self { Self(self.0 * other.0) }
                fn less(self, other: Self) -> Bits { Bits(cast(self.0.simd_lt(other.0))) }
                fn is_nan(self) -> Bits { Bits(!cast::<_, wide::u32x4>(self.0.simd_eq(self.0))) }
                fn select(mask: Bits, yes: Self, no: Self) -> Self {
                    Self(cast::<_, wide::$wide>(mask.0).select(yes.0, no.0))
                }
                fn bits(mask: Bits) -> u8 { cast::<_, wide::$wide>(mask.0).to_bitmask() as u8 }
            }
        }
    };
}

vector!(F32x4, f32x4, f32);
vector!(F64x2, f64x2, f64);
vector!(I32x4, i32x4, i32);
vector!(I64x2, i64x2, i64);

macro_rules! float_vector {
    ($name:ident, $scalar:ty, |$lanes:pat_param| $total:expr) => {
        impl Float for $name {
            inline! {
                fn of(value: f64) -> Self { Self::splat(value as $scalar) }
                fn sub(self, other: Self) -> Self { Self(self.0 - other.0) }
                fn div(self, other: Self) -> Self { Self(self.0 / other.0) }
                fn sqrt(self) -> Self { Self(self.0.sqrt()) }
                fn equals(self, other: Self) -> Bits { Bits(cast(self.0.simd_eq(other.0))) }
                fn total(self) -> $scalar {
                    let $lanes = self.0.to_array();
                    $total
                }
            }
        }
    };
}

float_vector!(F32x4, f32, |[a, b, c, d]| (a + c) + (b + d));
float_vector!(F64x2, f64, |[a, b]| a + b);

impl Single for F32x4 {
    #[inline(always)]
    fn low_bits_as_exponent(self) -> Self {
        Self(cast(cast::<_, wide::u32x4>(self.0) << 23))
    }
}

/// `$bits` is a vector of unsigned lanes of the same size.
macro_rules! whole_vector {
    ($name:ident, $bits:ident, $neg:path, $abs:path) => {
        impl Vector for $name {
            inline! {
                fn at_most(self, other: Self) -> Bits { self.less(other).or(self.equals(other)) }
                fn differs(self, other: Self) -> Bits { Bits(!self.equals(other).0) }
                fn neg(self) -> Self { Self(self.0.to_array().map($neg).into()) }
                fn abs(self) -> Self { Self(self.0.to_array().map($abs).into()) }
                fn and(self, other: Self) -> Self { Self(self.0 & other.0) }
                fn xor(self, other: Self) -> Self { Self(self.0 ^ other.0) }
                fn up(self, bits: u32) -> Self { Self(cast(cast::<_, wide::$bits>(self.0) << bits)) }
                fn down(self, bits: u32) -> Self { Self(cast(cast::<_, wide::$bits>(self.0) >> bits)) }
            }
        }
    };
}

whole_vector!(F32x4, u32x4, std::ops::Neg::neg, f32::abs);
whole_vector!(F64x2, u64x2, std::ops::Neg::neg, f64::abs);
whole_vector!(I32x4, u32x4, i32::wrapping_neg, i32::wrapping_abs);
whole_vector!(I64x2, u64x2, i64::wrapping_neg, i64::wrapping_abs);

macro_rules! integer_vector {
    ($name:ident, $scalar:ty) => {
        impl Whole for $name {
            inline! {
                fn of(value: f64) -> Self { Self::splat(value as $scalar) }
                fn sub(self, other: Self) -> Self { Self(self.0 - other.0) }
                fn equals(self, other: Self) -> Bits { Bits(cast(self.0.simd_eq(other.0))) }
                fn floor_div(self, other: Self) -> Self { self.each(other, |a, b| floor_div(a as _, b as _) as _) }
            }
        }
    };
}

integer_vector!(I32x4, i32);
integer_vector!(I64x2, i64);

macro_rules! real_vector {
    ($name:ident, $scalar:ty, |$lanes:pat_param| $widened:expr, |$halves:pat_param| $narrowed:expr) => {
        impl Real for $name {
            inline! {
                fn floor(self) -> Self { Self(self.0.to_array().map(<$scalar>::floor).into()) }
                fn ceil(self) -> Self { Self(self.0.to_array().map(<$scalar>::ceil).into()) }
                fn round(self) -> Self { Self(self.0.to_array().map(<$scalar>::round_ties_even).into()) }
                fn widened(self) -> [F64x2; 2] {
                    let $lanes = self.0.to_array().map(f64::from);
                    $widened.map(|half| F64x2(half.into()))
                }
                fn narrowed(halves: [F64x2; 2]) -> Self {
                    let $halves = halves.map(|half| half.0.to_array());
                    Self($narrowed.map(|lane| lane as $scalar).into())
                }
            }
        }
    };
}

real_vector!(F32x4, f32, |[a, b, c, d]| [[a, b], [c, d]], |[[a, b], [c, d]]| [a, b, c, d]);
real_vector!(F64x2, f64, |lanes| [lanes; 2], |[low, _]| low);

impl F32x4 {
    /// The greatest lane, in every lane. None is NaN.
    #[inline(always)]
    pub fn greatest(self) -> Self {
        Self::splat(self.0.to_array().into_iter().fold(f32::MIN, f32::max))
    }
}

impl I32x4 {
    inline! {
        /// A lane for each byte.
        pub fn of_bytes(bytes: u32) -> Self { Self(bytes.to_ne_bytes().map(i32::from).into()) }

        /// Its own bytes, in the places that the bytes of `order` name. Those are below 16.
        pub fn swizzle(self, order: Self) -> Self {
            let bytes: [u8; 16] = cast(self.0);
            Self(cast(cast::<_, [u8; 16]>(order.0).map(|at| bytes[usize::from(at % 16)])))
        }

        /// Lane `k` of vector `j` becomes lane `j` of vector `k`.
        pub fn transposed(vectors: [Self; 4]) -> [Self; 4] { wide::i32x4::transpose(vectors.map(|vector| vector.0)).map(Self) }

        /// Truncates and saturates, with NaN as 0.
        pub fn of_floats(floats: F32x4) -> Self { Self(floats.0.to_array().map(|lane| lane as i32).into()) }
        pub fn to_floats(self) -> F32x4 { F32x4(self.0.to_array().map(|lane| lane as f32).into()) }
    }
}
