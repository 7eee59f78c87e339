//! Memory for values: aligned to a cache line, and allocated fallibly.

use crate::error::{Error, Result};
use crate::slots::{self, Slots};
use crate::{ensure, error};
use bytemuck::Pod;
use std::alloc::{Layout, alloc, dealloc};
use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};

const ALIGN: usize = 64;
/// The largest allocation that 32-bit Rust allows.
pub const MAX_BYTES: usize = i32::MAX as usize + 1 - ALIGN;
/// A block is refused unless this much is left, because Rust aborts when it cannot allocate a message or a handle.
const HEADROOM: usize = 1 << 20;

/// Only blocks that were made in the current era are freed.
static ERA: AtomicU32 = AtomicU32::new(0);

thread_local! {
    /// The bytes that this thread has allocated less those that it has freed, and the most that they have been, both
    /// since `take_growth`.
    static GROWTH: Cell<[i64; 2]> = const { Cell::new([0; 2]) };
}

fn note_growth(bytes: i64) {
    let [now, most] = GROWTH.get();
    GROWTH.set([now + bytes, most.max(now + bytes)]);
}

/// The most that this thread's blocks have grown by since the last call.
pub fn take_growth() -> u64 {
    GROWTH.take()[1] as u64
}

/// Leaks every block that exists now. It is for when a thread that cannot be stopped may still write to any of them.
pub fn never_free_existing() {
    ERA.fetch_add(1, Ordering::Relaxed);
}

/// An allocation whose bytes have yet to be written.
pub struct Blank {
    start: NonNull<u8>,
    len: usize,
    era: u32,
}

impl Blank {
    /// Room for `count` items of `size` bytes.
    pub fn new(count: usize, size: usize) -> Result<Self> {
        let len = checked_bytes(count, size, MAX_BYTES)?;
        // SAFETY: the layout's size is not zero.
        let start = NonNull::new(unsafe { alloc(layout(len)) }).ok_or_else(|| out_of_memory(len))?;
        let blank = Self { start, len, era: ERA.load(Ordering::Relaxed) };
        note_growth(len as i64);
        keep_headroom(len)?;
        Ok(blank)
    }

    pub fn size(&self) -> usize {
        self.len
    }

    pub fn slots<T: Pod>(&mut self) -> Slots<'_, T> {
        const { assert!(align_of::<T>() <= ALIGN) };
        // SAFETY: it owns these bytes, they are aligned, and a slot may hold any bits.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr().cast(), self.len / size_of::<T>()) }
    }

    /// # Safety
    /// Every byte has been written.
    pub unsafe fn assume_filled(self) -> Block {
        Block(self)
    }
}

impl Drop for Blank {
    #[inline(never)]
    fn drop(&mut self) {
        note_growth(-(self.len as i64));
        if self.era == ERA.load(Ordering::Relaxed) {
            // SAFETY: `new` allocated this pointer with this layout.
            unsafe { dealloc(self.start.as_ptr(), layout(self.len)) }
        }
    }
}

/// An allocation whose every byte has been written.
pub struct Block(Blank);

// SAFETY: a shared borrow only reads the bytes.
unsafe impl Sync for Block {}

impl Block {
    /// `count` items, which `write` makes.
    #[inline(always)]
    pub fn build<T: Pod>(count: usize, write: impl for<'a> FnOnce(Slots<'a, T>) -> &'a mut [T]) -> Result<Self> {
        let mut blank = Blank::new(count, size_of::<T>())?;
        slots::fill_by(blank.slots(), write);
        Ok(Self(blank))
    }

    /// The first `count` of `items`.
    #[inline(always)]
    pub fn collect<T: Pod>(count: usize, items: impl IntoIterator<Item = T>) -> Result<Self> {
        Self::build(count, |out| slots::collect(out, items))
    }

    /// `count` items of `size` bytes.
    #[inline(never)]
    pub fn zeroed(count: usize, size: usize) -> Result<Self> {
        let blank = Blank::new(count, size)?;
        // SAFETY: it owns `len` bytes.
        unsafe { blank.start.write_bytes(0, blank.len) };
        Ok(Self(blank))
    }

    pub fn copy_of(bytes: &[u8]) -> Result<Self> {
        Self::build(bytes.len(), |out| slots::copy(out, bytes))
    }

    pub fn size(&self) -> usize {
        self.0.len
    }

    pub fn items<T: Pod>(&self) -> &[T] {
        const { assert!(align_of::<T>() <= ALIGN) };
        // SAFETY: it owns these bytes, they are aligned and have been written, and any bits are a `T`.
        unsafe { std::slice::from_raw_parts(self.0.start.as_ptr().cast(), self.size() / size_of::<T>()) }
    }

    pub fn items_mut<T: Pod>(&mut self) -> &mut [T] {
        // SAFETY: the bytes have been written, and any bits are a `T`.
        unsafe { slots::assume_filled(self.0.slots()) }
    }
}

fn layout(len: usize) -> Layout {
    // SAFETY: `ALIGN` is a power of two, and `len` is at most `MAX_BYTES`, which rounds up to no more than
    // `isize::MAX`.
    unsafe { Layout::from_size_align_unchecked(len.max(1), ALIGN) }
}

/// `count * size`, if one buffer may be that large.
pub fn checked_bytes(count: usize, size: usize, limit: usize) -> Result<usize> {
    let bytes = count as u64 * size as u64;
    ensure!(bytes <= limit as u64, TooLarge, "an array of {bytes} bytes is needed, and the limit here is {limit}");
    Ok(bytes as usize)
}

/// Fails, as if `wanted` bytes were not to be had, unless there is still room for small allocations.
pub fn keep_headroom(wanted: usize) -> Result<()> {
    /// The bytes that have been taken since a probe last found room. Each taker also counts for its handles.
    static TAKEN: AtomicUsize = AtomicUsize::new(HEADROOM);
    let taken = TAKEN.load(Ordering::Relaxed).saturating_add(wanted).saturating_add(1024);
    TAKEN.store(taken, Ordering::Relaxed);
    // A probe costs as much as a small op's arithmetic, so small blocks share one.
    if taken > HEADROOM / 16 {
        let mut probe = Vec::<u8>::new();
        probe.try_reserve_exact(HEADROOM).map_err(|_| out_of_memory(wanted))?;
        std::hint::black_box(&probe);
        TAKEN.store(0, Ordering::Relaxed);
    }
    Ok(())
}

pub fn out_of_memory(wanted: usize) -> Error {
    error!(OutOfMemory, "wasm memory has no room for {wanted} more bytes; dispose tensors that are no longer needed")
}
