//! The table of entity types, and the player's metadata indexes.

use anyhow::{Context, Result};
use serde::Deserialize;

use super::{Output, array, health, name_index};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entity {
    pub name: String,
    width: f64,
    height: f64,
    metadata_keys: Vec<String>,
}

/// Our name, the source's name, and a description.
const PLAYER_METADATA: [(&str, &str, &str); 4] = [
    ("FLAGS", "shared_flags", "Sneaking, sprinting and the like."),
    ("POSE", "pose", "The pose."),
    ("MAIN_HAND", "player_main_hand", "Which hand is the main one."),
    ("SKIN_PARTS", "player_mode_customisation", "The outer skin layers that show."),
];

/// The types that the code has a constant for.
const NAMED_TYPES: [&str; 14] = [
    "player",
    "item",
    "arrow",
    "zombie",
    "armor_stand",
    "block_display",
    "glow_item_frame",
    "interaction",
    "item_display",
    "item_frame",
    "mannequin",
    "marker",
    "painting",
    "text_display",
];

pub fn write(out: &Output, entities: &[Entity]) -> Result<()> {
    let id_of = |name: &str| {
        let id = entities.iter().position(|entity| entity.name == name);
        id.with_context(|| format!("no entity type {name}"))
    };
    health::names().try_for_each(|name| id_of(name).map(drop))?;
    let player = id_of("player")?;
    let rows = entities.iter().map(|entity| {
        let is_mob = entity.metadata_keys.iter().any(|key| key == "mob_flags");
        format!(
            "{:?}",
            (&entity.name, entity.width, entity.height, is_mob, health::of(&entity.name))
        )
    });
    let mut code = format!(
        "/// Name, width, height, whether it is a mob, and full health.\n\
         static ENTITIES: &[(&str, f64, f64, bool, f32)] = &{};\n{}",
        array(rows),
        name_index("ENTITIES", entities.iter().map(|entity| &entity.name)),
    );
    for name in NAMED_TYPES {
        code += &format!("const {}_ID: u16 = {};\n", name.to_uppercase(), id_of(name)?);
    }
    out.rust("entities.rs", &code)?;

    let mut code = String::new();
    for (name, key, description) in PLAYER_METADATA {
        let index = entities[player].metadata_keys.iter().position(|known| known == key);
        let index = index.with_context(|| format!("players have no metadata named {key}"))?;
        code += &format!("/// {description}\npub const {name}: u8 = {index};\n");
    }
    out.rust("player_metadata.rs", &code)
}
