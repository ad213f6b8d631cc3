//! Why an operation did nothing.

use terrane_data::{BlockPos, EntityType, Item, ItemStack, Rotation, Vec3};
use terrane_world::{PlaceError, is_in_world};

use crate::items::ItemLimit;
use crate::riding::{MAX_RIDERS, MAX_STACKED};

/// The game's own limit.
const MAX_SPEED: f64 = 10.0;

/// Each language words its own advice, so a message says only what is wrong.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OperationError {
    #[error(transparent)]
    Place(#[from] PlaceError),
    #[error("that entity is not a player")]
    NotAPlayer,
    #[error("{0} cannot be summoned")]
    NotAMob(EntityType),
    #[error("{0} does not move by itself, so teleport it")]
    CannotMove(EntityType),
    #[error("a velocity is at most {MAX_SPEED} blocks a tick along each axis")]
    TooFast,
    #[error(
        "an entity carries {MAX_RIDERS} riders, and {MAX_STACKED} can ride on top of each other"
    )]
    TooManyRiders,
    #[error("a frame or a painting cannot ride")]
    CannotRide,
    #[error("{name} is from {least} to {most}")]
    BadAttribute { name: &'static str, least: i32, most: i32 },
    #[error("an effect's level is from 1 to 256, and it lasts at least 1 tick")]
    BadEffect,
    #[error("health must be above 0")]
    NoHealth,
    #[error("damage must be above 0")]
    NoDamage,
    #[error("experience cannot be negative")]
    NegativeExperience,
    #[error("a yaw and a pitch must be finite numbers")]
    BadRotation,
    #[error("air is no item")]
    Air,
    #[error("a slot holds 1 to {most} of {item}")]
    BadCount { item: Item, most: u8 },
    #[error("a chunk holds {} signs with text", .0)]
    TooManySigns(usize),
    #[error("there is no sign at {}, {}, {}", .0.x, .0.y, .0.z)]
    NoSign(BlockPos),
    #[error("there is no such slot")]
    NoSuchSlot,
    #[error("there is no chest or barrel at {}, {}, {}", .0.x, .0.y, .0.z)]
    NoContainer(BlockPos),
    #[error("there is no room for the {}", .0.name())]
    NoRoomFor(Item),
    #[error("there is no room: {0}")]
    TooLarge(ItemLimit),
    #[error(transparent)]
    GroundIsFull(ItemLimit),
    #[error("there are only {found} of the {wanted} items")]
    TooFew { found: usize, wanted: usize },
}

/// Whether an entity can be at this place, looking this way.
pub fn check_place(at: Vec3, rotation: Option<Rotation>) -> Result<(), OperationError> {
    if !is_in_world(at) {
        Err(PlaceError::OutOfWorld.into())
    } else if rotation.is_some_and(|it| !(it.yaw.is_finite() && it.pitch.is_finite())) {
        Err(OperationError::BadRotation)
    } else {
        Ok(())
    }
}

/// Whether a slot that takes `most` items can hold this stack.
pub fn check_stack(stack: &ItemStack, most: u8) -> Result<(), OperationError> {
    if stack.item == Item::AIR {
        Err(OperationError::Air)
    } else if !(1..=most).contains(&stack.count) {
        Err(OperationError::BadCount { item: stack.item, most })
    } else {
        Ok(())
    }
}

pub(super) fn check_velocity(Vec3 { x, y, z }: Vec3) -> Result<(), OperationError> {
    if [x, y, z].iter().all(|it| it.abs() <= MAX_SPEED) {
        Ok(())
    } else {
        Err(OperationError::TooFast)
    }
}
