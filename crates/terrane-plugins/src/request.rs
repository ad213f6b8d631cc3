//! What a callback asks of other owners. Requests are not saved.

use std::sync::Arc;

use terrane_data::{Particles, Rotation, Sound, Text, Uuid, WorldId};
use terrane_rules::operations::EntityOperation;
use terrane_terrain::GeneratorKind;
use terrane_world::{BlockLocation, Location, Sidebar, Stored, WorldError, WorldName};

use crate::accounts::Ticket;
use crate::lines::{Line, Place};
use crate::task::{Target, Task};

pub(crate) enum Asked {
    OfGlobal(Request),
    InLine(Waiting),
}

/// The global tick handles these in the order of asking.
pub enum Request {
    /// It does nothing for a player who has left.
    Player(Uuid, PlayerRequest, Ticket),
    /// A line of chat for everybody, and the log.
    Broadcast(Text, Ticket),
    /// No region can do the next request of this line.
    Serve(Line),
    /// For [`Plugins::switch_off`](crate::Plugins::switch_off).
    SwitchOff { plugin: Arc<str>, version: u64 },
}

pub enum PlayerRequest {
    Show(PlayerMessage),
    /// With `None` the player sees the scoreboard's own again.
    Sidebar(Option<Sidebar>),
    Kick(Text),
    /// With no viewer it is for everybody.
    Hide {
        viewer: Option<Uuid>,
        is_hidden: bool,
    },
}

/// It changes no state, so any thread can send it.
pub enum PlayerMessage {
    Chat(Text),
    ActionBar(Text),
    /// The times are the ticks to fade in, stay and fade out.
    Title {
        title: Text,
        subtitle: Text,
        times: [i32; 3],
    },
    Sound(Sound),
    /// A player who is in another world is shown nothing.
    Particles(WorldId, Particles),
    ListText {
        header: Text,
        footer: Text,
    },
    AddPack(Uuid, ResourcePack),
    RemovePack(Option<Uuid>),
    Transfer {
        host: String,
        port: u16,
    },
    Custom {
        channel: String,
        data: Vec<u8>,
    },
}

#[derive(Clone, Debug)]
pub struct ResourcePack {
    pub url: String,
    /// With it, a client downloads the pack only once.
    pub sha1: Option<String>,
    /// Whether a client that declines it leaves.
    pub is_required: bool,
    pub prompt: Option<Text>,
}

/// A request that takes a while. It counts as under way until the other two fields are dropped.
pub struct Waiting {
    pub request: LongRequest,
    pub ticket: Ticket,
    pub place: Place<Self>,
}

pub enum LongRequest {
    /// A mob is loaded for it.
    Entity(Target, EntityRequest),
    /// The command may be about the callback's player, who is kept from leaving by a place in their line.
    Command { line: String, players_place: Option<Place<Waiting>> },
    /// `done` is for [`Plugins::finish_world_change`](crate::Plugins::finish_world_change).
    World { change: WorldChange, done: Option<Box<Task>> },
}

pub enum EntityRequest {
    /// A player who `has_quit` does not wait for a view that nobody will see.
    Teleport {
        to: Location,
        rotation: Option<Rotation>,
        has_quit: bool,
        /// Whether its event has been raised already.
        is_allowed: bool,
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
            Self::Operate(EntityOperation::Damage(..)) => "hurt",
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
