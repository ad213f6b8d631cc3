//! What a callback asks of the global tick. Requests are handled in the order of asking, and are not saved.

use std::sync::Arc;

use terrane_data::{Rotation, Sound, Text, Uuid};
use terrane_rules::operations::EntityOperation;
use terrane_terrain::GeneratorKind;
use terrane_world::{BlockLocation, Location, Sidebar, Stored, WorldError, WorldName};

use crate::task::{Target, Task};
use crate::turns::Turn;

pub enum Request {
    /// It does nothing for a player who has left.
    Player(Uuid, PlayerRequest),
    /// A line of chat for everybody, and the log.
    Broadcast(Text),
    /// It takes a while, so it waits for the earlier ones of its line.
    InTurn { plugin: Arc<str>, turn: Turn, request: LongRequest },
    /// For [`Plugins::switch_off`](crate::Plugins::switch_off).
    SwitchOff { plugin: Arc<str>, version: u64 },
}

pub enum PlayerRequest {
    Chat(Text),
    ActionBar(Text),
    /// The times are the ticks to fade in, stay and fade out.
    Title {
        title: Text,
        subtitle: Text,
        times: [i32; 3],
    },
    Sound(Sound),
    /// With `None` the player sees the scoreboard's own again.
    Sidebar(Option<Sidebar>),
    Kick(Text),
}

pub enum LongRequest {
    /// A mob is loaded for it.
    Entity(Target, EntityRequest),
    /// The command may be about the callback's player, who is kept from leaving by a turn of their own.
    Command { line: String, players_turn: Option<Turn> },
    /// `done` is for [`Plugins::finish_world_change`](crate::Plugins::finish_world_change).
    World { change: WorldChange, done: Option<Box<Task>> },
}

pub enum EntityRequest {
    /// A player who `has_quit` does not wait for a view that nobody will see.
    Teleport {
        to: Location,
        rotation: Option<Rotation>,
        has_quit: bool,
    },
    Operate(EntityOperation),
    CheckAccess(AccessCheck),
}

/// Whether a player may open a container, and the task that gets the answer.
pub struct AccessCheck {
    pub(crate) plugin: Arc<str>,
    pub(crate) at: BlockLocation,
    pub(crate) task: Arc<str>,
    pub(crate) args: Stored,
}

/// A change to which worlds there are. Commands make the same ones.
#[derive(Clone, Debug)]
pub enum WorldChange {
    /// With no generator it has the one in the settings, and with no seed a random one.
    Create {
        name: WorldName,
        generator: Option<GeneratorKind>,
        seed: Option<i64>,
        is_temporary: bool,
    },
    Copy {
        from: WorldName,
        name: WorldName,
        is_temporary: bool,
    },
    Remove(WorldName),
}

impl EntityRequest {
    /// What the log says cannot be done, if the request fails.
    pub fn verb(&self) -> &'static str {
        match self {
            Self::Teleport { .. } => "teleport",
            Self::Operate(EntityOperation::Damage(_)) => "hurt",
            Self::Operate(EntityOperation::Kill) => "kill",
            Self::Operate(_) => "change",
            Self::CheckAccess(_) => "check the access of",
        }
    }
}

/// The generator of this name, as a command or a plugin gives it.
pub fn generator_named(name: &str) -> Result<GeneratorKind, WorldError> {
    name.parse().map_err(|why| WorldError::UnknownGenerator(name.chars().take(64).collect(), why))
}
