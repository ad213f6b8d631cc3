//! What a player does in a window or a book.

use crate::recipes::Oven;

/// What a window looks like, and so what its slots are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindowKind {
    /// The player's own: a result, a grid of four, and armour.
    Inventory,
    /// This many rows of nine.
    Chest(u8),
    /// A result, and a grid of nine.
    Crafting,
    /// What is cooked, the fuel, and the result.
    Oven(Oven),
}

/// A click, and what the client believes that it has changed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WindowClick {
    /// 0 is the player's own inventory.
    pub window: i32,
    /// The number of the last update that the client had.
    pub state_id: i32,
    /// -999 is outside the window.
    pub slot: i16,
    /// Its meaning depends on the mode.
    pub button: u8,
    /// From 0 to 6, or [`RECIPE`](Self::RECIPE).
    pub mode: u8,
    /// The slots that the client has changed.
    pub changed: Vec<(i16, Option<Prediction>)>,
    /// What its cursor carries now.
    pub carried: Option<Prediction>,
}

impl WindowClick {
    /// The mode of a click in the recipe book. Its slot is the recipe's number, and the button 1 asks for as many as can be made.
    pub const RECIPE: u8 = 7;
}

/// A stack as a client has predicted it. Its components come only as hashes, which are dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Prediction {
    pub item_id: i32,
    pub count: i32,
    pub has_components: bool,
}

/// What a player has written in a book and quill. The text has no section sign, and no control
/// character except the line breaks of its pages.
#[derive(Clone, Debug, PartialEq)]
pub struct BookEdit {
    /// A hotbar slot from 0 to 8, or [`Self::OFF_HAND`].
    pub slot: i32,
    /// At most 100 pages of 1,024 UTF-16 units.
    pub pages: Vec<String>,
    /// The book is signed if it has a title, which takes at most 32 UTF-16 units.
    pub title: Option<String>,
}

impl BookEdit {
    /// The slot of a book in the off hand.
    pub const OFF_HAND: i32 = 40;
}
