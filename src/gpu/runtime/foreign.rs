//! Copies to and from a caller's own buffers.

use super::Driver;
use super::pool::{Kind, Lease, Slot};
use super::status::Status;
use crate::error::{Code, Result};
use crate::kernel::Buffer;
use std::rc::Rc;

/// How many parts of callers' buffers are remembered, so that the bind groups that use them serve again.
const REMEMBERED: usize = 32;

impl Driver {
    /// `bytes` of a caller's buffer, from `offset` on, for a copy or a shader to use.
    pub fn borrow(&self, buffer: &wgpu::Buffer, offset: u64, bytes: usize) -> Buffer {
        let mut known = self.borrowed.borrow_mut();
        let is_same = |slot: &Rc<Slot>| {
            (slot.offset, slot.capacity) == (offset, bytes) && super::platform::is_same(&slot.buffer, buffer)
        };
        let slot = known.iter().position(is_same).map(|at| known.remove(at)).unwrap_or_else(|| {
            let (buffer, id, made) = (buffer.clone(), self.next_id(), Status::default());
            Rc::new(Slot { buffer, kind: Kind::Borrowed, id, offset, capacity: bytes, made, is_reserved: false.into() })
        });
        known.truncate(REMEMBERED - 1);
        known.insert(0, slot.clone());
        Buffer::new(Lease::of(slot))
    }

    /// Submits what `work` records from `source`, by itself. So a caller's buffer that is destroyed, or of another
    /// device, spoils nothing else. It fails at once if `source` is known to have failed.
    pub fn apart(&self, source: &Buffer, work: &dyn Fn()) -> Result<()> {
        self.known_failure(source.memory()).map_or(Ok(()), Err)?;
        self.flush();
        work();
        self.submit(None, Code::BadArgument);
        Ok(())
    }

    /// Records a plain copy, padded to a whole word. Only for the work of `apart`.
    pub fn copy(&self, from: &Buffer, to: &Buffer, bytes: usize) {
        self.batch.borrow_mut().copy(from.memory(), to.memory(), bytes);
    }
}
