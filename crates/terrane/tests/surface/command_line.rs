//! Flags and settings, as the program states them.

use std::fs;
use std::process::Command;

use crate::program::{Program, plain};
use crate::snapshot;

#[test]
fn every_subcommand_and_flag_is_kept_with_its_default() {
    snapshot::check("flags", flags(&[]));
}

/// A test of the settings keeps the file of the first run equal to the real keys and defaults.
#[test]
fn every_setting_is_kept_with_its_default_and_what_it_takes() {
    let folder = tempfile::tempdir().unwrap();
    Program::start(plain(), folder.path()).sees("Done (");
    let file = fs::read_to_string(folder.path().join("terrane.toml")).unwrap();
    let (mut section, mut lines) = ("", Vec::new());
    for line in file.lines() {
        if let Some(name) = line.strip_prefix('[') {
            section = name.trim_end_matches(']');
        } else if let Some((name, default)) =
            line.strip_prefix("# ").and_then(|it| it.split_once(" = "))
        {
            let key = format!("{section}.{name}");
            lines.push(format!("{key} = {default}"));
            lines.extend(accepted(&key).iter().map(|values| format!("{key} takes {values}")));
        }
    }
    let words = file.split(|it: char| !it.is_ascii_uppercase() && it != '_');
    lines.extend(words.filter(|it| it.starts_with("TERRANE_")).map(|it| format!("${it}")));
    snapshot::check("settings", lines);
}

/// From the help of a subcommand, and of those below it.
fn flags(subcommand: &[&str]) -> Vec<String> {
    let output = Command::new(plain()).args(subcommand).arg("-h").output().unwrap();
    let help = String::from_utf8(output.stdout).unwrap();
    let name = [&["terrane"], subcommand].concat().join(" ");
    let section = |title| {
        let text = help.split("\n\n").find_map(|it| it.strip_prefix(title));
        text.unwrap_or_default().lines().map(str::trim).filter(|line| !line.is_empty())
    };
    // What cannot be left out.
    let usage = section("Usage:").next().expect("it has a usage").split(' ');
    let mut lines = vec![Vec::from_iter(usage.filter(|it| !it.starts_with('['))).join(" ")];
    for line in section("Arguments:").chain(section("Options:")) {
        let (flag, about) = line.split_once("  ").unwrap_or((line, ""));
        let note = |title| Some(about.split_once(title)?.1.split_once(']')?.0);
        let default = note("[default: ").map(|it| format!(" = {it}")).unwrap_or_default();
        lines.push(format!("{name}: {flag}{default}"));
        let choices = note("[possible values: ").into_iter().flat_map(|it| it.split(", "));
        lines.extend(choices.map(|choice| format!("{name}: {flag} takes {choice}")));
    }
    let below = section("Commands:").filter_map(|it| it.split(' ').next());
    lines.extend(
        below.filter(|&it| it != "help").flat_map(|it| flags(&[subcommand, &[it]].concat())),
    );
    lines
}

/// The range and the words that the program names when it refuses a value.
fn accepted(key: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    // Some keys take any text. The second mistake then keeps the server from starting.
    let set = ["--set", &format!("{key}={{}}"), "--set", "unknown=1"];
    let output = Command::new(plain()).current_dir(&folder).args(set).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    let error = String::from_utf8(output.stderr).unwrap();
    let Some((_, expected)) = error.trim().split_once("expected ") else { return Vec::new() };
    let is_example = |clause: &&str| clause.starts_with("as in ");
    let clauses = expected.split(", ").scan(false, |in_examples, clause| {
        *in_examples = is_example(&clause) || (*in_examples && !clause.starts_with("or "));
        Some((!*in_examples).then_some(clause))
    });
    let values = clauses.flatten().flat_map(|clause| {
        let range = clause.strip_prefix("a whole number from ").map(String::from);
        range.into_iter().chain(clause.split('"').skip(1).step_by(2).map(|it| format!("{it:?}")))
    });
    values.collect()
}
