//! Graph attention in one pass over the edges, with no array that has an entry for each edge.
//!
//! A task takes a run of destination nodes. It makes their edges' scores in scratch space, turns those into weights,
//! and sums the weighted source rows with the register kernel.
//!
//! A node with many edges is cut into pieces, at places that do not depend on the number of threads. Each piece is
//! treated as a node of its own, and the pieces' results are then averaged by their shares of the softmax.

use super::copy::gather_rows;
use super::epilogue::Finisher;
use super::memory::Ptr;
use super::normalize::{Scores, normalize};
use super::reduce::register::{self, Sorted};
use super::reduce::tasks::Tasks;
use super::scratch::Scratch;
use super::touch::{is_worth_touching, touch_rows};
use super::zip::{kernel_of, zip};
use super::{Cpu, task_words};
use crate::block::Block;
use crate::dtype::DType::Float32;
use crate::error::Result;
use crate::kernel::{Attention, Buffer};
use crate::plan::label_members;
use crate::pointwise::{Binary, Kernel, Same, kernel};
use crate::reduce::Folding;
use crate::simd::{F64x2, Float, Lanes, Mask, functions};

/// About how many bytes of source rows a task reads. They are read once for each head, so they should stay in a cache.
const TASK_BYTES: usize = 128 << 10;

/// A leaky ReLU that leaves -Infinity as it is, so that it masks its edge whatever the slope.
const LEAKY: Kernel = kernel!(f32, Same, (slope), (x), {
    let is_scaled = x.less(V::of(0.0)).unless(x.equals(V::of(f64::NEG_INFINITY)));
    V::select(is_scaled, x.mul(V::splat(slope)), x)
});

/// What every task needs. Edges are numbered in the order of their destinations.
#[derive(Clone, Copy)]
struct Attender {
    x: Ptr,
    heads: usize,
    width: usize,
    /// Each edge's source node, and its number in the caller's order.
    sources: &'static [u32],
    edges: &'static [u32],
    /// By source, by destination and by edge. Null where there is no such term.
    terms: [Ptr; 3],
    add: Kernel,
    leaky: Option<Kernel>,
    touches: bool,
}

impl Attender {
    /// Writes a row to `out` for each node from number `node` on, whose edges lie between these offsets.
    ///
    /// # Safety
    /// The nodes and edges exist, `out` has their rows, `summary` suits `normalize`, and each area of `scratch` has
    /// room for the edges' scores.
    unsafe fn attend(&self, node: usize, offsets: &[u32], out: Ptr, summary: Ptr, [scores, term, labels]: [Ptr; 3]) {
        let Self { x, heads, width, .. } = *self;
        let edges = offsets[0] as usize..offsets[offsets.len() - 1] as usize;
        let (count, sources) = (edges.len() * heads, &self.sources[edges.clone()]);
        // SAFETY: the caller's promise.
        unsafe {
            let targets = std::slice::from_raw_parts_mut(labels.cast(), edges.len());
            label_members(targets, edges.start, &offsets[1..], node as u32);
            let mut is_first = true;
            for (values, rows) in self.terms.into_iter().zip([sources, targets, &self.edges[edges.clone()]]) {
                if !values.is_null() {
                    gather_rows(if is_first { scores } else { term }, values, rows, 4 * heads);
                    if !std::mem::take(&mut is_first) {
                        zip(&self.add, scores, scores, term, count);
                    }
                }
            }
            if let Some(leaky) = &self.leaky {
                zip(leaky, scores, scores, scores, count);
            }
            normalize(Scores { from: scores, to: scores, offsets, width: heads }, summary);

            if self.touches {
                touch_rows(x, sources, 4 * width);
            }
            // The kernel finds an edge's weights by the edge's number.
            let (rows, weights) = (Ptr::to(self.sources), scores.before(edges.start.wrapping_mul(4 * heads)));
            let sorted = Sorted { out, offsets, schedule: Ptr::NULL, x, rows, weights, heads, width, starts: [0.0; 2] };
            register::reduce(&sorted, Folding::Sum);
        }
    }
}

impl Cpu {
    pub(super) fn attend_edges(&self, job: &Attention) -> Result<Buffer> {
        let Attention { groups, heads, channels, .. } = *job;
        let (nodes, edges, senders, width) =
            (groups.count(), groups.elements(), job.sources.rows().limit(), heads * channels);
        let mut out = Block::new(nodes * width, 4)?;
        if out.size() == 0 {
            return Ok(self.hold(out));
        }
        assert!(job.sources.rows().count() == edges);
        let order = self.order(groups)?.expect("groups that were made by keys");
        let (sources, offsets) = (job.sources.in_order(self, groups, &order)?, self.offsets(groups)?);
        // SAFETY: all three live until this function returns.
        let (sources, order, offsets) = unsafe { (task_words(&sources), task_words(&order), task_words(&offsets)) };

        let term = |scores: Option<&Buffer>, rows| scores.map_or(Ptr::NULL, |at| Ptr::input(at, 4 * rows * heads));
        let terms = [term(job.source_scores, senders), term(job.target_scores, nodes), term(job.edge_scores, edges)];
        assert!(terms.iter().any(|term| !term.is_null()));
        let attender = Attender {
            x: Ptr::input(job.x, 4 * senders * width),
            heads,
            width,
            sources,
            edges: order,
            terms,
            add: kernel_of(Binary::Add, Float32),
            leaky: (job.negative_slope != 1.0).then_some(Kernel { slope: job.negative_slope, ..LEAKY }),
            touches: is_worth_touching(senders, 4 * width),
        };

        let cost = (TASK_BYTES / 4 / width).clamp(128, 2048);
        let tasks = Tasks::new(offsets, cost, (self.longest(groups)? > cost).then_some(cost));
        // Each piece leaves its row, then its largest scores, then its sums of exponentials.
        let (pieces, stride) = (tasks.pieces.clone(), width + 2 * heads);
        let partials = Block::new(pieces.len(), stride.saturating_mul(4))?;
        let team = self.team(edges + nodes, 4 * width).for_rows(cost.saturating_mul(8 * heads));
        let scratch = Scratch::new(team, edges.clamp(1, 2 * cost).saturating_mul(4 * heads))?;
        let (to, partial, epilogue) = (Ptr::of(&out), Ptr::of(&partials), Finisher::new(job.epilogue, width));
        team.each(pieces.len() + tasks.runs(), 1, move |numbers, seat| {
            // SAFETY: the arrays were checked above, and tasks share no row. A run has fewer than `cost` edges before
            // its last node, which has at most `cost`.
            unsafe {
                if let Some(piece) = tasks.pieces.get(numbers.start) {
                    let row = partial.at(4 * stride * numbers.start);
                    return attender.attend(piece.group, &piece.members, row, row.at(4 * width), scratch.of(seat));
                }
                let run = tasks.run(numbers.start - tasks.pieces.len());
                let rows = to.at(4 * width * run.start);
                attender.attend(run.start, &offsets[run.start..=run.end], rows, Ptr::NULL, scratch.of(seat));
                epilogue.apply(rows, run.len());
            }
        })?;

        let mut rest = partials.items::<f32>();
        for pieces in pieces.chunk_by(|a, b| a.group == b.group) {
            let (group, own);
            (group, (own, rest)) = (pieces[0].group, rest.split_at(pieces.len() * stride));
            let row = &mut out.items_mut::<f32>()[group * width..][..width];
            merge(row, own, heads);
            // SAFETY: it is one row of float32.
            unsafe { epilogue.apply(Ptr::to_mut(row), 1) };
        }
        Ok(self.hold(out))
    }
}

/// Averages the rows of a node's pieces. A piece's share is its sum of exponentials, rescaled from its own largest
/// score to the node's.
fn merge(out: &mut [f32], pieces: &[f32], heads: usize) {
    let (width, channels) = (out.len(), out.len() / heads);
    let pieces = || pieces.chunks(width + 2 * heads);
    out.fill(0.0);
    for (head, out) in out.chunks_mut(channels).enumerate() {
        let largest = pieces().fold(f32::MIN, |largest, piece| largest.max(piece[width + head]));
        let exp = |gap: f32| functions::exp(F64x2::splat(gap.into())).total() / 2.0;
        let share = |piece: &[f32]| f64::from(piece[width + heads + head]) * exp(piece[width + head] - largest);
        let total: f64 = pieces().map(share).sum();
        for piece in pieces() {
            let weight = if total == 0.0 { 0.0 } else { (share(piece) / total) as f32 };
            out.iter_mut().zip(&piece[head * channels..]).for_each(|(sum, value)| *sum += weight * value);
        }
    }
}
