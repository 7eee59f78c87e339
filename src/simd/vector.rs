//! What only whole vectors do: the operations that the pointwise functions are made of.

use super::{F64x2, Float, Lanes};

pub trait Vector: Lanes {
    fn at_most(self, other: Self) -> Self::Mask;
    fn differs(self, other: Self) -> Self::Mask;
    fn neg(self) -> Self;
    fn abs(self) -> Self;
    fn and(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// Shifts the bits of each lane toward its top, and fills with zeros.
    fn up(self, bits: u32) -> Self;
    /// Shifts the bits of each lane toward its bottom, and fills with zeros.
    fn down(self, bits: u32) -> Self;

    /// Applies a function that has no vector instruction to each pair of lanes.
    #[inline(always)]
    fn each(mut self, other: Self, function: impl Fn(Self::Scalar, Self::Scalar) -> Self::Scalar) -> Self {
        let (lanes, others) = ((&raw mut self).cast::<Self::Scalar>(), (&raw const other).cast::<Self::Scalar>());
        for lane in 0..Self::LANES {
            // SAFETY: a vector is its lanes, side by side.
            unsafe { *lanes.add(lane) = function(*lanes.add(lane), *others.add(lane)) };
        }
        self
    }
}

/// A vector of integers. Its methods are named as those of `Float` are, so that one expression serves both.
pub trait Whole: Vector {
    fn of(value: f64) -> Self;
    fn sub(self, other: Self) -> Self;
    fn equals(self, other: Self) -> Self::Mask;
    /// Python's `self // other`, which wraps, or 0 for a divisor of 0.
    fn floor_div(self, other: Self) -> Self;

    /// Python's `self % other`, or 0 for a divisor of 0.
    #[inline(always)]
    fn modulo(self, other: Self) -> Self {
        Self::select(other.equals(Self::of(0.0)), other, self.sub(other.mul(self.floor_div(other))))
    }
}

/// `Whole::floor_div` of one lane.
#[inline(never)]
pub fn floor_div(a: i64, b: i64) -> i64 {
    if b == 0 {
        return 0;
    }
    let quotient = a.wrapping_div(b);
    quotient - i64::from((quotient.wrapping_mul(b) != a) & (a ^ b < 0))
}

/// A vector of floats.
pub trait Real: Vector + Float {
    const IS_DOUBLE: bool = Self::LANES == 2;
    /// The bits of a lane that lie below its exponent.
    const FRACTION_BITS: u32 = if Self::IS_DOUBLE { 52 } else { 23 };

    fn floor(self) -> Self;
    fn ceil(self) -> Self;
    /// A half goes to the even neighbour.
    fn round(self) -> Self;
    /// The first two lanes and the last two, in float64. A vector of two lanes gives itself twice.
    fn widened(self) -> [F64x2; 2];
    /// The opposite of `widened`.
    fn narrowed(halves: [F64x2; 2]) -> Self;

    /// Applies a function of float64 to vectors of either precision.
    #[inline(always)]
    fn in_doubles(self, other: Self, function: fn(F64x2, F64x2) -> F64x2) -> Self {
        let (own, others) = (self.widened(), other.widened());
        let low = function(own[0], others[0]);
        Self::narrowed([low, if Self::IS_DOUBLE { low } else { function(own[1], others[1]) }])
    }

    /// Python's `self % other`, or NaN for a divisor of 0.
    #[inline(never)]
    fn modulo(self, other: Self) -> Self {
        self.in_doubles(other, remainders)
    }
}

#[inline(never)]
fn remainders(a: F64x2, b: F64x2) -> F64x2 {
    a.each(b, |a, b| {
        let rest = a % b;
        if rest != 0.0 && (rest < 0.0) != (b < 0.0) { rest + b } else { rest.copysign(b) }
    })
}
