//! Sorts *items*: i64 values with a key in the upper half and a number in the lower, so that no two are equal.
//!
//! A few items are sorted by counting, for each, those that are less. More are sorted by the two highest digits in which
//! they differ, where a digit has about as many values as there are items. That leaves few ties, whatever the range of
//! the keys, and each run of ties is then sorted in the same way.

use crate::cpu::memory::Ptr;
use crate::simd::{I64x2, Lanes};

/// Up to this many items, comparing every pair is quicker than digits. It takes no branch that depends on them.
const FEW: usize = 40;
pub const DIGIT_BITS: u32 = 11;
/// The room that a sort needs for its counts of two digits.
pub const TALLY_BYTES: usize = 8 << DIGIT_BITS;

inline! {
    pub fn item(key: i32, number: usize) -> i64 { i64::from(key) << 32 | number as i64 }
    pub fn key_of(item: i64) -> i32 { (item >> 32) as i32 }
    pub fn number_of(item: i64) -> usize { item as u32 as usize }
}

/// What a sort works in.
#[derive(Clone, Copy)]
pub struct Room {
    spare: *mut i64,
    tally: *mut u32,
    capacity: usize,
}

impl Room {
    /// # Safety
    /// For as long as it is used, `spare` has `capacity` items and `tally` has `TALLY_BYTES`, and neither is in other use.
    pub unsafe fn new(spare: Ptr, capacity: usize, tally: Ptr) -> Self {
        Self { spare: spare.cast(), tally: tally.cast(), capacity }
    }

    /// Sorts items by key, when those with equal keys are in the order that they should keep.
    #[inline(always)]
    pub fn sort_by_key(&self, items: &mut [i64]) {
        self.sort(items, 32);
    }

    /// Sorts items that need not be told apart by their lowest `settled` bits.
    #[inline(always)]
    pub fn sort(&self, items: &mut [i64], settled: u32) {
        if items.len() <= FEW { sort_few(items) } else { self.sort_many(items, settled) }
    }

    #[inline(never)]
    fn sort_many(&self, items: &mut [i64], settled: u32) {
        let (count, mut least, mut most) = (items.len(), i64::MAX, i64::MIN);
        assert!(count <= self.capacity);
        for &item in &*items {
            (least, most) = (least.min(item), most.max(item));
        }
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

/// Each item's place is the number of items that are less. Four items are compared with each other item at once.
#[inline(never)]
fn sort_few(items: &mut [i64]) {
    let mut room = std::mem::MaybeUninit::<[[i64; FEW]; 2]>::uninit();
    let (count, copies) = (items.len(), room.as_mut_ptr().cast::<i64>());
    assert!(count <= FEW && FEW.is_multiple_of(4));
    // SAFETY: `copies` and `places` have whole fours, and each entry is written before it is read. An item is less than
    // at most all the others, so its place is within the items.
    unsafe {
        let (places, mut first) = (copies.add(FEW), 0);
        while first < count {
            let item = |k: usize| *items.get_unchecked((first + k).min(count - 1));
            let own: [I64x2; 2] = std::mem::transmute([item(0), item(1), item(2), item(3)]);
            let (mut less, [zero, one]) = (I64x2::zeros::<2>(), [I64x2::splat(0), I64x2::splat(1)]);
            for &other in &*items {
                unroll!(k < 2 => less[k] = less[k].add(I64x2::select(I64x2::splat(other).less(own[k]), one, zero)));
            }
            unroll!(k < 2 => (own[k].store(copies.add(first + 2 * k)), less[k].store(places.add(first + 2 * k))));
            first += 4;
        }
        for at in 0..count {
            *items.get_unchecked_mut(*places.add(at) as usize) = *copies.add(at);
        }
    }
}
