//! Moves bytes between the host and GPU buffers.

use super::faults::Event;
use super::ledger::{AUDIT_BYTES, Staged, UPLOADS, stamp, upload_at};
use super::pool::{Kind, Lease};
use super::{Driver, Fixture, platform};
use crate::error::{Code, Error};
use crate::kernel::{Buffer, Pending, Source, Take};
use std::future::{poll_fn, ready};
use std::rc::Rc;
use std::task::Poll;

/// A read or a sync under way. It keeps what it needs of the driver, even if the engine is closed meanwhile.
struct Waiting(Rc<Driver>);

impl Drop for Waiting {
    fn drop(&mut self) {
        self.0.waiting.set(self.0.waiting.get() - 1);
        self.0.free_if_done();
    }
}

impl Driver {
    /// `source` is at most `max_bytes`. It is padded with zeros to a whole word.
    pub fn upload(&self, source: Source) -> Buffer {
        if self.batch.borrow().uploads == UPLOADS {
            self.flush();
        }
        // A write takes effect before the next submit, so it needs a slot that no work in that submit has yet to read.
        let lease = self.lease(source.size(), Kind::Storage, true);
        let (ledger, scopes) = (self.fixture(Fixture::Ledger), platform::Scopes::open(&self.device));
        match source {
            Source::Bytes(bytes) => {
                let (words, rest) = bytes.split_at(bytes.len() & !3);
                let mut tail = [0; 4];
                tail[..rest.len()].copy_from_slice(rest);
                // Deno 2.8 panics on a write of nothing.
                for (at, part) in [(0, words), (words.len(), &tail[..rest.len().next_multiple_of(4)])] {
                    if !part.is_empty() {
                        self.queue.write_buffer(&lease.slot.buffer, at as u64, part);
                    }
                }
            }
            #[cfg(feature = "js")]
            Source::Array(array) => {
                if let Err(error) = platform::write(&self.device, &lease.slot.buffer, array) {
                    self.faults.report(error.within(self.op.get()), &lease.status);
                }
            }
        }
        let mut batch = self.batch.borrow_mut();
        let at = upload_at(batch.serial, batch.uploads);
        self.queue.write_buffer(&ledger.buffer, at, bytemuck::bytes_of(&stamp(batch.serial)));
        batch.uploads += 1;
        let causes = vec![lease.slot.made.clone(), ledger.made.clone()];
        batch.before.push(self.caught(scopes, Code::OutOfMemory, causes, &lease.status));
        let causes = [batch.uploaded.clone()].into();
        batch.after.push(Event::Flow { causes, effects: vec![lease.status.clone()] });
        Buffer::new(lease)
    }

    /// As `upload`, but the latest are kept. They belong to no tensor, so they do not count as live bytes.
    pub fn constant(&self, words: [u32; 2]) -> Buffer {
        let known = self.constants.borrow_mut().get(&words).filter(|known| !known.has_failed()).cloned();
        known.unwrap_or_else(|| {
            let buffer = self.upload(Source::Bytes(bytemuck::bytes_of(&words)));
            buffer.memory::<Lease>().stop_counting();
            self.constants.borrow_mut().put(words, buffer.clone());
            buffer
        })
    }

    /// Why `buffer` is known to be of no use, if it is.
    pub(super) fn known_failure(&self, buffer: &Lease) -> Option<Error> {
        if self.is_lost() { Some(self.loss()) } else { buffer.status.error().and_then(|_| buffer.status.report()) }
    }

    /// Submits a copy of `buffer` now, and shows `take` its bytes when they come.
    pub fn read(self: &Rc<Self>, buffer: &Buffer, take: Take) -> Pending {
        let source = buffer.memory::<Lease>();
        if let Some(error) = self.known_failure(source) {
            return Box::pin(ready(Err(error)));
        }
        // What follows in a mapped buffer must start at a multiple of 8.
        let padded = source.size.next_multiple_of(8);
        let staging = self.lease((padded + AUDIT_BYTES).min(self.max_buffer), Kind::Mappable, false);
        self.batch.borrow_mut().copy(source, &staging, source.size);
        self.fetch(staging, source.size, take)
    }

    /// Ends when all work so far has, with the first fault since the last sync.
    pub fn sync(self: &Rc<Self>) -> Pending {
        let staging = self.lease(AUDIT_BYTES, Kind::Mappable, false);
        self.batch.borrow_mut().after.push(Event::Sync(staging.status.clone()));
        self.fetch(staging, 0, Box::new(|_| Ok(())))
    }

    /// Submits the batch, which puts `bytes` in `staging`, and waits until that is mapped and the events are settled.
    fn fetch(self: &Rc<Self>, staging: Lease, bytes: usize, take: Take) -> Pending {
        let staged = self.submit(Some((staging, bytes.next_multiple_of(8))), Code::BackendUnavailable);
        self.waiting.set(self.waiting.get() + 1);
        let (waiting, events) = (Waiting(self.clone()), self.faults.queued());
        let mut wanted = staged.zip(Some(take));
        Box::pin(poll_fn(move |context| {
            let Waiting(driver) = &waiting;
            driver.faults.wake_at_next_answer(context.waker());
            if !platform::drive(&driver.device, context.waker()) {
                driver.faults.maps_nothing.set(true);
                return Poll::Ready(Err(driver.loss()));
            }
            driver.settle();
            let is_ready =
                |(staged, _): &mut (Rc<Staged>, Take)| driver.faults.settled() >= events && staged.is_answered();
            let Some((staged, take)) = wanted.take_if(is_ready) else { return Poll::Pending };
            let failure = driver.known_failure(&staged.lease).or_else(|| staged.lease.status.report());
            Poll::Ready(match (failure, staged.view(0, bytes.max(1).next_multiple_of(4))) {
                (Some(error), _) => Err(error),
                (None, None) => Err(driver.loss()),
                (None, Some(view)) => platform::show(&view, bytes, take),
            })
        }))
    }
}
