//! Memory for values: aligned to a cache line, not zeroed, and allocated fallibly.

use crate::error::{Error, Result};
use crate::{ensure, error};
use std::alloc::{Layout, alloc, dealloc};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, Ordering};

const ALIGN: usize = 64;
/// The largest allocation that 32-bit Rust allows.
pub const MAX_BYTES: usize = i32::MAX as usize + 1 - ALIGN;
/// A block is refused unless this much is left, because Rust aborts when it cannot allocate a message or a handle.
const HEADROOM: usize = 1 << 20;

/// Only blocks that were made in the current era are freed.
static ERA: AtomicU32 = AtomicU32::new(0);

/// Leaks every block that exists now. It is for when a thread that cannot be stopped may still write to any of them.
pub fn never_free_existing() {
    ERA.fetch_add(1, Ordering::Relaxed);
}

/// An aligned allocation. Its bytes start undefined, so whoever makes it must fill it before anything reads it.
pub struct Block {
    start: NonNull<u8>,
    len: usize,
    era: u32,
}

impl Block {
    /// Room for `count` items of `size` bytes.
    pub fn new(count: usize, size: usize) -> Result<Self> {
        let len = checked_bytes(count, size, MAX_BYTES)?;
        // SAFETY: the layout's size is not zero.
        let start = NonNull::new(unsafe { alloc(layout(len)) }).ok_or_else(|| out_of_memory(len))?;
        let block = Self { start, len, era: ERA.load(Ordering::Relaxed) };
        keep_headroom(len)?;
        Ok(block)
    }

    #[inline(never)]
    pub fn zeroed(count: usize, size: usize) -> Result<Self> {
        let block = Self::new(count, size)?;
        // SAFETY: the block owns `len` bytes.
        unsafe { block.start.write_bytes(0, block.len) };
        Ok(block)
    }

    pub fn copy_of(bytes: &[u8]) -> Result<Self> {
        let block = Self::new(bytes.len(), 1)?;
        // SAFETY: the new block owns as many bytes, and overlaps nothing.
        unsafe { block.start.as_ptr().copy_from_nonoverlapping(bytes.as_ptr(), block.len) };
        Ok(block)
    }

    pub fn size(&self) -> usize {
        self.len
    }

    pub fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }

    pub fn items<T: bytemuck::Pod>(&self) -> &[T] {
        // SAFETY: the block owns these bytes, is aligned for any `Pod` of strew's, and has been filled by its maker.
        unsafe { std::slice::from_raw_parts(self.start().cast(), self.len / size_of::<T>()) }
    }

    /// For the maker to fill.
    pub fn items_mut<T: bytemuck::Pod>(&mut self) -> &mut [T] {
        // SAFETY: as `items`, and the borrow is unique. Any bits are a `T`, and makers write an item before reading it.
        unsafe { std::slice::from_raw_parts_mut(self.start().cast(), self.len / size_of::<T>()) }
    }
}

impl Drop for Block {
    #[inline(never)]
    fn drop(&mut self) {
        if self.era == ERA.load(Ordering::Relaxed) {
            // SAFETY: `new` allocated this pointer with this layout.
            unsafe { dealloc(self.start(), layout(self.len)) }
        }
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
    let mut probe = Vec::<u8>::new();
    let found = probe.try_reserve_exact(HEADROOM);
    std::hint::black_box(&probe);
    found.map_err(|_| out_of_memory(wanted))
}

pub fn out_of_memory(wanted: usize) -> Error {
    error!(OutOfMemory, "wasm memory has no room for {wanted} more bytes; dispose tensors that are no longer needed")
}
