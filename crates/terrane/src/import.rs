//! `terrane import`: its arguments, and the settings and the report that it adds to the shard.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use terrane_data::DimensionType;
use terrane_import::{Error, Import, Options, Staging, Value};
use terrane_terrain::GeneratorKind;

use crate::settings::Settings;

pub(crate) const REPORT_FILE: &str = "import-report.txt";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A vanilla, Paper, Folia or Fabric server's folder from 1.18 on, its world folder, or a zip of either
    server_folder: PathBuf,
    /// The shard's folder, which must be new or empty
    #[arg(long, default_value = "shard")]
    dir: PathBuf,
    /// Read everything and print the report, but write nothing
    #[arg(long)]
    dry_run: bool,
    /// What lies beyond the imported terrain: barrier (unless the source is a void world), void, flat or hills
    #[arg(long, value_name = "NAME", value_parser = parse_generator)]
    generator: Option<GeneratorKind>,
}

pub(crate) fn run(
    Arguments { server_folder, dir, dry_run, generator }: Arguments,
) -> anyhow::Result<()> {
    let (import, interrupted) = (Import::open(&server_folder)?, watch_signals()?);
    let generator = generator.unwrap_or(import.usual_generator());
    let source = import.folders();
    let staging = (!dry_run).then(|| Staging::begin(&dir, &source)).transpose()?;
    let mut settings =
        Vec::from_iter(import.settings().iter().map(|(key, value)| (*key, to_toml(value))));
    settings.push(("world.generator", generator.to_string().into()));
    let (toml, refusals) = Settings::template_with(&settings);

    let screen = crate::tools::Report::new();
    let progress = &|progress| screen.progress(progress);
    let mut report = import.run(&Options {
        generator,
        staging: staging.as_ref(),
        progress,
        interrupted: &interrupted,
    })?;
    for refusal in refusals {
        report.note(format!("A setting keeps its default: {refusal:.300}."));
    }
    let Some(staging) = staging else {
        if let Err(obstacle) = Staging::check(&dir, &source) {
            report.note(format!("The import itself would be refused: {obstacle}."));
        }
        screen.line(&format!("{report}\nThis was a dry run, so nothing was written."));
        return Ok(());
    };
    let has_password = settings.iter().any(|(key, _)| *key == "rcon.password");
    staging.write("terrane.toml", toml.as_bytes(), has_password)?;
    staging.write(REPORT_FILE, report.to_string().as_bytes(), false)?;
    if interrupted.load(Ordering::Relaxed) {
        return Err(Error::Interrupted.into());
    }
    staging.finish()?;
    let (dir, copy) = (dir.display(), dir.join(REPORT_FILE));
    screen.line(&format!(
        "{report}\nThis report is also in {}. Start the shard with: terrane --dir {dir}",
        copy.display()
    ));
    Ok(())
}

/// The imported terrain has the overworld's height and sky, so what lies beyond it must have them too.
fn parse_generator(name: &str) -> Result<GeneratorKind, &'static str> {
    match name.parse::<GeneratorKind>() {
        Ok(kind) if kind.dimension() == DimensionType::OVERWORLD => Ok(kind),
        _ => {
            Err(r#"expected "barrier", "void", "flat" or "hills", which can surround an overworld"#)
        }
    }
}

fn to_toml(value: &Value) -> toml::Value {
    match value {
        Value::Flag(flag) => (*flag).into(),
        Value::Number(number) => (*number).into(),
        Value::Text(text) => text.as_str().into(),
    }
}

/// A flag that a signal sets, so that the import can take away what it has written.
fn watch_signals() -> std::io::Result<Arc<AtomicBool>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let signal = runtime.block_on(async { crate::run::signals::stop_signal() })?;
    let flag = Arc::new(AtomicBool::new(false));
    let raised = flag.clone();
    std::thread::Builder::new().name("signals".into()).spawn(move || {
        runtime.block_on(signal);
        raised.store(true, Ordering::Relaxed);
    })?;
    Ok(flag)
}
