//! Parallel phases inside one region.
//!
//! A `par_iter` on a shared pool would make one region wait behind another's phase. Here the tick
//! thread claims items from a counter itself, helpers claim from the same counter if and when they
//! get to run, and the tick thread waits only for items that a helper has already claimed.
//!
//! A helper may start after the phase is over, so it cannot hold a borrow. It holds a raw pointer,
//! which it follows only for an item that it has claimed and not yet reported; [`share_out`] does
//! not return, or unwind, before every item is reported.
//!
//! For the same reason a helper needs no pass of the save gate: an item lies within the tick thread's
//! step. A pass of its own would wait for a cut, which waits for the tick thread, which waits for it.
#![allow(unsafe_code)]

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::{Duration, Instant};

use terrane_sync::shim::atomic::{AtomicUsize, Ordering};
use terrane_sync::shim::{Arc, Condvar, Mutex};
use terrane_sync::within_step_of_another;

/// How many calls can wait for each helper. A tick has many short phases, and a helper that wakes too
/// late for one must find a call for the phase that runs by then.
const CALLS_PER_HELPER: usize = 32;
/// A helper's last item mostly ends within this time, and waking a sleeping core can take as long.
const SPIN: Duration = Duration::from_micros(if cfg!(loom) { 0 } else { 300 });

/// A pool of threads that lend hands to regions.
pub struct PhasePool {
    pool: Option<rayon::ThreadPool>,
    /// Calls for help that no thread has taken up. Bounds the pool's queue.
    unanswered: Arc<AtomicUsize>,
}

/// A call for help with one phase.
pub struct Helper(Arc<Phase>);

struct Phase {
    items: usize,
    next: AtomicUsize,
    run_item: ItemFn,
    progress: Mutex<Progress>,
    finished: Condvar,
}

#[derive(Default)]
struct Progress {
    reported: usize,
    panic: Option<Box<dyn Any + Send>>,
}

struct ItemFn(*const (dyn Fn(usize) + Sync));
// SAFETY: the closure is `Sync`, and is only called through a shared reference.
unsafe impl Send for ItemFn {}
// SAFETY: as for `Send`.
unsafe impl Sync for ItemFn {}

struct FirstItem<T>(*mut T);
// SAFETY: each item is reached by exactly one thread, which is sending it.
unsafe impl<T: Send> Sync for FirstItem<T> {}

impl PhasePool {
    /// Starts `helpers` threads, each of which first runs `on_start`.
    pub fn new(name: &'static str, helpers: usize, on_start: fn()) -> std::io::Result<Self> {
        let builder = rayon::ThreadPoolBuilder::new()
            .num_threads(helpers)
            .thread_name(move |index| format!("{name}-{}", index + 1))
            .start_handler(move |_| on_start());
        let pool = (helpers > 0).then(|| builder.build()).transpose();
        let pool = pool.map_err(std::io::Error::other)?;
        Ok(Self { pool, unanswered: Arc::new(AtomicUsize::new(0)) })
    }

    /// How many threads can work on a phase, with the one that starts it.
    pub fn threads(&self) -> usize {
        1 + self.pool.as_ref().map_or(0, |pool| pool.current_num_threads())
    }

    /// Runs `work` on every item, in no fixed order. `work` must not start a phase of its own.
    pub fn for_each<T: Send>(&self, items: &mut [T], work: impl Fn(&mut T) + Sync) {
        let Some(pool) = self.pool.as_ref().filter(|_| items.len() > 1) else {
            return items.iter_mut().for_each(work);
        };
        let helpers = pool.current_num_threads();
        let room =
            (helpers * CALLS_PER_HELPER).saturating_sub(self.unanswered.load(Ordering::Relaxed));
        share_out(items, work, room.min(helpers).min(items.len() - 1), |helper| {
            let unanswered = self.unanswered.clone();
            unanswered.fetch_add(1, Ordering::Relaxed);
            pool.spawn(move || {
                unanswered.fetch_sub(1, Ordering::Relaxed);
                helper.help();
            });
        });
    }
}

/// Runs `work` on every item, here and on whichever of the `helpers` that `dispatch` gets to run.
/// A panic in any of them resumes here.
pub fn share_out<T: Send>(
    items: &mut [T],
    work: impl Fn(&mut T) + Sync,
    helpers: usize,
    mut dispatch: impl FnMut(Helper),
) {
    let first = &FirstItem(items.as_mut_ptr());
    let run_item = |index: usize| {
        // SAFETY: the counter gives out each index below `items.len()` once.
        work(unsafe { &mut *first.0.add(index) })
    };
    let run_item: &(dyn Fn(usize) + Sync) = &run_item;
    // SAFETY: this only erases the lifetime; the module's description says why none is outlived.
    let run_item = ItemFn(unsafe {
        std::mem::transmute::<&(dyn Fn(usize) + Sync), *const (dyn Fn(usize) + Sync)>(run_item)
    });
    let phase = Arc::new(Phase {
        items: items.len(),
        next: AtomicUsize::new(0),
        run_item,
        progress: Mutex::new(Progress::default()),
        finished: Condvar::new(),
    });
    let dispatched = catch_unwind(AssertUnwindSafe(|| {
        (0..helpers).for_each(|_| dispatch(Helper(phase.clone())));
    }));
    phase.claim_items();
    phase.spin_until_finished();
    let mut progress = phase.progress.lock();
    while progress.reported < phase.items {
        phase.finished.wait(&mut progress);
    }
    if let Some(panic) = progress.panic.take().or(dispatched.err()) {
        drop(progress);
        resume_unwind(panic);
    }
}

impl Helper {
    /// Works on the phase until no item is left to claim.
    pub fn help(self) {
        within_step_of_another(|| self.0.claim_items());
    }
}

impl Phase {
    fn spin_until_finished(&self) {
        let started = Instant::now();
        while started.elapsed() < SPIN && self.progress.lock().reported < self.items {
            for _ in 0..32 {
                std::hint::spin_loop();
            }
        }
    }

    fn claim_items(&self) {
        let (mut done, mut panic) = (0, None);
        loop {
            let index = self.next.fetch_add(1, Ordering::Relaxed);
            if index >= self.items {
                break;
            }
            // SAFETY: this item is claimed and not reported, so `share_out` has not returned.
            let run_item = unsafe { &*self.run_item.0 };
            panic = catch_unwind(AssertUnwindSafe(|| run_item(index))).err().or(panic);
            done += 1;
        }
        if done > 0 {
            // The lock also publishes the items' new contents to the tick thread.
            let mut progress = self.progress.lock();
            progress.reported += done;
            progress.panic = progress.panic.take().or(panic);
            self.finished.notify_one();
        }
    }
}
