//! Lets a training step go wrong and spoil nothing, though the host waits for no answer.
//!
//! A step keeps its new values or its old ones by a bool on the GPU, `ok`. That is false if a value is not finite, or
//! if a check that the values depend on has failed. The host knows which checks those are, and the GPU finds their
//! outcomes in the ledger. The step goes on with *stand-ins*: the same buffers, each with a clean status.
//!
//! Later the host learns what became of `ok`. If it was false, the stand-ins get a *skip*, which is reported once and
//! spoils nothing. If it was true though a value had failed, as when the GPU has dropped work, they fail too.

use super::faults::{Event, Faults};
use super::ledger::{Record, UNREAD_WORD};
use super::pool::Lease;
use super::status::{Failure, Status, open_checks, pass_on_skips};
use super::{Driver, Fixture};
use crate::error::Error;
use crate::kernel::{Buffer, Source, Vet, Vetted};
use std::rc::Rc;

/// The most arrays, and the most records, that one dispatch looks at.
pub const ARRAYS: usize = 6;
pub const LOOKUPS: usize = 48;

/// One dispatch. If an array has a float that is not finite, a word in `lookups` tells of a failed check, or `ok` is
/// false already, it clears `ok` and the word `record`. All those words are the ledger's.
pub struct Inspection<'a> {
    pub arrays: &'a [&'a Buffer],
    pub lookups: &'a [u32],
    /// A buffer to bind where there is no array.
    pub spare: &'a Buffer,
    pub ok: &'a Buffer,
    pub ledger: &'a Buffer,
    pub record: usize,
}

/// What is left to do once the host knows whether a step was taken.
pub struct Verdict {
    /// It has a bad entry if the step was not.
    pub record: Record,
    error: Option<Error>,
    values: Vec<Status>,
    ok: Status,
    stand_ins: Vec<Status>,
    witness: Status,
}

fn status_of(buffer: &Buffer) -> Status {
    buffer.memory::<Lease>().status.clone()
}

impl Driver {
    /// `launch` makes one dispatch, and allocates nothing.
    pub fn vet(&self, job: &Vet, launch: &dyn Fn(Inspection)) -> Vetted {
        let statuses: Vec<_> = job.values.iter().map(|(value, _)| status_of(value)).collect();
        let values: Vec<_> = job.values.iter().map(|(value, _)| Buffer::new(Lease::stand_in(value))).collect();
        let inspect = |arrays: &[&Buffer], lookups: &[u32], ok: &Buffer, record| {
            let ledger = &Buffer::new(Lease::of(self.fixture(Fixture::Ledger)));
            launch(Inspection { arrays, lookups, spare: &values[0], ok, ledger, record });
        };

        let checks = open_checks(&statuses);
        let (ok, mut lookups) = (self.upload(Source::Bytes(&[checks.is_some().into()])), Vec::new());
        for check in checks.into_iter().flatten().filter(|check| check.get().is_kept(self.serial())) {
            // A loop that never waits may use one index for longer than the ledger keeps a page.
            if check.get().is_aging(self.serial()) {
                let (unused, record) = (self.upload(Source::Bytes(&[1])), self.take_record(1));
                inspect(&[], &[check.replace(record).word() as u32], &unused, record.word());
            }
            lookups.push(check.get().word() as u32);
        }

        let floats: Vec<_> = values.iter().zip(job.values).filter(|(_, given)| given.1).map(|(x, _)| x).collect();
        let (mut floats, mut lookups) = (floats.chunks(ARRAYS), lookups.chunks(LOOKUPS));
        while floats.len().max(lookups.len()) > 1 {
            inspect(floats.next().unwrap_or_default(), lookups.next().unwrap_or_default(), &ok, UNREAD_WORD);
        }
        let record = self.take_record(1);
        inspect(floats.next().unwrap_or_default(), lookups.next().unwrap_or_default(), &ok, record.word());

        let witness = Buffer::new(Lease::stand_in(job.values[0].0));
        self.batch.borrow_mut().after.push(Event::Verdict(Box::new(Verdict {
            record,
            error: job.error.map(|error| error.clone().within(self.op.get())),
            values: statuses,
            ok: status_of(&ok),
            stand_ins: values.iter().chain([&ok]).map(status_of).collect(),
            witness: status_of(&witness),
        })));
        Vetted { ok, values, witness }
    }
}

impl Verdict {
    pub fn settle(&self, faults: &Faults, was_cleared: bool) {
        let witness = std::slice::from_ref(&self.witness);
        pass_on_skips(&self.values, &self.stand_ins);
        pass_on_skips(&self.values, witness);
        let failures: Vec<_> = self.values.iter().chain([&self.ok]).filter_map(Status::failure).cloned().collect();
        if !was_cleared || self.ok.failure().is_some() {
            if let Some(failure) = failures.first() {
                self.stand_ins.iter().chain(witness).for_each(|status| status.fail_with(failure));
            }
        } else if let Some(not_finite) = &self.error {
            // Each step has a skip of its own, even where one bad index stops them all.
            let skip = Failure::new(failures.first().map_or(not_finite, |failure| &failure.error).clone(), true);
            self.stand_ins.iter().for_each(|status| status.note_skip(&skip));
            self.witness.fail_with(&skip);
            faults.unsynced.borrow_mut().retain(|known| !failures.iter().any(|failure| Rc::ptr_eq(known, failure)));
            faults.keep_for_sync(skip);
        }
    }
}
