//! What an entity is seen or heard to do, apart from moving.

use terrane_data::{
    Angle, BlockPos, BlockState, EntityId, EntityOptions, EquipmentSlot, Hand, ItemStack, Sound,
    SoundCategory, Vec3,
};
use terrane_regions::CellPos;

use super::wounds::DamageType;
use crate::identity::Pose;

/// Something for those who see an entity.
#[derive(Clone)]
pub enum Gesture {
    Swing(Hand),
    Hurt {
        damage_type: DamageType,
        attacker: Option<EntityId>,
    },
    CriticalHit,
    Died,
    /// An armour stand has been hit.
    Wobble,
    ItemBroke(EquipmentSlot),
    /// A sound that the entity's own client plays by itself.
    Sound(SoundAt),
    /// How far its mining has got, from 0 to 9, or that it has stopped.
    Cracks {
        at: BlockPos,
        stage: Option<u8>,
    },
    BrokeBlock {
        at: BlockPos,
        state: BlockState,
    },
    Velocity(Vec3),
    /// A projectile has stuck in a block, or come loose.
    Stuck(bool),
    /// A dropped item has grown or shrunk.
    Stack(ItemStack),
    /// So many of its items were picked up.
    PickedUp {
        taker: EntityId,
        count: u8,
    },
}

/// One of the game's sounds, at a place.
#[derive(Clone, Copy)]
pub struct SoundAt {
    pub sound: Sound,
    pub category: SoundCategory,
    pub position: Vec3,
}

/// Where an entity's viewers have it. Only the view reads and writes this.
pub struct Shown {
    /// To those who get every move.
    pub near: ShownPose,
    /// To those who get every third.
    pub far: ShownPose,
    /// Its cell and place in the last list of entities that the view made.
    pub slot: Option<(CellPos, u32)>,
    /// Those of any entity but a player, as viewers have them.
    pub options: EntityOptions,
}

/// A pose, as exactly as clients are told it.
#[derive(Clone, Copy)]
pub struct ShownPose {
    pub position: Vec3,
    pub yaw: Angle,
    pub pitch: Angle,
    pub on_ground: bool,
    /// Whether some viewer may have missed a relative move.
    pub is_lost: bool,
}

impl SoundAt {
    /// The sound must exist.
    pub fn new(name: &str, category: SoundCategory, position: Vec3) -> Self {
        Self { sound: Sound::from_name(name).expect("the game has this sound"), category, position }
    }
}

impl Shown {
    pub fn new(pose: Pose) -> Self {
        Self {
            near: ShownPose::new(pose),
            far: ShownPose::new(pose),
            slot: None,
            options: EntityOptions::default(),
        }
    }

    /// Call when the entity leaves the region. It could be back before the next tick here.
    pub fn lose_track(&mut self) {
        self.near.is_lost = true;
        self.far.is_lost = true;
    }
}

impl ShownPose {
    #[inline]
    pub fn new(Pose { position, rotation, on_ground }: Pose) -> Self {
        let yaw = Angle::from_degrees(rotation.yaw);
        let pitch = Angle::from_degrees(rotation.pitch);
        Self { position, yaw, pitch, on_ground, is_lost: false }
    }
}
