//! The `Device` that is a browser's WebGPU, through wgpu.

mod adapter;
mod batch;
mod faults;
mod pipelines;
mod pool;
mod raw;
pub mod task;
mod transfer;

use super::launch::PARAMETER_WORDS;
use super::{Describe, Device, Launch};
use crate::block::MAX_BYTES;
use crate::error::{Code, Error, Result};
use crate::kernel::{Buffer, Source, Usage};
use batch::{Batch, DISPATCHES};
use faults::{Event, Status};
use js_sys::Promise;
use pipelines::Pipelines;
use pool::{Lease, Pool, Slot, capacity_for};
use raw::{RawDevice, field, text};
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use wasm_bindgen::prelude::*;
use wgpu::BufferUsages;

/// A new buffer of this size may well be refused, so its op is submitted apart from others, which it would spoil.
const RISKY_BYTES: usize = 1 << 20;

pub struct WebDevice {
    me: Weak<Self>,
    raw: RawDevice,
    device: wgpu::Device,
    queue: wgpu::Queue,
    max_bytes: usize,
    /// Error scopes, in the order that they are pushed.
    filters: [JsValue; 3],
    pool: Rc<Pool>,
    pipelines: RefCell<Pipelines>,
    /// The parameters of a submit, then what is bound in place of an absent input and of an absent output.
    fixtures: RefCell<[Option<Rc<Slot>>; 3]>,
    slots_made: Cell<u32>,
    batch: RefCell<Batch>,
    op: Cell<&'static str>,
    /// Resolves when the events of every submit so far are settled.
    settling: RefCell<Promise>,
    unreported: RefCell<Option<Error>>,
    lost: Status,
    /// Reads and syncs under way.
    waiting: Cell<usize>,
    is_closed: Cell<bool>,
}

impl WebDevice {
    pub async fn open(takes_software: bool) -> Result<Rc<Self>> {
        let (raw, device, queue) = adapter::request(takes_software).await?;
        let limit = |name: &&str| field(&field(&raw, "limits"), name).as_f64().unwrap_or(0.0) as usize;
        let max_bytes = adapter::SIZE_LIMITS.iter().map(limit).fold(MAX_BYTES, usize::min) & !15;
        let lost = Status::default();
        let (status, loss) = (lost.clone(), task::wait(raw.lost()));
        let _ = task::promise(Box::pin(async move {
            status.fail(&faults::lost(&text(&loss.await.unwrap_or_default(), "message")));
            Ok(JsValue::UNDEFINED)
        }));
        Ok(Rc::new_cyclic(|me| Self {
            me: me.clone(),
            raw,
            device,
            queue,
            max_bytes,
            filters: ["internal".into(), "validation".into(), "out-of-memory".into()],
            pool: Rc::default(),
            pipelines: RefCell::new(Pipelines::new()),
            fixtures: RefCell::default(),
            slots_made: Cell::new(0),
            batch: RefCell::default(),
            op: Cell::new(""),
            settling: RefCell::new(Promise::resolve(&JsValue::UNDEFINED).unchecked_into()),
            unreported: RefCell::default(),
            lost,
            waiting: Cell::new(0),
            is_closed: Cell::new(false),
        }))
    }

    /// The `GPUDevice`.
    pub fn raw(&self) -> JsValue {
        self.raw.clone().into()
    }

    /// Destroys the free buffers now, and others as they are dropped.
    pub fn free_buffers(&self) {
        self.flush();
        self.fixtures.take();
        self.pool.close();
    }

    /// Also destroys the device, once no read is waiting for it.
    pub fn close(&self) {
        self.free_buffers();
        self.is_closed.set(true);
        self.destroy_if_done();
    }

    fn destroy_if_done(&self) {
        if self.is_closed.get() && self.waiting.get() == 0 {
            self.device.destroy();
        }
    }

    fn settled(&self) -> Promise {
        self.settling.borrow().clone()
    }

    fn flush_if_risky(&self) {
        if self.batch.borrow().is_risky {
            self.flush();
        }
    }

    fn create(&self, capacity: usize, usage: BufferUsages) -> Rc<Slot> {
        let descriptor = wgpu::BufferDescriptor {
            label: None,
            size: capacity as u64,
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        };
        let (mut buffer, made) = (None, Status::default());
        let caught = self.scoped(&mut || buffer = Some(self.device.create_buffer(&descriptor)));
        let event = Event::Scope {
            caught,
            code: Code::OutOfMemory,
            op: self.op.get(),
            causes: Vec::new(),
            status: made.clone(),
        };
        self.batch.borrow_mut().before.push(event);
        let id = self.slots_made.replace(self.slots_made.get().wrapping_add(1));
        Rc::new(Slot {
            buffer: buffer.expect("the work ran"),
            id,
            capacity,
            is_mappable: usage == BufferUsages::MAP_READ,
            made,
        })
    }

    fn lease(&self, bytes: usize, is_mappable: bool) -> Lease {
        let capacity = capacity_for(bytes, self.max_bytes);
        let slot = self.pool.take(capacity, is_mappable).unwrap_or_else(|| {
            if capacity >= RISKY_BYTES {
                if self.batch.borrow().spans_ops {
                    self.flush();
                }
                self.batch.borrow_mut().is_risky = true;
            }
            self.create(
                capacity,
                if is_mappable { BufferUsages::MAP_READ } else { BufferUsages::STORAGE | BufferUsages::COPY_SRC },
            )
        });
        self.pool.lease(slot, bytes)
    }

    fn fixture(&self, number: usize, bytes: usize, usage: BufferUsages) -> Rc<Slot> {
        let known = self.fixtures.borrow()[number].clone().filter(|slot| slot.made.error().is_none());
        known.unwrap_or_else(|| self.fixtures.borrow_mut()[number].insert(self.create(bytes, usage)).clone())
    }

    fn parameters(&self) -> Rc<Slot> {
        self.fixture(0, 4 * PARAMETER_WORDS * DISPATCHES, BufferUsages::UNIFORM)
    }

    /// No kernel has more than one absent output.
    fn spare(&self, is_written: bool) -> Rc<Slot> {
        self.fixture(1 + usize::from(is_written), 16, BufferUsages::STORAGE)
    }
}

impl Device for WebDevice {
    fn max_bytes(&self) -> usize {
        self.max_bytes
    }

    fn usage(&self) -> Usage {
        Usage { live: self.pool.live.get(), pooled: self.pool.pooled.get() }
    }

    fn begin(&self, op: &'static str) {
        self.flush_if_risky();
        self.op.set(op);
        let mut batch = self.batch.borrow_mut();
        batch.spans_ops = batch.has_work();
    }

    fn allocate(&self, bytes: usize) -> Buffer {
        Buffer::new(self.lease(bytes, false))
    }

    fn upload(&self, source: Source) -> Buffer {
        Buffer::new(self.write(source))
    }

    fn launch(&self, launch: &Launch) {
        self.record(launch);
    }

    fn watch(&self, record: &Buffer, result: &Buffer, describe: Describe) {
        let (record, status) = (self.stage(record), result.memory::<Lease>().status.clone());
        self.batch.borrow_mut().after.push(Event::Check { record, mapped: None, describe, op: self.op.get(), status });
    }
}
