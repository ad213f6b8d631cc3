//! A client's own connection, body and inventory.

use terrane_data::{DimensionType, EntityId, GameMode, Rotation, Text, Vec3, registry};

use super::Clientbound;
use crate::writer::Writer;

/// The first packet of the play state.
#[derive(Clone, Copy, Debug)]
pub struct Login<'a> {
    pub entity: EntityId,
    pub max_players: i32,
    pub view_distance: i32,
    pub simulation_distance: i32,
    pub reduced_debug_info: bool,
    pub immediate_respawn: bool,
    pub spawn: Respawn<'a>,
}

impl Clientbound for Login<'_> {
    const ID: i32 = 0x31;

    fn write_fields(&self, out: &mut Vec<u8>) {
        let (hardcore, limited_crafting, secure_chat) = (false, false, false);
        out.i32(self.entity.0)
            .bool(hardcore)
            .count(1)
            .string(self.spawn.world)
            .var_int(self.max_players);
        out.var_int(self.view_distance).var_int(self.simulation_distance);
        out.bool(self.reduced_debug_info).bool(!self.immediate_respawn).bool(limited_crafting);
        self.spawn.write(out).bool(secure_chat);
    }
}

/// Gives the client a new body in a world, with no inventory, abilities or permissions.
///
/// `is_flat` lowers the horizon to the bottom of the world.
#[derive(Clone, Copy, Debug)]
pub struct Respawn<'a> {
    /// If it differs from the last, the client drops its chunks and entities.
    pub world: &'a str,
    pub dimension: &'a DimensionType,
    pub game_mode: GameMode,
    pub hashed_seed: i64,
    pub is_flat: bool,
    pub sea_level: i32,
}

impl Clientbound for Respawn<'_> {
    const ID: i32 = 0x52;

    fn write_fields(&self, out: &mut Vec<u8>) {
        let kept_data = 0;
        self.write(out).u8(kept_data);
    }
}

impl Respawn<'_> {
    fn write<'w>(&self, out: &'w mut Vec<u8>) -> &'w mut Vec<u8> {
        let dimension =
            registry::id_of("dimension_type", self.dimension.name).expect("it is in the tables");
        let (previous_mode, is_debug, has_died, portal_cooldown) = (u8::MAX, false, false, 0);
        out.var_int(dimension).string(self.world).i64(self.hashed_seed);
        out.u8(self.game_mode as u8).u8(previous_mode).bool(is_debug).bool(self.is_flat);
        out.bool(has_died).var_int(portal_cooldown).var_int(self.sea_level)
    }
}

/// Closes the connection with a reason.
#[derive(Clone, Copy, Debug)]
pub struct Disconnect<'a>(pub &'a Text);

impl Clientbound for Disconnect<'_> {
    const ID: i32 = 0x20;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.text(self.0);
    }
}

/// Asks for this number back.
#[derive(Clone, Copy, Debug)]
pub struct KeepAlive(pub i64);

impl Clientbound for KeepAlive {
    const ID: i32 = 0x2c;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.i64(self.0);
    }
}

/// Asks for this number back. Unlike a keep-alive, the client answers it in its turn, once it has
/// acted on all earlier packets.
#[derive(Clone, Copy, Debug)]
pub struct Ping(pub i32);

impl Clientbound for Ping {
    const ID: i32 = 0x3d;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.i32(self.0);
    }
}

/// Returns the number of a ping request.
#[derive(Clone, Copy, Debug)]
pub struct Pong(pub i64);

impl Clientbound for Pong {
    const ID: i32 = 0x3e;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.i64(self.0);
    }
}

/// What the player may do, at the usual speeds.
#[derive(Clone, Copy, Debug)]
pub struct Abilities {
    pub invulnerable: bool,
    pub flying: bool,
    pub may_fly: bool,
    pub instant_break: bool,
    pub flying_speed: f32,
}

impl Clientbound for Abilities {
    const ID: i32 = 0x40;

    fn write_fields(&self, out: &mut Vec<u8>) {
        let walking_speed = 0.1;
        out.flags(&[self.invulnerable, self.flying, self.may_fly, self.instant_break]);
        out.f32(self.flying_speed).f32(walking_speed);
    }
}

/// Moves and stops the player. The client confirms `teleport_id`.
///
/// With no `rotation`, the player keeps looking the same way.
#[derive(Clone, Copy, Debug)]
pub struct SyncPosition {
    pub teleport_id: i32,
    pub position: Vec3,
    pub rotation: Option<Rotation>,
}

impl Clientbound for SyncPosition {
    const ID: i32 = 0x48;

    fn write_fields(&self, out: &mut Vec<u8>) {
        const RELATIVE_ROTATION: i32 = 0b1_1000;
        out.var_int(self.teleport_id).vec3(self.position).vec3(Vec3::ZERO);
        out.rotation(self.rotation.unwrap_or_default());
        out.i32(if self.rotation.is_some() { 0 } else { RELATIVE_ROTATION });
    }
}

/// The health and hunger bars. Full is 20.
#[derive(Clone, Copy, Debug)]
pub struct Health {
    pub health: f32,
    pub food: i32,
    pub saturation: f32,
}

impl Clientbound for Health {
    const ID: i32 = 0x68;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.f32(self.health).var_int(self.food).f32(self.saturation);
    }
}

/// A change of state that has no packet of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GameEvent {
    /// Either value resets the client's rain level, so that must follow.
    Raining(bool),
    ChangeGameMode(GameMode),
    /// From 0 to 1.
    RainLevel(f32),
    /// From 0 to 1. It shows only while it rains.
    ThunderLevel(f32),
    /// Whether the client skips the death screen.
    ImmediateRespawn(bool),
    /// The loading screen stays until this has come, and then the chunk under the player.
    StartWaitingForChunks,
}

impl Clientbound for GameEvent {
    const ID: i32 = 0x26;

    fn write_fields(&self, out: &mut Vec<u8>) {
        match *self {
            Self::Raining(is_raining) => out.u8(if is_raining { 1 } else { 2 }).f32(0.0),
            Self::ChangeGameMode(mode) => out.u8(3).f32((mode as u8).into()),
            Self::RainLevel(level) => out.u8(7).f32(level),
            Self::ThunderLevel(level) => out.u8(8).f32(level),
            Self::ImmediateRespawn(is_on) => out.u8(11).f32(is_on.into()),
            Self::StartWaitingForChunks => out.u8(13).f32(0.0),
        };
    }
}
