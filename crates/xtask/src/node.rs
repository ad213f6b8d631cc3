//! The npm packages in `integration/`, and the Node that is one of them.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::process::{output, root, run};

/// The test clients need this version of Node, which is newer than many systems have.
const NODE_VERSION: &str = "v22.";

pub const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

/// Installs the packages unless they match the lock file, and returns `node_modules`.
pub fn install() -> Result<PathBuf> {
    if !is_current() || !has_node() {
        // The `node` package gets its binary from an install script, which a user's npm settings
        // may have turned off.
        let args = ["ci", "--include=dev", "--ignore-scripts=false", "--no-audit", "--no-fund"];
        run(Command::new(NPM).args(args).arg("--loglevel=error").current_dir(integration()))
            .context("cannot install the test clients, which needs Node and npm")?;
        anyhow::ensure!(has_node(), "npm did not put Node 22 at {}", binary().display());
    }
    Ok(modules())
}

/// Our own Node, to be run in `integration/`. Call [`install`] first.
pub fn command() -> Command {
    let mut command = Command::new(binary());
    command.current_dir(integration());
    command
}

/// A script of `package.json`. It finds our own Node first on its path. Call [`install`] first.
pub fn script(name: &str) -> Command {
    let mut command = command();
    command.args(["--run", name]);
    command
}

/// The `integration/` folder.
pub fn integration() -> PathBuf {
    root().join("integration")
}

fn modules() -> PathBuf {
    integration().join("node_modules")
}

fn binary() -> PathBuf {
    modules().join(format!("node/bin/node{}", env::consts::EXE_SUFFIX))
}

fn has_node() -> bool {
    output(command().arg("--version")).is_ok_and(|version| version.starts_with(NODE_VERSION))
}

/// Compares versions rather than file times, which a checkout or a restored cache changes.
fn is_current() -> bool {
    let read = |path| serde_json::from_slice::<Value>(&fs::read(path).ok()?).ok();
    let wanted = read(integration().join("package-lock.json"));
    let installed = read(modules().join(".package-lock.json"));
    wanted.zip(installed).is_some_and(|(wanted, installed)| satisfies(&installed, &wanted))
}

fn satisfies(installed: &Value, wanted: &Value) -> bool {
    wanted["packages"].as_object().is_some_and(|packages| {
        packages.iter().all(|(path, package)| {
            // The empty path is the project itself.
            path.is_empty()
                || package["optional"] == true
                || installed["packages"][path]["version"] == package["version"]
        })
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::satisfies;

    #[test]
    fn a_missing_or_different_package_makes_the_install_stale() {
        let lock = |version| json!({ "packages": { "": {}, "a": { "version": version } } });
        assert!(satisfies(&lock("1"), &lock("1")));
        assert!(!satisfies(&lock("1"), &lock("2")));
        assert!(!satisfies(&json!({ "packages": {} }), &lock("1")));
    }
}
