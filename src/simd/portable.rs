//! Vectors from the `wide` crate, which uses SSE2 or NEON where it can. It serves every target but wasm with SIMD.
//!
//! Each operation is one that IEEE 754 defines exactly, in the same order as in `wasm.rs`, so the bits are the same.

use super::{Float, Lanes, Mask, Single};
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
