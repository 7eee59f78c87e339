//! Formulas of one or two terms, and the choice between two, with broadcasting.
//!
//! The result is made a tile at a time. A tile is the inner axes of the walk, whole, and some steps along the next. A
//! term whose part of the tile does not lie side by side is first spelled out in scratch space, where it stays for as
//! long as later tiles read the same values. So the formula's own loop is long however short the rows are.

use super::Cpu;
use super::formulas::kernel_of;
use super::strided::copy_strided;
use super::view::{Input, Output};
use crate::block::{Blank, Block};
use crate::error::Result;
use crate::kernel::{Axis, Buffer, Elementwise, Term, Walk};
use crate::number::Element;
use crate::pointwise::Kernel;
use crate::simd::{I32x4, Lanes, Vector, Whole};
use crate::slots::{self, Slots, assume_filled};
use std::mem::MaybeUninit;
use std::ops::Range;

const TILE_BYTES: usize = 8 << 10;
const TILES_IN_A_TASK: usize = 16;

/// A `Term`, as a task holds it.
struct Source {
    /// `None` for a number.
    array: Option<Input<u8>>,
    number: Element,
    size: usize,
}

/// What a task knows of the part of a term that its last tile read.
#[derive(Clone, Copy, Default)]
struct Seen {
    offset: usize,
    steps: usize,
    is_in_scratch: bool,
}

struct Tiles {
    out: Output<MaybeUninit<u8>>,
    /// `None` for a choice.
    kernel: Option<Kernel>,
    sources: [Option<Source>; 3],
    walk: Walk,
    /// The axis that tiles divide, the most steps that one takes along it, and the places in a step.
    cut: usize,
    steps: usize,
    inner: usize,
}

impl Tiles {
    /// The size of the axis that is cut, and how many tiles it takes.
    fn line(&self) -> (usize, usize) {
        let size = self.walk.get(self.cut).map_or(1, |axis| axis.size);
        (size, size.div_ceil(self.steps))
    }

    /// The copy that spells out a term's part of a whole tile.
    fn staging(&self, term: usize, steps: usize) -> Walk {
        let (mut walk, mut rest) = (Walk::default(), steps * self.inner);
        for (k, &Axis { size, strides }) in self.walk[self.cut..].iter().enumerate() {
            let size = if k == 0 { steps } else { size };
            rest /= size;
            walk.push(size, [strides[term], rest, 0]);
        }
        walk
    }

    /// # Safety
    /// These tiles of the output are the caller's.
    unsafe fn run(&self, tiles: Range<usize>) {
        let mut scratch = [const { [const { MaybeUninit::<u128>::uninit() }; TILE_BYTES / 16] }; 3];
        let (mut seen, (length, in_line)) = ([Seen::default(); 3], self.line());
        for tile in tiles {
            let step = tile % in_line * self.steps;
            let (first, steps) = ((tile / in_line * length + step) * self.inner, self.steps.min(length - step));
            let (offsets, count, mut terms) = (self.walk.offsets(first), steps * self.inner, [None; 3]);
            for (k, (source, room)) in self.sources.iter().flatten().zip(&mut scratch).enumerate() {
                let (values, seen) = (source.array.as_deref().unwrap_or(&source.number.0), &mut seen[k]);
                let (values, room) = (&values[offsets[k] * source.size..], slots::cast::<_, u8>(room));
                if steps > seen.steps || seen.is_in_scratch && seen.offset != offsets[k] {
                    let walk = self.staging(k, steps);
                    let is_in_scratch = walk.iter().any(|axis| axis.strides[0] != axis.strides[1]);
                    *seen = Seen { offset: offsets[k], steps, is_in_scratch };
                    if is_in_scratch {
                        copy_strided(room, values, &walk, source.size);
                    }
                }
                terms[k] = Some(match seen.is_in_scratch {
                    // SAFETY: the last copy to this room wrote at least as many steps.
                    true => unsafe { &*assume_filled(&mut room[..count * source.size]) },
                    false => &values[..count * source.size],
                });
            }
            // SAFETY: the caller's promise.
            let out = unsafe { self.out.rows(first..first + count) };
            match (&self.kernel, terms) {
                (Some(kernel), [Some(a), b, _]) => _ = kernel.write(out, a, b.unwrap_or(a)),
                (None, [Some(a), Some(b), Some(mask)]) => choose(out, [a, b], mask),
                _ => unreachable!(),
            }
        }
    }
}

/// `out[i] = if mask[i] { a[i] } else { b[i] }` for elements of 1 to 16 bytes. It takes 16 bools at a time, and spreads
/// each over the bytes of its element.
pub fn choose(out: Slots<u8>, [a, b]: [&[u8]; 2], mask: &[u8]) {
    let (count, size) = (mask.len(), out.len() / mask.len());
    assert!([a.len(), b.len(), out.len()] == [count * size; 3] && size.is_power_of_two());
    let (out, [a, b, mask]) = (out.as_mut_ptr().cast::<u8>(), [a.as_ptr(), b.as_ptr(), mask.as_ptr()]);
    let shift = size.trailing_zeros();
    let owners: [u8; 16] = std::array::from_fn(|byte| (byte >> shift) as u8);
    let (next, mut at) = (I32x4::splat(0x0101_0101 << (4 - shift)), 0);
    // SAFETY: each array has `count` elements. `at` counts the bytes that are done, and the vectors end before the last bools.
    unsafe {
        let load = |from: *const u8| I32x4::load(from.cast());
        for first in (0..count & !15).step_by(16) {
            // Times 255, which turns each byte of 1 into a byte of set bits.
            let (truths, mut order) = (load(mask.add(first)), load(owners.as_ptr()));
            let (truths, end) = (truths.up(8).sub(truths), at + 16 * size);
            while at != end {
                let (yes, no) = (load(a.add(at)), load(b.add(at)));
                no.xor(yes.xor(no).and(truths.swizzle(order))).store(out.add(at).cast());
                (order, at) = (order.add(next), at + 16);
            }
        }
        for at in at..count * size {
            *out.add(at) = *if *mask.add(at >> shift) != 0 { a } else { b }.add(at);
        }
    }
}

impl Cpu {
    pub(super) fn broadcast(&self, job: &Elementwise) -> Result<Buffer> {
        let (walk, count, size, result_size) = (*job.walk, job.walk.count(), job.dtype.size(), job.result().size());
        if count == 0 {
            return Ok(self.hold(Block::zeroed(0, 1)?));
        }
        let (mut out, mut sources) = (Blank::new(count, result_size)?, [const { None }; 3]);
        for (k, term) in job.terms.iter().enumerate() {
            let size = if k < 2 { size } else { 1 };
            sources[k] = Some(match term {
                Term::Array(values) => Source { array: Some(Input::of(values)), number: Element::default(), size },
                Term::Number(number) => Source { array: None, number: *number, size },
            });
        }
        let (most, mut cut, mut inner) = (TILE_BYTES / size, walk.len().saturating_sub(1), 1);
        while cut > 0 && inner * walk[cut].size <= most {
            (inner, cut) = (inner * walk[cut].size, cut - 1);
        }
        let kernel = job.function.formula().map(|formula| kernel_of(formula, job.dtype));
        // Tiles of a multiple of 16 steps end on a whole vector.
        let steps = if most / inner < 16 { most / inner } else { (most / inner) & !15 };
        let tiles = Tiles { out: Output::new(out.slots(), result_size), kernel, sources, walk, cut, steps, inner };
        let (length, in_line) = tiles.line();
        self.team(count, 2 * size).each(count / (length * inner) * in_line, TILES_IN_A_TASK, move |numbers, _| {
            // SAFETY: no two tasks have the same tile.
            unsafe { tiles.run(numbers) }
        })?;
        // SAFETY: the tiles cover the result, and each has been written whole.
        Ok(self.hold(unsafe { out.assume_filled() }))
    }
}
