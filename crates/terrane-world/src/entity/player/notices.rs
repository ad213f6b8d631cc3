//! What the rules tell a player's own client.

use std::sync::Arc;

use terrane_data::{
    BlockPos, BlockState, GameMode, Hand, ItemStack, Nbt, Rotation, StatusEffect, Text, Vec3,
};

use super::effects::ActiveEffect;
use crate::cell::BlockData;
use crate::entity::gestures::Gesture;

pub enum Notice {
    /// What others are shown of the player too.
    Gesture(Gesture),
    Chat(Text),
    ActionBar(Text),
    /// A block as it really is, which undoes what the client has predicted.
    Block {
        at: BlockPos,
        state: BlockState,
    },
    /// The same for the data of a block entity.
    BlockData {
        at: BlockPos,
        state: BlockState,
        data: Arc<dyn BlockData>,
    },
    OpenSignEditor {
        at: BlockPos,
        is_front: bool,
    },
    OpenBook(Hand),
    /// A book that the player does not have.
    ShowBook(ItemStack),
    /// With `None` the open one closes.
    Dialog(Option<Nbt>),
    Effect(ActiveEffect),
    EffectEnded(StatusEffect),
    /// A client takes no position while it rides, so it hears of this at once.
    Dismounted,
    CloseWindow(i32),
    RecipeBook,
    /// The player has asked for a recipe whose ingredients they lack.
    GhostRecipe {
        window: i32,
        recipe: terrane_data::recipes::Listed,
    },
    /// The client is to be told again which slot of the hotbar is in hand.
    HeldSlot,
    /// The client is to be told again whether it may fly, and does.
    Abilities,
    /// The client is to be told again how its body is posed.
    Posture,
    GameMode(GameMode),
    /// The client must confirm it by its id.
    Position {
        teleport_id: i32,
        position: Vec3,
        rotation: Option<Rotation>,
    },
    Ping(i32),
    /// The client moves its own body, so it is told the speed and the side that the blow came from.
    Knockback {
        velocity: Vec3,
        tilt_yaw: f32,
    },
    FinishedUsing,
    Died(Text),
    /// The player has respawned or is in another world, so the client starts afresh.
    NewBody,
}
