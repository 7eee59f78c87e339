//! Checks segment offsets, and turns them into u32.

use super::{Fault, Integers};
use crate::block::Block;
use crate::error;
use crate::error::{Error, Result};

/// There are `count` offsets, at least one. They run from 0 to `total` and never fall.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OffsetRule {
    pub count: usize,
    pub total: usize,
}

impl OffsetRule {
    pub fn describe(self, Fault { position, value }: Fault) -> Error {
        let total = self.total;
        let say = |why: std::fmt::Arguments| error!(BadOffsets, "offsets[{position}] is {value}, {why}");
        if position == 0 && value != 0 {
            say(format_args!("but offsets start at 0"))
        } else if position + 1 == self.count {
            say(format_args!("but offsets end at the length, {total}"))
        } else if value as u64 > total as u64 {
            say(format_args!("outside [0, {total}]"))
        } else {
            say(format_args!("less than the offset before it"))
        }
    }
}

pub fn check_offsets(offsets: Integers, total: usize) -> Result<Block> {
    let rule = OffsetRule { count: offsets.count(), total };
    let mut out = Block::zeroed(rule.count, 4)?;
    let (narrow, mut previous) = (out.items_mut::<u32>(), 0);
    let checked = offsets.batches(1, |start, batch| {
        for (position, &value) in (start..).zip(batch) {
            let low = if position + 1 == rule.count { total as i64 } else { previous };
            let high = if position == 0 { 0 } else { total as i64 };
            if value < low || value > high {
                return Err(Fault { position, value });
            }
            (narrow[position], previous) = (value as u32, value);
        }
        Ok(())
    });
    checked.map_err(|fault| rule.describe(fault))?;
    Ok(out)
}
