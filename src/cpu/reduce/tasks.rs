//! Cuts sorted groups into tasks of about equal cost, where a member costs one and so does a group.
//!
//! A long group is cut into pieces of one size, counted from its start. Each is a task, and their results are combined
//! in order, so the bits do not depend on the number of threads. The other tasks are runs of whole groups.

use crate::block::Block;
use crate::error::Result;
use std::ops::Range;

/// The size of a piece in a reduction.
pub const BLOCK: usize = 1 << 16;

/// Some of the members of a long group.
#[derive(Clone, Copy)]
pub struct Piece {
    pub group: usize,
    pub members: [u32; 2],
    pub is_first: bool,
}

#[derive(Clone)]
pub struct Tasks<'a> {
    offsets: &'a [u32],
    cost: usize,
    /// The longest group that is not cut.
    whole: usize,
    pub pieces: Vec<Piece>,
}

impl<'a> Tasks<'a> {
    /// Groups longer than `piece`, which is at least `cost`, are cut. With `None`, none is.
    pub fn new(offsets: &'a [u32], cost: usize, piece: Option<usize>) -> Self {
        let (mut pieces, whole) = (Vec::new(), piece.unwrap_or(usize::MAX));
        for (group, ends) in offsets.windows(2).enumerate().take(if piece.is_some() { usize::MAX } else { 0 }) {
            if (ends[1] - ends[0]) as usize > whole {
                for start in (ends[0]..ends[1]).step_by(whole) {
                    pieces.push(Piece {
                        group,
                        members: [start, ends[1].min(start + whole as u32)],
                        is_first: start == ends[0],
                    });
                }
            }
        }
        Self { offsets, cost, whole, pieces }
    }

    /// The number of runs of whole groups.
    pub fn runs(&self) -> usize {
        let groups = self.offsets.len() - 1;
        (self.offsets[groups] as usize + groups).div_ceil(self.cost)
    }

    /// The groups of a run.
    pub fn run(&self, number: usize) -> Range<usize> {
        let (start, end) = (self.first_group(number), self.first_group(number + 1));
        // A long group costs more than a run, so it can only be a run's last.
        let ends_long = start < end && (self.offsets[end] - self.offsets[end - 1]) as usize > self.whole;
        start..end - usize::from(ends_long)
    }

    /// For each run, its groups in order of length, numbered from its first. A loop over the members of groups of
    /// mixed lengths ends on a mispredicted branch each time, which costs more than several short rows do.
    pub fn schedule(&self) -> Result<Block> {
        const LENGTHS: usize = 64;
        let mut block = Block::zeroed(self.offsets.len() - 1, 4)?;
        for run in (0..self.runs()).map(|number| self.run(number)) {
            let lengths = self.offsets[run.start..=run.end]
                .windows(2)
                .map(|ends| ((ends[1] - ends[0]) as usize).min(LENGTHS - 1));
            let mut starts = [0; LENGTHS + 1];
            lengths.clone().for_each(|length| starts[length + 1] += 1);
            (0..LENGTHS).for_each(|length| starts[length + 1] += starts[length]);
            let turns = &mut block.items_mut::<u32>()[run];
            for (group, length) in (0..).zip(lengths) {
                turns[starts[length]] = group;
                starts[length] += 1;
            }
        }
        Ok(block)
    }

    /// A binary search for the first group whose start, counted in cost, is in this run or a later one.
    fn first_group(&self, run: usize) -> usize {
        let (mut low, mut high) = (0, self.offsets.len() - 1);
        if run == 0 || run == self.runs() {
            return if run == 0 { low } else { high };
        }
        while low < high {
            let middle = low + (high - low) / 2;
            if self.offsets[middle] as usize + middle < run * self.cost {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }
}
