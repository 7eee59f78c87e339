//! Shares numbered tasks between the caller and rayon's workers.
//!
//! A page's main thread may not wait, so the caller takes tasks like any worker and then spins only for those already
//! begun. A worker that is slow to wake, or never started, costs nothing but its help. What a task computes never
//! depends on which thread runs it or on how many there are.

/// Below this many bytes touched, waking a worker takes longer than the work that it would take over.
const WORTH_SHARING: usize = 2 << 20;
/// About how many bytes a task touches.
const TASK_BYTES: usize = 64 << 10;

/// The threads that one job runs on, counting the caller.
#[derive(Clone, Copy)]
pub struct Team(usize);

impl Team {
    pub const ALONE: Self = Self(1);

    /// For a job that touches `count` items of `bytes` each.
    pub fn for_job(threads: usize, count: usize, bytes: usize) -> Self {
        Self(if count.saturating_mul(bytes) < WORTH_SHARING { 1 } else { threads })
    }

    /// Fewer threads, if each needs scratch space for rows of so many bytes that all of it would be a burden.
    pub fn for_rows(self, bytes: usize) -> Self {
        const ROWS_IN_ALL: usize = 32 << 20;
        Self(self.0.min(ROWS_IN_ALL / bytes.max(1)).max(1))
    }

    pub fn size(self) -> usize {
        self.0
    }

    /// Calls `task(number, seat)` for each number below `count`. Tasks that run at once have different seats.
    pub fn run(self, count: usize, task: &(dyn Fn(usize, usize) + Sync)) {
        #[cfg(feature = "threads")]
        if self.0 > 1 && count > 1 {
            return pool::share(self.0.min(count) - 1, count, task);
        }
        (0..count).for_each(|number| task(number, 0));
    }

    /// Calls `task(start, count, seat)` for runs that cover `total` items of `bytes` each.
    pub fn split(self, total: usize, bytes: usize, task: &(dyn Fn(usize, usize, usize) + Sync)) {
        // One thread works in runs too: an engine swaps in optimised code only between calls.
        let step = (TASK_BYTES / bytes.max(1)).max(1);
        self.run(total.div_ceil(step), &|number, seat| task(number * step, step.min(total - number * step), seat));
    }
}

#[cfg(feature = "threads")]
pub mod pool {
    use rayon_core::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};
    use std::cell::RefCell;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    thread_local! {
        /// A pool cannot grow, so an engine that wants more workers than there are adds one.
        static POOLS: RefCell<Vec<ThreadPool>> = const { RefCell::new(Vec::new()) };
    }

    /// Workers that take no tasks until they are enlisted, and that end if this is dropped first.
    pub struct Recruits(ThreadPool);

    impl Recruits {
        /// `spawn` has each builder run on a thread of its own.
        pub fn new(count: usize, mut spawn: impl FnMut(ThreadBuilder)) -> Option<Self> {
            let builder = ThreadPoolBuilder::new().num_threads(count).spawn_handler(|thread| {
                spawn(thread);
                Ok(())
            });
            builder.build().ok().map(Self)
        }

        pub fn enlist(self) {
            POOLS.with_borrow_mut(|pools| pools.push(self.0));
        }
    }

    struct Job {
        task: &'static (dyn Fn(usize, usize) + Sync),
        count: usize,
        next: AtomicUsize,
        done: AtomicUsize,
    }

    impl Job {
        fn work(&self, seat: usize) {
            loop {
                let number = self.next.fetch_add(1, Ordering::Relaxed);
                if number >= self.count {
                    return;
                }
                (self.task)(number, seat);
                self.done.fetch_add(1, Ordering::Release);
            }
        }
    }

    pub(super) fn share(helpers: usize, count: usize, task: &(dyn Fn(usize, usize) + Sync)) {
        // SAFETY: this function returns only once every number is done, and a worker that comes later draws a number
        // past the end and never calls `task`.
        let task = unsafe {
            std::mem::transmute::<&(dyn Fn(usize, usize) + Sync), &'static (dyn Fn(usize, usize) + Sync)>(task)
        };
        let job = Arc::new(Job { task, count, next: AtomicUsize::new(0), done: AtomicUsize::new(0) });
        POOLS.with_borrow(|pools| {
            let workers = pools.iter().flat_map(|pool| std::iter::repeat_n(pool, pool.current_num_threads()));
            for (seat, pool) in (1..=helpers).zip(workers) {
                let job = job.clone();
                pool.spawn(move || job.work(seat));
            }
        });
        job.work(0);
        while job.done.load(Ordering::Acquire) < count {
            std::hint::spin_loop();
        }
    }
}
