//! Work that is recorded and then submitted at once.
//!
//! Nothing is encoded until the submit, so that error scopes open and close within one call and never catch the
//! errors of a renderer that shares the device.

use super::WebDevice;
use super::faults::{Caught, Event, Status, flow};
use super::pool::{Lease, Slot};
use super::task::{promise, wait};
use crate::error::Code;
use crate::gpu::launch::{Launch, PARAMETER_WORDS, Shader};
use std::rc::Rc;
use wasm_bindgen::JsValue;

/// The most dispatches in a submit.
pub const DISPATCHES: usize = 256;
const GRID_SIDE: usize = 65_535;

struct Dispatch {
    shader: Shader,
    slots: Vec<(Rc<Slot>, bool)>,
    workgroups: usize,
}

#[derive(Default)]
pub struct Batch {
    dispatches: Vec<Dispatch>,
    parameters: Vec<u32>,
    /// Copies of so many bytes into mappable slots. They follow the dispatches.
    copies: Vec<(Rc<Slot>, Rc<Slot>, usize)>,
    /// The making and filling of buffers, which comes before the submit.
    pub before: Vec<Event>,
    pub after: Vec<Event>,
    /// Whether the submit was refused.
    status: Status,
    /// Buffers that a copy is yet to read, so the pool must not have them.
    pub held: Vec<crate::kernel::Buffer>,
    /// Whether it has work of an op before the present one.
    pub spans_ops: bool,
    /// Whether it uses a large new buffer, which the device may have failed to make.
    pub is_risky: bool,
}

impl Batch {
    pub fn has_work(&self) -> bool {
        !self.dispatches.is_empty() || !self.copies.is_empty()
    }

    /// Copies `from` into the mappable `to` after the dispatches.
    pub fn copy(&mut self, from: &Lease, to: &Lease) {
        self.copies.push((from.slot.clone(), to.slot.clone(), from.size.next_multiple_of(4)));
        self.after.push(Event::Flow {
            from: vec![to.slot.made.clone(), from.status.clone(), self.status.clone()],
            to: vec![to.status.clone()],
        });
    }
}

impl WebDevice {
    /// Catches what goes wrong in `work`. Lack of memory is the first scope.
    pub(super) fn scoped(&self, work: &mut dyn FnMut()) -> Caught {
        self.filters.iter().for_each(|filter| self.raw.push_error_scope(filter));
        work();
        Caught(self.filters.iter().map(|_| self.raw.pop_error_scope()).collect())
    }

    pub(super) fn record(&self, launch: &Launch) {
        let (mut from, mut to, mut slots) = (Vec::new(), Vec::new(), Vec::new());
        for binding in &launch.bindings {
            let Some(lease) = binding.buffer.as_ref().map(|buffer| buffer.memory::<Lease>()) else {
                slots.push((self.spare(binding.is_written), binding.is_written));
                continue;
            };
            from.push(lease.slot.made.clone());
            if binding.is_written { &mut to } else { &mut from }.push(lease.status.clone());
            slots.push((lease.slot.clone(), binding.is_written));
        }
        // A buffer that was never made would spoil the whole submit.
        if flow(&from, &to) {
            return;
        }
        let mut batch = self.batch.borrow_mut();
        from.push(batch.status.clone());
        batch.after.push(Event::Flow { from, to });
        if launch.workgroups > 0 {
            batch.parameters.extend(launch.parameters);
            batch.dispatches.push(Dispatch { shader: launch.shader.clone(), slots, workgroups: launch.workgroups });
        }
        let is_full = batch.dispatches.len() == DISPATCHES;
        drop(batch);
        if is_full {
            self.flush();
        }
    }

    /// Submits what has been recorded, and queues its events to be settled.
    pub fn flush(&self) {
        let has_work = self.batch.borrow().has_work();
        let parameters = has_work.then(|| self.parameters());
        let mut batch = self.batch.take();
        let mut events = std::mem::take(&mut batch.before);
        if let Some(parameters) = parameters {
            let caught = self.scoped(&mut || self.submit(&batch, &parameters));
            let copied = batch.copies.iter().flat_map(|(from, to, _)| [from, to]);
            let used = batch.dispatches.iter().flat_map(|dispatch| &dispatch.slots).map(|(slot, _)| slot).chain(copied);
            let causes = used.chain([&parameters]).map(|slot| slot.made.clone()).collect();
            events.push(Event::Scope {
                caught,
                code: Code::BackendUnavailable,
                op: self.op.get(),
                causes,
                status: batch.status,
            });
        }
        for mut event in batch.after {
            if let Event::Check { record, mapped, .. } = &mut event {
                *mapped = Some(self.map(record));
            }
            events.push(event);
        }
        if let (Some(device), false) = (self.me.upgrade(), events.is_empty()) {
            let earlier = self.settled();
            let _ = self.settling.replace(promise(Box::pin(async move {
                let _ = wait(earlier).await;
                device.settle(events).await;
                Ok(JsValue::UNDEFINED)
            })));
        }
    }

    fn submit(&self, batch: &Batch, parameters: &Slot) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        if !batch.dispatches.is_empty() {
            self.queue.write_buffer(&parameters.buffer, 0, bytemuck::cast_slice(&batch.parameters));
            let (mut pass, mut pipelines) =
                (encoder.begin_compute_pass(&Default::default()), self.pipelines.borrow_mut());
            for (number, Dispatch { shader, slots, workgroups }) in batch.dispatches.iter().enumerate() {
                let offset = (4 * PARAMETER_WORDS * number) as u32;
                let (pipeline, group) = pipelines.get(&self.device, shader, parameters, offset, slots);
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, group, &[]);
                let rows = workgroups.div_ceil(GRID_SIDE);
                pass.dispatch_workgroups(workgroups.div_ceil(rows) as u32, rows as u32, 1);
            }
        }
        for (from, to, bytes) in &batch.copies {
            encoder.copy_buffer_to_buffer(&from.buffer, 0, &to.buffer, 0, *bytes as u64);
        }
        self.queue.submit([encoder.finish()]);
    }
}
