//! Running sums, minima and maxima.
//!
//! Segments are cut into *pieces* of at most `PIECE` rows, and short ones of equal length share a piece. A task lists
//! some pieces, and goes down them once for each column, or vector of columns, with the running value in a register.
//! A sum is the total before the piece plus the running sum within it, and what the rounding of that total loses is
//! carried into the next piece. So a float sum of any length is off by no more than one piece's is.

use super::Cpu;
use super::memory::words;
use super::team::step_for;
use super::view::{Input, Output};
use crate::block::{Blank, Block};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Buffer, Scan};
use crate::reduce::Reduce;
use crate::simd::{F32x4, Float, I32x4, Lanes, Mask};
use std::rc::Rc;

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

type Kernel = unsafe fn(*mut u8, *const u8, *mut u8, &[Piece], Rule);

/// Lanes that are summed.
trait Addend: Lanes {
    /// What rounding takes from `self + other`. It is 0 for integers, and where the sum is not finite.
    #[inline(always)]
    fn lost(self, _other: Self) -> Self {
        Self::zeros::<1>()[0]
    }
}

impl Addend for i32 {}
impl Addend for I32x4 {}
impl Addend for i64 {}

macro_rules! float_addends {
    ($($type:ty),+) => {$(
        impl Addend for $type {
            #[inline(always)]
            fn lost(self, other: Self) -> Self {
                let (lost, zero) = (other.sub(self.add(other).sub(self)), Self::of(0.0));
                Self::select(Lanes::is_nan(lost.mul(zero)), zero, lost)
            }
        }
    )+};
}

float_addends!(f32, F32x4, f64);

/// Scans one vector of columns through pieces that follow one another.
///
/// An exclusive sum is the inclusive one, written a row further down. It starts with 0 and leaves out the last row.
///
/// # Safety
/// Both have these rows, and the rest of each piece's segment. The segment's earlier pieces have been scanned, and
/// `lost` has the vector that the last of them left there.
#[inline(never)]
unsafe fn scan<V: Addend>(
    mut out: *mut u8,
    mut x: *const u8,
    lost: *mut u8,
    pieces: &[Piece],
    Rule { reduce, exclusive, stride, period }: Rule,
) {
    let ([zero], shift) = (V::zeros(), usize::from(exclusive) * stride);
    // SAFETY: the caller's promise.
    unsafe {
        for piece in pieces {
            let (mut to, mut from, mut left) = (out.wrapping_add(shift), x, period);
            let before = if piece.starts_segment { x } else { to.wrapping_sub(stride) };
            let mut running = V::load(before.cast());
            if reduce == Reduce::Sum {
                let before = if piece.starts_segment { zero } else { running };
                if exclusive {
                    before.store(out.cast());
                }
                running = if piece.starts_segment { zero } else { V::load(lost.cast()) };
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
                    (to, from) = (to.wrapping_add(stride), from.wrapping_add(stride));
                }
                if !piece.ends_segment {
                    before.lost(running).store(lost.cast());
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
                    (to, from) = (to.wrapping_add(stride), from.wrapping_add(stride));
                }
            }
            (out, x) = (out.wrapping_add(piece.rows * stride), x.wrapping_add(piece.rows * stride));
        }
    }
}

/// Where each segment that is not empty ends, and how many those are.
fn ends_of(offsets: &[u32]) -> Result<(Input<u32>, usize)> {
    let (mut block, mut count) = (Block::zeroed(offsets.len(), 4)?, 0);
    let ends = block.items_mut::<u32>();
    for (start, &end) in offsets.iter().zip(&offsets[1..]) {
        ends[count] = end;
        count += usize::from(end > *start);
    }
    Ok((Input::new(&Rc::new(block)), count))
}

impl Cpu {
    pub(super) fn scan_segments(&self, job: &Scan) -> Result<Buffer> {
        let (&Scan { outer, length, width, .. }, size) = (job, job.dtype.size());
        let mut out = Blank::new(outer * length * width, size)?;
        if out.size() == 0 {
            return Ok(self.hold(Block::zeroed(0, 1)?));
        }
        // The kernels for one column, and for four.
        let kernels: [Kernel; 2] = match (job.dtype == DType::Float32, size) {
            (true, _) => [scan::<f32>, scan::<F32x4>],
            (_, 4) => [scan::<i32>, scan::<I32x4>],
            _ if job.dtype.is_float() => [scan::<f64>; 2],
            _ => [scan::<i64>; 2],
        };
        let listed = job.segments.map(|segments| ends_of(words(&self.offsets(segments)?))).transpose()?;
        let (each, tiles) = (listed.as_ref().map_or(1, |(_, count)| *count), width.div_ceil(COLUMNS));
        // A unit of work is one segment of one slice, in one tile of columns.
        let units = outer * each;
        let (to, x) = (Output::new(out.slots::<u8>(), 1), Input::<u8>::checked(job.x, out.size()));
        let together = if listed.is_none() { (PIECE / length).max(1) } else { 1 };
        let period = if together > 1 { length } else { usize::MAX };
        let rule = Rule { reduce: job.reduce, exclusive: job.exclusive, stride: width * size, period };

        let step = step_for(out.size() / (units * tiles));
        self.team(out.size(), 2).each(units * tiles, step, move |tasks, _| {
            let (ends, mut lost) = (listed.as_ref().map(|(ends, _)| &**ends), [0u64; COLUMNS]);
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
                        let (to, x, lost) =
                            (to.row_start(at).cast(), x[at..].as_ptr(), lost[column % COLUMNS..].as_mut_ptr());
                        // SAFETY: these columns of these segments are this task's, and it goes down them in order.
                        unsafe { kernels[usize::from(is_wide)](to, x, lost.cast(), &list[..count], rule) };
                        column += if is_wide { 4 } else { 1 };
                    }
                    row += rows;
                }
            }
        })?;
        // SAFETY: the segments cover every row, and the tiles every column.
        Ok(self.hold(unsafe { out.assume_filled() }))
    }
}
