//! `shaders/gather.wgsl`

use super::Gpu;
use super::launch::{lanes_for, reading};
use crate::dtype::DType;
use crate::error::Result;
use crate::gpu::shaders;
use crate::kernel::{Background, Buffer, Gather};

impl Gpu {
    pub(super) fn gather_slices(&self, job: &Gather) -> Result<Buffer> {
        // Rows move in the largest unit that divides them.
        let unit = match job.row_bytes % 4 {
            0 => DType::Uint32,
            2 => DType::Uint16,
            _ => DType::Uint8,
        };
        let (rows, width) = (job.positions.count(), job.row_bytes / unit.size());
        let lanes = lanes_for(unit, width);
        let (base, fill) = match job.background {
            Background::Base(base) => (Some(base), [0; 4]),
            Background::Fill(element, size) => (None, bytemuck::cast(element.repeated(size))),
        };
        let out = self.output(unit, (job.outer * rows).saturating_mul(width), lanes)?;
        shaders::Gather {
            lanes,
            map: out.map,
            read_x: reading(unit, lanes),
            read_base: reading(unit, lanes),
            outer: job.outer > 1,
            fill,
            width: width / lanes,
            rows,
            limit: job.positions.limit(),
            x: job.x,
            positions: job.positions.buffer(),
            base,
            out: &out.buffer,
        }
        .launch(&self.driver, out.grid);
        Ok(out.buffer)
    }
}
