//! `shaders/elementwise.wgsl`, `shaders/unary.wgsl` and `shaders/convert.wgsl`

use super::Gpu;
use super::launch::{lanes_for, reading, walking};
use crate::dtype::DType::{self, Float32};
use crate::error::Result;
use crate::gpu::shaders;
use crate::kernel::{Buffer, Elementwise};
use crate::pointwise::Formula;

impl Gpu {
    pub(super) fn broadcast(&self, job: &Elementwise) -> Result<Buffer> {
        let last = job.axes[job.axes.len() - 1];
        let lanes = lanes_for(Float32, last.size);
        // An operand that is broadcast along the last axis gives one element to all the lanes.
        let units = last.strides.map(|stride| if stride == 0 { 1 } else { lanes });
        let out = self.output(Float32, job.count(), lanes)?;
        shaders::Elementwise {
            lanes,
            map: out.map,
            axes: walking(job.axes, lanes, units),
            operation: Formula::from(job.op).wgsl(),
            read_a: reading(Float32, units[0]),
            read_b: reading(Float32, units[1]),
            a: job.operands[0],
            b: job.operands[1],
            out: &out.buffer,
        }
        .launch(&self.driver, out.grid);
        Ok(out.buffer)
    }

    pub(super) fn map_values(&self, x: &Buffer, function: Formula) -> Result<Buffer> {
        let lanes = lanes_for(Float32, x.size() / 4);
        let out = self.output(Float32, x.size() / 4, lanes)?;
        shaders::Unary { lanes, map: out.map, activation: function.into(), x, out: &out.buffer }
            .launch(&self.driver, out.grid);
        Ok(out.buffer)
    }

    pub(super) fn convert(&self, x: &Buffer, from: DType, to: DType) -> Result<Buffer> {
        let count = x.size() / from.size();
        let lanes = lanes_for(from, count).min(lanes_for(to, count));
        let out = self.output(to, count, lanes)?;
        shaders::Convert {
            lanes,
            map: out.map,
            read_x: reading(from, lanes),
            to_bool: to == DType::Bool,
            to_float: to.is_float() && !from.is_float(),
            x,
            out: &out.buffer,
        }
        .launch(&self.driver, out.grid);
        Ok(out.buffer)
    }
}
