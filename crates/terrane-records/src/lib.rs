//! Saved forms and their migrations.
//!
//! This crate is internal to Terrane and makes no stability promise. It turns live state into
//! records and back, so the crates that hold that state know no save. `docs/saves.md` lists the
//! records.

pub mod scoreboard;
