//! Folds elements into their groups in input order, with no sort.
//!
//! Threads share that in one of three ways, none of which changes a bit of the result:
//! - Several outer slices are shared out whole.
//! - A min or max into few groups is cut by elements. Each thread folds into a copy of the output, and the copies are
//!   then folded in order.
//! - Any other fold is cut by groups. Each thread reads all the keys, and folds only the elements of its own groups.

use super::fold::compares;
use super::pass::{Pass, VECTOR};
use super::stream::{Stream, streamer};
use crate::block::Block;
use crate::cpu::memory::Ptr;
use crate::cpu::team::{Team, step_for};
use crate::cpu::{Cpu, task_words};
use crate::error::Result;
use crate::kernel::Grouped;
use std::ops::Range;

/// The most threads that share one slice. Each reads every key or fills a copy, so more would gain little.
const MOST_PARTS: usize = 8;

impl Cpu {
    /// Gives whether a min or max may have met a NaN.
    pub(super) fn fold_directly(
        &self,
        job: &Grouped,
        pass: Pass<'static>,
        keys: &'static [u32],
        skips: bool,
        is_frugal: bool,
    ) -> Result<bool> {
        let (count, rows_in) = (job.groups.count(), job.rows_in());
        let needs_counts = pass.divides || pass.winners.is_null() && !pass.starts_as_background();
        let offsets = if needs_counts { Some(self.offsets(job.groups)?) } else { None };
        // SAFETY: the buffer lives until this function returns.
        let offsets = offsets.as_ref().map_or(&[][..], |offsets| unsafe { task_words(offsets) });
        let bytes = (keys.len() + count).saturating_mul(pass.row_bytes());
        let team =
            self.team((keys.len() + count).saturating_mul(job.outer), pass.row_bytes()).for_rows(pass.row_bytes());
        // Parts repay reading the keys again only if folding a row costs more than reading a key.
        let is_parted = job.outer == 1 && job.sources.is_none() && pass.row_bytes() >= VECTOR;
        let parts = if is_parted { team.size().min(MOST_PARTS) } else { 1 };
        let may_copy = compares(pass.folding) && pass.winners.is_null() && pass.messages.partner.is_none() && !skips;
        if parts > 1 && may_copy && !is_frugal && count <= keys.len() / (2 * parts) {
            return fold_in_copies(pass, keys, offsets, count, parts, team);
        }
        let scratch = pass.scratch(team)?;
        let task = move |numbers: Range<usize>, seat| {
            let mut met_nan = false;
            for (outer, part) in numbers.map(|number| (number / parts, number % parts)) {
                let pass = pass.moved(outer * rows_in, outer * count);
                let [start, end] = [part, part + 1].map(|part| count.min(part * count.div_ceil(parts)));
                let offsets = offsets.get(start..).unwrap_or_default();
                // SAFETY: `describe` checked the arrays, keys are at most `count`, and these groups are this task's.
                unsafe {
                    pass.start(start..end);
                    met_nan |= pass.scatter(keys, (skips || parts > 1).then_some(start..end), scratch.of(seat));
                    pass.restore_empty(start..end, offsets);
                    pass.finish(start..end, offsets);
                }
            }
            met_nan
        };
        team.any(job.outer * parts, step_for(bytes), Box::new(task))
    }
}

/// A min or max into `count` groups, with no key skipped. `offsets` are empty unless empty groups need restoring.
fn fold_in_copies(
    pass: Pass<'static>,
    keys: &'static [u32],
    offsets: &'static [u32],
    count: usize,
    parts: usize,
    team: Team,
) -> Result<bool> {
    let (row_bytes, scratch) = (pass.row_bytes(), pass.scratch(team)?);
    // The first part folds into the output itself.
    let copies = Block::new(parts - 1, count * row_bytes)?;
    let (first_copy, share) = (Ptr::of(&copies), keys.len().div_ceil(parts));
    let copy = move |part: usize| first_copy.at((part - 1) * count * row_bytes);
    let task = move |elements: Range<usize>, seat| {
        let mut pass = pass.moved(elements.start, 0);
        if elements.start > 0 {
            (pass.out, pass.include_self) = (copy(elements.start / share), false);
        }
        // SAFETY: the arrays were checked when the pass was made, keys are below `count`, and this copy is this task's.
        unsafe {
            pass.start(0..count);
            pass.scatter(&keys[elements], None, scratch.of(seat))
        }
    };
    let met_nan = team.any(keys.len(), share, Box::new(task))?;

    team.each(count, step_for(row_bytes), move |groups, _| {
        let (at, width) = (groups.start * row_bytes, groups.len() * pass.width());
        let offsets = offsets.get(groups.start..).unwrap_or_default();
        // SAFETY: the output and each copy that was used have these groups, which are folded as one long row.
        unsafe {
            for part in 1..keys.len().div_ceil(share) {
                let stream = Stream { out: pass.out.at(at), targets: &[0], x: copy(part).at(at), rows: None, width };
                streamer(pass.lane, pass.folding)(&stream);
            }
            pass.restore_empty(groups.clone(), offsets);
            pass.finish(groups, offsets);
        }
    })?;
    Ok(met_nan)
}
