//! The window that a player has open.
//!
//! The slots stay where they belong, in the inventory and the chest, so all who have one chest open
//! act on the same items.

use std::sync::Arc;
use std::time::Duration;

use terrane_data::recipes::Craft;
use terrane_data::{BlockPos, Text, Vec3, WindowClick, WindowKind};

use super::body::Player;
use super::lifted::Lifted;
use crate::attached::Stored;
use crate::region::Region;
use crate::slots::Slot;

/// What a window shows besides the player's inventory. Any crate can add a kind.
pub trait Menu: Send + Sync {
    fn purpose(&self) -> MenuPurpose<'_>;

    fn kind(&self) -> WindowKind;

    /// A copy of its own slots, as this player sees them. The result of crafting is empty.
    fn slots(&self, region: &Region<'_>, player: &Player) -> Vec<Slot>;

    /// The numbers that its window shows, such as how far a furnace has got.
    fn gauges(&self, _region: &Region<'_>) -> Vec<i16> {
        Vec::new()
    }

    /// Acts on a click anywhere in its window.
    fn click(&self, region: &mut Region<'_>, player: &mut Player, click: &WindowClick);

    /// Whether the player may keep it open. This is asked on each beat.
    fn is_within_reach(&self, _region: &Region<'_>, _player: &mut Player) -> bool {
        true
    }

    fn opened(&self, _region: &mut Region<'_>) {}

    fn closed(&self, _region: &mut Region<'_>) {}
}

pub enum MenuPurpose<'a> {
    /// Its items are those of this block, and the player can move them.
    Container(BlockPos),
    /// Its items are only shown, and its owner hears of clicks and of its closing.
    Display { owner: &'a str, name: &'a Arc<str>, data: &'a Stored },
}

#[derive(Default)]
pub struct Window {
    /// This is `None` for the player's own inventory.
    pub open: Option<OpenMenu>,
    /// The number of the last menu's window.
    pub last_id: i32,
    pub client: ClientWindow,
    pub may_differ: bool,
    pub drag: Option<Drag>,
    pub lifted: Lifted,
    /// When the allowance for handling items is whole again.
    pub handling_whole_at: Duration,
    /// The menus whose owners have yet to hear that they have closed.
    pub closed_menus: Vec<Arc<dyn Menu>>,
    /// Whether a window has closed with items that found no room, and that have yet to be dropped.
    pub has_overflow: bool,
    /// A crafting grid, and what that makes. Working it out can take as long as reading a book.
    pub last_craft: Option<Box<(Vec<Slot>, Option<Craft>)>>,
    /// Whether the client has been sent the recipe book.
    pub has_recipes: bool,
}

pub struct OpenMenu {
    pub menu: Arc<dyn Menu>,
    pub title: Text,
    pub kind: WindowKind,
    /// Those that the client has been sent.
    pub gauges: Vec<i16>,
    /// Whether the client has been told of its window.
    pub is_announced: bool,
    /// Where the player last was with the menu's block in sight.
    pub seen_from: Vec3,
}

/// A drag that has begun.
#[derive(Clone)]
pub struct Drag {
    /// 0 shares the stack out, 1 leaves one in each slot, and 2 fills them all.
    pub button: u8,
    pub slots: Vec<usize>,
}

/// The client's copy of its window.
#[derive(Default)]
pub struct ClientWindow {
    pub state_id: i32,
    /// The cursor is last. The list is empty if the client's copy is not known.
    pub slots: Vec<Slot>,
    /// Whether it has changed its crafting grid. It is then told the result, even if that is the same.
    pub awaits_result: bool,
    /// Whether they were sent for creative mode.
    pub is_creative: bool,
}

impl Window {
    /// The number by which the client knows it.
    pub fn id(&self) -> i32 {
        if self.open.is_some() { self.last_id } else { 0 }
    }

    pub fn kind(&self) -> WindowKind {
        self.open.as_ref().map_or(WindowKind::Inventory, |open| open.kind)
    }

    pub fn menu(&self) -> Option<Arc<dyn Menu>> {
        self.open.as_ref().map(|open| open.menu.clone())
    }

    /// Has the whole window sent again.
    pub fn resend(&mut self) {
        self.client.slots.clear();
    }
}

/// A plugin's dialog that a player has been shown, and has not answered.
pub struct OpenDialog {
    pub owner: Arc<str>,
    pub name: Arc<str>,
    pub data: Stored,
    pub form: terrane_data::Dialog,
}
