//! Luau plugins.
//!
//! Code holds no state and state holds no code. A plugin is compiled once; each thread that runs it
//! builds a frozen VM of its own, so callbacks on different threads share nothing, and a reload
//! loses nothing.

mod api;
mod archive;
mod code;
mod config;
mod config_template;
mod current;
mod data;
mod error;
mod first_world;
mod host;
mod installer;
mod program;
mod sandbox;
mod script;
mod sources;
pub mod starter;
mod testing;
#[cfg(test)]
mod tests;
mod watch;

use std::time::Duration;

pub use archive::read_scripts;
pub use config_template::read_config;
pub use error::ScriptError;
pub use host::{Host, StartError};
pub use script::Script;
pub use sources::{check_name, plugin_names};
pub use testing::{Harness, Suite};

/// What a script may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// For each plugin on each thread.
    pub memory_bytes: usize,
    /// Of CPU time, for each callback and for top-level code.
    pub budget: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self { memory_bytes: 64 << 20, budget: Duration::from_millis(50) }
    }
}
