//! `shaders/strided.wgsl`: copies between layouts.

use super::Gpu;
use super::launch::{one_each, walking};
use crate::error::Result;
use crate::gpu::shaders;
use crate::kernel::{Buffer, Piece, Walk};

/// How many units a transpose writes side by side before it steps along the source. Eight words fill a sector of memory.
const STRIP: usize = 8;

/// A copy of an element of `size` bytes for each place of a walk. Each pair is for the source and then the destination.
pub struct Strided<'a> {
    /// Without it, zeros are written.
    pub x: Option<&'a Buffer>,
    pub out: &'a Buffer,
    pub starts: [usize; 2],
    pub walk: Walk,
    pub size: usize,
}

impl Gpu {
    pub(super) fn copy_strided(&self, job: &Strided) {
        let Strided { x, out, starts, mut walk, size } = *job;
        // Bytes move in the largest unit that every run starts and ends on.
        let run = walk.pop(1, 1).unwrap_or(1);
        let every =
            walk.iter().fold(run | starts[0] | starts[1], |bits, axis| bits | axis.strides[0] | axis.strides[1]);
        let unit = [16, 4, 2].into_iter().find(|&unit| every.wrapping_mul(size).is_multiple_of(unit)).unwrap_or(1);
        let units = |elements: usize| (elements as u64 * size as u64 / unit as u64) as usize;

        // In a transpose, neighbours in the source lie along another axis than neighbours in the destination. The last
        // axis is then cut into strips, with that other axis between them, so that a workgroup has a tile of both.
        let along_source = walk.iter().position(|axis| axis.strides[0] == 1);
        let last = walk.last().copied().filter(|last| last.strides[0] > 1 && last.size >= 2 * STRIP && run == 1);
        let (mut axes, mut limit) = (Walk::default(), 1);
        let mut push = |size, [from, to, _]: [usize; 3], times: usize, counted: usize| {
            axes.push(size, [units(from * times), units(to * times), counted])
        };
        if let Some((inner, last)) = along_source.zip(last) {
            let others = walk[..walk.len() - 1].iter().enumerate().filter(|(k, _)| *k != inner);
            others.for_each(|(_, axis)| push(axis.size, axis.strides, 1, 0));
            push(last.size.div_ceil(STRIP), last.strides, STRIP, STRIP);
            push(walk[inner].size, walk[inner].strides, 1, 0);
            push(STRIP, last.strides, 1, 1);
            limit = last.size;
        } else {
            walk.iter().for_each(|axis| push(axis.size, axis.strides, 1, 0));
        }
        axes.push(units(run), [1, 1, 0]);

        let visits = axes.count();
        shaders::Strided {
            axes: walking(&axes, 1, [1; 3]),
            visits,
            limit,
            bits: 8 * unit,
            in_parts: unit < 4,
            x_start: units(starts[0]),
            out_start: units(starts[1]),
            x,
            out,
        }
        .launch(&self.driver, one_each(visits));
    }

    /// Zeros the bytes from the end of `out` to the end of its last word, whatever a copy left there.
    pub(super) fn pad(&self, out: &Buffer) {
        let walk = Walk::of_copy(&[[out.size().wrapping_neg() % 4, 1, 1]]);
        if walk.count() > 0 {
            self.copy_strided(&Strided { x: None, out, starts: [0, out.size()], walk, size: 1 });
        }
    }

    pub(super) fn arrange_pieces(&self, pieces: &[Piece], count: usize, size: usize) -> Result<Buffer> {
        let out = self.allocate(count, size)?;
        for Piece { x, starts, walk } in pieces {
            self.copy_strided(&Strided { x: Some(x), out: &out, starts: *starts, walk: *walk, size });
        }
        self.pad(&out);
        Ok(out)
    }
}
