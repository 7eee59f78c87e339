//! The proof that each submit ran.
//!
//! A GPU can drop work and report it done: Metal does when it aborts a command buffer. Buffers are reused, so the
//! result would then be some earlier tensor's values. So each submit has a number and a page in the *ledger*, a buffer
//! on the GPU:
//!
//! | Words | Hold |
//! |---|---|
//! | 0 | The submit's stamp, written with its parameters |
//! | 1 | A copy of word 0, made by its last dispatch |
//! | 2 | A copy of word 1, made by its last commands |
//! | 3 | Nothing |
//! | 4 to 63 | A record for each index that it checks: the place of the first bad entry or all ones, then that entry |
//! | 64 and on | The stamp again for each upload, written straight after it |
//!
//! Each step has a word of its own because each can be dropped alone. wgpu gives a compute pass its own command buffer,
//! and an upload goes with the queue's next submit, which may be a renderer's.
//!
//! An *audit* copies the pages since the one before into a mappable buffer. It rides at the end of a read's own buffer.
//! The ledger is a ring of several runs of pages. The last of a run is audited even with no read, so no page is lost.

use super::platform;
use super::pool::Lease;
use super::shader::{Binding, Shader, Step};
use crate::error;
use crate::error::Error;
use crate::plan::Fault;
use std::ops::Range;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};
use std::task::Waker;

/// The words of a page that the submit itself writes.
const HEAD_WORDS: usize = 64;
/// The most uploads in a submit.
pub const UPLOADS: usize = 64;
const PAGE_WORDS: usize = HEAD_WORDS + UPLOADS;
const PAGE_BYTES: usize = 4 * PAGE_WORDS;
/// The pages in a run, and in the ring.
const RUN: u64 = 128;
const RING: u64 = 8 * RUN;
pub const AUDIT_BYTES: usize = RUN as usize * PAGE_BYTES;
pub const LEDGER_BYTES: usize = RING as usize * PAGE_BYTES;
/// A word for a shader to write when nobody needs to know.
pub const UNREAD_WORD: usize = 3;
/// The most index checks in a submit.
pub const RECORDS: usize = HEAD_WORDS / 4 - 1;

const SEAL_TEXT: &str = "@group(0)@binding(0)var<uniform>page:u32;\
    @group(0)@binding(1)var<storage,read_write>ledger:array<u32>;\
    @compute@workgroup_size(1)fn main(){ledger[page+1]=ledger[page];}";
/// Copies word 0 of a page to word 1. Its one parameter is the page's first word.
pub static SEAL: Shader = Shader {
    id: u32::MAX,
    text: SEAL_TEXT,
    steps: &[Step::Text { start: 0, length: SEAL_TEXT.len() as u16 }],
    bindings: &[Binding { number: 1, is_written: true, reads: !0 }],
};

/// Where the page of submit number `serial` starts, in bytes.
pub fn page_at(serial: u64) -> u64 {
    serial % RING * PAGE_BYTES as u64
}

pub fn is_audit_due(serial: u64) -> bool {
    serial % RUN == RUN - 1
}

/// One of the records in the page of a submit.
#[derive(Clone, Copy)]
pub struct Record {
    pub serial: u64,
    pub number: usize,
}

impl Record {
    /// Its first word, counted from the start of the ledger.
    pub fn word(self) -> usize {
        page_at(self.serial) as usize / 4 + 4 * (self.number + 1)
    }

    /// Whether it will still be there for a run of submits after number `now`.
    pub fn is_kept(self, now: u64) -> bool {
        now - self.serial < RING - RUN
    }

    /// Whether it should be copied to a new page, if it is to be used for much longer.
    pub fn is_aging(self, now: u64) -> bool {
        now - self.serial >= RUN
    }
}

/// Where the stamp of an upload goes, in bytes.
pub fn upload_at(serial: u64, upload: usize) -> u64 {
    page_at(serial) + 4 * (HEAD_WORDS + upload) as u64
}

/// Scrambled, so that whatever a reused buffer held before is most unlikely to pass for it.
pub fn stamp(serial: u64) -> u32 {
    (serial as u32 ^ 0x5bd1_e995).wrapping_mul(0x9e37_79b1)
}

#[derive(Clone, Copy)]
pub struct Page([u32; PAGE_WORDS]);

impl Default for Page {
    fn default() -> Self {
        Self([u32::MAX; PAGE_WORDS])
    }
}

impl Page {
    /// What a submit first writes in its page.
    pub fn head(serial: u64, has_dispatches: bool) -> [u32; HEAD_WORDS] {
        let (mut head, stamp) = ([u32::MAX; HEAD_WORDS], stamp(serial));
        (head[0], head[1], head[2]) = (stamp, if has_dispatches { !stamp } else { stamp }, !stamp);
        head
    }

    pub fn proves_uploads(&self, serial: u64, uploads: usize) -> bool {
        self.0[HEAD_WORDS..].iter().take(uploads).all(|&word| word == stamp(serial))
    }

    pub fn proves_commands(&self, serial: u64) -> bool {
        self.0[..3] == [stamp(serial); 3]
    }

    pub fn fault(&self, record: Record) -> Option<Fault> {
        let [position, low, high, _] = self.0.as_chunks().0[record.number + 1];
        (position != u32::MAX).then(|| Fault { position: position as usize, value: bytemuck::cast([low, high]) })
    }
}

/// A mappable buffer that has been asked to map.
pub struct Staged {
    pub lease: Lease,
    /// Whether it was mapped, once the device has answered.
    mapped: Arc<OnceLock<bool>>,
}

impl Staged {
    /// Maps the first `bytes`, and wakes `waker` with the answer.
    pub fn map(lease: Lease, bytes: usize, waker: Waker) -> Rc<Self> {
        let mapped = Arc::new(OnceLock::new());
        let answer = mapped.clone();
        lease.slot.buffer.map_async(wgpu::MapMode::Read, ..bytes as u64, move |outcome| {
            answer.get_or_init(|| outcome.is_ok());
            waker.wake();
        });
        Rc::new(Self { lease, mapped })
    }

    pub fn is_answered(&self) -> bool {
        self.mapped.get().is_some()
    }

    /// `None` if it could not be mapped, or its device has been lost since.
    pub fn view(&self, start: usize, bytes: usize) -> Option<wgpu::BufferView> {
        self.mapped.get().filter(|&&was_mapped| was_mapped && platform::is_still_mapped(&self.lease.slot.buffer))?;
        self.lease.slot.buffer.get_mapped_range(start as u64..(start + bytes) as u64).ok()
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        match self.mapped.get() {
            Some(true) => self.lease.slot.buffer.unmap(),
            // The pool must not hand it out again.
            _ => self.lease.slot.made.fail(&lost("")),
        }
    }
}

/// A copy of some pages, on its way to the host.
pub struct Audit {
    pub staged: Rc<Staged>,
    /// Where in the buffer the pages start.
    pub start: usize,
    pub serials: Range<u64>,
    pub is_second_try: bool,
}

impl Audit {
    /// Records the copy of the pages to `start` in `staging`, and gives where it ends.
    pub fn copy(
        encoder: &mut wgpu::CommandEncoder,
        ledger: &wgpu::Buffer,
        serials: &Range<u64>,
        (staging, start): (&Lease, usize),
    ) -> usize {
        let bytes = (serials.end - serials.start) as usize * PAGE_BYTES;
        encoder.copy_buffer_to_buffer(ledger, page_at(serials.start), &staging.slot.buffer, start as u64, bytes as u64);
        start + bytes
    }

    /// `None` if the buffer could not be mapped.
    pub fn page(&self, serial: u64) -> Option<Page> {
        let view = self.staged.view(self.start + (serial - self.serials.start) as usize * PAGE_BYTES, PAGE_BYTES)?;
        Some(Page(bytemuck::pod_read_unaligned(&view)))
    }

    /// Whether the copy itself was made. If not, it says nothing about any submit.
    pub fn was_made(&self) -> bool {
        self.page(self.serials.end - 1).is_some_and(|page| page.0[0] == stamp(self.serials.end - 1))
    }
}

pub fn lost(why: &str) -> Error {
    error!(DeviceLost, "the GPU device was lost ({why}); create a new engine")
}
