//! What a player can do, and the rule that each action goes to.

use terrane_data::{
    BlockPos, BookEdit, ClientAnswer, ComponentError, Direction, EntityId, Hand, Rotation, Vec3,
    WindowClick,
};
use terrane_world::{Click, EventKind, Gesture, Location, Notice, Player, Region, Slot};

use crate::blocks::finish_sign;
use crate::building::{DigStage, click_fits, dig, is_catching_up, touch_block};
use crate::combat::{attack, attack_fits};
use crate::items::{refuse, select_slot, swap_hands, throw_held};
use crate::menus::{click_window, create_stack, open_recipe_book, pick_block, window_closed};
use crate::movement::{confirm_position, is_walled_off, note_answer, walk};
use crate::players::{ask_to_fly, event_of, pass_on_answer, sneak};
use crate::reach::{sees_block, stays_near};
use crate::using::{edit_book, release_item, use_entity, use_item};

/// One thing that a client asks of its player's body.
pub enum Action {
    Move {
        position: Option<Vec3>,
        rotation: Option<Rotation>,
        on_ground: bool,
    },
    ConfirmPosition {
        teleport_id: i32,
    },
    AnswerPing(i32),
    Sneak(bool),
    Sprint(bool),
    Fly(bool),
    Glide,
    Swing(Hand),
    Attack(EntityId),
    /// The height of the click is in blocks above the entity's feet.
    UseEntity {
        target: EntityId,
        height: f32,
    },
    Answer(Box<ClientAnswer>),
    Dig {
        stage: DigStage,
        at: BlockPos,
    },
    UseBlock {
        hand: Hand,
        at: BlockPos,
        face: Direction,
        cursor: [f32; 3],
    },
    PickBlock(BlockPos),
    WriteSign {
        at: BlockPos,
        is_front: bool,
        lines: Box<[String; 4]>,
    },
    UseItem(Hand),
    ReleaseItem,
    EditBook(Box<BookEdit>),
    SelectSlot(u8),
    SwapHands,
    /// Up to this many of the items in the main hand are thrown.
    Throw(u8),
    Click(Box<WindowClick>),
    CloseWindow(i32),
    OpenRecipeBook,
    /// A creative client says what a slot holds now.
    CreateStack {
        slot: i16,
        stack: Slot,
    },
    /// The same, but the stack is not a valid one.
    CreateBadStack(Box<ComponentError>),
}

impl Action {
    /// Whether all that it may do lies within the extent of `region`. Ask this before anything else.
    #[inline]
    pub fn fits(&self, region: &Region<'_>, player: &Player) -> bool {
        if region.is_whole() {
            return true;
        }
        // A menu may ask the guards or be a plugin's, and its blocks may be anywhere after a teleport.
        let hands_fit = || {
            player.window.open.is_none()
                && region.has_area_around(player.state.pose.position.block())
        };
        let is_unheard = |kind| !region.listens_for(kind);
        match *self {
            Self::Move { position: Some(to), .. } => {
                region.lets_player_enter(Location::new(region.world.id, to).cell())
                    && (is_unheard(EventKind::Move) || to.block() == player.location().block().pos)
            }
            Self::Sneak(sneaking) => sneaking == player.sneaking || is_unheard(EventKind::Sneak),
            Self::SelectSlot(_) => is_unheard(EventKind::HeldItem),
            Self::SwapHands => is_unheard(EventKind::InventoryClick),
            Self::UseEntity { .. } => hands_fit() && is_unheard(EventKind::EntityUse),
            Self::Answer(ref answer) => is_unheard(event_of(answer)),
            Self::Move { position: None, .. }
            | Self::ConfirmPosition { .. }
            | Self::AnswerPing(_)
            | Self::Sprint(_)
            | Self::Fly(_)
            | Self::Glide
            | Self::OpenRecipeBook
            | Self::Swing(_)
            | Self::CreateBadStack(_) => true,
            Self::Attack(target) => hands_fit() && attack_fits(region, player, target),
            Self::PickBlock(at) => {
                hands_fit()
                    && click_fits(region, at)
                    && is_unheard(EventKind::HeldItem)
                    && is_unheard(EventKind::InventoryClick)
            }
            Self::Dig { at, .. } | Self::WriteSign { at, .. } => {
                hands_fit() && click_fits(region, at)
            }
            Self::UseBlock { hand, at, .. } => {
                hands_fit() && click_fits(region, at) && held_block_fits(region, player, hand)
            }
            Self::UseItem(_) => hands_fit() && is_unheard(EventKind::ItemUse),
            Self::ReleaseItem => hands_fit() && is_unheard(EventKind::ProjectileLaunch),
            Self::Throw(_) | Self::CreateStack { .. } => {
                hands_fit() && is_unheard(EventKind::ItemDrop)
            }
            Self::Click(_) => {
                hands_fit()
                    && is_unheard(EventKind::ItemDrop)
                    && is_unheard(EventKind::Craft)
                    && is_unheard(EventKind::InventoryClick)
            }
            Self::EditBook(_) | Self::CloseWindow(_) => hands_fit(),
        }
    }

    /// Whether it must wait for a block to break. When lag delivers the start and the end of
    /// mining together, the block stands until its time has passed, but the client has moved on.
    pub fn must_wait(&self, region: &Region<'_>, player: &Player) -> bool {
        if !player.movement.has_confirmed || !is_catching_up(region, player) {
            return false;
        }
        match *self {
            Self::Move { position: Some(to), .. } => is_walled_off(region, player, to),
            Self::Dig { stage: DigStage::Start | DigStage::Finish, at }
            | Self::UseBlock { at, .. } => {
                stays_near(player, at) && !sees_block(region, player, at)
            }
            _ => false,
        }
    }

    pub fn perform(self, region: &mut Region<'_>, player: &mut Player) {
        // What the client did before it heard of its new body was aimed at another place.
        let is_aimed =
            matches!(self, Self::Dig { .. } | Self::UseBlock { .. } | Self::WriteSign { .. });
        if is_aimed && player.is_new_body {
            return;
        }
        match self {
            Self::Move { position, rotation, on_ground } => {
                walk(region, player, position, rotation, on_ground)
            }
            Self::ConfirmPosition { teleport_id } => confirm_position(player, teleport_id),
            Self::AnswerPing(number) => note_answer(&mut player.movement.lag, number),
            Self::Sneak(sneaking) => sneak(region, player, sneaking),
            Self::Sprint(sprinting) => player.sprinting = sprinting,
            Self::Fly(flying) => ask_to_fly(player, flying),
            // There is no gliding, and this tells the client so.
            Self::Glide => player.notify(Notice::Posture),
            Self::Swing(hand) => player.show(Gesture::Swing(hand)),
            Self::Attack(target) => attack(region, player, target),
            Self::UseEntity { target, height } => use_entity(region, player, target, height),
            Self::Answer(answer) => pass_on_answer(region, player, *answer),
            Self::Dig { stage, at } => dig(region, player, stage, at),
            Self::UseBlock { hand, at, face, cursor } => {
                let rotation = player.state.pose.rotation;
                let click = Click { block: at, face, cursor, rotation, sneaking: player.sneaking };
                touch_block(region, player, hand, click);
            }
            Self::PickBlock(at) => pick_block(region, player, at),
            Self::WriteSign { at, is_front, lines } => {
                finish_sign(region, player, at, is_front, *lines)
            }
            Self::UseItem(hand) => use_item(region, player, hand),
            Self::ReleaseItem => release_item(region, player),
            Self::EditBook(edit) => edit_book(region, player, *edit),
            Self::SelectSlot(slot) => select_slot(region, player, slot),
            Self::SwapHands => swap_hands(region, player),
            Self::Throw(most) => throw_held(region, player, most),
            Self::Click(click) => click_window(region, player, &click),
            Self::CloseWindow(window) => window_closed(region, player, window),
            Self::OpenRecipeBook => open_recipe_book(player),
            Self::CreateStack { slot, stack } => create_stack(region, player, slot, stack),
            Self::CreateBadStack(why) => refuse(player, why),
        }
    }
}

fn held_block_fits(region: &Region<'_>, player: &Player, hand: Hand) -> bool {
    let Some(stack) = player.held(hand) else { return true };
    let mut blocks = [stack.item.block(), stack.item.wall_block()].into_iter().flatten();
    !blocks.any(|block| region.registries.blocks.of(block).needs_whole_region(region))
}
