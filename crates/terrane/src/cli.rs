//! The command line and exit codes.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};
use terrane_server::Extensions;

use crate::plugin_tools::{BadArgument, PluginTool};
use crate::settings::{Settings, SettingsError};

/// A region-threaded world server for Minecraft Java clients.
#[derive(Parser)]
#[command(name = "terrane", version, args_conflicts_with_subcommands = true)]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: RunArguments,
}

#[derive(Subcommand)]
enum Command {
    /// Serve a world (the default)
    Run(RunArguments),
    /// Serve a throw-away world with bots, and show where its dashboard is
    Demo,
    /// Load a server with light clients that walk, build and chat
    Bots(terrane_bots::Options),
    /// Make a shard of an existing Minecraft Java server or world
    Import(crate::import::Arguments),
    /// Give players their things back after a change of network.auth has changed their ids
    MovePlayers(crate::move_players::Arguments),
    /// Make, check and test Luau plugins
    #[command(subcommand)]
    Plugin(PluginTool),
    #[command(flatten)]
    Tool(crate::tools::Tool),
    /// Print a script that completes terrane's arguments in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
struct RunArguments {
    /// The shard's folder, which is made if need be
    #[arg(long, default_value = "shard")]
    dir: PathBuf,
    /// Where to listen, in place of network.bind; port 0 picks a free one
    #[arg(long, value_name = "ADDR:PORT")]
    bind: Option<String>,
    /// A setting, in place of the one in terrane.toml
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Let players in under any name, with no account, as bots need; only on loopback
    #[arg(long)]
    offline: bool,
    /// Start without plugins; their data and tasks are kept for the next start
    #[arg(long)]
    safe_mode: bool,
}

pub(crate) fn main(extensions: Extensions) -> ExitCode {
    let CommandLine { command, run } = CommandLine::parse();
    raise_open_file_limit();
    let outcome = match command.unwrap_or(Command::Run(run)) {
        Command::Run(arguments) => serve(&arguments, extensions),
        Command::Demo => crate::demo::run(extensions),
        Command::Completions { shell } => print_completions(shell),
        Command::Bots(options) => run_bots(options),
        Command::Import(arguments) => crate::import::run(arguments),
        Command::MovePlayers(arguments) => crate::move_players::run(arguments, extensions),
        Command::Plugin(tool) => crate::plugin_tools::run(tool, extensions),
        Command::Tool(tool) => crate::tools::run(tool, extensions.registry),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    let bad_argument = error.is::<BadArgument>()
        || matches!(
            error.downcast_ref(),
            Some(terrane_bots::Error::BadName(_) | terrane_bots::Error::BadAddress { .. })
        );
    ExitCode::from(if bad_argument || error.is::<SettingsError>() { 2 } else { 1 })
}

fn serve(
    RunArguments { dir, bind, set, offline, safe_mode }: &RunArguments,
    extensions: Extensions,
) -> anyhow::Result<()> {
    let load = if *offline { Settings::load_offline } else { Settings::load };
    let mut settings = load(dir, set, bind.as_deref())?;
    settings.safe_mode = *safe_mode;
    crate::run::run(dir, settings, extensions, |_, _| {})
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut CommandLine::command(), "terrane", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

fn run_bots(options: terrane_bots::Options) -> anyhow::Result<()> {
    let as_json = options.json;
    let report = terrane_bots::run(options)?;
    println!("{}", if as_json { report.to_json() } else { report.to_string() });
    Ok(())
}

/// Each connection is a file, and the usual soft limit is only 1,024.
fn raise_open_file_limit() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let Rlimit { maximum, .. } = getrlimit(Resource::Nofile);
        // Where the hard limit is "unlimited" this can be refused; the soft one then stays.
        let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
    }
}
