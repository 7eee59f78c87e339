//! Sorts short rows of equal length, four at a time, with one row in each lane of a vector.
//!
//! A key's *rank* is its place in the sorted row. It starts as the key's own place. Each pair of keys that is out of
//! order then moves the earlier one's rank up and the later one's down. No branch depends on the keys.

use crate::cpu::view::Rows;
use crate::simd::{I32x4, Lanes, Whole};
use crate::slots::Slots;
use std::mem::MaybeUninit;

/// The longest row for which comparing every pair in this way is the quickest sort.
pub const SHORT: usize = 32;

/// Writes, in each row's range of `places`, the places of its keys in order. The first key is at place `origin`.
#[inline(never)]
pub fn sort_rows(places: Slots<u32>, keys: Rows<i32>, origin: usize) {
    let (length, rows) = (keys.width, keys.items.len() / keys.width);
    assert!(length <= SHORT && places.len() == rows * length);
    let (places, keys) = (places.as_mut_ptr().cast::<u32>(), keys.items.as_ptr());
    // For each column, its keys and its ranks.
    let mut columns = MaybeUninit::<[[I32x4; 2]; SHORT]>::uninit();
    let (columns, zero, one) = (columns.as_mut_ptr().cast::<[I32x4; 2]>(), I32x4::splat(0), I32x4::splat(1));
    for first in (0..rows).step_by(4) {
        // Past the last row, that row is sorted again.
        let (mut starts, mut lanes) = ([0; 4], [0; 4]);
        unroll!(k < 4 => starts[k] = (first + k).min(rows - 1) * length);
        // SAFETY: both have these rows. A column is written before it is read, and ranks are below `length`.
        unsafe {
            for column in 0..length {
                unroll!(k < 4 => lanes[k] = *keys.add(starts[k] + column));
                let (own, mut rank) = (I32x4::load(lanes.as_ptr()), I32x4::splat(column as i32));
                for [other, others_rank] in std::slice::from_raw_parts_mut(columns, column) {
                    let swaps = I32x4::select(own.less(*other), one, zero);
                    (rank, *others_rank) = (rank.sub(swaps), others_rank.add(swaps));
                }
                columns.add(column).write([own, rank]);
            }
            for column in 0..length {
                let ranks = (&raw const (*columns.add(column))[1]).cast::<u32>();
                unroll!(k < 4 => *places.add(starts[k] + *ranks.add(k) as usize) = (origin + starts[k] + column) as u32);
            }
        }
    }
}
