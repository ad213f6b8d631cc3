//! What a plugin registers, and how its callbacks fail.

use std::collections::BTreeMap;
use std::sync::Arc;

use terrane_world::EventKind;

use crate::command::CommandSpec;
use crate::needs::{Need, PluginVersion};

/// What a version of a plugin has registered.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Manifest {
    /// From 1 to 64 of `a-z`, `A-Z`, `0-9`, `_` and `-`.
    pub name: Arc<str>,
    pub version: Option<PluginVersion>,
    /// The plugins that must be running before it starts.
    pub needs: Vec<Need>,
    /// With `None` it has not said, and may use all.
    pub uses: Option<Vec<Capability>>,
    /// What it stores is marked with this.
    pub data_version: u32,
    /// Of equal priority, earlier ones run first.
    pub handlers: Vec<Handler>,
    /// For the index of each handler of a custom event, that event as `PLUGIN:EVENT`.
    pub custom_handlers: BTreeMap<usize, Arc<str>>,
    /// The custom events that it raises. Their names have no colon.
    pub events: Vec<String>,
    /// What other plugins can call. The names have no colon.
    pub services: Vec<String>,
    /// Their names, which have no colon.
    pub tasks: Vec<String>,
    /// Its commands.
    pub commands: Vec<CommandSpec>,
}

/// What reaches beyond a plugin's own API, and so is declared for operators to see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Capability {
    /// Running commands as the console.
    Commands,
    Http,
}

/// How a plugin listens for one kind of event.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Handler {
    /// What it listens for.
    pub kind: EventKind,
    /// Higher runs first.
    pub priority: f64,
    /// It is a guard. If it fails, or its plugin has been switched off for failing, the event is
    /// cancelled. It is also asked whether a player may go on with a chest or sign that is open.
    pub fails_closed: bool,
    /// It runs even for an event that an earlier handler has cancelled.
    pub sees_cancelled: bool,
}

/// One callback of a plugin, by its index in the manifest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Callback {
    Handler(usize),
    Task(usize),
    Command(usize),
    Service(usize),
}

/// Why a callback did not run to its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// One line, such as `FILE:LINE: text`.
    pub message: String,
    /// It ran out of time or memory, which is forgiven less often.
    pub is_overrun: bool,
}

impl Capability {
    pub const ALL: [Self; 2] = [Self::Commands, Self::Http];

    pub fn name(self) -> &'static str {
        match self {
            Self::Commands => "commands",
            Self::Http => "http",
        }
    }
}

impl Manifest {
    /// The name of the event that the handler with this index listens for.
    pub fn event_of(&self, handler: usize) -> &str {
        self.custom_handlers.get(&handler).map_or(self.handlers[handler].kind.name(), |name| name)
    }
}

impl<T: std::fmt::Display> From<T> for Fault {
    fn from(error: T) -> Self {
        Self { message: error.to_string(), is_overrun: false }
    }
}
