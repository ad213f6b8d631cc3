//! Terrane's concurrency primitives: the single-writer cell, the mailbox, the save gate, the outlet,
//! sharded and shared locks and the owner check, all built on [`shim`] so that loom can model the real code.
//!
//! This crate is internal to Terrane and makes no stability promise.

mod gate;
mod mailbox;
mod outlet;
mod owner;
mod sharded;
mod shared_lock;
pub mod shim;
mod swmr;

pub use gate::{
    CutReport, Epoch, Gate, Pace, Pass, Patience, Stalled, Who, within_step_of_another,
};
pub use mailbox::{Mailbox, Refused, Slot};
pub use outlet::{Outlet, Turn};
pub use owner::{GlobalOwner, GlobalToken, WrongThread};
pub use sharded::Sharded;
pub use shared_lock::{SharedGuard, SharedLock, time_under_shared_locks};
pub use swmr::{Snapshot, Swmr};
