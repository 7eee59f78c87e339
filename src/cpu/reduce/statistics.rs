//! var, std and logsumexp, each as two folds: one finds a centre for each group, and one sums around it.

use super::fold::Folding;
use super::run::Step;
use crate::block::Block;
use crate::cpu::zip::Pairing;
use crate::cpu::{Cpu, words};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Background, Grouped};
use crate::number::Element;
use crate::reduce::Reduce;

impl Cpu {
    pub(super) fn statistic(&self, job: &Grouped, step: Step) -> Result<Block> {
        let (reduce, lane) = (job.reducer.reduce, step.lane);
        let (first, pairing) = match reduce {
            Reduce::Logsumexp => (Step { folding: Folding::Max, ..step }, Pairing::ShiftedExp),
            _ => (Step { divides: true, ..step }, Pairing::SquaredGap),
        };
        let unfilled = Grouped { background: Background::Fill(Element::default(), lane.size()), ..*job };
        let (centers, _) = self.fold_groups(&unfilled, first)?;
        let (mut sums, _) = self.fold_groups(job, Step { center: Some((&centers, pairing)), ..step })?;
        if sums.size() == 0 {
            return Ok(sums);
        }

        let offsets = self.offsets(job.groups)?;
        let counts = words(&offsets).windows(2).map(|ends| f64::from(ends[1] - ends[0]));
        for (row, count) in
            counts.cycle().take(job.outer * job.groups.count()).enumerate().filter(|(_, count)| *count > 0.0)
        {
            for slot in row * job.width..(row + 1) * job.width {
                let (sum, freedom) = (read(&sums, lane, slot), count - job.reducer.correction);
                let value = match reduce {
                    Reduce::Logsumexp => match read(&centers, lane, slot) {
                        largest if largest.is_infinite() => largest,
                        largest => largest + sum.ln(),
                    },
                    _ if freedom <= 0.0 => 0.0,
                    Reduce::Var => sum / freedom,
                    _ => (sum / freedom).sqrt(),
                };
                match lane {
                    DType::Float32 => sums.items_mut()[slot] = value as f32,
                    _ => sums.items_mut()[slot] = value,
                }
            }
        }
        Ok(sums)
    }
}

fn read(block: &Block, lane: DType, slot: usize) -> f64 {
    if lane == DType::Float32 { block.items::<f32>()[slot].into() } else { block.items::<f64>()[slot] }
}
