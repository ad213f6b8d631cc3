//! What clients see and say: who is shown what, the world's changes as packets, and packets as actions.
//!
//! This crate is internal to Terrane and makes no stability promise.
//!
//! On each beat a [`CellView`] encodes its cell's changes once, as a *feed*, and each [`Viewer`] copies
//! the parts that concern it. What the global tick tells clients goes through the [`Outbox`].

#![allow(missing_docs, reason = "a name that says it all needs no comment")]

mod beat;
mod cell;
mod chunks;
mod entities;
mod input;
mod outbox;
mod pacing;
mod sink;
mod terrain;
mod viewer;

pub use self::beat::{Beat, ViewSettings};
pub use self::cell::{CellView, RegionView, VisibleCells};
pub use self::entities::{Looks, sound_packet};
pub use self::input::Request;
pub use self::outbox::Outbox;
pub use self::sink::ClientSink;
pub use self::terrain::{
    EditedCells, LightChange, NeighbourReadings, Repack, Repacked, StaleChunks, TerrainView,
    quarantined_column,
};
pub use self::viewer::{Viewer, WorldNow, respawn_packet};
