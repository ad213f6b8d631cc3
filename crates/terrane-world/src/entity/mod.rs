//! Players and the other entities, as their owner has them.

mod any;
mod attributes;
mod gestures;
mod kinds;
mod other;
mod player;
mod store;
mod wounds;

pub use self::any::{EntityMut, OwnedEntity};
pub use self::attributes::{Attribute, Attributes};
pub use self::gestures::{Gesture, Shown, ShownPose, SoundAt};
pub use self::kinds::{Creature, DroppedItem, EntityKind, Heading, Mind, MobSpec, Projectile};
pub use self::other::{Custom, Entity, EntityState, Recent};
pub use self::player::{
    ARMOUR, BACKPACK, CRAFTING, CURSOR, ClientWindow, Cooldown, Dig, Drag, Flight, HOTBAR,
    Inventory, ItemUse, KnownChunks, Lag, Lifted, MAX_AIR_TICKS, MAX_FOOD, MAX_HEALTH,
    MAX_INVENTORY_BYTES, Menu, MenuPurpose, Mining, MirroredScores, Movement, News, Notice,
    OFF_HAND, OpenMenu, OwedPosition, Pace, Player, PlayerState, Presence, Profile, Silence,
    SpawnPoint, Track, Vitals, Window, slot_of,
};
pub use self::store::{Batch, Bodied, EntityKey, EntityStore, Moved};
pub use self::wounds::{Attacker, Damage, DamageType, Wounds};
