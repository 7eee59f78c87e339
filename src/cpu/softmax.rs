//! Softmax within groups, by two routes that give the same bits.
//!
//! The quick one is for segments, whose members lie side by side. It takes a run of them at a time, so each element
//! comes from memory once. The general one takes four passes over all the elements in input order, and needs no sort:
//! fetching each group's scattered members would cost more than those passes do.
//!
//! The softmax of whole float32 rows is left to `rows`, which adds in another order.

use super::lane::{Lane, Precision};
use super::memory::Ptr;
use super::normalize::{Scores, normalize};
use super::per_edge::{Pairs, Side};
use super::reduce::tasks::{BLOCK, Tasks};
use super::reduce::{Step, identity};
use super::rows::Recipe;
use super::turn::is_worth_turning;
use super::zip::{kernel_of, log_of_sum, shifted, shifted_exp, zip};
use super::{Cpu, task_words};
use crate::block::Block;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Backend, Background, Buffer, Grouped, Origin, Softmax};
use crate::pointwise::{Binary, Helper};
use crate::reduce::{Folding, Reduce};

/// About how many bytes of scores a task of the quick route has: few enough to stay in the first-level cache.
const TASK_BYTES: usize = 16 << 10;
/// The quick route takes groups of up to this many bytes.
const LARGEST_GROUP: usize = 1 << 20;

impl Cpu {
    pub(super) fn softmax_groups(&self, job: &Softmax) -> Result<Buffer> {
        let Softmax { dtype, groups, outer, width, x, log } = *job;
        let (rows, row_bytes) = (groups.elements(), width.saturating_mul(dtype.size()));
        // One segment is the whole axis too.
        let is_one_run = groups.count() == 1 && matches!(groups.origin(), Origin::Offsets(_));
        if dtype == DType::Float32 && width == 1 && rows > 0 && (groups.is_whole_axis || is_one_run && outer > 1) {
            return self.map_rows(x, rows, Recipe::Softmax { log });
        }
        if !is_worth_turning(groups, outer, row_bytes, false) {
            return self.softmax_slices(job);
        }
        let out = Block::new(x.size(), 1)?;
        self.in_turns(groups, outer, 2 * rows * row_bytes, &|turn| {
            let (x, width) = (&turn.input(x, rows)?, turn.slices * width);
            let turned = Softmax { x, groups: turn.groups, outer: turn.batches, width, ..*job };
            turn.output(&out, self.softmax_slices(&turned)?, rows)
        })?;
        Ok(self.hold(out))
    }

    fn softmax_slices(&self, job: &Softmax) -> Result<Buffer> {
        let Softmax { dtype, groups, outer, width, .. } = *job;
        let out = self.hold(Block::new(outer * groups.elements() * width, dtype.size())?);
        if out.size() == 0 {
            return Ok(out);
        }
        let is_plain = dtype == DType::Float32 && !job.log && outer == 1;
        match groups.origin() {
            // The general route cuts a longer group into pieces for threads to share.
            Origin::Offsets(offsets) if is_plain && self.longest(groups)? <= BLOCK.min(LARGEST_GROUP / 4 / width) => {
                self.softmax_by_runs(job, offsets, &out)?
            }
            Origin::Offsets(_) | Origin::Keys(_) => self.softmax_in_passes(job, &out)?,
        }
        Ok(out)
    }

    fn softmax_by_runs(&self, job: &Softmax, offsets: &Buffer, out: &Buffer) -> Result<()> {
        // SAFETY: the job borrows the offsets for longer than this call.
        let (offsets, width) = (unsafe { task_words(offsets) }, job.width);
        let tasks = Tasks::new(offsets, (TASK_BYTES / 4 / width).max(1), None);
        let (x, to) = (Ptr::input(job.x, out.size()), Ptr::input(out, 0));
        self.team(out.size(), 4).each(tasks.runs(), 1, move |numbers, _| {
            let run = tasks.run(numbers.start);
            let offsets = &offsets[run.start..=run.end];
            let start = offsets[0] as usize * 4 * width;
            // SAFETY: both arrays have every element, and these are this task's.
            unsafe { normalize(Scores { from: x.at(start), to: to.at(start), offsets, width }, Ptr::NULL) }
        })
    }

    /// Four passes: the largest of each group, the exponentials below it, their sums, and the division.
    fn softmax_in_passes(&self, job: &Softmax, out: &Buffer) -> Result<()> {
        let Softmax { dtype, groups, outer, width, .. } = *job;
        let (elements, size, precision) = (groups.elements(), dtype.size(), Precision::of(dtype));
        let keys = self.without_skips(&self.keys(groups)?)?;
        let pairs = Pairs { out: Ptr::input(out, 0), dtype, outer, elements, width };
        let each = |values: &Buffer| Side { values: Ptr::input(values, out.size()), rows: elements, at: None };
        // SAFETY: `keys` lives until this function returns.
        let at = Some(unsafe { task_words(&keys) });
        let by_group = |block: &Block| Side { values: Ptr::of(block), rows: groups.count(), at };
        let fold = |x: &Buffer, folding: Folding, center| {
            let background = Background::Fill(identity(folding, Lane::Float(precision)), size);
            let job = Grouped { outer, background, ..Grouped::rows(x, dtype, Reduce::Sum.into(), groups, width) };
            self.fold_groups(&job, Step { center, ..Step::plain(Lane::Float(precision), folding) })
                .map(|(values, _)| values)
        };

        let largest = fold(job.x, Folding::Max, None)?;
        // SAFETY: `each` checks its buffer, each fold has a row for every key, and nobody else has the output yet.
        unsafe {
            if job.log {
                let sums = fold(job.x, Folding::Sum, Some((&largest, shifted_exp(precision))))?;
                zip(&log_of_sum(precision), Ptr::of(&sums), Ptr::of(&sums), Ptr::of(&sums), sums.size() / size);
                self.zip_rows(pairs, [each(job.x), by_group(&largest)], shifted(precision))?;
                self.zip_rows(pairs, [each(out), by_group(&sums)], kernel_of(Binary::Sub, dtype))?;
            } else {
                self.zip_rows(pairs, [each(job.x), by_group(&largest)], shifted_exp(precision))?;
                drop(largest);
                let sums = fold(out, Folding::Sum, None)?;
                self.zip_rows(pairs, [each(out), by_group(&sums)], kernel_of(Helper::DivOrZero, dtype))?;
            }
        }
        Ok(())
    }
}
