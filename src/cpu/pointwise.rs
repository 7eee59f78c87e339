//! Functions of one value, and broadcast arithmetic on two.

use super::Cpu;
use super::copy::fill;
use super::memory::Ptr;
use super::scratch::Scratch;
use super::team::step_for;
use super::zip::{kernel_of, zip};
use crate::block::Block;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Buffer, Elementwise};
use crate::number::Element;
use crate::pointwise::Formula;

/// The longest run of a broadcast value that is spelled out at once.
const RUN: usize = 1024;

impl Cpu {
    pub(super) fn map_values(&self, x: &Buffer, dtype: DType, function: Formula) -> Result<Buffer> {
        let kernel = kernel_of(function, dtype);
        let (count, size, result_size) = (x.size() / dtype.size(), dtype.size(), kernel.result.size());
        let out = Block::new(count, result_size)?;
        let (to, from) = (Ptr::of(&out), Ptr::input(x, count * size));
        self.team(count, 2 * size).each(count, step_for(2 * size), move |run, _| {
            let (start, count) = (run.start, run.len());
            let from = from.at(start * size);
            // SAFETY: both have every element of the run.
            unsafe { zip(&kernel, to.at(start * result_size), from, from, count) }
        })?;
        Ok(self.hold(out))
    }

    pub(super) fn broadcast(&self, job: &Elementwise) -> Result<Buffer> {
        let (count, axes) = (job.count(), job.axes.to_vec());
        let out = Block::new(count, 4)?;
        if count == 0 {
            return Ok(self.hold(out));
        }
        let reach = |k: usize| 1 + axes.iter().map(|axis| (axis.size - 1) * axis.strides[k]).sum::<usize>();
        let operands = [0, 1].map(|k| Ptr::input(job.operands[k], 4 * reach(k)));
        let (to, last, kernel) = (Ptr::of(&out), axes[axes.len() - 1], kernel_of(job.op, DType::Float32));
        assert!(kernel.result == DType::Float32);
        let team = self.team(count, 8);
        let scratch = Scratch::new(team, 4 * RUN)?;
        team.each(count, step_for(8), move |elements, seat| {
            let (mut at, end, scratch) = (elements.start, elements.end, scratch.of(seat));
            while at < end {
                let (mut starts, mut rest) = (operands, at);
                for axis in axes.iter().rev() {
                    let step = 4 * (rest % axis.size);
                    starts = [starts[0].at(step * axis.strides[0]), starts[1].at(step * axis.strides[1])];
                    rest /= axis.size;
                }
                let run = RUN.min(end - at).min(last.size - at % last.size);
                // SAFETY: the run stays within the last axis, each operand reaches that far, and scratch holds a run.
                unsafe {
                    for k in (0..2).filter(|&k| last.strides[k] == 0) {
                        fill(scratch[k], &Element::of_bits(starts[k].cast::<u32>().read().into()), 4, run);
                        starts[k] = scratch[k];
                    }
                    zip(&kernel, to.at(4 * at), starts[0], starts[1], run);
                }
                at += run;
            }
        })?;
        Ok(self.hold(out))
    }
}
