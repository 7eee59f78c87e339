//! var, std and logsumexp, each as two folds: one finds a centre for each group, and one sums around it.

use super::run::Step;
use crate::block::Block;
use crate::cpu::lane::Precision;
use crate::cpu::zip::{SQUARED_GAP, shifted_exp};
use crate::cpu::{Cpu, words};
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
        let unfilled = Grouped { background: Background::Fill(Element::default(), lane.size()), ..*job };
        let (centers, _) = self.fold_groups(&unfilled, first)?;
        let (mut sums, _) = self.fold_groups(job, Step { center: Some((&centers, kernel)), ..step })?;
        if sums.size() == 0 {
            return Ok(sums);
        }

        let offsets = self.offsets(job.groups)?;
        let counts = words(&offsets).windows(2).map(|ends| f64::from(ends[1] - ends[0]));
        for (row, count) in
            counts.cycle().take(job.outer * job.groups.count()).enumerate().filter(|(_, count)| *count > 0.0)
        {
            for slot in row * job.width..(row + 1) * job.width {
                let (sum, freedom) = (read(&sums, precision, slot), count - job.reducer.correction);
                let value = match statistic {
                    Statistic::Logsumexp => match read(&centers, precision, slot) {
                        largest if largest.is_infinite() => largest,
                        largest => largest + sum.ln(),
                    },
                    Statistic::Variance | Statistic::Deviation if freedom <= 0.0 => 0.0,
                    Statistic::Variance => sum / freedom,
                    Statistic::Deviation => (sum / freedom).sqrt(),
                };
                match precision {
                    Precision::Single => sums.items_mut()[slot] = value as f32,
                    Precision::Double => sums.items_mut()[slot] = value,
                }
            }
        }
        Ok(sums)
    }
}

fn read(block: &Block, precision: Precision, slot: usize) -> f64 {
    match precision {
        Precision::Single => block.items::<f32>()[slot].into(),
        Precision::Double => block.items::<f64>()[slot],
    }
}
