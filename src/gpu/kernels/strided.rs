//! `shaders/strided.wgsl`: copies between layouts, and concatenation.

use super::Gpu;
use super::launch::{one_each, walking};
use crate::error::Result;
use crate::gpu::shaders;
use crate::kernel::{Broadcast, Buffer, Concat};

/// A copy of runs of bytes. Everything is in bytes, and each pair is for the source and then the destination.
pub struct Strided<'a> {
    /// Without it, every word is `fill`.
    pub x: Option<&'a Buffer>,
    pub fill: u32,
    pub out: &'a Buffer,
    pub starts: [usize; 2],
    /// Outermost first: at most eight. A step along them all leads to a run.
    pub axes: &'a [Broadcast],
    pub run: usize,
}

impl Gpu {
    pub(super) fn copy_strided(&self, job: &Strided) {
        let Strided { x, fill, out, starts, run, .. } = *job;
        // Bytes move in the largest unit that every run starts and ends on.
        let every =
            job.axes.iter().fold(run | starts[0] | starts[1], |bits, axis| bits | axis.strides[0] | axis.strides[1]);
        let unit = [16, 4, 2].into_iter().find(|&unit| every.is_multiple_of(unit)).unwrap_or(1);
        let axes = [job.axes, &[Broadcast { size: run, strides: [1, 1] }]].concat();
        let visits = job.axes.iter().fold(run / unit, |count, axis| count * axis.size);
        shaders::Strided {
            axes: walking(&axes, unit, [unit; 2]),
            visits,
            bits: 8 * unit,
            in_parts: unit < 4,
            x_start: starts[0] / unit,
            out_start: starts[1] / unit,
            fill: fill as usize,
            x,
            out,
        }
        .launch(&self.driver, one_each(visits));
    }

    /// Zeros the bytes from the end of `out` to the end of its last word, whatever a copy left there.
    pub(super) fn pad(&self, out: &Buffer) {
        let run = out.size().next_multiple_of(4) - out.size();
        if run > 0 {
            self.copy_strided(&Strided { x: None, fill: 0, out, starts: [0, out.size()], axes: &[], run });
        }
    }

    pub(super) fn concat_parts(&self, job: &Concat) -> Result<Buffer> {
        let size = job.dtype.size();
        let out = self.allocate(job.parts.iter().map(|part| part.count).sum(), size)?;
        let [fill, ..]: [u32; 4] = bytemuck::cast(job.fill.repeated(size));
        let mut start = 0;
        for part in job.parts {
            let (x, bytes) = (part.values.as_ref(), part.count * size);
            let whole = Strided { x, fill, out: &out, starts: [0, start], axes: &[], run: bytes };
            let repeats = [
                Broadcast { size: part.count / part.repeat.max(1), strides: [size, part.repeat * size] },
                Broadcast { size: part.repeat, strides: [0, size] },
            ];
            self.copy_strided(&if part.repeat == 1 { whole } else { Strided { axes: &repeats, run: size, ..whole } });
            start += bytes;
        }
        self.pad(&out);
        Ok(out)
    }
}
