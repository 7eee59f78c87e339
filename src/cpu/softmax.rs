//! Softmax within groups, by two routes that give the same bits.
//!
//! The quick one is for segments, whose members lie side by side. It takes a run of them at a time, so each element
//! comes from memory once. The general one takes four passes over all the elements in input order, and needs no sort:
//! fetching each group's scattered members would cost more than those passes do.
//!
//! The softmax of whole float32 rows is left to `rows`, which adds in another order.

use super::Cpu;
use super::formulas::{kernel_of, log_of_sum, shifted, shifted_exp};
use super::lane::{Lane, Precision};
use super::normalize::normalize_into;
use super::per_edge::Pairs;
use super::reduce::{Step, identity};
use super::rows::Recipe;
use super::tasks::Tasks;
use super::transposed::is_worth_transposing;
use super::view::{Input, Output, Rows};
use crate::block::{Blank, Block};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Backend, Background, Buffer, Grouped, Origin, Picked, Softmax};
use crate::pointwise::{Binary, Helper};
use crate::reduce::{Folding, Reduce};
use std::rc::Rc;

/// About how many bytes of scores a task of the quick route has: few enough to stay in the first-level cache.
const TASK_BYTES: usize = 16 << 10;
/// The quick route takes groups of up to this many members and bytes. The general one lets threads share a larger group.
const LONGEST_GROUP: usize = 1 << 16;
const LARGEST_GROUP: usize = 1 << 20;

impl Cpu {
    pub(super) fn softmax_groups(&self, job: &Softmax) -> Result<Block> {
        let Softmax { dtype, groups, outer, width, x, log } = *job;
        let (rows, row_bytes) = (groups.elements(), width.saturating_mul(dtype.size()));
        // One segment is the whole axis too.
        let is_one_run = groups.count() == 1 && matches!(groups.origin(), Origin::Offsets(_));
        if dtype == DType::Float32 && width == 1 && rows > 0 && (groups.is_whole_axis || is_one_run && outer > 1) {
            return self.map_rows(x, rows, Recipe::Softmax { log });
        }
        if !is_worth_transposing(groups, outer, row_bytes, false) {
            return self.softmax_slices(job);
        }
        let mut out = Blank::new(x.size(), 1)?;
        self.in_batches(groups, outer, 2 * rows * row_bytes, &mut |batches| {
            let (x, width) = (&batches.input(x, rows)?, batches.slices * width);
            let wide = Softmax { x, groups: batches.groups, outer: batches.count, width, ..*job };
            batches.output(&mut out, self.hold(self.softmax_slices(&wide)?), rows)
        })?;
        // SAFETY: the batches cover every slice, and each has written its own.
        Ok(unsafe { out.assume_filled() })
    }

    fn softmax_slices(&self, job: &Softmax) -> Result<Block> {
        let Softmax { dtype, groups, outer, width, .. } = *job;
        if job.x.size() == 0 {
            return Block::zeroed(0, 1);
        }
        let is_plain = dtype == DType::Float32 && !job.log && outer == 1;
        match groups.origin() {
            Origin::Offsets(offsets)
                if is_plain && self.longest(groups)? <= LONGEST_GROUP.min(LARGEST_GROUP / 4 / width) =>
            {
                self.softmax_by_runs(job, offsets)
            }
            Origin::Offsets(_) | Origin::Keys(_) => self.softmax_in_passes(job),
        }
    }

    fn softmax_by_runs(&self, job: &Softmax, offsets: &Buffer) -> Result<Block> {
        let (width, mut blank) = (job.width, Blank::new(job.groups.elements() * job.width, 4)?);
        let (x, out) = (Input::<f32>::of(job.x), Output::new(blank.slots(), width));
        let tasks = Tasks::new(offsets, (TASK_BYTES / 4 / width).max(1));
        self.team(blank.size(), 4).each(tasks.runs(), 1, move |numbers, _| {
            for groups in tasks.run(numbers.start) {
                let offsets = &tasks.offsets[groups.start..=groups.end];
                let rows = offsets[0] as usize..offsets[groups.len()] as usize;
                // SAFETY: the offsets of `Groups` never fall, and these rows are this task's.
                unsafe { normalize_into(out.rows(rows.clone()), Rows::new(&x, width).part(rows), offsets) };
            }
        })?;
        // SAFETY: the runs cover every group, and the offsets of `Groups` cover every element.
        Ok(unsafe { blank.assume_filled() })
    }

    /// Four passes: the largest of each group, the exponentials below it, their sums, and the division.
    fn softmax_in_passes(&self, job: &Softmax) -> Result<Block> {
        let Softmax { dtype, groups, outer, width, x, .. } = *job;
        let (precision, keys) = (Precision::of(dtype), self.without_skips(&self.keys(groups)?)?);
        let pairs = Pairs { outer, elements: groups.elements(), row_bytes: width * dtype.size() };
        let (scores, by_group) = (Picked { values: x, at: None }, Picked { values: x, at: Some(&keys) });
        let fold = |x: &Buffer, folding: Folding, center: Option<(&Buffer, _)>| {
            let background = Background::Fill(identity(folding, Lane::Float(precision)), dtype.size());
            let job = Grouped { outer, background, ..Grouped::rows(x, dtype, Reduce::Sum.into(), groups, width) };
            self.fold_groups(&job, Step { center, ..Step::plain(Lane::Float(precision), folding) })
                .map(|(values, _)| values)
        };

        let largest = self.hold(fold(x, Folding::Max, None)?);
        let with_largest = |kernel| self.zip_rows(pairs, [scores, Picked { values: &largest, ..by_group }], kernel);
        let (out, sums, last) = if job.log {
            let mut sums = fold(x, Folding::Sum, Some((&largest, shifted_exp(precision))))?;
            log_of_sum(precision).update(sums.items_mut::<u8>(), None);
            (with_largest(shifted(precision))?, sums, kernel_of(Binary::Sub, dtype))
        } else {
            let powers = Rc::new(with_largest(shifted_exp(precision))?);
            drop(largest);
            let sums = fold(&self.adopt(&powers)?, Folding::Sum, None)?;
            (Rc::into_inner(powers).expect("the fold has ended"), sums, kernel_of(Helper::DivOrZero, dtype))
        };
        self.update_rows(pairs, out, Picked { values: &self.hold(sums), ..by_group }, last)
    }
}
