//! The typed views of arrays that kernels pass to each other.
//!
//! | Type | Is |
//! |---|---|
//! | [`Rows`] | A slice with a width |
//! | [`Input`] | An array that the tasks of a job read |
//! | [`Output`] | An array that they write, each in rows of its own |
//! | [`Lent`] | Anything else that they read |
//!
//! A task borrows nothing from its caller, for the reason that `Team` gives, so the last three have no lifetime. Where a
//! kernel only moves values, or learns their dtype at run time, the element type is `u8` and widths count bytes.

use super::memory::block_of;
use crate::block::Block;
use crate::kernel::Buffer;
use bytemuck::Pod;
use std::ops::{Deref, Range};
use std::rc::Rc;

/// Rows of equal width, side by side.
#[derive(Clone, Copy)]
pub struct Rows<'a, T> {
    pub items: &'a [T],
    pub width: usize,
}

impl<'a, T: Pod> Rows<'a, T> {
    inline! {
        pub fn new(items: &'a [T], width: usize) -> Self { Self { items, width } }

        pub fn row(self, row: usize) -> &'a [T] { &self.items[row * self.width..][..self.width] }

        pub fn part(self, rows: Range<usize>) -> Self {
            Self { items: &self.items[rows.start * self.width..rows.end * self.width], ..self }
        }

        /// The same rows, with elements of another type.
        pub fn cast<U: Pod>(self) -> Rows<'a, U> {
            Rows { items: bytemuck::cast_slice(self.items), width: self.width * size_of::<T>() / size_of::<U>() }
        }
    }
}

/// A share of a value, which tasks can read on any thread. Only the thread that made it can make or drop one.
pub struct Lent<T>(Rc<T>);

// SAFETY: a shared borrow reaches the value, but not the reference count.
unsafe impl<T: Sync> Sync for Lent<T> {}

impl<T> Lent<T> {
    pub fn new(value: &Rc<T>) -> Self {
        Self(value.clone())
    }
}

impl<T> Deref for Lent<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

/// The items of a block, which it keeps alive.
pub struct Input<T> {
    items: *const [T],
    _block: Lent<Block>,
}

// SAFETY: it is a shared borrow of a block that nothing changes while it lives.
unsafe impl<T: Sync> Sync for Input<T> {}

impl<T: Pod> Input<T> {
    pub fn new(block: &Rc<Block>) -> Self {
        Self { items: block.items(), _block: Lent::new(block) }
    }

    pub fn of(buffer: &impl AsRef<Buffer>) -> Self {
        Self::new(block_of(buffer.as_ref()))
    }

    /// A buffer that a kernel will read `count` items of, without a check.
    pub fn checked(buffer: &Buffer, count: usize) -> Self {
        let input = Self::of(buffer);
        assert!(count <= input.len());
        input
    }
}

impl<T> Deref for Input<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the block is alive, and cannot be changed while it is shared.
        unsafe { &*self.items }
    }
}

/// Rows that tasks share out among themselves. `E` is a `MaybeUninit` if they have yet to be written.
pub struct Output<E> {
    items: *mut [E],
    width: usize,
}

// SAFETY: the items can be reached only by `unsafe` code, which promises that no two threads reach the same one.
unsafe impl<E: Send> Sync for Output<E> {}

impl<E> Clone for Output<E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for Output<E> {}

impl<E> Output<E> {
    inline! {
        pub fn new(items: &mut [E], width: usize) -> Self { Self { items, width } }

        /// # Safety
        /// The array outlives the borrow, and nothing else uses these rows during it.
        pub unsafe fn rows<'a>(self, rows: Range<usize>) -> &'a mut [E] {
            assert!(rows.start <= rows.end && rows.end * self.width <= self.items.len());
            // SAFETY: the rows exist, and the rest is the caller's promise.
            unsafe { std::slice::from_raw_parts_mut(self.row_start(rows.start), rows.len() * self.width) }
        }

        /// For an inner loop whose part of the array is not one run of rows. Whoever writes there answers for it.
        pub fn row_start(self, row: usize) -> *mut E { self.items.cast::<E>().wrapping_add(row * self.width) }
    }
}
