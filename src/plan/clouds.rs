//! Checks lists that must never fall: the numbers that divide points into clouds, and the keys of a search.

use super::{Fault, Integers};
use crate::block::Block;
use crate::dtype::DType;
use crate::error;
use crate::error::{Error, Result};
use crate::number::Element;

/// The error for an entry of the array `name` that is less than the one before it.
pub fn describe_fall(name: &str, Fault { position, value }: Fault) -> Error {
    error!(BadOffsets, "{name}[{position}] is {value}, less than the entry before it")
}

/// The same for the keys of a search.
pub fn describe_unsorted(position: usize) -> Error {
    error!(BadArgument, "keys[{position}] is less than the key before it; sort the keys first")
}

/// Checks that keys of a real dtype are in the order of a sort, where -0 equals +0 and NaN is above everything.
pub fn check_sorted(block: &Block, dtype: DType) -> Result<()> {
    let (size, mut before) = (dtype.size(), i64::MIN);
    let spare = 64 - 8 * size as u32;
    let infinity = i64::from_le_bytes(bytemuck::cast::<_, [_; 2]>(Element::of(f64::INFINITY, dtype).0)[0]) << spare;
    for (position, bytes) in block.items::<u8>().chunks_exact(size).enumerate() {
        // The element's bits, at the top of a word.
        let bits = bytes.iter().fold(0, |bits: u64, &byte| bits >> 8 | u64::from(byte) << 56) as i64;
        let key = match bits & i64::MAX {
            _ if !dtype.is_float() => bits ^ if dtype.is_signed_integer() { 0 } else { i64::MIN },
            magnitude if magnitude > infinity => i64::MAX,
            magnitude => magnitude * bits.signum(),
        };
        if key < std::mem::replace(&mut before, key) {
            return Err(describe_unsorted(position));
        }
    }
    Ok(())
}

/// The numbers as i64, if they never fall.
pub fn check_rising(numbers: Integers, name: &str) -> Result<Block> {
    let mut block = Block::zeroed(numbers.count(), 8)?;
    let wide = block.items_mut::<i64>();
    numbers.read(0, wide);
    match (1..wide.len()).find(|&at| wide[at] < wide[at - 1]) {
        Some(position) => Err(describe_fall(name, Fault { position, value: wide[position] })),
        None => Ok(block),
    }
}

/// For each of `asking`, where the entries of `batch` that equal it start and end. Neither falls.
pub fn cloud_ranges(batch: &[i64], asking: &[i64]) -> Result<Block> {
    let (mut block, mut start, mut end) = (Block::zeroed(asking.len(), 8)?, 0, 0);
    for (range, &cloud) in block.items_mut::<[u32; 2]>().iter_mut().zip(asking) {
        while batch.get(start).is_some_and(|&other| other < cloud) {
            start += 1;
        }
        while batch.get(end).is_some_and(|&other| other <= cloud) {
            end += 1;
        }
        *range = [start as u32, end as u32];
    }
    Ok(block)
}
