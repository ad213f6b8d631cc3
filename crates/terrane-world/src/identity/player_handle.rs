//! A player as any thread can hold it.

use std::any::Any;
use std::net::IpAddr;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use terrane_data::{EntityId, EntityOptions, EntityType, GameMode, Uuid, WorldId};
use terrane_regions::{Address, CellPos};

use super::info::{EntityInfo, EntityRef, Mail, Pose};
use super::tags::Tags;

/// One login of one player.
pub struct PlayerHandle {
    pub id: EntityId,
    pub uuid: Uuid,
    pub name: Arc<str>,
    /// Where the player connects from, behind any proxy.
    pub ip_address: IpAddr,
    /// Whether the status ping may name the player.
    pub allows_listing: bool,
    /// The server's way to the client, once that is ready for messages. The world never opens it.
    pub client: OnceLock<Box<dyn Any + Send + Sync>>,
    pub(crate) address: Address<Mail>,
    /// The player as of its last step, so that a selector need not wait for a slow region.
    pub(crate) published: Mutex<Published>,
}

#[derive(Clone)]
pub(crate) struct Published {
    pub(crate) world: WorldId,
    pub(crate) pose: Pose,
    pub(crate) tags: Tags,
    pub(crate) options: EntityOptions,
    pub(crate) mode: GameMode,
    pub(crate) is_alive: bool,
}

impl PlayerHandle {
    /// The player as an entity, as of its last step.
    pub fn entity(&self) -> EntityRef {
        let published = self.published.lock().clone();
        EntityRef { info: self.describe(published), address: self.address.clone() }
    }

    /// The player's mode, as of its last step.
    pub fn game_mode(&self) -> GameMode {
        self.published.lock().mode
    }

    /// The player's world, as of its last step.
    pub fn world(&self) -> WorldId {
        self.published.lock().world
    }

    /// The cell that the player was last put in. It is exact only for that cell's owner.
    pub fn cell(&self) -> Option<CellPos> {
        self.address.cell()
    }

    pub(crate) fn describe(
        &self,
        Published { world, pose, tags, options, mode, is_alive }: Published,
    ) -> EntityInfo {
        let player = Some((self.name.clone(), mode));
        EntityInfo {
            uuid: self.uuid,
            kind: EntityType::PLAYER,
            world,
            pose,
            tags,
            options,
            is_alive,
            player,
        }
    }
}
