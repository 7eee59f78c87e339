//! Products in which one operand has very few lines, or both are tiny. Nothing is copied: one line of the lesser
//! operand meets four lines of the other at a time, in vectors along the lines if their values lie side by side.

use super::sums::{Side, Sums};
use crate::simd::{F32x4, Float, Lanes};

/// Whether this kernel is quicker than tiles, whose sides are 4 and 8.
pub fn suits(a: &Side, b: &Side, depth: usize) -> bool {
    let (fewest, is_in_vectors) = (a.count.min(b.count), a.along == 1 && b.along == 1);
    let products = a.count.saturating_mul(b.count).saturating_mul(depth);
    fewest < 4 && is_in_vectors && depth >= 16 || b.count == 1 && depth < 16 || products <= 128
}

/// # Safety
/// The operands and the bias cover the block, which is the caller's to write.
pub unsafe fn multiply(sums: &Sums) {
    let Sums { pitch, a, b, depth, bias, .. } = *sums;
    // For each of the two: its lines, and what a step to the next adds in the output and in the bias.
    let (rows, columns) = ((a, pitch, 0), (b, 1, 1));
    let ((few, few_pitch, few_bias), (many, many_pitch, many_bias)) =
        if a.count < b.count { (rows, columns) } else { (columns, rows) };
    let in_vectors = if a.along == 1 && b.along == 1 { depth & !3 } else { 0 };
    let (out, bias, last) = (sums.corner(), bias.map(<[f32]>::as_ptr), many.count - 1);
    for first in (0..many.count).step_by(4) {
        // Past the last line, that line is worked out again.
        let mut numbers = [0; 4];
        unroll!(k < 4 => numbers[k] = last.min(first + k));
        for line in 0..few.count {
            // SAFETY: the caller's promise, and no load passes `depth`.
            unsafe {
                let (shared, lines) = (few.values.as_ptr().add(line * few.across), many.values.as_ptr());
                let (mut totals, mut at) = ([0.0; 4], 0);
                if in_vectors > 0 {
                    let mut lanes = F32x4::zeros::<4>();
                    while at != in_vectors {
                        let values = F32x4::load(shared.add(at));
                        unroll!(k < 4 => {
                            lanes[k] = lanes[k].add(values.mul(F32x4::load(lines.add(numbers[k] * many.across + at))));
                        });
                        at += 4;
                    }
                    unroll!(k < 4 => totals[k] = lanes[k].total());
                }
                while at != depth {
                    let value = *shared.add(at * few.along);
                    unroll!(k < 4 => totals[k] += value * *lines.add(numbers[k] * many.across + at * many.along));
                    at += 1;
                }
                if let Some(bias) = bias {
                    unroll!(k < 4 => totals[k] += *bias.add(line * few_bias + numbers[k] * many_bias));
                }
                unroll!(k < 4 => *out.add(line * few_pitch + numbers[k] * many_pitch) = totals[k]);
            }
        }
    }
}
