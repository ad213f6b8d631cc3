//! Either kind of entity, in the hands of a step.

use terrane_data::{CollisionBox, EntityOptions, Uuid};
use terrane_regions::Inbox;

use super::gestures::Gesture;
use super::other::Entity;
use super::player::Player;
use super::riding::{Rider, Riding};
use crate::grid::Location;
use crate::identity::{EntityInfo, Mail, Tags};

/// An entity that is in no cell: it is in transit, or a step has it.
#[allow(clippy::large_enum_variant, reason = "entities lie side by side in their cell, for speed")]
pub enum OwnedEntity {
    Player(Box<Player>),
    Other(Entity),
}

/// An entity that the step has in hand.
pub enum EntityMut<'a> {
    Player(&'a mut Player),
    Other(&'a mut Entity),
}

impl OwnedEntity {
    pub fn as_mut(&mut self) -> EntityMut<'_> {
        match self {
            Self::Player(player) => EntityMut::Player(player),
            Self::Other(entity) => EntityMut::Other(entity),
        }
    }

    pub fn location(&self) -> Location {
        match self {
            Self::Player(player) => player.location(),
            Self::Other(entity) => entity.location(),
        }
    }

    pub fn inbox(&self) -> Option<&Inbox<Mail>> {
        match self {
            Self::Player(player) => Some(&player.inbox),
            Self::Other(entity) => entity.inbox.as_ref(),
        }
    }
}

impl EntityMut<'_> {
    pub fn reborrow(&mut self) -> EntityMut<'_> {
        match self {
            Self::Player(player) => EntityMut::Player(player),
            Self::Other(entity) => EntityMut::Other(entity),
        }
    }

    pub fn uuid(&self) -> Uuid {
        match self {
            Self::Player(player) => player.handle.uuid,
            Self::Other(entity) => entity.uuid,
        }
    }

    pub fn info(&self) -> EntityInfo {
        match self {
            Self::Player(player) => player.info(),
            Self::Other(entity) => entity.info(),
        }
    }

    /// In half hearts. What does not live has 1 for as long as it is there.
    pub fn health(&self) -> f32 {
        match self {
            Self::Player(player) => player.state.vitals.health,
            Self::Other(entity) => entity.state.health(),
        }
    }

    pub fn body(&self) -> CollisionBox {
        match self {
            Self::Player(player) => player.body(),
            Self::Other(entity) => entity.state.body(),
        }
    }

    pub fn options_mut(&mut self) -> &mut EntityOptions {
        match self {
            Self::Player(player) => &mut player.state.edit().options,
            Self::Other(entity) => &mut entity.state.edit().options,
        }
    }

    pub fn riding(&self) -> Option<&Riding> {
        match self {
            Self::Player(player) => player.riding.as_deref(),
            Self::Other(entity) => entity.riding.as_deref(),
        }
    }

    pub fn riding_mut(&mut self) -> &mut Riding {
        match self {
            Self::Player(player) => player.riding.get_or_insert_default(),
            Self::Other(entity) => entity.riding.get_or_insert_default(),
        }
    }

    /// Whom it rides on.
    pub fn vehicle(&self) -> Option<Uuid> {
        self.riding()?.vehicle
    }

    /// What its vehicle keeps of it.
    pub fn as_rider(&mut self) -> Rider {
        match self {
            Self::Player(player) => {
                Rider { uuid: player.handle.uuid, is_player: true, address: player.inbox.address() }
            }
            Self::Other(entity) => {
                Rider { uuid: entity.uuid, is_player: false, address: entity.refer().address }
            }
        }
    }

    pub fn tags_mut(&mut self) -> &mut Tags {
        match self {
            Self::Player(player) => &mut player.state.edit().tags,
            Self::Other(entity) => &mut entity.state.edit().tags,
        }
    }

    /// Shows something to those who see the entity, and to a player itself.
    pub fn show_everybody(&mut self, gesture: Gesture) {
        match self {
            Self::Player(player) => player.show_everybody(gesture),
            Self::Other(entity) => entity.show(gesture),
        }
    }
}
