//! Type-checks the Luau that users get: the definitions, the template and the examples.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::process::{cargo, root, run, target_dir};

const SOURCES: [&str; 9] = [
    "crates/terrane-script/terrane.d.luau",
    "crates/terrane-script/test.d.luau",
    "crates/terrane-script/template",
    "crates/terrane-script/examples",
    "crates/terrane/src/demo",
    "crates/terrane/tests/probe",
    "integration/plugins/bank/init.luau",
    "integration/plugins/market/init.luau",
    "integration/plugins/witness/init.luau",
];

pub fn type_check() -> Result<()> {
    let mut files = Vec::new();
    SOURCES.iter().try_for_each(|source| list(Path::new(source), &mut files))?;
    files.sort();
    let manifest = ["--manifest-path", "crates/xtask/luau-check/Cargo.toml"];
    run(cargo(&["fmt", "--check"]).args(manifest))?;
    let mut command = cargo(&["run", "--locked", "--example", "luau-check"]);
    command.args(manifest).arg("--target-dir").arg(target_dir()?.join("luau-check"));
    run(command.args(["--", "crates/terrane-script"]).args(files))
}

fn list(path: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    let whole = root().join(path);
    if whole.is_dir() {
        for entry in
            fs::read_dir(&whole).with_context(|| format!("cannot list {}", path.display()))?
        {
            list(&path.join(entry?.file_name()), files)?;
        }
    } else if path.extension().is_some_and(|it| it == "luau") {
        files.push(path.to_owned());
    }
    Ok(())
}
