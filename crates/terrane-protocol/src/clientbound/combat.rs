//! Being hurt, dying, and the figures that a client fights by.

use terrane_data::{EntityId, Text, registry};

use super::Clientbound;
use crate::writer::Writer;

/// Makes a living entity flash red. `kind` is an entry of the `damage_type` registry.
#[derive(Clone, Copy, Debug)]
pub struct DamageEvent {
    pub entity: EntityId,
    pub kind: &'static str,
    pub attacker: Option<EntityId>,
}

impl Clientbound for DamageEvent {
    const ID: i32 = 0x19;

    fn write_fields(&self, out: &mut Vec<u8>) {
        let kind = registry::id_of("damage_type", self.kind).expect("it is in the tables");
        let (attacker, has_position) = (self.attacker.map_or(0, |id| id.0.wrapping_add(1)), false);
        out.var_int(self.entity.0).var_int(kind).var_int(attacker).var_int(attacker);
        out.bool(has_position);
    }
}

/// Tilts a player's view away from a blow. `yaw` is 0 for one from its left and 90 from ahead.
#[derive(Clone, Copy, Debug)]
pub struct HurtTilt {
    pub entity: EntityId,
    pub yaw: f32,
}

impl Clientbound for HurtTilt {
    const ID: i32 = 0x2a;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.entity.0).f32(self.yaw);
    }
}

/// The sparks of a critical hit on this entity.
#[derive(Clone, Copy, Debug)]
pub struct CriticalHit(pub EntityId);

impl Clientbound for CriticalHit {
    const ID: i32 = 0x02;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.0.0).u8(4);
    }
}

/// Shows a player its death.
#[derive(Clone, Copy, Debug)]
pub struct DeathScreen<'a> {
    pub entity: EntityId,
    pub message: &'a Text,
}

impl Clientbound for DeathScreen<'_> {
    const ID: i32 = 0x44;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.entity.0).text(self.message);
    }
}

/// Some of a living entity's attributes, by their protocol ids. A client draws its bars, moves, mines
/// and reaches by its own player's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attributes<'a> {
    pub entity: EntityId,
    pub values: &'a [(i32, f32)],
}

impl Clientbound for Attributes<'_> {
    const ID: i32 = 0x83;

    fn write_fields(&self, out: &mut Vec<u8>) {
        let modifiers = 0;
        out.var_int(self.entity.0);
        out.list(self.values, |out, &(id, value)| {
            out.var_int(id).f64(value.into()).count(modifiers)
        });
    }
}

/// The experience bar. `progress` is from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub struct ExperienceBar {
    pub progress: f32,
    pub level: i32,
    pub total: i32,
}

impl Clientbound for ExperienceBar {
    const ID: i32 = 0x67;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.f32(self.progress).var_int(self.level).var_int(self.total);
    }
}
