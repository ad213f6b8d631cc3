//! Turns the blocks, items and text that any version of the game saved into those of 26.1.
//!
//! A value's shape says how old it is where it can, and its file's `DataVersion` decides the rest.
//! An item's old `tag` first becomes components as 1.20.5 had them, so each later change is made in
//! one place. Whatever is lost on the way is counted.

mod block;
mod components;
mod fields;
pub(crate) mod names;
mod stack;
mod tag;
#[cfg(test)]
pub(crate) mod tests;
mod text;
mod tooltip;

pub(crate) use block::block;
pub(crate) use fields::{excerpt, flag, list};
pub(crate) use stack::{container_components, saved_stack};
pub(crate) use text::{style, text};

/// The first `DataVersion` with each change that a value's shape does not give away. A file without
/// a version counts as 0.
pub(crate) mod since {
    /// 1.13.
    pub const FLAT_IDS: i32 = 1451;
    /// 1.14.
    pub const JSON_LORE: i32 = 1901;
    /// 1.14.
    pub const SMOOTH_STONE_SLAB: i32 = 1901;
    /// 1.21.2.
    pub const CONSUMABLE: i32 = 4060;
    /// 1.21.5.
    pub const NBT_TEXT: i32 = 4298;
    /// 1.21.11.
    pub const SPEARS: i32 = 4600;
}
