//! var, std and logsumexp, each as two folds: one finds a centre for each group, and one sums around it.

use super::run::Step;
use crate::block::Block;
use crate::cpu::Cpu;
use crate::cpu::formulas::{SQUARED_GAP, logsumexp, shifted_exp};
use crate::cpu::lane::Precision;
use crate::cpu::memory::{block_of, words};
use crate::cpu::view::Rows;
use crate::error::Result;
use crate::kernel::{Background, Grouped};
use crate::number::Element;
use crate::reduce::{Folding, Statistic};

impl Cpu {
    pub(super) fn statistic(&self, job: &Grouped, step: Step, statistic: Statistic) -> Result<Block> {
        let (lane, precision) = (step.lane, Precision::of(step.lane.dtype()));
        let (first, kernel) = match statistic {
            Statistic::Logsumexp => (Step { folding: Folding::Max, ..step }, shifted_exp(precision)),
            Statistic::Variance | Statistic::Deviation => (Step { divides: true, ..step }, SQUARED_GAP),
        };
        let unfilled = Grouped { background: Background::Fill(Element::default(), job.dtype.size()), ..*job };
        let centers = self.hold(self.fold_widened(&unfilled, first)?.0);
        let (mut sums, _) = self.fold_widened(job, Step { center: Some((&centers, kernel)), ..step })?;
        if sums.size() == 0 {
            return Ok(sums);
        }

        // An empty group keeps its fill.
        let (offsets, row_bytes) = (self.offsets(job.groups)?, job.width * lane.size());
        let counts = words(&offsets).windows(2).map(|ends| f64::from(ends[1] - ends[0]));
        for (row, count) in (0..job.outer * job.groups.count()).zip(counts.cycle()).filter(|(_, count)| *count > 0.0) {
            if statistic == Statistic::Logsumexp {
                let largest = Rows::new(block_of(&centers).items::<u8>(), row_bytes).row(row);
                logsumexp(precision).update(&mut sums.items_mut()[row * row_bytes..][..row_bytes], Some(largest));
                continue;
            }
            let freedom = count - job.reducer.correction;
            for sum in &mut sums.items_mut::<f64>()[row * job.width..][..job.width] {
                let variance = if freedom <= 0.0 { 0.0 } else { *sum / freedom };
                *sum = if statistic == Statistic::Deviation { variance.sqrt() } else { variance };
            }
        }
        Ok(sums)
    }
}
