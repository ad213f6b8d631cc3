//! Tests, lints and benchmarks.

use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::process::{cargo, run, target_dir};
use crate::setup::{self, Tool};
use crate::{luau, node, python};

pub fn all_tests() -> Result<()> {
    // These come first, so that whatever is missing is reported before the long part.
    setup::provide(&Tool::ALL)?;
    node::install()?;
    python::install()?;
    unit_tests(&[])?;
    loom_models(&[])?;
    integration_tests(&[])
}

pub fn unit_tests(args: &[&str]) -> Result<()> {
    setup::provide(&[Tool::Compiler])?;
    let names_package =
        args.iter().any(|arg| arg.starts_with("-p") || arg.starts_with("--package"));
    run(cargo(&["test"]).args((!names_package).then_some("--workspace")).args(args))
}

pub fn loom_models(args: &[&str]) -> Result<()> {
    run(cargo_with_loom("test")?.args(args))
}

pub fn integration_tests(args: &[&str]) -> Result<()> {
    run(&mut integration_command(args)?)
}

/// Builds the program, and returns the command that tests it.
pub fn integration_command(args: &[&str]) -> Result<Command> {
    let (options, names): (Vec<&str>, Vec<&str>) = args.iter().partition(|a| a.starts_with('-'));
    let files = test_files(&names)?;
    let mut tools = vec![Tool::Compiler, Tool::Npm, Tool::Python];
    if files.iter().any(|file| opens_browser(file)) {
        tools.push(Tool::Chromium);
    }
    setup::provide(&tools)?;
    node::install()?;
    let python = python::install()?;
    run(&mut cargo(&["build", "-p", "terrane"]))?;
    let program = target_dir()?.join(format!("debug/terrane{}", env::consts::EXE_SUFFIX));
    let mut command = node::command();
    command.arg("--test").args(options).args(files).env("TERRANE_BIN", program);
    command.env("TERRANE_PYTHON", python);
    Ok(command)
}

pub fn lint() -> Result<()> {
    const STRICT: [&str; 4] = ["--all-targets", "--", "-D", "warnings"];
    setup::provide(&[Tool::Compiler, Tool::Npm])?;
    run(&mut cargo(&["fmt", "--all", "--check"]))?;
    run(cargo(&["clippy", "--workspace"]).args(STRICT))?;
    run(cargo_with_loom("clippy")?.args(STRICT))?;
    luau::type_check()?;
    node::install()?;
    run(&mut node::script("lint"))?;
    run(&mut node::script("typecheck"))
}

pub fn bench(args: &[&str]) -> Result<()> {
    // One build for both, so that they share their dependencies. Some benchmarks start the server.
    let packages = ["-p", "terrane", "-p", "terrane-benches"];
    run(cargo(&["build", "--release", "--bin", "terrane", "--example", "bench"]).args(packages))?;
    run(Command::new(target_dir()?.join("release/examples/bench")).args(args))
}

/// Other flags would rebuild everything, so loom has a target directory of its own.
fn cargo_with_loom(subcommand: &str) -> Result<Command> {
    let flags = env::var("RUSTFLAGS").unwrap_or_default() + " --cfg loom";
    let mut command = cargo(&[subcommand, "-p", "loom-tests"]);
    command.env("RUSTFLAGS", flags.trim()).arg("--target-dir").arg(target_dir()?.join("loom"));
    Ok(command)
}

fn opens_browser(test_file: &str) -> bool {
    let source = fs::read_to_string(node::integration().join(test_file));
    source.is_ok_and(|source| source.contains("./browser.js"))
}

/// The test files that `names` name, with or without folder and suffix; all if there are no names.
fn test_files(names: &[&str]) -> Result<Vec<String>> {
    const SUFFIX: &str = ".test.js";
    let folder = node::integration().join("tests");
    let listing =
        fs::read_dir(&folder).with_context(|| format!("cannot list {}", folder.display()));
    let mut known = Vec::new();
    for file in listing? {
        known.extend(file?.file_name().to_string_lossy().strip_suffix(SUFFIX).map(String::from));
    }
    known.sort();
    ensure!(!known.is_empty(), "{} holds no *{SUFFIX} file", folder.display());
    let mut chosen = Vec::new();
    for name in names {
        let stem = name.rsplit('/').next().unwrap_or(name).trim_end_matches(SUFFIX).to_owned();
        ensure!(known.contains(&stem), "no test file is named {name}; try {}", known.join(", "));
        chosen.push(stem);
    }
    let stems = if names.is_empty() { known } else { chosen };
    Ok(stems.iter().map(|stem| format!("tests/{stem}{SUFFIX}")).collect())
}
