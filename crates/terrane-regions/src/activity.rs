//! What each tick thread is doing at this moment, for a profiler and a watchdog to look at.
//!
//! A thread writes only its own [`Post`], with relaxed stores, and reads no clock for it. Nothing is
//! ordered by them: a [`Sighting`] can mix two neighbouring steps, which costs a profile one sample,
//! and it is exact once the thread stands still. Looking takes no lock that a turn ever holds.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicU64};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread::{self, Thread};

use crossbeam::utils::CachePadded;
use terrane_sync::Who;

use crate::CellPos;

/// No region has either id.
const IDLE: u64 = 0;
const GLOBAL: u64 = u64::MAX;
const NO_CELL: u64 = 1 << 63;

/// A part of a turn. The game numbers its own from [`FIRST_OF_GAME`](Self::FIRST_OF_GAME).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Phase(pub u8);

/// One look at one thread.
#[derive(Clone, Debug)]
pub struct Sighting {
    /// The thread.
    pub thread: Thread,
    /// It changes with every step that the thread ends.
    pub steps: u64,
    /// `None` if it has nothing to do.
    pub work: Option<Work>,
}

/// What a thread is busy with.
#[derive(Clone, Copy, Debug)]
pub struct Work {
    /// A region or the global tick.
    pub who: Who,
    /// The part of the turn.
    pub phase: Phase,
    /// Some cell of the region.
    pub anchor: Option<CellPos>,
    /// The cell that the work is for, unless it is for all.
    pub cell: Option<CellPos>,
    /// The game's own number for a place in that cell, or 0.
    pub spot: u32,
    /// The game's own number for the code that runs, or 0.
    pub label: u32,
}

/// Ends a [`label`] when dropped.
#[must_use]
pub struct Labelled(u32);

/// The posts of one engine's threads.
#[derive(Default)]
pub(crate) struct Roster(Mutex<Vec<(Thread, Weak<CachePadded<Post>>)>>);

#[derive(Default)]
struct Post {
    who: AtomicU64,
    steps: AtomicU64,
    anchor: AtomicU64,
    cell: AtomicU64,
    world: AtomicU32,
    spot: AtomicU32,
    label: AtomicU32,
    phase: AtomicU8,
}

thread_local! {
    static POST: Arc<CachePadded<Post>> = Arc::default();
}

impl Phase {
    /// Mail and the global tick's steps.
    pub const MAIL: Self = Self(0);
    /// The tick, until the game says more.
    pub const TICK: Self = Self(1);
    /// Waiting at the gate, and capturing.
    pub const SAVE: Self = Self(2);
    /// Merging, splitting and unloading.
    pub const RESHAPE: Self = Self(3);
    /// The lowest number that the engine does not use.
    pub const FIRST_OF_GAME: u8 = 4;
}

/// This thread begins a phase, in no cell yet.
#[inline]
pub fn enter(phase: Phase) {
    POST.with(|post| {
        post.phase.store(phase.0, Relaxed);
        post.cell.store(NO_CELL, Relaxed);
    });
}

/// This thread works for `cell` from now on.
#[inline]
pub fn visit(cell: CellPos, spot: u32) {
    POST.with(|post| {
        post.cell.store(pack(Some(cell)), Relaxed);
        post.spot.store(spot, Relaxed);
    });
}

/// This thread runs the code with this number. The label before it comes back afterwards.
#[inline]
pub fn label(label: u32) -> Labelled {
    POST.with(|post| {
        let before = post.label.load(Relaxed);
        post.label.store(label, Relaxed);
        Labelled(before)
    })
}

/// Whom this thread works for, if it is a tick thread at work.
pub fn current() -> Option<Who> {
    POST.with(|post| who_of(post.who.load(Relaxed)))
}

/// While `wait` runs, this thread is seen as having nothing to do.
pub(crate) fn while_idle(wait: impl FnOnce()) {
    let who = POST.with(|post| post.who.swap(IDLE, Relaxed));
    wait();
    POST.with(|post| post.who.store(who, Relaxed));
}

pub(crate) fn begin(who: Who, anchor: Option<CellPos>) {
    enter(Phase::SAVE);
    POST.with(|post| {
        post.count_step();
        post.anchor.store(pack(anchor), Relaxed);
        post.world.store(anchor.map_or(0, |cell| cell.world), Relaxed);
        post.who.store(if let Who::Region(id) = who { id } else { GLOBAL }, Relaxed);
    });
}

pub(crate) fn end() {
    POST.with(|post| post.who.store(IDLE, Relaxed));
}

/// Counts a step, and runs `safepoint` as [`Phase::SAVE`].
#[inline]
pub(crate) fn between_steps(safepoint: impl FnOnce()) {
    POST.with(|post| {
        post.count_step();
        let (phase, cell) = (post.phase.load(Relaxed), post.cell.load(Relaxed));
        post.phase.store(Phase::SAVE.0, Relaxed);
        post.cell.store(NO_CELL, Relaxed);
        safepoint();
        post.phase.store(phase, Relaxed);
        post.cell.store(cell, Relaxed);
    });
}

impl Drop for Labelled {
    #[inline]
    fn drop(&mut self) {
        POST.with(|post| post.label.store(self.0, Relaxed));
    }
}

impl Roster {
    /// Lists the calling thread until it ends.
    pub(crate) fn enrol(&self) {
        let mut posts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        posts.retain(|(_, post)| post.strong_count() > 0);
        posts.push((thread::current(), POST.with(Arc::downgrade)));
    }

    pub(crate) fn look(&self) -> Vec<Sighting> {
        let posts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        posts.iter().filter_map(|(thread, post)| Some(post.upgrade()?.look(thread))).collect()
    }
}

impl Post {
    #[inline]
    fn count_step(&self) {
        self.steps.store(self.steps.load(Relaxed).wrapping_add(1), Relaxed);
    }

    fn look(&self, thread: &Thread) -> Sighting {
        let (who, world) = (self.who.load(Relaxed), self.world.load(Relaxed));
        let unpack = |cell: &AtomicU64| {
            let bits = Some(cell.load(Relaxed)).filter(|&bits| bits != NO_CELL)?;
            Some(CellPos { world, x: (bits >> 32) as i32, z: bits as i32 })
        };
        let work = who_of(who).map(|who| Work {
            who,
            phase: Phase(self.phase.load(Relaxed)),
            anchor: unpack(&self.anchor),
            cell: unpack(&self.cell),
            spot: self.spot.load(Relaxed),
            label: self.label.load(Relaxed),
        });
        Sighting { thread: thread.clone(), steps: self.steps.load(Relaxed), work }
    }
}

fn who_of(bits: u64) -> Option<Who> {
    match bits {
        IDLE => None,
        GLOBAL => Some(Who::Global),
        id => Some(Who::Region(id)),
    }
}

#[inline]
fn pack(cell: Option<CellPos>) -> u64 {
    cell.map_or(NO_CELL, |cell| u64::from(cell.x as u32) << 32 | u64::from(cell.z as u32))
}
