//! The game as the engine sees it: the state that all threads share, and all that a region does.

mod backlog;
mod block_phase;
mod cell;
mod cell_messages;
mod connection;
mod entity_context;
mod entity_messages;
mod loading;
mod owners;
mod patches;
mod player_phases;
mod player_step;
mod plugin_requests;
mod region_step;
mod sharing;
mod showing;
mod simulation;
mod slot;
mod state;
mod tasks;
mod tick;

pub use self::backlog::Backlog;
pub(crate) use self::backlog::LateTasks;
pub(crate) use self::cell::Traveller;
pub use self::cell_messages::Message;
pub(crate) use self::cell_messages::{Answer, CellMessage, answer};
pub(crate) use self::connection::Connection;
pub use self::entity_context::EntityContext;
pub(crate) use self::entity_messages::{EntityMessage, Move, MoveReason, PluginCommand};
pub(crate) use self::loading::Loads;
pub(crate) use self::owners::{Directions, write_message};
pub(crate) use self::plugin_requests::REQUESTS_PER_BEAT;
pub(crate) use self::region_step::RegionStep;
pub use self::state::Game;
