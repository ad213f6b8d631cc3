//! A running shard: sessions, the global tick, and the order of a region's tick.
//!
//! This crate is internal to Terrane and makes no stability promise. It knows no socket and no
//! command: clients come in through [`Client`] and commands through [`Commands`].
//!
//! Three contexts say who owns what. [`Global`] exists only on the global tick,
//! [`Region`](terrane_world::Region) only in a step of that region, and [`EntityContext`] only in a
//! step that holds that entity.

#![allow(missing_docs, reason = "a name that says it all needs no comment")]

mod background;
mod client;
mod error;
mod extension;
mod game;
mod global;
pub mod profile;
pub mod report;
mod saved_shard;
mod server;
mod settings;
mod stepped;

pub use self::background::CrashHandler;
pub use self::client::{Client, ClientInput};
pub use self::error::TaskError;
pub use self::extension::{
    Behaviour, BehaviourType, Extensions, GlobalSystem, LoadBehaviour, LoadSystem,
};
pub use self::game::{Backlog, EntityContext, Game, Message};
pub use self::global::{
    Commands, Completions, Console, Global, Loaded, PluginSource, Sender, SprintReport, TICK_RATES,
};
pub use self::server::{OpenError, Server};
pub use self::settings::ServerSettings;
pub use self::stepped::SteppedServer;
