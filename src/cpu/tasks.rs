//! Cuts sorted groups into tasks of about equal cost, where a member costs one and so does a group.
//!
//! A long group is cut into blocks of one size, counted from its start. Each gives a result of its own, and those are
//! combined in order, so the bits do not depend on the number of threads. All other groups are shared out in *runs*.

use super::view::Input;
use crate::block::Block;
use crate::error::Result;
use crate::kernel::Buffer;
use std::ops::Range;

/// Some of the members of a long group.
pub struct Piece {
    pub group: usize,
    pub members: [u32; 2],
    pub is_first: bool,
}

pub struct Tasks {
    pub offsets: Input<u32>,
    cost: usize,
    /// The members in a block.
    block: usize,
    /// For each group that is cut, two u32: its number, and how many blocks there are up to its end.
    cut: Option<Block>,
}

impl Tasks {
    /// With no group cut.
    pub fn new(offsets: &Buffer, cost: usize) -> Self {
        Self { offsets: Input::of(offsets), cost, block: 0, cut: None }
    }

    /// Cuts those of `candidates`, which are in order, that have more members than a block.
    pub fn cutting(mut self, candidates: &[u32], block: usize) -> Result<Self> {
        let blocks_of = |group: u32| self.members(group as usize).len().div_ceil(block) as u32;
        let long = candidates.iter().filter(|&&group| blocks_of(group) > 1);
        let rows = long.clone().scan(0, |total, &group| {
            *total += blocks_of(group);
            Some([group, *total])
        });
        let count = long.count();
        (self.cut, self.block) = ((count > 0).then(|| Block::collect(count, rows)).transpose()?, block);
        Ok(self)
    }

    fn members(&self, group: usize) -> Range<u32> {
        self.offsets[group]..self.offsets[group + 1]
    }

    fn cut(&self) -> &[[u32; 2]] {
        self.cut.as_ref().map_or(&[], Block::items)
    }

    /// The number of blocks in all the groups that are cut.
    pub fn blocks(&self) -> usize {
        self.cut().last().map_or(0, |&[_, total]| total as usize)
    }

    /// The block with this number.
    pub fn piece(&self, number: usize) -> Piece {
        let [group, total] = self.cut()[self.cut().partition_point(|&[_, total]| total as usize <= number)];
        let members = self.members(group as usize);
        let earlier = members.len().div_ceil(self.block) - (total as usize - number);
        let start = members.start + (earlier * self.block) as u32;
        Piece {
            group: group as usize,
            members: [start, members.end.min(start + self.block as u32)],
            is_first: earlier == 0,
        }
    }

    /// Each group that is cut, with the numbers of its blocks.
    pub fn cut_groups(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        self.cut().iter().scan(0, |first, &[group, total]| {
            Some((group as usize, std::mem::replace(first, total as usize)..total as usize))
        })
    }

    pub fn runs(&self) -> usize {
        let groups = self.offsets.len() - 1;
        (self.offsets[groups] as usize + groups).div_ceil(self.cost)
    }

    /// The groups of a run, as the ranges that lie between those that are cut. None is empty.
    pub fn run(&self, number: usize) -> impl Iterator<Item = Range<usize>> {
        let (mut start, end) = (self.first_group(number), self.first_group(number + 1));
        let mut later = self.cut()[self.cut().partition_point(|&[group, _]| (group as usize) < start)..].iter();
        let next = move || {
            let stop = later.next().map_or(end, |&[group, _]| end.min(group as usize));
            (start < end).then(|| std::mem::replace(&mut start, stop + 1)..stop)
        };
        std::iter::from_fn(next).filter(|groups| !groups.is_empty())
    }

    /// For each range of each run, its groups in order of length, numbered from its first. A loop over the members of
    /// groups of mixed lengths ends on a mispredicted branch each time, which costs more than several short rows do.
    pub fn schedule(&self) -> Result<Block> {
        const LENGTHS: usize = 64;
        let mut block = Block::zeroed(self.offsets.len() - 1, 4)?;
        for groups in (0..self.runs()).flat_map(|number| self.run(number)) {
            let lengths = self.offsets[groups.start..=groups.end]
                .windows(2)
                .map(|ends| ((ends[1] - ends[0]) as usize).min(LENGTHS - 1));
            let mut starts = [0; LENGTHS + 1];
            lengths.clone().for_each(|length| starts[length + 1] += 1);
            (0..LENGTHS).for_each(|length| starts[length + 1] += starts[length]);
            let order = &mut block.items_mut::<u32>()[groups];
            for (group, length) in (0..).zip(lengths) {
                order[starts[length]] = group;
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
