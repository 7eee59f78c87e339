//! Distinct rows, counts, and the positions of trues.

use super::runs::{Cuts, NEW_KEY};
use super::words::Words;
use crate::block::{Blank, Block};
use crate::cpu::Cpu;
use crate::cpu::memory::words as u32s;
use crate::error::Result;
use crate::kernel::{Buffer, Distinct, Positions};
use crate::{plan, slots};

/// How many of `keys` are each number below `limit`.
#[inline(never)]
pub fn tally(keys: &[u32], limit: usize) -> Result<Block> {
    let mut block = Block::zeroed(limit, 4)?;
    let counts = block.items_mut::<u32>();
    let mut add = |key: u32| counts.get_mut(key as usize).map(|count| *count += 1);
    let (quads, rest) = keys.as_chunks::<4>();
    for quad in quads {
        unroll!(k < 4 => add(quad[k % 4]));
    }
    rest.iter().for_each(|&key| _ = add(key));
    Ok(block)
}

impl Cpu {
    /// Keys that have few possible values are ticked off in a table of them all. Others are sorted.
    pub(super) fn distinct_rows(&self, words: &Words) -> Result<Distinct> {
        let (rows, mut count) = (words.count, 0);
        let mut block = Block::zeroed(rows, 4)?;
        let inverse = block.items_mut::<u32>();
        if words.each == 1 && 1u64 << words.last_bits <= (4 * rows as u64).min(1 << 26) {
            let mut table = Block::zeroed(1 << words.last_bits, 4)?;
            let (table, keys) = (table.items_mut::<u32>(), &u32s(&words.buffer)[..rows]);
            let slot = |key: u32| (key ^ i32::MIN as u32) as usize;
            for &key in keys {
                table[slot(key)] = 1;
            }
            for number in &mut *table {
                count += std::mem::replace(number, count);
            }
            for (number, &key) in inverse.iter_mut().zip(keys) {
                *number = table[slot(key)];
            }
        } else {
            for &place in
                self.sort_runs(words, Cuts::Even { count: 1, length: rows }, rows, true)?.into_whole().items::<u32>()
            {
                count += place / NEW_KEY;
                inverse[(place % NEW_KEY) as usize] = count - 1;
            }
        }
        let (examples, counts) = (plan::last_members(inverse, rows)?, tally(inverse, rows)?);
        Ok(Distinct {
            count: self.one_int32(count as usize)?,
            // SAFETY: each is a row's number, or the count of them.
            examples: unsafe { Positions::new(self.hold(examples), rows, true) },
            counts: self.hold(counts),
            inverse: self.hold(block),
        })
    }

    /// Every position is written, and only a true one moves the cursor on, so no branch depends on one element.
    pub(super) fn true_positions(&self, mask: &[u8]) -> Result<[Buffer; 2]> {
        const STRIDE: usize = 32;
        let mut blank = Blank::new(mask.len(), 4)?;
        let (out, mut count, mut start) = (blank.slots::<u32>(), 0, 0);
        while start < mask.len() {
            let words = mask[start..].first_chunk::<STRIDE>().map(|bytes| bytemuck::cast::<_, [u64; 4]>(*bytes));
            if words.is_none_or(|[a, b, c, d]| a | b | c | d != 0) {
                for (at, &is_true) in (start..).zip(&mask[start..mask.len().min(start + STRIDE)]) {
                    out[count].write(at as u32);
                    count += usize::from(is_true != 0);
                }
            }
            start += STRIDE;
        }
        slots::fill(&mut out[count..], u32::MAX);
        // SAFETY: the cursor has passed only slots that were written, and the rest have just been filled.
        Ok([self.one_int32(count)?, self.hold(unsafe { blank.assume_filled() })])
    }

    fn one_int32(&self, value: usize) -> Result<Buffer> {
        Ok(self.hold(Block::copy_of(&(value as u32).to_le_bytes())?))
    }
}
