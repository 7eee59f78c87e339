//! Arrays that are made from their positions alone: constants, ranges and random numbers.

use super::Cpu;
use super::copy::{copy, fill};
use super::memory::Ptr;
use super::team::step_for;
use crate::block::Block;
use crate::error::Result;
use crate::kernel::{Buffer, MIX, Sequence};
use crate::number::Element;
use crate::simd::{F32x4, I32x4, Lanes, Vector};
use std::ops::Range;

/// `kernel::mix`, in lanes. `factors` are those of `MIX`.
#[inline(always)]
fn mix(mut words: I32x4, factors: [I32x4; 2]) -> I32x4 {
    unroll!(round < 2 => words = words.xor(words.down(MIX[round].0)).mul(factors[round]));
    words.xor(words.down(MIX[2].0))
}

/// Writes these bytes of a sequence. They start at a multiple of 16.
///
/// # Safety
/// `out` has them.
unsafe fn write(out: Ptr, sequence: Sequence, bytes: Range<usize>) {
    let (step, keys) = match sequence {
        Sequence::Repeated(words) => {
            // SAFETY: the caller's promise.
            return unsafe {
                fill(out.at(bytes.start), &Element(bytemuck::cast(words)), 16, bytes.len() / 16);
                copy(out.at(bytes.end & !15), Ptr::to(&words), bytes.end % 16)
            };
        }
        Sequence::Steps(step) => (step, None),
        Sequence::Uniform(keys) => (1, Some(keys)),
    };
    // Made at run time, so that they stay in registers.
    let splat = |word: u32| I32x4::splat(std::hint::black_box(word as i32));
    let ([first_key, second_key], factors) = (keys.unwrap_or([0; 2]).map(splat), [splat(MIX[0].1), splat(MIX[1].1)]);
    let (scale, stride) = (F32x4::splat(std::hint::black_box(1.0 / (1 << 24) as f32)), splat(step.wrapping_mul(4)));
    let mut counts = I32x4::of_bytes(0x0302_0100).add(splat(bytes.start as u32 / 4)).mul(splat(step)).add(first_key);
    let mut spare = [0; 4];
    for at in bytes.clone().step_by(16) {
        let to = if at + 16 <= bytes.end { out.at(at) } else { Ptr::to_mut(&mut spare) };
        // SAFETY: there is room for a vector at `to`.
        unsafe {
            match keys {
                Some(_) => {
                    mix(mix(counts, factors).xor(second_key), factors).down(8).to_floats().mul(scale).store(to.cast())
                }
                None => counts.store(to.cast()),
            }
        }
        counts = counts.add(stride);
    }
    // SAFETY: the caller's promise.
    unsafe { copy(out.at(bytes.end & !15), Ptr::to::<u32>(&spare), bytes.end % 16) };
}

impl Cpu {
    pub(super) fn write_sequence(&self, sequence: Sequence, count: usize, size: usize) -> Result<Buffer> {
        let out = Block::new(count, size)?;
        let to = Ptr::of(&out);
        self.team(out.size(), 1).each(out.size(), step_for(1), move |bytes, _| {
            // SAFETY: these bytes are this task's, and a task's bytes are a multiple of 16.
            unsafe { write(to, sequence, bytes) }
        })?;
        Ok(self.hold(out))
    }
}
