//! One fold over all the groups: the steps that its tasks are made of.

use super::messages::{BATCH, Messages, Rows};
use super::register::{self, Sorted};
use super::stream::{Stream, streamer};
use super::winners::{Contest, NONE, judge};
use crate::cpu::copy::{copy, fill};
use crate::cpu::epilogue::Finisher;
use crate::cpu::lane::Lane;
use crate::cpu::memory::Ptr;
use crate::cpu::scratch::Scratch;
use crate::cpu::team::Team;
use crate::cpu::touch::{touch_rows, touch_run};
use crate::error::Result;
use crate::number::Element;
use crate::plan::label_members;
use crate::reduce::Folding;
use std::ops::Range;

/// The bytes in a vector.
pub const VECTOR: usize = 16;

/// The order in which elements are visited, and what is read for each. A step is a place in that order.
#[derive(Clone, Copy, Default)]
pub struct Route<'a> {
    /// The element at each step. Without it they come in their own order.
    pub elements: Option<&'a [u32]>,
    /// The row of `x` at each step. Without it, that is the element.
    pub rows: Option<&'a [u32]>,
    /// Present if the register kernel is used: the weights of each step (or null), and how many each step has.
    pub weights: Option<(Ptr, usize)>,
    /// For the register kernel: from `Tasks::schedule`.
    pub schedule: Option<&'a [u32]>,
}

/// One fold, as its tasks see it. The output, the base and the elements here are in the dtype of `lane`.
///
/// # Safety
/// The callers of the unsafe methods all promise the same:
/// - the pointers here cover the groups and steps that the method is given;
/// - no other thread is working on those groups;
/// - each area of `scratch` has room for `batch` messages.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub lane: Lane,
    pub folding: Folding,
    pub messages: Messages,
    pub route: Route<'a>,
    pub out: Ptr,
    /// Null, or where the exact kernel records its winners.
    pub winners: Ptr,
    pub ignore_nan: bool,
    /// Null, or what empty groups hold.
    pub base: Ptr,
    pub include_self: bool,
    /// What empty groups hold if there is no base.
    pub fill: Element,
    pub identity: Element,
    /// Whether each sum is divided by its count.
    pub divides: bool,
    /// Whether batches are folded as `whole` does it.
    pub is_whole_axis: bool,
    pub epilogue: Finisher,
    pub batch: usize,
    /// Whether scattered rows of `x`, and of the output, are fetched ahead.
    pub touches: [bool; 2],
}

impl Pass<'_> {
    pub fn width(&self) -> usize {
        self.messages.x.width
    }

    pub fn row_bytes(&self) -> usize {
        self.width() * self.lane.size()
    }

    /// Room for each thread to make its messages in, if they need making.
    pub fn scratch(&self, team: Team) -> Result<Scratch> {
        let is_needed = self.route.weights.is_none() && (!self.messages.are_ready() || self.width() == 1);
        Scratch::new(team, if is_needed { self.batch * self.row_bytes() } else { 0 })
    }

    /// The pass for another value of the outer index, which starts at these rows of the input and of the output.
    pub fn moved(mut self, input: usize, output: usize) -> Self {
        let skip =
            |ptr: Ptr, size: usize| if ptr.is_null() { ptr } else { ptr.at(output * self.messages.x.width * size) };
        (self.out, self.base, self.winners) =
            (skip(self.out, self.lane.size()), skip(self.base, self.lane.size()), skip(self.winners, 4));
        self.messages.x = self.messages.x.from(input);
        if let Some(partner) = &mut self.messages.partner {
            partner.operand = partner.operand.from(output);
        }
        self
    }

    /// Whether a group that turns out empty already holds what it should.
    pub fn starts_as_background(&self) -> bool {
        self.include_self || self.base.is_null() && self.fill == self.identity
    }

    /// Sets rows of the output to what a group with members starts from.
    pub unsafe fn start(&self, groups: Range<usize>) {
        let (slots, size) = (groups.start * self.width()..groups.end * self.width(), self.lane.size());
        let (out, base) = (self.out.at(slots.start * size), self.base.at(slots.start * size));
        // SAFETY: the caller's promise, as listed on `Pass`.
        unsafe {
            if self.include_self {
                copy(out, base, slots.len() * size);
            } else {
                fill(out, &self.identity, size, slots.len());
            }
            if self.winners.is_null() {
                return;
            }
            for slot in slots {
                let is_held = self.include_self && !(self.ignore_nan && self.is_nan(slot));
                self.winners.cast::<i32>().add(slot).write(if is_held { 0 } else { NONE });
            }
        }
    }

    unsafe fn is_nan(&self, slot: usize) -> bool {
        // SAFETY: the caller's promise, as listed on `Pass`. Only floats ignore NaN.
        unsafe {
            if self.lane.size() == 4 {
                self.out.cast::<f32>().add(slot).read().is_nan()
            } else {
                self.out.cast::<f64>().add(slot).read().is_nan()
            }
        }
    }

    /// Folds the elements from step `first` on into the groups that `targets` names, no more than a batch of them.
    /// `route` stands in for the pass's own.
    unsafe fn stream(&self, route: Route, first: usize, targets: &[u32], scratch: [Ptr; 3]) -> bool {
        let count = targets.len();
        let (elements, rows) =
            (Rows::of(route.elements, first, count), Rows::of(route.rows.or(route.elements), first, count));
        let partners =
            if self.messages.partner.is_some_and(|partner| partner.by_group) { Rows::At(targets) } else { elements };
        // SAFETY: the caller's promise, as listed on `Pass`.
        unsafe {
            if let (Rows::At(rows), true) = (rows, self.touches[0]) {
                touch_rows(self.messages.x.values, rows, self.messages.x.row_bytes());
            }
            if self.touches[1] {
                touch_rows(self.out, targets, self.row_bytes());
            }
            let (x, rows) = self.messages.make(rows, partners, count, scratch);
            let stream = Stream { out: self.out, targets, x, rows, width: self.width() };
            if let Some(met_nan) = self.is_whole_axis.then(|| self.fold_wide(&stream)).flatten() {
                return met_nan;
            }
            if self.winners.is_null() {
                return streamer(self.lane, self.folding)(&stream);
            }
            let (elements, largest) = (route.elements.map(|elements| &elements[first..]), self.folding == Folding::Max);
            judge(self.lane)(
                &stream,
                &Contest { winners: self.winners, elements, first, largest, ignore_nan: self.ignore_nan },
            );
        }
        false
    }

    /// Folds every element into the group that its key names, in input order. With `only`, it passes over the elements
    /// whose keys are outside that range.
    pub unsafe fn scatter(&self, keys: &[u32], only: Option<Range<usize>>, scratch: [Ptr; 3]) -> bool {
        let mut met_nan = false;
        let [mut targets, mut elements] = [[0; BATCH]; 2];
        for (first, keys) in (0..).step_by(self.batch).zip(keys.chunks(self.batch)) {
            let Some(only) = &only else {
                // SAFETY: the caller's promise, as listed on `Pass`.
                met_nan |= unsafe { self.stream(self.route, first, keys, scratch) };
                continue;
            };
            let kept = select(keys, first as u32, only, [&mut targets, &mut elements]);
            let route = Route { elements: Some(&elements), ..Route::default() };
            // SAFETY: the caller's promise, as listed on `Pass`. Elements that may be passed over never have rows of
            // their own.
            met_nan |= unsafe { self.stream(route, 0, &targets[..kept], scratch) };
        }
        met_nan
    }

    /// Folds sorted groups from number `group` on, whose members are the steps between these offsets.
    /// The register kernel also fills the empty ones.
    pub unsafe fn fold(&self, group: usize, offsets: &[u32], scratch: [Ptr; 3]) -> bool {
        if let Some((weights, heads)) = self.route.weights {
            let single = |element: Element| bytemuck::pod_read_unaligned(&element.0[..4]);
            let rows = self.route.rows.or(self.route.elements);
            let job = Sorted {
                out: self.out.at(group * self.row_bytes()),
                offsets,
                schedule: self.route.schedule.map_or(Ptr::NULL, |schedule| Ptr::to(&schedule[group..])),
                x: self.messages.x.values,
                rows: rows.map_or(Ptr::NULL, Ptr::to),
                weights,
                heads,
                width: self.width(),
                starts: [single(self.identity), single(self.fill)],
            };
            let members = offsets[0] as usize..offsets[offsets.len() - 1] as usize;
            // SAFETY: the caller's promise, as listed on `Pass`.
            return unsafe {
                match rows {
                    Some(rows) if self.touches[0] => touch_rows(job.x, &rows[members], self.row_bytes()),
                    // The processor's own prefetcher follows one stream slowly, and the kernel's passes over wide rows
                    // hardly at all.
                    None if self.touches[0] => {
                        touch_run(job.x.at(members.start * self.row_bytes()), members.len() * self.row_bytes())
                    }
                    Some(_) | None => {}
                }
                register::reduce(&job, self.folding)
            };
        }

        // SAFETY: the caller's promise, as listed on `Pass`.
        unsafe { self.start(group..group + offsets.len() - 1) };
        let (mut first, end) = (offsets[0] as usize, offsets[offsets.len() - 1] as usize);
        let (mut targets, mut ended, mut met_nan) = ([0; BATCH], 0, false);
        while first < end {
            let targets = &mut targets[..self.batch.min(end - first)];
            if !self.is_whole_axis {
                ended += label_members(targets, first, &offsets[ended + 1..], (group + ended) as u32);
            }
            // SAFETY: the caller's promise, as listed on `Pass`.
            met_nan |= unsafe { self.stream(self.route, first, targets, scratch) };
            first += targets.len();
        }
        met_nan
    }

    /// Puts the background in slots that nothing went to. `offsets` are those of `groups`, unless there are winners.
    pub unsafe fn restore_empty(&self, groups: Range<usize>, offsets: &[u32]) {
        let (width, size) = (self.width(), self.lane.size());
        let restore = |slot: usize, count: usize| {
            for slot in slot..slot + count {
                let from = if self.base.is_null() { Ptr::to(&self.fill.0) } else { self.base.at(slot * size) };
                // SAFETY: the caller's promise, as listed on `Pass`.
                unsafe {
                    if size == 4 {
                        self.out.cast::<u32>().add(slot).write(from.cast::<u32>().read());
                    } else {
                        self.out.cast::<u64>().add(slot).write(from.cast::<u64>().read());
                    }
                }
            }
        };
        if !self.winners.is_null() {
            // SAFETY: the caller's promise, as listed on `Pass`.
            let is_empty = |slot: &usize| unsafe { self.winners.cast::<i32>().add(*slot).read() } == NONE;
            (groups.start * width..groups.end * width).filter(is_empty).for_each(|slot| restore(slot, 1));
        } else if !self.starts_as_background() {
            let empty = groups.zip(offsets.windows(2)).filter(|(_, ends)| ends[0] == ends[1]);
            empty.for_each(|(group, _)| restore(group * width, width));
        }
    }

    /// Turns the totals of `groups` into results. `offsets` are theirs, and are needed only for a mean.
    pub unsafe fn finish(&self, groups: Range<usize>, offsets: &[u32]) {
        let ends = offsets.windows(2).take(if self.divides { usize::MAX } else { 0 });
        for (group, ends) in groups.clone().zip(ends).filter(|(_, ends)| ends[0] < ends[1]) {
            let (row, count) =
                (self.out.at(group * self.row_bytes()), ends[1] - ends[0] + u32::from(self.include_self));
            // SAFETY: the caller's promise, as listed on `Pass`.
            unsafe { super::mean::divide_row(row, self.lane, self.width(), count) };
        }
        // SAFETY: the caller's promise, as listed on `Pass`.
        unsafe { self.epilogue.apply(self.out.at(groups.start * self.row_bytes()), groups.len()) };
    }
}

/// Lists the keys that are within `only`, and their numbers counted from `first`, and gives how many there are. Each
/// key is written to the next free place, which moves on only if it is kept, so no branch depends on the keys.
#[inline(never)]
fn select(keys: &[u32], first: u32, only: &Range<usize>, [kept_keys, numbers]: [&mut [u32; BATCH]; 2]) -> usize {
    let (start, len, mut kept) = (only.start as u32, only.len() as u32, 0);
    for (&key, number) in keys[..keys.len().min(BATCH)].iter().zip(first..u32::MAX) {
        // SAFETY: fewer than `BATCH` keys came before this one.
        unsafe { (*kept_keys.get_unchecked_mut(kept), *numbers.get_unchecked_mut(kept)) = (key, number) };
        kept += usize::from(key.wrapping_sub(start) < len);
    }
    kept
}
