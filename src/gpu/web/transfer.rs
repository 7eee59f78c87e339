//! Moves bytes between GPU buffers and the outside: uploads, reads, and copies to and from a user's buffers.

use super::WebDevice;
use super::faults::{Event, Status, lost};
use super::pool::Lease;
use super::raw::{RawBuffer, field, text};
use super::task::wait;
use crate::error::{Code, Error, Result};
use crate::kernel::{Buffer, Source};
use crate::{ensure, error};
use js_sys::{Promise, Uint8Array};
use std::rc::Rc;
use wasm_bindgen::prelude::*;

/// Keeps the device alive through a read or a sync, even if its engine is disposed meanwhile.
struct Waiting(Rc<WebDevice>);

impl Drop for Waiting {
    fn drop(&mut self) {
        self.0.waiting.set(self.0.waiting.get() - 1);
        self.0.destroy_if_done();
    }
}

impl WebDevice {
    pub(super) fn write(&self, source: Source) -> Lease {
        let (size, lease) = (source.size(), self.lease(source.size(), false));
        // A write runs before the next submit, so work that has yet to read this slot's old contents must go first.
        if Rc::strong_count(&lease.slot) > 1 {
            self.flush();
        }
        let (whole, mut tail) = (size & !3, [0; 4]);
        let caught = self.scoped(&mut || {
            match source {
                // Deno 2.8 panics on a write from an empty array.
                _ if size == 0 => {}
                Source::Bytes(bytes) => {
                    self.queue.write_buffer(&lease.slot.buffer, 0, &bytes[..whole]);
                    tail[..size - whole].copy_from_slice(&bytes[whole..]);
                }
                Source::Array(array) => {
                    self.write_array(&lease, array, whole);
                    (whole..size).for_each(|at| tail[at - whole] = array.get_index(at as u32));
                }
            }
            if whole < size {
                self.queue.write_buffer(&lease.slot.buffer, whole as u64, &tail);
            }
        });
        let (causes, status) = (vec![lease.slot.made.clone()], lease.status.clone());
        self.batch.borrow_mut().before.push(Event::Scope {
            caught,
            code: Code::OutOfMemory,
            op: self.op.get(),
            causes,
            status,
        });
        lease
    }

    /// WebGPU refuses an array whose buffer is resizable, so such a one goes through wasm memory.
    fn write_array(&self, lease: &Lease, array: &Uint8Array, bytes: usize) {
        if self.raw.queue().write(lease.slot.raw(), 0, array, 0, bytes as u32).is_err() {
            match Source::Array(array).to_block() {
                Ok(block) => self.queue.write_buffer(&lease.slot.buffer, 0, &block.items()[..bytes]),
                Err(error) => self.report(error.within(self.op.get()), &lease.status),
            }
        }
    }

    /// A mappable copy of `buffer`, made by the next submit.
    pub(super) fn stage(&self, buffer: &Buffer) -> Lease {
        let staging = self.lease(buffer.size(), true);
        let mut batch = self.batch.borrow_mut();
        batch.copy(buffer.memory(), &staging);
        batch.held.push(buffer.clone());
        staging
    }

    /// Resolves to whether `staging` was mapped.
    pub(super) fn map(&self, staging: &Lease) -> Promise {
        let mapped = wait(staging.slot.raw().map(1, 0, staging.size.max(1).next_multiple_of(4) as u32));
        super::task::promise(Box::pin(async move { Ok(mapped.await.is_ok().into()) }))
    }

    /// Shows `visit` the bytes of `staging`, once its events are settled, and unmaps it.
    pub(super) fn take_mapped(&self, staging: &Lease, was_mapped: bool, visit: impl FnOnce(&Uint8Array)) -> Result<()> {
        let raw = staging.slot.raw();
        let range = raw.mapped_range(0, staging.size.next_multiple_of(4) as u32).ok().filter(|_| was_mapped);
        let outcome = match (self.lost.error().or(staging.status.error()).or(staging.slot.made.error()), range) {
            (Some(error), _) => Err(error.clone()),
            (None, None) => Err(lost("a buffer could not be mapped")),
            (None, Some(range)) => {
                visit(&Uint8Array::new_with_byte_offset_and_length(&range, 0, staging.size as u32));
                Ok(())
            }
        };
        raw.unmap();
        outcome
    }

    fn wait_here(self: &Rc<Self>) -> Waiting {
        self.waiting.set(self.waiting.get() + 1);
        Waiting(self.clone())
    }

    /// Submits a copy of `buffer` now, and gives its bytes to `take` when they come.
    pub fn read<T, F: FnOnce(&Uint8Array) -> Result<T>>(
        self: &Rc<Self>,
        buffer: &Buffer,
        take: F,
    ) -> impl Future<Output = Result<T>> + use<T, F> {
        self.flush_if_risky();
        let known = self.lost.error().or(buffer.memory::<Lease>().status.error()).cloned();
        let started = known.map_or_else(|| Ok(self.stage(buffer)), Err).map(|staging| {
            self.flush();
            (self.map(&staging), self.settled(), staging)
        });
        let device = self.wait_here();
        async move {
            let (mapped, settled, staging) = started?;
            let was_mapped = wait(mapped).await.is_ok_and(|answer| answer.is_truthy());
            let _ = wait(settled).await;
            let mut taken = None;
            device.0.take_mapped(&staging, was_mapped, |bytes| taken = Some(take(bytes)))?;
            taken.expect("the bytes were visited")
        }
    }

    /// Ends when all work so far has, with the first fault since the last sync.
    pub fn sync(self: &Rc<Self>) -> impl Future<Output = Result<()>> + use<> {
        // A lost device may say that its work is done before it says that it is lost, but it maps nothing.
        let probe = self.lease(4, true);
        self.batch.borrow_mut().after.push(Event::Sync(probe.status.clone()));
        self.flush();
        let (done, mapped, settled, device) =
            (wait(self.raw.queue().work_done()), self.map(&probe), self.settled(), self.wait_here());
        async move {
            let _ = done.await;
            let was_mapped = wait(mapped).await.is_ok_and(|answer| answer.is_truthy());
            let _ = wait(settled).await;
            device.0.take_mapped(&probe, was_mapped, |_| ())
        }
    }

    /// Submits a copy of `buffer`, padded to a whole word, into a user's buffer.
    pub fn copy_out(&self, buffer: &Buffer, target: &JsValue, at: f64) -> Result<()> {
        let lease = buffer.memory::<Lease>();
        if let Some(error) = self.lost.error().or(lease.status.error()) {
            return Err(error.clone());
        }
        let size = check_foreign(target, wgpu::BufferUsages::COPY_DST, "COPY_DST", at, lease.size)?;
        self.copy_foreign(lease, [lease.slot.raw(), target.unchecked_ref()], at, size, Status::default())
    }

    /// Submits a copy of the first `bytes` of a user's buffer, padded to a whole word, into a new one.
    pub fn copy_in(&self, source: &JsValue, bytes: usize) -> Result<Buffer> {
        let size = check_foreign(source, wgpu::BufferUsages::COPY_SRC, "COPY_SRC", 0.0, bytes)?;
        let lease = self.lease(bytes, false);
        self.copy_foreign(&lease, [source.unchecked_ref(), lease.slot.raw()], 0.0, size, lease.status.clone())?;
        Ok(Buffer::new(lease))
    }

    /// In a submit of its own, so that a buffer that is destroyed or of another device spoils nothing else.
    fn copy_foreign(&self, own: &Lease, [from, to]: [&RawBuffer; 2], at: f64, size: f64, status: Status) -> Result<()> {
        self.flush();
        let mut outcome = Ok(());
        let caught = self.scoped(&mut || {
            let encoder = self.raw.create_command_encoder();
            outcome = encoder
                .copy(from, 0.0, to, at, size)
                .map(|()| self.raw.queue().submit(&js_sys::Array::of1(&encoder.finish())));
        });
        let causes = vec![own.slot.made.clone()];
        self.batch.borrow_mut().before.push(Event::Scope {
            caught,
            code: Code::BadArgument,
            op: self.op.get(),
            causes,
            status,
        });
        outcome.map_err(|thrown| -> Error {
            error!(BadArgument, "buffer is not a GPUBuffer: {}", text(&thrown, "message"))
        })
    }
}

/// Gives `bytes` padded to a whole word, if a user's buffer has that many from `at` on and can be copied with.
fn check_foreign(buffer: &JsValue, usage: wgpu::BufferUsages, name: &str, at: f64, bytes: usize) -> Result<f64> {
    let (Some(size), Some(flags)) = (field(buffer, "size").as_f64(), field(buffer, "usage").as_f64()) else {
        return Err(error!(BadArgument, "buffer must be a GPUBuffer"));
    };
    ensure!(flags as u32 & usage.buffer_usages_webgpu.bits() != 0, BadArgument, "buffer lacks the {name} usage");
    ensure!(!matches!(&*text(buffer, "mapState"), "mapped" | "pending"), BadArgument, "buffer is mapped");
    let padded = bytes.next_multiple_of(4);
    ensure!(
        at + padded as f64 <= size,
        BadArgument,
        "buffer has {} bytes, and {padded} are needed from byte {}",
        size as u64,
        at as u64
    );
    Ok(padded as f64)
}
