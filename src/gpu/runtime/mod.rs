//! The driver: it runs dispatches on a wgpu device, in a browser and natively alike.
//!
//! | File | Job |
//! |---|---|
//! | `pool` | Buffers, and their reuse |
//! | `pipelines` | Compiled shaders and bind groups |
//! | `batch` | Records dispatches, and submits many at once |
//! | `cost` | Keeps each submit short |
//! | `ledger` | The proof that each submit ran |
//! | `faults` | Carries failures that show late to the buffers that they spoil |
//! | `vetting` | Keeps them from the weights of a training step |
//! | `transfer` | Uploads and reads |
//! | `foreign` | The caller's own buffers |
//! | `platform` | The few things that the npm package does differently |

mod batch;
mod cost;
mod faults;
mod foreign;
mod ledger;
mod pipelines;
mod platform;
mod pool;
mod shader;
mod status;
mod transfer;
mod vetting;

pub use cost::MOST_COST;
pub use faults::Describe;
#[cfg(all(test, not(target_arch = "wasm32")))]
pub use pipelines::SOURCES;
pub use shader::{Binding, FIRST_GENERATED_BINDING, GENERATED_WORDS, Generated, Grid, Launch, Shader, Step};
pub use vetting::{ARRAYS, Inspection, LOOKUPS};

use crate::block::MAX_BYTES;
use crate::error::Code;
use crate::kernel::{Buffer, Usage};
use batch::Batch;
use faults::{Event, Faults};
use pipelines::Pipelines;
use pipelines::Recent;
use pool::{Kind, Lease, Pool, Slot, capacity_for};
use status::Status;
use std::cell::{Cell, RefCell};
use std::num::NonZero;
use std::rc::Rc;
use wgpu::BufferUsages;

/// A new buffer of this size may well be refused. That spoils its whole submit, so its op is submitted apart.
const RISKY_BYTES: usize = 1 << 20;
const CONSTANTS: NonZero<usize> = NonZero::new(64).unwrap();

/// The buffers that a driver keeps for itself.
#[derive(Clone, Copy)]
enum Fixture {
    Parameters,
    Ledger,
}

pub struct Driver {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// The largest buffer that a shader can be given, and the largest that can be made.
    max_bytes: usize,
    max_buffer: usize,
    pool: Rc<Pool>,
    pipelines: RefCell<Pipelines>,
    fixtures: RefCell<[Option<Rc<Slot>>; 2]>,
    /// The parts of callers' buffers that shaders used last.
    borrowed: RefCell<Vec<Rc<Slot>>>,
    constants: RefCell<Recent<[u32; 2], Buffer>>,
    slots_made: Cell<u64>,
    batch: RefCell<Batch>,
    /// The name of the op that is under way, for messages.
    op: Cell<&'static str>,
    faults: Faults,
    /// Reads and syncs under way.
    waiting: Cell<usize>,
    is_closed: Cell<bool>,
}

impl Driver {
    /// The two sizes are the device's `maxStorageBufferBindingSize` and `maxBufferSize`.
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, max_binding: u64, max_buffer: u64) -> Self {
        let max_buffer = max_buffer.min(MAX_BYTES as u64) as usize & !15;
        Self {
            device,
            queue,
            max_bytes: max_binding.min(max_buffer as u64) as usize & !15,
            max_buffer,
            pool: Rc::default(),
            pipelines: RefCell::default(),
            fixtures: RefCell::default(),
            borrowed: RefCell::default(),
            constants: RefCell::new(Recent::with_hasher(CONSTANTS, Default::default())),
            slots_made: Cell::new(0),
            batch: RefCell::default(),
            op: Cell::new(""),
            faults: Faults::default(),
            waiting: Cell::new(0),
            is_closed: Cell::new(false),
        }
    }

    #[cfg(feature = "js")]
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    pub fn max_bytes(&self) -> usize {
        self.max_bytes
    }

    pub fn take_peak(&self) -> u64 {
        self.pool.peak.replace(self.pool.live.get())
    }

    pub fn usage(&self) -> Usage {
        Usage { live: self.pool.live.get(), pooled: self.pool.pooled.get() }
    }

    /// Work from here on belongs to the op of this name.
    pub fn begin(&self, op: &'static str) {
        self.settle_makings();
        if self.batch.borrow().is_risky {
            self.flush();
        }
        self.op.set(op);
        let mut batch = self.batch.borrow_mut();
        batch.spans_ops = batch.has_work();
    }

    /// `bytes` is at most `max_bytes`. The contents are whatever was there.
    pub fn allocate(&self, bytes: usize) -> Buffer {
        Buffer::new(self.lease(bytes, Kind::Storage, false))
    }

    /// Submits the work so far, and from now on destroys each buffer as it comes free. Reads under way still end.
    pub fn close(&self) {
        self.flush();
        self.is_closed.set(true);
        self.pool.close();
        self.constants.borrow_mut().clear();
        self.free_if_done();
    }

    fn free_if_done(&self) {
        if self.is_closed.get() && self.waiting.get() == 0 {
            self.fixtures.take();
            self.borrowed.take();
            self.faults.clear();
        }
    }

    fn next_id(&self) -> u64 {
        self.slots_made.replace(self.slots_made.get() + 1)
    }

    fn create(&self, capacity: usize, kind: Kind) -> Rc<Slot> {
        let usage = match kind {
            Kind::Mappable => BufferUsages::MAP_READ,
            Kind::Parameters => BufferUsages::UNIFORM | BufferUsages::COPY_SRC,
            Kind::Storage | Kind::Borrowed => BufferUsages::STORAGE | BufferUsages::COPY_SRC,
        };
        let (size, usage) = (capacity as u64, usage | BufferUsages::COPY_DST);
        let scopes = platform::Scopes::open(&self.device);
        let buffer =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        let made = Status::default();
        self.batch.borrow_mut().before.push(self.faults.await_making(scopes.close(), self.op.get(), &made));
        Rc::new(Slot { buffer, kind, id: self.next_id(), offset: 0, capacity, made, is_reserved: false.into() })
    }

    /// Closes `scopes`. If they turn out to have caught anything, `status` fails.
    fn caught(&self, scopes: platform::Scopes, code: Code, causes: Vec<Status>, status: &Status) -> Event {
        Event::Scope { caught: scopes.close(), code, op: self.op.get(), causes, status: status.clone() }
    }

    /// With `idle`, the slot is one that no unsubmitted work uses.
    fn lease(&self, bytes: usize, kind: Kind, idle: bool) -> Lease {
        let capacity = capacity_for(bytes, if kind == Kind::Mappable { self.max_buffer } else { self.max_bytes });
        let mut slot = self.pool.take(kind, capacity, idle);
        if slot.is_none() && capacity >= RISKY_BYTES {
            // Submitting keeps earlier ops safe from this buffer, and may leave a slot idle so that none need be made.
            if self.batch.borrow().spans_ops || idle && self.batch.borrow().has_work() {
                self.flush();
                slot = self.pool.take(kind, capacity, idle);
            }
            self.batch.borrow_mut().is_risky |= slot.is_none();
        }
        self.pool.lease(slot.unwrap_or_else(|| self.create(capacity, kind)), bytes)
    }

    /// It is made when first needed, and again if that failed.
    fn fixture(&self, fixture: Fixture) -> Rc<Slot> {
        let known = self.fixtures.borrow()[fixture as usize].clone().filter(|slot| slot.made.error().is_none());
        known.unwrap_or_else(|| {
            let slot = match fixture {
                Fixture::Parameters => self.create(batch::PARAMETER_BYTES, Kind::Parameters),
                Fixture::Ledger => {
                    // A program that never reads is audited now and then, and should make no buffer at that time.
                    drop(self.lease(ledger::AUDIT_BYTES, Kind::Mappable, false));
                    self.create(ledger::LEDGER_BYTES, Kind::Storage)
                }
            };
            self.fixtures.borrow_mut()[fixture as usize].insert(slot).clone()
        })
    }
}
