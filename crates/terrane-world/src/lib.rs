//! Chunks, entities and the rules of play, on the region engine. It knows no socket and no command:
//! clients come in through [`ClientSink`] and commands through [`Commands`].
//!
//! This crate is internal to Terrane and makes no stability promise.
//!
//! Three contexts say who owns what. [`Global`] exists only on the global tick, [`Region`] only in
//! a step of that region, and [`EntityContext`] only in a step that holds that entity.

pub mod access;
mod background;
mod block_entities;
mod body;
mod building;
mod cell;
mod client;
mod combat;
mod entity;
mod experience;
mod extension;
pub mod founding;
mod game;
mod geometry;
mod global;
mod grid;
mod items;
mod player;
pub mod plugin;
pub mod profile;
mod records;
mod region;
mod settings;
mod stepped;
mod terrain;
mod tick;
mod tracked;
mod view;
mod world;
mod worldwide;

pub use building::Click;
pub use client::{Client, ClientInput, ClientSink};
pub use entity::{EntityContext, EntityInfo, EntityRef, MobSpec, Pose, Tags};
pub use experience::Experience;
pub use extension::{
    Behaviour, BehaviourType, Extensions, GlobalSystem, LoadBehaviour, LoadSystem,
};
pub use game::{Calendar, Game};
pub use global::{Commands, Completions, Console, Global, Loaded, Sender, TaskError};
pub use grid::{WORLD_RADIUS, blocks_of, cell_of, is_in_world};
pub use player::PlayerHandle;
pub use records::{LoadError, registry};
pub use region::{PlaceError, Region};
pub use settings::{CrashHandler, WorldSettings};
pub use stepped::SteppedWorld;
pub use terrain::GeneratorKind;
pub use world::{OpenError, World};
pub use worldwide::{
    Border, BorderError, BorderMove, BossBar, BossBarError, GameRules, Rule, RuleValue,
    SprintReport, TICK_RATES, Weather,
};
