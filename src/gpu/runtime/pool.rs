//! GPU buffers, and a pool of those that are free.

use super::status::Status;
use crate::kernel::{Buffer, Memory};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

const POOL_BYTES: u64 = 448 << 20;
const POOL_SLOTS: usize = 4096;
const SMALLEST: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// For tensors and the ledger.
    Storage,
    /// For reading back.
    Mappable,
    Parameters,
    /// Part of a caller's buffer, which strew never destroys.
    Borrowed,
}

/// A buffer on the device. It is destroyed once no tensor, pool or unsubmitted work has it.
pub struct Slot {
    pub buffer: wgpu::Buffer,
    pub kind: Kind,
    /// No two slots of a driver have the same.
    pub id: u64,
    /// The bytes that a shader sees: `capacity` of them, from `offset` on.
    pub offset: u64,
    pub capacity: usize,
    /// Whether the device could make it.
    pub made: Status,
    /// Whether a dispatch at the end of the batch has yet to read it, so that nothing else may write it.
    pub is_reserved: Cell<bool>,
}

impl Slot {
    fn order(&self) -> (Kind, usize, u64) {
        (self.kind, self.capacity, self.id)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        if self.kind != Kind::Borrowed {
            self.buffer.destroy();
        }
    }
}

/// A slot in use. If it came from a pool, it goes back when this is dropped.
pub struct Lease {
    pub slot: Rc<Slot>,
    pub size: usize,
    /// Whether the work that fills it has failed.
    pub status: Status,
    pool: Option<Rc<Pool>>,
    /// What it adds to the pool's live bytes.
    counted: Cell<u64>,
    /// For a stand-in, the buffer that keeps the slot from its pool.
    _original: Option<Buffer>,
}

impl Lease {
    /// The whole of a slot that belongs to no pool.
    pub fn of(slot: Rc<Slot>) -> Self {
        let (status, counted) = Default::default();
        Self { size: slot.capacity, slot, status, pool: None, counted, _original: None }
    }

    /// The same bytes as `original`, with a status of their own.
    pub fn stand_in(original: &Buffer) -> Self {
        let Self { slot, size, .. } = original.memory();
        let mut lease = Self::of(slot.clone());
        (lease.size, lease._original) = (*size, Some(original.clone()));
        lease
    }

    pub fn stop_counting(&self) {
        if let Some(pool) = &self.pool {
            pool.live.set(pool.live.get() - self.counted.take());
        }
    }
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
        self.stop_counting();
        if let Some(pool) = &self.pool {
            pool.keep(self.slot.clone());
        }
    }
}

#[derive(Default)]
pub struct Pool {
    /// By `Slot::order`, each with the time at which it came back.
    free: RefCell<Vec<(Rc<Slot>, u64)>>,
    clock: Cell<u64>,
    pub live: Cell<u64>,
    /// The most that `live` has been since it was last taken.
    pub peak: Cell<u64>,
    pub pooled: Cell<u64>,
    is_closed: Cell<bool>,
}

/// Sizes go up in eighths of a power of two, so that buffers are reused and little is wasted.
pub fn capacity_for(bytes: usize, limit: usize) -> usize {
    let step = (1 << bytes.max(8).ilog2() >> 3).max(SMALLEST);
    bytes.max(1).next_multiple_of(step).min(limit)
}

impl Pool {
    /// The free slot of this kind that was made first. The order in which slots came back plays no part, so a program
    /// that repeats its steps gets the same slots each time, and its bind groups serve again.
    ///
    /// With `idle`, slots that unsubmitted work has yet to use are passed over.
    pub fn take(&self, kind: Kind, capacity: usize, idle: bool) -> Option<Rc<Slot>> {
        let mut free = self.free.borrow_mut();
        let first = free.partition_point(|(slot, _)| slot.order() < (kind, capacity, 0));
        let mut alike = free[first..].iter().take_while(|(slot, _)| (slot.kind, slot.capacity) == (kind, capacity));
        let is_busy = |slot: &Rc<Slot>| slot.is_reserved.get() || idle && Rc::strong_count(slot) > 1;
        let at = alike.position(|(slot, _)| slot.made.error().is_none() && !is_busy(slot))?;
        self.pooled.set(self.pooled.get() - capacity as u64);
        Some(free.remove(first + at).0)
    }

    pub fn lease(self: &Rc<Self>, slot: Rc<Slot>, size: usize) -> Lease {
        let counted = Cell::new(if slot.kind == Kind::Storage { size as u64 } else { 0 });
        let lease = Lease { slot, size, status: Status::default(), pool: Some(self.clone()), counted, _original: None };
        self.live.set(self.live.get() + lease.counted.get());
        self.peak.update(|peak| peak.max(self.live.get()));
        lease
    }

    /// Takes a slot back. Past the pool's limits, those that have been free longest are destroyed.
    pub fn keep(&self, slot: Rc<Slot>) {
        if self.is_closed.get() || slot.capacity as u64 > POOL_BYTES || slot.made.error().is_some() {
            return;
        }
        let mut free = self.free.borrow_mut();
        let mut pooled = self.pooled.get() + slot.capacity as u64;
        let at = free.partition_point(|(other, _)| other.order() < slot.order());
        free.insert(at, (slot, self.clock.replace(self.clock.get() + 1)));
        while pooled > POOL_BYTES || free.len() > POOL_SLOTS {
            let oldest = (0..free.len()).min_by_key(|&at| free[at].1).unwrap_or(0);
            pooled -= free.remove(oldest).0.capacity as u64;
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
