//! Ways to copy one row, each the quickest for some sizes. The loops of `gather` and `strided` are compiled for each.

use crate::simd::I32x4;

/// From this size on, `memory.copy` repays the cost of calling it.
pub const LONG_ROW: usize = 1024;

/// A way to copy one row.
pub trait Mover {
    /// # Safety
    /// Both have `bytes` bytes, which is a size that this mover was chosen for.
    unsafe fn copy(out: *mut u8, from: *const u8, bytes: usize);

    /// The row size, as a constant where it is one.
    #[inline(always)]
    fn bytes(bytes: usize) -> usize {
        bytes
    }
}

/// Exactly `N` units.
pub struct Exact<T, const N: usize>(T);
/// From one unit to two, as a unit at each end.
pub struct Ends<T>(T);
/// `N` vectors or more, in steps of `N`, with the last step overlapping the one before.
pub struct Steps<const N: usize>;
pub struct Bulk;

impl<T, const N: usize> Mover for Exact<T, N> {
    inline! {
        unsafe fn copy(out: *mut u8, from: *const u8, _: usize) {
            // SAFETY: the caller's promise.
            unsafe {
                unroll!(k < N => out.cast::<T>().add(k).write_unaligned(from.cast::<T>().add(k).read_unaligned()));
            }
        }

        fn bytes(_: usize) -> usize { N * size_of::<T>() }
    }
}

impl<T> Mover for Ends<T> {
    #[inline(always)]
    unsafe fn copy(out: *mut u8, from: *const u8, bytes: usize) {
        let last = bytes - size_of::<T>();
        // SAFETY: both units lie within the row.
        unsafe {
            Exact::<T, 1>::copy(out, from, 0);
            Exact::<T, 1>::copy(out.add(last), from.add(last), 0);
        }
    }
}

impl<const N: usize> Mover for Steps<N> {
    #[inline(always)]
    unsafe fn copy(out: *mut u8, from: *const u8, bytes: usize) {
        let (mut at, last) = (0, bytes - 16 * N);
        // SAFETY: no step starts after `last`.
        unsafe {
            while at < last {
                Exact::<I32x4, N>::copy(out.add(at), from.add(at), 0);
                at += 16 * N;
            }
            Exact::<I32x4, N>::copy(out.add(last), from.add(last), 0);
        }
    }
}

impl Mover for Bulk {
    #[inline(always)]
    unsafe fn copy(out: *mut u8, from: *const u8, bytes: usize) {
        // SAFETY: the caller's promise.
        unsafe { out.copy_from_nonoverlapping(from, bytes) }
    }
}
