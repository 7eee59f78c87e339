//! The one order in which float32 values are summed, so that a sum of any length stays accurate.
//!
//! A group is cut into *blocks* of [`BLOCK`] members, counted from its first. Each block is summed in input order in
//! float32, and the blocks' sums are added in order in float64. So a short group has the bits of PyTorch's CPU scatter,
//! and a long one is off by at most 2⁻¹⁶ of the sum of its members' magnitudes, plus a rounding.

use super::view::Rows;
use crate::block::Block;
use crate::error::Result;
use crate::simd::{F32x4, F64x2, Lanes, Real};

pub const BLOCK: usize = 256;

/// Adds the sums of one block to the totals of its group.
pub fn add_block(totals: &mut [f64], sums: &[f32]) {
    let ((total_fours, total_rest), (fours, rest)) = (totals.as_chunks_mut::<4>(), sums.as_chunks::<4>());
    for (totals, four) in total_fours.iter_mut().zip(fours) {
        // SAFETY: each has four values.
        unsafe {
            let (halves, to) = (F32x4::load(four.as_ptr()).widened(), totals.as_mut_ptr());
            unroll!(k < 2 => F64x2::load(to.add(2 * k)).add(halves[k]).store(to.add(2 * k)));
        }
    }
    total_rest.iter_mut().zip(rest).for_each(|(total, &sum)| *total += f64::from(sum));
}

pub fn round_totals(out: &mut [f32], totals: &[f64]) {
    out.iter_mut().zip(totals).for_each(|(out, &total)| *out = total as f32);
}

/// The sum of a group, from a row of sums for each of its blocks. Columns past the width of `out` are left out.
pub fn sum_blocks(out: &mut [f32], blocks: Rows<f32>) {
    const COLUMNS: usize = 64;
    for (first, out) in (0..).step_by(COLUMNS).zip(out.chunks_mut(COLUMNS)) {
        let totals = &mut [0.0; COLUMNS][..out.len()];
        for sums in blocks.items.chunks(blocks.width) {
            add_block(totals, &sums[first..first + out.len()]);
        }
        round_totals(out, totals);
    }
}

/// The u32 numbers of the groups that have more than one block.
pub fn long_groups(offsets: &[u32]) -> Result<Block> {
    let members = offsets[offsets.len() - 1] as usize;
    let (mut found, mut count) = (Block::zeroed(members / BLOCK, 4)?, 0);
    let long = found.items_mut::<u32>();
    for (group, (start, end)) in (0..).zip(offsets.iter().zip(&offsets[1..])) {
        if end - start > BLOCK as u32 {
            (long[count], count) = (group, count + 1);
        }
    }
    Block::copy_of(bytemuck::cast_slice(&long[..count]))
}

/// For elements that are not sorted: the `long_groups`, and the u32 number of each element that starts a block other
/// than the first of its group. A key that equals `groups` is skipped.
pub fn find_blocks(keys: &[u32], groups: usize) -> Result<[Block; 2]> {
    /// A group's count is that of its latest block, plus this if it has had another.
    const IS_LONG: u16 = 2 * BLOCK as u16;
    let (mut counts, mut found) = (Block::zeroed(groups + 1, 2)?, Block::zeroed(keys.len() / BLOCK, 4)?);
    let (counts, starts, mut total) = (counts.items_mut::<u16>(), found.items_mut::<u32>(), 0);
    for (element, &key) in keys.iter().enumerate() {
        let count = &mut counts[key as usize];
        if *count & BLOCK as u16 != 0 {
            (starts[total], *count) = (element as u32, IS_LONG);
            total += usize::from(key as usize != groups);
        }
        *count += 1;
    }
    let counts = &counts[..if total > 0 { groups } else { 0 }];
    let long = (0u32..).zip(counts).filter(|(_, count)| **count >= IS_LONG).map(|(group, _)| group);
    Ok([Block::collect(long.clone().count(), long)?, Block::copy_of(bytemuck::cast_slice(&starts[..total]))?])
}
