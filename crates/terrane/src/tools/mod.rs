//! The commands that work on a shard's folder: their arguments and what they print.

mod report;
mod secrets;
mod server_files;
mod settings_file;

use std::io::{self, BufWriter};
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::Context;
use clap::{ArgGroup, Args, Subcommand};
use terrane_records::WorldSurvey;
use terrane_store::Registry;
use terrane_store::tools::{Filter, Tools, parse_time};
use terrane_world::WorldName;

pub(crate) use self::report::Report;
use self::server_files::ShardFiles;
use crate::settings::Settings;

#[derive(Subcommand)]
pub(crate) enum Tool {
    /// Check every byte of the newest save of a shard or a backup; exit 0 only if it is whole
    Verify(Shard),
    /// Copy the newest save, settings, lists, plugins and secret files, even while the server runs
    Backup {
        #[command(flatten)]
        shard: Shard,
        /// A folder, which gets only what is new, or a file whose name ends in .tar.zst
        #[arg(long, value_name = "PATH")]
        to: PathBuf,
        #[command(flatten)]
        overrides: Overrides,
    },
    /// Go back to a backup or to an earlier save, and set the present one aside
    #[command(group = ArgGroup::new("source").required(true))]
    Restore {
        #[command(flatten)]
        shard: Shard,
        /// A backup: a folder, a .tar.zst or a .tar
        #[arg(long, value_name = "PATH", group = "source")]
        from: Option<PathBuf>,
        /// The newest kept save at or before "10m ago", "14:30", "2026-03-01 14:30" or RFC 3339
        #[arg(long, value_name = "TIME", value_parser = parse_time, group = "source")]
        at: Option<SystemTime>,
        /// Also take who gets in from the backup: its lists, secrets and settings of access
        #[arg(long, conflicts_with = "at")]
        with_access: bool,
        /// Do not ask, even if the kept save is over a minute older than --at
        #[arg(long)]
        yes: bool,
        #[command(flatten)]
        overrides: Overrides,
    },
    /// Mend corrupt records, such as quarantined chunks, and keep all else as it is
    Repair {
        #[command(flatten)]
        shard: Shard,
        /// Take each corrupt record from this backup
        #[arg(long, value_name = "PATH")]
        from: Option<PathBuf>,
        /// Delete those that have no copy; a deleted chunk is generated anew
        #[arg(long)]
        drop: bool,
        #[command(flatten)]
        overrides: Overrides,
    },
    /// Print the records of a shard or a backup as lines of JSON
    Inspect {
        #[command(flatten)]
        shard: Shard,
        /// Only records of this type, such as player or terrane:chunk; may be repeated
        #[arg(long = "type", value_name = "NAME")]
        types: Vec<String>,
        /// Only records whose keys start with these bytes; a UUID will do
        #[arg(long, value_name = "HEX", value_parser = parse_key)]
        key: Option<Box<[u8]>>,
        /// Only the records of this world; a copy has only what differs from its source
        #[arg(long, value_name = "NAME")]
        world: Option<WorldName>,
        /// Read the newest kept save at or before this time
        #[arg(long, value_name = "TIME", value_parser = parse_time)]
        at: Option<SystemTime>,
        /// List the kept saves instead
        #[arg(long, conflicts_with_all = ["types", "key", "world", "at"])]
        saves: bool,
        /// List the worlds instead
        #[arg(long, conflicts_with_all = ["types", "key", "world", "saves"])]
        worlds: bool,
    },
}

#[derive(Args)]
pub(crate) struct Shard {
    /// The shard's folder
    #[arg(long, default_value = "shard")]
    dir: PathBuf,
}

#[derive(Args)]
pub(crate) struct Overrides {
    /// A setting that the server gets with --set, so that the secret file that it names is copied too
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl Tool {
    fn shard_files(&self) -> anyhow::Result<ShardFiles> {
        let (overrides, with_access) = match self {
            Self::Backup { overrides, .. } | Self::Repair { overrides, .. } => (overrides, false),
            Self::Restore { overrides, with_access, .. } => (overrides, *with_access),
            _ => return Ok(ShardFiles::default()),
        };
        Settings::check_pairs(&overrides.set)?;
        Ok(ShardFiles { overrides: overrides.set.clone(), with_access })
    }
}

pub(crate) fn run(tool: Tool, registry: Registry) -> anyhow::Result<()> {
    let report = Report::new();
    let progress = &|progress| report.progress(progress);
    let server_files = &tool.shard_files()?;
    let tools = Tools {
        registry,
        server_files,
        identity: &["terrane:level", "terrane:identity"],
        read_worlds: Some(|save| Box::new(WorldSurvey::read(save))),
        progress,
    };
    match tool {
        Tool::Verify(Shard { dir }) => {
            let (save, damage) = tools.verify(&dir)?;
            report.verdict(&dir, &save, &damage)?;
        }
        Tool::Backup { shard, to, .. } => {
            let written = tools.back_up(&shard.dir, &to).context("no backup was made")?;
            report.written("Backed up", &to, &written);
            report.completeness("the backup", &written)?;
        }
        Tool::Restore { shard: Shard { dir }, from: Some(backup), .. } => {
            let written = tools.restore_from(&dir, &backup)?;
            report.written("Restored", &dir, &written);
            report.completeness("the restored server", &written)?;
        }
        Tool::Restore { shard: Shard { dir }, from: None, at, yes, .. } => {
            let wanted = at.context("--from or --at is needed")?;
            let nearest = tools.save_at(&dir, wanted)?;
            if !yes {
                report.confirm_gap(&nearest, wanted)?;
            }
            let written = tools.restore_at(&dir, nearest.saved_at)?;
            report.written("Restored", &dir, &written);
            report.gap(&written.save, wanted);
        }
        Tool::Repair { shard: Shard { dir }, from, drop, .. } => {
            report.repaired(&dir, tools.repair(&dir, from.as_deref(), drop)?);
        }
        Tool::Inspect { shard, saves: true, .. } => report.saves(&tools.kept_saves(&shard.dir)?),
        Tool::Inspect { shard, worlds: true, at, .. } => {
            let survey = tools.read(&shard.dir, at, WorldSurvey::read)?;
            report.worlds(&survey);
            survey.require_whole().context("this list may be incomplete")?;
        }
        Tool::Inspect { shard, types, key, world, at, .. } => {
            let world = world.map(|name| name.to_string());
            let filter = Filter { at, types, key_prefix: key.unwrap_or_default().into(), world };
            // A bar would be drawn among the records.
            let tools = Tools { progress: &|_| (), ..tools };
            tools.inspect(&shard.dir, &filter, &mut BufWriter::new(io::stdout().lock()))?;
        }
    }
    Ok(())
}

fn parse_key(text: &str) -> Result<Box<[u8]>, &'static str> {
    let bytes = hex::decode(text.trim_start_matches("0x").replace('-', ""));
    bytes.map(Vec::into).map_err(|_| "expected pairs of hex digits, such as a player's UUID")
}
