//! Kinds of entity.

use crate::names;

/// A kind of entity. `Display` gives `minecraft:name`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityType(u16);

/// Where a player's fields stand in entity metadata.
pub mod player_metadata {
    include!("../generated/player_metadata.rs");
}

impl EntityType {
    /// A player.
    pub const PLAYER: Self = Self(PLAYER_ID);
    /// A stack that lies in the world.
    pub const ITEM: Self = Self(ITEM_ID);
    /// A plain or tipped arrow that was shot.
    pub const ARROW: Self = Self(ARROW_ID);
    /// A zombie.
    pub const ZOMBIE: Self = Self(ZOMBIE_ID);
    /// An armour stand.
    pub const ARMOR_STAND: Self = Self(ARMOR_STAND_ID);
    /// A block that is only shown.
    pub const BLOCK_DISPLAY: Self = Self(BLOCK_DISPLAY_ID);
    /// An item frame that is lit.
    pub const GLOW_ITEM_FRAME: Self = Self(GLOW_ITEM_FRAME_ID);
    /// An unseen box that takes clicks.
    pub const INTERACTION: Self = Self(INTERACTION_ID);
    /// An item that is only shown.
    pub const ITEM_DISPLAY: Self = Self(ITEM_DISPLAY_ID);
    /// An item frame.
    pub const ITEM_FRAME: Self = Self(ITEM_FRAME_ID);
    /// A figure with a player's skin.
    pub const MANNEQUIN: Self = Self(MANNEQUIN_ID);
    /// A point that no client knows of.
    pub const MARKER: Self = Self(MARKER_ID);
    /// A painting.
    pub const PAINTING: Self = Self(PAINTING_ID);
    /// Text that floats.
    pub const TEXT_DISPLAY: Self = Self(TEXT_DISPLAY_ID);

    /// The type with this protocol id.
    pub fn from_id(id: i32) -> Option<Self> {
        u16::try_from(id).ok().filter(|&id| usize::from(id) < ENTITIES.len()).map(Self)
    }

    /// The type of this name, with or without `minecraft:`.
    pub fn from_name(name: &str) -> Option<Self> {
        names::find(ENTITIES_BY_NAME, name, |id| Self(id).name()).map(Self)
    }

    /// Every type, in id order.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..ENTITIES.len() as u16).map(Self)
    }

    /// The protocol id, which changes between game versions.
    #[inline]
    pub const fn id(self) -> i32 {
        self.0 as i32
    }

    /// The name, without `minecraft:`.
    pub fn name(self) -> &'static str {
        ENTITIES[usize::from(self.0)].0
    }

    /// The size along x and z, in blocks.
    #[inline]
    pub fn width(self) -> f64 {
        ENTITIES[usize::from(self.0)].1
    }

    /// The size along y, in blocks.
    #[inline]
    pub fn height(self) -> f64 {
        ENTITIES[usize::from(self.0)].2
    }

    /// Whether it lives and moves by itself. Players and armour stands are not mobs.
    #[inline]
    pub fn is_mob(self) -> bool {
        ENTITIES[usize::from(self.0)].3
    }

    /// Whether it is a thing that stays where it is put: a display, a stand, a frame and the like.
    pub fn is_fixture(self) -> bool {
        self.hangs()
            || matches!(
                self,
                Self::ARMOR_STAND
                    | Self::BLOCK_DISPLAY
                    | Self::INTERACTION
                    | Self::ITEM_DISPLAY
                    | Self::MARKER
                    | Self::TEXT_DISPLAY
            )
    }

    /// Whether it hangs on the face of a block.
    pub fn hangs(self) -> bool {
        matches!(self, Self::ITEM_FRAME | Self::GLOW_ITEM_FRAME | Self::PAINTING)
    }

    /// Its full health, in half hearts. It is 20 for what does not live.
    #[inline]
    pub fn max_health(self) -> f32 {
        ENTITIES[usize::from(self.0)].4
    }

    /// The key of its name in the client's language.
    pub fn translation_key(self) -> String {
        format!("entity.minecraft.{}", self.name())
    }
}

names::display_by_name!(EntityType);

include!("../generated/entities.rs");
