//! Sorts each run of keys: a row, or a group's members. The result is the keys' places, in order.
//!
//! A run takes one of four ways:
//! - Short rows whose keys are one word are left to `ranks`.
//! - One that fits in a cache is sorted by one task.
//! - A longer one is first dealt into buckets by its highest digit, and each bucket is then sorted like a short run.
//! - If only the first few are wanted, a quick bound rules out nearly all the others, and the rest are sorted.

use super::radix::{DIGIT_BITS, Room, TALLY_BYTES, item, key_of, lane_ranges, number_of, vector};
use super::ranks;
use super::words::Words;
use crate::block::Block;
use crate::cpu::memory::Ptr;
use crate::cpu::pool::retried;
use crate::cpu::scratch::Scratch;
use crate::cpu::team::step_for;
use crate::cpu::{Cpu, words as u32s};
use crate::error::Result;
use crate::kernel::Buffer;
use crate::plan;
use crate::simd::{I32x4, Lanes};
use std::ops::Range;
use std::slice::{from_raw_parts, from_raw_parts_mut};

/// The longest run whose items stay in a cache.
const LONG: usize = 1 << 16;
/// What sorting one key is like, as bytes touched, for cutting the work into tasks.
const COST: usize = 64;
/// Keys are tested against the bound this many at a time.
const STRIDE: usize = 16;
/// In a place, this bit marks the first of those with equal keys.
pub const NEW_KEY: u32 = 1 << 31;

/// Where runs start and end.
#[derive(Clone, Copy)]
pub struct Cuts {
    pub count: usize,
    longest: usize,
    /// Null if every run has the longest length.
    offsets: Ptr,
}

impl Cuts {
    pub fn even(count: usize, length: usize) -> Self {
        Self { count, longest: length, offsets: Ptr::NULL }
    }

    /// The offsets must outlive it.
    pub fn at(offsets: &Buffer) -> Self {
        let offsets = u32s(offsets);
        Self { count: offsets.len() - 1, longest: plan::longest_group(offsets), offsets: Ptr::to(offsets) }
    }

    #[inline(always)]
    pub fn range(&self, run: usize) -> Range<usize> {
        assert!(run < self.count);
        if self.offsets.is_null() {
            return run * self.longest..(run + 1) * self.longest;
        }
        // SAFETY: there is one more offset than there are runs.
        let [start, end] = unsafe { *self.offsets.at(4 * run).cast::<[u32; 2]>() };
        start as usize..end as usize
    }
}

/// What tasks share. Its pointers are to blocks that outlive the job.
#[derive(Clone, Copy)]
struct Sorter {
    words: Ptr,
    count: usize,
    each: usize,
    keep: usize,
    marks: bool,
    places: Ptr,
}

impl Cpu {
    /// Gives a u32 for each key. In each run's range, the first `keep` are the places of its least keys, in order.
    /// With `marks` they also have the bit [`NEW_KEY`]. Those past the last run are 0.
    pub(super) fn sort_runs(&self, words: &Words, cuts: Cuts, keep: usize, marks: bool) -> Result<Block> {
        let (&Words { count, each, .. }, keep) = (words, keep.min(cuts.longest));
        retried(|| {
            let mut places = Block::new(count, 4)?;
            let end = cuts.count.checked_sub(1).map_or(0, |last| cuts.range(last).end);
            places.items_mut::<u32>()[end..].fill(0);
            let words = Ptr::input(&words.buffer, 4 * count * each);
            let sorter = Sorter { words, count, each, keep, marks, places: Ptr::of(&places) };
            if keep == 0 || count == 0 {
                return Ok(places);
            }
            let most = if sorter.selects(cuts.longest) { LONG.max(4 * keep + STRIDE) } else { LONG };
            let capacity = cuts.longest.min(most) + STRIDE;
            let team = self.team(count, COST).for_rows(24 * capacity);
            let scratch = Scratch::new(team, capacity.saturating_mul(8).max(TALLY_BYTES))?;
            let step = step_for((count / cuts.count + 1).saturating_mul(COST));
            let is_ranked = cuts.offsets.is_null() && cuts.longest <= ranks::SHORT && each == 1 && !marks;
            team.each(cuts.count, step, move |runs, seat| {
                let [items, spare, tally] = scratch.of(seat);
                // SAFETY: the seat's three areas are its own, and large enough. So are these runs' places.
                unsafe {
                    if is_ranked {
                        return ranks::sort_rows(sorter.places.cast(), words.cast(), runs, cuts.longest);
                    }
                    let (items, room) = (from_raw_parts_mut(items.cast(), capacity), Room::new(spare, capacity, tally));
                    runs.for_each(|run| sorter.sort_short(cuts.range(run), items, &room));
                }
            })?;
            for run in 0..if cuts.longest > LONG { cuts.count } else { 0 } {
                if sorter.is_long(cuts.range(run).len()) {
                    self.sort_long(sorter, cuts.range(run))?;
                }
            }
            Ok(places)
        })
    }

    /// The run is cut into a part for each thread. Each counts its part's highest digits, and then moves its keys to
    /// their buckets, after those of the parts before.
    fn sort_long(&self, sorter: Sorter, run: Range<usize>) -> Result<()> {
        const BUCKETS: usize = 1 << DIGIT_BITS;
        let (start, count, team) = (run.start, run.len(), self.team(run.len(), COST));
        let (keys, part) = (&sorter.word(0)[run], count.div_ceil(team.size()));
        let [[a, b, c, d], [e, f, g, h]] = lane_ranges(keys);
        let (least, most) = (a.min(b).min(c.min(d)), e.max(f).max(g.max(h)));
        let shift = (32 - most.wrapping_sub(least).leading_zeros()).saturating_sub(DIGIT_BITS);
        let (items, mut table) = (Block::new(count, 16)?, Block::zeroed(team.size() * BUCKETS, 4)?);
        let (to, cursors) = (Ptr::of(&items), Ptr::of(&table));
        let deal = |moves: bool| {
            team.each(count, part, move |range, _| {
                // SAFETY: each part has a row of the table. The cursors come from the counts of these same digits, so
                // each item is written once.
                unsafe {
                    let cursors = &mut *cursors.cast::<[u32; BUCKETS]>().add(range.start / part);
                    for (place, &key) in (start + range.start..).zip(&keys[range]) {
                        let cursor = &mut cursors[(key.wrapping_sub(least) as u32 >> shift) as usize % BUCKETS];
                        let at = std::mem::replace(cursor, *cursor + 1);
                        if moves {
                            *to.cast::<i64>().add(at as usize) = item(key, place);
                        }
                    }
                }
            })
        };
        deal(false)?;
        let (rows, mut before) = (table.items_mut::<u32>(), 0);
        for at in 0..rows.len() {
            before += std::mem::replace(&mut rows[at % team.size() * BUCKETS + at / team.size()], before);
        }
        deal(true)?;

        // The last part's cursors are now the ends of the buckets.
        let (ends, scratch) = (Ptr::of(&table).at(table.size() - 4 * BUCKETS), Scratch::new(team, TALLY_BYTES)?);
        team.each(BUCKETS, 8, move |buckets, seat| {
            // SAFETY: the second half of the items' block is the spare. These buckets' items, spare and places are this
            // task's. They all use the start of its spare, which then stays in the cache.
            unsafe {
                let start_of =
                    |bucket: usize| if bucket == 0 { 0 } else { *ends.cast::<u32>().add(bucket - 1) as usize };
                let first = start_of(buckets.start);
                let room = Room::new(to.at(8 * (count + first)), start_of(buckets.end) - first, scratch.of(seat)[0]);
                for bucket in buckets {
                    let (first, end) = (start_of(bucket), start_of(bucket + 1));
                    let items = from_raw_parts_mut(to.at(8 * first).cast(), end - first);
                    sorter.sort(items, &room);
                    sorter.write(start + first, items);
                }
            }
        })
    }
}

impl Sorter {
    /// The slice is for the length of the job.
    #[inline(always)]
    fn word(&self, word: usize) -> &'static [i32] {
        // SAFETY: callers ask only for words below `each`, and the block has that many for each key.
        unsafe { from_raw_parts(self.words.cast::<i32>().add(word * self.count), self.count) }
    }

    /// How many sets a run is divided into for its bound. With twice `keep`, about 1.4 times `keep` keys pass it.
    fn sets(&self, length: usize) -> usize {
        (2 * self.keep + (length / 64).min(12)).next_multiple_of(4)
    }

    fn selects(&self, length: usize) -> bool {
        length > STRIDE && length / 3 >= self.sets(length)
    }

    fn is_long(&self, length: usize) -> bool {
        length > LONG && !self.selects(length)
    }

    /// # Safety
    /// The run's places are the caller's to write.
    unsafe fn sort_short(&self, run: Range<usize>, items: &mut [i64], room: &Room) {
        if self.is_long(run.len()) {
            return;
        }
        let (start, keys) = (run.start, &self.word(0)[run]);
        let count = if self.selects(keys.len()) {
            self.select(start, keys, items, room)
        } else {
            for (at, (slot, &key)) in items.iter_mut().zip(keys).enumerate() {
                *slot = item(key, start + at);
            }
            keys.len()
        };
        self.sort(&mut items[..count], room);
        // SAFETY: the caller's promise, and the run has at least as many keys.
        unsafe { self.write(start, &items[..count.min(self.keep)]) }
    }

    /// Fills the start of `items` with keys of the run, among which are the `keep` least, and gives how many they are.
    ///
    /// The run is divided into sets, and the least key of each is found. At least `keep` keys are no greater than the
    /// `keep`-th least of those, so no greater key is wanted.
    #[inline(never)]
    fn select(&self, start: usize, keys: &[i32], items: &mut [i64], room: &Room) -> usize {
        let sets = self.sets(keys.len());
        let least = &mut bytemuck::cast_slice_mut::<_, i32>(items)[..sets];
        least.fill(i32::MAX);
        for row in keys.chunks_exact(sets) {
            for (least, four) in least.as_chunks_mut::<4>().0.iter_mut().zip(row.as_chunks().0) {
                // SAFETY: it has four.
                unsafe { vector(least).lesser_of(vector(four)).store(least.as_mut_ptr()) };
            }
        }
        // From the end, since an item takes the room of two of the keys.
        for set in (0..sets).rev() {
            items[set] = item(bytemuck::cast_slice(items)[set], set);
        }
        room.sort_by_key(&mut items[..sets]);

        let (mut bound, mut count, mut at) = (key_of(items[self.keep - 1]), 0, 0);
        while at < keys.len() {
            let mut passing = (1 << STRIDE.min(keys.len() - at)) - 1u32;
            if let Some(stride) = keys[at..].first_chunk::<STRIDE>() {
                let (fours, bound) = (stride.as_chunks().0, I32x4::splat(bound));
                unroll!(k < 4 => passing ^= u32::from(I32x4::bits(bound.less(vector(&fours[k])))) << (4 * k));
            }
            while passing != 0 {
                let place = at + passing.trailing_zeros() as usize;
                items[count] = item(keys[place], start + place);
                (count, passing) = (count + usize::from(keys[place] <= bound), passing & (passing - 1));
            }
            if count + STRIDE > items.len() {
                self.sort(&mut items[..count], room);
                self.rekey(&mut items[..self.keep], 0);
                (bound, count) = (key_of(items[self.keep - 1]), self.keep);
            }
            at += STRIDE;
        }
        count
    }

    /// Sorts items that have the first word of their keys.
    #[inline(always)]
    fn sort(&self, items: &mut [i64], room: &Room) {
        room.sort_by_key(items);
        if self.each > 1 || self.marks {
            self.break_ties(items, room);
        }
    }

    /// Marks each item whose word differs from the one before, and sorts what lies between two marks by the next word.
    #[inline(never)]
    fn break_ties(&self, items: &mut [i64], room: &Room) {
        let mut has_ties = mark(items);
        for word in 1..self.each {
            let mut start = if std::mem::take(&mut has_ties) { 0 } else { break };
            while start < items.len() {
                let mut end = start + 1;
                while end < items.len() && items[end] as u32 & NEW_KEY == 0 {
                    end += 1;
                }
                if end - start > 1 {
                    let tied = &mut items[start..end];
                    self.rekey(tied, word);
                    room.sort_by_key(tied);
                    has_ties |= mark(tied);
                }
                start = end;
            }
        }
    }

    /// Gives each item this word of its key, and no mark.
    #[inline(never)]
    fn rekey(&self, items: &mut [i64], word: usize) {
        let keys = self.word(word);
        for slot in items {
            let place = number_of(*slot) & !NEW_KEY as usize;
            *slot = item(keys[place], place);
        }
    }

    /// # Safety
    /// As many places from `start` on are the caller's to write.
    #[inline(always)]
    unsafe fn write(&self, start: usize, items: &[i64]) {
        let mask = if self.marks { u32::MAX } else { !NEW_KEY };
        for (at, &item) in items.iter().enumerate() {
            // SAFETY: the caller's promise.
            unsafe { *self.places.cast::<u32>().add(start + at) = item as u32 & mask };
        }
    }
}

/// Marks the first item, and each whose word differs from the one before. Gives whether any is left unmarked.
#[inline(never)]
fn mark(items: &mut [i64]) -> bool {
    let (mut previous, mut all) = (i64::MAX, NEW_KEY);
    for item in items {
        let mark = u32::from(*item >> 32 != previous) * NEW_KEY;
        (previous, all, *item) = (*item >> 32, all & mark, *item | i64::from(mark));
    }
    all == 0
}
