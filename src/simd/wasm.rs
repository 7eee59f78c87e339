//! Vectors as v128. Nothing here is relaxed or fused, so every machine gives the same bits.

use super::vector::floor_div;
use super::{Float, Lanes, Mask, Real, Single, Vector, Whole};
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

macro_rules! whole_vector {
    ($name:ident, [$le:ident, $ne:ident, $neg:ident, $abs:ident, $shl:ident, $shr:ident]) => {
        impl Vector for $name {
            inline! {
                fn at_most(self, other: Self) -> v128 { $le(self.0, other.0) }
                fn differs(self, other: Self) -> v128 { $ne(self.0, other.0) }
                fn neg(self) -> Self { Self($neg(self.0)) }
                fn abs(self) -> Self { Self($abs(self.0)) }
                fn and(self, other: Self) -> Self { Self(v128_and(self.0, other.0)) }
                fn xor(self, other: Self) -> Self { Self(v128_xor(self.0, other.0)) }
                fn up(self, bits: u32) -> Self { Self($shl(self.0, bits)) }
                fn down(self, bits: u32) -> Self { Self($shr(self.0, bits)) }
            }
        }
    };
}

whole_vector!(F32x4, [f32x4_le, f32x4_ne, f32x4_neg, f32x4_abs, u32x4_shl, u32x4_shr]);
whole_vector!(F64x2, [f64x2_le, f64x2_ne, f64x2_neg, f64x2_abs, u64x2_shl, u64x2_shr]);
whole_vector!(I32x4, [i32x4_le, i32x4_ne, i32x4_neg, i32x4_abs, u32x4_shl, u32x4_shr]);
whole_vector!(I64x2, [i64x2_le, i64x2_ne, i64x2_neg, i64x2_abs, u64x2_shl, u64x2_shr]);

impl Whole for I32x4 {
    inline! {
        fn of(value: f64) -> Self { Self::splat(value as i32) }
        fn sub(self, other: Self) -> Self { Self(i32x4_sub(self.0, other.0)) }
        fn equals(self, other: Self) -> v128 { i32x4_eq(self.0, other.0) }
    }

    /// A division in float64 is exact for these. Adding 1.5 × 2⁵² then leaves the quotient in the lower word.
    #[inline(never)]
    fn floor_div(self, other: Self) -> Self {
        let half = |a: v128, b: v128| {
            let quotient = f64x2_floor(f64x2_div(f64x2_convert_low_i32x4(a), f64x2_convert_low_i32x4(b)));
            f64x2_add(quotient, f64x2_splat(6_755_399_441_055_744.0))
        };
        let upper = |words: Self| i64x2_shuffle::<1, 1>(words.0, words.0);
        let quotients = i32x4_shuffle::<0, 2, 4, 6>(half(self.0, other.0), half(upper(self), upper(other)));
        Self(quotients.unless(other.equals(Self::splat(0))))
    }
}

impl Whole for I64x2 {
    inline! {
        fn of(value: f64) -> Self { Self::splat(value as i64) }
        fn sub(self, other: Self) -> Self { Self(i64x2_sub(self.0, other.0)) }
        fn equals(self, other: Self) -> v128 { i64x2_eq(self.0, other.0) }
        fn floor_div(self, other: Self) -> Self { self.each(other, floor_div) }
    }
}

impl Real for F32x4 {
    inline! {
        fn floor(self) -> Self { Self(f32x4_floor(self.0)) }
        fn ceil(self) -> Self { Self(f32x4_ceil(self.0)) }
        fn round(self) -> Self { Self(f32x4_nearest(self.0)) }
        fn widened(self) -> [F64x2; 2] {
            let high = i64x2_shuffle::<1, 1>(self.0, self.0);
            [F64x2(f64x2_promote_low_f32x4(self.0)), F64x2(f64x2_promote_low_f32x4(high))]
        }
        fn narrowed([low, high]: [F64x2; 2]) -> Self {
            Self(i64x2_shuffle::<0, 2>(f32x4_demote_f64x2_zero(low.0), f32x4_demote_f64x2_zero(high.0)))
        }
    }
}

impl Real for F64x2 {
    inline! {
        fn floor(self) -> Self { Self(f64x2_floor(self.0)) }
        fn ceil(self) -> Self { Self(f64x2_ceil(self.0)) }
        fn round(self) -> Self { Self(f64x2_nearest(self.0)) }
        fn widened(self) -> [Self; 2] { [self, self] }
        fn narrowed([low, _]: [Self; 2]) -> Self { low }
    }
}

impl F32x4 {
    /// The greatest lane, in every lane. None is NaN.
    #[inline(always)]
    pub fn greatest(self) -> Self {
        let pairs = f32x4_pmax(self.0, i32x4_shuffle::<2, 3, 0, 1>(self.0, self.0));
        Self(f32x4_pmax(pairs, i32x4_shuffle::<1, 0, 3, 2>(pairs, pairs)))
    }
}

impl I32x4 {
    inline! {
        /// A lane for each byte.
        pub fn of_bytes(bytes: u32) -> Self {
            Self(u32x4_extend_low_u16x8(u16x8_extend_low_u8x16(u32x4_splat(bytes))))
        }

        /// Its own bytes, in the places that the bytes of `order` name. Those are below 16.
        pub fn swizzle(self, order: Self) -> Self { Self(u8x16_swizzle(self.0, order.0)) }
        /// Lane `k` of vector `j` becomes lane `j` of vector `k`.
        pub fn transposed([a, b, c, d]: [Self; 4]) -> [Self; 4] {
            let (ab_low, cd_low) = (i32x4_shuffle::<0, 4, 1, 5>(a.0, b.0), i32x4_shuffle::<0, 4, 1, 5>(c.0, d.0));
            let (ab_high, cd_high) = (i32x4_shuffle::<2, 6, 3, 7>(a.0, b.0), i32x4_shuffle::<2, 6, 3, 7>(c.0, d.0));
            [
                Self(i64x2_shuffle::<0, 2>(ab_low, cd_low)),
                Self(i64x2_shuffle::<1, 3>(ab_low, cd_low)),
                Self(i64x2_shuffle::<0, 2>(ab_high, cd_high)),
                Self(i64x2_shuffle::<1, 3>(ab_high, cd_high)),
            ]
        }

        /// Truncates and saturates, with NaN as 0.
        pub fn of_floats(floats: F32x4) -> Self { Self(i32x4_trunc_sat_f32x4(floats.0)) }
        pub fn to_floats(self) -> F32x4 { F32x4(f32x4_convert_i32x4(self.0)) }
    }
}
