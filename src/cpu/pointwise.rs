//! Formulas of one or two terms, and the choice between two, with broadcasting.
//!
//! The result is made a tile at a time. A tile is the inner axes of the walk, whole, and some steps along the next. A
//! term whose part of the tile does not lie side by side is first spelled out in scratch space, where it stays for as
//! long as later tiles read the same values. So the formula's own loop is long however short the rows are.

use super::Cpu;
use super::memory::Ptr;
use super::strided::copy_strided;
use super::zip::{kernel_of, zip};
use crate::block::Block;
use crate::error::Result;
use crate::kernel::{Axis, Buffer, Elementwise, Term, Walk};
use crate::number::Element;
use crate::pointwise::Kernel;
use crate::simd::{I32x4, Lanes, Vector, Whole};
use std::mem::MaybeUninit;
use std::ops::Range;

const TILE_BYTES: usize = 8 << 10;
const TILES_IN_A_TASK: usize = 16;

/// A `Term`, as a task holds it.
#[derive(Clone, Copy)]
struct Source {
    /// Null for a number.
    array: Ptr,
    number: Element,
    size: usize,
}

struct Tiles {
    out: Ptr,
    /// `None` for a choice.
    kernel: Option<Kernel>,
    sources: [Option<Source>; 3],
    result_size: usize,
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
    /// The terms have every place of the walk, and these tiles of the output are the caller's.
    unsafe fn run(&self, tiles: Range<usize>) {
        let mut scratch = MaybeUninit::<[[I32x4; TILE_BYTES / 16]; 3]>::uninit();
        let (scratch, (length, in_line)) = (Ptr::to_mut(std::slice::from_mut(&mut scratch)), self.line());
        // For each term: the offset of the tile that was seen last, its steps, and whether it is in scratch space.
        let mut seen = [(0, 0, false); 3];
        for tile in tiles {
            let step = tile % in_line * self.steps;
            let (first, steps) = ((tile / in_line * length + step) * self.inner, self.steps.min(length - step));
            let (offsets, mut terms) = (self.walk.offsets(first), [Ptr::NULL; 3]);
            for (k, source) in self.sources.iter().flatten().enumerate() {
                let array = if source.array.is_null() { Ptr::to(&source.number.0) } else { source.array };
                let (place, room) = (array.at(offsets[k] * source.size), scratch.at(k * TILE_BYTES));
                if steps > seen[k].1 || seen[k].2 && seen[k].0 != offsets[k] {
                    let walk = self.staging(k, steps);
                    seen[k] = (offsets[k], steps, walk.iter().any(|axis| axis.strides[0] != axis.strides[1]));
                    if seen[k].2 {
                        // SAFETY: the caller's promise, and scratch space holds a tile.
                        unsafe { copy_strided(room, place, &walk, source.size) };
                    }
                }
                terms[k] = if seen[k].2 { room } else { place };
            }
            let ([a, b, mask], out, count) = (terms, self.out.at(first * self.result_size), steps * self.inner);
            // SAFETY: each term now has the tile's elements side by side.
            unsafe {
                match &self.kernel {
                    Some(kernel) => zip(kernel, out, a, if b.is_null() { a } else { b }, count),
                    None => choose(out, [a, b, mask], count, self.result_size),
                }
            }
        }
    }
}

/// `out[i] = if mask[i] { a[i] } else { b[i] }` for elements of 1 to 16 bytes. It takes 16 bools at a time, and spreads
/// each over the bytes of its element.
///
/// # Safety
/// Each array has `count` elements.
unsafe fn choose(out: Ptr, [a, b, mask]: [Ptr; 3], count: usize, size: usize) {
    let shift = size.trailing_zeros();
    let owners: [u8; 16] = std::array::from_fn(|byte| (byte >> shift) as u8);
    let (next, mut at) = (I32x4::splat(0x0101_0101 << (4 - shift)), 0);
    // SAFETY: the caller's promise. `at` counts the bytes that are done, and the vectors end before the last bools.
    unsafe {
        let load = |from: Ptr| I32x4::load(from.cast());
        for first in (0..count & !15).step_by(16) {
            // Times 255, which turns each byte of 1 into a byte of set bits.
            let (truths, mut order) = (load(mask.at(first)), load(Ptr::to(&owners)));
            let (truths, end) = (truths.up(8).sub(truths), at + 16 * size);
            while at != end {
                let (yes, no) = (load(a.at(at)), load(b.at(at)));
                no.xor(yes.xor(no).and(truths.swizzle(order))).store(out.at(at).cast());
                (order, at) = (order.add(next), at + 16);
            }
        }
        for at in at..count * size {
            *out.at(at).cast::<u8>() = *if *mask.at(at >> shift).cast() { a } else { b }.at(at).cast();
        }
    }
}

impl Cpu {
    pub(super) fn broadcast(&self, job: &Elementwise) -> Result<Buffer> {
        let (walk, count, size, result_size) = (*job.walk, job.walk.count(), job.dtype.size(), job.result().size());
        let out = Block::new(count, result_size)?;
        if count == 0 {
            return Ok(self.hold(out));
        }
        let (farthest, mut sources) = (walk.farthest(), [None; 3]);
        for (k, term) in job.terms.iter().enumerate() {
            let size = if k < 2 { size } else { 1 };
            sources[k] = Some(match term {
                Term::Array(values) => {
                    Source { array: Ptr::input(values, (farthest[k] + 1) * size), number: Element::default(), size }
                }
                Term::Number(number) => Source { array: Ptr::NULL, number: *number, size },
            });
            assert!(matches!(term, Term::Array(_)) || farthest[k] == 0);
        }
        let (most, mut cut, mut inner) = (TILE_BYTES / size, walk.len().saturating_sub(1), 1);
        while cut > 0 && inner * walk[cut].size <= most {
            (inner, cut) = (inner * walk[cut].size, cut - 1);
        }
        let kernel = job.function.formula().map(|formula| kernel_of(formula, job.dtype));
        assert!(kernel.is_some() || job.terms.len() == 3);
        // Tiles of a multiple of 16 steps end on a whole vector.
        let steps = if most / inner < 16 { most / inner } else { (most / inner) & !15 };
        let tiles = Tiles { out: Ptr::of(&out), kernel, sources, result_size, walk, cut, steps, inner };
        let (length, in_line) = tiles.line();
        self.team(count, 2 * size).each(count / (length * inner) * in_line, TILES_IN_A_TASK, move |numbers, _| {
            // SAFETY: the terms were checked above, and these tiles are this task's.
            unsafe { tiles.run(numbers) }
        })?;
        Ok(self.hold(out))
    }
}
