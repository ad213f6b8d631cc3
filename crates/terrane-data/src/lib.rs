//! Text, ids, positions and the game's data tables for Minecraft Java 26.1.
//!
//! This crate is internal to Terrane and makes no stability promise.
//!
//! The tables in `generated/` come from `cargo xtask data`. They are statics, so they cost nothing
//! at start-up.

mod answers;
mod armour;
mod block;
mod block_entity;
mod body;
mod boss_bar;
mod boxes;
mod clicks;
mod dialog;
mod dimension;
mod edited;
mod effect;
mod entity;
pub mod entity_options;
mod food;
mod ids;
mod item;
mod light;
mod loot;
mod mining;
mod motion;
mod names;
pub mod nbt;
mod particle;
mod position;
pub mod properties;
pub mod recipes;
pub mod registry;
mod sound;
mod stack;
pub mod text;
mod tool;

pub use answers::{ClientAnswer, PackStatus};
pub use armour::{Armour, BodyPart};
pub use block::{Block, BlockState, BlockStateError, Collision, CollisionBox, Property};
pub use body::{EquipmentSlot, Hand, MainHand};
pub use boss_bar::{BarColor, BarStyle};
pub use clicks::{BookEdit, Prediction, WindowClick, WindowKind};
pub use dialog::{Dialog, DialogButton, DialogInput, InputKind};
pub use dimension::{DimensionType, Height, LIGHT_BYTES, SECTION_BIOMES, SECTION_BLOCKS};
pub use edited::decode_edited;
pub use effect::StatusEffect;
pub use entity::{EntityType, player_metadata};
pub use entity_options::{EntityOption, EntityOptions, OptionValue};
pub use food::Food;
pub use ids::{EntityId, GameMode, WorldId, offline_uuid};
pub use item::Item;
pub use light::Optics;
pub use names::is_identifier;
pub use nbt::{Compound, Nbt, NbtError};
pub use particle::{Particle, ParticleData, ParticleLook, Particles};
pub use position::{
    Angle, BlockPos, ChunkPos, Direction, MAX_Y, MIN_Y, Rotation, SECTION_COUNT, Vec3, WORLD_HEIGHT,
};
pub use registry::Biome;
pub use sound::{Sound, SoundCategory};
pub use stack::{
    ComponentError, Components, ItemStack, MAX_COMPONENT_BYTES, MAX_SHOWN_BYTES, PackedComponents,
    Salvaged,
};
pub use text::{ClickEvent, Color, Content, HoverEvent, NamedColor, Style, Text, TextError};
pub use tool::Weapon;
pub use uuid::Uuid;
