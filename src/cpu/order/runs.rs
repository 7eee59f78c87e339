//! Sorts each run of keys: a row, or a group's members. The result is the keys' places, in order.
//!
//! A run takes one of four ways:
//! - Short rows whose keys are one word are left to `ranks`.
//! - One that fits in a cache is sorted by one task.
//! - A longer one is first dealt into buckets by its highest digit, and each bucket is then sorted like a short run.
//! - If only the first few are wanted, a quick bound rules out nearly all the others, and the rest are sorted.

use super::radix::{DIGIT_BITS, Room, TALLY, item, key_of, lane_ranges, number_of, vector};
use super::ranks;
use super::words::Words;
use crate::block::{Blank, Block};
use crate::cpu::Cpu;
use crate::cpu::memory::words as u32s;
use crate::cpu::pool::retried;
use crate::cpu::scratch::Scratch;
use crate::cpu::team::step_for;
use crate::cpu::view::{Input, Lent, Output, Rows};
use crate::error::Result;
use crate::kernel::Buffer;
use crate::plan;
use crate::simd::{I32x4, Lanes};
use crate::slots::{self, Slots, assume_filled};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::rc::Rc;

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
pub enum Cuts<'a> {
    Even {
        count: usize,
        length: usize,
    },
    /// u32 offsets, which start at 0 and never fall.
    At(&'a Buffer),
}

/// What tasks share.
struct Sorter {
    /// As in `Words`.
    words: Input<i32>,
    count: usize,
    each: usize,
    runs: usize,
    longest: usize,
    /// Without them, every run has the longest length.
    offsets: Option<Input<u32>>,
    keep: usize,
    marks: bool,
    places: Output<MaybeUninit<u32>>,
}

/// For each run, the places of its least keys, in order.
pub struct Sorted {
    /// A slot for each key. Only the first `keep` in each run's range have been written, and those past the last run.
    places: Blank,
    sorter: Rc<Sorter>,
}

impl Sorted {
    /// Where each run starts, and the places that were kept of it.
    pub fn runs(&mut self) -> impl Iterator<Item = (usize, &[u32])> {
        let (sorter, places) = (&*self.sorter, &*self.places.slots::<u32>());
        (0..sorter.runs).map(move |run| {
            let Range { start, end } = sorter.range(run);
            let kept = &places[start..end.min(start + sorter.keep)];
            // SAFETY: the sort has written these.
            (start, unsafe { std::slice::from_raw_parts(kept.as_ptr().cast(), kept.len()) })
        })
    }

    /// The u32 places of a sort that kept them all. Those past the last run are 0.
    pub fn into_whole(self) -> Block {
        assert!(self.sorter.keep == self.sorter.longest || self.sorter.count == 0);
        // SAFETY: every run has been written whole, and so has the rest.
        unsafe { self.places.assume_filled() }
    }
}

impl Cpu {
    /// Sorts the first `keep` of each run. With `marks` the places also have the bit [`NEW_KEY`].
    pub(super) fn sort_runs(&self, words: &Words, cuts: Cuts, keep: usize, marks: bool) -> Result<Sorted> {
        let &Words { count, each, .. } = words;
        let (runs, longest, offsets) = match cuts {
            Cuts::Even { count, length } => (count, length, None),
            Cuts::At(offsets) => (offsets.size() / 4 - 1, plan::longest_group(u32s(offsets)), Some(offsets)),
        };
        let keep = keep.min(longest);
        retried(|| {
            let (mut blank, offsets) = (Blank::new(count, 4)?, offsets.map(Input::<u32>::of));
            slots::fill(
                &mut blank.slots()[offsets.as_ref().map_or(runs * longest, |ends| ends[runs] as usize)..],
                0u32,
            );
            let (words, places) = (Input::checked(&words.buffer, count * each), Output::new(blank.slots(), 1));
            let sorter = Rc::new(Sorter { words, count, each, runs, longest, offsets, keep, marks, places });
            if keep > 0 && count > 0 {
                self.sort_short_runs(Lent::new(&sorter))?;
                for run in (0..if longest > LONG { runs } else { 0 }).map(|run| sorter.range(run)) {
                    if sorter.is_long(run.len()) {
                        self.sort_long(&sorter, run)?;
                    }
                }
            }
            Ok(Sorted { places: blank, sorter })
        })
    }

    fn sort_short_runs(&self, sorter: Lent<Sorter>) -> Result<()> {
        let Sorter { count, longest, keep, .. } = *sorter;
        let capacity = longest.min(if sorter.selects(longest) { LONG.max(4 * keep + STRIDE) } else { LONG }) + STRIDE;
        let team = self.team(count, COST).for_rows(24 * capacity);
        let scratch = Scratch::<i64, 3>::new(team, capacity.max(TALLY))?;
        let is_ranked = sorter.offsets.is_none() && longest <= ranks::SHORT && sorter.each == 1 && !sorter.marks;
        team.each(sorter.runs, step_for((count / sorter.runs + 1).saturating_mul(COST)), move |runs, seat| {
            let [items, spare, tally] = scratch.of(seat);
            // SAFETY: the places of these runs are this task's.
            unsafe {
                if is_ranked {
                    let (first, places) =
                        (runs.start * longest, sorter.places.rows(runs.start * longest..runs.end * longest));
                    return ranks::sort_rows(places, Rows::new(sorter.word(0), longest).part(runs), first);
                }
                let room = Room::new(spare, tally);
                runs.for_each(|run| sorter.sort_short(sorter.range(run), &mut items[..capacity], &room));
            }
        })
    }

    /// The run is cut into a part for each thread. Each counts its part's highest digits, and then moves its keys to
    /// their buckets, after those of the parts before.
    fn sort_long(&self, sorter: &Rc<Sorter>, run: Range<usize>) -> Result<()> {
        const BUCKETS: usize = 1 << DIGIT_BITS;
        let (start, count, team) = (run.start, run.len(), self.team(run.len(), COST));
        let ([[a, b, c, d], [e, f, g, h]], part) = (lane_ranges(&sorter.word(0)[run]), count.div_ceil(team.size()));
        let (least, most) = (a.min(b).min(c.min(d)), e.max(f).max(g.max(h)));
        let shift = (32 - most.wrapping_sub(least).leading_zeros()).saturating_sub(DIGIT_BITS);
        // The items, and then as many spare slots.
        let (mut blank, mut table) = (Blank::new(count, 16)?, Block::zeroed(team.size() * BUCKETS, 4)?);
        let items = Output::new(blank.slots::<i64>(), 1);
        let deal = |table: &mut Block, moves: bool| {
            let (cursors, sorter) =
                (Output::new(table.items_mut::<u32>().as_chunks_mut::<BUCKETS>().0, 1), Lent::new(sorter));
            team.each(count, part, move |range, _| {
                // SAFETY: each part has a row of the table. The cursors come from the counts of these same digits, so
                // each item is written once.
                unsafe {
                    let cursors = &mut cursors.rows(range.start / part..range.start / part + 1)[0];
                    for (place, &key) in (start + range.start..).zip(&sorter.word(0)[start..][range]) {
                        let cursor = &mut cursors[(key.wrapping_sub(least) as u32 >> shift) as usize % BUCKETS];
                        let at = std::mem::replace(cursor, *cursor + 1);
                        if moves {
                            *items.row_start(0).add(at as usize) = MaybeUninit::new(item(key, place));
                        }
                    }
                }
            })
        };
        deal(&mut table, false)?;
        let (rows, mut before) = (table.items_mut::<u32>(), 0);
        for at in 0..rows.len() {
            before += std::mem::replace(&mut rows[at % team.size() * BUCKETS + at / team.size()], before);
        }
        deal(&mut table, true)?;

        let (table, sorter, scratch) =
            (Input::<u32>::new(&Rc::new(table)), Lent::new(sorter), Scratch::<i64, 1>::new(team, TALLY)?);
        team.each(BUCKETS, 8, move |buckets, seat| {
            // The last part's cursors are now the ends of the buckets.
            let (ends, [tally]) = (&table[table.len() - BUCKETS..], scratch.of(seat));
            let start_of = |bucket: usize| if bucket == 0 { 0 } else { ends[bucket - 1] as usize };
            // SAFETY: every item has been dealt. These buckets' items, spare slots and places are this task's. They all
            // use the start of its spare slots, which then stay in the cache.
            unsafe {
                let room = Room::new(items.rows(count + start_of(buckets.start)..count + start_of(buckets.end)), tally);
                for bucket in buckets {
                    let items = assume_filled(items.rows(start_of(bucket)..start_of(bucket + 1)));
                    sorter.sort(items, &room);
                    sorter.write(start + start_of(bucket), items);
                }
            }
        })
    }
}

impl Sorter {
    #[inline(always)]
    fn word(&self, word: usize) -> &[i32] {
        Rows::new(&self.words, self.count).row(word)
    }

    #[inline(always)]
    fn range(&self, run: usize) -> Range<usize> {
        match &self.offsets {
            Some(offsets) => offsets[run] as usize..offsets[run + 1] as usize,
            None => run * self.longest..(run + 1) * self.longest,
        }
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
    unsafe fn sort_short(&self, run: Range<usize>, slots: Slots<i64>, room: &Room) {
        if self.is_long(run.len()) {
            return;
        }
        let (start, keys) = (run.start, &self.word(0)[run]);
        let items = if self.selects(keys.len()) {
            self.select(start, keys, slots, room)
        } else {
            slots::collect(&mut slots[..keys.len()], keys.iter().enumerate().map(|(at, &key)| item(key, start + at)))
        };
        self.sort(items, room);
        // SAFETY: the caller's promise, and the run has at least as many keys.
        unsafe { self.write(start, &items[..items.len().min(self.keep)]) }
    }

    /// Gives some keys of the run as items, among which are the `keep` least.
    ///
    /// The run is divided into sets, and the least key of each is found. At least `keep` keys are no greater than the
    /// `keep`-th least of those, so no greater key is wanted.
    #[inline(never)]
    fn select<'a>(&self, start: usize, keys: &[i32], slots: Slots<'a, i64>, room: &Room) -> &'a mut [i64] {
        let sets = self.sets(keys.len());
        let items = slots::fill(&mut slots[..sets], item(i32::MAX, i32::MAX as usize));
        let least = &mut bytemuck::cast_slice_mut::<_, i32>(items)[..sets];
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
        room.sort_by_key(items);

        let (mut bound, mut count, mut at) = (key_of(items[self.keep - 1]), 0, 0);
        while at < keys.len() {
            let mut passing = (1 << STRIDE.min(keys.len() - at)) - 1u32;
            if let Some(stride) = keys[at..].first_chunk::<STRIDE>() {
                let (fours, bound) = (stride.as_chunks().0, I32x4::splat(bound));
                unroll!(k < 4 => passing ^= u32::from(I32x4::bits(bound.less(vector(&fours[k])))) << (4 * k));
            }
            while passing != 0 {
                let place = at + passing.trailing_zeros() as usize;
                slots[count].write(item(keys[place], start + place));
                (count, passing) = (count + usize::from(keys[place] <= bound), passing & (passing - 1));
            }
            if count + STRIDE > slots.len() {
                // SAFETY: each slot below `count` has been written.
                let items = unsafe { assume_filled(&mut slots[..count]) };
                self.sort(items, room);
                self.rekey(&mut items[..self.keep], 0);
                (bound, count) = (key_of(items[self.keep - 1]), self.keep);
            }
            at += STRIDE;
        }
        // SAFETY: each slot below `count` has been written.
        unsafe { assume_filled(&mut slots[..count]) }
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
        // SAFETY: the caller's promise.
        for (place, &item) in unsafe { self.places.rows(start..start + items.len()) }.iter_mut().zip(items) {
            place.write(item as u32 & mask);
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
