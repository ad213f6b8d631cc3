//! Saved forms and their migrations.
//!
//! This crate is internal to Terrane and makes no stability promise. It turns live state into
//! records and back, so the crates that hold that state know no save. `docs/saves.md` lists the
//! records.
//!
//! Every versioned struct is frozen, and so is every key. Blocks, items and entity types are stored by
//! name, and no key depends on the size of a cell.

#![allow(missing_docs, reason = "a name that says it all needs no comment")]

mod attached;
mod block_entity;
mod block_ticks;
mod boss_bars;
mod cells;
mod chunk;
pub mod clips;
mod conditions;
mod custom;
mod entity;
mod error;
pub mod folder;
mod keys;
mod layers;
mod new_save;
mod options;
mod parts;
mod player;
mod plugin_survey;
pub mod scoreboard;
mod stacks;
mod sweep;
mod tasks;
mod world_survey;
mod worlds;

pub use self::attached::{load_plugin_values, save_plugin_value};
pub use self::boss_bars::{load_boss_bars, save_boss_bar};
pub use self::cells::{
    CellRecords, CellStore, SavedChunk, capture_player, load_column, save_traveller,
    search_entities,
};
pub use self::chunk::{ChunkV2, PackedSection, encode_chunk};
pub use self::conditions::save_conditions;
pub use self::custom::CustomRecords;
pub use self::entity::locate_entity;
pub use self::error::LoadError;
pub use self::keys::Layer;
pub use self::layers::{DueSweep, LoadedCellCount, Storages, WorldStorage};
pub use self::new_save::{NewPlayer, NewSave, OuterTerrain, SaveEntry, WorldDetails};
pub use self::player::{OfflinePlayer, load_player, save_player, visit_players};
pub use self::plugin_survey::saved_plugins;
pub use self::sweep::{Deletion, Garbage, find_garbage};
pub use self::tasks::{
    DueV1, EditKindV1, EditV1, SpecialV1, TargetV1, TaskV1, TaskV2, load_tasks, save_task,
};
pub use self::world_survey::{SavedWorld, WorldSurvey};
pub use self::worlds::{
    Level, delete_world, load_forced, load_level, load_worlds, save_forced, save_level,
    save_new_shard, save_world,
};

use terrane_store::Registry;

/// Every record type that a shard saves.
pub fn registry() -> Registry {
    let mut registry = Registry::new();
    // A heap finds a type by a scan, so the most frequent comes first.
    registry.register::<entity::MobV3>();
    registry.register::<chunk::ChunkV2>().register::<block_entity::BlockEntityV2>();
    registry.register::<entity::LocatorV1>().register::<player::PlayerV3>();
    registry.register::<block_ticks::BlockTicksV1>().register::<tasks::TaskV2>();
    attached::register(&mut registry);
    boss_bars::register(&mut registry);
    clips::register(&mut registry);
    conditions::register(&mut registry);
    folder::register(&mut registry);
    layers::register(&mut registry);
    scoreboard::register(&mut registry);
    worlds::register(&mut registry);
    registry
}
