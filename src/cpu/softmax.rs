//! Softmax within groups, by two routes that give the same bits.
//!
//! The quick one takes a run of sorted groups at a time, and reads and writes each element once. The general one takes
//! four passes over all the elements, and needs neither a sort nor room for a whole group.

use super::copy::{gather_rows, scatter_floats};
use super::lane::{Lane, Precision};
use super::memory::Ptr;
use super::normalize::{Scores, normalize};
use super::per_edge::{Pairs, Side};
use super::reduce::tasks::{BLOCK, Tasks};
use super::reduce::{Step, identity};
use super::scratch::Scratch;
use super::touch::touch_rows;
use super::zip::{kernel_of, shifted, shifted_exp};
use super::{Cpu, or_if_too_large, task_words};
use crate::block::Block;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Backend, Background, Buffer, Grouped, Softmax};
use crate::pointwise::{Binary, Helper};
use crate::reduce::{Folding, Reduce};

/// About how many bytes of scores a task of the quick route has: few enough to stay in the first-level cache.
const TASK_BYTES: usize = 16 << 10;
/// The quick route takes groups of up to this many bytes.
const LARGEST_GROUP: usize = 1 << 20;

impl Cpu {
    pub(super) fn softmax_groups(&self, job: &Softmax) -> Result<Buffer> {
        let out = self.hold(Block::new(job.outer * job.groups.elements() * job.width, job.dtype.size())?);
        if out.size() > 0 && !or_if_too_large(self.softmax_by_runs(job, &out), || Ok(false))? {
            self.softmax_in_passes(job, &out)?;
        }
        Ok(out)
    }

    /// Gives whether the job suited this route, and so has been done.
    fn softmax_by_runs(&self, job: &Softmax, out: &Buffer) -> Result<bool> {
        let Softmax { groups, width, .. } = *job;
        if job.dtype != DType::Float32 || job.log || job.outer > 1 {
            return Ok(false);
        }
        let (row_bytes, longest) = (4 * width, self.longest(groups)?);
        // The general route sums a group of more than `BLOCK` in another order.
        if longest > BLOCK.min(LARGEST_GROUP / row_bytes) {
            return Ok(false);
        }
        let (order, offsets) = (self.order(groups)?, self.offsets(groups)?);
        // SAFETY: both live until this function returns.
        let (order, offsets) = unsafe { (order.as_ref().map(|order| task_words(order)), task_words(&offsets)) };
        assert!(offsets[groups.count()] as usize == groups.elements());

        let cost = (TASK_BYTES / row_bytes).max(1);
        let (tasks, team) = (Tasks::new(offsets, cost, None), self.team(groups.elements(), 4 * row_bytes));
        let scratch = Scratch::new(team, order.map_or(0, |_| (cost + longest).min(groups.elements()) * row_bytes))?;
        let (x, to) = (Ptr::input(job.x, out.size()), Ptr::input(out, 0));
        team.each(tasks.runs(), 1, move |numbers, seat| {
            let run = tasks.run(numbers.start);
            let (offsets, [spare, ..]) = (&offsets[run.start..=run.end], scratch.of(seat));
            let members = offsets[0] as usize..offsets[run.len()] as usize;
            // SAFETY: both arrays have every element, and these are this task's. A run has fewer than `cost` members
            // before its last group.
            unsafe {
                let Some(order) = order else {
                    let start = members.start * row_bytes;
                    return normalize(Scores { from: x.at(start), to: to.at(start), offsets, width }, Ptr::NULL);
                };
                let elements = &order[members];
                gather_rows(spare, x, elements, row_bytes);
                normalize(Scores { from: spare, to: spare, offsets, width }, Ptr::NULL);
                touch_rows(to, elements, row_bytes);
                scatter_floats(to, spare, elements, width);
            }
        })?;
        Ok(true)
    }

    /// Four passes: the largest of each group, the exponentials below it, their sums, and the division.
    fn softmax_in_passes(&self, job: &Softmax, out: &Buffer) -> Result<()> {
        let Softmax { dtype, groups, outer, width, .. } = *job;
        let (elements, size, precision) = (groups.elements(), dtype.size(), Precision::of(dtype));
        let keys = self.keys(groups)?;
        assert!(!keys.skips());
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
                let mut sums = fold(job.x, Folding::Sum, Some((&largest, shifted_exp(precision))))?;
                // A sum is at least 1, unless its group is all -Infinity, which must stay so.
                let log = |sum: f64| if sum == 0.0 { 0.0 } else { sum.ln() };
                match precision {
                    Precision::Single => {
                        sums.items_mut::<f32>().iter_mut().for_each(|sum| *sum = log((*sum).into()) as f32)
                    }
                    Precision::Double => sums.items_mut::<f64>().iter_mut().for_each(|sum| *sum = log(*sum)),
                }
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
