//! The division that ends a mean, and the mean of int64, whose sum can need more than 64 bits.

use super::run::Step;
use crate::block::Block;
use crate::cpu::cast::HIGH_HALVES;
use crate::cpu::lane::Lane;
use crate::cpu::memory::Ptr;
use crate::cpu::{Cpu, block_of, words};
use crate::error::Result;
use crate::kernel::{Background, Buffer, Grouped};
use crate::simd::{F32x4, F64x2, Float, Lanes};

#[inline(always)]
unsafe fn step<V: Float>(column: usize, row: Ptr, count: u32) {
    // SAFETY: `divide_row` passes only columns that a whole `V` fits after.
    unsafe {
        let at = row.cast::<V::Scalar>().add(column);
        V::load(at).div(V::of(count.into())).store(at);
    }
}

/// Integers floor.
///
/// # Safety
/// `row` has `width` elements of `lane`, which is not int32.
#[inline(always)]
pub unsafe fn divide_row(row: Ptr, lane: Lane, width: usize, count: u32) {
    // SAFETY: the caller's promise.
    unsafe {
        match lane {
            Lane::FLOAT32 => each_column!(width, step::<F32x4 | f32>(row, count)),
            Lane::FLOAT64 => each_column!(width, step::<F64x2 | f64>(row, count)),
            Lane::Int32 => unreachable!(),
            Lane::Int64 => std::slice::from_raw_parts_mut(row.cast::<i64>(), width)
                .iter_mut()
                .for_each(|sum| *sum = sum.div_euclid(count.into())),
        }
    }
}

impl Cpu {
    /// Takes two sums of each group: of the values, which wraps, and of their upper 32 bits, which cannot overflow.
    /// Together they give the true sum. `sum` is the plain summing step.
    pub(super) fn int64_mean(&self, job: &Grouped, sum: Step) -> Result<Block> {
        let (mut out, _) = self.fold_groups(job, sum)?;
        if out.size() == 0 {
            return Ok(out);
        }
        let (mut halved, high_base, mut extra) = (*job, self.high_base(job)?, 0);
        if let Some(base) = &high_base {
            (halved.background, extra) = (Background::Base(base), 1);
        }
        let (highs, _) = self.fold_groups(&halved, Step { high_halves: true, ..sum })?;

        let offsets = self.offsets(job.groups)?;
        let rows = out.items_mut::<i64>().chunks_mut(job.width).zip(highs.items::<i64>().chunks(job.width));
        for ((sums, highs), ends) in rows.zip(words(&offsets).windows(2).cycle()).filter(|(_, ends)| ends[0] < ends[1])
        {
            for (sum, &high) in sums.iter_mut().zip(highs) {
                *sum = divide_wide(*sum, high, ends[1] - ends[0] + extra);
            }
        }
        Ok(out)
    }

    /// The upper halves of the base, if it counts as a member.
    fn high_base(&self, job: &Grouped) -> Result<Option<Buffer>> {
        let (Background::Base(base), true) = (job.background, job.include_self) else { return Ok(None) };
        Ok(Some(self.hold(self.convert_by((HIGH_HALVES, None), block_of(base), [8, 8])?)))
    }
}

/// The mean, rounded down, of `count` values whose sum wraps to `wrapped` and whose upper halves add up to `high`.
///
/// The true sum is `high · 2³² + low`, where `low`, the sum of the lower halves, is below 2⁶³. It is divided by long
/// division, with 32 bits as a digit.
fn divide_wide(wrapped: i64, high: i64, count: u32) -> i64 {
    let low = wrapped.wrapping_sub(high << 32) as u64;
    let (upper, remainder) = (high.div_euclid(count.into()), high.rem_euclid(count.into()) as u64);
    (upper << 32).wrapping_add((((remainder << 32) + low) / u64::from(count)) as i64)
}
