//! Players and the other entities, as their owner has them.

mod any;
mod attributes;
mod gestures;
mod hanging;
mod kinds;
mod other;
mod player;
mod riding;
mod store;
mod wounds;

pub use self::any::{EntityMut, OwnedEntity};
pub use self::attributes::{Attribute, Attributes, BaseAttributes};
pub use self::gestures::{Gesture, Shown, ShownPose, SoundAt};
pub use self::kinds::{Creature, DroppedItem, EntityKind, Heading, Mind, MobSpec, Projectile};
pub use self::other::{Custom, Entity, EntityState, Recent};
pub use self::player::{
    ARMOUR, ActiveEffect, BACKPACK, CRAFTING, CURSOR, ClientWindow, Cooldown, Dig, Drag,
    ENDER_SLOTS, Effects, Flight, HOTBAR, Inventory, ItemUse, KnownChunks, Lag, Lifted,
    MAX_AIR_TICKS, MAX_FOOD, MAX_HEALTH, MAX_INVENTORY_BYTES, Menu, MenuPurpose, Mining,
    MirroredScores, Movement, News, Notice, OFF_HAND, OpenDialog, OpenMenu, OwedPosition, Pace,
    Player, PlayerState, Presence, Profile, Silence, SpawnPoint, TABLE, Track, Vitals, Window,
    slot_of,
};
pub use self::riding::{Rider, Riding};
pub use self::store::{Batch, Bodied, EntityKey, EntityStore, Moved};
pub use self::wounds::{Attacker, Damage, DamageType, Wounds};
