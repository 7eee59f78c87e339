//! Arithmetic on pairs of picked rows: the per-edge kernel. Softmax uses it too, to pair each element with its group.

use super::lane::{Lane, Precision};
use super::memory::Ptr;
use super::reduce::messages::{Operand, Rows, batch_rows};
use super::scratch::Scratch;
use super::team::step_for;
use super::touch::{LINE, is_worth_touching, touch_rows};
use super::zip::{kernel_of, zip};
use super::{Cpu, task_words, words};
use crate::block::Block;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Buffer, EdgeOp, PerEdge, Picked};
use crate::plan;
use crate::pointwise::Kernel;
use crate::simd::{F32x4, F64x2, Float, Lanes};
use std::ops::Range;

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
                        let operand = Operand::new(sides[k].values, width, dtype, Lane::Float(Precision::of(dtype)))
                            .from(outer * sides[k].rows);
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
        // SAFETY: `Side::of` checked both sides, and the output is new.
        unsafe {
            match job.op {
                EdgeOp::Binary(op) => self.zip_rows(pairs, sides, kernel_of(op, dtype))?,
                EdgeOp::Dot(_) => self.dot_rows(job, pairs, sides, depth)?,
            }
        }
        Ok(self.hold(out))
    }

    /// Long rows that lie far apart cost a cache miss for each of their lines. So if the graph has been sorted, its
    /// edges are visited by destination: only the sources' rows and the short results are then scattered.
    ///
    /// # Safety
    /// The output and the sides are the job's, and have all their rows.
    unsafe fn dot_rows(&self, job: &PerEdge, pairs: Pairs, mut sides: [Side; 2], depth: usize) -> Result<()> {
        let (out_bytes, mut count, mut edges) = (pairs.width * job.dtype.size(), job.edges, None);
        let row_bytes = out_bytes * depth;
        let is_far = row_bytes >= out_bytes + LINE && is_worth_touching(sides[1].rows, row_bytes);
        let sorted;
        if let Some((sources, groups)) = job.graph
            && let Some(order) = groups.order.known().filter(|_| is_far)
        {
            let offsets = self.offsets(groups)?;
            // Padding sorts last, and is left out.
            count = words(&offsets)[groups.count()] as usize;
            let targets = self.hold(plan::keys_of(words(&offsets), count)?);
            sorted = (sources.in_order(self, groups, &order)?, targets, order);
            // SAFETY: `sorted` lives until this function returns.
            [sides[0].at, sides[1].at, edges] =
                unsafe { [task_words(&sorted.0), task_words(&sorted.1), task_words(&sorted.2)] }.map(Some);
        }
        let dots = match Precision::of(job.dtype) {
            Precision::Single => dots::<F32x4>,
            Precision::Double => dots::<F64x2>,
        };
        self.team(count, 2 * row_bytes).each(count, step_for(2 * row_bytes), move |steps, _| {
            let batch = batch_rows(row_bytes.max(1));
            for first in steps.clone().step_by(batch) {
                let steps = first..steps.end.min(first + batch);
                // SAFETY: the caller's promise. No step is a padding edge's, and these edges are this task's.
                unsafe {
                    sides.iter().for_each(|side| side.touch(first, steps.len(), row_bytes));
                    if let Some(edges) = edges {
                        touch_rows(pairs.out, &edges[steps.clone()], out_bytes);
                    }
                    dots(pairs, sides, depth, edges, steps);
                }
            }
        })
    }
}

/// The sides name a row for each step, and `edges` that of the output. Without it, that is the step.
///
/// # Safety
/// Each side has its rows of `width * depth`, and the output has its own.
unsafe fn dots<V: Float<Scalar: Float>>(
    pairs: Pairs,
    sides: [Side; 2],
    depth: usize,
    edges: Option<&[u32]>,
    steps: Range<usize>,
) {
    for step in steps {
        let pick = |rows: Option<&[u32]>| rows.map_or(step, |rows| rows[step] as usize);
        let row = |side: Side| side.values.cast::<V::Scalar>().wrapping_add(pick(side.at) * pairs.width * depth);
        let (mut a, mut b, edge) = (row(sides[0]), row(sides[1]), pick(edges));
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
