//! What a plugin can [listen](crate::Plugin::on) for.
//!
//! Handlers run on the region that has the event's entity, or on the global tick if it has none. They
//! run highest priority first, scripts and Rust in one order. Nothing that a handler does raises one of
//! the game's events there and then.

use std::marker::PhantomData;
use std::sync::Arc;

use terrane_plugins::Handler;
use terrane_world::{self as world, Detail, EventKind, Shard};

use super::{Block, Context, EntityInfo, Player, Position, Result, Text, WorldName};

/// One of this module's events.
#[expect(private_bounds, reason = "the world knows no other events")]
pub trait Event: Wrapper {}

/// An event that a handler can prevent.
pub trait Cancellable: Event {}

/// An event that is raised on the global tick: see [`Plugin::on_global`](crate::Plugin::on_global).
pub trait GlobalEvent: Event {}

/// An event with the shard that knows its worlds by name.
pub(super) struct RawEvent {
    pub(super) event: world::Event,
    shard: Arc<Shard>,
}

pub(super) trait Wrapper: 'static {
    const KIND: EventKind;
    fn wrap(event: RawEvent) -> Self;
    fn unwrap(self) -> RawEvent;
}

/// How a handler listens: see [`Plugin::on_with`](crate::Plugin::on_with).
#[must_use]
pub struct Listen<E> {
    pub(super) handler: Handler,
    event: PhantomData<fn(E)>,
}

impl<E: Event> Listen<E> {
    /// With priority 0, and only for events that nobody has cancelled.
    pub fn new() -> Self {
        Self { handler: plain_handler(E::KIND), event: PhantomData }
    }

    /// Higher runs first. Of one plugin's equals, the one that was added first does.
    pub fn priority(mut self, priority: i32) -> Self {
        self.handler.priority = priority.into();
        self
    }
}

impl<E: Cancellable> Listen<E> {
    /// Makes the handler a guard. The event is cancelled if it fails, or if its plugin has been switched
    /// off for failing. It is also asked whether a player may go on with a chest or sign that is open.
    pub fn cancel_if_failed(mut self) -> Self {
        self.handler.fails_closed = true;
        self
    }

    /// Runs the handler even if an earlier one has cancelled the event.
    pub fn even_if_cancelled(mut self) -> Self {
        self.handler.sees_cancelled = true;
        self
    }
}

impl<E: Event> Default for Listen<E> {
    fn default() -> Self {
        Self::new()
    }
}

impl RawEvent {
    pub(super) fn new(event: world::Event, context: &Context<'_>) -> Self {
        Self { event, shard: context.plugins.shard.clone() }
    }

    fn subject(&self) -> &world::EntityInfo {
        self.event.entity.as_ref().expect("it happens to an entity")
    }

    fn entity(&self) -> EntityInfo {
        EntityInfo::of(&self.shard, self.subject().clone())
    }

    fn other(&self) -> Option<EntityInfo> {
        Some(EntityInfo::of(&self.shard, self.event.other.clone()?))
    }

    /// The world of its entity.
    fn world(&self) -> WorldName {
        WorldName::of_id(&self.shard, self.subject().world)
    }
}

pub(super) fn plain_handler(kind: EventKind) -> Handler {
    Handler { kind, priority: 0.0, fails_closed: false, sees_cancelled: false }
}

/// A field of an event's detail, whose variant follows from the event's kind.
macro_rules! detail {
    ($detail:expr, $variant:ident.$field:ident) => {
        match $detail {
            Detail::$variant { $field, .. } => $field,
            _ => unreachable!("the event has another kind's detail"),
        }
    };
}

/// Defines each event, with the groups of methods that it shares with others.
macro_rules! events {
    ($($(#[$doc:meta])* $name:ident: $($group:ident),+;)+) => {$(
        $(#[$doc])*
        pub struct $name(RawEvent);

        impl Event for $name {}

        impl Wrapper for $name {
            const KIND: EventKind = EventKind::$name;

            fn wrap(event: RawEvent) -> Self {
                Self(event)
            }

            fn unwrap(self) -> RawEvent {
                self.0
            }
        }

        $(events!(@$group $name);)+
    )+};
    (@player $name:ident) => {
        impl $name {
            /// Who it is.
            pub fn player(&self) -> Player {
                self.0.entity().to_player().expect("only players do this")
            }
        }
    };
    (@entity $name:ident) => {
        impl $name {
            /// The player or mob that it happens to.
            pub fn entity(&self) -> EntityInfo {
                self.0.entity()
            }
        }
    };
    (@cancel $name:ident) => {
        impl Cancellable for $name {}

        impl $name {
            /// Prevents it.
            pub fn cancel(&mut self) {
                self.0.event.is_cancelled = true;
            }

            /// Whether a handler has prevented it.
            pub fn is_cancelled(&self) -> bool {
                self.0.event.is_cancelled
            }
        }
    };
    (@block $name:ident) => {
        impl $name {
            /// Where the block is, in whole numbers.
            pub fn position(&self) -> Position {
                Position::of(self.0.world(), detail!(&self.0.event.detail, Block.at).corner())
            }

            /// The block.
            pub fn block(&self) -> Block {
                Block(*detail!(&self.0.event.detail, Block.state))
            }

            /// Whether the player has not just clicked this very block: it is the other half of a
            /// door, bed or chest, or a guard is asked about a chest or sign that is open already.
            pub fn is_indirect(&self) -> bool {
                *detail!(&self.0.event.detail, Block.is_indirect)
            }
        }
    };
    (@destination $name:ident) => {
        impl $name {
            /// The destination.
            pub fn to(&self) -> Position {
                let to = detail!(&self.0.event.detail, Move.to);
                Position::of(WorldName::of_id(&self.0.shard, to.world), to.position)
            }

            /// Changes the destination. A position that names no world keeps the destination's.
            pub fn set_to(&mut self, to: Position) -> Result {
                to.check_bounds()?;
                let destination = detail!(&mut self.0.event.detail, Move.to);
                *destination = to.locate(&self.0.shard, destination.world)?;
                Ok(())
            }
        }
    };
    (@announcement $name:ident) => {
        impl $name {
            /// What the others are told.
            pub fn message(&self) -> Option<Text> {
                detail!(&self.0.event.detail, $name.message).clone().map(Text)
            }

            /// Changes what they are told, or with `None` tells them nothing.
            pub fn set_message(&mut self, message: Option<Text>) {
                *detail!(&mut self.0.event.detail, $name.message) = message.map(|text| text.0);
            }
        }
    };
    (@global $name:ident) => {
        impl GlobalEvent for $name {}
    };
    (@world $name:ident) => {
        impl $name {
            /// Which world it is.
            pub fn world(&self) -> WorldName {
                WorldName::of(detail!(&self.0.event.detail, World.name))
            }
        }
    };
}

events! {
    /// A player has come online.
    Join: player, announcement;
    /// A player is leaving. What the handler changes is saved with them, a teleport or a death too.
    Quit: player, announcement;
    /// A player is about to say something.
    Chat: player, cancel;
    /// A player is about to break a block.
    BlockBreak: player, block, cancel;
    /// A player is about to place a block, which is the event's.
    BlockPlace: player, block, cancel;
    /// A player has right-clicked a block.
    BlockUse: player, block, cancel;
    /// A player is about to open a container.
    ContainerOpen: player, block, cancel;
    /// An entity is about to be hurt.
    Damage: entity, cancel;
    /// An entity is dying.
    Death: entity, announcement;
    /// A player is about to come back after a death.
    Respawn: player, destination;
    /// An entity is about to be teleported.
    Teleport: entity, destination, cancel;
    /// A player has clicked a slot of one of this plugin's [menus](crate::Menu).
    MenuClick: player;
    /// A player or a mob has arrived in another world.
    WorldChange: entity;
    /// A world has been made or copied, and can be entered.
    WorldCreate: world, global;
    /// A world has been removed. Its players are still in it, and a handler can teleport them.
    WorldRemove: world, global;
    /// A player whom the bans and the whitelist admit is about to join. Cancelling refuses them.
    Login: global, cancel;
    /// The server list asks for this server's entry. It is raised at most once a second.
    ServerPing: global;
    /// A player's command has parsed, and is about to run.
    PlayerCommand: player, cancel;
    /// A player is about to walk, fall or fly into another block.
    Move: player, cancel;
    /// A player has begun or stopped sneaking.
    Sneak: player;
    /// A player is about to take another slot of the hotbar in hand.
    HeldItem: player, cancel;
    /// A player has right-clicked with an item, and no block has taken the click.
    ItemUse: player, cancel;
    /// A player has right-clicked an entity.
    EntityUse: player, cancel;
    /// A player has left-clicked a block. Cancelling keeps them from mining it.
    BlockHit: player, block, cancel;
    /// A player has finished writing on a sign.
    SignChange: player, cancel;
    /// A player is about to throw items away.
    ItemDrop: player, cancel;
    /// A player is about to pick up items or an arrow.
    ItemPickup: player, cancel;
    /// A player has clicked in their inventory or a container, or swaps hands.
    InventoryClick: player, cancel;
    /// One of this plugin's [menus](crate::Menu) has closed.
    MenuClose: player;
    /// A player is about to eat, or to lose a point of food.
    Food: player, cancel;
    /// A player is about to loose an arrow.
    ProjectileLaunch: player, cancel;
    /// An arrow has hit a block, or is about to hurt somebody. The event's entity is the arrow.
    ProjectileHit: entity;
    /// A player has left-clicked an entity. Cancelling keeps it from being hurt or broken.
    EntityHit: player, cancel;
    /// A player is about to put up an armour stand, an item frame or a painting.
    EntityPlace: player, cancel;
    /// A player has pressed a button of one of this plugin's [dialogs](crate::Dialog).
    DialogAnswer: player;
    /// A client says how far it has got with a resource pack.
    ResourcePack: player;
    /// A proxy or a client has sent a message on a channel. A player can forge any.
    PluginMessage: player;
    /// A player is about to craft once. A click that crafts many times raises it for each.
    Craft: player, cancel;
    /// A plugin has emitted one of its own events: see [`Plugin::on_custom`](crate::Plugin::on_custom).
    Custom: cancel;
}

// These come after `detail!`, which they use.
mod answers;
mod blocks;
mod combat;
mod custom;
mod fixtures;
mod items;
mod moves;
mod network;
