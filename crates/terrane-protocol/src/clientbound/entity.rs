//! Entities that a client sees.

use terrane_data::{Angle, EntityId, EntityType, EquipmentSlot, ItemStack, Rotation, Uuid, Vec3};

use super::Clientbound;
use crate::serverbound::Hand;
use crate::writer::Writer;

/// A short move, in 4096ths of a block along x, y and z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Delta(pub [i16; 3]);

impl Delta {
    /// The move between two points, or `None` if it is too long (8 blocks along an axis).
    ///
    /// Both points are rounded as the client rounds them, so errors do not add up over many moves.
    #[inline]
    pub fn between(from: Vec3, to: Vec3) -> Option<Self> {
        let fixed = |blocks: f64| (blocks * 4096.0 + 0.5).floor() as i64;
        let along = |from, to| i16::try_from(fixed(to).checked_sub(fixed(from))?).ok();
        Some(Self([along(from.x, to.x)?, along(from.y, to.y)?, along(from.z, to.z)?]))
    }

    #[inline]
    fn bytes(self) -> [u8; 6] {
        let [[a, b], [c, d], [e, f]] = self.0.map(i16::to_be_bytes);
        [a, b, c, d, e, f]
    }
}

/// Shows an entity at rest. A player must be in the player list first.
#[derive(Clone, Copy, Debug)]
pub struct SpawnEntity {
    pub entity: EntityId,
    pub uuid: Uuid,
    pub kind: EntityType,
    pub position: Vec3,
    pub yaw: Angle,
    pub pitch: Angle,
    pub head_yaw: Angle,
    /// For a frame or a painting, the id of the way that it faces.
    pub data: u8,
}

impl Clientbound for SpawnEntity {
    const ID: i32 = 0x01;

    fn write_fields(&self, out: &mut Vec<u8>) {
        let no_velocity = 0;
        out.var_int(self.entity.0).uuid(self.uuid).var_int(self.kind.id()).vec3(self.position);
        out.raw(&[no_velocity, self.pitch.0, self.yaw.0, self.head_yaw.0, self.data]);
    }
}

/// Moves an entity a short way.
#[derive(Clone, Copy, Debug)]
pub struct EntityMove {
    pub entity: EntityId,
    pub delta: Delta,
    pub on_ground: bool,
}

impl Clientbound for EntityMove {
    const ID: i32 = 0x35;

    #[inline]
    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.entity.0).raw(&self.delta.bytes()).bool(self.on_ground);
    }
}

/// Moves an entity a short way and turns it.
#[derive(Clone, Copy, Debug)]
pub struct EntityMoveLook {
    pub entity: EntityId,
    pub delta: Delta,
    pub yaw: Angle,
    pub pitch: Angle,
    pub on_ground: bool,
}

impl Clientbound for EntityMoveLook {
    const ID: i32 = 0x36;

    #[inline]
    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.entity.0).raw(&self.delta.bytes());
        out.raw(&[self.yaw.0, self.pitch.0, self.on_ground.into()]);
    }
}

/// Turns an entity.
#[derive(Clone, Copy, Debug)]
pub struct EntityLook {
    pub entity: EntityId,
    pub yaw: Angle,
    pub pitch: Angle,
    pub on_ground: bool,
}

impl Clientbound for EntityLook {
    const ID: i32 = 0x38;

    #[inline]
    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.entity.0).raw(&[self.yaw.0, self.pitch.0, self.on_ground.into()]);
    }
}

/// Turns an entity's head, which the other packets leave as it is.
#[derive(Clone, Copy, Debug)]
pub struct HeadRotation {
    pub entity: EntityId,
    pub yaw: Angle,
}

impl Clientbound for HeadRotation {
    const ID: i32 = 0x53;

    #[inline]
    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.entity.0).u8(self.yaw.0);
    }
}

/// Puts an entity anywhere. Later short moves start from here.
#[derive(Clone, Copy, Debug)]
pub struct SyncEntityPosition {
    pub entity: EntityId,
    pub position: Vec3,
    pub velocity: Vec3,
    pub rotation: Rotation,
    pub on_ground: bool,
}

impl Clientbound for SyncEntityPosition {
    const ID: i32 = 0x23;

    #[inline]
    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.entity.0).vec3(self.position).vec3(self.velocity);
        out.rotation(self.rotation).bool(self.on_ground);
    }
}

/// Sets an entity's speed, in blocks a tick. A client obeys it for its own player too.
#[derive(Clone, Copy, Debug)]
pub struct EntityVelocity {
    pub entity: EntityId,
    pub velocity: Vec3,
}

impl Clientbound for EntityVelocity {
    const ID: i32 = 0x65;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.entity.0).short_vec3(self.velocity);
    }
}

/// Says who rides on an entity. The client ignores those that it does not have.
#[derive(Clone, Copy, Debug)]
pub struct Passengers<'a> {
    pub vehicle: EntityId,
    pub riders: &'a [EntityId],
}

impl Clientbound for Passengers<'_> {
    const ID: i32 = 0x6b;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.vehicle.0).list(self.riders, |out, rider| out.var_int(rider.0));
    }
}

/// Shows some of a dropped stack, or an arrow, flying to whoever has picked it up.
#[derive(Clone, Copy, Debug)]
pub struct Collect {
    pub entity: EntityId,
    pub collector: EntityId,
    pub count: u8,
}

impl Clientbound for Collect {
    const ID: i32 = 0x7c;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.entity.0).var_int(self.collector.0).var_int(self.count.into());
    }
}

/// Removes entities.
#[derive(Clone, Copy, Debug)]
pub struct DestroyEntities<'a>(pub &'a [EntityId]);

impl Clientbound for DestroyEntities<'_> {
    const ID: i32 = 0x4d;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.list(self.0, |out, entity| out.var_int(entity.0));
    }
}

/// Swings a living entity's arm.
#[derive(Clone, Copy, Debug)]
pub struct SwingAnimation {
    pub entity: EntityId,
    pub hand: Hand,
}

impl Clientbound for SwingAnimation {
    const ID: i32 = 0x02;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.entity.0).u8(match self.hand {
            Hand::Main => 0,
            Hand::Off => 3,
        });
    }
}

/// An event whose meaning depends on the entity's type.
#[derive(Clone, Copy, Debug)]
pub struct EntityStatus {
    pub entity: EntityId,
    pub status: u8,
}

impl Clientbound for EntityStatus {
    const ID: i32 = 0x22;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.i32(self.entity.0).u8(self.status);
    }
}

impl EntityStatus {
    /// A mob falls over.
    pub const DIED: u8 = 3;
    /// An armour stand shakes.
    pub const WOBBLE: u8 = 32;
    /// Tells a player that it has eaten.
    pub const FINISHED_USING: u8 = 9;

    /// The item in this slot has worn out.
    pub fn item_broke(entity: EntityId, slot: EquipmentSlot) -> Self {
        Self { entity, status: [47, 48, 52, 51, 50, 49][slot as usize] }
    }

    /// Tells a player their own permission level, from 0 to 4.
    pub fn permission_level(entity: EntityId, level: u8) -> Self {
        Self { entity, status: 24 + level.min(4) }
    }
}

/// What a living entity holds and wears. Slots that are not listed keep what they have.
///
/// `slots` must not be empty.
#[derive(Clone, Copy, Debug)]
pub struct Equipment<'a> {
    pub entity: EntityId,
    pub slots: &'a [(EquipmentSlot, Option<ItemStack>)],
}

impl Clientbound for Equipment<'_> {
    const ID: i32 = 0x66;

    fn write_fields(&self, out: &mut Vec<u8>) {
        const ANOTHER_FOLLOWS: u8 = 0x80;
        let ((last_slot, last_stack), others) =
            self.slots.split_last().expect("the packet cannot express an empty list");
        out.var_int(self.entity.0);
        for (slot, stack) in others {
            out.u8(*slot as u8 | ANOTHER_FOLLOWS).shown_slot(stack.as_ref());
        }
        out.u8(*last_slot as u8).shown_slot(last_stack.as_ref());
    }
}
