//! Elements divided into groups, with whatever back ends have worked out about the division so far.

use super::{Backend, Buffer, Gather, Lazy, Positions};
use crate::block::Block;
use crate::error::Result;
use crate::plan::{self, Integers};
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::atomic::{AtomicUsize, Ordering};

pub enum Origin {
    /// Each element's group.
    Keys(Positions),
    /// Checked u32 offsets. The elements are in group order already.
    Offsets(Buffer),
}

pub struct Groups {
    /// A sorted copy has a weak link to it, and is let go once the groups have gone.
    id: Rc<usize>,
    origin: Origin,
    count: usize,
    elements: usize,
    /// Whether there is one group, whose members may be added up in any fixed order.
    pub(crate) is_whole_axis: bool,
    pub(crate) keys: Lazy<Positions>,
    /// Where each group starts in `order`, and then where the last ends.
    pub(crate) offsets: Lazy<Buffer>,
    /// The elements' numbers, stably sorted by group.
    pub(crate) order: Lazy<Positions>,
    /// An order in which to visit the groups that suits the back end.
    pub(crate) schedule: Lazy<Buffer>,
    /// The u32 numbers of the groups that the CPU sums in blocks, and the elements with which it starts a new block.
    pub(crate) long: Lazy<Buffer>,
    pub(crate) block_starts: Lazy<Buffer>,
    /// The size of the largest group or a bound on it, once the host knows one.
    pub(crate) longest: Cell<Option<usize>>,
    /// Whether a reduction has run on them, so that a sort is likely to be used again.
    pub(crate) used: Cell<bool>,
}

impl Groups {
    fn new(origin: Origin, count: usize, elements: usize) -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        let id = Rc::new(NEXT.fetch_add(1, Ordering::Relaxed));
        let (keys, offsets, order, schedule, long, block_starts, longest, used) = Default::default();
        Self {
            id,
            origin,
            count,
            elements,
            is_whole_axis: false,
            keys,
            offsets,
            order,
            schedule,
            long,
            block_starts,
            longest,
            used,
        }
    }

    pub fn by_keys(keys: Positions) -> Self {
        let (count, elements) = (keys.limit(), keys.count());
        Self::new(Origin::Keys(keys), count, elements)
    }

    /// # Safety
    /// There is at least one offset. They are u32, run from 0 to `elements`, and never fall.
    pub unsafe fn by_offsets(offsets: Buffer, elements: usize) -> Self {
        let count = offsets.size() / 4 - 1;
        Self::new(Origin::Offsets(offsets), count, elements)
    }

    /// Checks offsets that are in wasm memory.
    pub fn of_host_offsets(backend: &dyn Backend, offsets: Integers, elements: usize) -> Result<Self> {
        assert!(offsets.count() > 0);
        let checked: Rc<Block> = Rc::new(plan::check_offsets(offsets, elements)?);
        // SAFETY: they have just been checked.
        let groups = unsafe { Self::by_offsets(backend.adopt(&checked)?, elements) };
        groups.longest.set(Some(plan::longest_group(checked.items())));
        Ok(groups)
    }

    /// One group of all the elements.
    pub fn whole_axis(backend: &dyn Backend, elements: usize) -> Result<Self> {
        // SAFETY: the offsets are 0 and `elements`.
        let groups = unsafe { Self::by_offsets(backend.constant([0, elements as u32])?, elements) };
        groups.longest.set(Some(elements));
        Ok(Self { is_whole_axis: true, ..groups })
    }

    /// No two sets of groups have the same.
    pub fn id(&self) -> usize {
        *self.id
    }

    /// The keys of groups that were made by keys.
    pub fn positions(&self) -> &Positions {
        let Origin::Keys(keys) = &self.origin else { unreachable!() };
        keys
    }

    /// The keys, if some element may be in no group.
    pub fn skipping_keys(&self) -> Option<&Positions> {
        if let Origin::Keys(keys) = &self.origin { keys.skips().then_some(keys) } else { None }
    }

    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Skipped ones included.
    pub fn elements(&self) -> usize {
        self.elements
    }
}

impl AsRef<Buffer> for Groups {
    fn as_ref(&self) -> &Buffer {
        match &self.origin {
            Origin::Keys(keys) => keys.buffer(),
            Origin::Offsets(offsets) => offsets,
        }
    }
}

/// The id of some groups, and rows in their order.
type SortedCopy = (Weak<usize>, Buffer);

/// Values with one row for each element, and copies of them in group order.
pub struct Column {
    buffer: Buffer,
    /// The latest two: enough for a graph and its reverse.
    sorted: RefCell<[Option<SortedCopy>; 2]>,
}

impl Column {
    pub fn new(buffer: Buffer) -> Self {
        Self { buffer, sorted: RefCell::default() }
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// The rows in `order`, which is that of `groups`.
    pub fn in_order(&self, backend: &dyn Backend, groups: &Groups, order: &Positions) -> Result<Buffer> {
        let mut sorted = self.sorted.borrow_mut();
        sorted.iter_mut().for_each(|copy| drop(copy.take_if(|(id, rows)| id.strong_count() == 0 || rows.has_failed())));
        if let Some((_, rows)) = sorted.iter().flatten().find(|(id, _)| id.as_ptr() == Rc::as_ptr(&groups.id)) {
            return Ok(rows.clone());
        }
        let row_bytes = self.buffer.size() / groups.elements.max(1);
        let rows = backend.gather(&Gather::rows(&self.buffer, order, row_bytes))?;
        if let earlier @ Some(_) = sorted[0].replace((Rc::downgrade(&groups.id), rows.clone())) {
            sorted[1] = earlier;
        }
        Ok(rows)
    }
}

/// The row that each element reads: for a graph, each edge's source node. Only an element that is in no group is skipped.
pub struct Sources {
    rows: Positions,
    column: Column,
}

impl Sources {
    pub fn new(rows: Positions) -> Self {
        Self { column: Column::new(rows.buffer().clone()), rows }
    }

    pub fn rows(&self) -> &Positions {
        &self.rows
    }

    pub fn in_order(&self, backend: &dyn Backend, groups: &Groups, order: &Positions) -> Result<Positions> {
        let rows = self.column.in_order(backend, groups, order)?;
        // SAFETY: these are the same values in another order.
        Ok(unsafe { Positions::new(rows, self.rows.limit(), self.rows.skips()) })
    }
}
