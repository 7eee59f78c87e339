//! Arithmetic on pairs of picked rows: the per-edge kernel. Softmax uses it too, to pair each element with its group.

use super::lane::Precision;
use super::memory::Ptr;
use super::reduce::messages::{Operand, Rows, batch_rows};
use super::scratch::Scratch;
use super::team::step_for;
use super::touch::{is_worth_touching, touch_rows};
use super::zip::{kernel_of, zip};
use super::{Cpu, task_words};
use crate::block::Block;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Buffer, EdgeOp, PerEdge, Picked};
use crate::pointwise::Kernel;
use crate::simd::{F32x4, F64x2, Float, Lanes};

/// An array of `rows` rows for each outer index, and the row that each element reads.
#[derive(Clone, Copy)]
pub struct Side {
    pub values: Ptr,
    pub rows: usize,
    pub at: Option<&'static [u32]>,
}

impl Side {
    /// # Safety
    /// The side is used only while `picked` is borrowed.
    unsafe fn of(picked: Picked, edges: usize, row_bytes: usize) -> Self {
        assert!(picked.at.is_none_or(|at| at.count() == edges && !at.skips()));
        let rows = picked.at.map_or(edges, |at| at.limit());
        // SAFETY: the caller's promise.
        let at = picked.at.map(|at| unsafe { task_words(at) });
        Self { values: Ptr::input(picked.values, rows * row_bytes), rows, at }
    }

    /// Fetches ahead the rows that `count` elements from number `first` on read, where that pays.
    ///
    /// # Safety
    /// The side has its rows, of `row_bytes` each.
    #[inline(never)]
    unsafe fn touch(&self, first: usize, count: usize, row_bytes: usize) {
        if let Some(at) = self.at.filter(|_| is_worth_touching(self.rows, row_bytes)) {
            // SAFETY: the caller's promise.
            unsafe { touch_rows(self.values, &at[first..first + count], row_bytes) };
        }
    }
}

/// The result: `outer` times `elements` rows of `width`.
#[derive(Clone, Copy)]
pub struct Pairs {
    pub out: Ptr,
    pub dtype: DType,
    pub outer: usize,
    pub elements: usize,
    pub width: usize,
}

impl Cpu {
    /// # Safety
    /// The output and each side have all their rows. The output may be the first side, if that has no `at`.
    pub(super) unsafe fn zip_rows(&self, pairs: Pairs, sides: [Side; 2], kernel: Kernel) -> Result<()> {
        let Pairs { out, dtype, elements, width, .. } = pairs;
        let (row_bytes, total) = (width * dtype.size(), pairs.outer * elements);
        assert!(kernel.result == dtype);
        let (team, batch) = (self.team(total, 2 * row_bytes).for_rows(row_bytes), batch_rows(row_bytes));
        let scratch = Scratch::new(team, batch * row_bytes)?;
        team.each(total, step_for(2 * row_bytes), move |rows, seat| {
            let (mut row, end, scratch) = (rows.start, rows.end, scratch.of(seat));
            while row < end {
                let (outer, first) = (row / elements, row % elements);
                let count = batch.min(end - row).min(elements - first);
                // SAFETY: the caller's promise, and scratch holds a batch.
                unsafe {
                    let stage = |k: usize| {
                        if pairs.outer == 1 {
                            sides[k].touch(first, count, row_bytes);
                        }
                        let operand = Operand::new(sides[k].values, width, dtype, dtype).from(outer * sides[k].rows);
                        operand.stage(Rows::of(sides[k].at, first, count), count, scratch[k], Ptr::NULL)
                    };
                    zip(&kernel, out.at(row * row_bytes), stage(0), stage(1), count * width);
                }
                row += count;
            }
        })
    }

    pub(super) fn pair_edges(&self, job: &PerEdge) -> Result<Buffer> {
        let PerEdge { dtype, edges, width, .. } = *job;
        let out = Block::new(edges * width, dtype.size())?;
        if out.size() == 0 {
            return Ok(self.hold(out));
        }
        let pairs = Pairs { out: Ptr::of(&out), dtype, outer: 1, elements: edges, width };
        let depth = if let EdgeOp::Dot(depth) = job.op { depth } else { 1 };
        let row_bytes = width * depth * dtype.size();
        // SAFETY: the job borrows both for longer than this call.
        let sides = unsafe { [Side::of(job.a, edges, row_bytes), Side::of(job.b, edges, row_bytes)] };
        let dots = match Precision::of(dtype) {
            Precision::Single => dots::<F32x4>,
            Precision::Double => dots::<F64x2>,
        };
        match job.op {
            // SAFETY: `Side::of` checked both sides, and the output is new.
            EdgeOp::Binary(op) => unsafe { self.zip_rows(pairs, sides, kernel_of(op, dtype))? },
            EdgeOp::Dot(_) => {
                self.team(edges, 2 * row_bytes).each(edges, step_for(2 * row_bytes), move |edges, _| {
                    let batch = batch_rows(row_bytes.max(1));
                    for first in edges.clone().step_by(batch) {
                        let count = batch.min(edges.end - first);
                        // SAFETY: as above, and these edges are this task's.
                        unsafe {
                            sides.iter().for_each(|side| side.touch(first, count, row_bytes));
                            dots(pairs, sides, depth, first..first + count);
                        }
                    }
                })?
            }
        }
        Ok(self.hold(out))
    }
}

/// # Safety
/// Each side has its rows of `width * depth`, and the output has those of `edges`.
unsafe fn dots<V: Float<Scalar: Float>>(pairs: Pairs, sides: [Side; 2], depth: usize, edges: std::ops::Range<usize>) {
    for edge in edges {
        let row = |side: Side| {
            side.values
                .cast::<V::Scalar>()
                .wrapping_add(side.at.map_or(edge, |at| at[edge] as usize) * pairs.width * depth)
        };
        let (mut a, mut b) = (row(sides[0]), row(sides[1]));
        for slot in edge * pairs.width..(edge + 1) * pairs.width {
            let (mut sums, mut column) = (V::zeros::<2>(), 0);
            // SAFETY: the caller's promise, and no load passes `depth`.
            unsafe {
                while column + 2 * V::LANES <= depth {
                    unroll!(k < 2 => {
                        let at = column + k * V::LANES;
                        sums[k] = sums[k].add(V::load(a.add(at)).mul(V::load(b.add(at))));
                    });
                    column += 2 * V::LANES;
                }
                let total = (column..depth)
                    .fold(sums[0].add(sums[1]).total(), |total, at| total.add((*a.add(at)).mul(*b.add(at))));
                pairs.out.cast::<V::Scalar>().add(slot).write(total);
                (a, b) = (a.add(depth), b.add(depth));
            }
        }
    }
}
