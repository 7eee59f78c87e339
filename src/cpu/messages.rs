//! Makes the rows that the streaming kernels fold, a batch at a time.
//!
//! Rows that need no work are folded where they lie. Others are gathered, widened and combined in scratch space that
//! stays in the first-level cache, so no array of all the messages ever exists.

use super::cast::Conversion;
use super::gather::gather_rows;
use super::lane::Lane;
use super::strided::copy_strided;
use super::view::{Input, Rows};
use crate::dtype::DType;
use crate::kernel::{Buffer, Walk};
use crate::pointwise::Kernel;
use crate::slots::{Slots, assume_filled};

/// The most rows in a batch.
pub const BATCH: usize = 512;
const BATCH_BYTES: usize = 8 << 10;

/// How many rows of `row_bytes` make a batch.
pub fn batch_rows(row_bytes: usize) -> usize {
    (BATCH_BYTES / row_bytes).clamp(1, BATCH)
}

/// Which rows of an array a batch reads.
#[derive(Clone, Copy)]
pub enum Picks<'a> {
    Run { first: usize, count: usize },
    At(&'a [u32]),
}

impl<'a> Picks<'a> {
    /// Entries `first..first + count` of `map`, or without one those very rows.
    pub fn of(map: Option<&'a [u32]>, first: usize, count: usize) -> Self {
        map.map_or(Self::Run { first, count }, |map| Self::At(&map[first..first + count]))
    }

    fn count(self) -> usize {
        match self {
            Self::Run { count, .. } => count,
            Self::At(rows) => rows.len(),
        }
    }
}

/// An array of rows, with the conversion from its dtype to the lane's.
pub struct Operand {
    values: Input<u8>,
    /// In elements, and in bytes as stored.
    pub width: usize,
    row_bytes: usize,
    widen: Option<Conversion>,
}

impl Operand {
    pub fn new(values: &Buffer, [rows, width]: [usize; 2], dtype: DType, lane: Lane) -> Self {
        let (row_bytes, widen) =
            (width * dtype.size(), lane.widens(dtype).then(|| Conversion::new(dtype, lane.dtype())));
        Self { values: Input::checked(values, rows * row_bytes), width, row_bytes, widen }
    }

    /// The rows from number `first` on, as stored.
    pub fn rows(&self, first: usize) -> Rows<'_, u8> {
        Rows::new(&self.values[first * self.row_bytes..], self.row_bytes)
    }

    /// The picked rows, counted from row `origin`, if they lie side by side and need no widening.
    #[inline(always)]
    fn in_place(&self, origin: usize, picks: Picks) -> Option<&[u8]> {
        let (Picks::Run { first, count }, None) = (picks, self.widen) else { return None };
        Some(self.rows(origin).part(first..first + count).items)
    }

    /// Copies the picked rows, which are not `in_place`, to the start of `out`, and widens them.
    ///
    /// # Safety
    /// The rows exist.
    unsafe fn copy<'a>(&self, origin: usize, picks: Picks, out: Slots<'a, u8>, spare: Slots<u8>) -> &'a mut [u8] {
        let (x, bytes) = (self.rows(origin), picks.count() * self.row_bytes);
        // SAFETY: the caller's promise.
        unsafe {
            match (picks, self.widen) {
                (Picks::At(rows), None) => gather_rows(&mut out[..bytes], x, rows),
                (Picks::At(rows), Some(widen)) => widen.write(out, gather_rows(&mut spare[..bytes], x, rows)),
                (Picks::Run { first, count }, Some(widen)) => widen.write(out, x.part(first..first + count).items),
                (Picks::Run { .. }, None) => unreachable!(),
            }
        }
    }

    /// The picked rows, counted from row `origin`, side by side and widened: where they lie, or else in `out`.
    ///
    /// # Safety
    /// The rows exist.
    pub unsafe fn stage<'a>(&'a self, origin: usize, picks: Picks, out: Slots<'a, u8>, spare: Slots<u8>) -> &'a [u8] {
        // SAFETY: the caller's promise.
        self.in_place(origin, picks).unwrap_or_else(|| unsafe { self.copy(origin, picks, out, spare) })
    }
}

/// The second operand of each message: an edge's values, or the centre of the element's group.
pub struct Partner {
    pub operand: Operand,
    pub kernel: Kernel,
    /// Whether it has a row for each group, and not for each element.
    pub by_group: bool,
    /// Whether messages are int32 in int64 lanes, and so must be made to wrap.
    pub wraps: bool,
}

pub struct Messages {
    pub x: Operand,
    pub partner: Option<Partner>,
    pub lane: Lane,
}

/// The rows of `x` and of the partner that make a batch of messages. Each is counted from the row that comes with it.
pub struct Batch<'a> {
    pub x: (usize, Picks<'a>),
    pub partner: (usize, Picks<'a>),
}

impl Messages {
    /// Whether rows can be folded where they lie. Single values are quicker to fold once they have been gathered.
    pub fn need_no_scratch(&self) -> bool {
        self.are_rows_of_x() && self.x.width > 1
    }

    #[inline(always)]
    pub fn are_rows_of_x(&self) -> bool {
        self.partner.is_none() && self.x.widen.is_none()
    }

    /// Gives the messages side by side. Or, if rows of `x` can be used where they lie, gives `x` and their numbers.
    ///
    /// # Safety
    /// The rows of the batch exist.
    pub unsafe fn make<'a>(
        &'a self,
        Batch { x: (origin, picks), partner: others }: Batch<'a>,
        [out, other, spare]: &'a mut [Slots<u8>; 3],
    ) -> (&'a [u8], Option<&'a [u32]>) {
        if let (Picks::At(rows), true) = (picks, self.need_no_scratch()) {
            return (self.x.rows(origin).items, Some(rows));
        }
        // SAFETY: the caller's promise.
        unsafe {
            let Some(partner) = &self.partner else { return (self.x.stage(origin, picks, out, spare), None) };
            let messages = if let Some(x) = self.x.in_place(origin, picks) {
                partner.kernel.write(&mut out[..x.len()], x, self.spread(partner, others, other, spare))
            } else {
                let x = self.x.copy(origin, picks, out, spare);
                partner.kernel.update(x, Some(self.spread(partner, others, other, spare)));
                x
            };
            if partner.wraps {
                bytemuck::cast_slice_mut::<_, i64>(messages)
                    .iter_mut()
                    .for_each(|wide| *wide = i64::from(*wide as i32));
            }
            (messages, None)
        }
    }

    /// The partner's rows, with each value repeated for the columns of `x` that it serves.
    ///
    /// # Safety
    /// The rows exist.
    #[inline(never)]
    unsafe fn spread<'a>(
        &self,
        Partner { operand, .. }: &'a Partner,
        (origin, picks): (usize, Picks),
        room: Slots<'a, u8>,
        spare: Slots<'a, u8>,
    ) -> &'a [u8] {
        // SAFETY: the caller's promise.
        let (values, times) = (unsafe { operand.stage(origin, picks, room, spare) }, self.x.width / operand.width);
        if times == 1 {
            return values;
        }
        let (size, spare) = (self.lane.size(), &mut spare[..values.len() * times]);
        copy_strided(spare, values, &Walk::of_copy(&[[values.len() / size, 1, times], [times, 0, 1]]), size);
        // SAFETY: the walk visits every place.
        unsafe { assume_filled(spare) }
    }
}
