//! Arithmetic on pairs of picked rows: the per-edge kernel. Softmax uses it too, to pair each element with its group.

use super::Cpu;
use super::formulas::kernel_of;
use super::gather::gather_rows;
use super::lane::Precision;
use super::memory::words;
use super::messages::batch_rows;
use super::scratch::Scratch;
use super::team::{Team, step_for};
use super::touch::{LINE, is_worth_touching, touch_rows};
use super::view::{Input, Output, Rows};
use crate::block::{Blank, Block};
use crate::error::Result;
use crate::kernel::{EdgeOp, PerEdge, Picked};
use crate::plan;
use crate::pointwise::Kernel;
use crate::simd::{F32x4, F64x2, Float, Lanes};
use crate::slots::{self, Slots, assume_filled};
use std::mem::MaybeUninit;
use std::ops::Range;

/// The shape of a result: `outer` slices of `elements` rows.
#[derive(Clone, Copy)]
pub struct Pairs {
    pub outer: usize,
    pub elements: usize,
    pub row_bytes: usize,
}

/// Some elements of one outer slice.
struct Batch {
    outer: usize,
    elements: Range<usize>,
    /// Where their rows lie among those of their task.
    bytes: Range<usize>,
}

impl Pairs {
    /// Cuts some rows of the result into batches.
    fn batches(self, rows: Range<usize>) -> impl Iterator<Item = Batch> {
        let (Self { elements, row_bytes, .. }, batch, mut row) = (self, batch_rows(self.row_bytes), rows.start);
        std::iter::from_fn(move || {
            let (outer, first, done) = (row / elements, row % elements, row - rows.start);
            let count = batch.min(rows.end - row).min(elements - first);
            row += count;
            (count > 0).then(|| Batch {
                outer,
                elements: first..first + count,
                bytes: done * row_bytes..(done + count) * row_bytes,
            })
        })
    }
}

/// One operand: an array of `rows` rows for each outer slice, and the row that each element reads.
struct Side {
    values: Input<u8>,
    rows: usize,
    row_bytes: usize,
    /// Each is below `rows`. Without it an element reads its own row.
    at: Option<Input<u32>>,
}

impl Side {
    fn new(Picked { values, at }: Picked, Pairs { outer, elements, row_bytes }: Pairs) -> Self {
        assert!(at.is_none_or(|at| at.count() == elements && !at.skips()));
        let rows = at.map_or(elements, |at| at.limit());
        Self { values: Input::checked(values, outer * rows * row_bytes), rows, row_bytes, at: at.map(Input::of) }
    }

    /// Fetches ahead the rows that these elements read, where that pays.
    #[inline(never)]
    fn touch(&self, outer: usize, elements: Range<usize>) {
        if let Some(at) = self.at.as_ref().filter(|_| is_worth_touching(self.rows, self.row_bytes)) {
            // SAFETY: each position is a row of the slice.
            unsafe { touch_rows(self.slice(outer), &at[elements]) };
        }
    }

    fn slice(&self, outer: usize) -> Rows<'_, u8> {
        Rows::new(&self.values, self.row_bytes).part(outer * self.rows..(outer + 1) * self.rows)
    }

    /// The rows that a batch reads, side by side: where they lie, or else in `room`.
    fn stage<'a>(&'a self, batch: &Batch, room: Slots<'a, u8>) -> &'a [u8] {
        let Some(at) = &self.at else { return self.slice(batch.outer).part(batch.elements.clone()).items };
        self.touch(batch.outer, batch.elements.clone());
        // SAFETY: each position is a row of the slice.
        unsafe { gather_rows(&mut room[..batch.bytes.len()], self.slice(batch.outer), &at[batch.elements.clone()]) }
    }
}

impl Cpu {
    /// The threads for work on pairs, room for them to stage a batch of each side, and the rows in a task.
    fn team_for(&self, Pairs { outer, elements, row_bytes }: Pairs) -> Result<(Team, Scratch<u8, 2>, usize)> {
        let team = self.team(outer * elements, 2 * row_bytes).for_rows(row_bytes);
        Ok((team, Scratch::new(team, batch_rows(row_bytes) * row_bytes)?, step_for(2 * row_bytes)))
    }

    /// `kernel` of each element's row of `a` and its row of `b`. No position is skipped.
    pub(super) fn zip_rows(&self, pairs: Pairs, [a, b]: [Picked; 2], kernel: Kernel) -> Result<Block> {
        let ((team, scratch, step), a, b) = (self.team_for(pairs)?, Side::new(a, pairs), Side::new(b, pairs));
        team.build([pairs.outer * pairs.elements, pairs.row_bytes], step, move |rows, out, seat| {
            let [first, second] = scratch.of(seat);
            for batch in pairs.batches(rows) {
                kernel.write(&mut out[batch.bytes.clone()], a.stage(&batch, first), b.stage(&batch, second));
            }
            // SAFETY: the batches cover the rows.
            unsafe { assume_filled(out) }
        })
    }

    /// As `zip_rows`, in place in the first operand.
    pub(super) fn update_rows(&self, pairs: Pairs, mut values: Block, b: Picked, kernel: Kernel) -> Result<Block> {
        let ((team, scratch, step), b) = (self.team_for(pairs)?, Side::new(b, pairs));
        let out = Output::new(values.items_mut::<u8>(), pairs.row_bytes);
        team.each(pairs.outer * pairs.elements, step, move |rows, seat| {
            // SAFETY: `values` outlives the job, and these rows are this task's.
            let (out, [room, _]) = (unsafe { out.rows(rows.clone()) }, scratch.of(seat));
            pairs
                .batches(rows)
                .for_each(|batch| kernel.update(&mut out[batch.bytes.clone()], Some(b.stage(&batch, room))));
        })?;
        Ok(values)
    }

    pub(super) fn pair_edges(&self, job: &PerEdge) -> Result<Block> {
        if job.edges == 0 || job.width == 0 {
            return Block::zeroed(0, 1);
        }
        let pairs = Pairs { outer: 1, elements: job.edges, row_bytes: job.width.saturating_mul(job.dtype.size()) };
        match job.op {
            EdgeOp::Binary(op) => self.zip_rows(pairs, [job.a, job.b], kernel_of(op, job.dtype)),
            EdgeOp::Dot(depth) => self.dot_rows(job, pairs.row_bytes, depth),
        }
    }

    /// Long rows that lie far apart cost a cache miss for each of their lines. So if the graph has been sorted, its
    /// edges are visited by destination: only the sources' rows and the short results are then scattered.
    fn dot_rows(&self, job: &PerEdge, out_bytes: usize, depth: usize) -> Result<Block> {
        let (mut out, row_bytes) = (Blank::new(job.edges, out_bytes)?, out_bytes * depth);
        let sides = [job.a, job.b].map(|side| Side::new(side, Pairs { outer: 1, elements: job.edges, row_bytes }));
        let (mut count, is_far) =
            (job.edges, row_bytes >= out_bytes + LINE && is_worth_touching(sides[1].rows, row_bytes));
        let mut dots = Dots { out: Output::new(out.slots(), out_bytes), sides, edges: None, width: job.width, depth };
        if let Some((sources, groups)) = job.graph
            && let Some(order) = groups.order.known().filter(|_| is_far)
        {
            let offsets = self.offsets(groups)?;
            // Padding edges sort last, and get zeros.
            count = words(&offsets)[groups.count()] as usize;
            for &edge in &words(&order)[count..] {
                // SAFETY: no task has begun.
                slots::repeat(unsafe { dots.out.rows(edge as usize..edge as usize + 1) }, [0; 16]);
            }
            let targets = self.hold(plan::keys_of(words(&offsets), count)?);
            (dots.sides[0].at, dots.sides[1].at) =
                (Some(Input::of(&sources.in_order(self, groups, &order)?)), Some(Input::of(&targets)));
            dots.edges = Some(Input::of(&order));
        }
        let write = match Precision::of(job.dtype) {
            Precision::Single => Dots::write::<F32x4>,
            Precision::Double => Dots::write::<F64x2>,
        };
        self.team(count, 2 * row_bytes).each(count, step_for(2 * row_bytes), move |steps, _| {
            let batch = batch_rows(row_bytes.max(1));
            for first in steps.clone().step_by(batch) {
                let steps = first..steps.end.min(first + batch);
                dots.sides.iter().for_each(|side| side.touch(0, steps.clone()));
                // SAFETY: `V` is of the job's dtype, no step is a padding edge's, and these edges are this task's.
                unsafe { write(&dots, steps) };
            }
        })?;
        // SAFETY: each edge is at one step, or is padding.
        Ok(unsafe { out.assume_filled() })
    }
}

/// Dot products along edges. The sides name a row for each step.
struct Dots {
    out: Output<MaybeUninit<u8>>,
    sides: [Side; 2],
    /// The row of the output at each step. Without it, that is the step.
    edges: Option<Input<u32>>,
    /// Each of a row's `width` results is the dot product of `depth` columns.
    width: usize,
    depth: usize,
}

impl Dots {
    /// # Safety
    /// The sides and the output hold lanes of `V`, and have the rows of these steps, which are the caller's to write.
    unsafe fn write<V: Float<Scalar: Float>>(&self, steps: Range<usize>) {
        let (width, depth, edges) = (self.width, self.depth, self.edges.as_deref());
        let [a_at, b_at] = self.sides.each_ref().map(|side| side.at.as_deref());
        let [a_rows, b_rows] = self.sides.each_ref().map(|side| side.values.as_ptr().cast::<V::Scalar>());
        for step in steps {
            let pick = |rows: Option<&[u32]>| rows.map_or(step, |rows| rows[step] as usize);
            // SAFETY: the caller's promise, and no load passes `depth`.
            unsafe {
                let (mut a, mut b) = (a_rows.add(pick(a_at) * width * depth), b_rows.add(pick(b_at) * width * depth));
                let out = self.out.row_start(pick(edges)).cast::<V::Scalar>();
                for slot in 0..width {
                    let (mut sums, mut column) = (V::zeros::<2>(), 0);
                    while column + 2 * V::LANES <= depth {
                        unroll!(k < 2 => {
                            let at = column + k * V::LANES;
                            sums[k] = sums[k].add(V::load(a.add(at)).mul(V::load(b.add(at))));
                        });
                        column += 2 * V::LANES;
                    }
                    let total = (column..depth)
                        .fold(sums[0].add(sums[1]).total(), |total, at| total.add((*a.add(at)).mul(*b.add(at))));
                    out.add(slot).write(total);
                    (a, b) = (a.add(depth), b.add(depth));
                }
            }
        }
    }
}
