//! Graph attention in one pass over the edges, with no array that has an entry for each edge.
//!
//! A task takes a run of destination nodes. It makes their edges' scores in scratch space, turns those into weights,
//! and sums the weighted source rows with the register kernel.
//!
//! A node with many edges is cut into the blocks of `long_sums`. Each block is treated as a node of its own, and their
//! results are then averaged by their shares of the softmax.

use super::Cpu;
use super::epilogue::Finisher;
use super::formulas::kernel_of;
use super::gather::gather_rows;
use super::long_sums::{BLOCK, sum_blocks};
use super::memory::words;
use super::normalize::normalize;
use super::reduce::register::{self, Sorted};
use super::scratch::Scratch;
use super::tasks::Tasks;
use super::touch::{is_worth_touching, touch_rows};
use super::view::{Input, Lent, Output, Rows};
use crate::block::Blank;
use crate::dtype::DType::Float32;
use crate::error::Result;
use crate::kernel::{Attention, Buffer};
use crate::plan::label_members;
use crate::pointwise::{Binary, Kernel, Same, kernel};
use crate::reduce::Folding;
use crate::simd::{F64x2, Float, Lanes, Mask, functions};
use crate::slots::{self, Slots};
use std::rc::Rc;

/// About how many bytes of source rows a task reads. They are read once for each head, so they should stay in a cache.
const TASK_BYTES: usize = 128 << 10;

/// A leaky ReLU that leaves -Infinity as it is, so that it masks its edge whatever the slope.
const LEAKY: Kernel = kernel!(f32, Same, (slope), (x), {
    let is_scaled = x.less(V::of(0.0)).unless(x.equals(V::of(f64::NEG_INFINITY)));
    V::select(is_scaled, x.mul(V::splat(slope)), x)
});

/// What every task needs. Edges are numbered in the order of their destinations.
struct Attender {
    x: Input<f32>,
    heads: usize,
    width: usize,
    /// Each edge's source node, and its number in the caller's order.
    sources: Input<u32>,
    edges: Input<u32>,
    /// The terms of a score: by source, by destination and by edge.
    terms: [Option<Input<f32>>; 3],
    add: Kernel,
    leaky: Option<Kernel>,
    touches: bool,
    epilogue: Finisher,
    tasks: Tasks,
}

impl Attender {
    /// Writes a row to `out` for each node from number `node` on, whose edges lie between these offsets. `summary` is that
    /// of `normalize`.
    ///
    /// # Safety
    /// The offsets never fall, and the nodes and their edges exist.
    unsafe fn attend<'a>(
        &self,
        (node, offsets): (usize, &[u32]),
        out: Slots<'a, f32>,
        summary: Option<Slots<f32>>,
        [scores, spare, labels]: [Slots<f32>; 3],
    ) -> &'a mut [f32] {
        let (x, heads) = (Rows::new(&self.x, self.width), self.heads);
        let edges = offsets[0] as usize..offsets[offsets.len() - 1] as usize;
        let (count, sources) = (edges.len() * heads, &self.sources[edges.clone()]);
        let (targets, _) =
            label_members(slots::cast(&mut labels[..edges.len()]), edges.start, &offsets[1..], node as u32);
        let terms = self.terms.iter().zip([sources, targets, &self.edges[edges]]);
        let mut terms = terms.filter_map(|(values, rows)| Some((Rows::new(values.as_ref()?, heads), rows)));
        // SAFETY: the caller's promise, and `attend_edges` has checked that each array has a row for each node or edge.
        unsafe {
            let (values, rows) = terms.next().expect("at least one term");
            let scores = gather_rows(&mut scores[..count], values, rows);
            terms.for_each(|(values, rows)| {
                self.add.update(scores, Some(gather_rows(&mut spare[..count], values, rows)))
            });
            if let Some(leaky) = &self.leaky {
                leaky.update(scores, None);
            }
            normalize(scores, heads, offsets, summary);

            if self.touches {
                touch_rows(x, sources);
            }
            let (rows, weights) = (Some(&*self.sources), Some(Rows::new(scores, heads)));
            register::reduce(out, &Sorted { offsets, schedule: None, x, rows, weights, starts: [0.0; 2] }, Folding::Sum)
                .0
        }
    }
}

impl Cpu {
    pub(super) fn attend_edges(&self, job: &Attention) -> Result<Buffer> {
        let Attention { groups, heads, channels, .. } = *job;
        let (nodes, edges, senders, width) =
            (groups.count(), groups.elements(), job.sources.rows().limit(), heads * channels);
        let mut result = Blank::new(nodes * width, 4)?;
        if result.size() == 0 {
            // SAFETY: it has no bytes.
            return Ok(self.hold(unsafe { result.assume_filled() }));
        }
        assert!(job.sources.rows().count() == edges);
        let (order, cost) =
            (self.order(groups)?.expect("groups that were made by keys"), (TASK_BYTES / 4 / width).clamp(128, 2048));
        let long = self.long_groups(groups)?;
        let term = |scores: Option<&Buffer>, rows| scores.map(|scores| Input::checked(scores, rows * heads));
        let attender = Rc::new(Attender {
            x: Input::checked(job.x, senders * width),
            heads,
            width,
            sources: Input::of(&job.sources.in_order(self, groups, &order)?),
            edges: Input::of(&order),
            terms: [term(job.source_scores, senders), term(job.target_scores, nodes), term(job.edge_scores, edges)],
            add: kernel_of(Binary::Add, Float32),
            leaky: (job.negative_slope != 1.0).then_some(Kernel { slope: job.negative_slope, ..LEAKY }),
            touches: is_worth_touching(senders, 4 * width),
            epilogue: Finisher::new(job.epilogue),
            tasks: Tasks::new(&self.offsets(groups)?, cost).cutting(long.as_ref().map_or(&[], words), BLOCK)?,
        });

        // Each block leaves its row, then its largest scores, then its sums of exponentials.
        let (blocks, stride) = (attender.tasks.blocks(), width + 2 * heads);
        let mut partials = Blank::new(blocks, stride.saturating_mul(4))?;
        let (out, partial) = (Output::new(result.slots(), width), Output::new(partials.slots(), stride));
        // A run has fewer than `cost` edges before its last node, which has at most a block.
        let most = (cost + BLOCK).min(edges).saturating_mul(heads);
        let team = self.team(edges + nodes, 4 * width).for_rows(most.saturating_mul(4));
        let (scratch, lent) = (Scratch::new(team, most)?, Lent::new(&attender));
        team.each(blocks + attender.tasks.runs(), 1, move |numbers, seat| {
            // SAFETY: the offsets are those of the graph, and this block or run is this task's.
            unsafe {
                let Some(run) = numbers.start.checked_sub(blocks) else {
                    let (piece, (row, summary)) =
                        (lent.tasks.piece(numbers.start), partial.rows(numbers).split_at_mut(width));
                    lent.attend((piece.group, &piece.members), row, Some(summary), scratch.of(seat));
                    return;
                };
                for nodes in lent.tasks.run(run) {
                    let edges = (nodes.start, &lent.tasks.offsets[nodes.start..=nodes.end]);
                    lent.epilogue.apply(lent.attend(edges, out.rows(nodes), None, scratch.of(seat)));
                }
            }
        })?;

        // SAFETY: the tasks have written every block's row, and have ended.
        let mut partials = unsafe { partials.assume_filled() };
        for (node, numbers) in attender.tasks.cut_groups() {
            let own = &mut partials.items_mut()[numbers.start * stride..numbers.end * stride];
            scale_by_shares(own, width, heads);
            // SAFETY: every task has ended.
            let row = slots::fill(unsafe { out.rows(node..node + 1) }, 0.0);
            sum_blocks(row, Rows::new(own, stride));
            attender.epilogue.apply(row);
        }
        // SAFETY: each node is in a run, or was cut.
        Ok(self.hold(unsafe { result.assume_filled() }))
    }
}

/// Multiplies the row of each of a node's blocks by the block's share of the softmax. That is its sum of exponentials,
/// rescaled from its own largest score to the node's.
fn scale_by_shares(blocks: &mut [f32], width: usize, heads: usize) {
    let (stride, channels) = (width + 2 * heads, width / heads);
    for head in 0..heads {
        let largest = blocks.chunks(stride).fold(f32::MIN, |largest, block| largest.max(block[width + head]));
        let exp = |gap: f32| functions::exp(F64x2::splat(gap.into())).total() / 2.0;
        let share = |block: &[f32]| f64::from(block[width + heads + head]) * exp(block[width + head] - largest);
        let total: f64 = blocks.chunks(stride).map(share).sum();
        for block in blocks.chunks_mut(stride) {
            let weight = if total == 0.0 { 0.0 } else { (share(block) / total) as f32 };
            block[head * channels..][..channels].iter_mut().for_each(|value| *value *= weight);
        }
    }
}
