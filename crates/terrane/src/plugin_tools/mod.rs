//! `terrane plugin new`, `check` and `test`.

mod check;
mod log;
mod new;
mod place;
mod test;

use std::path::PathBuf;
use std::time::Duration;

use clap::{Subcommand, value_parser};
use terrane_script::Harness;
use terrane_server::Extensions;

use self::place::Place;

const DEFAULT_TIMEOUT_SECONDS: u64 = 60;

#[derive(Subcommand)]
pub(crate) enum PluginTool {
    /// Make a working plugin, with a test and types for the editor
    New {
        /// A new folder or NAME.luau; for an example, shard/plugins/NAME by default
        #[arg(required_unless_present = "example")]
        path: Option<PathBuf>,
        /// Copy one of the example plugins
        #[arg(long, value_name = "NAME", value_parser = new::example_names())]
        example: Option<String>,
    },
    /// Start a plugin on a throw-away world, and list what it registers
    Check {
        /// The plugin's folder or file
        path: PathBuf,
    },
    /// Run a plugin's tests on the real engine, with fake players
    Test {
        /// The plugin's folder or file
        path: PathBuf,
        /// Only the tests with this text in their names
        filter: Option<String>,
        /// Stop a test that takes longer
        #[arg(long, value_name = "S", default_value_t = DEFAULT_TIMEOUT_SECONDS)]
        #[arg(value_parser = value_parser!(u64).range(1..=86_400))]
        timeout_seconds: u64,
    },
}

/// The command line is at fault, not the plugin.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct BadArgument(String);

pub(crate) fn run(tool: PluginTool, extensions: Extensions) -> anyhow::Result<()> {
    let harness = |seconds| Harness {
        commands: terrane_commands::built_in,
        extensions,
        timeout: Duration::from_secs(seconds),
    };
    match tool {
        PluginTool::New { path, example } => new::new(path, example.as_deref()),
        PluginTool::Check { path } => {
            check::check(&harness(DEFAULT_TIMEOUT_SECONDS), &Place::existing(&path)?)
        }
        PluginTool::Test { path, filter, timeout_seconds } => test::test(
            harness(timeout_seconds),
            Place::existing(&path)?,
            filter.unwrap_or_default(),
        ),
    }
}
