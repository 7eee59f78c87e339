//! The results that reduce a term by groups. Rows are folded in order of group, and a long group in the blocks of
//! `long_sums`, so the bits are those of the plain reduction.

use super::terms::{TALLEST, Tile};
use crate::block::{Blank, Block};
use crate::cpu::long_sums::sum_blocks;
use crate::cpu::messages::Picks;
use crate::cpu::reduce::stream::{Stream, fold_rows};
use crate::cpu::reduce::winners::{Contest, NONE, judge};
use crate::cpu::tasks::Tasks;
use crate::cpu::view::{Output, Rows};
use crate::error::Result;
use crate::kernel::{Region, RowResult, TermId};
use crate::reduce::{Folding, Reduce};
use crate::simd::{F32x4, Float, Lanes};
use crate::slots::{self, assume_filled};
use std::mem::MaybeUninit;
use std::ops::Range;

/// What some rows are folded into: their own groups, or one block of a long group.
pub enum Target {
    Groups(Range<usize>),
    Block(usize),
}

/// One result, as tasks see it.
#[derive(Clone, Copy)]
pub struct Folder {
    term: TermId,
    width: usize,
    reduce: Reduce,
    fill: f32,
    /// A row for each group, and a row for each block.
    values: [Output<MaybeUninit<f32>>; 2],
    winners: Option<[Output<MaybeUninit<i32>>; 2]>,
}

/// The arrays that a `Folder` writes.
pub struct Folded {
    folder: Folder,
    values: [Blank; 2],
    winners: Option<[Blank; 2]>,
    /// Each long group, with its blocks and its size.
    long: Vec<(usize, Range<usize>, u32)>,
}

impl Folder {
    pub fn new(region: &Region, result: RowResult, tasks: &Tasks) -> Result<(Self, Folded)> {
        let RowResult::Groups { term, reduce, fill, winners, .. } = result else { unreachable!("groups") };
        let (width, offsets) = (region.terms[term].width, &tasks.offsets);
        let arrays = || Ok([Blank::new(offsets.len() - 1, 4 * width)?, Blank::new(tasks.blocks(), 4 * width)?]);
        let (mut values, mut winners) = (arrays()?, winners.then(arrays).transpose()?);
        let folder = Self {
            term,
            width,
            reduce,
            fill: bytemuck::pod_read_unaligned(&fill.0[..4]),
            values: values.each_mut().map(|blank| Output::new(blank.slots(), width)),
            winners: winners.as_mut().map(|blanks| blanks.each_mut().map(|blank| Output::new(blank.slots(), width))),
        };
        let long =
            tasks.cut_groups().map(|(group, blocks)| (group, blocks, offsets[group + 1] - offsets[group])).collect();
        Ok((folder, Folded { folder, values, winners, long }))
    }

    /// How it folds, and the value that leaves any other as it is.
    fn folding(&self) -> (Folding, f32) {
        match self.reduce.has_winner() {
            true if self.reduce == Reduce::Max => (Folding::Max, f32::NEG_INFINITY),
            true => (Folding::Min, f32::INFINITY),
            false => (Folding::Sum, 0.0),
        }
    }

    /// # Safety
    /// The target is the caller's, and the arrays are alive.
    pub unsafe fn start(&self, target: &Target) {
        // SAFETY: the caller's promise.
        unsafe {
            slots::fill(target.rows(self.values), self.folding().1);
            self.winners.iter().for_each(|&winners| _ = slots::fill(target.rows(winners), NONE));
        }
    }

    /// Divides the means, and fills the empty groups.
    ///
    /// # Safety
    /// As `start`, which has been called for these groups.
    pub unsafe fn finish(&self, groups: Range<usize>, offsets: &[u32]) {
        // SAFETY: the caller's promise.
        let rows = unsafe { assume_filled(self.values[0].rows(groups.clone())) };
        for (row, group) in rows.chunks_mut(self.width).zip(groups) {
            self.finish_row(row, offsets[group + 1] - offsets[group]);
        }
    }

    #[inline(always)]
    fn finish_row(&self, row: &mut [f32], size: u32) {
        if size == 0 {
            row.fill(self.fill);
        } else if self.reduce == Reduce::Mean {
            let ((fours, rest), size) = (row.as_chunks_mut::<4>(), size as f32);
            for four in fours {
                // SAFETY: it has four values.
                unsafe { F32x4::load(four.as_ptr()).div(F32x4::splat(size)).store(four.as_mut_ptr()) };
            }
            rest.iter_mut().for_each(|sum| *sum /= size);
        }
    }
}

impl Target {
    /// # Safety
    /// As `Folder::start`.
    unsafe fn rows<'a, T>(&self, [groups, blocks]: [Output<T>; 2]) -> &'a mut [T] {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Groups(range) => groups.rows(range.clone()),
                Self::Block(number) => blocks.rows(*number..number + 1),
            }
        }
    }
}

/// `keys` has each row's group, in the order of the pass.
///
/// # Safety
/// As `Folder::start`, which has been called. The tile's rows belong to the target.
pub unsafe fn fold(folders: &[Folder], tile: &Tile, keys: &[u32], target: &Target) {
    let mut spare = [const { MaybeUninit::uninit() }; TALLEST];
    let targets = match target {
        Target::Groups(groups) => {
            slots::collect(&mut spare[..tile.count], keys[tile.first..].iter().map(|key| key - groups.start as u32))
        }
        Target::Block(_) => slots::fill(&mut spare[..tile.count], 0),
    };
    for folder in folders {
        let (stream, (folding, _)) = (Stream { targets, x: tile.values(folder.term), rows: None }, folder.folding());
        // SAFETY: the caller's promise, so each target is a row of `out`.
        unsafe {
            let out = assume_filled(target.rows(folder.values));
            if let Some(winners) = folder.winners {
                let elements = tile.order.map_or(Picks::Run { first: tile.first, count: tile.count }, Picks::At);
                let contest = Contest { elements, largest: folding == Folding::Max, ignore_nan: false };
                judge(out, assume_filled(target.rows(winners)), &stream, &contest);
            } else if fold_rows(folding, out, &stream) && folding != Folding::Sum {
                // The quick min and max pass over NaN, but keep one that they hold.
                for (at, value) in stream.x.items.iter().enumerate().filter(|(_, value)| value.is_nan()) {
                    out[targets[at / folder.width] as usize * folder.width + at % folder.width] = *value;
                }
            }
        }
    }
}

impl Folded {
    /// Joins the blocks of the long groups, and gives the values and any winners.
    ///
    /// # Safety
    /// Every block has been written, and every group that is not long.
    pub unsafe fn finish(self) -> Vec<Block> {
        let Self { folder: folder @ Folder { width, .. }, values: [values, parts], winners, long } = self;
        // SAFETY: the caller's promise.
        let parts = unsafe { parts.assume_filled() };
        for (group, blocks, size) in long {
            let (target, parts) = (Target::Groups(group..group + 1), Rows::new(parts.items::<f32>(), width));
            // SAFETY: the tasks have ended, and `start` fills the group's rows. The caller promises those of the blocks.
            unsafe {
                folder.start(&target);
                let out = assume_filled(target.rows(folder.values));
                if folder.reduce.is_total() {
                    sum_blocks(out, parts.part(blocks));
                    folder.finish_row(out, size);
                    continue;
                }
                for (column, held) in out.iter_mut().enumerate() {
                    let beats =
                        |value: f32, held: f32| if folder.reduce == Reduce::Max { value > held } else { value < held };
                    let value = |block: usize| parts.row(block)[column];
                    let wins = |block: usize, best: usize| {
                        beats(value(block), value(best)) || value(block).is_nan() && !value(best).is_nan()
                    };
                    let best =
                        blocks.clone().fold(blocks.start, |best, block| if wins(block, best) { block } else { best });
                    *held = value(best);
                    if let Some(winners) = folder.winners {
                        target.rows(winners)[column] = Target::Block(best).rows(winners)[column];
                    }
                }
            }
        }
        // SAFETY: the long groups have now been written too.
        [values]
            .into_iter()
            .chain(winners.map(|[winners, _]| winners))
            .map(|blank| unsafe { blank.assume_filled() })
            .collect()
    }
}
