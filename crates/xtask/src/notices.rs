//! The licences of the crates that the program is built from, which must travel with it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::process::cargo_metadata;

const NAME_STARTS: [&str; 5] = ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE"];
/// As in `MIT-LICENSE`.
const NAME_ENDS: [&str; 2] = ["-LICENSE", "-LICENCE"];
const OUR_MIT_LICENCE: &str = include_str!("../../../LICENSE-MIT");
/// Crates that carry a C library keep its licence in a folder of its own.
const SEARCH_DEPTH: usize = 2;

/// A list of the crates, then each different licence text once, under the crates that have it.
pub fn of_program(target: &str) -> Result<String> {
    let metadata = cargo_metadata(&["--filter-platform", target])?;
    let used = used_by_program(&metadata)?;
    let mut out = String::from("Terrane is built from these crates.\n\n");
    let mut holders = BTreeMap::<String, BTreeSet<&str>>::new();
    let is_listed = |it: &&Value| used.contains(text(&it["id"])) && !it["source"].is_null();
    for package in list(&metadata["packages"]).filter(is_listed) {
        let [name, version, licence, manifest] =
            ["name", "version", "license", "manifest_path"].map(|key| text(&package[key]));
        writeln!(out, "{name} {version}: {licence}")?;
        let folder = Path::new(manifest).parent().context("a manifest has no folder")?;
        let mut texts = licences(folder, SEARCH_DEPTH)?;
        if texts.is_empty() {
            texts.push(licence_from_manifest(package)?);
        }
        for licence in texts {
            holders.entry(licence).or_default().insert(name);
        }
    }
    for (licence, names) in holders {
        write!(out, "\n==== {} ====\n\n{licence}\n", Vec::from_iter(names).join(", "))?;
    }
    Ok(out)
}

/// Build dependencies count, since Luau's source is one.
fn used_by_program(metadata: &Value) -> Result<BTreeSet<&str>> {
    let program = list(&metadata["packages"]).find(|package| package["name"] == "terrane");
    let mut open = vec![text(&program.context("the workspace has no terrane")?["id"])];
    let mut used = BTreeSet::new();
    while let Some(id) = open.pop() {
        if used.insert(id) {
            let node = list(&metadata["resolve"]["nodes"]).filter(|node| node["id"] == id);
            let is_built = |it: &&Value| list(&it["dep_kinds"]).any(|kind| kind["kind"] != "dev");
            let dependencies = node.flat_map(|node| list(&node["deps"])).filter(is_built);
            open.extend(dependencies.map(|it| text(&it["pkg"])));
        }
    }
    Ok(used)
}

fn licences(folder: &Path, depth: usize) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().to_uppercase());
        if path.is_dir() && depth > 1 {
            found.extend(licences(&path, depth - 1)?);
        } else if path.is_file() && is_licence_file(&name) {
            found.push(String::from_utf8_lossy(&fs::read(path)?).trim().to_owned());
        }
    }
    Ok(found)
}

fn is_licence_file(name: &str) -> bool {
    NAME_STARTS.iter().any(|start| name.starts_with(start))
        || NAME_ENDS.iter().any(|end| name.ends_with(end))
}

/// For a package that has no licence file: the standard terms, under the authors that it names.
fn licence_from_manifest(package: &Value) -> Result<String> {
    let [name, licence, repository] =
        ["name", "license", "repository"].map(|key| text(&package[key]));
    let authors = Vec::from_iter(list(&package["authors"]).map(text)).join(", ");
    let offers_mit = !licence.contains(" AND ") && licence.split(" OR ").any(|it| it == "MIT");
    ensure!(
        offers_mit && !authors.is_empty(),
        "the crate {name} has no licence file, and its manifest does not give both authors and the \
         MIT licence; add its terms ({licence}) to crates/xtask/src/notices.rs"
    );
    let start = OUR_MIT_LICENCE.find("Permission is hereby").context("LICENSE-MIT has changed")?;
    Ok(format!(
        "This crate's package has no licence file. Its manifest names the MIT License and these \
         authors.\nSee also {repository}\n\nCopyright (c) {authors}\n\n{}",
        OUR_MIT_LICENCE[start..].trim()
    ))
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_crate_with_no_licence_file_gets_the_mit_terms_or_stops_the_packing() {
        let terms = |licence: &str, authors: &[&str]| {
            licence_from_manifest(
                &json!({ "name": "bare", "license": licence, "authors": authors }),
            )
        };
        let mit = terms("Apache-2.0 OR MIT", &["Ann", "Bob"]).unwrap();
        assert!(mit.contains("Copyright (c) Ann, Bob\n\nPermission") && !mit.contains("Terrane"));
        for refused in [terms("MIT", &[]), terms("MIT-0", &["Ann"]), terms("MIT AND ISC", &["Ann"])]
        {
            assert!(refused.unwrap_err().to_string().contains("bare has no licence file"));
        }
    }
}
