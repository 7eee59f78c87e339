//! The exponential at or below zero, which is all that softmax and most activations need. It is quicker than the one in
//! `functions`, and is inlined into their loops.

use super::{F32x4, F64x2, Float, Single};

pub trait Exp: Float {
    /// For `self` ≤ 0, or NaN.
    fn exp_below_zero(self) -> Self;
}

/// A constant that is loaded from memory. V8 would build a vector literal anew, in several instructions, at each use.
macro_rules! constant {
    ($value:expr) => {{
        static LANES: Aligned = Aligned([$value as f32; 4]);
        // SAFETY: a `Single` is at most four f32, and `Aligned` has a vector's alignment.
        unsafe { (&raw const LANES.0).cast::<V>().read_volatile() }
    }};
}

#[repr(align(16))]
struct Aligned([f32; 4]);

/// ln 2, with the first part short enough that its multiples are exact.
const LN_2: (f64, f64) = (0.693_359_375, std::f64::consts::LN_2 - 0.693_359_375);

/// Gives `(s, p)` with `exp(x) = s · (1 + p)` within an ULP or so, for `x` ≤ 0 or NaN.
#[inline(always)]
fn parts<V: Single>(x: V) -> (V, V) {
    /// Adding it rounds to an integer and leaves that, plus a bias for 2^(n + 64), in the low bits.
    const ROUNDER: f64 = (3 << 22) as f64 + 127.0 + 64.0;

    let vanishes = x.less(constant!(-104.0));
    let x = V::select(vanishes, V::of(0.0), x);
    let shifted = x.mul(constant!(std::f64::consts::LOG2_E)).add(constant!(ROUNDER));
    let n = shifted.sub(constant!(ROUNDER));
    let r = x.sub(n.mul(constant!(LN_2.0))).sub(n.mul(constant!(LN_2.1)));
    // Taylor's series, paired up to shorten the chain of dependent operations.
    let square = r.mul(r);
    let low = constant!(1.0 / 2.0).add(r.mul(constant!(1.0 / 6.0)));
    let middle = constant!(1.0 / 24.0).add(r.mul(constant!(1.0 / 120.0)));
    let high = constant!(1.0 / 720.0).add(r.mul(constant!(1.0 / 5040.0)));
    let p = r.add(square.mul(low.add(square.mul(middle.add(square.mul(high))))));
    // In two factors, so that the scale can be subnormal.
    let scale = shifted.low_bits_as_exponent().mul(constant!(1.0 / (1u128 << 64) as f64));
    (V::select(vanishes, V::of(0.0), scale), p)
}

/// `exp(x) - 1` for `x` ≤ 0, accurate near zero.
#[inline(always)]
pub fn exp_minus_one<V: Single>(x: V) -> V {
    let (scale, p) = parts(x);
    scale.mul(p).add(scale.sub(constant!(1.0)))
}

#[inline(always)]
pub fn exp<V: Single>(x: V) -> V {
    let (scale, p) = parts(x);
    scale.mul(p.add(constant!(1.0)))
}

/// `1 / (1 + exp(-x))`, as PyTorch has it, within 3 ULP. Gated layers spend most of their time here, so it has an
/// exponential of its own, which needs no subnormal results and may overflow to infinity.
#[inline(always)]
pub fn sigmoid<V: Single>(x: V) -> V {
    /// Adding it rounds to an integer and leaves that, plus the exponent's bias, in the low bits.
    const ROUNDER: f64 = (3 << 22) as f64 + 127.0;

    let x = x.greater_of(constant!(-88.5)).lesser_of(constant!(30.0));
    let shifted = x.mul(constant!(-std::f64::consts::LOG2_E)).add(constant!(ROUNDER));
    let n = shifted.sub(constant!(ROUNDER));
    let r = n.mul(constant!(-LN_2.0)).sub(x).sub(n.mul(constant!(LN_2.1)));
    // The polynomial with the least relative error for |r| ≤ ln 2 / 2, which is 1.05e-7.
    let (square, one) = (r.mul(r), constant!(1.0));
    let low = r.mul(constant!(0.166_671_14)).add(constant!(0.499_992_3));
    let high = r.mul(constant!(0.008_312_525)).add(constant!(0.041_890_113));
    let power = square.mul(high).add(low).mul(square).add(r).add(one);
    one.div(power.mul(shifted.low_bits_as_exponent()).add(one))
}

impl Exp for F32x4 {
    #[inline(always)]
    fn exp_below_zero(self) -> Self {
        exp(self)
    }
}

impl Exp for F64x2 {
    #[inline(always)]
    fn exp_below_zero(self) -> Self {
        super::functions::exp(self)
    }
}
