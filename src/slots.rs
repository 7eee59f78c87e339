//! Memory that has yet to be written. Results are not zeroed first, since that would cost a pass over each.
//!
//! A function that writes every one of its slots gives them back as an ordinary slice, which proves that it has.

use bytemuck::Pod;
use std::mem::MaybeUninit;

pub type Slots<'a, T> = &'a mut [MaybeUninit<T>];

/// # Safety
/// Every slot has been written.
#[inline(always)]
pub unsafe fn assume_filled<T>(slots: Slots<'_, T>) -> &mut [T] {
    // SAFETY: the caller's promise, and a slot has the layout of its value.
    unsafe { &mut *(std::ptr::from_mut(slots) as *mut [T]) }
}

/// The same bytes, as slots for as many of another type as they hold.
#[inline(always)]
pub fn cast<A: Pod, B: Pod>(slots: Slots<'_, A>) -> Slots<'_, B> {
    let start = slots.as_mut_ptr().cast::<MaybeUninit<B>>();
    assert!(start.is_aligned());
    // SAFETY: these are the same bytes, they are aligned, and a slot may hold any bits.
    unsafe { std::slice::from_raw_parts_mut(start, size_of_val(slots) / size_of::<B>()) }
}

/// `from` is as long as `slots`.
#[inline(always)]
pub fn copy<'a, T: Pod>(slots: Slots<'a, T>, from: &[T]) -> &'a mut [T] {
    assert!(slots.len() == from.len());
    // SAFETY: the lengths are equal, and a unique borrow overlaps no other.
    unsafe {
        slots.as_mut_ptr().cast::<T>().copy_from_nonoverlapping(from.as_ptr(), from.len());
        assume_filled(slots)
    }
}

/// Writes `value`, whose size divides 16, to every slot.
#[inline(always)]
pub fn fill<T: Pod>(slots: Slots<'_, T>, value: T) -> &mut [T] {
    const { assert!(16usize.is_multiple_of(size_of::<T>())) };
    let mut pattern = [0; 16];
    for place in pattern.chunks_exact_mut(size_of::<T>()) {
        place.copy_from_slice(bytemuck::bytes_of(&value));
    }
    bytemuck::cast_slice_mut(repeat(cast(slots), pattern))
}

/// Writes `pattern` over and over. The last copy may be cut short.
#[inline(never)]
pub fn repeat(slots: Slots<'_, u8>, pattern: [u8; 16]) -> &mut [u8] {
    let (start, whole) = (slots.as_mut_ptr().cast::<u8>(), slots.len() / 16);
    // SAFETY: the writes cover the slots, and none ends past them.
    unsafe {
        let vector = pattern.as_ptr().cast::<crate::simd::I32x4>().read_unaligned();
        for number in 0..whole {
            start.cast::<crate::simd::I32x4>().add(number).write_unaligned(vector);
        }
        if 16 * whole < slots.len() {
            start.add(16 * whole).copy_from_nonoverlapping(pattern.as_ptr(), slots.len() % 16);
        }
        assume_filled(slots)
    }
}

/// Writes an item to each slot. There are at least as many items.
#[inline(always)]
pub fn collect<T>(slots: Slots<'_, T>, items: impl IntoIterator<Item = T>) -> &mut [T] {
    let mut items = items.into_iter();
    for slot in &mut *slots {
        slot.write(items.next().expect("an item for each slot"));
    }
    // SAFETY: the loop has written every slot.
    unsafe { assume_filled(slots) }
}

/// Has `write` fill the slots, and checks that it has given them all back.
#[inline(always)]
pub fn fill_by<T>(slots: Slots<'_, T>, write: impl for<'a> FnOnce(Slots<'a, T>) -> &'a mut [T]) {
    let whole = std::ptr::from_ref(slots) as *const [T];
    assert!(std::ptr::eq(write(slots), whole));
}
