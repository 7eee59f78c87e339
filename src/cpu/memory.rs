//! The CPU back end's buffers, and the raw pointers that kernels take.

use crate::block::Block;
use crate::kernel::{Buffer, Memory};
use std::cell::Cell;
use std::rc::Rc;

/// A block, counted in its engine's total while it lives.
pub struct Held {
    block: Rc<Block>,
    total: Rc<Cell<u64>>,
}

impl Held {
    pub fn new(block: Rc<Block>, total: &Rc<Cell<u64>>) -> Self {
        total.set(total.get() + block.size() as u64);
        Self { block, total: total.clone() }
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.total.set(self.total.get() - self.block.size() as u64);
    }
}

impl Memory for Held {
    fn size(&self) -> usize {
        self.block.size()
    }
}

/// The contents of one of this back end's buffers.
#[inline(never)]
pub fn block_of(buffer: &Buffer) -> &Rc<Block> {
    &buffer.memory::<Held>().block
}

/// A byte pointer that tasks may share. Each task writes only its own part of an output.
#[derive(Clone, Copy)]
pub struct Ptr(*mut u8);

// SAFETY: a pointer is only a number; those who read or write through it answer for that.
unsafe impl Sync for Ptr {}

impl Ptr {
    pub const NULL: Self = Self(std::ptr::null_mut());

    /// The start of a buffer that kernels will read `bytes` of.
    #[inline(never)]
    pub fn input(buffer: &Buffer, bytes: usize) -> Self {
        let block = block_of(buffer);
        assert!(bytes <= block.size());
        Self::of(block)
    }

    pub fn of(block: &Block) -> Self {
        Self(block.start())
    }

    pub fn to<T>(items: &[T]) -> Self {
        Self(items.as_ptr().cast_mut().cast())
    }

    pub fn to_mut<T>(items: &mut [T]) -> Self {
        Self(items.as_mut_ptr().cast())
    }

    inline! {
        pub fn before(self, bytes: usize) -> Self { Self(self.0.wrapping_sub(bytes)) }
        pub fn at(self, bytes: usize) -> Self { Self(self.0.wrapping_add(bytes)) }
        pub fn cast<T>(self) -> *mut T { self.0.cast() }
        pub fn is_null(self) -> bool { self.0.is_null() }
    }
}
