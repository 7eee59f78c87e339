//! The CPU back end's buffers.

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

/// The contents of a buffer of u32, such as positions or offsets.
pub fn words<T: AsRef<Buffer>>(buffer: &T) -> &[u32] {
    block_of(buffer.as_ref()).items()
}
