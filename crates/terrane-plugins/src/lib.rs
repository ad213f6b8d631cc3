//! What plugins of any language run on: their registry, events, tasks, data and context.
//!
//! This crate is internal to Terrane and makes no stability promise. It knows no language and no packet.
//!
//! Code holds no state and state holds no code. A [`Plugin`] is immutable and runs on any thread; a
//! task is a name and plain data; and a callback reaches the world only through its [`Scope`], which
//! refuses what the thread does not own. What a callback wants of other owners leaves as a [`Request`].

#![allow(missing_docs, reason = "a name that says it all needs no comment")]

mod accounts;
mod code;
mod command;
pub mod event_values;
mod global_access;
mod health;
mod host;
mod labels;
mod lines;
mod manifest;
mod needs;
mod owners;
mod refusal;
mod request;
mod saved_task;
mod scope;
mod task;

pub use self::accounts::{Account, Ticket};
pub use self::code::{BuiltIn, Plugin};
pub use self::command::{
    ArgumentKind, ArgumentSpec, CommandPlace, CommandSpec, Invocation, entity_data, list,
};
pub use self::global_access::GlobalAccess;
pub use self::host::{AsyncRun, Generation, ParkedTask, PluginReport, PluginStatus, Plugins, Site};
pub use self::labels::Labels;
pub use self::lines::{Line, Lines, Place, Serving};
pub use self::manifest::{Capability, Fault, Handler, Manifest};
pub use self::needs::{Need, PluginVersion, check_no_circle, load_order, parse_version};
pub use self::owners::Owners;
pub use self::refusal::{Advice, Refusal, RefusalKind};
pub use self::request::{
    AccessCheck, EntityRequest, LongRequest, PlayerMessage, PlayerRequest, Request, ResourcePack,
    Waiting, WorldChange, generator_named,
};
pub use self::scope::{
    Body, ChestMenu, DataOwner, Edit, ItemHolder, Scope, ScopeKind, check_area, check_own_name,
    guarded_action, options_data, plugin_slot, read_options,
};
pub use self::task::{Home, MOON_PHASES, Origin, Run, Schedule, Sun, Target, Task};
pub use terrane_regions::scheduler::give_way;
