//! Fetches rows into the cache ahead of the loop that uses them.
//!
//! wasm has no prefetch instruction, and a loop that does real work on each row keeps only a few cache misses in
//! flight. One that just loads a byte of each cache line keeps dozens, so running it first over a batch of scattered
//! rows can halve the time of both together.

use super::view::Rows;
use bytemuck::Pod;

/// The bytes in a cache line.
pub const LINE: usize = 64;
/// An array smaller than this is likely to be in a near cache already.
const FAR: usize = 4 << 20;

/// Whether touching repays its cost, for rows of `bytes` picked from `rows`. The loop over short rows is as tight
/// already, and the processor fetches long ones ahead by itself.
pub fn is_worth_touching(rows: usize, bytes: usize) -> bool {
    (LINE..=2048).contains(&bytes) && rows * bytes > FAR
}

/// Loads from `N` lines of each row, starting at byte `first`.
#[inline(never)]
unsafe fn touch<const N: usize>(x: Rows<u8>, rows: &[u32], first: usize) {
    let bytes = x.width;
    let (x, last) = (x.items.as_ptr().wrapping_add(first), ((N - 1) * LINE).min(bytes - 1 - first));
    let line = |row: u32| {
        let mut seen = 0;
        // SAFETY: the caller promises the row, and chose `N` so that all but the last load are whole lines into it.
        unsafe {
            let row = x.add(row as usize * bytes);
            unroll!(k < N => seen ^= *row.add(if k > 0 && k + 1 == N { last } else { k * LINE }));
        }
        seen
    };
    let mut seen = 0;
    for &[a, b] in rows.as_chunks().0 {
        seen ^= line(a) ^ line(b);
    }
    std::hint::black_box(seen);
}

/// # Safety
/// `x` has each of these rows.
pub unsafe fn touch_rows<T: Pod>(x: Rows<T>, rows: &[u32]) {
    let bytes = x.width * size_of::<T>();
    // A row that does not start on a line may end in one more.
    let lines = bytes.div_ceil(LINE) + usize::from(!bytes.is_multiple_of(LINE) && !LINE.is_multiple_of(bytes));
    for done in (0..lines).step_by(4) {
        let touch = [touch::<1>, touch::<2>, touch::<3>, touch::<4>][(lines - done).min(4) - 1];
        // SAFETY: the caller's promise, and the first byte is within the row.
        unsafe { touch(x.cast(), rows, (done * LINE).min(bytes - 1)) };
    }
}

/// Fetches bytes that lie side by side, unless they are too many to stay in a cache. It reads at several places at
/// once, because the processor follows each with a prefetcher of its own.
#[inline(never)]
pub fn touch_run(x: &[u8]) {
    const PLACES: usize = 8;
    let (part, mut seen) = (if x.len() < FAR / 8 { x.len() / PLACES } else { 0 }, 0);
    for line in 0..part / LINE {
        // SAFETY: the line is within the first part, so each load is within its own.
        unsafe {
            unroll!(k < PLACES => seen ^= *x.get_unchecked(k * part + line * LINE));
        }
    }
    std::hint::black_box(seen);
}
