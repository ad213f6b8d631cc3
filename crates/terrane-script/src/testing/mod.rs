//! Tries plugins out on the real engine, for `terrane plugin check` and `terrane plugin test`.
//!
//! `test.d.luau` says what a test can do.

mod actions;
mod client;
mod dialogs;
mod entities;
mod objects;
mod position;
mod recorder;
mod stage;
mod suite;

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use terrane_plugins::Manifest;
use terrane_server::{Commands, Extensions};

use self::stage::{Stage, say};
pub use self::suite::Suite;
use crate::sources::Listing;

/// What the throw-away servers are made of.
#[derive(Clone)]
pub struct Harness {
    /// Makes the command system.
    pub commands: fn() -> Rc<dyn Commands>,
    /// Types added through the library.
    pub extensions: Extensions,
    /// For each test, on the wall clock.
    pub timeout: Duration,
}

impl Harness {
    /// Loads and starts the plugin `name` in `folder` as a server would, with its `config.toml` and
    /// the plugins that it needs.
    pub fn check(&self, folder: &Path, name: &str) -> Result<Manifest, String> {
        let sources = Listing::of(folder, name).and_then(|it| it.read()).map_err(say)?;
        let (mut stage, manifest) =
            Stage::open(self, recorder::gather(folder, sources, &[], true)?)?;
        stage.pass(1)?;
        stage.take_faults().into_iter().next().map_or(Ok(manifest), Err)
    }

    fn too_slow(&self) -> String {
        format!(
            "stopped after {} s; if that is too soon, raise --timeout-seconds",
            self.timeout.as_secs()
        )
    }
}
