//! Gradients of the functions that work element by element.

use crate::exec::term::Term;
use crate::ir::Function;
use crate::pointwise::{Activation, Binary, Helper, Unary};
use std::f64::consts::{FRAC_2_SQRT_PI, TAU};

/// The gradient of operand number `at`, before its broadcast is undone. `y` is the result.
pub fn partial<'a>(function: Function, operands: &[Term<'a>], at: usize, g: Term<'a>, y: Term<'a>) -> Term<'a> {
    match function {
        Function::Unary(function) => unary(function, g, operands[0], y),
        Function::Activation(function) => activation(function, g, operands[0], y),
        Function::Binary(function) => binary(function, at, g, operands[0], operands[1], y),
        Function::Helper(function) => helper(function, at, g, operands[0], operands[1], y),
        Function::Choice if at == 0 => operands[2].choose(g, 0.0),
        Function::Choice => operands[2].choose(0.0, g),
    }
}

fn unary<'a>(function: Unary, g: Term<'a>, x: Term<'a>, y: Term<'a>) -> Term<'a> {
    match function {
        Unary::Neg => -g,
        Unary::Abs => g * x.map(Unary::Sign),
        Unary::Sign | Unary::Floor | Unary::Ceil | Unary::Round => g.sheet.zeros(&x.shape()),
        Unary::Sqrt => g / (y * 2.0),
        Unary::Rsqrt => g * (y * y * y * -0.5),
        Unary::Exp => g * y,
        Unary::Expm1 => g * x.exp(),
        Unary::Log => g / x,
        Unary::Log1p => g / (x + 1.0),
        Unary::Sin => g * x.map(Unary::Cos),
        Unary::Cos => -(g * x.map(Unary::Sin)),
        Unary::Tan => g * (y * y + 1.0),
        Unary::Asin | Unary::Acos => {
            let rise = g / ((-x + 1.0) * (x + 1.0)).sqrt();
            if function == Unary::Asin { rise } else { -rise }
        }
        Unary::Atan => g / (x * x + 1.0),
        Unary::Erf => g * (-(x * x)).exp() * FRAC_2_SQRT_PI,
        Unary::IsNan | Unary::IsFinite | Unary::Not => unreachable!("it gives bool"),
    }
}

/// A rule uses `y` where it can, so that `x` need never be stored.
fn activation<'a>(function: Activation, g: Term<'a>, x: Term<'a>, y: Term<'a>) -> Term<'a> {
    let sigmoid = |x: Term<'a>| x.map(Activation::Sigmoid);
    match function {
        Activation::Relu => y.le(0.0).choose(0.0, g),
        Activation::Elu => g * (y.min(0.0) + 1.0),
        Activation::LeakyRelu(slope) => if slope >= 0.0 { y } else { x }.gt(0.0).choose(g, g * f64::from(slope)),
        Activation::Sigmoid => g * (y - y * y),
        Activation::Tanh => g - g * y * y,
        Activation::Gelu => g * gelu_slope(x),
        Activation::Silu => g * sigmoid(x) * (x * sigmoid(-x) + 1.0),
        Activation::Softplus => g * sigmoid(x),
    }
}

/// gelu is `x · Φ(x)`, so its slope is `Φ(x) + x · φ(x)`. Near 0, where `gelu(x) / x` fails, Φ comes from its series.
fn gelu_slope(x: Term) -> Term {
    let (peak, x) = (TAU.powf(-0.5), x.min(20.0).max(-20.0));
    let square = x * x;
    let (is_near, series) = (square.lt(0.01), (square * (-peak / 6.0) + peak) * x + 0.5);
    let far = is_near.choose(1.0, x);
    is_near.choose(series, far.map(Activation::Gelu) / far) + (square * -0.5).exp() * x * peak
}

fn binary<'a>(function: Binary, at: usize, g: Term<'a>, a: Term<'a>, b: Term<'a>, y: Term<'a>) -> Term<'a> {
    let (own, other) = if at == 0 { (a, b) } else { (b, a) };
    // An operand of a minimum or maximum gets nothing where it loses, and half where the two tie.
    let unless = |loses: Term<'a>| loses.choose(0.0, a.eq(b).choose(g * 0.5, g));
    match (function, at) {
        (Binary::Add, _) | (Binary::Sub | Binary::Mod, 0) => g,
        (Binary::Sub, _) => -g,
        (Binary::Mul, _) => g * other,
        (Binary::Div, 0) => g / b,
        (Binary::Div, _) => -(g * (y / b)),
        (Binary::Minimum, _) => unless(own.gt(other)),
        (Binary::Maximum, _) => unless(own.lt(other)),
        (Binary::Pow, 0) => g * b.times_or_zero(a.pow(b - 1.0)),
        (Binary::Pow, _) => g * y * a.eq(0.0).and(b.ge(0.0)).choose(1.0, a).map(Unary::Log),
        (Binary::Mod, _) => g * ((y - a) / b).map(Unary::Round),
        (Binary::Atan2, _) => {
            // Both are divided by the greater, so that their squares neither overflow nor vanish.
            let size = a.abs().max(b.abs()).detach();
            let [own, other] = [own, other].map(|side| side.over_or_zero(size));
            (g * if at == 0 { other } else { -other }).over_or_zero((own * own + other * other) * size)
        }
        _ => unreachable!("it gives no floats"),
    }
}

fn helper<'a>(function: Helper, at: usize, g: Term<'a>, a: Term<'a>, b: Term<'a>, y: Term<'a>) -> Term<'a> {
    match (function, at) {
        (Helper::DivOrZero, 0) => g.over_or_zero(b),
        (Helper::DivOrZero, _) => -(g * y).over_or_zero(b),
        (Helper::TimesOrZero, 0) => g * a.eq(0.0).and(!b.is_finite()).choose(0.0, b),
        (Helper::TimesOrZero, _) => a.times_or_zero(g),
        (Helper::FiniteUnless, 0) => a.eq(y).or(b.ne(0.0)).choose(g, 0.0),
        _ => unreachable!("it gives no floats, or this operand is a mask"),
    }
}
