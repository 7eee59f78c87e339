//! Vectors as v128. Nothing here is relaxed or fused, so every machine gives the same bits.

use super::{Float, Lanes, Mask, Single};
use std::arch::wasm32::*;

impl Mask for v128 {
    inline! {
        fn or(self, other: Self) -> Self { v128_or(self, other) }
        fn unless(self, other: Self) -> Self { v128_andnot(self, other) }
        fn any(self) -> bool { v128_any_true(self) }
    }
}

macro_rules! vector {
    ($name:ident, $scalar:ty, [$splat:ident, $add:ident, $mul:ident, $lt:ident, $ne:ident, $bits:ident] $(, [$max:ident, $min:ident])?) => {
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        pub struct $name(v128);

        impl Lanes for $name {
            type Scalar = $scalar;
            type Mask = v128;

            inline! {
                fn splat(value: $scalar) -> Self { Self($splat(value)) }
                fn add(self, other: Self) -> Self { Self($add(self.0, other.0)) }
                fn mul(self, other: Self) -> Self { Self($mul(self.0, other.0)) }
                fn less(self, other: Self) -> v128 { $lt(self.0, other.0) }
                fn is_nan(self) -> v128 { $ne(self.0, self.0) }
                fn select(mask: v128, yes: Self, no: Self) -> Self { Self(v128_bitselect(yes.0, no.0, mask)) }
                fn bits(mask: v128) -> u8 { $bits(mask) }
                $(
                    fn greater_of(self, other: Self) -> Self { Self($max(self.0, other.0)) }
                    fn lesser_of(self, other: Self) -> Self { Self($min(self.0, other.0)) }
                )?
            }
        }
    };
}

vector!(F32x4, f32, [f32x4_splat, f32x4_add, f32x4_mul, f32x4_lt, f32x4_ne, i32x4_bitmask], [f32x4_pmax, f32x4_pmin]);
vector!(F64x2, f64, [f64x2_splat, f64x2_add, f64x2_mul, f64x2_lt, f64x2_ne, i64x2_bitmask], [f64x2_pmax, f64x2_pmin]);
vector!(I32x4, i32, [i32x4_splat, i32x4_add, i32x4_mul, i32x4_lt, i32x4_ne, i32x4_bitmask], [i32x4_max, i32x4_min]);
vector!(I64x2, i64, [i64x2_splat, i64x2_add, i64x2_mul, i64x2_lt, i64x2_ne, i64x2_bitmask]);

macro_rules! float_vector {
    ($name:ident, $scalar:ty, [$sub:ident, $div:ident, $sqrt:ident, $eq:ident], $total:ident) => {
        impl Float for $name {
            inline! {
                fn of(value: f64) -> Self { Self::splat(value as $scalar) }
                fn sub(self, other: Self) -> Self { Self($sub(self.0, other.0)) }
                fn div(self, other: Self) -> Self { Self($div(self.0, other.0)) }
                fn sqrt(self) -> Self { Self($sqrt(self.0)) }
                fn equals(self, other: Self) -> v128 { $eq(self.0, other.0) }
                fn total(self) -> $scalar { $total(self.0) }
            }
        }
    };
}

float_vector!(F32x4, f32, [f32x4_sub, f32x4_div, f32x4_sqrt, f32x4_eq], total_of_four);
float_vector!(F64x2, f64, [f64x2_sub, f64x2_div, f64x2_sqrt, f64x2_eq], total_of_two);

inline! {
    fn total_of_four(v: v128) -> f32 {
        let pairs = f32x4_add(v, i32x4_shuffle::<2, 3, 2, 3>(v, v));
        f32x4_extract_lane::<0>(pairs) + f32x4_extract_lane::<1>(pairs)
    }

    fn total_of_two(v: v128) -> f64 {
        f64x2_extract_lane::<0>(v) + f64x2_extract_lane::<1>(v)
    }
}

impl Single for F32x4 {
    #[inline(always)]
    fn low_bits_as_exponent(self) -> Self {
        Self(i32x4_shl(self.0, 23))
    }
}
