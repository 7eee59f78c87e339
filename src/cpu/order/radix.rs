//! Sorts *items*: i64 values with a key in the upper half and a number in the lower, so that no two are equal.
//!
//! A few items are sorted by counting, for each, those that are less. More are sorted by the two highest digits in which
//! they differ, where a digit has about as many values as there are items. That leaves few ties, whatever the range of
//! the keys, and each run of ties is then sorted in the same way.

use crate::simd::{I32x4, Lanes};
use crate::slots::Slots;
use std::marker::PhantomData;

/// Up to this many items, comparing every pair is quicker than digits. It takes no branch that depends on them.
const FEW: usize = 64;
pub const DIGIT_BITS: u32 = 11;
/// The room that a sort needs for its counts of two digits, in items.
pub const TALLY: usize = 1 << DIGIT_BITS;

inline! {
    pub fn item(key: i32, number: usize) -> i64 { i64::from(key) << 32 | number as i64 }
    pub fn key_of(item: i64) -> i32 { (item >> 32) as i32 }
    pub fn number_of(item: i64) -> usize { item as u32 as usize }
}

/// What a sort works in. It stays on one thread, where one sort at a time uses it.
pub struct Room<'a> {
    spare: *mut i64,
    tally: *mut u32,
    capacity: usize,
    _borrows: PhantomData<Slots<'a, i64>>,
}

impl<'a> Room<'a> {
    /// For as many items as `spare` has slots. `tally` has `TALLY` of them.
    pub fn new(spare: Slots<'a, i64>, tally: Slots<'a, i64>) -> Self {
        let (capacity, tally) = (spare.len(), tally[..TALLY].as_mut_ptr().cast());
        Self { spare: spare.as_mut_ptr().cast(), tally, capacity, _borrows: PhantomData }
    }

    /// Sorts items by key, when those with equal keys are in the order that they should keep.
    #[inline(always)]
    pub fn sort_by_key(&self, items: &mut [i64]) {
        self.sort(items, 32);
    }

    /// Sorts items that need not be told apart by their lowest `settled` bits, which are 0 or 32.
    #[inline(always)]
    pub fn sort(&self, items: &mut [i64], settled: u32) {
        if items.len() <= FEW { sort_few(items, settled) } else { self.sort_many(items, settled) }
    }

    #[inline(never)]
    fn sort_many(&self, items: &mut [i64], settled: u32) {
        let count = items.len();
        assert!(count <= self.capacity);
        // The lanes are two numbers and two keys. Bounds on each half are bounds on the items.
        let [low, high] = lane_ranges(bytemuck::cast_slice(items));
        let least = item(low[1].min(low[3]), low[0].min(low[2]) as usize);
        let most = item(high[1].max(high[3]), high[0].max(high[2]) as usize);
        let base = least >> settled << settled;
        let top = 64 - most.wrapping_sub(base).leading_zeros();
        if top <= settled {
            return;
        }
        let bits = (top - settled).min(2 * DIGIT_BITS.min(count.ilog2()));
        let (shift, low_bits) = (top - bits, bits / 2);
        let (lows, highs) = (1usize << low_bits, 1usize << (bits - low_bits));
        let digits = |item: i64| (item.wrapping_sub(base) as u64 >> shift) as usize;

        // SAFETY: the digits of an item are below `lows` and `highs`, which together fit in the tally. The counts add up
        // to `count`, so each cursor stays within the items and the spare.
        unsafe {
            let (low_cursors, high_cursors) = (self.tally, self.tally.add(lows));
            self.tally.write_bytes(0, lows + highs);
            for &item in &*items {
                *low_cursors.add(digits(item) & (lows - 1)) += 1;
                *high_cursors.add(digits(item) >> low_bits) += 1;
            }
            let (items, spare) = (items.as_mut_ptr(), self.spare);
            distribute(items, spare, count, base, shift, low_cursors, lows);
            distribute(spare, items, count, base, shift + low_bits, high_cursors, highs);
        }

        let mut start = if shift > settled { 0 } else { count };
        while start + 1 < count {
            let (shared, mut end) = (digits(items[start]), start + 1);
            while end < count && digits(items[end]) == shared {
                end += 1;
            }
            if end - start == 2 {
                (items[start], items[start + 1]) = (items[start].min(items[end - 1]), items[start].max(items[end - 1]));
            } else if end - start > 2 {
                self.sort(&mut items[start..end], settled);
            }
            start = end;
        }
    }
}

/// Moves `count` items into the order of the digit that starts at bit `shift`. `cursors` come as the digits' counts.
///
/// # Safety
/// Both arrays have `count` items, and the counts are those of the `digits` different digits, a power of two.
#[inline(never)]
unsafe fn distribute(
    from: *mut i64,
    to: *mut i64,
    count: usize,
    base: i64,
    shift: u32,
    cursors: *mut u32,
    digits: usize,
) {
    // SAFETY: the caller's promise.
    unsafe {
        let mut start = 0;
        for cursor in std::slice::from_raw_parts_mut(cursors, digits) {
            start += std::mem::replace(cursor, start);
        }
        let place = |item: i64| {
            let cursor = cursors.add((item.wrapping_sub(base) as u64 >> shift) as usize & (digits - 1));
            let at = *cursor;
            (*cursor, *to.add(at as usize)) = (at + 1, item);
        };
        let (pairs, rest) = std::slice::from_raw_parts(from, count).as_chunks();
        for &[a, b] in pairs {
            place(a);
            place(b);
        }
        rest.iter().for_each(|&item| place(item));
    }
}

/// An item's place is the number of lesser keys, plus the equal ones that came before it. Eight keys are compared with
/// each other key at once.
#[inline(never)]
fn sort_few(items: &mut [i64], settled: u32) {
    struct Arrays {
        copies: [i64; FEW],
        /// The keys, and then for each the number of those that are less.
        keys: [i32; FEW + 8],
        /// For each such number, how many items have been placed by it.
        placed: [u8; FEW],
    }
    let (count, mut arrays) = (items.len(), std::mem::MaybeUninit::<Arrays>::uninit());
    assert!(count <= FEW);
    // SAFETY: each entry is written before it is read, and the keys are padded to whole vectors. The lesser and the equal
    // keys together are at most all of them, so a place is within the items.
    unsafe {
        let arrays = arrays.as_mut_ptr();
        let (copies, keys) = ((&raw mut (*arrays).copies).cast::<i64>(), (&raw mut (*arrays).keys).cast::<i32>());
        let (placed, [zero, one]) = ((&raw mut (*arrays).placed).cast::<u8>(), [I32x4::splat(0), I32x4::splat(1)]);
        (*arrays).placed = [0; FEW];
        unroll!(k < 2 => zero.store(keys.add(count + 4 * k)));
        for (at, &item) in items.iter().enumerate() {
            (*copies.add(at), *keys.add(at)) = (item, key_of(item));
        }
        let mut first = 0;
        while first < count {
            let (own, mut less) = ([I32x4::load(keys.add(first)), I32x4::load(keys.add(first + 4))], [zero, zero]);
            for &other in &*items {
                let other = I32x4::splat(key_of(other));
                unroll!(k < 2 => less[k] = less[k].add(I32x4::select(other.less(own[k]), one, zero)));
            }
            unroll!(k < 2 => less[k].store(keys.add(first + 4 * k)));
            first += 8;
        }
        for at in 0..count {
            let (item, less) = (*copies.add(at), *keys.add(at) as usize);
            let mut place = less + usize::from(std::ptr::replace(placed.add(less), *placed.add(less) + 1));
            while settled == 0 && place > less && *items.get_unchecked(place - 1) > item {
                *items.get_unchecked_mut(place) = *items.get_unchecked(place - 1);
                place -= 1;
            }
            *items.get_unchecked_mut(place) = item;
        }
    }
}

/// For each lane of four, the least and the greatest of at least four words.
#[inline(never)]
pub fn lane_ranges(words: &[i32]) -> [[i32; 4]; 2] {
    let mut range = [vector(words.last_chunk().expect("four words")); 2];
    for four in words.as_chunks().0 {
        range = [range[0].lesser_of(vector(four)), range[1].greater_of(vector(four))];
    }
    // SAFETY: a vector is four i32.
    unsafe { std::mem::transmute(range) }
}

#[inline(always)]
pub fn vector(four: &[i32; 4]) -> I32x4 {
    // SAFETY: it has four.
    unsafe { I32x4::load(four.as_ptr()) }
}
