//! Copies the rows that positions name: the gather kernel, and the loop that other kernels stage their rows with.

use super::Cpu;
use super::movers::{Bulk, Ends, Exact, LONG_ROW, Mover, Steps};
use super::strided::copy_strided;
use super::team::step_for;
use super::touch::{LINE, is_worth_touching, touch_rows};
use super::view::{Input, Rows};
use crate::block::Block;
use crate::error::Result;
use crate::kernel::{Background, Buffer, Gather, Walk};
use crate::simd::I32x4;
use crate::slots::{self, Slots, assume_filled};
use bytemuck::Pod;
use std::ops::Range;
use std::rc::Rc;

/// With fewer positions than this, a loop over them is too short to repay starting it for each slice.
const FEW_POSITIONS: usize = 16;

/// What a gather gives in place of the position that marks a skip.
#[derive(Clone, Copy)]
struct Skipped<'a> {
    position: u32,
    /// A row for each position, `stride` bytes apart. With a stride of 0, one row serves all.
    rows: &'a [u8],
    stride: usize,
}

/// # Safety
/// As `gather_rows`, except that with `skipped` a position may be the one that it names.
#[inline(never)]
unsafe fn move_rows<M: Mover>(out: Slots<u8>, x: Rows<u8>, positions: &[u32], skipped: Option<Skipped>) {
    let bytes = M::bytes(x.width);
    assert!(out.len() == positions.len() * bytes);
    let (mut out, x) = (out.as_mut_ptr().cast::<u8>(), x.items.as_ptr());
    // SAFETY: the output has a row for each position, and the caller promises each row that is read.
    unsafe {
        let Some(Skipped { position: skip, rows, stride }) = skipped else {
            let (quads, rest) = if bytes <= 16 { positions.as_chunks::<4>() } else { (&[][..], positions) };
            for quad in quads {
                unroll!(k < 4 => M::copy(out.add(k * bytes), x.add(quad[k] as usize * bytes), bytes));
                out = out.add(4 * bytes);
            }
            for &position in rest {
                M::copy(out, x.add(position as usize * bytes), bytes);
                out = out.add(bytes);
            }
            return;
        };
        let mut background = rows.as_ptr();
        for &position in positions {
            M::copy(out, if position == skip { background } else { x.add(position as usize * bytes) }, bytes);
            (out, background) = (out.add(bytes), background.add(stride));
        }
    }
}

type MoveRows = unsafe fn(Slots<u8>, Rows<u8>, &[u32], Option<Skipped>);

fn mover(bytes: usize) -> MoveRows {
    match bytes {
        0 | LONG_ROW.. => move_rows::<Bulk>,
        1 => move_rows::<Exact<u8, 1>>,
        2 | 3 => move_rows::<Ends<u16>>,
        4 => move_rows::<Exact<u32, 1>>,
        5..8 => move_rows::<Ends<u32>>,
        8 => move_rows::<Exact<u64, 1>>,
        9..16 => move_rows::<Ends<u64>>,
        16 => move_rows::<Exact<I32x4, 1>>,
        17..64 => move_rows::<Steps<1>>,
        64 => move_rows::<Exact<I32x4, 4>>,
        65..LONG_ROW => move_rows::<Steps<4>>,
    }
}

/// `out[i] = x[positions[i]]`
///
/// # Safety
/// `x` has each of these rows.
#[inline(always)]
pub unsafe fn gather_rows<'a, T: Pod>(out: Slots<'a, T>, x: Rows<T>, positions: &[u32]) -> &'a mut [T] {
    // SAFETY: the caller's promise, and `move_rows` writes the whole output.
    unsafe {
        mover(x.width * size_of::<T>())(slots::cast(out), x.cast(), positions, None);
        assume_filled(out)
    }
}

/// As `gather_rows` for bytes, but a position just past the last row of `x` gives the row `fill`.
///
/// # Safety
/// No position is greater than that.
pub unsafe fn gather_rows_or(out: Slots<u8>, x: Rows<u8>, positions: &[u32], fill: &[u8]) {
    let skipped = Skipped { position: (x.items.len() / x.width) as u32, rows: &fill[..x.width], stride: 0 };
    // SAFETY: the caller's promise.
    unsafe { mover(x.width)(out, x, positions, Some(skipped)) }
}

/// A gather, as its tasks see it.
struct Gatherer {
    /// `limit` rows for each outer slice.
    x: Input<u8>,
    positions: Input<u32>,
    limit: usize,
    row_bytes: usize,
    /// If a position may be skipped: the rows that stand in, and the bytes from each to the next.
    background: Option<(Input<u8>, usize)>,
}

impl Gatherer {
    /// Makes these rows of the result, a slice at a time.
    fn by_slice<'a>(&self, rows: Range<usize>, out: Slots<'a, u8>) -> &'a mut [u8] {
        let (positions, limit, bytes) = (&*self.positions, self.limit, self.row_bytes);
        let (move_rows, touches) = (mover(bytes), self.background.is_none() && is_worth_touching(limit, bytes));
        let (mut row, mut outer, mut first) = (rows.start, rows.start / positions.len(), rows.start % positions.len());
        while row < rows.end {
            let run = &positions[first..positions.len().min(first + rows.end - row)];
            let x = Rows::new(&self.x, bytes).part(outer * limit..(outer + 1) * limit);
            let skipped = self.background.as_ref().map(|&(ref rows, stride)| Skipped {
                position: limit as u32,
                rows: &rows[row * stride..],
                stride,
            });
            // SAFETY: `Positions` are below their limit unless they may be skipped, and then there is a background.
            unsafe {
                if touches {
                    touch_rows(x, run);
                }
                move_rows(&mut out[(row - rows.start) * bytes..][..run.len() * bytes], x, run, skipped);
            }
            (row, outer, first) = (row + run.len(), outer + 1, 0);
        }
        // SAFETY: the runs cover the rows.
        unsafe { assume_filled(out) }
    }

    /// Makes these whole slices of the result, a position at a time.
    fn by_position<'a>(&self, slices: Range<usize>, out: Slots<'a, u8>) -> &'a mut [u8] {
        let (count, bytes) = (self.positions.len(), self.row_bytes);
        for (number, &position) in self.positions.iter().enumerate() {
            let (from, step) = match &self.background {
                Some((rows, stride)) if position as usize == self.limit => {
                    (&rows[(slices.start * count + number) * stride..], stride / bytes * count)
                }
                _ => (&self.x[(slices.start * self.limit + position as usize) * bytes..], self.limit),
            };
            copy_strided(&mut out[number * bytes..], from, &Walk::of_copy(&[[slices.len(), step, count]]), bytes);
        }
        // SAFETY: each position has been copied for each slice.
        unsafe { assume_filled(out) }
    }
}

impl Cpu {
    pub(super) fn gather_slices(&self, job: &Gather) -> Result<Buffer> {
        let (count, limit, bytes) = (job.positions.count(), job.positions.limit(), job.row_bytes);
        let rows = job.outer * count;
        if rows == 0 || bytes == 0 {
            return Ok(self.hold(Block::zeroed(0, 1)?));
        }
        let background = match job.background {
            _ if !job.positions.skips() => None,
            Background::Base(base) => Some((Input::checked(base, rows * bytes), bytes)),
            Background::Fill(element, size) => {
                let row = Block::build(bytes, |row| slots::repeat(row, element.repeated(size)))?;
                Some((Input::new(&Rc::new(row)), 0))
            }
        };
        let (x, positions) = (Input::of(job.x), Input::of(job.positions));
        let (gatherer, cost) = (Gatherer { x, positions, limit, row_bytes: bytes, background }, bytes.max(16));
        let out = if count < FEW_POSITIONS && job.outer > FEW_POSITIONS && bytes < LINE {
            let step = step_for(4 * (limit + count) * bytes).max(16);
            self.team(rows, 16)
                .build([job.outer, count * bytes], step, move |slices, out, _| gatherer.by_position(slices, out))
        } else {
            self.team(rows, cost).build([rows, bytes], step_for(cost), move |rows, out, _| gatherer.by_slice(rows, out))
        };
        Ok(self.hold(out?))
    }
}
