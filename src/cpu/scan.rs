//! Running sums, minima and maxima.
//!
//! Segments are cut into *pieces* of at most `PIECE` rows, and short ones of equal length share a piece. A task lists
//! some pieces, and goes down them once for each column, or vector of columns, with the running value in a register.
//! A sum is the total before the piece plus the running sum within it, so that its rounding error grows far more slowly
//! than that of a plain loop.

use super::memory::Ptr;
use super::team::step_for;
use super::{Cpu, words};
use crate::block::Block;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Buffer, Scan};
use crate::reduce::Reduce;
use crate::simd::{F32x4, I32x4, Lanes, Mask};
use std::slice::from_raw_parts;

const PIECE: usize = 256;
/// The most pieces in a list, and the most columns in a task.
const LIST: usize = 64;
const COLUMNS: usize = 256;

#[derive(Clone, Copy, Default)]
struct Piece {
    rows: usize,
    starts_segment: bool,
    ends_segment: bool,
}

#[derive(Clone, Copy)]
struct Rule {
    reduce: Reduce,
    exclusive: bool,
    /// The bytes from one row to the next.
    stride: usize,
    /// Within a piece, a new segment starts after this many rows.
    period: usize,
}

type Kernel = unsafe fn(Ptr, Ptr, &[Piece], Rule);

/// Scans one vector of columns through pieces that follow one another.
///
/// An exclusive sum is the inclusive one, written a row further down. It starts with 0 and leaves out the last row.
///
/// # Safety
/// Both have these rows, and the rest of each piece's segment. The segment's earlier pieces have been scanned.
#[inline(never)]
unsafe fn scan<V: Lanes>(mut out: Ptr, mut x: Ptr, pieces: &[Piece], Rule { reduce, exclusive, stride, period }: Rule) {
    let ([zero], shift) = (V::zeros(), usize::from(exclusive) * stride);
    // SAFETY: the caller's promise.
    unsafe {
        for piece in pieces {
            let (mut to, mut from, mut left) = (out.at(shift), x, period);
            let before = if piece.starts_segment { x } else { to.before(stride) };
            let mut running = V::load(before.cast());
            if reduce == Reduce::Sum {
                let before = if piece.starts_segment { zero } else { running };
                if exclusive {
                    before.store(out.cast());
                }
                running = zero;
                for _ in usize::from(exclusive && piece.ends_segment)..piece.rows {
                    running = running.add(V::load(from.cast()));
                    before.add(running).store(to.cast());
                    left -= 1;
                    if left == 0 {
                        (running, left) = (zero, period);
                        if exclusive {
                            zero.store(to.cast());
                        }
                    }
                    (to, from) = (to.at(stride), from.at(stride));
                }
            } else {
                for _ in 0..piece.rows {
                    let value = V::load(from.cast());
                    if left == 0 {
                        (running, left) = (value, period);
                    }
                    left -= 1;
                    let beats = if reduce == Reduce::Min { value.less(running) } else { running.less(value) };
                    running = V::select(beats.or(value.is_nan().unless(running.is_nan())), value, running);
                    running.store(to.cast());
                    (to, from) = (to.at(stride), from.at(stride));
                }
            }
            (out, x) = (out.at(piece.rows * stride), x.at(piece.rows * stride));
        }
    }
}

/// Where each segment that is not empty ends, and how many those are.
fn ends_of(offsets: &[u32]) -> Result<(Block, usize)> {
    let (mut block, mut count) = (Block::new(offsets.len(), 4)?, 0);
    let ends = block.items_mut::<u32>();
    for (start, &end) in offsets.iter().zip(&offsets[1..]) {
        ends[count] = end;
        count += usize::from(end > *start);
    }
    Ok((block, count))
}

impl Cpu {
    pub(super) fn scan_segments(&self, job: &Scan) -> Result<Buffer> {
        let (&Scan { outer, length, width, .. }, size) = (job, job.dtype.size());
        let out = Block::new(outer * length * width, size)?;
        if out.size() == 0 {
            return Ok(self.hold(out));
        }
        // The kernels for one column, and for four.
        let kernels: [Kernel; 2] = match (job.dtype == DType::Float32, size) {
            (true, _) => [scan::<f32>, scan::<F32x4>],
            (_, 4) => [scan::<i32>, scan::<I32x4>],
            _ if job.dtype.is_float() => [scan::<f64>; 2],
            _ => [scan::<i64>; 2],
        };
        let listed = job.segments.map(|segments| ends_of(words(&self.offsets(segments)?))).transpose()?;
        // SAFETY: the block outlives the job, and starts with that many ends.
        let ends = listed.as_ref().map(|(block, count)| unsafe { from_raw_parts(block.start().cast::<u32>(), *count) });
        let (each, tiles) = (ends.map_or(1, <[u32]>::len), width.div_ceil(COLUMNS));
        // A unit of work is one segment of one slice, in one tile of columns.
        let units = outer * each;
        let (to, x) = (Ptr::of(&out), Ptr::input(job.x, out.size()));
        let together = if ends.is_none() { (PIECE / length).max(1) } else { 1 };
        let period = if together > 1 { length } else { usize::MAX };
        let rule = Rule { reduce: job.reduce, exclusive: job.exclusive, stride: width * size, period };

        let step = step_for(out.size() / (units * tiles));
        self.team(out.size(), 2).each(units * tiles, step, move |tasks, _| {
            for tile in tasks.start / units..tasks.end.div_ceil(units) {
                let (first, end) = (tasks.start.max(tile * units), tasks.end.min((tile + 1) * units));
                let (slice, mut segment) = (first % units / each, first % each);
                let mut place = ends.filter(|_| segment > 0).map_or(0, |ends| ends[segment - 1] as usize);
                let (mut row, mut left) = (slice * length + place, 0);
                let (mut segments, mut list) = (end - first, [Piece::default(); LIST]);
                while segments > 0 || left > 0 {
                    let (mut count, mut rows) = (0, 0);
                    while count < LIST && rows < PIECE && (segments > 0 || left > 0) {
                        let starts_segment = left == 0;
                        if starts_segment {
                            let taken = segments.min(together);
                            let end = ends.map_or(length * taken, |ends| ends[segment] as usize);
                            (left, segments) = (end - place, segments - taken);
                            (segment, place) = if segment + 1 == each { (0, 0) } else { (segment + 1, end) };
                        }
                        let taken = left.min(PIECE);
                        list[count] = Piece { rows: taken, starts_segment, ends_segment: taken == left };
                        (count, rows, left) = (count + 1, rows + taken, left - taken);
                    }
                    let (mut column, end) = (tile * COLUMNS, width.min((tile + 1) * COLUMNS));
                    while column < end {
                        let (at, is_wide) = (row * rule.stride + column * size, size == 4 && column + 4 <= end);
                        // SAFETY: these columns of these segments are this task's, and it goes down them in order.
                        unsafe { kernels[usize::from(is_wide)](to.at(at), x.at(at), &list[..count], rule) };
                        column += if is_wide { 4 } else { 1 };
                    }
                    row += rows;
                }
            }
        })?;
        Ok(self.hold(out))
    }
}
