//! GPU buffers, and a pool of those that are free.

use super::faults::Status;
use super::raw::RawBuffer;
use crate::kernel::Memory;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use wasm_bindgen::JsCast;

const POOL_BYTES: u64 = 448 << 20;
const POOL_SLOTS: usize = 512;
const SMALLEST: usize = 256;

/// A `GPUBuffer`, destroyed once neither a tensor, the pool nor unsubmitted work has it.
pub struct Slot {
    pub buffer: wgpu::Buffer,
    pub id: u32,
    pub capacity: usize,
    pub is_mappable: bool,
    /// Whether the device could make it.
    pub made: Status,
}

impl Slot {
    pub fn raw(&self) -> &RawBuffer {
        self.buffer.as_webgpu().expect("the only back end").unchecked_ref()
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.buffer.destroy();
    }
}

/// A slot in use. It goes back to the pool when dropped.
pub struct Lease {
    pub slot: Rc<Slot>,
    pub size: usize,
    /// Whether the work that fills it has failed.
    pub status: Status,
    pool: Rc<Pool>,
}

impl Memory for Lease {
    fn size(&self) -> usize {
        self.size
    }

    fn has_failed(&self) -> bool {
        self.status.error().is_some()
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.pool.live.set(self.pool.live.get() - if self.slot.is_mappable { 0 } else { self.size as u64 });
        self.pool.keep(self.slot.clone());
    }
}

#[derive(Default)]
pub struct Pool {
    /// Oldest first.
    free: RefCell<VecDeque<Rc<Slot>>>,
    pub live: Cell<u64>,
    pub pooled: Cell<u64>,
    is_closed: Cell<bool>,
}

/// Sizes go up in eighths of a power of two, so that buffers are reused and little is wasted.
pub fn capacity_for(bytes: usize, limit: usize) -> usize {
    let step = (1 << bytes.max(8).ilog2() >> 3).max(SMALLEST);
    bytes.max(1).next_multiple_of(step).min(limit)
}

impl Pool {
    /// The latest free slot of this kind.
    pub fn take(&self, capacity: usize, is_mappable: bool) -> Option<Rc<Slot>> {
        let mut free = self.free.borrow_mut();
        let fits = |slot: &Rc<Slot>| {
            slot.capacity == capacity && slot.is_mappable == is_mappable && slot.made.error().is_none()
        };
        let at = free.iter().rposition(fits)?;
        self.pooled.set(self.pooled.get() - capacity as u64);
        free.remove(at)
    }

    pub fn lease(self: &Rc<Self>, slot: Rc<Slot>, size: usize) -> Lease {
        self.live.set(self.live.get() + if slot.is_mappable { 0 } else { size as u64 });
        Lease { slot, size, status: Status::default(), pool: self.clone() }
    }

    fn keep(&self, slot: Rc<Slot>) {
        if self.is_closed.get() || slot.capacity as u64 > POOL_BYTES || slot.made.error().is_some() {
            return;
        }
        let mut free = self.free.borrow_mut();
        let mut pooled = self.pooled.get() + slot.capacity as u64;
        free.push_back(slot);
        while pooled > POOL_BYTES || free.len() > POOL_SLOTS {
            pooled -= free.pop_front().map_or(0, |oldest| oldest.capacity as u64);
        }
        self.pooled.set(pooled);
    }

    pub fn clear(&self) {
        self.free.take();
        self.pooled.set(0);
    }

    /// From now on, buffers are destroyed as they come back.
    pub fn close(&self) {
        self.is_closed.set(true);
        self.clear();
    }
}
