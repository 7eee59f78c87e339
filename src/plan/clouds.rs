//! Checks the numbers that divide points into clouds.

use super::{Fault, Integers};
use crate::block::Block;
use crate::error;
use crate::error::{Error, Result};

/// The error for an entry of the array `name` that is less than the one before it.
pub fn describe_fall(name: &str, Fault { position, value }: Fault) -> Error {
    error!(BadOffsets, "{name}[{position}] is {value}, less than the entry before it")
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
