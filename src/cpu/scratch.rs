//! Working space for tasks. The caller allocates it, because workers never allocate.

use super::team::{Seat, Team};
use super::view::Output;
use crate::block::{Blank, MAX_BYTES, checked_bytes};
use crate::error::Result;
use crate::slots::Slots;
use bytemuck::Pod;
use std::mem::MaybeUninit;

/// `N` areas for each thread of a team.
pub struct Scratch<T, const N: usize> {
    areas: Output<MaybeUninit<T>>,
    _memory: Option<Blank>,
}

// SAFETY: a thread reaches only the areas of its own seat.
unsafe impl<T: Send, const N: usize> Sync for Scratch<T, N> {}

impl<T: Pod, const N: usize> Scratch<T, N> {
    /// Each area has at least `count` slots.
    #[inline(never)]
    pub fn new(team: Team, count: usize) -> Result<Self> {
        let bytes = checked_bytes(count, size_of::<T>(), MAX_BYTES)?.next_multiple_of(64);
        let mut memory = if bytes > 0 { Some(Blank::new(N * team.size(), bytes)?) } else { None };
        let areas = Output::new(memory.as_mut().map_or(&mut [][..], Blank::slots), bytes / size_of::<T>());
        Ok(Self { areas, _memory: memory })
    }

    /// The areas of the thread that has this seat.
    #[inline(always)]
    pub fn of<'a>(&'a self, seat: &'a mut Seat) -> [Slots<'a, T>; N] {
        // SAFETY: no task that runs at the same time has this seat, and it stays borrowed.
        unsafe { self.areas(seat.number()) }
    }

    /// As `of`, with the areas of other scratch space too.
    #[inline(always)]
    pub fn with<'a, U: Pod, const M: usize>(
        &'a self,
        other: &'a Scratch<U, M>,
        seat: &'a mut Seat,
    ) -> ([Slots<'a, T>; N], [Slots<'a, U>; M]) {
        assert!(!std::ptr::addr_eq(self, other));
        // SAFETY: as in `of`, and the two own different memory.
        unsafe { (self.areas(seat.number()), other.areas(seat.number())) }
    }

    /// # Safety
    /// Nothing else uses these areas while they are borrowed, and `self` outlives the borrow.
    #[inline(always)]
    unsafe fn areas<'a>(&self, seat: usize) -> [Slots<'a, T>; N] {
        // SAFETY: the caller's promise.
        std::array::from_fn(|area| unsafe { self.areas.rows(N * seat + area..N * seat + area + 1) })
    }
}
