//! A k-d tree with four children to a node, one for each cloud.
//!
//! A node is a range of *places*. Its points are sorted along the axis on which they spread most, and cut into children
//! of 16 times a power of four. So the tree's shape follows from the cloud's size alone, and it is as shallow on clustered
//! points as on even ones. Equal points are cut apart by their numbers.

use crate::block::{Blank, Block};
use crate::cpu::Cpu;
use crate::cpu::order::radix::{Room, TALLY, item, number_of};
use crate::cpu::scratch::Scratch;
use crate::cpu::view::{Input, Lent, Output, Rows};
use crate::error::Result;
use crate::kernel::{Buffer, Points};
use crate::simd::{F32x4, Float, Lanes};
use crate::slots::Slots;
use std::mem::MaybeUninit;
use std::rc::Rc;

pub const LEAF: usize = 16;
/// The fewest places in a task that builds.
const TASK: usize = 2048;

/// For each of some points, where a cloud starts and ends.
pub struct Clouds {
    ranges: Option<Input<[u32; 2]>>,
    whole: usize,
}

impl Clouds {
    /// Without `ranges`, each point has the cloud `0..whole`.
    pub fn new(ranges: Option<&Buffer>, whole: usize) -> Self {
        Self { ranges: ranges.map(Input::of), whole }
    }

    pub fn of(&self, point: usize) -> [usize; 2] {
        self.ranges.as_ref().map_or([0, self.whole], |ranges| ranges[point].map(|end| end as usize))
    }
}

/// A point's place is within its cloud's range.
pub struct Tree {
    pub width: usize,
    points: Input<f32>,
    /// An item for each place, with the number of the point there.
    items: Input<i64>,
    /// A leaf starts at its first place times the width. It has its points' first coordinates, then their second, and so on.
    leaves: Input<f32>,
    /// A node has vectors with a lane for each child: the low and the high side of its box along each axis, and then the
    /// lowest number in it.
    nodes: Input<f32>,
}

/// The size of each child but the last, in a node of `size` points, which is more than a leaf.
#[inline(always)]
pub fn child_size(size: usize) -> usize {
    1 << ((size - 1).ilog2() & !1)
}

impl Tree {
    inline! {
        pub fn point(&self, number: usize) -> &[f32] { Rows::new(&self.points, self.width).row(number) }

        pub fn number_at(&self, place: usize) -> usize { number_of(self.items[place]) }

        /// The leaf that starts at this place, and all that follows it.
        pub fn leaf(&self, start: usize) -> &[f32] { &self.leaves[start * self.width..] }

        /// The node whose second child starts at this place. Those places are at least a leaf apart.
        pub fn node(&self, second: usize) -> &[f32] { Rows::new(&self.nodes, node_size(self.width)).row(second / LEAF) }
    }

    /// The squares of the distances from a point to the boxes of that node's children. They are not negative, so their
    /// bits are in the same order.
    #[inline(always)]
    pub fn squares_to_children(&self, second: usize, point: &[f32]) -> [u32; 4] {
        let [zero, mut sums] = F32x4::zeros();
        for (sides, &own) in self.node(second).as_chunks::<8>().0.iter().zip(point) {
            // SAFETY: `sides` has two vectors.
            let (low, high) = unsafe { (F32x4::load(sides.as_ptr()), F32x4::load(sides.as_ptr().add(4))) };
            let gap = low.sub(F32x4::splat(own)).greater_of(F32x4::splat(own).sub(high)).greater_of(zero);
            sums = sums.add(gap.mul(gap));
        }
        // SAFETY: any bits are four u32.
        unsafe { std::mem::transmute(sums) }
    }
}

/// The arrays of a [`Tree`] while tasks make it, each in rows: of a place, or of a node.
struct Builder {
    width: usize,
    points: Input<f32>,
    clouds: Clouds,
    items: Output<i64>,
    spare: Output<MaybeUninit<i64>>,
    leaves: Output<f32>,
    nodes: Output<f32>,
}

impl Builder {
    /// Puts the box of some points in a node, in the lane that `lane` starts at if there is one, and keys them by their widest axis.
    ///
    /// A NaN is left out of a box. Whatever else it and infinities do to the tree, no search finds such a point.
    ///
    /// # Safety
    /// The items have numbers of points.
    #[inline(never)]
    unsafe fn enclose(&self, items: &mut [i64], mut lane: Option<&mut [f32]>) {
        let (points, width, mut widest, mut most) = (&*self.points, self.width, 0, 0.0);
        // SAFETY: the caller's promise.
        unsafe {
            let coordinate = |item: i64, axis: usize| *points.get_unchecked(number_of(item) * width + axis);
            for axis in 0..self.width {
                // Vectors take a minimum with no branch.
                let mut sides = [F32x4::splat(f32::INFINITY), F32x4::splat(f32::NEG_INFINITY)];
                for &item in &*items {
                    let value = F32x4::splat(coordinate(item, axis));
                    sides = [sides[0].lesser_of(value), sides[1].greater_of(value)];
                }
                let [[low, ..], [high, ..]]: [[f32; 4]; 2] = std::mem::transmute(sides);
                if high - low > most {
                    (widest, most) = (axis, high - low);
                }
                if let Some(lane) = &mut lane {
                    (lane[8 * axis], lane[8 * axis + 4]) = (low, high);
                }
            }
            let mut lowest = usize::MAX;
            for slot in items {
                let (bits, number) = (coordinate(*slot, widest).to_bits() as i32, number_of(*slot));
                (*slot, lowest) = (item(bits ^ (bits >> 31 & i32::MAX), number), lowest.min(number));
            }
            if let Some(lane) = lane {
                lane[8 * width] = f32::from_bits(lowest as u32);
            }
        }
    }

    /// Makes the node or the leaf that has `size` places from `start` on. The node above it has been made.
    ///
    /// # Safety
    /// Those places are the caller's.
    unsafe fn make(&self, start: usize, size: usize, is_root: bool, tally: Slots<i64>) {
        // SAFETY: the caller's promise, and no other node has the same second child.
        unsafe {
            let items = self.items.rows(start..start + size);
            if size <= LEAF {
                let (leaf, points) = (self.leaves.rows(start..start + size), Rows::new(&self.points, self.width));
                for (at, &item) in items.iter().enumerate() {
                    for (axis, &value) in points.row(number_of(item)).iter().enumerate() {
                        leaf[axis * size + at] = value;
                    }
                }
                return;
            }
            if is_root {
                self.enclose(items, None);
            }
            Room::new(self.spare.rows(start..start + size), tally).sort(items, 0);
            let number = (start + child_size(size)) / LEAF;
            let node = self.nodes.rows(number..number + 1);
            for (lane, child) in items.chunks_mut(child_size(size)).enumerate() {
                self.enclose(child, Some(&mut node[lane..]));
            }
        }
    }
}

/// The values in a node.
#[inline(always)]
fn node_size(width: usize) -> usize {
    4 * (2 * width + 1)
}

impl Cpu {
    /// Makes the tree a level at a time, from the top. Unless `is_split` it has only leaves, of the points as they come,
    /// and for queries not even those.
    pub(super) fn build_tree(&self, points: Points, width: usize, is_split: bool, is_searched: bool) -> Result<Tree> {
        let (count, split) = (points.count, if is_split { points.count } else { 0 });
        let (mut items, mut spare) = (Block::collect(count, (0..).map(|place| item(0, place)))?, Blank::new(split, 8)?);
        // A search reads whole vectors, even from a leaf or a node that is not full.
        let laid_out = if is_split || is_searched { count } else { 0 };
        let mut leaves = Block::zeroed(laid_out * width + LEAF, 4)?;
        let mut nodes = Block::zeroed(split.div_ceil(LEAF), 4 * node_size(width))?;
        let builder = Rc::new(Builder {
            width,
            points: Input::checked(points.values, count * width),
            clouds: Clouds::new(points.clouds, count),
            items: Output::new(items.items_mut(), 1),
            spare: Output::new(spare.slots(), 1),
            leaves: Output::new(leaves.items_mut(), width),
            nodes: Output::new(nodes.items_mut(), node_size(width)),
        });

        let team = self.team(count, 16 * (width + 4));
        let mut span = if split > LEAF { 4 * child_size(split) } else { LEAF };
        while span >= LEAF {
            let (scratch, builder) = (Scratch::<i64, 1>::new(team, TALLY)?, Lent::new(&builder));
            // Each cloud is cut into pieces of `span`. A task takes those that start in its places.
            team.each(laid_out, span.max(TASK), move |places, seat| {
                let mut place = places.start;
                while place < places.end {
                    let [first, last] = builder.clouds.of(place);
                    let start = first + (place - first).next_multiple_of(span);
                    place = last.min(start + span);
                    // A piece that would have one child is made at a lower level.
                    if start < places.end.min(last) && (span == LEAF || place - start > span / 4) {
                        let (size, [tally]) = (place - start, scratch.of(seat));
                        // SAFETY: pieces do not overlap, and each is in one task.
                        unsafe { builder.make(start, size, size == last - first, tally) };
                    }
                }
            })?;
            span /= 4;
        }
        let [items, leaves, nodes] = [items, leaves, nodes].map(Rc::new);
        Ok(Tree {
            width,
            points: Input::of(points.values),
            items: Input::new(&items),
            leaves: Input::new(&leaves),
            nodes: Input::new(&nodes),
        })
    }
}
