//! The world as data: a shard's worlds, their cells, and the entities and blocks in those.
//!
//! This crate is internal to Terrane and makes no stability promise.
//!
//! It knows no packet, save, plugin or rule of play. What a rule does here is recorded as plain
//! [`Changes`], [`Gesture`]s and [`Notice`]s, which the view turns into packets. The rules come in
//! through the tables of [`Registries`], and plugins through a [`Listener`].

#![allow(missing_docs, reason = "a name that says it all needs no comment")]

mod allowance;
mod attached;
mod cell;
mod entity;
mod experience;
pub mod geometry;
mod grid;
mod identity;
mod region;
mod shard;
mod sidebar;
mod slots;
mod spot;
mod tracked;
mod volume;
mod worlds;

pub use self::allowance::Allowance;
pub use self::attached::{Attached, DataLimit, Entries, MAX_DATA_BYTES, MAX_DATA_DEPTH, Stored};
pub use self::cell::{
    BlockChange, BlockData, BlockEntities, BlockEntity, BlockTicks, BlockWork, Cell, Changes,
    Chunk, Effect, History, LONGEST_LAG, Surroundings, Terrain,
};
pub use self::entity::{
    ARMOUR, ActiveEffect, Attacker, Attribute, Attributes, BACKPACK, BaseAttributes, Batch, Bodied,
    CRAFTING, CURSOR, ClientWindow, Cooldown, Creature, Custom, Damage, DamageType, Dig, Drag,
    DroppedItem, ENDER_SLOTS, Effects, Entity, EntityKey, EntityKind, EntityMut, EntityState,
    EntityStore, Flight, Gesture, HOTBAR, Heading, Inventory, ItemUse, KnownChunks, Lag, Lifted,
    MAX_AIR_TICKS, MAX_FOOD, MAX_HEALTH, MAX_INVENTORY_BYTES, Menu, MenuPurpose, Mind, Mining,
    MirroredScores, MobSpec, Moved, Movement, News, Notice, OFF_HAND, OpenDialog, OpenMenu,
    OwedPosition, OwnedEntity, Pace, Player, PlayerState, Presence, Profile, Projectile, Recent,
    Rider, Riding, Shown, ShownPose, Silence, SoundAt, SpawnPoint, TABLE, Track, Vitals, Window,
    Wounds, slot_of,
};
pub use self::experience::Experience;
pub use self::grid::{
    BlockLocation, CELL_CHUNKS, ChunkLocation, Location, WORLD_RADIUS, blocks_of, cell_of,
    chunk_slot, chunks_of, is_in_world, nearest_first,
};
pub use self::identity::{
    Directory, EntityInfo, EntityRef, Listing, Mail, PlayerHandle, Pose, Tags,
};
pub use self::region::{
    Audience, BlockBehaviour, BlockTable, Bystander, Bystanders, CellTick, Cells, Click,
    ClickedSlot, CreatureType, Detail, EntityPlace, Event, EventKind, Extent, FURTHEST_SIGHT, Goal,
    HOOK_REACH, Intent, InventoryClick, Leftovers, Listener, Nearby, PlaceError, ReadBlockData,
    Region, Registries, ServerEntry,
};
pub use self::shard::{
    BossBar, BossBarChange, BossBarError, BossBars, Hiding, Shard, Ticking, WorldSpec,
};
pub use self::sidebar::Sidebar;
pub use self::slots::{Slot, count_in, pour, size_of_items, size_of_slots, split_off, spread};
pub use self::spot::{CELL_BLOCKS, block_at_spot, note_work_at};
pub use self::tracked::{MAX_MINOR_EDITS, Tracked};
pub use self::volume::{BlockBox, BlockVolume};
pub use self::worlds::{
    Border, BorderError, BorderMove, Calendar, Conditions, FADE_TICKS, GameRules, MAX_COPY_DEPTH,
    MAX_WORLD_NAME_BYTES, MAX_WORLDS, Rule, RuleValue, Sky, Spawn, Spell, Weather, World,
    WorldError, WorldName,
};
