//! A player's body. It lives in a cell like any entity, apart from its connection and its view.

mod body;
mod effects;
mod hands;
mod inventory;
mod known_chunks;
mod lifted;
mod movement;
mod notices;
mod vitals;
mod window;

pub use self::body::{News, Player, PlayerState, Presence, Profile, SpawnPoint};
pub use self::effects::{ActiveEffect, Effects};
pub use self::hands::{Cooldown, Dig, ItemUse, Mining};
pub use self::inventory::{
    ARMOUR, BACKPACK, CRAFTING, CURSOR, ENDER_SLOTS, HOTBAR, Inventory, MAX_INVENTORY_BYTES,
    OFF_HAND, TABLE, slot_of,
};
pub use self::known_chunks::KnownChunks;
pub use self::lifted::Lifted;
pub use self::movement::{Flight, Lag, Movement, OwedPosition, Pace, Silence, Track};
pub use self::notices::Notice;
pub use self::vitals::{MAX_AIR_TICKS, MAX_FOOD, MAX_HEALTH, MirroredScores, Vitals};
pub use self::window::{ClientWindow, Drag, Menu, MenuPurpose, OpenDialog, OpenMenu, Window};
