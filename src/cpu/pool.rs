//! The worker threads, which all engines share.
//!
//! The caller of a job calls some idle workers, and then everyone, the caller too, draws tasks from one counter. When
//! none is left, the caller cancels the calls that were not answered, and spins for the workers that are still in a
//! task: a page's main thread may not block. So a worker that is slow to wake costs nothing but its help.
//!
//! A worker takes no lock and allocates nothing, so it can die anywhere without stopping another thread:
//! - One that traps or panics marks itself gone.
//! - On wasm, one that was killed cannot be told from one that is slow. The caller gives up on it after some seconds,
//!   and the job and every block that exists are then never freed, in case it wakes up and writes to them.
//!
//! Either way `share` fails, and `retried` runs the kernel again from its inputs, into new blocks. Single tasks are not
//! run again, because some add to their output or change it in place.

use crate::error;
use crate::error::{Code, Result};
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicUsize};

#[cfg_attr(target_arch = "wasm32", path = "pool/wasm.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "pool/native.rs")]
pub mod host;

/// Whether this build can have workers.
pub const EXISTS: bool = cfg!(any(not(target_arch = "wasm32"), feature = "threads"));

/// A worker's states. `js/core/worker.ts` and `workers.ts` know the numbers of the first two.
const GONE: u32 = 0;
const IDLE: u32 = 1;
const CALLED: u32 = 2;
const WORKING: u32 = 3;

/// How often an idle worker looks for a call before it sleeps. Many ops are several jobs in a row.
const SPINS: usize = 2000;

/// `task(items, seat)`, where the seat numbers the threads of the job, from 0 for its caller. See `Team::any`.
pub type Task = Box<dyn Fn(Range<usize>, usize) -> bool + Sync>;

pub struct Job {
    task: Task,
    total: usize,
    step: usize,
    /// The number of the next task to be drawn.
    next: AtomicUsize,
    /// Whether any task gave true.
    found: AtomicBool,
}

impl Job {
    pub fn new(total: usize, step: usize, task: Task) -> Self {
        Self { task, total, step, next: AtomicUsize::new(0), found: AtomicBool::new(false) }
    }

    /// Runs tasks until none is left, and gives whether any task has given true so far.
    pub fn work(&self, seat: usize) -> bool {
        loop {
            let start = self.next.fetch_add(1, Relaxed).saturating_mul(self.step);
            if start >= self.total {
                return self.found.load(Relaxed);
            }
            if (self.task)(start..start + self.step.min(self.total - start), seat) {
                self.found.store(true, Relaxed);
            }
        }
    }
}

/// What a worker and its callers share. It is never freed.
#[repr(C)]
pub struct Worker {
    /// First, so that JavaScript finds it at the worker's address.
    state: AtomicU32,
    /// Null, or the job of the caller that has reserved the worker.
    job: AtomicPtr<Job>,
    seat: AtomicUsize,
    /// The worker that joined the pool before this one.
    earlier: AtomicPtr<Worker>,
    bell: host::Bell,
}

static LATEST: AtomicPtr<Worker> = AtomicPtr::new(null_mut());

fn workers() -> impl Iterator<Item = &'static Worker> {
    // SAFETY: the list holds only null and `&'static Worker`s.
    let follow = |link: &AtomicPtr<Worker>| unsafe { link.load(SeqCst).as_ref() };
    std::iter::successors(follow(&LATEST), move |worker| follow(&worker.earlier))
}

impl Worker {
    fn new() -> Self {
        let (job, seat, earlier, bell) = Default::default();
        Self { state: AtomicU32::new(IDLE), job, seat, earlier, bell }
    }

    /// Only one thread enlists at a time.
    fn enlist(&'static self) {
        self.earlier.store(LATEST.load(SeqCst), SeqCst);
        LATEST.store(std::ptr::from_ref(self).cast_mut(), SeqCst);
    }

    fn change(&self, from: u32, to: u32) -> bool {
        self.state.compare_exchange(from, to, SeqCst, SeqCst).is_ok()
    }

    /// The worker's whole life. It returns only if a caller has given up on it.
    #[cfg_attr(all(target_arch = "wasm32", not(feature = "threads")), allow(dead_code))]
    pub fn serve(&self) {
        while self.state.load(SeqCst) != GONE {
            if self.change(CALLED, WORKING) {
                // SAFETY: the caller frees its job only once no worker is `WORKING` on it.
                unsafe { &*self.job.load(SeqCst) }.work(self.seat.load(SeqCst));
                self.change(WORKING, IDLE);
            } else if (0..SPINS).inspect(|_| std::hint::spin_loop()).all(|_| self.state.load(Relaxed) == IDLE) {
                self.bell.wait(&self.state, IDLE);
            }
        }
    }

    /// Gives whether the worker was free to be called.
    fn call(&self, job: *mut Job, seat: usize) -> bool {
        if self.state.load(SeqCst) != IDLE || self.job.compare_exchange(null_mut(), job, SeqCst, SeqCst).is_err() {
            return false;
        }
        self.seat.store(seat, SeqCst);
        self.change(IDLE, CALLED);
        self.bell.ring(&self.state);
        true
    }
}

/// Runs `job` on this thread and up to `helpers` workers, and gives whether any task gave true.
pub fn share(job: Job, helpers: usize, patience_ms: f64) -> Result<bool> {
    /// If one of the caller's tasks panics, this waits for the workers before unwinding frees the blocks they use.
    struct Guard(*mut Job);

    impl Drop for Guard {
        fn drop(&mut self) {
            // SAFETY: the job is from a box, and `share` will not use it again.
            unsafe { finish(self.0, f64::INFINITY) };
        }
    }

    #[cfg(target_arch = "wasm32")]
    settle();
    let job = Box::into_raw(Box::new(job));
    let (guard, mut called) = (Guard(job), 0);
    for worker in workers() {
        called += usize::from(called < helpers && worker.call(job, called + 1));
    }
    // SAFETY: only `finish` frees the job.
    unsafe { &*job }.work(0);
    std::mem::forget(guard);
    // SAFETY: the job is from a box, and this is its last use.
    let found = unsafe { finish(job, patience_ms) };
    found.ok_or_else(|| error!(DeviceLost, "a worker was lost"))
}

/// Waits until no worker is on `job`, frees it, and gives whether any task gave true. `None` if a worker was lost.
///
/// # Safety
/// `job` is from `Box::into_raw`, and the caller does not use it again.
unsafe fn finish(job: *mut Job, patience_ms: f64) -> Option<bool> {
    let (mut patience, mut is_whole, mut is_in_use) = (host::Patience::new(patience_ms), true, false);
    for worker in workers().filter(|worker| worker.job.load(SeqCst) == job) {
        worker.change(CALLED, IDLE);
        while worker.state.load(SeqCst) == WORKING {
            std::hint::spin_loop();
            is_in_use |= patience.is_over() && worker.change(WORKING, GONE);
        }
        is_whole &= worker.state.load(SeqCst) != GONE;
        // A worker that was given up on may not have read its job yet.
        if !is_in_use || worker.state.load(SeqCst) != GONE {
            worker.job.store(null_mut(), SeqCst);
        }
    }
    if is_in_use {
        crate::block::never_free_existing();
        return None;
    }
    // SAFETY: the caller's promise, and no worker has the job any more.
    let job = unsafe { Box::from_raw(job) };
    is_whole.then(|| job.found.load(SeqCst))
}

/// Ends the job, if any, that an exception threw the caller out of. Its workers may be reading tensors, so this must
/// come before any tensor is freed.
#[cfg(target_arch = "wasm32")]
pub fn settle() {
    /// The job's size is no longer known, so this allows for a large one.
    const SETTLING_MS: f64 = 60_000.0;
    for worker in workers().filter(|worker| EXISTS && worker.state.load(SeqCst) != GONE) {
        let job = worker.job.load(SeqCst);
        if !job.is_null() {
            // SAFETY: on wasm only this thread makes jobs, and the frame that owned this one is gone.
            unsafe { finish(job, SETTLING_MS) };
        }
    }
}

/// Runs a kernel again for as long as it fails by losing a worker. Each loss leaves one worker fewer, so that ends.
#[inline(always)]
pub fn retried<T>(kernel: impl Fn() -> Result<T>) -> Result<T> {
    loop {
        let outcome = kernel();
        if !(EXISTS && outcome.as_ref().is_err_and(|error| error.code() == Code::DeviceLost)) {
            return outcome;
        }
    }
}
