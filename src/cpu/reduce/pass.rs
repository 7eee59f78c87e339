//! One fold over all the groups, and the steps that every strategy's tasks are made of: start some rows of the output,
//! stream batches into them, and finish them.

use super::mean::divide;
use super::stream::{Stream, fold_rows};
use super::whole::fold_wide;
use super::winners::{Contest, NONE, judge};
use crate::cpu::epilogue::Finisher;
use crate::cpu::messages::{Batch, Messages, Picks};
use crate::cpu::scratch::Scratch;
use crate::cpu::team::Team;
use crate::cpu::touch::touch_rows;
use crate::cpu::view::{Input, Output, Rows};
use crate::dtype::DType;
use crate::error::Result;
use crate::reduce::Folding;
use crate::simd::Scalar;
use crate::slots::{self, Slots};
use std::mem::MaybeUninit;
use std::ops::Range;

/// The order in which elements are visited, and what is read for each. A *step* is a place in that order.
#[derive(Default)]
pub struct Route {
    /// The element at each step. Without it they come in their own order.
    pub elements: Option<Input<u32>>,
    /// The row of `x` at each step. Without it, that is the element.
    pub rows: Option<Input<u32>>,
    /// For the register kernel: the weights of each step, and `Tasks::schedule`.
    pub weights: Option<Input<f32>>,
    pub schedule: Option<Input<u32>>,
}

/// One fold, as its tasks see it. It accumulates in `T`.
pub struct Pass<T> {
    pub folding: Folding,
    /// The number of outer slices, and for each of them the rows of the output and of `x`.
    pub outer: usize,
    pub groups: usize,
    pub rows_in: usize,
    pub width: usize,
    pub messages: Messages,
    pub route: Route,
    pub out: Output<MaybeUninit<T>>,
    /// Where the exact kernel records its winners, if it runs.
    pub winners: Option<Output<MaybeUninit<i32>>>,
    pub ignore_nan: bool,
    /// What empty groups hold: their row of `base`, or without one `fill`.
    pub base: Option<Input<T>>,
    pub fill: T,
    pub include_self: bool,
    pub identity: T,
    /// Whether each sum is divided by its count.
    pub divides: bool,
    /// Whether batches are folded as `whole` does it.
    pub folds_wide: bool,
    pub epilogue: Finisher,
    /// The most rows in a batch.
    pub batch: usize,
    /// Whether scattered rows of `x`, and of the output, are fetched ahead.
    pub touches_x: bool,
    pub touches_out: bool,
}

/// Which rows of the result some values are for: those of one outer slice, from group `first` on.
#[derive(Clone, Copy)]
pub struct Place {
    pub outer: usize,
    pub first: usize,
}

/// Rows that a task has yet to start.
pub struct Room<'a, T> {
    pub place: Place,
    pub values: Slots<'a, T>,
    pub winners: Option<Slots<'a, i32>>,
    /// Whether the rows start from the base. Those of a later block or copy do not.
    pub takes_base: bool,
}

/// Rows that a task is folding into.
pub struct Totals<'a, T> {
    pub place: Place,
    pub values: &'a mut [T],
    pub winners: Option<&'a mut [i32]>,
    /// Whether a min or max may have met a NaN.
    pub met_nan: bool,
}

/// The elements of a batch: for each, its target among the rows of the totals.
#[derive(Clone, Copy)]
pub struct Members<'a> {
    pub targets: &'a [u32],
    pub elements: Picks<'a>,
    /// The rows of `x` that they read.
    pub rows: Picks<'a>,
}

impl Route {
    /// The members at as many steps from `first` on as there are targets.
    #[inline(always)]
    pub fn members<'a>(&'a self, first: usize, targets: &'a [u32]) -> Members<'a> {
        let picks = |map: Option<&'a Input<u32>>| Picks::of(map.map(|map| &**map), first, targets.len());
        Members {
            targets,
            elements: picks(self.elements.as_ref()),
            rows: picks(self.rows.as_ref().or(self.elements.as_ref())),
        }
    }
}

impl<T: Scalar> Pass<T> {
    pub fn row_bytes(&self) -> usize {
        self.width * size_of::<T>()
    }

    /// Whether it is taken in the blocks of `long_sums`.
    pub fn is_float32_sum(&self) -> bool {
        T::DTYPE == DType::Float32 && self.folding == Folding::Sum
    }

    /// Room for each thread to make a batch of messages in, if it streams and they need making.
    pub fn scratch(&self, team: Team, streams: bool) -> Result<Scratch<u8, 3>> {
        Scratch::new(team, if streams && !self.messages.need_no_scratch() { self.batch * self.row_bytes() } else { 0 })
    }

    /// Whether rows are read in order, where they lie, and nothing depends on how many come at a time.
    #[inline(always)]
    pub fn needs_no_batches(&self) -> bool {
        let is_in_order = self.route.rows.is_none() && self.route.elements.is_none();
        is_in_order && self.messages.are_rows_of_x() && !self.touches_out && !self.folds_wide
    }

    /// Whether a group that turns out empty already holds what it should.
    pub fn starts_as_background(&self) -> bool {
        self.include_self || self.base.is_none() && bytemuck::bytes_of(&self.fill) == bytemuck::bytes_of(&self.identity)
    }

    /// The rows of the output for these groups.
    ///
    /// # Safety
    /// The output is still there, and no other thread is working on these rows.
    pub unsafe fn room<'a>(&self, outer: usize, groups: Range<usize>) -> Room<'a, T> {
        let rows = outer * self.groups + groups.start..outer * self.groups + groups.end;
        // SAFETY: the caller's promise.
        let (values, winners) =
            unsafe { (self.out.rows(rows.clone()), self.winners.map(|winners| winners.rows(rows))) };
        Room { place: Place { outer, first: groups.start }, values, winners, takes_base: true }
    }

    /// The part of the base for `count` values from this place on.
    fn base_at(&self, Place { outer, first }: Place, count: usize) -> Option<&[T]> {
        self.base.as_ref().map(|base| &base[(outer * self.groups + first) * self.width..][..count])
    }

    /// Sets rows to what a group with members starts from.
    pub fn start<'a>(&self, Room { place, values, winners, takes_base }: Room<'a, T>) -> Totals<'a, T> {
        let base = self.base_at(place, values.len()).filter(|_| self.include_self && takes_base);
        let values = match base {
            Some(base) => slots::copy(values, base),
            None => slots::fill(values, self.identity),
        };
        let winners = winners.map(|winners| match base {
            Some(base) => slots::collect(
                winners,
                base.iter().map(|value| if self.ignore_nan && value.is_nan() { NONE } else { 0 }),
            ),
            None => slots::fill(winners, NONE),
        });
        Totals { place, values, winners, met_nan: false }
    }

    /// Folds members into their targets: no more than a batch, unless it `needs_no_batches`.
    ///
    /// # Safety
    /// The members are elements of this fold that are in a group, and each target is a row of the totals.
    pub unsafe fn stream(&self, totals: &mut Totals<T>, members: Members, scratch: &mut [Slots<u8>; 3]) {
        let (Members { targets, elements, rows }, Place { outer, first }) = (members, totals.place);
        let by_group = self.messages.partner.as_ref().is_some_and(|partner| partner.by_group);
        let partner = if by_group { (outer * self.groups + first, Picks::At(targets)) } else { (0, elements) };
        // SAFETY: the caller's promise, and the arrays were checked when the pass was made.
        unsafe {
            if let (Picks::At(rows), true) = (rows, self.touches_x) {
                touch_rows(self.messages.x.rows(outer * self.rows_in), rows);
            }
            if self.touches_out {
                touch_rows(Rows::new(totals.values, self.width), targets);
            }
            let (x, rows) = self.messages.make(Batch { x: (outer * self.rows_in, rows), partner }, scratch);
            let stream = Stream { targets, x: Rows::new(bytemuck::cast_slice(x), self.width), rows };
            if self.folds_wide
                && let Some(met_nan) = fold_wide(self.folding, totals.values, totals.winners.as_deref(), stream.x)
            {
                totals.met_nan |= met_nan;
            } else if let Some(winners) = &mut totals.winners {
                let contest = Contest { elements, largest: self.folding == Folding::Max, ignore_nan: self.ignore_nan };
                judge(totals.values, winners, &stream, &contest);
            } else {
                totals.met_nan |= fold_rows(self.folding, totals.values, &stream);
            }
        }
    }

    /// Puts the background in slots that nothing went to. `offsets` are those of the totals' groups. They may be empty if
    /// there are winners, or if the rows start as the background.
    pub fn restore_empty(&self, totals: &mut Totals<T>, offsets: &[u32]) {
        let base = self.base_at(totals.place, totals.values.len());
        let mut restore = |slot: usize| totals.values[slot] = base.map_or(self.fill, |base| base[slot]);
        if let Some(winners) = &totals.winners {
            winners.iter().enumerate().filter(|(_, winner)| **winner == NONE).for_each(|(slot, _)| restore(slot));
        } else if !self.starts_as_background() {
            for (row, _) in offsets.windows(2).enumerate().filter(|(_, ends)| ends[0] == ends[1]) {
                (row * self.width..(row + 1) * self.width).for_each(&mut restore);
            }
        }
    }

    /// Turns totals into results. `offsets` are those of their groups, and are needed only for a mean.
    pub fn finish(&self, totals: &mut [T], offsets: &[u32]) {
        if self.divides {
            for (row, ends) in totals.chunks_exact_mut(self.width).zip(offsets.windows(2)) {
                if ends[0] < ends[1] {
                    divide(row, ends[1] - ends[0] + u32::from(self.include_self));
                }
            }
        }
        if T::DTYPE == DType::Float32 {
            self.epilogue.apply(bytemuck::cast_slice_mut(totals));
        }
    }
}
