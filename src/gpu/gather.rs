//! `shaders/gather.wgsl`

use super::Gpu;
use super::launch::{Launch, lanes_for};
use crate::dtype::DType;
use crate::error::Result;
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
        let mut launch = Launch::new(wgsl!("gather"), lanes);
        let base = match job.background {
            Background::Base(base) => Some(base),
            Background::Fill(element, size) => {
                launch.axis(0, 0, &bytemuck::cast::<_, [u32; 4]>(element.repeated(size)).map(|word| word as usize));
                None
            }
        };
        launch.flag("OUTER", job.outer > 1).flag("BASE", base.is_some());
        launch.parameter("width", width / lanes).parameter("rows", rows).parameter("limit", job.positions.limit());
        launch
            .read("x", job.x, unit)
            .read_as("base", base, unit, lanes)
            .words("positions", Some(job.positions.buffer()));
        self.produce(&mut launch, unit, (job.outer * rows).saturating_mul(width))
    }
}
