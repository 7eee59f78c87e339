//! The sum, min or max along short runs of a tile.

use crate::reduce::Reduce;
use crate::simd::{F32x4, I32x4, Lanes, Mask};
use crate::slots::Slots;

trait Join {
    fn join<V: Lanes>(held: V, value: V) -> V;
}

enum Sum {}
/// The greater if `LARGEST`, and otherwise the lesser. NaN wins.
enum Extreme<const LARGEST: bool> {}

impl Join for Sum {
    #[inline(always)]
    fn join<V: Lanes>(held: V, value: V) -> V {
        held.add(value)
    }
}

impl<const LARGEST: bool> Join for Extreme<LARGEST> {
    #[inline(always)]
    fn join<V: Lanes>(held: V, value: V) -> V {
        V::select(if LARGEST { held.less(value) } else { value.less(held) }.or(value.is_nan()), value, held)
    }
}

/// Folds `x`, which is `[outer, length, inner]`, along its middle axis. It writes the whole of `out`.
pub fn fold_along(reduce: Reduce, out: Slots<f32>, x: &[f32], [length, inner]: [usize; 2]) {
    assert!(x.len() == out.len() * length && out.len().is_multiple_of(inner));
    let run = match reduce == Reduce::Sum {
        true => run::<Sum>,
        false if reduce == Reduce::Max => run::<Extreme<true>>,
        false => run::<Extreme<false>>,
    };
    // SAFETY: the sizes have just been checked.
    unsafe { run(out.as_mut_ptr().cast(), x.as_ptr(), [out.len() / inner, length, inner]) }
}

/// Folds `count` values, or vectors of them, that lie `stride` apart.
#[inline(always)]
unsafe fn line<V: Lanes<Scalar = f32>, J: Join>(x: *const f32, count: usize, stride: usize) -> V {
    // SAFETY: the caller has them all, and there is at least one.
    unsafe { (1..count).fold(V::load(x), |held, at| J::join(held, V::load(x.add(at * stride)))) }
}

/// Folds a run of at least 4 values into the lanes of one vector, but for the last few. A long one takes 16 lanes.
#[inline(always)]
unsafe fn lanes<J: Join>(x: *const f32, length: usize) -> F32x4 {
    // SAFETY: the caller has `length` values, and no load passes them.
    unsafe {
        let (mut held, mut at) = (F32x4::load(x), 4);
        if length >= 16 {
            let mut four = F32x4::zeros::<4>();
            unroll!(k < 4 => four[k] = F32x4::load(x.add(4 * k)));
            at = 16;
            while at + 16 <= length {
                unroll!(k < 4 => four[k] = J::join(four[k], F32x4::load(x.add(at + 4 * k))));
                at += 16;
            }
            held = J::join(J::join(four[0], four[1]), J::join(four[2], four[3]));
        }
        while at + 4 <= length {
            (held, at) = (J::join(held, F32x4::load(x.add(at))), at + 4);
        }
        held
    }
}

/// # Safety
/// `x` is `[outer, length, inner]` and `out` is `[outer, inner]`. No size is 0.
#[inline(never)]
unsafe fn run<J: Join>(out: *mut f32, x: *const f32, [outer, length, inner]: [usize; 3]) {
    // SAFETY: the caller's promise, and each loop stays within those sizes.
    unsafe {
        if inner == 1 && length == 3 {
            // Points in space are common enough for a loop of their own.
            for at in 0..outer {
                *out.add(at) = J::join(J::join(*x.add(3 * at), *x.add(3 * at + 1)), *x.add(3 * at + 2));
            }
        } else if inner == 1 && length >= 4 {
            // Four runs at a time, whose lanes a transpose brings together. Past the last, that one is folded again.
            for first in (0..outer).step_by(4) {
                let (mut rows, last) = (I32x4::zeros::<4>(), (outer - first).min(4) - 1);
                unroll!(k < 4 => rows[k] = std::mem::transmute::<F32x4, I32x4>(lanes::<J>(x.add((first + k.min(last)) * length), length)));
                let [a, b, c, d] = std::mem::transmute::<[I32x4; 4], [F32x4; 4]>(I32x4::transposed(rows));
                let folded = J::join(J::join(a, b), J::join(c, d));
                if last == 3 && length.is_multiple_of(4) {
                    folded.store(out.add(first));
                    continue;
                }
                for (at, held) in (first..=first + last).zip(std::mem::transmute::<F32x4, [f32; 4]>(folded)) {
                    *out.add(at) = (length & !3..length).fold(held, |held, k| J::join(held, *x.add(at * length + k)));
                }
            }
        } else {
            for at in 0..outer {
                let (out, x) = (out.add(at * inner), x.add(at * length * inner));
                for column in (0..inner & !3).step_by(4) {
                    line::<F32x4, J>(x.add(column), length, inner).store(out.add(column));
                }
                (inner & !3..inner).for_each(|column| *out.add(column) = line::<f32, J>(x.add(column), length, inner));
            }
        }
    }
}
