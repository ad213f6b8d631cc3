//! What plugins of any language run on: their registry, events, tasks, data and context.
//!
//! Code holds no state and state holds no code. A [`Plugin`] is immutable and runs on any thread; a
//! task is a name and plain data; and a callback reaches the world only through its [`Scope`], which
//! refuses what the thread does not own.
//!
//! A host loads plugins like this: open the world with [`hold_tasks`](crate::WorldSettings::hold_tasks),
//! call [`install_plugin`](crate::Global::install_plugin) for each, or
//! [`note_broken_plugin`](crate::Global::note_broken_plugin), and then
//! [`release_tasks`](crate::Global::release_tasks).

mod built_in;
mod command;
mod conduct;
mod data;
mod dispatch;
mod event;
mod lifecycle;
mod mob_search;
mod quitting;
mod registry;
mod scope;
mod sidebar;
mod task;
mod turns;

use std::sync::Arc;
use std::time::Duration;

use futures::future::LocalBoxFuture;

pub use self::built_in::BuiltIn;
pub use self::command::{ArgumentKind, ArgumentSpec, CommandPlace, CommandSpec, Invocation, list};
pub(crate) use self::conduct::Origin;
pub(crate) use self::data::{Attached, Known, Stores};
pub use self::data::{MAX_DATA_BYTES, MAX_DATA_DEPTH, Stored};
pub(crate) use self::dispatch::Desk;
pub(crate) use self::event::{Asking, Held};
pub use self::event::{Detail, Event, EventKind, Handler};
pub use self::lifecycle::{ParkedTask, PluginReport};
pub(crate) use self::registry::Plugins;
pub use self::registry::{Generation, PluginStatus};
pub use self::scope::{
    Body, ChestMenu, DataOwner, ItemHolder, Refusal, RefusalKind, Scope, ScopeKind,
};
pub use self::sidebar::Sidebar;
pub(crate) use self::task::Task;
pub use self::task::{MOON_PHASES, Schedule, Sun, Target};
use crate::Global;

/// One version of one plugin's code. A panic in it counts as a [`Fault`].
pub trait Plugin: Send + Sync {
    /// Runs the handler with this index in [`Manifest::handlers`].
    fn handle(
        &self,
        handler: usize,
        scope: &mut Scope<'_, '_>,
        event: &mut Event,
    ) -> Result<(), Fault>;

    /// Runs the task with this index in [`Manifest::tasks`]. One that stands in for a task that has
    /// failed gets its `error`.
    fn run_task(
        &self,
        task: usize,
        scope: &mut Scope<'_, '_>,
        args: &Stored,
        error: Option<&str>,
    ) -> Result<(), Fault>;

    /// Runs the command with this index in [`Manifest::commands`].
    fn run_command(
        &self,
        command: usize,
        scope: &mut Scope<'_, '_>,
        call: &mut Invocation,
    ) -> Result<(), Fault>;

    /// The CPU time of this version's callbacks so far.
    fn cpu_time(&self) -> Duration;
}

/// What a version of a plugin has registered.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Manifest {
    /// From 1 to 64 of `a-z`, `A-Z`, `0-9`, `_` and `-`.
    pub name: Arc<str>,
    /// What it stores is marked with this.
    pub data_version: u32,
    /// Of equal priority, earlier ones run first.
    pub handlers: Vec<Handler>,
    /// Their names, which have no colon.
    pub tasks: Vec<String>,
    /// Its commands.
    pub commands: Vec<CommandSpec>,
}

/// Why a callback did not run to its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// One line, such as `FILE:LINE: text`.
    pub message: String,
    /// It ran out of time or memory, which is forgiven less often.
    pub is_overrun: bool,
}

/// Where the code of plugins comes from.
pub trait PluginSource {
    /// Reads a plugin again and installs it. The error says why the old code stays.
    fn reload(&self, global: Global, name: String) -> LocalBoxFuture<'static, Result<(), String>>;
}

impl<T: std::fmt::Display> From<T> for Fault {
    fn from(error: T) -> Self {
        Self { message: error.to_string(), is_overrun: false }
    }
}
