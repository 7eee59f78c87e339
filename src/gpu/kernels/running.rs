//! `shaders/running.wgsl`

use super::Gpu;
use super::launch::{WORKGROUP, reading};
use crate::dtype::DType;
use crate::error::Result;
use crate::gpu::runtime::Grid;
use crate::gpu::shaders;
use crate::kernel::{Buffer, Positions, Scan};
use crate::reduce::Reduce;

/// The items in a strip.
const STRIP: usize = 4;
/// The most columns that a workgroup takes, unless the table is too short to fill it otherwise.
const ACROSS: usize = 32;

impl Gpu {
    /// Scans `x`, which is the job's own values if `span` is 1, and else the totals of each `span` rows of them.
    pub(super) fn scan_items(&self, job: &Scan, x: &Buffer, dtype: DType, span: usize) -> Result<Buffer> {
        let (rows, width) = (job.outer * job.length, job.width);
        let items = if width > 0 { rows.div_ceil(span) } else { 0 };
        let tiles = width.div_ceil(ACROSS.max(WORKGROUP / items.div_ceil(STRIP).max(1))).max(1);
        let across = width.div_ceil(tiles).max(1);
        let strips = WORKGROUP / across;
        let blocks = items.div_ceil(STRIP * strips);
        let segments = job.segments.map(|segments| self.keys_of(segments)).transpose()?;
        let out = self.allocate(items * width, 4)?;
        let scan = shaders::Running {
            lanes: 1,
            read_x: reading(if dtype.size() == 4 { DType::Uint32 } else { dtype }, 1),
            rows,
            span,
            items,
            width,
            length: job.length,
            across,
            strips,
            tiles,
            workgroups: blocks * tiles,
            is_sum: (job.reduce == Reduce::Sum).into(),
            is_float: job.dtype.is_float().into(),
            is_exclusive: (job.exclusive && span == 1).into(),
            gives_totals: 0,
            flip: u32::MAX as usize * usize::from(job.reduce == Reduce::Min),
            x,
            carries: x,
            out: &out,
            segments: segments.as_ref().map(Positions::buffer),
            offsets: job.segments.map(AsRef::as_ref),
        };
        let grid = Grid { size: WORKGROUP, count: blocks * tiles };
        let mut carries = x.clone();
        if blocks > 1 {
            let totals = self.allocate(blocks * width, 4)?;
            shaders::Running { gives_totals: 1, out: &totals, ..scan }.launch(&self.driver, grid);
            carries = self.scan_items(job, &totals, DType::Uint32, span * STRIP * strips)?;
        }
        shaders::Running { carries: &carries, ..scan }.launch(&self.driver, grid);
        Ok(out)
    }
}
