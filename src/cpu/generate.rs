//! Arrays that are made from their positions alone: constants, ranges and random numbers.

use super::Cpu;
use super::team::step_for;
use crate::block::{MAX_BYTES, checked_bytes};
use crate::error::Result;
use crate::kernel::{Buffer, MIX, Sequence};
use crate::simd::{F32x4, I32x4, Lanes, Vector};
use crate::slots::{self, Slots, assume_filled};

/// `kernel::mix`, in lanes. `factors` are those of `MIX`.
#[inline(always)]
fn mix(mut words: I32x4, factors: [I32x4; 2]) -> I32x4 {
    unroll!(round < 2 => words = words.xor(words.down(MIX[round].0)).mul(factors[round]));
    words.xor(words.down(MIX[2].0))
}

/// Writes a sequence from word `first` on, which is a multiple of 4 if the sequence is a repeated one.
pub fn write(out: Slots<'_, u8>, sequence: Sequence, first: usize) -> &mut [u8] {
    let (step, keys) = match sequence {
        Sequence::Repeated(words) => return slots::repeat(out, bytemuck::cast(words)),
        Sequence::Steps(step) => (step, None),
        Sequence::Uniform(keys) => (1, Some(keys)),
    };
    // Made at run time, so that they stay in registers.
    let splat = |word: u32| I32x4::splat(std::hint::black_box(word as i32));
    let ([first_key, second_key], factors) = (keys.unwrap_or([0; 2]).map(splat), [splat(MIX[0].1), splat(MIX[1].1)]);
    let (scale, stride) = (F32x4::splat(std::hint::black_box(1.0 / (1 << 24) as f32)), splat(step.wrapping_mul(4)));
    let mut counts = I32x4::of_bytes(0x0302_0100).add(splat(first as u32)).mul(splat(step)).add(first_key);
    let (start, mut spare) = (out.as_mut_ptr().cast::<u8>(), [0u8; 16]);
    for at in (0..out.len()).step_by(16) {
        let to = if at + 16 <= out.len() { start.wrapping_add(at) } else { spare.as_mut_ptr() };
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
    let (whole, rest) = (out.len() & !15, out.len() % 16);
    slots::copy(&mut out[whole..], &spare[..rest]);
    // SAFETY: the loop has written the whole vectors, and the copy the rest.
    unsafe { assume_filled(out) }
}

impl Cpu {
    pub(super) fn write_sequence(&self, sequence: Sequence, count: usize, size: usize) -> Result<Buffer> {
        let bytes = checked_bytes(count, size, MAX_BYTES)?;
        let out =
            self.team(bytes, 1).build([bytes, 1], step_for(1), move |run, out, _| write(out, sequence, run.start / 4));
        Ok(self.hold(out?))
    }
}
