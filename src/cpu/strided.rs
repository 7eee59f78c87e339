//! Copies between strided layouts: the moves, and the staging that broadcasts, products and narrow rows need.
//!
//! A copy is a box with a side for each axis. Its longest side is halved until the box fits in the first-level cache,
//! where the order of the loads and stores matters little. It is then copied in lines along its longest side, so the
//! inner loop is long even where the rows are short. A transpose of words goes in squares of 4 × 4 instead.

use super::Cpu;
use super::movers::{Bulk, Ends, Exact, LONG_ROW, Mover, Steps};
use super::view::{Input, Output};
use crate::block::Blank;
use crate::error::Result;
use crate::kernel::{Axis, Buffer, Piece, Walk};
use crate::simd::{I32x4, Lanes};
use crate::slots::Slots;
use bytemuck::Pod;

/// The bytes in a box that is not halved.
const BOX_BYTES: usize = 8 << 10;
/// About how many bytes a task copies.
const TASK_BYTES: usize = 256 << 10;

/// Four or more copies of one word.
struct Splat;

impl Mover for Splat {
    #[inline(always)]
    unsafe fn copy(out: *mut u8, from: *const u8, bytes: usize) {
        // SAFETY: the source is one word, and no store starts after `last`.
        unsafe {
            let (words, last, mut to) = (I32x4::splat(from.cast::<i32>().read_unaligned()), out.add(bytes - 16), out);
            while to < last {
                words.store(to.cast());
                to = to.add(16);
            }
            words.store(last.cast());
        }
    }
}

/// Three copies of one word, as for a point in space.
struct Thrice;

impl Mover for Thrice {
    #[inline(always)]
    unsafe fn copy(out: *mut u8, from: *const u8, _: usize) {
        // SAFETY: the source is one word, and the destination three.
        unsafe {
            let word = from.cast::<u32>().read_unaligned();
            unroll!(k < 3 => out.cast::<u32>().add(k).write_unaligned(word));
        }
    }
}

/// `line(out, x, count, from, to, bytes)` copies `count` runs of `bytes`, which lie `from` apart and go `to` apart.
type Line = unsafe fn(*mut u8, *const u8, usize, usize, usize, usize);

/// # Safety
/// Both arrays have the runs, and do not overlap.
#[inline(never)]
unsafe fn line<M: Mover, const UNROLLED: usize>(
    mut out: *mut u8,
    mut x: *const u8,
    mut count: usize,
    from: usize,
    to: usize,
    bytes: usize,
) {
    let mut step = || {
        // SAFETY: the caller's promise.
        unsafe { M::copy(out, x, bytes) };
        (out, x) = (out.wrapping_add(to), x.wrapping_add(from));
    };
    while UNROLLED > 1 && count >= UNROLLED {
        unroll!(_k < UNROLLED => step());
        count -= UNROLLED;
    }
    (0..count).for_each(|_| step());
}

fn line_for(bytes: usize) -> Line {
    match bytes {
        0 | LONG_ROW.. => line::<Bulk, 1>,
        1 => line::<Exact<u8, 1>, 4>,
        2 | 3 => line::<Ends<u16>, 1>,
        4 => line::<Exact<u32, 1>, 4>,
        5..8 => line::<Ends<u32>, 1>,
        8..16 => line::<Ends<u64>, 1>,
        16..=32 => line::<Ends<I32x4>, 1>,
        33..LONG_ROW => line::<Steps<2>, 1>,
    }
}

/// Copies words that lie side by side along `inner` in `x`, and along `outer` in `out`. Each axis has at least four.
/// The last square along an axis is moved back to fit, and copies some words twice.
///
/// # Safety
/// Both arrays have every place, and do not overlap.
#[inline(never)]
unsafe fn squares(out: *mut u8, x: *const u8, outer: &Axis, inner: &Axis) {
    let (from, to) = (4 * outer.strides[0], 4 * inner.strides[1]);
    // The longer axis has the inner loop. For each: its size, and what a step adds in `x` and in `out`.
    let (along_x, along_out) = ((inner.size, 4, to), (outer.size, from, 4));
    let (short, long) = if inner.size < outer.size { (along_x, along_out) } else { (along_out, along_x) };
    for line in 0..short.0.div_ceil(4) {
        let (first, mut step) = ((4 * line).min(short.0 - 4), 0);
        let (x, out) = (x.wrapping_add(first * short.1), out.wrapping_add(first * short.2));
        loop {
            let (x, out, mut vectors) =
                (x.wrapping_add(step * long.1), out.wrapping_add(step * long.2), I32x4::zeros());
            // SAFETY: the caller's promise, and the square lies within both axes.
            unsafe {
                unroll!(k < 4 => vectors[k] = I32x4::load(x.wrapping_add(k * from).cast()));
                let vectors = I32x4::transposed(vectors);
                unroll!(k < 4 => vectors[k].store(out.wrapping_add(k * to).cast()));
            }
            if step == long.0 - 4 {
                break;
            }
            step = (step + 4).min(long.0 - 4);
        }
    }
}

struct Copier {
    line: Line,
    /// The bytes in a run, and in an element.
    run: usize,
    size: usize,
    /// Whether the last two axes are as `squares` needs them. They then keep their places.
    in_squares: bool,
}

impl Copier {
    /// There is at least one axis. The calls nest no deeper than the box can be halved, which is fewer than 32 times.
    unsafe fn halve(&self, out: *mut u8, x: *const u8, axes: &mut [Axis]) {
        let (mut longest, mut bytes, last) = (0, self.run, axes.len() - 1);
        for (k, axis) in axes.iter().enumerate() {
            bytes *= axis.size;
            longest = if axis.size >= axes[longest].size { k } else { longest };
        }
        let Axis { size, strides: [from, to, _] } = axes[longest];
        // SAFETY: the promise that `copy_box` was given. The halves make up the box.
        unsafe {
            if bytes <= BOX_BYTES || last == 0 || size < 32 {
                let place = if self.in_squares { longest } else { last };
                axes.swap(longest, place);
                self.lines(out, x, axes);
                axes.swap(longest, place);
            } else {
                let half = (size / 2).next_multiple_of(16).min(size - 8);
                axes[longest].size = half;
                self.halve(out, x, axes);
                axes[longest].size = size - half;
                self.halve(out.wrapping_add(half * to * self.size), x.wrapping_add(half * from * self.size), axes);
                axes[longest].size = size;
            }
        }
    }

    unsafe fn lines(&self, out: *mut u8, x: *const u8, axes: &[Axis]) {
        let (Axis { size, strides: [from, to, _] }, inner) = (axes[0], &axes[1..]);
        let (from, to) = (from * self.size, to * self.size);
        // SAFETY: the promise that `copy_box` was given.
        unsafe {
            match inner {
                [] => (self.line)(out, x, size, from, to, self.run),
                [last] if self.in_squares => squares(out, x, &axes[0], last),
                _ => (0..size)
                    .for_each(|step| self.lines(out.wrapping_add(step * to), x.wrapping_add(step * from), inner)),
            }
        }
    }
}

/// Whether arrays of these many bytes, the source and then the destination, have every place of a copy.
fn has_places(walk: &Walk, size: usize, [from, to]: [usize; 2]) -> bool {
    let mut ends = [size; 2];
    for axis in walk.iter() {
        unroll!(side < 2 => ends[side] += (axis.size - 1) * axis.strides[side] * size);
    }
    ends[0] <= from && ends[1] <= to
}

/// Copies `run` items for each place of a walk. Its strides count runs, in `x` and then in `out`.
#[inline(always)]
pub fn copy_strided<T: Pod>(out: Slots<T>, x: &[T], walk: &Walk, run: usize) {
    if walk.count() > 0 {
        assert!(has_places(walk, run * size_of::<T>(), [size_of_val(x), size_of_val(out)]));
        // SAFETY: both arrays have every place, and a unique borrow overlaps no other.
        unsafe { copy_box(out.as_mut_ptr().cast(), x.as_ptr().cast(), walk, run * size_of::<T>()) }
    }
}

/// Copies an element of `size` bytes for each place of a walk.
///
/// # Safety
/// There is at least one place. Both arrays have every place, and do not overlap.
#[inline(never)]
unsafe fn copy_box(out: *mut u8, x: *const u8, walk: &Walk, size: usize) {
    let mut walk = *walk;
    let repeats = if size == 4 && walk.last().is_some_and(|last| last.size >= 3) { walk.pop(0, 1) } else { None };
    let run = size * repeats.or_else(|| walk.pop(1, 1)).unwrap_or(1);
    let mut in_squares = size == 4 && run == 4 && walk.len() > 1;
    // The axis along which the source is side by side goes last, and that of the destination before it.
    for side in 0..2 {
        let place = walk.len().saturating_sub(side);
        match walk[..place].iter().position(|axis| axis.strides[side] == 1 && axis.size >= 4) {
            Some(found) => walk.swap(found, place - 1),
            None => in_squares = false,
        }
    }
    let line = match repeats {
        Some(3) => line::<Thrice, 4>,
        Some(_) => line::<Splat, 1>,
        None => line_for(run),
    };
    let copier = Copier { line, run, size, in_squares };
    // SAFETY: the caller's promise.
    unsafe { if walk.is_empty() { (copier.line)(out, x, 1, 0, 0, run) } else { copier.halve(out, x, &mut walk) } }
}

impl Cpu {
    /// Copies a piece into `out`. Its elements have `size` bytes.
    pub(super) fn copy_piece(&self, out: &mut Blank, piece: &Piece, size: usize) -> Result<()> {
        let (walk, count, [x_start, out_start]) = (piece.walk, piece.walk.count(), piece.starts.map(|at| at * size));
        if count == 0 {
            return Ok(());
        }
        let (x, out) = (Input::<u8>::of(&piece.x), &mut out.slots::<u8>()[out_start..]);
        assert!(has_places(&walk, size, [x[x_start..].len(), out.len()]));
        let out = Output::new(out, size);
        // Tasks share the first axis that is long, or else the longest.
        let cut = (0..walk.len()).rev().max_by_key(|&k| walk[k].size.min(256)).unwrap_or(0);
        let Axis { size: steps, strides: [from, to, _] } =
            walk.get(cut).map_or(Axis { size: 1, strides: [0; 3] }, |a| *a);
        self.team(count, 2 * size).each(steps, (TASK_BYTES / (count / steps * size)).max(16), move |steps, _| {
            let mut part = walk;
            if let Some(axis) = part.get_mut(cut) {
                axis.size = steps.len();
            }
            let x = x[x_start + steps.start * from * size..].as_ptr();
            // SAFETY: the arrays were checked above, and the places of these steps are this task's.
            unsafe { copy_box(out.row_start(steps.start * to).cast(), x, &part, size) }
        })
    }

    pub(super) fn arrange_pieces(&self, pieces: &[Piece], count: usize, size: usize) -> Result<Buffer> {
        let mut out = Blank::new(count, size)?;
        assert!(pieces.iter().map(|piece| piece.walk.count()).sum::<usize>() == count);
        for piece in pieces {
            self.copy_piece(&mut out, piece, size)?;
        }
        // SAFETY: the pieces have as many places as the array, and `Backend::arrange` is promised that none is in two.
        Ok(self.hold(unsafe { out.assume_filled() }))
    }
}
