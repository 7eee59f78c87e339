//! Makes the rows that the streaming kernels fold, a batch at a time.
//!
//! Rows that need no work are folded where they lie. Others are gathered, widened and combined in scratch space that
//! stays in the first-level cache, so no array of all the messages ever exists.

use crate::cpu::cast::{Convert, converter};
use crate::cpu::copy::gather_rows;
use crate::cpu::lane::Lane;
use crate::cpu::memory::Ptr;
use crate::cpu::strided::copy_strided;
use crate::cpu::zip::zip;
use crate::dtype::DType;
use crate::kernel::Walk;
use crate::pointwise::Kernel;

/// The most rows in a batch.
pub const BATCH: usize = 512;
const BATCH_BYTES: usize = 8 << 10;

/// Which rows of an array a batch reads.
#[derive(Clone, Copy)]
pub enum Rows<'a> {
    From(usize),
    At(&'a [u32]),
}

impl<'a> Rows<'a> {
    /// Entries `start..start + count` of `map`, or without one those very rows.
    pub fn of(map: Option<&'a [u32]>, start: usize, count: usize) -> Self {
        map.map_or(Self::From(start), |map| Self::At(&map[start..start + count]))
    }
}

/// An array of rows, with the conversion from its dtype.
#[derive(Clone, Copy)]
pub struct Operand {
    pub values: Ptr,
    pub width: usize,
    size: usize,
    widen: Option<Convert>,
}

impl Operand {
    pub fn new(values: Ptr, width: usize, dtype: DType, lane: Lane) -> Self {
        Self { values, width, size: dtype.size(), widen: lane.widens(dtype).then(|| converter(dtype, lane.dtype())) }
    }

    /// As stored.
    pub fn row_bytes(&self) -> usize {
        self.width * self.size
    }

    /// The operand from row `row` on.
    pub fn from(self, row: usize) -> Self {
        Self { values: self.values.at(row * self.row_bytes()), ..self }
    }

    /// Gives `count` rows, side by side and widened: in place if they are so already, else in `out`.
    ///
    /// # Safety
    /// The rows exist, and `out` and `spare` each have room for them widened.
    pub unsafe fn stage(&self, rows: Rows, count: usize, out: Ptr, spare: Ptr) -> Ptr {
        // SAFETY: the caller's promise.
        unsafe {
            let stored = match rows {
                Rows::From(start) => self.from(start).values,
                Rows::At(rows) => {
                    let to = if self.widen.is_some() { spare } else { out };
                    gather_rows(to, self.values, rows, self.row_bytes());
                    to
                }
            };
            let Some(widen) = self.widen else { return stored };
            widen(out, stored, count * self.width);
            out
        }
    }
}

/// The second operand of each message: an edge's values, or the centre of the element's group.
#[derive(Clone, Copy)]
pub struct Partner {
    pub operand: Operand,
    pub kernel: Kernel,
    /// Whether it has a row for each group, and not for each element.
    pub by_group: bool,
    /// Whether messages are int32 in int64 lanes, and so must be made to wrap.
    pub wraps: bool,
}

#[derive(Clone, Copy)]
pub struct Messages {
    pub x: Operand,
    pub partner: Option<Partner>,
    pub lane_size: usize,
}

/// How many rows of `row_bytes` make a batch.
pub fn batch_rows(row_bytes: usize) -> usize {
    (BATCH_BYTES / row_bytes).clamp(1, BATCH)
}

impl Messages {
    /// Whether rows can be folded where they lie.
    pub fn are_ready(&self) -> bool {
        self.partner.is_none() && self.x.widen.is_none()
    }

    /// Gives a pointer to `count` messages side by side. Or, if rows of `x` can be used where they lie, gives `x` and
    /// the numbers of those rows.
    ///
    /// # Safety
    /// The rows of `x` and of the partner exist, and `scratch` is three areas that each hold the messages.
    pub unsafe fn make<'a>(
        &self,
        rows: Rows<'a>,
        partners: Rows,
        count: usize,
        scratch: [Ptr; 3],
    ) -> (Ptr, Option<&'a [u32]>) {
        if let (Rows::At(rows), true) = (rows, self.are_ready() && self.x.width > 1) {
            return (self.x.values, Some(rows));
        }
        let [out, other, spare] = scratch;
        // SAFETY: the caller's promise. A partner's row is no wider than a message.
        unsafe {
            let x = self.x.stage(rows, count, out, spare);
            let Some(Partner { operand, kernel, wraps, .. }) = &self.partner else { return (x, None) };
            let mut partner = operand.stage(partners, count, other, spare);
            if operand.width < self.x.width {
                let times = self.x.width / operand.width;
                let walk = Walk::of_copy(&[[count * operand.width, 1, times], [times, 0, 1]]);
                copy_strided(spare, partner, &walk, self.lane_size);
                partner = spare;
            }
            zip(kernel, out, x, partner, count * self.x.width);
            for message in (0..if *wraps { count * self.x.width } else { 0 }).map(|at| out.cast::<i64>().add(at)) {
                *message = i64::from(*message as i32);
            }
        }
        (out, None)
    }
}
