//! What a plugin can [listen](crate::Plugin::on) for.
//!
//! Handlers run on the region that has the event's entity, or on the global tick if it has none. They
//! run highest priority first, scripts and Rust in one order. Nothing that a handler does raises an
//! event there and then, so handlers never nest.

use std::marker::PhantomData;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use terrane_plugins::Handler;
use terrane_world::{self as world, Detail, EventKind, Shard};

use super::{Block, Context, DataKind, EntityInfo, Player, Position, Result, Text, WorldName};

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
    (@world $name:ident) => {
        impl GlobalEvent for $name {}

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
    Join: player;
    /// A player is leaving. What the handler changes is saved with them, a teleport or a death too.
    Quit: player;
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
    Death: entity;
    /// A player is about to come back after a death.
    Respawn: player, destination;
    /// An entity is about to be teleported.
    Teleport: entity, destination, cancel;
    /// A player has clicked a slot of one of this plugin's [menus](crate::Menu).
    MenuClick: player;
    /// A player or a mob has arrived in another world.
    WorldChange: entity;
    /// A world has been made or copied, and can be entered.
    WorldCreate: world;
    /// A world has been removed. Its players are still in it, and a handler can teleport them.
    WorldRemove: world;
}

impl Join {
    /// Whether the player is new to this shard.
    pub fn is_first(&self) -> bool {
        *detail!(&self.0.event.detail, Join.is_first)
    }
}

impl Chat {
    /// What the player says.
    pub fn message(&self) -> &str {
        detail!(&self.0.event.detail, Chat.message)
    }

    /// Changes what the others read.
    pub fn set_message(&mut self, message: impl Into<String>) {
        *detail!(&mut self.0.event.detail, Chat.message) = message.into();
    }
}

impl Damage {
    /// Who does it, if anybody.
    pub fn attacker(&self) -> Option<EntityInfo> {
        self.0.other()
    }

    /// The kind of damage, such as `"fall"`.
    pub fn cause(&self) -> &str {
        detail!(&self.0.event.detail, Damage.cause)
    }

    /// In half hearts, before armour.
    pub fn amount(&self) -> f32 {
        *detail!(&self.0.event.detail, Damage.amount)
    }

    /// Changes the amount. Anything below 0, or NaN, is 0.
    pub fn set_amount(&mut self, amount: f32) {
        let amount = if amount > 0.0 { amount.min(f32::MAX) } else { 0.0 };
        *detail!(&mut self.0.event.detail, Damage.amount) = amount;
    }
}

impl Death {
    /// Who did it, if anybody.
    pub fn killer(&self) -> Option<EntityInfo> {
        self.0.other()
    }

    /// The kind of damage, such as `"fall"`.
    pub fn cause(&self) -> &str {
        detail!(&self.0.event.detail, Death.cause)
    }

    /// What the others are told of a player's death.
    pub fn message(&self) -> Option<Text> {
        detail!(&self.0.event.detail, Death.message).clone().map(Text)
    }

    /// Changes what they are told, or with `None` tells them nothing.
    pub fn set_message(&mut self, message: Option<Text>) {
        *detail!(&mut self.0.event.detail, Death.message) = message.map(|text| text.0);
    }

    /// Whether a player keeps their items.
    pub fn keep_inventory(&self) -> bool {
        *detail!(&self.0.event.detail, Death.keeps_inventory)
    }

    /// Changes whether they do.
    pub fn set_keep_inventory(&mut self, keep: bool) {
        *detail!(&mut self.0.event.detail, Death.keeps_inventory) = keep;
    }
}

impl WorldChange {
    /// The world that the entity is in now.
    pub fn world(&self) -> WorldName {
        self.0.world()
    }

    /// The world that it has left.
    pub fn previous_world(&self) -> WorldName {
        WorldName::of(detail!(&self.0.event.detail, World.name))
    }
}

impl MenuClick {
    /// The menu's name.
    pub fn menu(&self) -> &str {
        detail!(&self.0.event.detail, MenuClick.menu)
    }

    /// What the menu was given with [`Menu::data`](crate::Menu::data).
    pub fn data<T: DeserializeOwned>(&self, ctx: &Context<'_>) -> Result<T> {
        ctx.read(detail!(&self.0.event.detail, MenuClick.data), DataKind::Menu, self.menu())
    }

    /// The slot, from 0.
    pub fn slot(&self) -> usize {
        *detail!(&self.0.event.detail, MenuClick.slot)
    }

    /// Whether it was the right button.
    pub fn is_right(&self) -> bool {
        *detail!(&self.0.event.detail, MenuClick.is_right)
    }

    /// Whether shift was held.
    pub fn is_shift(&self) -> bool {
        *detail!(&self.0.event.detail, MenuClick.is_shift)
    }
}
