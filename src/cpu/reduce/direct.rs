//! Folds elements into their groups in input order, with no sort.
//!
//! Threads share that in one of three ways, none of which changes a bit of the result:
//! - Several outer slices are shared out whole.
//! - A min or max into few groups is cut by elements. Each thread folds into a copy of the output, and the copies are
//!   then folded in order.
//! - Any other fold is cut by groups. Each thread reads all the keys, and folds only the elements of its own groups.
//!
//! A float32 sum pauses before each element that starts a new block of a long group, and moves that group's row so far
//! into a float64 total. That is at most once in 256 elements, so the loop between the pauses is as tight as any other.

use super::pass::{Members, Pass, Place, Room, Totals};
use super::stream::fold_row;
use crate::block::Blank;
use crate::cpu::Cpu;
use crate::cpu::long_sums::{add_block, round_totals};
use crate::cpu::messages::{BATCH, Picks};
use crate::cpu::scratch::Scratch;
use crate::cpu::team::{Team, step_for};
use crate::cpu::touch::is_worth_touching;
use crate::cpu::view::{Input, Lent, Output, Rows};
use crate::error::Result;
use crate::kernel::Grouped;
use crate::simd::Scalar;
use crate::slots::{self, Slots, assume_filled};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::rc::Rc;

/// A fold of unsorted elements, as its tasks see it.
struct Direct<T> {
    pass: Pass<T>,
    /// Each is a group, or the number of groups for an element that is skipped.
    keys: Input<u32>,
    /// Only if the fold needs the groups' sizes.
    offsets: Option<Input<u32>>,
}

impl<T: Scalar> Direct<T> {
    /// Folds these elements into the totals.
    ///
    /// # Safety
    /// Unless it `filters`, which passes over the others, each of their keys is one of the totals' groups, and those
    /// start at 0. If it does, the route has no rows of its own.
    unsafe fn scatter(
        &self,
        totals: &mut Totals<T>,
        elements: Range<usize>,
        filters: bool,
        scratch: &mut [Slots<u8>; 3],
    ) {
        let (pass, own) = (&self.pass, totals.place.first..totals.place.first + totals.values.len() / self.pass.width);
        let mut lists = [const { [const { MaybeUninit::uninit() }; BATCH] }; 2];
        let batch = if !filters && pass.needs_no_batches() { 64 * BATCH } else { pass.batch };
        for (first, keys) in (elements.start..).step_by(batch).zip(self.keys[elements].chunks(batch)) {
            let members = if filters {
                let [targets, kept] = select(keys, first as u32, &own, &mut lists);
                Members { targets, elements: Picks::At(kept), rows: Picks::At(kept) }
            } else {
                pass.route.members(first, keys)
            };
            // SAFETY: the caller's promise.
            unsafe { pass.stream(totals, members, scratch) };
        }
    }

    /// As `scatter` of every element, for a float32 sum. `long` and `starts` are the lists of `long_sums::find_blocks`,
    /// and `room` has a row for each long group.
    ///
    /// # Safety
    /// As `scatter`.
    unsafe fn sum_in_blocks(
        &self,
        totals: &mut Totals<T>,
        [long, starts]: [&[u32]; 2],
        room: Slots<f64>,
        filters: bool,
        scratch: &mut [Slots<u8>; 3],
    ) {
        let (width, first) = (self.pass.width, totals.place.first);
        let (own, mut done) = (first..first + totals.values.len() / width, 0);
        let wide = slots::fill(&mut room[..long.len() * width], 0.0);
        let row_of = |group: u32| (group as usize - first) * width..(group as usize - first + 1) * width;
        for &start in starts {
            let group = self.keys[start as usize];
            if own.contains(&(group as usize)) {
                // SAFETY: the caller's promise.
                unsafe { self.scatter(totals, done..start as usize, filters, scratch) };
                let sums = bytemuck::cast_slice_mut(&mut totals.values[row_of(group)]);
                add_block(&mut wide[long.partition_point(|&other| other < group) * width..][..width], sums);
                sums.fill(0.0);
                done = start as usize;
            }
        }
        // SAFETY: the caller's promise.
        unsafe { self.scatter(totals, done..self.keys.len(), filters, scratch) };
        for (&group, wide) in long.iter().zip(wide.chunks_exact_mut(width)) {
            if own.contains(&(group as usize)) {
                let sums = bytemuck::cast_slice_mut(&mut totals.values[row_of(group)]);
                add_block(wide, sums);
                round_totals(sums, wide);
            }
        }
    }

    fn finish(&self, mut totals: Totals<T>) -> bool {
        let (first, rows) = (totals.place.first, totals.values.len() / self.pass.width);
        let offsets = self.offsets.as_ref().map_or(&[][..], |offsets| &offsets[first..=first + rows]);
        self.pass.restore_empty(&mut totals, offsets);
        self.pass.finish(totals.values, offsets);
        totals.met_nan
    }
}

impl Cpu {
    fn direct<T: Scalar>(&self, job: &Grouped, mut pass: Pass<T>) -> Result<Direct<T>> {
        pass.route.rows = job.sources.map(|sources| Input::of(sources.rows()));
        pass.touches_out = is_worth_touching(pass.groups, pass.row_bytes());
        let needs_sizes = pass.divides || pass.winners.is_none() && !pass.starts_as_background();
        let offsets = needs_sizes.then(|| self.offsets(job.groups)).transpose()?;
        Ok(Direct { pass, keys: Input::of(job.groups.positions()), offsets: offsets.as_ref().map(Input::of) })
    }

    /// Cuts each outer slice into `parts` ranges of groups. Gives whether a min or max may have met a NaN.
    pub(super) fn fold_directly<T: Scalar>(
        &self,
        job: &Grouped,
        pass: Pass<T>,
        parts: usize,
        team: Team,
    ) -> Result<bool> {
        let (count, filters) = (pass.groups, parts > 1 || job.groups.positions().skips());
        assert!(!filters || job.sources.is_none());
        let step = step_for((job.groups.elements() + count).saturating_mul(pass.row_bytes()));
        let (scratch, direct) = (pass.scratch(team, true)?, self.direct(job, pass)?);
        let blocks = if direct.pass.is_float32_sum() { self.unsorted_blocks(job.groups)? } else { None };
        let blocks = blocks.map(|lists| lists.each_ref().map(Input::<u32>::of));
        let wide = Scratch::<f64, 1>::new(team, blocks.as_ref().map_or(0, |[long, _]| long.len() * job.width))?;
        team.any(job.outer * parts, step, move |numbers, seat| {
            let mut met_nan = false;
            for (outer, part) in numbers.map(|number| (number / parts, number % parts)) {
                let [start, end] = [part, part + 1].map(|part| count.min(part * count.div_ceil(parts)));
                // SAFETY: these groups are this task's. They are all the groups, and no key is skipped, unless it filters.
                unsafe {
                    let mut totals = direct.pass.start(direct.pass.room(outer, start..end));
                    let (mut scratch, [wide]) = scratch.with(&wide, seat);
                    match blocks.as_ref().filter(|_| direct.pass.is_float32_sum()) {
                        Some([long, starts]) => {
                            direct.sum_in_blocks(&mut totals, [long, starts], wide, filters, &mut scratch)
                        }
                        None => direct.scatter(&mut totals, 0..direct.keys.len(), filters, &mut scratch),
                    }
                    met_nan |= direct.finish(totals);
                }
            }
            met_nan
        })
    }

    /// A min or max of one slice, with no key skipped. Gives whether it may have met a NaN.
    pub(super) fn fold_in_copies<T: Scalar>(
        &self,
        job: &Grouped,
        pass: Pass<T>,
        parts: usize,
        team: Team,
    ) -> Result<bool> {
        assert!(job.outer == 1 && !job.groups.positions().skips() && pass.winners.is_none());
        let (count, width, elements) = (pass.groups, pass.width, job.groups.elements());
        let (share, row_bytes) = (elements.div_ceil(parts), pass.row_bytes());
        // The first part folds into the output itself.
        let mut copies = Blank::new(elements.div_ceil(share) - 1, count * row_bytes)?;
        let (copy, scratch) = (Output::new(copies.slots(), count * width), pass.scratch(team, true)?);
        let direct = Rc::new(self.direct(job, pass)?);

        let lent = Lent::new(&direct);
        let met_nan = team.any(elements, share, move |elements, seat| {
            let (part, place) = (elements.start / share, Place { outer: 0, first: 0 });
            // SAFETY: this copy is this task's, it has every group, and no key is skipped.
            unsafe {
                let values = if part == 0 { lent.pass.room(0, 0..count).values } else { copy.rows(part - 1..part) };
                let mut totals = lent.pass.start(Room { place, values, winners: None, takes_base: part == 0 });
                lent.scatter(&mut totals, elements, false, &mut scratch.of(seat));
                totals.met_nan
            }
        })?;

        // SAFETY: each copy has been started by its task.
        let (copies, lent) = (Input::<T>::new(&Rc::new(unsafe { copies.assume_filled() })), Lent::new(&direct));
        team.each(count, step_for(row_bytes), move |groups, _| {
            // SAFETY: these groups are this task's, and the first part has started them.
            let (place, values) = unsafe {
                let Room { place, values, .. } = lent.pass.room(0, groups.clone());
                (place, assume_filled(values))
            };
            for copy in copies.chunks_exact(count * width) {
                fold_row(lent.pass.folding, values, Rows::new(copy, width).part(groups.clone()).items);
            }
            lent.finish(Totals { place, values, winners: None, met_nan: false });
        })?;
        Ok(met_nan)
    }
}

/// Lists the keys that are within `only`, less its start, and their numbers counted from `first`. Each key is written to
/// the next free place, which moves on only if it is kept, so no branch depends on the keys.
#[inline(never)]
fn select<'a>(
    keys: &[u32],
    first: u32,
    only: &Range<usize>,
    [targets, numbers]: &'a mut [[MaybeUninit<u32>; BATCH]; 2],
) -> [&'a [u32]; 2] {
    let (start, len, mut kept) = (only.start as u32, only.len() as u32, 0);
    // SAFETY: fewer than `BATCH` keys come before any one, and each place below `kept` has been written.
    unsafe {
        for (&key, number) in keys[..keys.len().min(BATCH)].iter().zip(first..u32::MAX) {
            let target = key.wrapping_sub(start);
            targets.get_unchecked_mut(kept).write(target);
            numbers.get_unchecked_mut(kept).write(number);
            kept += usize::from(target < len);
        }
        [assume_filled(&mut targets[..kept]), assume_filled(&mut numbers[..kept])]
    }
}
