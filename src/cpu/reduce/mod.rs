//! Grouped reductions in wasm memory.
//!
//! Each group is folded in input order, by whichever way is fastest for the job:
//! - directly, streaming the elements into the output with no sort;
//! - over sorted groups, by the register kernel for plain float32 and the streaming kernel otherwise.
//!
//! Every way does the same additions in the same order, so the choice never shows in a result.

mod fold;
mod mean;
pub(super) mod messages;
mod pass;
mod register;
mod run;
mod statistics;
mod stream;
mod tasks;
mod winners;

pub(super) use fold::Folding;
pub(super) use run::Step;

use super::Cpu;
use super::cast::converter;
use super::memory::{Ptr, block_of};
use crate::block::Block;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Background, Grouped, Reduced};
use crate::number::Element;
use crate::reduce::Reduce;

impl Cpu {
    pub(super) fn reduce_groups(&self, job: &Grouped) -> Result<Reduced> {
        let (dtype, reduce) = (job.dtype, job.reducer.reduce);
        let lane = fold::lane_for(dtype, reduce);
        let widens = lane.size() != dtype.size();

        let (wide_x, wide_base);
        let mut wide = *job;
        let mut x_dtype = dtype;
        if widens {
            // Rows that many edges read are widened once. All others are widened as they are read.
            if job.sources.is_some_and(|sources| sources.rows().limit() <= job.groups.elements()) {
                wide_x = self.hold(self.convert(block_of(job.x), dtype, lane)?);
                (wide.x, x_dtype) = (&wide_x, lane);
            }
            wide.background = match job.background {
                Background::Fill(fill, _) => Background::Fill(widen(fill, dtype, lane), lane.size()),
                Background::Base(base) => {
                    wide_base = self.hold(self.convert(block_of(base), dtype, lane)?);
                    Background::Base(&wide_base)
                }
            };
        }

        let folding = match reduce {
            Reduce::Prod => Folding::Prod,
            Reduce::Min => Folding::Min,
            Reduce::Max => Folding::Max,
            _ => Folding::Sum,
        };
        let step = Step { lane, x_dtype, folding, divides: reduce == Reduce::Mean, center: None };
        let (values, winners) =
            if reduce.is_statistic() { (self.statistic(&wide, step)?, None) } else { self.fold_groups(&wide, step)? };
        let values = if widens { self.convert(&values, lane, dtype)? } else { values };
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
