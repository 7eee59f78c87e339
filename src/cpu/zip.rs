//! `out[i] = f(a[i], b[i])` on flat runs of floats. Every kernel's arithmetic on pairs goes through here.

use super::lanes::{F32x4, F64x2, Mask};
use super::math::Exp;
use super::memory::Ptr;
use crate::dtype::DType;
use crate::reduce::Binary;

/// `zip(out, a, b, count)`. Unsafe: each has `count` elements, and `out` is one of the others or overlaps neither.
pub type Zip = unsafe fn(Ptr, Ptr, Ptr, usize);

#[derive(Clone, Copy)]
pub enum Pairing {
    Binary(Binary),
    /// `(a - b)²`
    SquaredGap,
    /// `a - b`, where `b` is the largest in `a`'s group. A group of only -Infinity stays so.
    Shifted,
    /// The exponential of `Shifted`.
    ShiftedExp,
}

trait Function {
    fn apply<V: Exp>(a: V, b: V) -> V;
}

macro_rules! functions {
    ($($name:ident = |$a:ident, $b:ident| $body:expr;)+) => {$(
        struct $name;

        impl Function for $name {
            #[inline(always)]
            fn apply<V: Exp>($a: V, $b: V) -> V {
                $body
            }
        }
    )+};
}

functions! {
    Add = |a, b| a.add(b);
    Sub = |a, b| a.sub(b);
    Mul = |a, b| a.mul(b);
    Div = |a, b| a.div(b);
    DivOrZero = |a, b| V::select(b.equals(V::of(0.0)), V::of(0.0), a.div(b));
    SquaredGap = |a, b| a.sub(b).mul(a.sub(b));
    Shifted = |a, b| V::select(b.equals(V::of(f64::NEG_INFINITY)).unless(a.is_nan()), a, a.sub(b));
    ShiftedExp = |a, b| Shifted::apply(a, b).exp_below_zero();
}

#[inline(always)]
unsafe fn step<V: Exp, F: Function>(i: usize, out: Ptr, a: Ptr, b: Ptr) {
    // SAFETY: `run` passes only columns that a whole `V` fits after.
    unsafe {
        let (a, b) = (V::load(a.cast::<V::Scalar>().add(i)), V::load(b.cast::<V::Scalar>().add(i)));
        F::apply(a, b).store(out.cast::<V::Scalar>().add(i));
    }
}

unsafe fn run<V: Exp<Scalar: Exp>, F: Function>(out: Ptr, a: Ptr, b: Ptr, count: usize) {
    // SAFETY: this is only called as a `Zip`, whose caller promises the arrays.
    unsafe { each_column!(count, step::<V | V::Scalar, F>(out, a, b)) }
}

fn pick<V: Exp<Scalar: Exp>>(pairing: Pairing) -> Zip {
    match pairing {
        Pairing::Binary(Binary::Add) => run::<V, Add>,
        Pairing::Binary(Binary::Sub) => run::<V, Sub>,
        Pairing::Binary(Binary::Mul) => run::<V, Mul>,
        Pairing::Binary(Binary::Div) => run::<V, Div>,
        Pairing::Binary(Binary::DivOrZero) => run::<V, DivOrZero>,
        Pairing::SquaredGap => run::<V, SquaredGap>,
        Pairing::Shifted => run::<V, Shifted>,
        Pairing::ShiftedExp => run::<V, ShiftedExp>,
    }
}

/// `dtype` is float32 or float64.
pub fn zipper(dtype: DType, pairing: Pairing) -> Zip {
    if dtype == DType::Float64 { pick::<F64x2>(pairing) } else { pick::<F32x4>(pairing) }
}
