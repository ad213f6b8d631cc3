//! What an event of each kind carries.

use std::net::IpAddr;
use std::sync::Arc;

use terrane_data::{BlockPos, BlockState, EntityType, Hand, ItemStack, PackStatus, Text, Uuid};

use crate::attached::Stored;
use crate::grid::Location;
use crate::identity::EntityInfo;
use crate::slots::Slot;
use crate::worlds::WorldName;

/// What an [`Event`](super::Event) of each kind carries.
#[derive(Clone, Debug)]
pub enum Detail {
    None,
    Start {
        is_reload: bool,
    },
    /// The reason, which a refused player reads, can be changed. So can whether they join unseen.
    Login {
        uuid: Uuid,
        name: Arc<str>,
        address: IpAddr,
        is_first: bool,
        reason: Text,
        is_hidden: bool,
    },
    /// All of it can be changed.
    ServerPing(ServerEntry),
    /// The message that everybody is told can be changed.
    Join {
        is_first: bool,
        message: Option<Text>,
    },
    /// The same.
    Quit {
        message: Option<Text>,
    },
    /// The message can be changed.
    Chat {
        message: String,
    },
    /// `plugin` is `None` for a built-in command.
    Command {
        name: Arc<str>,
        plugin: Option<Arc<str>>,
        line: Arc<str>,
    },
    /// For a placement, `state` is the new block.
    Block {
        at: BlockPos,
        state: BlockState,
        /// The player has not just clicked this block: it is the other half, or is open already.
        is_indirect: bool,
        /// Only the block that a player breaks directly has them. They can be changed.
        drops: Option<Vec<ItemStack>>,
    },
    /// The lines can be changed.
    Sign {
        at: BlockPos,
        is_front: bool,
        lines: Box<[Text; 4]>,
    },
    /// The amount, before armour, can be changed.
    Damage {
        cause: &'static str,
        amount: f32,
    },
    /// For a player, the message and whether it keeps its items can be changed.
    Death {
        cause: &'static str,
        message: Option<Text>,
        keeps_inventory: bool,
    },
    /// A teleport or a respawn. The destination can be changed.
    Move {
        to: Location,
        cause: &'static str,
    },
    /// A player's own move into another block.
    Step {
        from: Location,
        to: Location,
    },
    Sneak {
        is_sneaking: bool,
    },
    /// The slots of the hotbar count from 0.
    HeldItem {
        from: u8,
        to: u8,
        item: Slot,
    },
    /// What is in the hand that a player uses.
    Use {
        hand: Hand,
        item: Slot,
    },
    /// A left click on an entity.
    Strike {
        item: Slot,
        /// The player has not clicked the entity, and would break the block that it hangs on.
        is_indirect: bool,
    },
    /// A stand, a frame or a painting that would be at `at`.
    Fixture {
        kind: EntityType,
        at: BlockPos,
        item: ItemStack,
    },
    /// Only the plugin that showed the dialog hears of it.
    DialogAnswer {
        dialog: Arc<str>,
        data: Stored,
        button: Arc<str>,
        values: serde_json::Map<String, serde_json::Value>,
    },
    ResourcePack {
        id: Uuid,
        status: PackStatus,
    },
    PluginMessage {
        channel: Arc<str>,
        data: Arc<[u8]>,
    },
    /// What is dropped or picked up.
    Item {
        item: ItemStack,
    },
    InventoryClick(Box<InventoryClick>),
    /// Only the plugin that opened the menu hears of it. Slots count from 0.
    MenuClick {
        menu: Arc<str>,
        data: Stored,
        slot: usize,
        is_right: bool,
        is_shift: bool,
    },
    /// Only the plugin that opened the menu hears of it.
    MenuClose {
        menu: Arc<str>,
        data: Stored,
    },
    /// `to` can be changed. With nothing `eaten` the cause is hunger.
    Food {
        from: u8,
        to: u8,
        eaten: Slot,
    },
    /// The power is from 0 to 1.
    Launch {
        weapon: ItemStack,
        power: f32,
    },
    /// It has either a victim or a block.
    Hit {
        victim: Option<Box<EntityInfo>>,
        block: Option<BlockPos>,
    },
    /// The world that was made or removed, or that an entity has come from.
    World {
        name: WorldName,
    },
    /// The name is `PLUGIN:EVENT`. The data can be changed.
    Custom {
        name: Arc<str>,
        data: Stored,
    },
}

/// What the server list shows.
#[derive(Clone, Debug)]
pub struct ServerEntry {
    pub motd: Text,
    pub online_players: usize,
    pub max_players: usize,
    /// The lines that show under the pointer.
    pub sample: Vec<String>,
}

/// A click on a slot of a player's inventory, or of a container that the player has open.
#[derive(Clone, Debug)]
pub struct InventoryClick {
    pub action: &'static str,
    pub is_right: bool,
    pub container: Option<BlockPos>,
    /// It is `None` for a click outside the window.
    pub slot: Option<ClickedSlot>,
    /// What that slot holds.
    pub item: Slot,
    pub cursor: Slot,
    /// The slot of the player's inventory that changes places with the clicked one.
    pub swap_slot: Option<usize>,
}

/// Each counts from 0.
#[derive(Clone, Copy, Debug)]
pub enum ClickedSlot {
    /// This is an index into the player's [`Inventory`](crate::Inventory).
    Own(usize),
    Container(usize),
}

impl Detail {
    /// The message that others are told of a join, a quit or a death.
    pub fn announcement(&mut self) -> Option<&mut Option<Text>> {
        match self {
            Self::Join { message, .. } | Self::Quit { message } | Self::Death { message, .. } => {
                Some(message)
            }
            _ => None,
        }
    }
}
