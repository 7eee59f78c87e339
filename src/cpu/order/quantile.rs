//! Interpolates between the sorted members of each group, in float64.

use crate::block::Block;
use crate::cpu::lane::Precision;
use crate::cpu::memory::{block_of, words};
use crate::error::Result;
use crate::kernel::Quantile;

pub fn interpolate(job: &Quantile) -> Result<Block> {
    let (order, offsets, x) = (words(&job.members.order), words(&job.members.offsets), block_of(job.x));
    let (mut out, precision) = (Block::zeroed(offsets.len() - 1, job.dtype.size())?, Precision::of(job.dtype));
    let value = |place: u32| match (order[place as usize] as usize, precision) {
        (element, Precision::Single) => f64::from(x.items::<f32>()[element]),
        (element, Precision::Double) => x.items::<f64>()[element],
    };
    for group in 0..offsets.len() - 1 {
        let (start, mut end) = (offsets[group], offsets[group + 1]);
        // NaNs are sorted last.
        while job.ignore_nan && end > start && value(end - 1).is_nan() {
            end -= 1;
        }
        let result = (end > start).then(|| {
            let position = job.q * f64::from(end - 1 - start);
            let below = start + position as u32;
            let between = between(value(below), value(end.min(below + 2) - 1), position - position.floor());
            if value(end - 1).is_nan() { f64::NAN } else { between }
        });
        let fill = u128::from_le_bytes(job.fill.0);
        match precision {
            Precision::Single => out.items_mut()[group] = result.map_or(fill as u32, |value| (value as f32).to_bits()),
            Precision::Double => out.items_mut()[group] = result.map_or(fill as u64, f64::to_bits),
        }
    }
    Ok(out)
}

/// The value at `fraction` of the way from `low` to `high`. It is measured from the nearer end, as NumPy does.
fn between(low: f64, high: f64, fraction: f64) -> f64 {
    let gap = high - low;
    if fraction == 0.0 {
        low
    } else if !gap.is_finite() {
        low * (1.0 - fraction) + high * fraction
    } else if fraction < 0.5 {
        low + gap * fraction
    } else {
        high - gap * (1.0 - fraction)
    }
}
