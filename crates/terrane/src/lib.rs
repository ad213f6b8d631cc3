//! A region-threaded world server for Minecraft Java clients, as a library.
//!
//! A program built on it is the whole `terrane` program with its own code added:
//!
//! - a [`Plugin`] handles [events](event), runs [tasks](Schedule) and has [commands](Command), on
//!   the same engine as scripts;
//! - a kind of [`Entity`] is a mob with a [`Saved`] value and hooks of its own;
//! - a [`System`] is one such value for the whole shard.
//!
//! All of it reaches the world through a [`Context`], which touches only what its thread owns.
//!
//! ```no_run
//! use terrane::event::Join;
//! use terrane::{Item, Plugin, Schedule, Server, Target};
//!
//! fn main() -> std::process::ExitCode {
//!     let welcome = Plugin::new("welcome")
//!         .on::<Join>(|ctx, join| {
//!             let player = join.player();
//!             ctx.tell(player.id(), format!("Hello, {}. Bread is on its way.", player.name()))?;
//!             // It follows the player, waits while they are offline, and outlasts a restart.
//!             ctx.schedule("feed", &3, Schedule::on(player.id()).delay(200).key("bread"))
//!         })
//!         .task("feed", |ctx, loaves: u32| {
//!             let Target::Player(player) = ctx.subject() else { return Ok(()) };
//!             ctx.inventory(player).give(&Item::new("bread", loaves)?)
//!         });
//!     Server::new().plugin(welcome).main()
//! }
//! ```
//!
//! What this crate exports keeps working in later releases. The `terrane-*` crates that it is
//! built from are internal.

mod api;
mod cli;
mod demo;
mod import;
mod move_players;
mod plugin_tools;
mod run;
mod settings;
mod tools;

pub use api::*;
