//! Grouped reductions on the CPU.
//!
//! Each group is folded in input order, by whichever way is fastest for the job:
//! - directly, streaming the elements into the output with no sort;
//! - over sorted groups, by the register kernel for plain float32 and the streaming kernel otherwise.
//!
//! Every way does the same additions in the same order, so the choice never shows in a result. Only the sum of a whole
//! axis is taken in another order, which its shape fixes.

mod direct;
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
use super::cast::converter;
use super::memory::{Ptr, block_of};
use super::turn::is_worth_turning;
use crate::block::Block;
use crate::dtype::DType;
use crate::error::{Code, Result};
use crate::kernel::{Background, Grouped, Reduced};
use crate::number::Element;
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
            (Block::new(job.count(), size)?, Block::new(job.count(), 4 * usize::from(job.winners))?);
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
        let lane = fold::lane_for(dtype, recipe);
        let (wide_dtype, widens) = (lane.dtype(), lane.size() != dtype.size());

        assert!(
            job.epilogue.is_empty() || dtype == DType::Float32 && job.outer == 1 && !job.reducer.reduce.is_statistic()
        );

        let (wide_x, wide_base);
        let mut wide = *job;
        let mut x_dtype = dtype;
        if widens {
            // Rows that many edges read are widened once. All others are widened as they are read.
            if !is_frugal && job.sources.is_some_and(|sources| sources.rows().limit() <= job.groups.elements()) {
                wide_x = self.hold(self.convert(block_of(job.x), dtype, wide_dtype)?);
                (wide.x, x_dtype) = (&wide_x, wide_dtype);
            }
            wide.background = match job.background {
                Background::Fill(fill, _) => Background::Fill(widen(fill, dtype, wide_dtype), lane.size()),
                Background::Base(base) => {
                    wide_base = self.hold(self.convert(block_of(base), dtype, wide_dtype)?);
                    Background::Base(&wide_base)
                }
            };
        }

        let sum = Step { x_dtype, is_frugal, ..Step::plain(lane, Folding::Sum) };
        let (values, winners) = match recipe {
            Recipe::Fold(folding) => self.fold_groups(&wide, Step { folding, ..sum })?,
            Recipe::Mean if dtype == DType::Int64 => (self.int64_mean(job, sum)?, None),
            Recipe::Mean => self.fold_groups(&wide, Step { divides: true, ..sum })?,
            Recipe::Centered(statistic) => (self.statistic(&wide, sum, statistic)?, None),
            Recipe::Last => unreachable!(),
        };
        let values = if widens { self.convert(&values, wide_dtype, dtype)? } else { values };
        Ok(Reduced {
            values: self.hold(values),
            winners: winners.filter(|_| job.winners).map(|block: Block| self.hold(block)),
        })
    }
}

fn widen(element: Element, dtype: DType, lane: DType) -> Element {
    let mut wide = Element::default();
    // SAFETY: an `Element` has the room and the alignment for one value of any dtype.
    unsafe { converter(dtype, lane)(Ptr::to_mut(&mut wide.0), Ptr::to(&element.0), 1) };
    wide
}
