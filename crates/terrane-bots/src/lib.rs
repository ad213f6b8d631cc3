//! A load generator: light clients that walk, build, fight and chat.
//!
//! This crate is internal to Terrane and makes no stability promise.
//!
//! Bots often share a machine with the server that they measure, so all of them run on the calling
//! thread, and they decode only the chunks that they move in.

mod activity;
mod bot;
mod failure;
mod fighting;
mod legs;
mod options;
mod report;
mod route;
mod swarm;
mod terrain;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

pub use options::Options;
pub use report::{Latency, Report};

/// Why there was no run to report on.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error(
        "'{0}' is not a player name: --prefix and the number must be at most 16 of A-Z, a-z, 0-9 and _"
    )]
    BadName(String),
    #[error("'{address}' is not a usable ADDR:PORT: {cause}")]
    BadAddress { address: String, cause: std::io::Error },
    #[error("cannot join {address}: {cause}")]
    CannotJoin { address: String, cause: String },
    #[error("cannot start the bots' event loop: {0}")]
    Runtime(std::io::Error),
}

/// Lets other threads watch and end a run. Clones refer to the same run.
#[derive(Clone, Debug, Default)]
pub struct Control(Arc<Shared>);

/// Runs bots until their time is up or none is left. It blocks, so it is not for async code.
///
/// The first bot joins alone. If it cannot, that is the error; later failures are in the report.
pub fn run(options: Options) -> Result<Report, Error> {
    run_with(options, &Control::default())
}

/// Like [`run`], under `control`.
pub fn run_with(options: Options, control: &Control) -> Result<Report, Error> {
    options.check_names()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    tokio::task::LocalSet::new()
        .block_on(&runtime.map_err(Error::Runtime)?, swarm::run(options, control))
}

impl Control {
    /// How many bots have entered the world so far.
    pub fn joined(&self) -> u32 {
        self.0.joined.load(Relaxed)
    }

    /// How many bots are in the world and have finished flying to their group's place.
    pub fn arrived(&self) -> u32 {
        self.0.arrived.load(Relaxed)
    }

    /// How many bots could not join or have lost their connection.
    pub fn failed(&self) -> u32 {
        self.0.failed.load(Relaxed)
    }

    /// Ends the run at its next tick.
    pub fn stop(&self) {
        self.0.stop.store(true, Relaxed);
    }

    fn is_stopped(&self) -> bool {
        self.0.stop.load(Relaxed)
    }

    fn publish(&self, joined: u32, arrived: u32, failed: u32) {
        self.0.joined.store(joined, Relaxed);
        self.0.arrived.store(arrived, Relaxed);
        self.0.failed.store(failed, Relaxed);
    }
}

/// Independent gauges: no other memory is published through them.
#[derive(Debug, Default)]
struct Shared {
    joined: AtomicU32,
    arrived: AtomicU32,
    failed: AtomicU32,
    stop: AtomicBool,
}

const TICKS_PER_SECOND: u32 = 20;
