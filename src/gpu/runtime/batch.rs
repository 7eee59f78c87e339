//! Work that is recorded, and then submitted at once.
//!
//! Nothing is encoded until the submit, so error scopes open and close within one call. They never catch the errors of
//! a renderer that shares the device, and its scopes never catch strew's.

use super::cost::{BYTE_COST, FULL_SUBMIT};
use super::faults::{Describe, Event};
use super::ledger::{AUDIT_BYTES, Audit, Page, RECORDS, Record, SEAL, Staged, is_audit_due, page_at};
use super::pipelines::Pipeline;
use super::platform::Scopes;
use super::pool::{Kind, Lease, Slot};
use super::shader::{Generated, Launch, OWN_WORDS, PARAMETER_WORDS};
use super::status::{Doubt, Status, pass_on};
use super::{Driver, Fixture};
use crate::error::Code;
use crate::kernel::Buffer;
use std::cell::Cell;
use std::rc::Rc;

/// The most dispatches in a submit. The last one *seals* it: it proves that the others ran, as `ledger` explains.
const DISPATCHES: usize = 256;
/// After the parameters comes one word, which a submit's stamp passes through.
const STAMP_AT: u64 = (4 * PARAMETER_WORDS * DISPATCHES) as u64;
pub const PARAMETER_BYTES: usize = STAMP_AT as usize + 16;
/// The most workgroups along one side of a grid.
const GRID_SIDE: usize = 65_535;

struct Dispatch {
    pipeline: Rc<Pipeline>,
    slots: Vec<Rc<Slot>>,
    workgroups: usize,
    parameters: [u32; PARAMETER_WORDS],
}

#[derive(Default)]
pub struct Batch {
    /// The number of its submit, and that of the first submit whose proof has not been fetched.
    pub serial: u64,
    unaudited: u64,
    dispatches: Vec<Dispatch>,
    /// Dispatches that come after all others. Each seals the submit, as `SEAL` does.
    reports: Vec<Dispatch>,
    pub uploads: usize,
    /// A copy of so many bytes from one slot to another, after the dispatches.
    copy: Option<([Rc<Slot>; 2], usize)>,
    records: usize,
    pub cost: u64,
    /// Events of the making and filling of buffers, which come before the submit, and then those of its work.
    pub before: Vec<Event>,
    pub after: Vec<Event>,
    /// Whether its uploads, and its commands, were refused or dropped.
    pub uploaded: Status,
    ran: Status,
    /// Whether it has work of an op before the present one.
    pub spans_ops: bool,
    /// Whether it uses a large new buffer, which the device may have failed to make.
    pub is_risky: bool,
}

impl Batch {
    pub fn has_work(&self) -> bool {
        !self.dispatches.is_empty() || !self.reports.is_empty() || self.copy.is_some()
    }

    fn lacks_room_for(&self, dispatches: usize) -> bool {
        self.dispatches.len() + self.reports.len() + dispatches >= DISPATCHES || self.cost >= FULL_SUBMIT
    }

    /// Copies `bytes`, padded to a whole word. The batch must be submitted next.
    pub fn copy(&mut self, from: &Lease, to: &Lease, bytes: usize) {
        self.copy = Some(([from.slot.clone(), to.slot.clone()], bytes.next_multiple_of(4)));
        let causes = [to.slot.made.clone(), from.status.clone(), self.ran.clone()].into();
        self.after.push(Event::Flow { causes, effects: vec![to.status.clone()] });
    }
}

impl Driver {
    /// Records a dispatch. What it writes has failed if anything that it reads has, even with no workgroups.
    pub fn launch(&self, launch: &Launch) {
        if self.batch.borrow().lacks_room_for(1) {
            self.flush();
        }
        let (bound, mut batch, mut is_of_use) = (launch.bound(), self.batch.borrow_mut(), false);
        for (written, buffer) in bound.iter().filter(|(binding, _)| binding.is_written) {
            let (mut causes, effect) =
                (Vec::with_capacity(2 * bound.len() + 1), buffer.memory::<Lease>().status.clone());
            for (binding, buffer) in &bound {
                let lease = buffer.memory::<Lease>();
                causes.push(lease.slot.made.clone());
                causes.extend(written.depends_on(binding).then(|| lease.status.clone()));
            }
            // Work that is known to be in vain is left out. A buffer that was never made would spoil the whole submit.
            if pass_on(&causes, std::slice::from_ref(&effect)) {
                continue;
            }
            causes.push(batch.ran.clone());
            let causes = Rc::<[Status]>::from(causes);
            if causes.iter().any(Status::is_in_doubt) {
                effect.doubt(Doubt::Flow(Rc::downgrade(&causes)));
            }
            batch.after.push(Event::Flow { causes, effects: vec![effect] });
            is_of_use = true;
        }
        if is_of_use && launch.workgroups > 0 {
            batch.cost += BYTE_COST * bound.iter().map(|(_, buffer)| buffer.size() as u64).sum::<u64>();
            let slots = bound.iter().map(|(_, buffer)| buffer.memory::<Lease>().slot.clone()).collect();
            batch.dispatches.push(self.dispatch(launch, slots));
        }
    }

    fn dispatch(&self, launch: &Launch, slots: Vec<Rc<Slot>>) -> Dispatch {
        let (mut parameters, [vectors, words]) = ([0; PARAMETER_WORDS], launch.parameters);
        parameters[..vectors.len()].copy_from_slice(vectors);
        parameters[vectors.len()..][..words.len()].copy_from_slice(words);
        if let Some(Generated { words, .. }) = launch.generated {
            parameters[OWN_WORDS..][..words.len()].copy_from_slice(words);
        }
        let pipeline = self.pipelines.borrow_mut().for_launch(launch);
        Dispatch { pipeline, slots, workgroups: launch.workgroups, parameters }
    }

    /// The number of the next submit.
    pub(super) fn serial(&self) -> u64 {
        self.batch.borrow().serial
    }

    /// A new record, in a submit that has room for so many more dispatches.
    pub(super) fn take_record(&self, dispatches: usize) -> Record {
        if self.batch.borrow().records == RECORDS || self.batch.borrow().lacks_room_for(dispatches) {
            self.flush();
        }
        let mut batch = self.batch.borrow_mut();
        batch.records += 1;
        Record { serial: batch.serial, number: batch.records - 1 }
    }

    /// Has `result` fail if an index turns out to have a bad entry.
    ///
    /// `find` and `report` fill in a record. Each launches one dispatch and allocates nothing. They are given the ledger
    /// and the record's first word, and `report` also the page's. It runs at the end of the submit, and must seal it.
    pub fn watch(
        &self,
        result: &Buffer,
        describe: Describe,
        find: &dyn Fn(&Buffer, usize),
        report: &dyn Fn(&Buffer, usize, usize),
    ) {
        let record = self.take_record(2);
        let ledger = Buffer::new(Lease::of(self.fixture(Fixture::Ledger)));
        find(&ledger, record.word());
        // The report belongs to this submit, whatever that has come to cost.
        let cost = std::mem::take(&mut self.batch.borrow_mut().cost);
        let before = self.batch.borrow().dispatches.len();
        report(&ledger, record.word(), page_at(record.serial) as usize / 4);
        let (mut batch, status) = (self.batch.borrow_mut(), result.memory::<Lease>().status.clone());
        batch.cost = cost;
        if batch.dispatches.len() > before
            && let Some(report) = batch.dispatches.pop()
        {
            report.slots.iter().for_each(|slot| slot.is_reserved.set(true));
            batch.reports.push(report);
        }
        let place = Rc::new(Cell::new(record));
        status.doubt(Doubt::Check(Rc::downgrade(&place)));
        batch.after.push(Event::Check { record, _place: place, describe, op: self.op.get(), status });
    }

    /// Submits what has been recorded.
    pub fn flush(&self) {
        if !self.batch.borrow().after.is_empty() {
            self.submit(None, Code::BackendUnavailable);
        }
    }

    /// Submits the batch, and queues its events. If the device refuses it, the error has the code `blame`.
    ///
    /// `read` is a mappable buffer and the bytes of it that the batch fills. It is mapped, and given back.
    pub(super) fn submit(&self, read: Option<(Lease, usize)>, blame: Code) -> Option<Rc<Staged>> {
        let (parameters, ledger) = (self.fixture(Fixture::Parameters), self.fixture(Fixture::Ledger));
        let serial = self.batch.borrow().serial;
        // The audit goes after the bytes that are read, unless no buffer can be that large.
        let is_audited = read.is_some() || is_audit_due(serial);
        let has_room = read.as_ref().is_some_and(|(lease, bytes)| lease.size >= bytes + AUDIT_BYTES);
        let apart = (is_audited && !has_room).then(|| (self.lease(AUDIT_BYTES, Kind::Mappable, false), 0));
        let serials = self.batch.borrow().unaudited..serial + 1;
        let unaudited = if is_audited { serials.end } else { serials.start };
        let mut batch = self.batch.replace(Batch { serial: serial + 1, unaudited, ..Batch::default() });

        let scopes = Scopes::open(&self.device);
        self.seal(&mut batch, &ledger);
        let head = Page::head(serial, !batch.dispatches.is_empty());
        self.queue.write_buffer(&ledger.buffer, page_at(serial), bytemuck::cast_slice(&head));
        let (has_commands, mut audit_end) = (batch.has_work() || is_audited, 0);
        if has_commands {
            let mut encoder = self.encode(&batch, &parameters);
            // The stamp goes by way of the buffer that every dispatch reads, so no GPU can copy it before they end.
            encoder.copy_buffer_to_buffer(&ledger.buffer, page_at(serial) + 4, &parameters.buffer, STAMP_AT, 4);
            encoder.copy_buffer_to_buffer(&parameters.buffer, STAMP_AT, &ledger.buffer, page_at(serial) + 8, 4);
            if let Some((staging, start)) = apart.as_ref().or(read.as_ref()) {
                audit_end = Audit::copy(&mut encoder, &ledger.buffer, &serials, (staging, *start));
            }
            self.queue.submit([encoder.finish()]);
        } else if cfg!(not(target_arch = "wasm32")) {
            // wgpu keeps its own copy of each upload until a submit.
            self.queue.submit([]);
        }
        let map = |lease, end| Staged::map(lease, end, self.faults.waker());
        let read = read.map(|(lease, bytes)| (map(lease, if has_room { audit_end } else { bytes }), bytes));
        if let Some((staged, start)) = apart.map(|(lease, start)| (map(lease, audit_end), start)).or(read.clone()) {
            self.faults.audits.borrow_mut().push_back(Audit { staged, start, serials, is_second_try: false });
        }

        let Batch { dispatches, copy, before: mut events, after, uploads, uploaded, ran, .. } = batch;
        let mut causes = vec![parameters.made.clone(), ledger.made.clone()];
        for slots in dispatches.iter().map(|dispatch| &dispatch.slots[..]).chain(copy.as_ref().map(|copy| &copy.0[..]))
        {
            slots.iter().for_each(|slot| causes.push(slot.made.clone()));
        }
        events.push(self.caught(scopes, blame, causes, &ran));
        events.push(Event::Proof { serial, op: self.op.get(), uploads, uploaded, ran: has_commands.then_some(ran) });
        self.faults.queue(events);
        self.faults.queue(after);
        self.settle();
        read.map(|(staged, _)| staged)
    }

    /// Ends the dispatches, if there are any, with one that proves that they ran.
    fn seal(&self, batch: &mut Batch, ledger: &Rc<Slot>) {
        if !batch.dispatches.is_empty() {
            let (page, bound) = ([page_at(batch.serial) as u32 / 4], Buffer::new(Lease::of(ledger.clone())));
            let (parameters, buffers) = ([&[][..], &page], &[Some(&bound)]);
            let launch = Launch {
                shader: &SEAL,
                numbers: &[],
                expressions: &[],
                parameters,
                buffers,
                generated: None,
                workgroups: 1,
            };
            let seal = self.dispatch(&launch, vec![ledger.clone()]);
            // The first frames often end in reports. It is compiled even so, since a later frame would wait for that.
            seal.pipeline.compiled(&self.device);
            batch.dispatches.extend(batch.reports.is_empty().then_some(seal));
        }
        for report in std::mem::take(&mut batch.reports) {
            report.slots.iter().for_each(|slot| slot.is_reserved.set(false));
            batch.dispatches.push(report);
        }
    }

    fn encode(&self, batch: &Batch, parameters: &Slot) -> wgpu::CommandEncoder {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        if !batch.dispatches.is_empty() {
            let words: Vec<_> = batch.dispatches.iter().map(|dispatch| dispatch.parameters).collect();
            self.queue.write_buffer(&parameters.buffer, 0, bytemuck::cast_slice(words.as_flattened()));
            let (mut pass, mut pipelines) =
                (encoder.begin_compute_pass(&Default::default()), self.pipelines.borrow_mut());
            for (place, Dispatch { pipeline, slots, workgroups, .. }) in batch.dispatches.iter().enumerate() {
                pipelines.bind(&self.device, &mut pass, pipeline, (parameters, place), slots);
                let rows = workgroups.div_ceil(GRID_SIDE);
                pass.dispatch_workgroups(workgroups.div_ceil(rows) as u32, rows as u32, 1);
            }
        }
        if let Some(([from, to], bytes)) = &batch.copy {
            encoder.copy_buffer_to_buffer(&from.buffer, from.offset, &to.buffer, to.offset, *bytes as u64);
        }
        encoder
    }
}
