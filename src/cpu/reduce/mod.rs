//! Grouped reductions on the CPU.
//!
//! Each group is folded in input order, by whichever way is fastest for the job:
//! - directly, streaming the elements into the output with no sort;
//! - over sorted groups, by the register kernel for plain float32 and the streaming kernel otherwise.
//!
//! Every way does the same additions in the same order, so the choice never shows in a result. Only the sum of a whole
//! axis is taken in another order, which its shape fixes.

mod direct;
mod exact;
mod fold;
mod mean;
pub(super) mod messages;
mod pass;
pub(super) mod register;
mod run;
mod statistics;
mod stream;
pub(super) mod tasks;
mod whole;
mod winners;

pub(super) use fold::identity;
pub(super) use run::Step;

use super::Cpu;
use super::cast::widen;
use super::memory::block_of;
use super::turn::is_worth_turning;
use crate::block::Block;
use crate::dtype::DType;
use crate::error::{Code, Result};
use crate::kernel::{Background, Exact, Grouped, Reduced};
use crate::reduce::{Folding, Recipe};

impl Cpu {
    /// Some working arrays only make a reduction faster. If it does not fit with them, it is run again without.
    pub(super) fn reduce_groups(&self, job: &Grouped) -> Result<Reduced> {
        let turns = is_worth_turning(job.groups, job.outer, job.width.saturating_mul(job.dtype.size()), job.winners);
        let outcome = if turns { self.reduce_turned(job) } else { self.attempt(job, false) };
        let did_not_fit =
            outcome.as_ref().is_err_and(|error| matches!(error.code(), Code::TooLarge | Code::OutOfMemory));
        if did_not_fit { self.attempt(job, true) } else { outcome }
    }

    fn reduce_turned(&self, job: &Grouped) -> Result<Reduced> {
        let (elements, groups, size) = (job.groups.elements(), job.groups.count(), job.dtype.size());
        let (values, winners) =
            (Block::new(job.count(), job.result().size())?, Block::new(job.count(), 4 * usize::from(job.winners))?);
        self.in_turns(job.groups, job.outer, (elements + groups) * job.width * size, &|turn| {
            let (x, base) = (
                turn.input(job.x, elements)?,
                if let Background::Base(base) = job.background { Some(turn.input(base, groups)?) } else { None },
            );
            let (background, width) = (base.as_ref().map_or(job.background, Background::Base), turn.slices * job.width);
            let wide = Grouped { x: &x, groups: turn.groups, background, outer: turn.batches, width, ..*job };
            let turned = self.attempt(&wide, false)?;
            turn.output(&values, turned.values, groups)?;
            turned.winners.map_or(Ok(()), |turned| turn.output(&winners, turned, groups))
        })?;
        Ok(Reduced { values: self.hold(values), winners: job.winners.then(|| self.hold(winners)) })
    }

    fn attempt(&self, job: &Grouped, is_frugal: bool) -> Result<Reduced> {
        let (dtype, recipe) = (job.dtype, job.reducer.reduce.recipe());
        assert!(
            job.epilogue.is_empty() || dtype == DType::Float32 && job.outer == 1 && !job.reducer.reduce.is_statistic()
        );
        // The sum behind a mean of int64 may need more than 64 bits.
        let int64_mean =
            (recipe == Recipe::Mean && dtype == DType::Int64).then_some(Exact { result: dtype, wider: dtype });
        if let Some(exact) = job.exact.or(int64_mean) {
            return Ok(Reduced { values: self.hold(self.exact_totals(job, exact, is_frugal)?), winners: None });
        }

        let lane = fold::lane_for(dtype, recipe);
        let sum = Step { x_dtype: dtype, is_frugal, ..Step::plain(lane, Folding::Sum) };
        let (values, winners) = match recipe {
            Recipe::Fold(folding) => self.fold_widened(job, Step { folding, ..sum })?,
            Recipe::Mean => self.fold_widened(job, Step { divides: true, ..sum })?,
            Recipe::Centered(statistic) => (self.statistic(job, sum, statistic)?, None),
            Recipe::Last => unreachable!(),
        };
        let values = if lane.widens(dtype) { self.convert(&values, lane.dtype(), dtype)? } else { values };
        Ok(Reduced {
            values: self.hold(values),
            winners: winners.filter(|_| job.winners).map(|block: Block| self.hold(block)),
        })
    }

    /// As `fold_groups`, for a job whose fill or base is still in its own dtype.
    fn fold_widened(&self, job: &Grouped, mut step: Step) -> Result<(Block, Option<Block>)> {
        let (dtype, lane) = (job.dtype, step.lane);
        let (mut wide, wide_x, wide_base);
        wide = *job;
        if lane.widens(dtype) {
            // Rows that many edges read are widened once. All others are widened as they are read.
            if !step.is_frugal && job.sources.is_some_and(|sources| sources.rows().limit() <= job.groups.elements()) {
                wide_x = self.hold(self.convert(block_of(job.x), dtype, lane.dtype())?);
                (wide.x, step.x_dtype) = (&wide_x, lane.dtype());
            }
            wide.background = match job.background {
                Background::Fill(fill, _) => Background::Fill(widen(fill, dtype, lane.dtype()), lane.size()),
                Background::Base(base) => {
                    wide_base = self.hold(self.convert(block_of(base), dtype, lane.dtype())?);
                    Background::Base(&wide_base)
                }
            };
        }
        self.fold_groups(&wide, step)
    }
}
