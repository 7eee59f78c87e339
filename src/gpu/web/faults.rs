//! Failures that show only after the GPU has run, and the buffers that they spoil.
//!
//! Failed work reads back as zeros, so each buffer has a status. Every submit leaves a list of events, in the order
//! of its work. They are settled in that order as the device answers, which carries a failure from each buffer to
//! those made from it. A read waits until the events before it are settled.

use super::WebDevice;
use super::pool::Lease;
use super::raw::text;
use super::task::wait;
use crate::error;
use crate::error::{Code, Error};
use crate::gpu::Describe;
use crate::plan::Fault;
use js_sys::Promise;
use std::cell::OnceCell;
use std::rc::Rc;

/// The first failure of something, once that is known.
#[derive(Clone, Default)]
pub struct Status(Rc<OnceCell<Error>>);

impl Status {
    pub fn error(&self) -> Option<&Error> {
        self.0.get()
    }

    pub fn fail(&self, error: &Error) {
        let _ = self.0.set(error.clone());
    }
}

/// What error scopes caught, once the device has answered.
pub struct Caught(pub Vec<Promise>);

impl Caught {
    /// The first message, and whether it is of a lack of memory.
    async fn message(self) -> Option<(String, bool)> {
        let answers: Vec<_> = self.0.into_iter().map(wait).collect();
        for (scope, answer) in answers.into_iter().enumerate() {
            if let Some(error) = answer.await.ok().filter(|error| error.is_object()) {
                return Some((text(&error, "message"), scope == 0));
            }
        }
        None
    }
}

pub enum Event {
    /// If the scopes caught anything, `status` fails: with the first failure in `causes`, else with a new one.
    Scope { caught: Caught, code: Code, op: &'static str, causes: Vec<Status>, status: Status },
    /// `to` fails if any of `from` has.
    Flow { from: Vec<Status>, to: Vec<Status> },
    /// A sync, which fails with the first fault since the one before.
    Sync(Status),
    /// The record of a check, being mapped.
    Check { record: Lease, mapped: Option<Promise>, describe: Describe, op: &'static str, status: Status },
}

pub fn flow(from: &[Status], to: &[Status]) -> bool {
    let error = from.iter().find_map(Status::error);
    error.inspect(|error| to.iter().for_each(|status| status.fail(error))).is_some()
}

impl WebDevice {
    pub(super) async fn settle(&self, events: Vec<Event>) {
        for event in events {
            match event {
                Event::Flow { from, to } => drop(flow(&from, &to)),
                Event::Sync(status) => self.unreported.take().iter().for_each(|error| status.fail(error)),
                Event::Scope { caught, code, op, causes, status } => {
                    let Some((message, is_memory)) = caught.message().await else { continue };
                    let code = if is_memory { Code::OutOfMemory } else { code };
                    if code == Code::OutOfMemory {
                        self.pool.clear();
                    }
                    if !flow(&causes, std::slice::from_ref(&status)) {
                        self.report(Error::new(code, format_args!("{op}: WebGPU failed: {message}")), &status);
                    }
                }
                Event::Check { record, mapped, describe, op, status } => {
                    let Some(mapped) = mapped else { continue };
                    let was_mapped = wait(mapped).await.is_ok_and(|answer| answer.is_truthy());
                    let mut words = [0u32; 4];
                    let copied = self
                        .take_mapped(&record, was_mapped, |bytes| bytes.copy_to(bytemuck::cast_slice_mut(&mut words)));
                    if let Err(error) = copied {
                        status.fail(&error);
                    } else if words[0] != u32::MAX && status.error().is_none() {
                        let fault = Fault { position: words[0] as usize, value: bytemuck::cast([words[2], words[3]]) };
                        self.report(describe(fault).within(op), &status);
                    }
                }
            }
        }
    }

    /// Fails `status`, and keeps the error for `sync` unless an earlier one is waiting.
    pub(super) fn report(&self, error: Error, status: &Status) {
        status.fail(&error);
        self.unreported.borrow_mut().get_or_insert(error);
    }
}

pub fn lost(message: &str) -> Error {
    error!(DeviceLost, "the GPU device was lost ({message}); create a new engine")
}
