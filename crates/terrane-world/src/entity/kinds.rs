//! The kinds of entity other than players, and what each kind has of its own.

use fastrand::Rng;
use terrane_data::{EntityOptions, EntityType, Vec3};

use super::wounds::Attacker;
use crate::identity::{Pose, Tags};
use crate::slots::Slot;

#[derive(Clone)]
pub enum EntityKind {
    Creature(Creature),
    Item(Box<DroppedItem>),
    Projectile(Box<Projectile>),
    /// See [`EntityType::is_fixture`]. Its options say all about it. One that is broken is about to be removed.
    Fixture {
        is_broken: bool,
    },
}

/// A mob or a mannequin. With no health it falls over and is then removed.
#[derive(Clone, Copy)]
pub struct Creature {
    /// In half hearts.
    pub health: f32,
    /// With no AI, a creature neither wanders nor falls.
    pub no_ai: bool,
}

#[derive(Clone)]
pub struct DroppedItem {
    /// `None` from being taken until the entity is removed.
    pub stack: Slot,
    pub age_ticks: u16,
    /// Until it can be picked up.
    pub delay_ticks: u8,
}

/// Something that was shot. It is `on_ground` while it sticks in a block.
#[derive(Clone)]
pub struct Projectile {
    /// What picking it up gives. One that cost nothing gives nothing.
    pub stack: Slot,
    pub shooter: Attacker,
    /// The levels of the bow's enchantments.
    pub power: u8,
    pub punch: u8,
    pub is_critical: bool,
    pub age_ticks: u16,
    /// It has hit somebody or been picked up, and is about to be removed.
    pub is_spent: bool,
}

/// A creature or a fixture to summon.
#[derive(Clone, Debug)]
pub struct MobSpec {
    /// Its type.
    pub kind: EntityType,
    /// Where it starts.
    pub pose: Pose,
    /// In half hearts, above 0. No mob has more than its type's most.
    pub health: f32,
    /// With no AI, a mob neither wanders nor falls.
    pub no_ai: bool,
    /// Its labels.
    pub tags: Tags,
    pub options: EntityOptions,
    /// In blocks a tick.
    pub velocity: Vec3,
    /// Those who ride on it.
    pub riders: Vec<MobSpec>,
}

impl MobSpec {
    /// An ordinary mob of this type.
    pub fn new(kind: EntityType, position: Vec3) -> Self {
        Self {
            kind,
            pose: Pose::at(position),
            health: kind.max_health(),
            no_ai: false,
            tags: Tags::default(),
            options: EntityOptions::default(),
            velocity: Vec3::ZERO,
            riders: Vec::new(),
        }
    }
}

/// What a creature is about. It is not saved: one that is loaded starts by standing.
pub struct Mind {
    pub random: Rng,
    pub heading: Option<Heading>,
    /// Until it next starts or stops wandering.
    pub ticks_left: u16,
    /// Whether the ground around it is open and level, and the terrain's revision when that was found.
    pub clear_ground: Option<(bool, u64)>,
}

/// The way that a creature walks.
#[derive(Clone, Copy)]
pub struct Heading {
    pub yaw: f32,
    /// Blocks a tick, along x and z.
    pub stride: [f32; 2],
}

impl Heading {
    pub fn towards(yaw: f32, blocks_per_tick: f32) -> Self {
        let (sin, cos) = yaw.to_radians().sin_cos();
        Self { yaw, stride: [-sin * blocks_per_tick, cos * blocks_per_tick] }
    }
}

impl Mind {
    pub(super) fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        Self { ticks_left: random.u16(10..80), random, heading: None, clear_ground: None }
    }
}
