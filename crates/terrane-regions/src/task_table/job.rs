//! A job, and what can become of it.

use std::hash::Hash;
use std::sync::Arc;

use terrane_sync::Epoch;

/// What the table must know about a job.
pub trait Job {
    /// Who answers for it.
    type Owner: Clone + Eq + Hash;
    /// Where it runs. The jobs of one target run in order.
    type Target: Copy + Eq + Hash;
    /// No two jobs of one target have the same.
    type Key: Eq + Hash;

    /// See [`Owner`](Self::Owner).
    fn owner(&self) -> &Self::Owner;
    /// See [`Target`](Self::Target).
    fn target(&self) -> Self::Target;
    /// See [`Key`](Self::Key).
    fn key(&self) -> Option<Self::Key>;
    /// Whether it is saved.
    fn is_durable(&self) -> bool;
    /// The epoch that must be on disk before its first run.
    fn after_save(&self) -> Option<Epoch> {
        None
    }
    /// Roughly, the memory that it takes.
    fn bytes(&self) -> usize;
    /// When it is next due, if it ran now. The dial is a second clock, which can be set.
    fn next_due(&self, tick: u64, dial: i64) -> Due;
}

/// Ids grow in the order of adding.
pub type JobId = u64;

/// When a job is due.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Due {
    /// At this tick, or at once if that has passed.
    Tick(u64),
    /// When the dial reads this or more.
    Dial(i64),
}

/// A job with its progress, as it is saved.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct ScheduledJob<J> {
    pub job: Arc<J>,
    pub due: Due,
    /// `u64::MAX` never runs out.
    pub runs_left: u64,
    /// Why it waits for an operator, if it does.
    pub parked: Option<Arc<str>>,
}

/// What has become of a job that was claimed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Outcome {
    /// It goes on if it has runs left.
    Ran,
    Retired,
    Dropped,
    Parked(Arc<str>),
}

/// One owner's jobs. Each that was accepted is counted in exactly one of the other six.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Tally {
    pub accepted: u64,
    pub pending: u64,
    pub parked: u64,
    pub ran: u64,
    pub retired: u64,
    pub cancelled: u64,
    pub dropped: u64,
    /// Of those pending and parked.
    pub bytes: usize,
}

impl Tally {
    pub(super) fn add(&mut self, other: &Self) {
        self.accepted += other.accepted;
        self.pending += other.pending;
        self.parked += other.parked;
        self.ran += other.ran;
        self.retired += other.retired;
        self.cancelled += other.cancelled;
        self.dropped += other.dropped;
        self.bytes += other.bytes;
    }
}

impl<J> Clone for ScheduledJob<J> {
    fn clone(&self) -> Self {
        Self { job: self.job.clone(), parked: self.parked.clone(), ..*self }
    }
}
