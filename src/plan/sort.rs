//! A stable counting sort, in its two halves, and the ways between keys and offsets.
//!
//! Keys are at most `groups`. One equal to it marks a skipped element, which sorts last and is in no group.

use crate::block::Block;
use crate::error::Result;
use crate::slots::{self, Slots};

/// The `groups + 1` offsets that the keys would have, sorted.
pub fn count_groups(keys: &[u32], groups: usize) -> Result<Block> {
    let mut block = Block::zeroed(groups + 1, 4)?;
    let offsets = block.items_mut::<u32>();
    for &key in keys {
        offsets[key as usize] += 1;
    }
    let mut start = 0;
    for slot in offsets {
        start += std::mem::replace(slot, start);
    }
    Ok(block)
}

/// The elements' numbers, sorted by key.
pub fn order_by_key(keys: &[u32], offsets: &Block) -> Result<Block> {
    let (mut cursors, mut block) = (Block::copy_of(offsets.items())?, Block::zeroed(keys.len(), 4)?);
    let (cursors, order) = (cursors.items_mut::<u32>(), block.items_mut::<u32>());
    for (element, &key) in keys.iter().enumerate() {
        let cursor = &mut cursors[key as usize];
        order[*cursor as usize] = element as u32;
        *cursor += 1;
    }
    Ok(block)
}

pub fn longest_group(offsets: &[u32]) -> usize {
    offsets.iter().zip(&offsets[1..]).fold(0, |most, (start, end)| most.max(end - start)) as usize
}

/// Each element's segment.
pub fn keys_of(offsets: &[u32], len: usize) -> Result<Block> {
    Block::build(len, |keys| label_members(keys, 0, &offsets[1..], 0).0)
}

/// Fills `keys` with the segment of each element from number `first` on, and also gives how many segments it
/// passed the end of. `ends` are the end offsets of the segments from number `segment` on, and none is before `first`.
///
/// It counts at each element the segments that end just before it, and then takes a running sum of those counts. A loop
/// over each segment's members would mispredict a branch at every end.
pub fn label_members<'a>(keys: Slots<'a, u32>, first: usize, ends: &[u32], mut segment: u32) -> (&'a mut [u32], usize) {
    let keys = slots::fill(keys, 0);
    let mut passed = 0;
    while let Some(count) = ends.get(passed).and_then(|&end| keys.get_mut(end as usize - first)) {
        (*count, passed) = (*count + 1, passed + 1);
    }
    for key in &mut *keys {
        segment += *key;
        *key = segment;
    }
    (keys, passed)
}

/// The last element of each group, or the number of keys for an empty group.
pub fn last_members(keys: &[u32], groups: usize) -> Result<Block> {
    let mut block = Block::build(groups, |last| slots::fill(last, keys.len() as u32))?;
    let last = block.items_mut::<u32>();
    for (element, &key) in keys.iter().enumerate() {
        if let Some(slot) = last.get_mut(key as usize) {
            *slot = element as u32;
        }
    }
    Ok(block)
}
