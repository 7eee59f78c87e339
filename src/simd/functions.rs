//! The elementary functions, on vectors of float32 or float64.
//!
//! Each brings its argument into a short range by an identity, and sums a Taylor series there. float64 takes more
//! terms of the same series. Results are within a few units of the last place.

use super::{F64x2, Float, Lanes, Mask, Real, Vector};
use std::f64::consts::{FRAC_1_PI, FRAC_2_SQRT_PI, FRAC_PI_2, LOG2_E, PI, SQRT_2};

/// A constant for a `Real` named `V`, loaded from memory as in `math.rs`. It may be given for each precision.
macro_rules! constant {
    ($value:expr) => {
        constant!($value, $value)
    };
    ($single:expr, $double:expr) => {{
        static SINGLES: Aligned<[f32; 4]> = Aligned([$single as f64 as f32; 4]);
        static DOUBLES: Aligned<[f64; 2]> = Aligned([$double as f64; 2]);
        let lanes: *const V = if V::IS_DOUBLE { (&raw const DOUBLES).cast() } else { (&raw const SINGLES).cast() };
        // SAFETY: both have the size and the alignment of a vector.
        unsafe { lanes.read_volatile() }
    }};
}

#[repr(align(16))]
struct Aligned<T>(#[allow(dead_code, reason = "it is read as a vector")] T);

/// `1/a + x/b + x²/c + ...` for the listed pairs of divisors. Those after the semicolon are for float64 alone. Pairing
/// the terms halves the chain of operations that must wait for one another.
macro_rules! series {
    ($x:ident: [$a:expr, $b:expr];) => { constant!(1.0 / $b).mul($x).add(constant!(1.0 / $a)) };
    ($x:ident: $last:tt; $($more:tt)+) => {
        if V::IS_DOUBLE { series!($x: $last $($more)+;) } else { series!($x: $last;) }
    };
    ($x:ident: $first:tt $([$a:expr, $b:expr])+; $($more:tt)*) => {
        series!($x: $([$a, $b])+; $($more)*).mul($x.mul($x)).add(series!($x: $first;))
    };
}

/// ln 2 in two parts. The first is so short that its multiples are exact.
const LN_2: (f64, f64) = (0.693_359_375, -2.121_944_400_546_905_8e-4);
/// Adding it to a small number rounds that to an integer, which is left in the low bits. For each precision.
const ROUNDER: (f64, f64) = ((3 << 22) as f64, (3u64 << 51) as f64);

/// With `x = n · ln 2 + r`, it is `2ⁿ · exp(r)`.
#[inline(never)]
pub fn exp<V: Real>(x: V) -> V {
    // Beyond these the result is 0 or infinite already.
    let x = x.greater_of(constant!(-110.0, -760.0)).lesser_of(constant!(110.0, 760.0));
    let n = x.mul(constant!(LOG2_E)).round();
    let r = x.sub(n.mul(constant!(LN_2.0))).sub(n.mul(constant!(LN_2.1)));
    let sum = near_expm1(r).add(constant!(1.0));
    // 2ⁿ is applied in two halves, since it may be too large or too small for a float when the result is not.
    let (half, biased) = (n.mul(constant!(0.5)).floor(), constant!(ROUNDER.0 + 127.0, ROUNDER.1 + 1023.0));
    sum.mul(half.add(biased).up(V::FRACTION_BITS)).mul(n.sub(half).add(biased).up(V::FRACTION_BITS))
}

/// `exp(r) - 1`, for `r` within half of ln 2 from zero.
#[inline(always)]
fn near_expm1<V: Real>(r: V) -> V {
    let rest = series!(r: [2.0, 6.0] [24.0, 120.0] [720.0, 5040.0];
        [40_320.0, 362_880.0] [3_628_800.0, 39_916_800.0] [479_001_600.0, 6_227_020_800.0]);
    rest.mul(r.mul(r)).add(r)
}

#[inline(always)]
pub fn expm1<V: Real>(x: V) -> V {
    V::select(x.abs().less(constant!(0.34)), near_expm1(x), exp(x).sub(constant!(1.0)))
}

/// With `x = 2ⁿ · m` and `m` near 1, it is `n · ln 2 + 2 · atanh((m - 1) / (m + 1))`.
#[inline(never)]
pub fn log<V: Real>(x: V) -> V {
    let (one, infinity, zero) = (constant!(1.0), constant!(f64::INFINITY), V::of(0.0));
    let is_subnormal = x.less(constant!(f32::MIN_POSITIVE, f64::MIN_POSITIVE));
    let normal = V::select(is_subnormal, x.mul(constant!(1u64 << 60)), x);
    let (rounder, m) = (constant!(ROUNDER.0, ROUNDER.1), normal.xor(normal.and(infinity)).xor(one));
    let n = normal.down(V::FRACTION_BITS).xor(rounder).sub(constant!(ROUNDER.0 + 127.0, ROUNDER.1 + 1023.0));
    let is_large = constant!(SQRT_2).less(m);
    let n = n.add(V::select(is_large, one, zero)).sub(V::select(is_subnormal, constant!(60.0), zero));
    let m = V::select(is_large, m.mul(constant!(0.5)), m);

    let ratio = m.sub(one).div(m.add(one));
    let square = ratio.mul(ratio);
    let rest = series!(square: [1.5, 2.5] [3.5, 4.5]; [5.5, 6.5] [7.5, 8.5] [9.5, 10.5]);
    let sum = rest.mul(square.mul(ratio)).add(ratio.add(ratio));
    let usual = n.mul(constant!(LN_2.1)).add(sum).add(n.mul(constant!(LN_2.0)));
    let is_special = x.at_most(zero).or(x.and(infinity).equals(infinity));
    if !is_special.any() {
        return usual;
    }
    // The root of a negative number is NaN, and that of infinity is infinity, as their logarithms are.
    V::select(is_special, V::select(x.equals(zero), infinity.neg(), x.sqrt()), usual)
}

/// `log(1 + x)`, corrected by what rounding took from `1 + x`.
#[inline(never)]
pub fn log1p<V: Real>(x: V) -> V {
    let sum = x.add(constant!(1.0));
    let (rough, correction) = (log(sum), x.sub(sum.sub(constant!(1.0))).div(sum));
    V::select(correction.is_nan(), rough, rough.add(correction))
}

/// `sin(x + turns · π)`, where `turns` is 0 or a half. A float32 that is far from zero is worked on as a float64.
#[inline(always)]
pub fn sine<V: Real>(x: V, turns: V) -> V {
    let (near, is_far) = (if V::IS_DOUBLE { x } else { near_sine(x, turns) }, constant!(10_000.0).less(x.abs()));
    if !V::IS_DOUBLE && !is_far.any() {
        return near;
    }
    let ([low, high], [turns, _]) = (x.widened(), turns.widened());
    let low = double_sine(low, turns);
    if V::IS_DOUBLE {
        V::narrowed([low, low])
    } else {
        V::select(is_far, V::narrowed([low, double_sine(high, turns)]), near)
    }
}

/// Whole half turns are taken off `x` in three parts, of which the first two are so short that their multiples are exact.
#[inline(always)]
fn near_sine<V: Real>(x: V, turns: V) -> V {
    let shifted = x.mul(constant!(FRAC_1_PI)).add(turns).add(constant!(ROUNDER.0, ROUNDER.1));
    let n = shifted.sub(constant!(ROUNDER.0, ROUNDER.1)).sub(turns);
    let r = x.sub(n.mul(constant!(3.140_625, 3.141_592_502_593_994)));
    let r = r.sub(n.mul(constant!(9.675_025_939_941_406e-4, 1.509_957_883_172_319_3e-7)));
    let r = r.sub(n.mul(constant!(1.509_957_990_978_376_4e-7, 1.078_060_571_631_623_8e-14)));
    // Only an `x` that is too large to have a sine leaves more than a quarter turn.
    let angle = if V::IS_DOUBLE { r.abs().lesser_of(constant!(2.0)) } else { r.abs() };
    let square = angle.mul(angle);
    let rest = series!(square: [-6.0, 120.0] [-5040.0, 362_880.0] [-39_916_800.0, 6_227_020_800.0];
        [-1_307_674_368_000.0, 355_687_428_096_000.0] [-121_645_100_408_832_000.0, 51_090_942_171_709_440_000.0]);
    // An odd number of half turns changes the sign.
    let sign = r.xor(r.abs()).xor(shifted.up(if V::IS_DOUBLE { 63 } else { 31 }));
    rest.mul(square.mul(angle)).add(angle).lesser_of(constant!(1.0)).xor(sign)
}

#[inline(never)]
fn double_sine(x: F64x2, turns: F64x2) -> F64x2 {
    near_sine(x, turns)
}

/// It is worked out in float64, since near a pole the cosine needs more digits than the angle has.
#[inline(always)]
pub fn tan<V: Real>(x: V) -> V {
    x.in_doubles(x, |x, _| double_sine(x, F64x2::of(0.0)).div(double_sine(x, F64x2::of(0.5))))
}

/// The point is mirrored into the first eighth of the circle, and its angle there is halved twice.
#[inline(never)]
pub fn atan2<V: Real>(y: V, x: V) -> V {
    let (zero, one, is_steep) = (V::of(0.0), constant!(1.0), x.abs().less(y.abs()));
    let (short, long) = (V::select(is_steep, x, y).abs(), V::select(is_steep, y, x).abs());
    // Two zeros, or two infinities, have no quotient.
    let slope = V::select(short.equals(long), V::select(long.equals(zero), zero, one), short.div(long));
    let halved = |t: V| t.div(t.mul(t).add(one).sqrt().add(one));
    let t = halved(halved(slope));
    let square = t.mul(t);
    let rest = series!(square: [-3.0, 5.0] [-7.0, 9.0]; [-11.0, 13.0] [-15.0, 17.0] [-19.0, 21.0]);
    let angle = rest.mul(square.mul(t)).add(t).mul(constant!(4.0));
    let angle = V::select(is_steep, constant!(FRAC_PI_2).sub(angle), angle);
    with_sign_of(y, V::select(with_sign_of(x, one).less(zero), constant!(PI).sub(angle), angle))
}

/// `size` is not negative.
#[inline(always)]
fn with_sign_of<V: Real>(x: V, size: V) -> V {
    size.xor(x.xor(x.abs()))
}

/// float64 sums a series whose terms are all positive. float32 takes Taylor's series near zero, and elsewhere formula
/// 7.1.26 of Abramowitz and Stegun, which is within 1.5e-7.
#[inline(always)]
pub fn erf<V: Real>(x: V) -> V {
    let (one, size) = (constant!(1.0), x.abs().lesser_of(constant!(6.0)));
    let (square, first) = (size.mul(size), size.mul(constant!(FRAC_2_SQRT_PI)));
    let bell = exp(square.neg());
    if V::IS_DOUBLE {
        let (mut term, mut sum, mut odd) = (first, first, one);
        while sum.less(sum.add(term)).any() {
            odd = odd.add(constant!(2.0));
            term = term.mul(square.add(square)).div(odd);
            sum = sum.add(term);
        }
        return with_sign_of(x, V::select(size.equals(constant!(6.0)), one, sum.mul(bell).lesser_of(one)));
    }
    let near = series!(square: [1.0, -3.0] [10.0, -42.0] [216.0, -1320.0];).mul(first);
    let t = one.div(size.mul(constant!(0.327_591_1)).add(one));
    let mut sum = t.mul(constant!(1.061_405_429)).add(constant!(-1.453_152_027));
    sum = t.mul(t.mul(sum).add(constant!(1.421_413_741))).add(constant!(-0.284_496_736));
    sum = t.mul(t.mul(sum).add(constant!(0.254_829_592)));
    with_sign_of(x, V::select(size.less(constant!(0.55)), near, one.sub(sum.mul(bell))))
}

/// It is worked out in float64, since the exponential magnifies the error of the logarithm.
#[inline(always)]
pub fn pow<V: Real>(base: V, exponent: V) -> V {
    base.in_doubles(exponent, power)
}

/// A small whole exponent is applied by repeated squaring, which is quick, and exact where the result can be.
#[inline(never)]
fn power(base: F64x2, exponent: F64x2) -> F64x2 {
    type V = F64x2;
    let (zero, one, size) = (V::of(0.0), constant!(1.0), base.abs());
    let halved = |n: V| n.mul(constant!(0.5)).floor();
    let is_odd = |n: V| n.sub(halved(n)).sub(halved(n)).equals(one);
    let is_fraction = exponent.floor().differs(exponent);
    let is_general = is_fraction.or(constant!(64.0).less(exponent.abs()));

    let (mut result, mut square, mut rest) = (one, size, V::select(is_general, zero, exponent.abs()));
    while zero.less(rest).any() {
        result = V::select(is_odd(rest), result.mul(square), result);
        (square, rest) = (square.mul(square), halved(rest));
    }
    result = V::select(exponent.less(zero), one.div(result), result);
    if is_general.any() {
        result = V::select(is_general.unless(size.equals(one)), exp(exponent.mul(log(size))), result);
        let is_negative = base.less(zero).unless(size.equals(constant!(f64::INFINITY)));
        result = V::select(is_fraction, V::select(is_negative, constant!(f64::NAN), result), result);
    }
    V::select(is_odd(exponent), result.xor(base.xor(size)), result)
}

/// `x` times the share of a normal distribution that lies below it. The tail's share is formula 26.2.17 of Abramowitz
/// and Stegun's Handbook of Mathematical Functions, which is within 7.5e-8 of it.
#[inline(always)]
pub fn gelu<V: Real>(x: V) -> V {
    // From here on the tail is 0.
    let size = x.abs().lesser_of(constant!(15.0));
    let t = constant!(1.0).div(size.mul(constant!(0.231_641_9)).add(constant!(1.0)));
    let mut sum = t.mul(constant!(1.330_274_429)).add(constant!(-1.821_255_978));
    sum = t.mul(t.mul(sum).add(constant!(1.781_477_937))).add(constant!(-0.356_563_782));
    sum = t.mul(t.mul(sum).add(constant!(0.319_381_53)));
    let density = exp(size.mul(size).mul(constant!(-0.5))).mul(constant!(0.398_942_28));
    x.greater_of(V::of(0.0)).sub(size.mul(density).mul(sum))
}
