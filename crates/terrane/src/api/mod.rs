//! The public library. No type of another crate shows in it, apart from serde's traits.

mod block;
mod boss_bar;
mod calling;
mod clients;
mod command;
mod config;
mod context;
mod data;
mod dialog;
mod edit;
mod effects;
mod entities;
mod entity;
mod error;
pub mod event;
mod hosted;
mod id;
mod inventory;
mod item;
mod item_data;
mod menu;
mod messages;
mod native;
mod options;
mod plugin;
mod position;
mod saved;
mod schedule;
mod scoreboard;
mod sign;
mod structure;
mod system;
mod text;
mod time;
mod world;
mod world_name;
mod world_request;

use std::process::ExitCode;
use std::sync::Arc;

use terrane_server::Extensions;

pub use self::block::Block;
pub use self::boss_bar::{BarColor, BossBar};
pub use self::calling::BlockAction;
pub use self::clients::{Particles, ResourcePack};
pub use self::command::{Arg, Call, Command};
pub(crate) use self::config::load_config;
pub use self::context::{Context, GlobalContext};
pub use self::data::{Data, DataKind, DataMut, Migration};
pub use self::dialog::Dialog;
pub use self::edit::Edit;
pub use self::effects::Effect;
pub use self::entities::{EntityInfo, GameMode, Player, Status};
pub use self::entity::{Entity, EntityContext};
pub use self::error::{Error, ErrorKind, Result};
pub use self::id::{EntityId, MobId, PlayerId};
pub use self::inventory::Inventory;
pub use self::item::Item;
pub use self::menu::Menu;
pub use self::messages::Title;
pub use self::options::Options;
pub use self::plugin::Plugin;
pub use self::position::Position;
use self::saved::Stored;
pub use self::saved::{OldRecord, Saved, Tracked};
pub use self::schedule::{Schedule, Target};
pub use self::scoreboard::Scoreboard;
pub use self::sign::{Sign, SignSide};
pub use self::structure::{GlobalScoreboard, ObjectiveOptions, TeamOptions};
pub use self::system::System;
pub use self::text::{Color, Text};
pub use self::time::{Moon, Time};
pub use self::world::WorldInfo;
pub use self::world_name::WorldName;
pub use self::world_request::WorldRequest;

/// The `terrane` program, with the plugins and types that have been added to it.
#[derive(Default)]
#[must_use = "a server does nothing until `main` is called"]
pub struct Server {
    extensions: Extensions,
    /// The first mistake in a plugin.
    mistake: Option<String>,
}

impl Server {
    /// The program with nothing added.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a plugin. Plugins start in the order in which they were added, but after
    /// those that they [need](Plugin::needs), before any script and
    /// before anybody can join. A script of the same name is refused.
    ///
    /// The program exits with an error if two have one name, if one has registered something that
    /// makes no sense, or if a `start` handler fails.
    pub fn plugin(mut self, plugin: Plugin) -> Self {
        match plugin.finish(&self.extensions.plugins) {
            Ok(plugin) => self.extensions.plugins.push(Arc::new(plugin)),
            Err(mistake) => _ = self.mistake.get_or_insert(mistake),
        }
        self
    }

    /// Adds a kind of entity. Two types with one name are an error at start-up.
    ///
    /// # Panics
    /// If [`Entity::BODY`] is not a mob.
    pub fn entity<E: Entity>(mut self) -> Self {
        assert!(entity::body::<E>().is_some(), "{}: {:?} is not a mob", E::NAME, E::BODY);
        self.extensions.registry.register::<Stored<E>>();
        self.extensions.behaviours.push(entity::behaviour_type::<E>());
        self
    }

    /// Adds a system. Systems tick in the order in which they were added.
    pub fn system<S: System>(mut self) -> Self {
        self.extensions.registry.register::<Stored<S>>();
        self.extensions.systems.push(system::load::<S>);
        self
    }

    /// Runs the program on this process's arguments, as `terrane` would. Call it once, from `main`:
    /// it takes over standard input, signals, the log and the panic hook.
    pub fn main(self) -> ExitCode {
        if let Some(mistake) = self.mistake {
            eprintln!("error: {mistake}");
            return ExitCode::FAILURE;
        }
        crate::cli::main(self.extensions)
    }
}
