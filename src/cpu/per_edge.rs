//! Arithmetic on pairs of picked rows: the per-edge kernel, and softmax, which pairs each element with its group.

use super::lane::{Lane, Precision};
use super::memory::Ptr;
use super::reduce::messages::{Operand, Rows, batch_rows};
use super::reduce::{Step, identity};
use super::scratch::Scratch;
use super::team::step_for;
use super::zip::{kernel_of, shifted, shifted_exp, zip};
use super::{Cpu, task_words};
use crate::block::Block;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Backend, Background, Buffer, EdgeOp, Grouped, PerEdge, Picked, Softmax};
use crate::pointwise::{Binary, Helper, Kernel};
use crate::reduce::{Folding, Reduce};
use crate::simd::{F32x4, F64x2, Float, Lanes};

/// An array of `rows` rows for each outer index, and the row that each element reads.
#[derive(Clone, Copy)]
struct Side {
    values: Ptr,
    rows: usize,
    at: Option<&'static [u32]>,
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
}

/// The result: `outer` times `elements` rows of `width`.
#[derive(Clone, Copy)]
struct Pairs {
    out: Ptr,
    dtype: DType,
    outer: usize,
    elements: usize,
    width: usize,
}

impl Cpu {
    /// # Safety
    /// The output and each side have all their rows. The output may be the first side, if that has no `at`.
    unsafe fn zip_rows(&self, pairs: Pairs, sides: [Side; 2], kernel: Kernel) -> Result<()> {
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
                    // SAFETY: as above, and these edges are this task's.
                    unsafe { dots(pairs, sides, depth, edges) }
                })?
            }
        }
        Ok(self.hold(out))
    }

    /// Four passes: the largest of each group, the exponentials below it, their sums, and the division.
    pub(super) fn softmax_groups(&self, job: &Softmax) -> Result<Buffer> {
        let Softmax { dtype, groups, outer, width, .. } = *job;
        let (elements, size, precision) = (groups.elements(), dtype.size(), Precision::of(dtype));
        let out = self.hold(Block::new(outer * elements * width, size)?);
        if out.size() == 0 {
            return Ok(out);
        }
        let keys = self.keys(groups)?;
        assert!(!keys.skips());
        let pairs = Pairs { out: Ptr::input(&out, 0), dtype, outer, elements, width };
        let each = |values: &Buffer| Side { values: Ptr::input(values, out.size()), rows: elements, at: None };
        // SAFETY: `keys` lives until this function returns.
        let at = Some(unsafe { task_words(&keys) });
        let by_group = |block: &Block| Side { values: Ptr::of(block), rows: groups.count(), at };
        let fold = |x: &Buffer, folding: Folding, center| {
            let background = Background::Fill(identity(folding, Lane::Float(precision)), size);
            let job = Grouped { outer, background, ..Grouped::rows(x, dtype, Reduce::Sum.into(), groups, width) };
            self.fold_groups(&job, Step { center, ..Step::plain(Lane::Float(precision), folding) })
                .map(|(values, _)| values)
        };

        let largest = fold(job.x, Folding::Max, None)?;
        // SAFETY: `each` checks its buffer, each fold has a row for every key, and nobody else has the output yet.
        unsafe {
            if job.log {
                let mut sums = fold(job.x, Folding::Sum, Some((&largest, shifted_exp(precision))))?;
                // A sum is at least 1, unless its group is all -Infinity, which must stay so.
                let log = |sum: f64| if sum == 0.0 { 0.0 } else { sum.ln() };
                match precision {
                    Precision::Single => {
                        sums.items_mut::<f32>().iter_mut().for_each(|sum| *sum = log((*sum).into()) as f32)
                    }
                    Precision::Double => sums.items_mut::<f64>().iter_mut().for_each(|sum| *sum = log(*sum)),
                }
                self.zip_rows(pairs, [each(job.x), by_group(&largest)], shifted(precision))?;
                self.zip_rows(pairs, [each(&out), by_group(&sums)], kernel_of(Binary::Sub, dtype))?;
            } else {
                self.zip_rows(pairs, [each(job.x), by_group(&largest)], shifted_exp(precision))?;
                drop(largest);
                let sums = fold(&out, Folding::Sum, None)?;
                self.zip_rows(pairs, [each(&out), by_group(&sums)], kernel_of(Helper::DivOrZero, dtype))?;
            }
        }
        Ok(out)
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
