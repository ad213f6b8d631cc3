//! Tags, with nested tags flattened and names resolved to protocol ids.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::registries::Registries;
use super::sources::{read_json, read_text};
use super::{Output, Sources, array, id_of, numbers};

/// Each registry's tags.
pub type AllTags = BTreeMap<String, Tags>;
pub type Tags = BTreeMap<String, Vec<usize>>;

const FLUIDS: [&str; 5] = ["empty", "flowing_water", "water", "flowing_lava", "lava"];

/// Azalea writes the `/` after these folders as `_`.
const FOLDERS: [&str; 2] = ["enchantable", "mineable"];

/// Azalea corrects the spelling of these names. Each is followed by the game's own.
const RESPELLED: [(&str, &str); 1] = [("convertible_to_mud", "convertable_to_mud")];

/// Dialogs name these, and no source has them. They are empty until a data pack fills them.
const DIALOG_TAGS: [&str; 2] = ["minecraft:pause_screen_additions", "minecraft:quick_actions"];

pub fn read(
    sources: &Sources,
    registries: &Registries,
    blocks: &[&str],
    items: &[&str],
    entities: &[&str],
) -> Result<AllTags> {
    let mut all = AllTags::new();
    for (registry, file, names) in [
        ("minecraft:block", "tags/blocks.rs", blocks),
        ("minecraft:item", "tags/items.rs", items),
        ("minecraft:entity_type", "tags/entities.rs", entities),
        ("minecraft:fluid", "tags/fluids.rs", &FLUIDS),
    ] {
        all.insert(registry.into(), from_rust(&read_text(&sources.azalea.join(file))?, names)?);
    }
    for (name, registry) in registries {
        let folder = sources.synced_tags.join(name.trim_start_matches("minecraft:"));
        if folder.is_dir() {
            let names: Vec<&str> = registry.entries.iter().map(|each| each.key.as_str()).collect();
            let mut tags = Tags::new();
            for tag in list_tags(&folder)? {
                let mut members = Vec::new();
                resolve(&folder, &tag, &names, &mut members)?;
                tags.insert(format!("minecraft:{tag}"), members);
            }
            all.insert(name.clone(), tags);
        }
    }
    all.insert("minecraft:dialog".into(), DIALOG_TAGS.map(|tag| (tag.into(), Vec::new())).into());
    Ok(all)
}

pub fn write(out: &Output, all: &AllTags) -> Result<()> {
    let rows = all.iter().map(|(registry, tags)| {
        let tags = tags.iter().map(|(name, ids)| format!("({name:?}, &{})", numbers(ids)));
        format!("Tags {{ registry: {registry:?}, tags: &{} }}", array(tags))
    });
    out.rust("tags.rs", &format!("{}\n", array(rows)))
}

/// Reads items of the form `pub static NAME: ... vec![Kind::Member, ...]`.
fn from_rust(source: &str, names: &[&str]) -> Result<Tags> {
    let squashed: Vec<String> = names.iter().map(|name| name.replace('_', "")).collect();
    let squashed: Vec<&str> = squashed.iter().map(String::as_str).collect();
    let mut tags = Tags::new();
    for item in source.to_lowercase().split("pub static ").skip(1) {
        let (name, rest) = item.split_once(':').context("a tag has no name")?;
        let list = rest.split_once("vec![").and_then(|(_, list)| list.split_once(']'));
        let (list, _) = list.with_context(|| format!("tag {name} has no list"))?;
        let members = list.split(',').filter_map(|member| member.trim().split_once("::"));
        let mut ids = Vec::new();
        for (_, member) in members {
            let id = id_of(&squashed, member)
                .with_context(|| format!("tag {name} holds unknown {member}"))?;
            // A member of two nested tags is listed twice.
            if !ids.contains(&id) {
                ids.push(id);
            }
        }
        let name = RESPELLED.iter().find(|(theirs, _)| *theirs == name).map_or(name, |it| it.1);
        let path = match name.split_once('_') {
            Some((folder, rest)) if FOLDERS.contains(&folder) => format!("{folder}/{rest}"),
            _ => name.into(),
        };
        tags.insert(format!("minecraft:{path}"), ids);
    }
    Ok(tags)
}

fn list_tags(folder: &Path) -> Result<Vec<String>> {
    let mut tags = Vec::new();
    for file in fs::read_dir(folder)? {
        let file = file?;
        let name = file.file_name().to_string_lossy().into_owned();
        match name.strip_suffix(".json") {
            Some(tag) => tags.push(tag.into()),
            None => tags.extend(list_tags(&file.path())?.iter().map(|tag| format!("{name}/{tag}"))),
        }
    }
    Ok(tags)
}

/// Keeps the file's order, which some tags (such as the order of tooltips) rely on.
fn resolve(folder: &Path, tag: &str, names: &[&str], members: &mut Vec<usize>) -> Result<()> {
    #[derive(Deserialize)]
    struct File {
        values: Vec<String>,
    }
    for value in read_json::<File>(&folder.join(format!("{tag}.json")))?.values {
        if let Some(nested) = value.strip_prefix("#minecraft:") {
            resolve(folder, nested, names, members)?;
        } else {
            let id =
                id_of(names, &value).with_context(|| format!("{tag} holds unknown {value}"))?;
            if !members.contains(&id) {
                members.push(id);
            }
        }
    }
    Ok(())
}
