//! Packets as actions.

use terrane_data::{BlockPos, Hand, WindowClick};
use terrane_protocol::serverbound::{DigAction, EntityAction, Play};
use terrane_rules::actions::Action;
use terrane_rules::building::DigStage;

/// An action, and the number by which the client asks for its end to be acknowledged.
pub struct Request {
    pub action: Option<Action>,
    pub sequence: Option<i32>,
}

/// What a packet asks of the player's body.
pub(crate) fn translate(packet: Play) -> Request {
    let mut sequence = None;
    let action = match packet {
        Play::Move { position, rotation, on_ground } => {
            Action::Move { position, rotation, on_ground }
        }
        Play::ConfirmTeleport(teleport_id) => Action::ConfirmPosition { teleport_id },
        Play::Pong(number) => Action::AnswerPing(number),
        Play::Input(input) => Action::Sneak(input.sneak),
        Play::EntityAction(EntityAction::StartSprinting) => Action::Sprint(true),
        Play::EntityAction(EntityAction::StopSprinting) => Action::Sprint(false),
        Play::EntityAction(EntityAction::StartGliding) => Action::Glide,
        Play::Abilities { flying } => Action::Fly(flying),
        Play::Swing(hand) => Action::Swing(hand),
        Play::Attack(target) => Action::Attack(target),
        Play::Interact { entity, hand: Hand::Main, height } => {
            Action::UseEntity { target: entity, height }
        }
        Play::Answer(answer) => Action::Answer(answer),
        Play::Dig { action, position, sequence, .. } => {
            return translate_dig(action, position, sequence);
        }
        Play::UseItemOn { hand, position, face, cursor, sequence: number } => {
            sequence = Some(number);
            Action::UseBlock { hand, at: position, face, cursor }
        }
        Play::UseItem { hand, sequence: number, .. } => {
            sequence = Some(number);
            Action::UseItem(hand)
        }
        Play::PickBlock(at) => Action::PickBlock(at),
        Play::SignText { position, is_front, lines } => {
            Action::WriteSign { at: position, is_front, lines }
        }
        Play::EditBook(edit) => Action::EditBook(edit),
        Play::HeldSlot(slot) => Action::SelectSlot(slot),
        Play::WindowClick(click) => Action::Click(click),
        Play::RecipeBook => Action::OpenRecipeBook,
        Play::PlaceRecipe { window, recipe, wants_all } => Action::Click(Box::new(WindowClick {
            window,
            // No window has this state, so the client is sent the whole outcome.
            state_id: -1,
            slot: recipe.try_into().unwrap_or(-1),
            button: wants_all.into(),
            mode: WindowClick::RECIPE,
            ..WindowClick::default()
        })),
        Play::CloseWindow(window) => Action::CloseWindow(window),
        Play::CreativeSlot { slot, stack } => Action::CreateStack { slot, stack },
        Play::RefusedStack { why, .. } => Action::CreateBadStack(why),
        _ => return Request { action: None, sequence: None },
    };
    Request { action: Some(action), sequence }
}

fn translate_dig(action: DigAction, at: BlockPos, sequence: i32) -> Request {
    let dig = |stage| Request { action: Some(Action::Dig { stage, at }), sequence: Some(sequence) };
    let other = |action| Request { action, sequence: None };
    match action {
        DigAction::Start => dig(DigStage::Start),
        DigAction::Abort => dig(DigStage::Abort),
        DigAction::Finish => dig(DigStage::Finish),
        DigAction::DropItem => other(Some(Action::Throw(1))),
        DigAction::DropStack => other(Some(Action::Throw(u8::MAX))),
        DigAction::ReleaseItem => other(Some(Action::ReleaseItem)),
        DigAction::SwapHands => other(Some(Action::SwapHands)),
        DigAction::Stab => other(None),
    }
}
