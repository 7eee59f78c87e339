//! Farthest-point sampling.
//!
//! Each point has a *gap*: the square of its distance to the nearest point that has been taken. Each round takes the
//! point with the widest gap, and narrows the gaps of those near it. A node of the tree remembers the widest gap in each
//! of its children, so a child whose box is further away than that is passed over. Late rounds touch only a few leaves.

use super::WIDEST_TREE;
use super::tree::{Clouds, LEAF, Tree, child_size};
use crate::cpu::Cpu;
use crate::cpu::scratch::Scratch;
use crate::error::Result;
use crate::kernel::{Buffer, Farthest};
use crate::simd::{F32x4, Float, Lanes, Vector};
use crate::slots;

/// Up to this many rounds, measuring every point each time is quicker than making a tree.
const FEW_ROUNDS: usize = 256;
/// The gap of a point that has been taken, or never can be.
const TAKEN: f32 = -1.0;

/// The point with the widest gap among some: that gap's bits, which compare as it does, and its place.
type Widest = [i32; 2];
const NONE: Widest = [-1, 0];

/// One cloud's sampling. Places are counted from the cloud's start.
struct Sampler<'a> {
    tree: &'a Tree,
    start: usize,
    is_split: bool,
    /// For each place, and then `TAKEN` up to a whole leaf.
    gaps: &'a mut [f32],
    /// For each node, that of each child.
    widest: &'a mut [[Widest; 4]],
    /// The point that was taken last, and its place. Before the first round it has no coordinates.
    latest: &'a [f32],
    latest_place: usize,
}

impl Sampler<'_> {
    /// The lower number wins a tie.
    #[inline(always)]
    fn wider(&self, a: Widest, b: Widest) -> Widest {
        let number = |[_, place]: Widest| self.tree.number_at(self.start + place as usize);
        if b[0] > a[0] || b[0] == a[0] && b[0] >= 0 && number(b) < number(a) { b } else { a }
    }

    /// Narrows the gaps of a run of leaves.
    #[inline(never)]
    fn measure(&mut self, first: usize, size: usize) -> Widest {
        let mut best = NONE;
        for place in (first..first + size).step_by(LEAF) {
            let (size, mut sums) = (LEAF.min(first + size - place), F32x4::zeros::<4>());
            let (mut row, gaps) = (self.tree.leaf(self.start + place).as_ptr(), &mut self.gaps[place..place + LEAF]);
            let (mut rivals, so_far) = (0, F32x4::splat(f32::from_bits(best[0].max(0) as u32)));
            // SAFETY: a leaf has a row for each coordinate, and the leaves end with a leaf's worth of padding.
            unsafe {
                for &own in self.latest {
                    unroll!(k < 4 => {
                        let gap = F32x4::load(row.add(4 * k)).sub(F32x4::splat(own));
                        sums[k] = sums[k].add(gap.mul(gap));
                    });
                    row = row.add(size);
                }
                unroll!(k < 4 => {
                    let gap = F32x4::load(gaps.as_ptr().add(4 * k)).lesser_of(sums[k]);
                    gap.store(gaps.as_mut_ptr().add(4 * k));
                    rivals |= u32::from(F32x4::bits(so_far.at_most(gap))) << (4 * k);
                });
            }
            while rivals != 0 {
                let at = place + rivals.trailing_zeros() as usize;
                best = self.wider(best, [self.gaps[at].to_bits() as i32, at as i32]);
                rivals &= rivals - 1;
            }
        }
        best
    }

    /// Narrows the gaps of a node.
    fn narrow(&mut self, first: usize, size: usize) -> Widest {
        if size <= LEAF || !self.is_split {
            return self.measure(first, size);
        }
        let (each, mut best) = (child_size(size), NONE);
        let (squares, node) =
            (self.tree.squares_to_children(self.start + first + each, self.latest), (first + each) / LEAF);
        for (child, start) in (first..first + size).step_by(each).enumerate() {
            let places = start..(start + each).min(first + size);
            if (squares[child] as i32) < self.widest[node][child][0] || places.contains(&self.latest_place) {
                self.widest[node][child] = self.narrow(start, places.len());
            }
            best = self.wider(best, self.widest[node][child]);
        }
        best
    }
}

impl Cpu {
    pub(in crate::cpu) fn find_farthest(&self, job: &Farthest) -> Result<Buffer> {
        let (&Farthest { points, width, count, .. }, clouds) = (job, job.clouds());
        let is_split = (1..=WIDEST_TREE).contains(&width) && count > FEW_ROUNDS;
        let (tree, ranges) = (self.build_tree(points, width, is_split, true)?, Clouds::new(job.ranges, points.count));
        let largest = (0..clouds).map(|cloud| ranges.of(cloud)).map(|[start, end]| end - start).max().unwrap_or(0);
        let team = self.team(points.count, count.min(largest).saturating_mul(width + 1)).for_rows(6 * largest);
        let leaves = largest.div_ceil(LEAF);
        let (gaps, widest) = (Scratch::<f32, 1>::new(team, leaves * LEAF)?, Scratch::<i32, 1>::new(team, 8 * leaves)?);

        let taken = team.build::<i32>([clouds, count], 1, move |cloud, out, seat| {
            let ([start, end], ([gaps], [widest])) = (ranges.of(cloud.start), gaps.with(&widest, seat));
            let (size, out, mut best) = (end - start, slots::fill(out, -1), NONE);
            let gaps = slots::fill(&mut gaps[..size.next_multiple_of(LEAF)], TAKEN);
            // No box is further away than this, so the first round visits every leaf.
            let widest = bytemuck::cast_slice_mut(slots::fill(&mut widest[..8 * size.div_ceil(LEAF)], i32::MAX));
            let mut sampler = Sampler { tree: &tree, start, is_split, gaps, widest, latest: &[], latest_place: 0 };
            for place in 0..size {
                if tree.point(tree.number_at(start + place)).iter().all(|value| value.is_finite()) {
                    sampler.gaps[place] = f32::INFINITY;
                    best = sampler.wider(best, [0, place as i32]);
                }
            }
            for slot in out.iter_mut() {
                if best == NONE {
                    break;
                }
                let (place, number) = (best[1] as usize, tree.number_at(start + best[1] as usize));
                (*slot, sampler.gaps[place]) = (number as i32, TAKEN);
                (sampler.latest, sampler.latest_place) = (tree.point(number), place);
                best = sampler.narrow(0, size);
            }
            out
        })?;
        Ok(self.hold(taken))
    }
}
