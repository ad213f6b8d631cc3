//! Compares Terrane's tables with the output of the game's own data generator.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::{cargo, run, target_dir};

const ARCHIVE: &str = "game-data/game-26.1.2.tar.xz";

pub fn conform(folder: &str) -> Result<()> {
    let archive = Path::new(folder).join(ARCHIVE);
    let archive = archive.canonicalize().with_context(|| format!("{folder} has no {ARCHIVE}"))?;
    let unpacked = target_dir()?.join("conform");
    fs::create_dir_all(&unpacked)?;
    run(Command::new("tar").arg("-xf").arg(archive).arg("-C").arg(&unpacked))?;
    run(cargo(&["run", "-p", "terrane-data", "--example", "conform"])
        .arg(unpacked.join("generated/data/minecraft")))
}
