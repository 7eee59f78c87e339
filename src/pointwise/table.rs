//! The tables of pointwise functions. A new function is a new row here. The build passes its name on to TypeScript.
//!
//! A row is `Variant = "name", [element types] -> result, |operands| SIMD body, "WGSL body";`
//!
//! - The element types are any of `f32`, `f64`, `i32`, `i64` and `bool`. The CPU gets a loop for each.
//! - The result is `Same`, for the operands' dtype, or `Truth`, for bool. A `Truth` body gives a mask.
//! - The SIMD body works on vectors of type `V`, with the methods of `crate::simd`.
//! - The WGSL body is one expression of type `F`, which is `f32` or `vec4f`. A function of one value has `x: F`, its
//!   `bits: U` and `slope: f32`, and NaN is passed through for it. A function of two has `a: F` and `b: F`. WGSL may
//!   assume that there is no NaN or infinity, so signs and zeros are told from the bits.

use super::kernel::{Same, kernel};
use crate::simd::{Float, Lanes, exp, exp_minus_one};

functions! {
    /// The function that a layer applies to each of its results. Each takes float32, and NaN stays NaN.
    pub enum Activation {
        /// `max(x, 0)`.
        Relu = "relu", [f32] -> Same,
            |x| x.greater_of(V::of(0.0)),
            "float(select(bits, ZERO, bits > SIGN))";

        /// `x` from zero up, and `exp(x) - 1` below.
        Elu = "elu", [f32] -> Same,
            |x| V::select(is_negative(x), exp_minus_one(minus_abs(x)), x),
            // Near zero the subtraction would leave no digits, so a series is used there.
            "select(x, select(exp(max(-abs(x), F(-200.0))) - 1.0, \
             x * (1.0 + x * (0.5 + x * (1.0 / 6.0 + x / 24.0))), abs(x) < F(0.05)), bits > SIGN)";

        /// `x` from zero up, and `x` times the given slope below. PyTorch's default slope is 0.01.
        LeakyRelu(slope = 0.01) = "leakyRelu", [f32] -> Same,
            |x| V::select(is_negative(x), x.mul(V::splat(slope)), x),
            "select(x, x * slope, bits > SIGN)";

        /// `1 / (1 + exp(-x))`.
        Sigmoid = "sigmoid", [f32] -> Same,
            |x| {
                let small = exp(minus_abs(x));
                V::select(is_negative(x), small, V::of(1.0)).div(V::of(1.0).add(small))
            },
            "select(F(1.0), exp(max(-abs(x), F(-200.0))), bits > SIGN) / (1.0 + exp(max(-abs(x), F(-200.0))))";

        /// The hyperbolic tangent.
        Tanh = "tanh", [f32] -> Same,
            |x| {
                let gap = exp_minus_one(minus_abs(x).add(minus_abs(x)));
                V::select(is_negative(x), gap, V::of(0.0).sub(gap)).div(gap.add(V::of(2.0)))
            },
            "select(tanh(clamp(x, F(-15.0), F(15.0))), x * (1.0 + x * x * (x * x / 7.5 - 1.0 / 3.0)), \
             abs(x) < F(0.05))";
    }
}

functions! {
    /// A function of one value.
    pub enum Unary {
        /// The square root.
        Sqrt = "sqrt", [f32, f64] -> Same, |x| x.sqrt(), "select(sqrt(x), F(0.0), (bits & ~SIGN) == ZERO)";
    }
}

functions! {
    /// A function of two values.
    pub enum Binary {
        /// `a + b`.
        Add = "add", [f32, f64] -> Same, |a, b| a.add(b), "a + b";
        /// `a - b`.
        Sub = "sub", [f32, f64] -> Same, |a, b| a.sub(b), "a - b";
        /// `a * b`.
        Mul = "mul", [f32, f64] -> Same, |a, b| a.mul(b), "a * b";
        /// `a / b`.
        Div = "div", [f32, f64] -> Same, |a, b| a.div(b), "a / b";
    }
}

functions! {
    /// A function of two values that ops are built from, and that users cannot name.
    pub enum Helper {
        /// `a / b`, or 0 where `b` is 0.
        DivOrZero = "divOrZero", [f32, f64] -> Same,
            |a, b| V::select(b.equals(V::of(0.0)), V::of(0.0), a.div(b)),
            "select(a / select(b, F(1.0), (bitcast<U>(b) & ~SIGN) == ZERO), F(0.0), (bitcast<U>(b) & ~SIGN) == ZERO)";
    }
}

inline! {
    fn is_negative<V: Float>(x: V) -> V::Mask {
        x.less(V::of(0.0))
    }

    /// Exponentials are taken of this, so that none overflows.
    fn minus_abs<V: Float>(x: V) -> V {
        V::select(is_negative(x), x, V::of(0.0).sub(x))
    }
}
