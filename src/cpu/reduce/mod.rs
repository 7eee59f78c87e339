//! Grouped reductions on the CPU.
//!
//! Every reduction is one or two *folds*: a sum, product, min or max of each group, in float32, float64, int32 or int64.
//! Each group is folded in input order, and a long one in blocks, by whichever way is fastest for the job. Every way does
//! the same additions in the same order, so the choice never shows in a result. Only a whole axis is folded in another
//! order, which its shape fixes.
//!
//! | File | Job |
//! |---|---|
//! | `exact`, `statistics` | The reductions that take more than one fold |
//! | `run`, `strategy` | Describe one fold, and choose how to do it |
//! | `direct`, `sorted` | Share it among threads, with no sort or with one |
//! | `pass` | The steps that their tasks are made of |
//! | `register` | The kernel for sorted float32 rows |
//! | `stream`, `whole`, `winners` | The kernels for everything else |
//! | `fold`, `mean` | The arithmetic |

mod direct;
mod exact;
mod fold;
mod mean;
mod pass;
pub(super) mod register;
mod run;
mod sorted;
mod statistics;
mod strategy;
pub(super) mod stream;
mod whole;
pub(super) mod winners;

pub(super) use fold::identity;
pub(super) use run::Step;

use super::Cpu;
use super::transposed::is_worth_transposing;
use crate::block::{Blank, Block};
use crate::dtype::DType;
use crate::error::{Code, Result};
use crate::kernel::{Background, Exact, Grouped, Reduced};
use crate::reduce::{Folding, Recipe};

impl Cpu {
    /// Some working arrays only make a reduction faster. If it does not fit with them, it is run again without.
    pub(super) fn reduce_groups(&self, job: &Grouped) -> Result<Reduced> {
        let transposes =
            is_worth_transposing(job.groups, job.outer, job.width.saturating_mul(job.dtype.size()), job.winners);
        let outcome = if transposes { self.reduce_transposed(job) } else { self.attempt(job, false) };
        let did_not_fit =
            outcome.as_ref().is_err_and(|error| matches!(error.code(), Code::TooLarge | Code::OutOfMemory));
        if did_not_fit { self.attempt(job, true) } else { outcome }
    }

    fn reduce_transposed(&self, job: &Grouped) -> Result<Reduced> {
        let (elements, groups, size) = (job.groups.elements(), job.groups.count(), job.dtype.size());
        let mut values = Blank::new(job.count(), job.result().size())?;
        let mut winners = Blank::new(job.count(), 4 * usize::from(job.winners))?;
        self.in_batches(job.groups, job.outer, (elements + groups) * job.width * size, &mut |batches| {
            let x = batches.input(job.x, elements)?;
            let base =
                if let Background::Base(base) = job.background { Some(batches.input(base, groups)?) } else { None };
            let (background, width) =
                (base.as_ref().map_or(job.background, Background::Base), batches.slices * job.width);
            let wide = Grouped { x: &x, groups: batches.groups, background, outer: batches.count, width, ..*job };
            let reduced = self.attempt(&wide, false)?;
            batches.output(&mut values, reduced.values, groups)?;
            reduced.winners.map_or(Ok(()), |found| batches.output(&mut winners, found, groups))
        })?;
        // SAFETY: the batches cover every slice, and each has written its own.
        let [values, winners] = [values, winners].map(|blank| self.hold(unsafe { blank.assume_filled() }));
        Ok(Reduced { values, winners: job.winners.then_some(winners) })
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
        let values = if lane.widens(dtype) { self.narrow(values, lane.dtype(), dtype)? } else { values };
        Ok(Reduced {
            values: self.hold(values),
            winners: winners.filter(|_| job.winners).map(|block: Block| self.hold(block)),
        })
    }
}
