//! Decides how many threads a job gets, and cuts it into tasks.
//!
//! What a task computes never depends on which thread runs it, or on how many there are.

use super::pool::{self, Job, Task};
use super::view::Output;
use crate::block::{Blank, Block};
use crate::error::Result;
use crate::slots::{self, Slots};
use bytemuck::Pod;
use std::ops::Range;

/// Below this many bytes touched, waking a worker takes longer than the work that it would take over.
const WORTH_SHARING: usize = 2 << 20;
/// About how many bytes a task touches.
const TASK_BYTES: usize = 64 << 10;

/// The threads that one job runs on, counting the caller.
///
/// A task is `'static` because a worker that stops answering may still be running it after the caller has gone on. It
/// owns what it needs or points into blocks, which `pool` then keeps from being freed. A run fails only if a worker
/// was lost, and its output is then of no use.
#[derive(Clone, Copy)]
pub struct Team {
    size: usize,
    /// How long the caller waits for a worker before it takes that worker for dead.
    patience_ms: f64,
}

impl Team {
    pub const ALONE: Self = Self { size: 1, patience_ms: 0.0 };

    /// For a job that touches `count` items of `bytes` each.
    pub fn for_job(threads: usize, count: usize, bytes: usize) -> Self {
        if !pool::EXISTS || count.saturating_mul(bytes) < WORTH_SHARING {
            return Self::ALONE;
        }
        // One task can be nearly the whole job, as a hub is. These rates are several times a slow machine's.
        let whole_job_ns = count as f64 * (250.0 + 5.0 * bytes as f64);
        Self { size: threads, patience_ms: 5000.0 + whole_job_ns / 1e6 }
    }

    /// Fewer threads, if each needs scratch space for rows of so many bytes that all of it would be a burden.
    pub fn for_rows(self, bytes: usize) -> Self {
        const ROWS_IN_ALL: usize = 32 << 20;
        Self { size: self.size.min(ROWS_IN_ALL / bytes.max(1)).max(1), ..self }
    }

    pub fn size(self) -> usize {
        self.size
    }

    /// Calls `task(items, seat)` for runs of `step` items that cover `0..total`, and gives whether any call gave true.
    #[inline(always)]
    pub fn any(
        self,
        total: usize,
        step: usize,
        task: impl Fn(Range<usize>, &mut Seat) -> bool + Sync + 'static,
    ) -> Result<bool> {
        self.run(total, step, Box::new(move |items, seat| task(items, &mut Seat(seat))))
    }

    /// As `any`, for tasks with nothing to report.
    #[inline(always)]
    pub fn each(
        self,
        total: usize,
        step: usize,
        task: impl Fn(Range<usize>, &mut Seat) + Sync + 'static,
    ) -> Result<()> {
        let reporting = move |items, seat: &mut Seat| {
            task(items, seat);
            false
        };
        self.any(total, step, reporting).map(drop)
    }

    /// A new array of `rows` rows of `width`. Each call of `task(rows, slots, seat)` writes `step` of them, or the rest.
    #[inline(always)]
    pub fn build<T: Pod + Send>(
        self,
        [rows, width]: [usize; 2],
        step: usize,
        task: impl for<'a> Fn(Range<usize>, Slots<'a, T>, &mut Seat) -> &'a mut [T] + Sync + 'static,
    ) -> Result<Block> {
        let mut blank = Blank::new(rows, width.saturating_mul(size_of::<T>()))?;
        let out = Output::new(blank.slots(), width);
        self.each(if width > 0 { rows } else { 0 }, step, move |rows, seat| {
            // SAFETY: `blank` outlives the job, and no two tasks have the same row.
            slots::fill_by(unsafe { out.rows(rows.clone()) }, |out| task(rows, out, seat));
        })?;
        // SAFETY: the tasks cover every row, and `fill_by` has checked that each wrote its own.
        Ok(unsafe { blank.assume_filled() })
    }

    #[inline(never)]
    fn run(self, total: usize, step: usize, task: Task) -> Result<bool> {
        let job = Job::new(total, step, task);
        if pool::EXISTS && self.size > 1 && total > step {
            return pool::share(job, self.size.min(total.div_ceil(step)) - 1, self.patience_ms);
        }
        // One thread works in runs too: a JavaScript engine swaps in optimised code only between calls.
        Ok(job.work(0))
    }
}

/// Which of a team's threads runs a task. It gives the task that thread's scratch space.
pub struct Seat(usize);

impl Seat {
    /// Below the size of the team.
    pub fn number(&self) -> usize {
        self.0
    }
}

/// How many items of `bytes` each make a task.
pub fn step_for(bytes: usize) -> usize {
    (TASK_BYTES / bytes.max(1)).max(1)
}
