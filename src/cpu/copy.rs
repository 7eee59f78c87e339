//! Moves rows of bytes: the gather kernel, and the copies and fills that other kernels stage their work with.

use super::Cpu;
use super::memory::Ptr;
use super::strided::line_for;
use super::team::step_for;
use super::touch::{LINE, is_worth_touching, touch_rows};
use crate::block::Block;
use crate::error::Result;
use crate::kernel::{Background, Buffer, Gather};
use crate::number::Element;
use crate::simd::I32x4;

/// From this size on, `memory.copy` repays the cost of calling it.
pub const LONG_ROW: usize = 1024;
/// With fewer positions than this, a gather's loop over them is too short to repay starting it for each slice.
const FEW_POSITIONS: usize = 16;

/// # Safety
/// Both have `bytes` bytes, and do not overlap.
pub unsafe fn copy(out: Ptr, from: Ptr, bytes: usize) {
    // SAFETY: the caller's promise.
    unsafe { out.cast::<u8>().copy_from_nonoverlapping(from.cast(), bytes) }
}

/// Writes `count` copies of an element of `size` bytes.
///
/// # Safety
/// `out` has room for them.
pub unsafe fn fill(out: Ptr, element: &Element, size: usize, count: usize) {
    let pattern = element.repeated(size);
    let (bytes, pattern) = (size * count, Ptr::to(&pattern));
    // SAFETY: every write ends at or before `bytes`, and the pattern repeats with the element.
    unsafe {
        let vector = pattern.cast::<I32x4>().read_unaligned();
        for i in 0..bytes / 16 {
            out.cast::<I32x4>().add(i).write_unaligned(vector);
        }
        if !bytes.is_multiple_of(16) {
            copy(out.at(bytes & !15), pattern, bytes % 16);
        }
    }
}

/// Where a gather finds rows that are skipped.
#[derive(Clone, Copy)]
struct Skipped {
    position: u32,
    rows: Ptr,
    stride: usize,
}

/// A way to copy one row.
pub trait Mover {
    /// # Safety
    /// Both have `bytes` bytes, which is a size that this mover was chosen for.
    unsafe fn copy(out: *mut u8, from: *const u8, bytes: usize);

    /// The row size, as a constant where it is one.
    #[inline(always)]
    fn bytes(bytes: usize) -> usize {
        bytes
    }
}

/// Exactly `N` units.
pub struct Exact<T, const N: usize>(T);
/// From one unit to two, as a unit at each end.
pub struct Ends<T>(T);
/// `N` vectors or more, in steps of `N`, with the last step overlapping the one before.
pub struct Steps<const N: usize>;
pub struct Bulk;

impl<T, const N: usize> Mover for Exact<T, N> {
    inline! {
        unsafe fn copy(out: *mut u8, from: *const u8, _: usize) {
            // SAFETY: the caller's promise.
            unsafe {
                unroll!(k < N => out.cast::<T>().add(k).write_unaligned(from.cast::<T>().add(k).read_unaligned()));
            }
        }

        fn bytes(_: usize) -> usize { N * size_of::<T>() }
    }
}

impl<T> Mover for Ends<T> {
    #[inline(always)]
    unsafe fn copy(out: *mut u8, from: *const u8, bytes: usize) {
        let last = bytes - size_of::<T>();
        // SAFETY: both units lie within the row.
        unsafe {
            Exact::<T, 1>::copy(out, from, 0);
            Exact::<T, 1>::copy(out.add(last), from.add(last), 0);
        }
    }
}

impl<const N: usize> Mover for Steps<N> {
    #[inline(always)]
    unsafe fn copy(out: *mut u8, from: *const u8, bytes: usize) {
        let (mut at, last) = (0, bytes - 16 * N);
        // SAFETY: no step starts after `last`.
        unsafe {
            while at < last {
                Exact::<I32x4, N>::copy(out.add(at), from.add(at), 0);
                at += 16 * N;
            }
            Exact::<I32x4, N>::copy(out.add(last), from.add(last), 0);
        }
    }
}

impl Mover for Bulk {
    #[inline(always)]
    unsafe fn copy(out: *mut u8, from: *const u8, bytes: usize) {
        // SAFETY: the caller's promise.
        unsafe { out.copy_from_nonoverlapping(from, bytes) }
    }
}

/// # Safety
/// As `gather_rows`, except that with `skipped` a position may be the one that it names.
#[inline(never)]
unsafe fn move_rows<M: Mover>(out: Ptr, x: Ptr, positions: &[u32], bytes: usize, skipped: Option<Skipped>) {
    let (mut out, x, bytes) = (out.cast::<u8>(), x.cast::<u8>(), M::bytes(bytes));
    // SAFETY: the caller's promise covers each row read and written.
    unsafe {
        let Some(Skipped { position: skip, mut rows, stride }) = skipped else {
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
        for &position in positions {
            M::copy(out, if position == skip { rows.cast() } else { x.add(position as usize * bytes) }, bytes);
            (out, rows) = (out.add(bytes), rows.at(stride));
        }
    }
}

fn mover(bytes: usize) -> unsafe fn(Ptr, Ptr, &[u32], usize, Option<Skipped>) {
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

/// `out[i] = x[positions[i]]`, in rows of `bytes`.
///
/// # Safety
/// `x` has each of these rows, `out` has room for one for each position, and the two do not overlap.
pub unsafe fn gather_rows(out: Ptr, x: Ptr, positions: &[u32], bytes: usize) {
    // SAFETY: the caller's promise.
    unsafe { mover(bytes)(out, x, positions, bytes, None) }
}

impl Cpu {
    pub(super) fn gather_slices(&self, job: &Gather) -> Result<Buffer> {
        // SAFETY: the job borrows the positions for longer than this call.
        let positions = unsafe { super::task_words(job.positions) };
        let (limit, bytes) = (job.positions.limit(), job.row_bytes);
        let rows = job.outer * positions.len();
        let out = Block::new(rows, bytes)?;
        if out.size() == 0 {
            return Ok(self.hold(out));
        }
        let (to, x) = (Ptr::of(&out), Ptr::input(job.x, job.outer * limit * bytes));
        let fill_row;
        let background = match job.background {
            _ if !job.positions.skips() => None,
            Background::Base(base) => Some((Ptr::input(base, out.size()), bytes)),
            Background::Fill(element, size) => {
                fill_row = Block::new(1, bytes)?;
                // SAFETY: the row has just been allocated at this size.
                unsafe { fill(Ptr::of(&fill_row), &element, size, bytes / size) };
                Some((Ptr::of(&fill_row), 0))
            }
        };
        if positions.len() < FEW_POSITIONS && job.outer > FEW_POSITIONS && bytes < LINE {
            // Each position is copied for a run of slices in one loop.
            let (line, from, step) = (line_for(bytes), limit * bytes, positions.len() * bytes);
            self.team(rows, 16).each(job.outer, step_for(4 * (from + step)).max(16), move |slices, _| {
                for (number, &position) in positions.iter().enumerate() {
                    let row = slices.start * positions.len() + number;
                    let (x, from) = match background {
                        Some((rows, stride)) if position as usize == limit => {
                            (rows.at(row * stride), stride * positions.len())
                        }
                        _ => (x.at(slices.start * from + position as usize * bytes), from),
                    };
                    // SAFETY: as below.
                    unsafe { line(to.at(row * bytes), x, slices.len(), from, step, bytes) };
                }
            })?;
            return Ok(self.hold(out));
        }
        let (move_rows, touches) = (mover(bytes), background.is_none() && is_worth_touching(limit, bytes));
        self.team(rows, bytes.max(16)).each(rows, step_for(bytes.max(16)), move |rows, _| {
            let (mut row, end) = (rows.start, rows.end);
            let (mut outer, mut first) = (row / positions.len(), row % positions.len());
            while row < end {
                let run = &positions[first..positions.len().min(first + end - row)];
                let skipped = background.map(|(rows, stride)| Skipped {
                    position: limit as u32,
                    rows: rows.at(row * stride),
                    stride,
                });
                // SAFETY: `Positions` are at most `limit`, `x` has that many rows for each outer index, and these
                // rows of the output are this task's.
                unsafe {
                    let x = x.at(outer * limit * bytes);
                    if touches {
                        touch_rows(x, run, bytes);
                    }
                    move_rows(to.at(row * bytes), x, run, bytes, skipped);
                }
                (row, outer, first) = (row + run.len(), outer + 1, 0);
            }
        })?;
        Ok(self.hold(out))
    }
}
