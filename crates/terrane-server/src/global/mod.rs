//! The global tick: time, worlds, the player list, the scoreboard's structure, sessions and commands.
//!
//! Whatever spans several owners is written as an `async` function that runs here and awaits steps
//! on regions. Between two `await`s it is one step; it never blocks the thread.

mod asking;
mod commands;
mod console;
mod context;
mod dispatcher;
mod editing;
mod executor;
mod forced;
mod hiding;
mod lists;
mod mob_search;
mod moving;
mod offline;
mod player_requests;
mod plugin_host;
mod plugin_requests;
mod schematics;
mod screens;
mod sending;
mod session;
mod slots;
mod survey;
mod sweeping;
mod tempo;
mod tick;
mod worlds;

pub use self::asking::Loaded;
pub(crate) use self::commands::NoCommands;
pub use self::commands::{Commands, Completions, Sender};
pub use self::console::Console;
pub use self::context::Global;
pub(crate) use self::context::GlobalJob;
pub use self::plugin_host::PluginSource;
pub use self::tempo::{SprintReport, TICK_RATES};
pub(crate) use self::tick::GlobalState;
