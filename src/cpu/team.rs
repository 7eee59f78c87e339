//! Decides how many threads a job gets, and cuts it into tasks.
//!
//! What a task computes never depends on which thread runs it, or on how many there are.

use super::pool::{self, Job, Task};
use crate::error::Result;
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
    /// Seats are numbered below `size()`, and tasks that run at once have different ones.
    #[inline(never)]
    pub fn any(self, total: usize, step: usize, task: Task) -> Result<bool> {
        let job = Job::new(total, step, task);
        if pool::EXISTS && self.size > 1 && total > step {
            return pool::share(job, self.size.min(total.div_ceil(step)) - 1, self.patience_ms);
        }
        // One thread works in runs too: a JavaScript engine swaps in optimised code only between calls.
        Ok(job.work(0))
    }

    /// As `any`, for tasks with nothing to report.
    #[inline(always)]
    pub fn each(self, total: usize, step: usize, task: impl Fn(Range<usize>, usize) + Sync + 'static) -> Result<()> {
        let task = move |items, seat| {
            task(items, seat);
            false
        };
        self.any(total, step, Box::new(task)).map(drop)
    }
}

/// How many items of `bytes` each make a task.
pub fn step_for(bytes: usize) -> usize {
    (TASK_BYTES / bytes.max(1)).max(1)
}
