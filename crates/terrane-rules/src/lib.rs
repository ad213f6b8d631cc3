//! The rules of play, one to a file, and the checked operations that change a world.
//!
//! This crate is internal to Terrane and makes no stability promise. It knows no packet, save or plugin.
//!
//! A player's [`Action`](actions::Action) goes to its rule. Rules, commands and plugins all change
//! the world through [`operations`]. [`registries`] builds the tables of behaviour.

#![allow(missing_docs, reason = "a name that says it all needs no comment")]

pub mod actions;
mod asking;
pub mod attributes;
pub mod blocks;
pub mod building;
mod cause;
mod combat;
pub mod entities;
mod exhaustion;
mod fixtures;
pub mod items;
pub mod menus;
pub mod movement;
pub mod operations;
mod physics;
pub mod players;
mod predicates;
pub mod reach;
pub mod riding;
mod setting;
mod statistics;
mod survival;
mod using;

pub use self::asking::{Asking, is_allowed};
pub use self::cause::Cause;
pub use self::combat::hears_of_death;
pub use self::predicates::{BlockPredicate, ItemKind, ItemPredicate, ItemTest};

use std::sync::Arc;

use terrane_world::Registries;

/// The tables that give every block and creature the game's behaviour.
pub fn registries() -> Registries {
    let mut registries =
        Registries::new(Arc::new(blocks::Plain::default()), entities::ordinary_creature);
    blocks::register(&mut registries);
    entities::register(&mut registries);
    registries
}
