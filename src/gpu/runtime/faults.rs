//! Failures that show only after the GPU has run, and the buffers that they spoil.
//!
//! Failed work leaves a buffer with whatever it held before, so each buffer has a status. Every submit leaves a list of
//! events, in the order of its work. They are settled in that order as the device answers, which carries a failure from
//! each buffer to those made from it. A read waits until the events before it are settled.

use super::ledger::{AUDIT_BYTES, Audit, Page, Record, Staged, lost};
use super::platform::{self, Caught};
use super::pool::Kind;
use super::status::{Failure, MOST_UNREPORTED, Status, pass_on};
use super::vetting::Verdict;
use super::{Driver, Fixture};
use crate::error;
use crate::error::{Code, Error};
use crate::plan::Fault;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker, ready};

/// Words the error for a bad entry of an index.
pub type Describe = Box<dyn Fn(Fault) -> Error>;

/// The error with which a new buffer was refused, if any, once the device has answered.
type Refusal = Rc<OnceCell<Option<Error>>>;

/// A buffer that has been asked for. Events can wait long for an audit, so these are settled apart from them: a buffer
/// that was refused would spoil each submit that took it from the pool meanwhile.
struct Making {
    caught: Caught,
    op: &'static str,
    made: Status,
    refusal: Refusal,
}

pub enum Event {
    /// Waits until a buffer is known to be made or refused.
    Made(Refusal),
    /// If error scopes caught anything, `status` fails: with the first failure in `causes`, else with a new one.
    Scope { caught: Caught, code: Code, op: &'static str, causes: Vec<Status>, status: Status },
    /// Each status fails unless the submit's page proves it. There is no `ran` if the submit had no commands.
    Proof { serial: u64, op: &'static str, uploads: usize, uploaded: Status, ran: Option<Status> },
    /// `status` fails if this record, in the page of the latest proof, has a bad entry. Until then, `_place` tells a
    /// training step where the ledger has the record's latest copy.
    Check { record: Record, _place: Rc<Cell<Record>>, describe: Describe, op: &'static str, status: Status },
    /// `effects` fail if any of `causes` has.
    Flow { causes: Rc<[Status]>, effects: Vec<Status> },
    /// A training step, which the GPU may have skipped.
    Verdict(Box<Verdict>),
    /// A sync, which fails with the first fault since the one before.
    Sync(Status),
}

/// The reads and syncs that wait for the device. Any answer from it wakes them all.
#[derive(Default)]
struct Waiters(Mutex<Vec<Waker>>);

impl Wake for Waiters {
    fn wake(self: Arc<Self>) {
        let waiters = self.0.lock().map(|mut waiters| std::mem::take(&mut *waiters));
        waiters.ok().into_iter().flatten().for_each(Waker::wake);
    }
}

#[derive(Default)]
pub struct Faults {
    makings: RefCell<VecDeque<Making>>,
    events: RefCell<VecDeque<Event>>,
    /// How many events have been settled.
    settled: Cell<u64>,
    pub audits: RefCell<VecDeque<Audit>>,
    page: Cell<Page>,
    /// Failures since the last sync.
    pub unsynced: RefCell<Vec<Rc<Failure>>>,
    /// Whether an audit could not be mapped at the second try. Natively, that is the only sign of a lost device.
    pub maps_nothing: Cell<bool>,
    waiters: Arc<Waiters>,
}

impl Faults {
    pub fn queue(&self, events: Vec<Event>) {
        events.into_iter().for_each(|event| self.events.borrow_mut().push_back(event));
    }

    /// `made` is to fail if the scopes around the making of a buffer caught anything.
    pub fn await_making(&self, caught: Caught, op: &'static str, made: &Status) -> Event {
        let refusal = Refusal::default();
        self.makings.borrow_mut().push_back(Making { caught, op, made: made.clone(), refusal: refusal.clone() });
        Event::Made(refusal)
    }

    /// How many events there have been.
    pub fn queued(&self) -> u64 {
        self.settled.get() + self.events.borrow().len() as u64
    }

    pub fn settled(&self) -> u64 {
        self.settled.get()
    }

    /// What the device's answers are to wake.
    pub fn waker(&self) -> Waker {
        self.waiters.clone().into()
    }

    pub fn wake_at_next_answer(&self, waker: &Waker) {
        if let Ok(mut waiters) = self.waiters.0.lock()
            && !waiters.iter().any(|known| known.will_wake(waker))
        {
            waiters.push(waker.clone());
        }
    }

    pub fn clear(&self) {
        self.makings.take();
        self.events.take();
        self.audits.take();
    }

    /// Fails `status` unless it has failed already, and keeps the error for `sync`.
    pub fn report(&self, error: Error, status: &Status) {
        if status.error().is_none() {
            let failure = Failure::new(error, false);
            status.fail_with(&failure);
            self.keep_for_sync(failure);
        }
    }

    pub fn keep_for_sync(&self, failure: Rc<Failure>) {
        let mut unsynced = self.unsynced.borrow_mut();
        unsynced.retain(|known| !known.is_spent());
        if unsynced.len() == MOST_UNREPORTED {
            let oldest_skip = unsynced.iter().position(|known| known.is_skip);
            unsynced.remove(oldest_skip.unwrap_or(MOST_UNREPORTED - 1));
        }
        unsynced.push(failure);
    }
}

fn failed(code: Code, op: &str, message: &str) -> Error {
    Error::new(code, format_args!("{op}: WebGPU failed: {message}"))
}

impl Driver {
    pub(super) fn settle_makings(&self) {
        let mut makings = self.faults.makings.borrow_mut();
        while let Some(Making { caught, op, made, refusal }) = makings.front_mut()
            && let Poll::Ready(answer) = caught.as_mut().poll(&mut Context::from_waker(&self.faults.waker()))
        {
            if let Some(error) = refusal.get_or_init(|| Some(failed(Code::OutOfMemory, op, &answer?.0))) {
                made.fail(error);
                self.pool.clear();
            }
            makings.pop_front();
        }
    }

    /// Settles events, in order, as far as the device has answered.
    pub(super) fn settle(&self) {
        self.settle_makings();
        let Faults { events, settled, .. } = &self.faults;
        let waker = self.faults.waker();
        loop {
            let Some(mut event) = events.borrow_mut().pop_front() else { return };
            if self.apply(&mut event, &mut Context::from_waker(&waker)).is_pending() {
                return events.borrow_mut().push_front(event);
            }
            settled.set(settled.get() + 1);
        }
    }

    fn apply(&self, event: &mut Event, context: &mut Context) -> Poll<()> {
        let faults = &self.faults;
        match event {
            Event::Made(refusal) => match refusal.get() {
                None => return Poll::Pending,
                Some(error) => error.iter().for_each(|error| faults.report(error.clone(), &Status::default())),
            },
            Event::Flow { causes, effects } => _ = pass_on(causes, effects),
            Event::Verdict(verdict) => verdict.settle(faults, faults.page.get().fault(verdict.record).is_some()),
            Event::Sync(status) => {
                let unsynced = faults.unsynced.take();
                unsynced
                    .iter()
                    .filter(|failure| !failure.is_spent())
                    .for_each(|failure| status.fail(&failure.report()));
            }
            Event::Scope { caught, code, op, causes, status } => {
                if let Some((message, is_memory)) = ready!(caught.as_mut().poll(context)) {
                    let code = if is_memory { Code::OutOfMemory } else { *code };
                    if code == Code::OutOfMemory {
                        self.pool.clear();
                    }
                    pass_on(causes, std::slice::from_ref(status));
                    faults.report(failed(code, op, &message), status);
                }
            }
            Event::Proof { serial, op, uploads, uploaded, ran } => {
                let page = ready!(self.audited_page(*serial));
                let failure = || match page {
                    None => self.loss(),
                    Some(_) => error!(BackendUnavailable, "{op}: the GPU dropped this work without running it"),
                };
                if !page.is_some_and(|page| page.proves_uploads(*serial, *uploads)) {
                    faults.report(failure(), uploaded);
                }
                if let Some(ran) = ran.as_ref().filter(|_| !page.is_some_and(|page| page.proves_commands(*serial))) {
                    faults.report(failure(), ran);
                }
                faults.maps_nothing.set(page.is_none());
                faults.page.set(page.unwrap_or_default());
            }
            Event::Check { record, describe, op, status, .. } => {
                if let Some(fault) = faults.page.get().fault(*record) {
                    faults.report(describe(fault).within(op), status);
                }
            }
        }
        Poll::Ready(())
    }

    /// The page of the oldest submit that is not settled, once an audit brings it. `None` if nothing can be mapped.
    fn audited_page(&self, serial: u64) -> Poll<Option<Page>> {
        let mut audits = self.faults.audits.borrow_mut();
        let Some(audit) = audits.front_mut().filter(|audit| audit.staged.is_answered()) else { return Poll::Pending };
        // An audit is lost with the submit that it rides in. Earlier work may be sound, so its pages are fetched again.
        if serial == audit.serials.start && !audit.is_second_try && !audit.was_made() {
            self.audit_again(audit);
            return Poll::Pending;
        }
        let page = audit.page(serial);
        if serial + 1 == audit.serials.end {
            audits.pop_front();
        }
        Poll::Ready(page)
    }

    fn audit_again(&self, audit: &mut Audit) {
        let (ledger, staging) = (self.fixture(Fixture::Ledger), self.lease(AUDIT_BYTES, Kind::Mappable, false));
        let scopes = platform::Scopes::open(&self.device);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let end = Audit::copy(&mut encoder, &ledger.buffer, &audit.serials, (&staging, 0));
        self.queue.submit([encoder.finish()]);
        (audit.staged, audit.start, audit.is_second_try) = (Staged::map(staging, end, self.faults.waker()), 0, true);
        // Whatever they caught shows in the pages.
        drop(scopes.close());
    }

    pub(super) fn is_lost(&self) -> bool {
        self.faults.maps_nothing.get() || platform::loss(&self.device).is_some()
    }

    /// The error for a device that maps nothing.
    pub(super) fn loss(&self) -> Error {
        lost(platform::loss(&self.device).as_deref().unwrap_or("a buffer could not be mapped"))
    }
}
