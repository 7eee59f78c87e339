//! A k-d tree with four children to a node, one for each cloud.
//!
//! A node is a range of *places*. Its points are sorted along the axis on which they spread most, and cut into children
//! of 16 times a power of four. So the tree's shape follows from the cloud's size alone, and it is as shallow on clustered
//! points as on even ones. Equal points are cut apart by their numbers.

use crate::block::Block;
use crate::cpu::Cpu;
use crate::cpu::memory::Ptr;
use crate::cpu::order::radix::{Room, TALLY_BYTES, item, number_of};
use crate::cpu::scratch::Scratch;
use crate::error::Result;
use crate::kernel::{Buffer, Points};
use crate::simd::{F32x4, Lanes};
use std::slice::{from_raw_parts, from_raw_parts_mut};

pub const LEAF: usize = 16;
/// The fewest places in a task that builds.
const TASK: usize = 2048;

/// For each of some points, where a cloud starts and ends.
#[derive(Clone, Copy)]
pub struct Clouds {
    ranges: Ptr,
    whole: usize,
}

impl Clouds {
    /// Without `ranges`, each of the `count` points has the cloud `0..whole`.
    pub fn new(ranges: Option<&Buffer>, count: usize, whole: usize) -> Self {
        Self { ranges: ranges.map_or(Ptr::NULL, |ranges| Ptr::input(ranges, 8 * count)), whole }
    }

    /// # Safety
    /// There is such a point.
    pub unsafe fn of(&self, point: usize) -> [usize; 2] {
        if self.ranges.is_null() {
            return [0, self.whole];
        }
        // SAFETY: the caller's promise.
        let [start, end] = unsafe { *self.ranges.cast::<[u32; 2]>().add(point) };
        [start as usize, end as usize]
    }
}

/// Its pointers are to blocks that outlive the job. A point's place is within its cloud's range.
#[derive(Clone, Copy)]
pub struct Tree {
    pub width: usize,
    points: Ptr,
    /// An item for each place, with the number of the point there.
    items: Ptr,
    /// A leaf starts at its first place times the width. It has its points' first coordinates, then their second, and so on.
    leaves: Ptr,
    /// A node has vectors with a lane for each child: the low and the high side of its box along each axis, and then the
    /// lowest number in it.
    nodes: Ptr,
}

/// The size of each child but the last, in a node of `size` points, which is more than a leaf.
#[inline(always)]
pub fn child_size(size: usize) -> usize {
    1 << ((size - 1).ilog2() & !1)
}

impl Tree {
    inline! {
        /// # Safety
        /// There is such a point.
        pub unsafe fn point(&self, number: usize) -> &'static [f32] {
            // SAFETY: the caller's promise.
            unsafe { from_raw_parts(self.points.cast::<f32>().add(number * self.width), self.width) }
        }

        /// # Safety
        /// There is such a place.
        pub unsafe fn number_at(&self, place: usize) -> usize {
            // SAFETY: the caller's promise.
            number_of(unsafe { *self.items.cast::<i64>().add(place) })
        }

        pub fn leaf(&self, start: usize) -> *mut f32 { self.leaves.at(4 * start * self.width).cast() }

        /// The node whose second child starts at this place. Those places are at least a leaf apart.
        pub fn node(&self, second: usize) -> *mut f32 { self.nodes.at(second / LEAF * node_bytes(self.width)).cast() }
    }

    /// Puts the box of some points in a lane of a node, unless that is null, and keys them by their widest axis.
    ///
    /// A NaN is left out of a box. Whatever else it and infinities do to the tree, no search finds such a point.
    ///
    /// # Safety
    /// The items have numbers of points, and the lane is the caller's to write.
    #[inline(never)]
    unsafe fn enclose(&self, items: &mut [i64], lane: *mut f32) {
        let (mut widest, mut most) = (0, 0.0);
        // SAFETY: the caller's promise.
        unsafe {
            let coordinate = |item: i64, axis: usize| *self.point(number_of(item)).get_unchecked(axis);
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
                if !lane.is_null() {
                    (*lane.add(8 * axis), *lane.add(8 * axis + 4)) = (low, high);
                }
            }
            let mut lowest = usize::MAX;
            for slot in items {
                let (bits, number) = (coordinate(*slot, widest).to_bits() as i32, number_of(*slot));
                (*slot, lowest) = (item(bits ^ (bits >> 31 & i32::MAX), number), lowest.min(number));
            }
            if !lane.is_null() {
                *lane.add(8 * self.width).cast() = lowest as u32;
            }
        }
    }

    /// Makes the node or the leaf that has `size` places from `start` on. The node above it has been made.
    ///
    /// # Safety
    /// Those places, with their part of `spare`, are the caller's.
    unsafe fn make(&self, start: usize, size: usize, is_root: bool, spare: Ptr, tally: Ptr) {
        // SAFETY: the caller's promise, and no other node has the same second child.
        unsafe {
            let items = from_raw_parts_mut(self.items.cast::<i64>().add(start), size);
            if size <= LEAF {
                for (at, &item) in items.iter().enumerate() {
                    for (axis, &value) in self.point(number_of(item)).iter().enumerate() {
                        *self.leaf(start).add(axis * size + at) = value;
                    }
                }
                return;
            }
            if is_root {
                self.enclose(items, std::ptr::null_mut());
            }
            Room::new(spare.at(8 * start), size, tally).sort(items, 0);
            let node = self.node(start + child_size(size));
            for (lane, child) in items.chunks_mut(child_size(size)).enumerate() {
                self.enclose(child, node.add(lane));
            }
        }
    }
}

#[inline(always)]
fn node_bytes(width: usize) -> usize {
    16 * (2 * width + 1)
}

impl Cpu {
    /// Makes the tree a level at a time, from the top. Unless `is_split` it has only leaves, of the points as they come.
    pub(super) fn plant(&self, points: Points, width: usize, is_split: bool) -> Result<(Tree, [Block; 3])> {
        let (count, split) = (points.count, if is_split { points.count } else { 0 });
        let (mut items, spare) = (Block::new(count, 8)?, Block::new(split, 8)?);
        items.items_mut().iter_mut().enumerate().for_each(|(place, slot)| *slot = item(0, place));
        // A search reads whole vectors, even from a leaf or a node that is not full.
        let mut leaves = Block::new(count * width + LEAF, 4)?;
        leaves.items_mut::<f32>()[count * width..].fill(0.0);
        let nodes = Block::zeroed(split.div_ceil(LEAF), node_bytes(width))?;
        let tree = Tree {
            width,
            points: Ptr::input(points.values, 4 * count * width),
            items: Ptr::of(&items),
            leaves: Ptr::of(&leaves),
            nodes: Ptr::of(&nodes),
        };

        let (clouds, spare) = (Clouds::new(points.clouds, count, count), Ptr::of(&spare));
        let team = self.team(count, 16 * (width + 4));
        let mut span = if split > LEAF { 4 * child_size(split) } else { LEAF };
        while span >= LEAF {
            let scratch = Scratch::new(team, TALLY_BYTES)?;
            // Each cloud is cut into pieces of `span`. A task takes those that start in its places.
            team.each(count, span.max(TASK), move |places, seat| {
                let mut place = places.start;
                while place < places.end {
                    // SAFETY: there is a point for each place.
                    let [first, last] = unsafe { clouds.of(place) };
                    let start = first + (place - first).next_multiple_of(span);
                    place = last.min(start + span);
                    // A piece that would have one child is made at a lower level.
                    if start < places.end.min(last) && (span == LEAF || place - start > span / 4) {
                        let size = place - start;
                        // SAFETY: pieces do not overlap, and each is in one task.
                        unsafe { tree.make(start, size, size == last - first, spare, scratch.of(seat)[0]) };
                    }
                }
            })?;
            span /= 4;
        }
        Ok((tree, [items, leaves, nodes]))
    }
}
