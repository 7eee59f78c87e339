//! Whether something has failed. A GPU tells of a failure late, so this starts as "not as far as is known".

use super::ledger::Record;
use crate::error::Error;
use rustc_hash::FxHashSet;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};

/// A list of failures that wait to be reported is cut to this many, so that a loop which fails each time stays quick.
pub const MOST_UNREPORTED: usize = 8;

/// One thing that went wrong. All that it spoils share it.
pub struct Failure {
    pub error: Error,
    /// Whether it made a training step leave the weights as they were. Then it is reported only once.
    pub is_skip: bool,
    is_reported: Cell<bool>,
}

impl Failure {
    pub fn new(error: Error, is_skip: bool) -> Rc<Self> {
        Rc::new(Self { error, is_skip, is_reported: false.into() })
    }

    /// Gives the error, for a caller who will see it.
    pub fn report(&self) -> Error {
        self.is_reported.set(true);
        self.error.clone()
    }

    pub fn is_spent(&self) -> bool {
        self.is_skip && self.is_reported.get()
    }
}

/// A reason why a status may yet fail. It lasts until the event that holds its other end is settled.
pub enum Doubt {
    /// A check, whose outcome is in this record of the ledger.
    Check(Weak<Cell<Record>>),
    /// Work that read buffers with these statuses, of which some are in doubt.
    Flow(Weak<[Status]>),
}

/// The first failure of something. Clones share it.
#[derive(Clone, Default)]
pub struct Status(Rc<State>);

#[derive(Default)]
struct State {
    failure: OnceCell<Rc<Failure>>,
    /// The latest skipped training steps that it depends on. They spoil nothing, but each fails a read until reported.
    skips: RefCell<Vec<Rc<Failure>>>,
    doubts: RefCell<Vec<Doubt>>,
}

impl Status {
    pub fn failure(&self) -> Option<&Rc<Failure>> {
        self.0.failure.get()
    }

    pub fn error(&self) -> Option<&Error> {
        self.failure().map(|failure| &failure.error)
    }

    pub fn fail(&self, error: &Error) {
        self.fail_with(&Failure::new(error.clone(), false));
    }

    pub fn fail_with(&self, failure: &Rc<Failure>) {
        let _ = self.0.failure.set(failure.clone());
    }

    pub fn note_skip(&self, skip: &Rc<Failure>) {
        let mut skips = self.0.skips.borrow_mut();
        if !skips.iter().any(|known| Rc::ptr_eq(known, skip)) {
            if skips.len() == MOST_UNREPORTED {
                skips.remove(0);
            }
            skips.push(skip.clone());
        }
    }

    fn unreported_skips(&self) -> Vec<Rc<Failure>> {
        let mut skips = self.0.skips.borrow_mut();
        skips.retain(|skip| !skip.is_spent());
        skips.clone()
    }

    /// The error that a read is to fail with, if any. It stands for every skip too, so those count as reported.
    pub fn report(&self) -> Option<Error> {
        let errors: Vec<_> = self.failure().into_iter().chain(&self.unreported_skips()).map(|it| it.report()).collect();
        errors.into_iter().next()
    }

    pub fn doubt(&self, doubt: Doubt) {
        self.0.doubts.borrow_mut().push(doubt);
    }

    pub fn is_in_doubt(&self) -> bool {
        self.0.doubts.borrow().iter().any(|doubt| match doubt {
            Doubt::Check(record) => record.strong_count() > 0,
            Doubt::Flow(causes) => causes.strong_count() > 0,
        })
    }
}

/// Gives each of `effects` the skips of `causes`.
pub fn pass_on_skips(causes: &[Status], effects: &[Status]) {
    for cause in causes.iter().filter(|cause| !cause.0.skips.borrow().is_empty()) {
        for skip in &cause.unreported_skips() {
            effects.iter().for_each(|effect| effect.note_skip(skip));
        }
    }
}

/// Gives the skips and the first failure in `causes` to each of `effects`, and says whether there was a failure.
pub fn pass_on(causes: &[Status], effects: &[Status]) -> bool {
    pass_on_skips(causes, effects);
    let failure = causes.iter().find_map(Status::failure);
    failure.inspect(|failure| effects.iter().for_each(|status| status.fail_with(failure))).is_some()
}

/// The records of the checks that may yet fail one of `statuses`, or `None` if one is already sure to fail.
pub fn open_checks(statuses: &[Status]) -> Option<Vec<Rc<Cell<Record>>>> {
    let (mut checks, mut seen, mut stack) = (Vec::new(), FxHashSet::default(), statuses.to_vec());
    while let Some(status) = stack.pop() {
        if status.failure().is_some() {
            return None;
        }
        if status.is_in_doubt() && seen.insert(Rc::as_ptr(&status.0).addr()) {
            for doubt in status.0.doubts.borrow().iter() {
                match doubt {
                    Doubt::Check(record) => checks.extend(record.upgrade()),
                    Doubt::Flow(causes) => stack.extend_from_slice(causes.upgrade().as_deref().unwrap_or_default()),
                }
            }
        }
    }
    Some(checks)
}
