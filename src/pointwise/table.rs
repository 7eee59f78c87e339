//! The tables of pointwise functions. A new function is a new row here. The build passes its name on to TypeScript.
//!
//! A row is `Variant = "name", [element types] -> result, |operands| SIMD body, "WGSL body", "WGSL body for integers";`
//!
//! - The element types are any of `f32`, `f64`, `i32`, `i64` and `bool`. The CPU gets a loop for each.
//! - The result is `Same`, for the operands' dtype, or `Truth`, for bool. A `Truth` body gives a mask.
//! - The SIMD body works on vectors of type `V`, with the methods of `crate::simd`.
//! - A WGSL body is one expression of 32-bit lanes. The second is needed only by a row that takes floats and integers.
//!   `shaders/shared/activation.wgsl` says what an activation may use, and `shaders/shared/binary.wgsl` what the others
//!   may. WGSL may assume that there is no NaN or infinity, so those, signs and zeros are told from the bits.

use super::kernel::{Same, Truth, kernel};
use crate::simd::{Float, Lanes, Mask, Real, Vector, Whole, exp_minus_one, functions, sigmoid};

functions! {
    /// The function that a layer applies to each of its results. Each takes float32, and NaN stays NaN.
    pub enum Activation {
        /// `max(x, 0)`.
        Relu = "relu", [f32] -> Same, |x| x.greater_of(V::of(0.0)), "ramp";

        /// `x` from zero up, and `exp(x) - 1` below.
        Elu = "elu", [f32] -> Same,
            |x| V::select(is_negative(x), exp_minus_one(minus_abs(x)), x),
            // Near zero the subtraction would leave no digits, so a series is used there.
            "select(x, select(decay(x) - 1.0, \
             x * (1.0 + x * (0.5 + x * (1.0 / 6.0 + x / 24.0))), abs(x) < F(0.05)), bits > SIGN)";

        /// `x` from zero up, and `x` times the given slope below. PyTorch's default slope is 0.01.
        LeakyRelu(slope = 0.01) = "leakyRelu", [f32] -> Same,
            |x| V::select(is_negative(x), x.mul(V::splat(slope)), x),
            "select(x, x * slope, bits > SIGN)";

        /// `1 / (1 + exp(-x))`.
        Sigmoid = "sigmoid", [f32] -> Same, |x| sigmoid(x), "sigmoid(x)";

        /// The hyperbolic tangent.
        Tanh = "tanh", [f32] -> Same,
            |x| {
                let gap = exp_minus_one(minus_abs(x).add(minus_abs(x)));
                V::select(is_negative(x), gap, V::of(0.0).sub(gap)).div(gap.add(V::of(2.0)))
            },
            "select(sign(x) * (1.0 - decay(x) * decay(x)) / (1.0 + decay(x) * decay(x)), \
             x * (1.0 + x * x * (x * x / 7.5 - 1.0 / 3.0)), abs(x) < F(0.1))";

        /// `x` times the share of a normal distribution that lies below it. This is the exact form, PyTorch's default.
        Gelu = "gelu", [f32] -> Same, |x| functions::gelu(x), "ramp - gelu_gap(min(abs(x), F(15.0)))";

        /// `x * sigmoid(x)`.
        Silu = "silu", [f32] -> Same, |x| x.mul(sigmoid(x)), "x * sigmoid(x)";

        /// `log(1 + exp(x))`.
        Softplus = "softplus", [f32] -> Same,
            |x| x.greater_of(V::of(0.0)).add(functions::log1p(functions::exp(minus_abs(x)))),
            "ramp + log_of_one_plus(decay(x))";
    }
}

functions! {
    /// A function of one value, with PyTorch's meaning. A GPU takes no float64 or int64.
    pub enum Unary {
        /// `-x`, of floats or integers.
        Neg = "neg", [f32, f64, i32, i64] -> Same, |a| a.neg(), "left ^ SIGN", "-i";
        /// The magnitude of floats or integers.
        Abs = "abs", [f32, f64, i32, i64] -> Same, |a| a.abs(), "left & ~SIGN", "abs(i)";
        /// -1, 0 or 1, of floats or integers. NaN gives 0.
        Sign = "sign", [f32, f64, i32, i64] -> Same,
            |a| V::select(V::of(0.0).less(a), V::of(1.0), V::select(a.less(V::of(0.0)), V::of(-1.0), V::of(0.0))),
            "select((left & SIGN) | ONE, ZERO, is_nan(left) | is_zero(left))", "sign(i)";
        /// Rounds a float down.
        Floor = "floor", [f32, f64] -> Same, |a| a.floor(), "floor(a)";
        /// Rounds a float up.
        Ceil = "ceil", [f32, f64] -> Same, |a| a.ceil(), "ceil(a)";
        /// Rounds a float to the nearest integer, and a half to the even one.
        Round = "round", [f32, f64] -> Same, |a| a.round(), "round(a)";
        /// The square root.
        Sqrt = "sqrt", [f32, f64] -> Same, |a| a.sqrt(), "of_positive(left, sqrt(a), left, INFINITY)";
        /// `1 / sqrt(x)`.
        Rsqrt = "rsqrt", [f32, f64] -> Same,
            |a| V::of(1.0).div(a.sqrt()), "of_positive(left, inverseSqrt(a), left | INFINITY, ZERO)";
        /// The exponential.
        Exp = "exp", [f32, f64] -> Same, |a| functions::exp(a), "select(exp_of(tame(left), F()), left, is_nan(left))";
        /// `exp(x) - 1`, which stays accurate near zero.
        Expm1 = "expm1", [f32, f64] -> Same, |a| functions::expm1(a), "expm1(left)";
        /// The natural logarithm.
        Log = "log", [f32, f64] -> Same, |a| functions::log(a), "log1p_of(left, F())";
        /// `log(1 + x)`, which stays accurate near zero.
        Log1p = "log1p", [f32, f64] -> Same,
            |a| functions::log1p(a), "log1p_of(bitcast<U>(a + 1.0), difference(a, difference(a + 1.0, F(1.0))))";
        /// The sine of an angle in radians.
        Sin = "sin", [f32, f64] -> Same, |a| functions::sine(a, V::of(0.0)), "sine(left, 0)";
        /// The cosine of an angle in radians.
        Cos = "cos", [f32, f64] -> Same, |a| functions::sine(a, V::of(0.5)), "sine(left, 1)";
        /// The tangent of an angle in radians.
        Tan = "tan", [f32, f64] -> Same,
            |a| functions::tan(a), "select(NAN, divide(sine(left, 0), sine(left, 1)), is_finite(left))";
        /// The angle, from -π/2 to π/2, that has this sine.
        Asin = "asin", [f32, f64] -> Same, |a| functions::atan2(a, other_leg(a)), "angle(left, other_leg(left))";
        /// The angle, from 0 to π, that has this cosine.
        Acos = "acos", [f32, f64] -> Same, |a| functions::atan2(other_leg(a), a), "angle(other_leg(left), left)";
        /// The angle, from -π/2 to π/2, that has this tangent.
        Atan = "atan", [f32, f64] -> Same, |a| functions::atan2(a, V::of(1.0)), "angle(left, ONE)";
        /// The error function.
        Erf = "erf", [f32, f64] -> Same, |a| functions::erf(a), "erf(left)";
        /// Whether a float is NaN.
        IsNan = "isNaN", [f32, f64] -> Truth, |a| a.is_nan(), "U(is_nan(left))";
        /// Whether a float is neither NaN nor an infinity.
        IsFinite = "isFinite", [f32, f64] -> Truth, |a| a.abs().less(V::of(f64::INFINITY)), "U(is_finite(left))";
        /// The opposite of a bool.
        Not = "not", [bool] -> Truth, |a| a.equals(V::of(0.0)), "1 - i";
    }
}

functions! {
    /// A function of two values, with PyTorch's meaning. Integers wrap. A GPU takes no float64 or int64.
    pub enum Binary {
        /// `a + b`.
        Add = "add", [f32, f64, i32, i64] -> Same, |a, b| a.add(b), "a + b", "i + j";
        /// `a - b`.
        Sub = "sub", [f32, f64, i32, i64] -> Same, |a, b| a.sub(b), "a - b", "i - j";
        /// `a * b`.
        Mul = "mul", [f32, f64, i32, i64] -> Same, |a, b| a.mul(b), "a * b", "i * j";
        /// `a / b`, of floats, correctly rounded.
        Div = "div", [f32, f64] -> Same, |a, b| a.div(b), "divide(left, right)";
        /// The lesser of the two. NaN wins.
        Minimum = "minimum", [f32, f64, i32, i64] -> Same,
            |a, b| V::select(b.is_nan(), b, a.lesser_of(b)),
            "select(left, right, is_nan(right) | is_below(right, left))", "min(i, j)";
        /// The greater of the two. NaN wins.
        Maximum = "maximum", [f32, f64, i32, i64] -> Same,
            |a, b| V::select(b.is_nan(), b, a.greater_of(b)),
            "select(left, right, is_nan(right) | is_below(left, right))", "max(i, j)";
        /// `a` to the power `b`, of floats. A negative base takes whole exponents, and 0⁰ is 1.
        Pow = "pow", [f32, f64] -> Same, |a, b| functions::pow(a, b), "power(left, right)";
        /// `a / b` rounded down, of integers. A divisor of 0 is an error.
        FloorDiv = "floorDiv", [i32, i64] -> Same, |a, b| a.floor_div(b),
            "select(floor_div(i, j), I(), j == I())";
        /// The remainder of a division that is rounded down, which has the sign of `b`. A divisor of 0 is an error for
        /// integers, and gives NaN for floats.
        Mod = "mod", [f32, f64, i32, i64] -> Same,
            |a, b| a.modulo(b), "modulo(left, right)", "select(i - j * floor_div(i, j), I(), j == I())";
        /// The angle, from -π to π, of the point whose y is `a` and whose x is `b`.
        Atan2 = "atan2", [f32, f64] -> Same, |a, b| functions::atan2(a, b), "angle(left, right)";
        /// `a == b`, of floats, integers or bool.
        Eq = "eq", [f32, f64, i32, i64, bool] -> Truth, |a, b| a.equals(b), "U(is_same(left, right))", "U(i == j)";
        /// `a != b`.
        Ne = "ne", [f32, f64, i32, i64, bool] -> Truth, |a, b| a.differs(b), "U(!is_same(left, right))", "U(i != j)";
        /// `a < b`.
        Lt = "lt", [f32, f64, i32, i64, bool] -> Truth, |a, b| a.less(b), "U(is_below(left, right))", "U(i < j)";
        /// `a <= b`.
        Le = "le", [f32, f64, i32, i64, bool] -> Truth,
            |a, b| a.at_most(b), "U(is_below(left, right) | is_same(left, right))", "U(i <= j)";
        /// `a > b`.
        Gt = "gt", [f32, f64, i32, i64, bool] -> Truth, |a, b| b.less(a), "U(is_below(right, left))", "U(i > j)";
        /// `a >= b`.
        Ge = "ge", [f32, f64, i32, i64, bool] -> Truth,
            |a, b| b.at_most(a), "U(is_below(right, left) | is_same(left, right))", "U(i >= j)";
        /// Whether two bools are both true.
        And = "and", [bool] -> Truth, |a, b| V::of(0.0).less(a.and(b)), "i & j";
        /// Whether either of two bools is true.
        Or = "or", [bool] -> Truth, |a, b| V::of(0.0).less(a).or(V::of(0.0).less(b)), "i | j";
    }
}

functions! {
    /// A function of two values that ops are built from, and that users cannot name.
    pub enum Helper {
        /// `a / b`, or 0 where `b` is 0.
        DivOrZero = "divOrZero", [f32, f64] -> Same,
            |a, b| V::select(b.equals(V::of(0.0)), V::of(0.0), a.div(b)),
            "select(divide(left, right), ZERO, is_zero(right))";
        /// Whether `a + b` wraps.
        SumWraps = "sumWraps", [i32, i64] -> Truth,
            |a, b| a.add(b).xor(a).and(a.add(b).xor(b)).less(V::of(0.0)), "U((((i + j) ^ i) & ((i + j) ^ j)) < I())";
        /// `a * b`, but 0 where `a` is 0, even if `b` is not finite there.
        TimesOrZero = "timesOrZero", [f32] -> Same,
            |a, b| V::select(a.equals(V::of(0.0)), a, a.mul(b)), "select(bitcast<U>(a * b), left, is_zero(left))";
        /// `a`, but 0 where `b` is 0 and `a` is not finite.
        FiniteUnless = "finiteUnless", [f32] -> Same,
            |a, b| V::select(b.differs(V::of(0.0)).or(a.abs().less(V::of(f64::INFINITY))), a, V::of(0.0)),
            "select(left, ZERO, is_zero(right) & !is_finite(left))";
    }
}

inline! {
    fn is_negative<V: Float>(x: V) -> V::Mask {
        x.less(V::of(0.0))
    }

    /// Of a right triangle whose longest side is 1.
    fn other_leg<V: Real>(x: V) -> V {
        V::of(1.0).sub(x).mul(V::of(1.0).add(x)).sqrt()
    }

    /// Exponentials are taken of this, so that none overflows.
    fn minus_abs<V: Real>(x: V) -> V {
        x.abs().neg()
    }
}
