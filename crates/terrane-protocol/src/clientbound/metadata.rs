//! An entity's fields. Each packet disconnects the client if its entity is of another class.

use terrane_data::{EntityId, ItemStack, player_metadata};

use super::Clientbound;
use crate::MainHand;
use crate::serverbound::Hand;
use crate::writer::Writer;

pub(super) const METADATA: i32 = 0x63;

// A field is its index, its serializer's id and its value.
pub(super) const BYTE: u8 = 0;
pub(super) const INT: u8 = 1;
pub(super) const FLOAT: u8 = 3;
pub(super) const STACK: u8 = 7;
pub(super) const BOOLEAN: u8 = 8;
pub(super) const POSE: u8 = 20;
const ARM: u8 = 42;
pub(super) const END: u8 = 0xff;

const AIR_INDEX: u8 = 1;
const LIVING_FLAGS_INDEX: u8 = 8;
const HEALTH_INDEX: u8 = 9;
const ABSORPTION_INDEX: u8 = 17;
const STACK_INDEX: u8 = 8;
const IN_GROUND_INDEX: u8 = 10;

/// How a player looks. With no health it falls over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlayerMetadata {
    pub entity: EntityId,
    pub sneaking: bool,
    pub sprinting: bool,
    pub is_invisible: bool,
    pub is_glowing: bool,
    pub pose: Pose,
    /// The hand in which it eats or draws a bow.
    pub using: Option<Hand>,
    pub health: f32,
    pub absorption: f32,
    pub skin_parts: u8,
    pub main_hand: MainHand,
}

impl Clientbound for PlayerMetadata {
    const ID: i32 = METADATA;

    fn write_fields(&self, out: &mut Vec<u8>) {
        let flags = [
            false,
            self.sneaking,
            false,
            self.sprinting,
            false,
            self.is_invisible,
            self.is_glowing,
        ];
        let living_flags = [self.using.is_some(), self.using == Some(Hand::Off)];
        out.var_int(self.entity.0).raw(&[player_metadata::FLAGS, BYTE]).flags(&flags);
        out.raw(&[player_metadata::POSE, POSE, self.pose as u8]);
        out.raw(&[LIVING_FLAGS_INDEX, BYTE]).flags(&living_flags);
        out.raw(&[HEALTH_INDEX, FLOAT]).f32(self.health);
        out.raw(&[ABSORPTION_INDEX, FLOAT]).f32(self.absorption);
        out.raw(&[player_metadata::MAIN_HAND, ARM, self.main_hand as u8]);
        out.raw(&[player_metadata::SKIN_PARTS, BYTE, self.skin_parts]).u8(END);
    }
}

/// The shape of a player's body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pose {
    Standing = 0,
    Gliding = 1,
    Sleeping = 2,
    Swimming = 3,
    Crouching = 5,
}

/// The breath that a player has left. Full is 300.
#[derive(Clone, Copy, Debug)]
pub struct AirMetadata {
    pub entity: EntityId,
    pub ticks: i16,
}

impl Clientbound for AirMetadata {
    const ID: i32 = METADATA;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.entity.0).raw(&[AIR_INDEX, INT]).var_int(self.ticks.into()).u8(END);
    }
}

/// What a dropped item is.
#[derive(Clone, Copy, Debug)]
pub struct ItemMetadata<'a> {
    pub entity: EntityId,
    pub stack: &'a ItemStack,
}

impl Clientbound for ItemMetadata<'_> {
    const ID: i32 = METADATA;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.entity.0).raw(&[STACK_INDEX, STACK]).shown_slot(Some(self.stack)).u8(END);
    }
}

/// Whether an arrow sticks in a block.
#[derive(Clone, Copy, Debug)]
pub struct ArrowMetadata {
    pub entity: EntityId,
    pub in_ground: bool,
}

impl Clientbound for ArrowMetadata {
    const ID: i32 = METADATA;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.entity.0).raw(&[IN_GROUND_INDEX, BOOLEAN]).bool(self.in_ground).u8(END);
    }
}
