//! Runs a region: an interpreter whose every instruction is a SIMD loop over a *tile*, a few rows that fit in the cache.
//!
//! A region that reduces by an index goes through its rows in order of group, once for each such index. Its other results
//! come from the first of those passes. Threads share the tiles, which depend on the sizes alone.

mod along;
mod groups;
mod terms;
mod totals;

use super::Cpu;
use super::long_sums::BLOCK;
use super::memory::words;
use super::scratch::Scratch;
use super::tasks::Tasks;
use super::view::{Input, Output};
use crate::block::{Blank, Block};
use crate::error::Result;
use crate::kernel::{Buffer, Fused, InputId, Positions, RowResult, TermId};
use crate::slots::{self, Slots};
use groups::{Folder, Target};
use std::mem::MaybeUninit;
use std::ops::Range;
use terms::{Terms, Tile};
use totals::Adder;

/// About how many tiles a task has.
const TILES_IN_A_TASK: usize = 16;

/// The rows of a pass in order of group.
struct Sorted {
    tasks: Tasks,
    /// `None` for segments, whose rows are in order already.
    order: Option<Input<u32>>,
    /// The group of each row, in that order.
    keys: Input<u32>,
}

/// One pass over the rows, as its tasks see it.
struct Pass {
    terms: Terms,
    sorted: Option<Sorted>,
    /// The rows that are taken in plain runs: all of them, or those that are in no group.
    rest: Range<usize>,
    /// The results that have a row for each row, unless their terms are written there in the first place.
    copies: Vec<(TermId, Output<MaybeUninit<u8>>)>,
    folders: Vec<Folder>,
    adders: Vec<Adder>,
    scratch: Scratch<u8, 1>,
}

impl Pass {
    /// Task numbers are those of the runs of groups, of the blocks of long groups, and then of the rest.
    ///
    /// # Safety
    /// No other thread has this task or this share of the totals, and the results are alive.
    unsafe fn task(&self, mut number: usize, share: usize, room: Slots<u8>) {
        // SAFETY: the caller's promise, and each task has rows and groups of its own.
        unsafe {
            if let Some(Sorted { tasks, .. }) = &self.sorted {
                if number < tasks.runs() {
                    for groups in tasks.run(number) {
                        let rows = tasks.offsets[groups.start] as usize..tasks.offsets[groups.end] as usize;
                        self.run(rows, Some(&Target::Groups(groups.clone())), share, room);
                        self.folders.iter().for_each(|folder| folder.finish(groups.clone(), &tasks.offsets));
                    }
                    return;
                }
                number -= tasks.runs();
                if number < tasks.blocks() {
                    let [start, end] = tasks.piece(number).members;
                    return self.run(start as usize..end as usize, Some(&Target::Block(number)), share, room);
                }
                number -= tasks.blocks();
            }
            let start = self.rest.start + number * TILES_IN_A_TASK * self.terms.height;
            self.run(start..self.rest.end.min(start + TILES_IN_A_TASK * self.terms.height), None, share, room);
        }
    }

    /// # Safety
    /// As `task`, for these rows and this target.
    unsafe fn run(&self, rows: Range<usize>, target: Option<&Target>, share: usize, room: Slots<u8>) {
        let (room, spare) = room.split_at_mut(self.terms.room);
        let order = self.sorted.as_ref().and_then(|sorted| sorted.order.as_deref());
        // SAFETY: the caller's promise.
        unsafe {
            target.iter().for_each(|target| self.folders.iter().for_each(|folder| folder.start(target)));
            for first in rows.clone().step_by(self.terms.height) {
                let count = self.terms.height.min(rows.end - first);
                let tile = self.terms.compute(first, count, order.map(|order| &order[first..first + count]), room);
                self.copies.iter().for_each(|&(term, out)| copy_out(&tile, term, out));
                self.adders.iter().for_each(|adder| adder.add(&tile, share, slots::cast(spare)));
                if let (Some(target), Some(sorted)) = (target, &self.sorted) {
                    groups::fold(&self.folders, &tile, &sorted.keys, target);
                }
            }
        }
    }
}

/// # Safety
/// The tile's rows of `out` are the caller's.
unsafe fn copy_out(tile: &Tile, term: TermId, out: Output<MaybeUninit<u8>>) {
    let rows = tile.values::<u8>(term);
    for (at, row) in rows.items.chunks(if tile.order.is_some() { rows.width } else { rows.items.len() }).enumerate() {
        // SAFETY: the caller's promise.
        slots::copy(unsafe { out.rows(tile.element(at)..tile.element(at) + row.len() / rows.width) }, row);
    }
}

impl Cpu {
    pub(super) fn run_region(&self, job: &Fused) -> Result<Vec<Buffer>> {
        let results = &job.region.results;
        let (first, mut arrays) = (results.iter().find_map(RowResult::index), vec![Vec::new(); results.len()]);
        let pass_of = |at: usize| results[at].index().or(first);
        for at in 0..results.len() {
            if arrays[at].is_empty() {
                let chosen = Vec::from_iter((at..results.len()).filter(|&other| pass_of(other) == pass_of(at)));
                let made = self.pass(job, &Vec::from_iter(chosen.iter().map(|&at| results[at])), pass_of(at))?;
                chosen.into_iter().zip(made).for_each(|(at, made)| arrays[at] = made);
            }
        }
        Ok(arrays.concat())
    }

    fn sorted(&self, job: &Fused, index: InputId, order: Option<&Positions>, cost: usize) -> Result<Sorted> {
        let groups = job.index(index);
        let (offsets, long) = (self.offsets(groups)?, self.long_groups(groups)?);
        let tasks = Tasks::new(&offsets, cost).cutting(long.as_ref().map_or(&[], words), BLOCK)?;
        let keys = Input::of(&job.keys(self, index, order.map(|order| (groups, order)))?);
        Ok(Sorted { tasks, order: order.map(Input::of), keys })
    }

    /// Gives the arrays of each of `results`, which reduce by `index` or by none.
    fn pass(&self, job: &Fused, results: &[RowResult], index: Option<InputId>) -> Result<Vec<Vec<Buffer>>> {
        let (rows, height) = (job.region.rows, terms::height(job.region));
        let order = index.map(|index| self.order(job.index(index))).transpose()?.flatten();
        let sorted =
            index.map(|index| self.sorted(job, index, order.as_ref(), TILES_IN_A_TASK * height)).transpose()?;
        let (mut rest, mut tasks) = (0..rows, 0);
        if let Some(Sorted { tasks: sorted, .. }) = &sorted {
            let has_others = results.iter().any(|result| result.index().is_none());
            rest.start = if has_others { sorted.offsets[sorted.offsets.len() - 1] as usize } else { rows };
            tasks = sorted.runs() + sorted.blocks();
        }
        tasks += rest.len().div_ceil(TILES_IN_A_TASK * height);
        let step = totals::tasks_in_a_share(job.region, results, tasks);

        let (mut stored, mut folded, mut totals) = (Vec::new(), Vec::new(), Vec::new());
        let (mut copies, mut folders, mut adders) = (Vec::new(), Vec::new(), Vec::new());
        for &result in results {
            match result {
                RowResult::Rows(term) => {
                    let bytes = job.region.terms[term].bytes();
                    let mut blank = Blank::new(rows, bytes)?;
                    copies.push((term, Output::new(blank.slots(), bytes)));
                    stored.push(blank);
                }
                RowResult::Groups { .. } => {
                    let (folder, arrays) = Folder::new(job.region, result, &sorted.as_ref().expect("an index").tasks)?;
                    folders.push(folder);
                    folded.push(arrays);
                }
                RowResult::Total { .. } | RowResult::Outer(_) => {
                    let (adder, shares) = Adder::new(job.region, result, tasks.div_ceil(step))?;
                    adders.push(adder);
                    totals.push((adder, shares));
                }
            }
        }
        let terms = Terms::new(self, job, results, index.zip(order.as_ref()), &mut copies)?;
        let (team, spare) = (self.team(rows, terms.work), adders.iter().map(|adder| adder.room(height)).max());
        let scratch = Scratch::new(team, terms.room + 4 * spare.unwrap_or(0))?;
        let pass = Pass { terms, sorted, rest, copies, folders, adders, scratch };
        team.each(tasks, step, move |numbers, seat| {
            let ([room], share) = (pass.scratch.of(seat), numbers.start / step);
            // SAFETY: the results outlive the job, and no two calls have the same numbers.
            numbers.for_each(|number| unsafe { pass.task(number, share, room) });
        })?;

        let (mut stored, mut folded, mut totals) = (stored.into_iter(), folded.into_iter(), totals.into_iter());
        let mut blocks_of = |result: &RowResult| -> Option<Result<Vec<Block>>> {
            // SAFETY: the tasks cover every row and every group.
            Some(unsafe {
                match result {
                    RowResult::Rows(_) => Ok(vec![stored.next()?.assume_filled()]),
                    RowResult::Groups { .. } => Ok(folded.next()?.finish()),
                    RowResult::Total { .. } | RowResult::Outer(_) => {
                        let (adder, shares) = totals.next()?;
                        adder.finish(&shares).map(|total| vec![total])
                    }
                }
            })
        };
        let held = |blocks: Vec<Block>| blocks.into_iter().map(|block| self.hold(block)).collect();
        results.iter().map(|result| blocks_of(result).expect("arrays for each result").map(held)).collect()
    }
}
