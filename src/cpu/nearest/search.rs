//! One query's search.
//!
//! It gathers every point that is within a *bound*, in no order, and now and then sorts them, keeps the `k` nearest, and
//! lowers the bound to the last of those. That takes far fewer branches than a heap. A point is an item of its distance
//! key and its number, so one comparison also sends ties to the lower number.
//!
//! Vectors work out plain float32 squares, which rule most things out. The rest get their exact key, one by one.

use super::tree::{LEAF, Tree, child_size};
use crate::cpu::order::radix::{Room, item, key_of, number_of};
use crate::kernel::Nearest;
use crate::simd::{F32x4, Float, Lanes};
use crate::slots::Slots;
use std::mem::MaybeUninit;

/// Squares from `TINY` up to `HUGE` lose nothing in float32. See [`Nearest`].
const TINY: f32 = 1.0 / (1u128 << 80) as f32;
const HUGE: f32 = (1u128 << 100) as f32;
/// A node adds three entries to the stack, and a tree has at most 14 levels.
const STACK: usize = 48;

#[derive(Clone, Copy)]
pub struct Goal {
    pub k: usize,
    /// Only keys below this count.
    pub limit: u32,
    /// Unless it is 0, points are only counted, up to this many. `k` is then how many are gathered at a time.
    pub most_counted: usize,
}

pub struct Search<'a> {
    goal: Goal,
    query: &'a [f32],
    /// The number of the point that must not be found.
    own: usize,
    room: &'a Room<'a>,
    /// The slots that `new` was given.
    items: *mut i64,
    found: usize,
    pub counted: usize,
    /// How many more points its walks may measure.
    allowance: usize,
    /// Having found this many, it trims them.
    enough: usize,
    /// Only items below this are wanted.
    bound: i64,
    /// A square below `sure` is within the bound, and one above `reach` is not. Only its key can tell of any other.
    sure: f32,
    reach: f32,
}

/// A node or a leaf that is yet to be visited.
#[derive(Clone, Copy)]
struct Pending {
    start: usize,
    size: usize,
    /// The square of the distance to its box, and its lane in the node above.
    square: f32,
    lane: *const f32,
}

#[inline(always)]
fn candidate(key: u32, number: usize) -> i64 {
    item(key as i32 ^ i32::MIN, number)
}

#[inline(always)]
fn key_in(candidate: i64) -> u32 {
    (key_of(candidate) ^ i32::MIN) as u32
}

#[inline(always)]
pub fn is_plain(square: f32) -> bool {
    square.to_bits().wrapping_sub(TINY.to_bits()) < HUGE.to_bits() - TINY.to_bits()
}

impl<'a> Search<'a> {
    /// How many items a search for `k` needs room for.
    pub fn capacity(k: usize) -> usize {
        3 * k + 2 * LEAF
    }

    /// `k` is not 0, and `items` and `room` have its capacity.
    pub fn new(goal: Goal, query: &'a [f32], own: usize, items: Slots<'a, i64>, room: &'a Room<'a>) -> Self {
        assert!(goal.k > 0 && items.len() >= Self::capacity(goal.k));
        let items = items.as_mut_ptr().cast();
        let mut search = Self {
            goal,
            query,
            own,
            room,
            items,
            found: 0,
            counted: 0,
            allowance: 0,
            enough: goal.k,
            bound: 0,
            sure: 0.,
            reach: 0.,
        };
        search.set_bound(candidate(goal.limit, 0));
        search
    }

    #[inline(never)]
    fn set_bound(&mut self, bound: i64) {
        let bits = key_in(bound).saturating_sub(Nearest::KEY_BIAS);
        self.bound = bound;
        (self.sure, self.reach) = match f32::from_bits(bits) {
            square if is_plain(square) => (square, square),
            _ if bits < TINY.to_bits() => (0.0, TINY),
            _ => (HUGE, f32::INFINITY),
        };
    }

    /// The key of the distance to a box, or to a point if its sides are the same. It is `u32::MAX` if that is not finite.
    ///
    /// # Safety
    /// Both sides have a value for each axis, `stride` apart.
    #[inline(never)]
    unsafe fn exact_key(&self, low: *const f32, high: *const f32, stride: usize) -> u32 {
        let (mut scale, mut bias) = (1.0, i64::from(Nearest::KEY_BIAS));
        loop {
            let mut square = 0.0;
            for (axis, own) in self.query.iter().enumerate() {
                // SAFETY: the caller's promise.
                let (below, above) = unsafe { (*low.add(axis * stride) - own, own - *high.add(axis * stride)) };
                let gap = below.greater_of(above).greater_of(0.0) * scale;
                square += gap * gap;
            }
            if !square.is_finite() && scale != 1.0 {
                return u32::MAX;
            }
            if is_plain(square) || scale != 1.0 {
                return (i64::from(square.to_bits()) + bias).clamp(0, u32::MAX.into()) as u32;
            }
            (scale, bias) = if square < 1.0 { (1.0 / TINY, bias - (160 << 23)) } else { (TINY, bias + (160 << 23)) };
        }
    }

    /// Sorts what it has found, and keeps the `k` nearest.
    #[inline(never)]
    pub fn trim(&mut self) {
        if self.goal.most_counted > 0 {
            self.counted = self.goal.most_counted.min(self.counted + std::mem::take(&mut self.found));
            if self.counted == self.goal.most_counted {
                self.set_bound(candidate(0, 0));
            }
            return;
        }
        // SAFETY: that many items have been written.
        let (items, k) = (unsafe { std::slice::from_raw_parts_mut(self.items, self.found) }, self.goal.k);
        self.room.sort(items, 0);
        if let Some(&last) = items.get(k - 1) {
            (self.found, self.enough) = (k, 2 * k);
            self.set_bound(last);
        }
    }

    /// # Safety
    /// The tree has a leaf of `size` points from place `start` on, and the query's width.
    #[inline(never)]
    pub unsafe fn visit(&mut self, tree: &Tree, start: usize, size: usize) {
        let (leaf, mut sums, mut within) = (tree.leaf(start).as_ptr(), F32x4::zeros::<4>(), (1u32 << size) - 1);
        // SAFETY: the caller's promise. The leaves end with a leaf's worth of padding. Fewer than `enough` items have
        // been found, so there is room for a leaf of them.
        unsafe {
            let mut row = leaf;
            for &own in self.query {
                unroll!(k < 4 => {
                    let gap = F32x4::load(row.add(4 * k)).sub(F32x4::splat(own));
                    sums[k] = sums[k].add(gap.mul(gap));
                });
                row = row.add(size);
            }
            let mut squares = MaybeUninit::<[f32; LEAF]>::uninit();
            let (squares, reach) = (squares.as_mut_ptr().cast::<f32>(), F32x4::splat(self.reach));
            unroll!(k < 4 => {
                within &= !(u32::from(F32x4::bits(reach.less(sums[k]))) << (4 * k));
                sums[k].store(squares.add(4 * k));
            });
            let mut found = self.found;
            while within != 0 {
                let at = within.trailing_zeros() as usize;
                let (square, number) = (*squares.add(at), tree.number_at(start + at));
                let key = match is_plain(square) {
                    true => square.to_bits() + Nearest::KEY_BIAS,
                    false if square.is_nan() => u32::MAX,
                    // Once k equal points have been found, not even a key of 0 can beat them.
                    false if candidate(0, number) >= self.bound => 0,
                    false => self.exact_key(leaf.add(at), leaf.add(at), size),
                };
                *self.items.add(found) = candidate(key, number);
                found += usize::from((candidate(key, number) < self.bound) & (number != self.own));
                within &= within - 1;
            }
            self.found = found;
        }
        if self.found >= self.enough {
            self.trim();
        }
    }

    /// Visits each leaf of a cloud's tree whose box is within the bound. Of a node's children, the nearest goes first.
    ///
    /// # Safety
    /// The tree is split, and has this cloud and the query's width.
    #[inline(never)]
    unsafe fn walk(&mut self, tree: &Tree, [start, end]: [usize; 2]) {
        let mut stack = MaybeUninit::<[Pending; STACK]>::uninit();
        let bottom = stack.as_mut_ptr().cast::<Pending>();
        // SAFETY: the caller's promise, so every node on the way has been made. The stack is deep enough for any tree.
        unsafe {
            bottom.write(Pending { start, size: end - start, square: -1.0, lane: std::ptr::null() });
            let mut top = bottom.add(1);
            while top > bottom && self.allowance > 0 {
                top = top.sub(1);
                let Pending { start, size, square, lane } = *top;
                if square >= self.sure {
                    let lowest = *lane.add(8 * tree.width).cast::<u32>() as usize;
                    if square > self.reach || candidate(self.exact_key(lane, lane.add(4), 8), lowest) >= self.bound {
                        continue;
                    }
                }
                if size <= LEAF {
                    self.visit(tree, start, size);
                    self.allowance = self.allowance.saturating_sub(size);
                    continue;
                }
                let each = child_size(size);
                let (node, squares) =
                    (tree.node(start + each).as_ptr(), tree.squares_to_children(start + each, self.query));
                let (mut nearest, mut least) = (top, u32::MAX);
                unroll!(k < 4 => {
                    let (child, square) = (3 - k, squares[3 - k]);
                    let (first, is_wanted) = (child * each, (child * each < size) & (square <= self.reach.to_bits()));
                    let size = each.min(size.wrapping_sub(first));
                    top.write(Pending { start: start + first, size, square: f32::from_bits(square), lane: node.add(child) });
                    (nearest, least) = if is_wanted & (square <= least) { (top, square) } else { (nearest, least) };
                    top = top.add(usize::from(is_wanted));
                });
                if least != u32::MAX {
                    std::ptr::swap(nearest, top.sub(1));
                }
            }
        }
    }

    /// Finds the nearest points in a cloud's tree, and gives a guess for a query that is close to this one.
    ///
    /// It first looks only below the key `guess`. If that is a little above the true bound, it gathers few points and
    /// sorts them once. If it is too low, the search is made again, so the result never depends on it.
    ///
    /// It gives up, with `None`, once measuring every point would clearly be quicker.
    ///
    /// # Safety
    /// As `walk`.
    pub unsafe fn walk_from_guess(&mut self, tree: &Tree, cloud: [usize; 2], mut guess: u32) -> Option<u32> {
        let Goal { k, limit, .. } = self.goal;
        if !self.query.iter().all(|value| value.is_finite()) {
            return Some(guess);
        }
        // A walk takes about three times as long for each leaf, but gathers fewer points that it does not keep.
        self.allowance = (cloud[1] - cloud[0]) / 3 + k.min(1 << 20) * 128;
        loop {
            (self.found, self.enough) = (0, if guess < limit { 3 * k } else { k });
            self.set_bound(candidate(guess, 0));
            // SAFETY: the caller's promise.
            unsafe { self.walk(tree, cloud) };
            if self.allowance == 0 {
                return None;
            }
            self.trim();
            if self.found == k {
                // The number of points within a distance varies by about its square root, and grows as the distance to
                // the power of the width. This allows for three times that. A key rises by 2²³ when its square doubles,
                // and the factor turns a share of the points into that unit.
                let margin = 6.4 * (1 << 23) as f32 / (tree.width as f32 * (k as f32).sqrt());
                let key = key_in(self.bound);
                // Among equal points a guess rules nothing out.
                return Some(if key == 0 { limit } else { key.saturating_add(margin as u32).min(limit) });
            }
            if std::mem::replace(&mut guess, limit) == limit {
                return Some(limit);
            }
        }
    }

    /// Writes the numbers and the distances of what it has trimmed, and pads them.
    #[inline(never)]
    pub fn write(&self, numbers: Slots<u32>, distances: Slots<f32>) {
        // SAFETY: `found` items have been written.
        let items = unsafe { std::slice::from_raw_parts(self.items, self.found) };
        for (rank, number) in numbers.iter_mut().enumerate() {
            number.write(items.get(rank).map_or(u32::MAX, |&item| number_of(item) as u32));
        }
        for (rank, distance) in distances.iter_mut().enumerate() {
            distance.write(items.get(rank).map_or(f32::INFINITY, |&item| Nearest::distance_of(key_in(item))));
        }
    }
}
