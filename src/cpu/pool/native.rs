//! Workers as threads of the operating system.

use super::{GONE, Worker, workers};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Mutex, OnceLock};
use std::thread::{self, Thread};

/// Starts workers until there are `count`, or until the system refuses one.
pub fn ensure_workers(count: usize) {
    static ENLISTING: Mutex<()> = Mutex::new(());
    let _only = ENLISTING.lock();
    for _ in workers().filter(|worker| worker.state.load(SeqCst) != GONE).count()..count {
        let worker: &'static Worker = Box::leak(Box::new(Worker::new()));
        let life = move || {
            // The caller runs the kernel again, so a panic that is not this thread's own reaches it too.
            drop(catch_unwind(AssertUnwindSafe(|| worker.serve())));
            worker.state.store(GONE, SeqCst);
        };
        let Ok(handle) = thread::Builder::new().name("strew".into()).spawn(life) else { return };
        worker.bell.0.get_or_init(|| handle.thread().clone());
        worker.enlist();
    }
}

/// Puts a worker to sleep and wakes it.
#[derive(Default)]
pub struct Bell(OnceLock<Thread>);

impl Bell {
    /// May return early. A ring that came first is not missed.
    pub fn wait(&self, _state: &AtomicU32, _idle: u32) {
        thread::park();
    }

    pub fn ring(&self, _state: &AtomicU32) {
        self.0.get().inspect(|thread| thread.unpark());
    }
}

/// A native thread cannot end unnoticed, so the caller waits for as long as it takes.
pub struct Patience;

impl Patience {
    pub fn new(_milliseconds: f64) -> Self {
        Self
    }

    pub fn is_over(&mut self) -> bool {
        thread::yield_now();
        false
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Job, retried, share};
    use super::*;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, AtomicUsize};

    /// The tests share the pool, and one of them costs it a worker.
    static TURN: Mutex<()> = Mutex::new(());

    #[test]
    fn a_caller_that_panics_waits_for_its_workers() {
        static BEGUN: AtomicBool = AtomicBool::new(false);
        static ENDED: AtomicBool = AtomicBool::new(false);
        let _turn = TURN.lock();
        ensure_workers(1);
        let task = |_, seat| {
            if seat == 0 {
                thread::sleep(std::time::Duration::from_millis(1));
                assert!(!BEGUN.load(SeqCst), "this test's own panic");
            } else if !BEGUN.swap(true, SeqCst) {
                thread::sleep(std::time::Duration::from_millis(500));
                ENDED.store(true, SeqCst);
            }
            false
        };
        while catch_unwind(|| share(Job::new(100, 1, Box::new(task)), 1, 0.0)).is_ok() {
            BEGUN.store(false, SeqCst);
            ENDED.store(false, SeqCst);
        }
        assert!(ENDED.load(SeqCst));
    }

    #[test]
    fn a_job_whose_worker_panics_is_run_again() {
        static HAS_PANICKED: AtomicBool = AtomicBool::new(false);
        let _turn = TURN.lock();
        ensure_workers(1);
        let count_tasks = || {
            let done = Arc::new(AtomicUsize::new(0));
            let counter = done.clone();
            let task = move |_, seat| {
                assert!(seat == 0 || HAS_PANICKED.swap(true, SeqCst), "this test's own panic");
                thread::sleep(std::time::Duration::from_micros(100));
                counter.fetch_add(1, SeqCst);
                false
            };
            share(Job::new(100, 1, Box::new(task)), 1, 0.0).map(|_| done.load(SeqCst))
        };
        // The worker may be too slow to take part in any one job.
        while !HAS_PANICKED.load(SeqCst) {
            assert_eq!(retried(count_tasks), Ok(100));
        }
        assert_eq!(retried(count_tasks), Ok(100));
    }
}
