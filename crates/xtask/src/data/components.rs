//! What item components need: the small built-in registries, and which items have which by default.

use anyhow::{Context, Result, ensure};

use super::sources::read_text;
use super::{Output, Sources, array, id_of, numbers};

/// Each registry's name, and its enum in Azalea.
const CATALOGS: [(&str, &str); 7] = [
    ("attribute", "Attribute"),
    ("block_entity_type", "BlockEntityKind"),
    ("map_decoration_type", "MapDecorationKind"),
    ("mob_effect", "MobEffect"),
    ("particle_type", "ParticleKind"),
    ("potion", "Potion"),
    ("villager_type", "VillagerKind"),
];

pub fn write(out: &Output, sources: &Sources, items: &[&str]) -> Result<()> {
    let built_in = read_text(&sources.azalea.join("builtin.rs"))?;
    let mut code = String::new();
    for (name, kind) in CATALOGS {
        let entries = variants(&built_in, kind)?.into_iter().map(|(_, name)| format!("{name:?}"));
        code += &format!(
            "pub(super) const {}: Catalog = Catalog::BuiltIn({name:?}, &{});\n",
            name.to_uppercase(),
            array(entries),
        );
    }
    out.rust("catalogs.rs", &code)?;

    let components = variants(&built_in, "DataComponentKind")?;
    let item_kinds = variants(&built_in, "ItemKind")?;
    let defaults = read_text(&sources.azalea_inventory.join("default_components/generated.rs"))?;
    let mut rows = Vec::new();
    for block in defaults.split("impl DefaultableComponent for ").skip(1) {
        let name = name_of(&components, block)?;
        let mut ids = Vec::new();
        // A component that every item has needs no list.
        if block.contains("return None") {
            let arms = block.lines().filter(|line| line.contains(" => "));
            for arm in arms.filter_map(|line| line.trim().strip_prefix("ItemKind::")) {
                let item = name_of(&item_kinds, arm)?;
                ids.push(id_of(items, item).with_context(|| format!("no item {item}"))?);
            }
            ensure!(!ids.is_empty(), "no item has {name}");
            ids.sort_unstable();
        }
        rows.push(format!("({name:?}, &{})", numbers(&ids)));
    }
    rows.sort();
    out.rust("default_components.rs", &format!("{}\n", array(rows)))?;
    write_rarities(out, &defaults, &item_kinds, items)
}

/// Lists the items of each rarity but the common one.
fn write_rarities(
    out: &Output,
    defaults: &str,
    item_kinds: &[(&str, &str)],
    items: &[&str],
) -> Result<()> {
    let mut blocks = defaults.split("impl DefaultableComponent for ");
    let block = blocks.find(|block| block.starts_with("Rarity ")).context("no rarities")?;
    let mut rows = Vec::new();
    for rarity in ["Uncommon", "Rare", "Epic"] {
        let mut ids = Vec::new();
        let arms = block.lines().filter(|line| line.ends_with(&format!("Rarity::{rarity},")));
        for arm in arms.filter_map(|line| line.trim().strip_prefix("ItemKind::")) {
            let item = name_of(item_kinds, arm)?;
            ids.push(id_of(items, item).with_context(|| format!("no item {item}"))?);
        }
        ensure!(!ids.is_empty(), "no item is {rarity}");
        ids.sort_unstable();
        rows.push(format!("({:?}, &{})", rarity.to_lowercase(), numbers(&ids)));
    }
    out.rust("rarities.rs", &format!("{}\n", array(rows)))
}

/// Reads the lines `Variant => "name",` of an enum, which are in id order.
fn variants<'a>(source: &'a str, kind: &str) -> Result<Vec<(&'a str, &'a str)>> {
    let body = source.split_once(&format!("enum {kind} {{")).and_then(|(_, it)| it.split_once('}'));
    let (body, _) = body.with_context(|| format!("no enum {kind}"))?;
    let lines = body.lines().filter_map(|line| line.trim().split_once(" => "));
    Ok(lines.map(|(variant, name)| (variant, name.trim_matches(['"', ',']))).collect())
}

/// The name of the variant with which `code` starts.
fn name_of<'a>(variants: &[(&str, &'a str)], code: &str) -> Result<&'a str> {
    let wanted = code.split(' ').next().unwrap_or_default();
    let found = variants.iter().find(|&&(variant, _)| variant == wanted);
    Ok(found.with_context(|| format!("no variant {wanted}"))?.1)
}
