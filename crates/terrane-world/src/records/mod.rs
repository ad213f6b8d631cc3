//! The saved forms of the world, apart from the live ones.
//!
//! Every versioned struct is frozen, and so is every key. Blocks, items and entity types are stored by
//! name. Keys start with the world's id and never depend on the size of a cell.

mod block_entity;
mod chunk;
pub(crate) mod folder;
mod identity;
mod level;
mod mob;
mod parts;
mod player;
mod plugin;
mod stacks;
mod worldwide;

use terrane_data::{ChunkPos, WorldId};
use terrane_store::Registry;

pub(crate) use self::block_entity::{load_block_entities, save_block_entity};
pub use self::chunk::{ChunkV2, PackedSection, encode_chunk};
pub(crate) use self::chunk::{load_column, save_column};
pub(crate) use self::level::{
    Level, load_calendar, load_forced, load_level, save_calendar, save_forced, save_level,
    save_level_again,
};
pub(crate) use self::mob::{delete_mob, load_mobs, save_mob};
pub(crate) use self::player::{load_player, save_player};
pub(crate) use self::plugin::{
    delete_locator, load_chunk_data, load_stores, load_tasks, locate_mob, save_chunk_data,
    save_plugin_state,
};
pub(crate) use self::worldwide::{
    load_border, load_boss_bars, load_forecast, load_rules, load_spawn, save_border, save_boss_bar,
    save_forecast, save_rules, save_spawn,
};

/// Why something in the save cannot be used. Its bytes are left as they are.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// The store could not read it.
    #[error(transparent)]
    Store(#[from] terrane_store::Error),
    /// It was read, but makes no sense to this version.
    #[error("the save holds {0}, which this version of Terrane does not understand")]
    Unknown(String),
}

/// Every record type that a world saves.
pub fn registry() -> Registry {
    let mut registry = Registry::new();
    registry
        .register::<ChunkV2>()
        .register::<block_entity::BlockEntityV2>()
        .register::<mob::MobV3>()
        .register::<player::PlayerV3>();
    registry.register::<level::LevelV1>().register::<level::CalendarV1>();
    registry.register::<level::ForcedChunkV1>();
    registry.register::<identity::IdentityV1>();
    folder::register(&mut registry);
    worldwide::register(&mut registry);
    plugin::register(&mut registry);
    terrane_records::scoreboard::register(&mut registry);
    registry
}

const WORLD_KEY: [u8; 4] = WorldId::OVERWORLD.0.to_be_bytes();
const CHUNK_KEY_BYTES: usize = 12;

/// The world, x and z, each as four bytes, big-endian.
fn chunk_key(chunk: ChunkPos) -> [u8; CHUNK_KEY_BYTES] {
    let mut key = [0; CHUNK_KEY_BYTES];
    key.copy_from_slice([WORLD_KEY, chunk.x.to_be_bytes(), chunk.z.to_be_bytes()].as_flattened());
    key
}

fn unknown(what: &str, name: impl std::fmt::Debug) -> LoadError {
    LoadError::Unknown(format!("{what} {name:?}"))
}
