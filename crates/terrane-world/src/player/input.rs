//! A player's step of the tick: acting on what the client has sent, then the rules that never rest.

use terrane_protocol::clientbound::SwingAnimation;
use terrane_protocol::serverbound::{DigAction, EntityAction, Hand, Play};
use terrane_regions::Tick;

use super::Player;
use crate::building::Click;
use crate::entity::{Entity, EntityContext};
use crate::region::Region;

pub(crate) fn act(context: &mut EntityContext<'_, '_>, tick: Tick) {
    let EntityContext { region, entity: Entity::Player(player), .. } = context else { return };
    player.greet(region);
    if tick.is_beat {
        // Looked at first, so that everything sent before the connection ended still counts.
        let has_left = player.actions.is_disconnected();
        for _ in 0..player.actions.len() + usize::from(player.held_back.is_some()) {
            let next = player.held_back.take().or_else(|| player.actions.try_recv().ok());
            let Some(packet) = next else { break };
            if !has_left && player.waits_for_mining(region, &packet) {
                player.held_back = Some(packet);
                break;
            }
            player.obey(region, packet);
        }
        if has_left {
            if player.quit(region) {
                context.remove();
            }
            return;
        }
        player.flight.tick();
        player.fall_if_silent(region);
        player.note_weapon(region.now());
        player.keep_digging(region);
        player.keep_using(region);
    }
    // Freezing leaves players out.
    let lives = if region.game().is_frozen() { tick.is_beat } else { tick.plays };
    if lives && player.beats_since_quit.is_none() {
        player.wounds.tick();
        player.suffer_hazards(region);
        player.digest(region);
        player.keep_scores(region.game());
    }
    if tick.is_beat {
        player.update_menu(region);
        player.plan_ping(region);
        player.hold_view(region.0.engine());
    }
}

impl Player {
    fn obey(&mut self, region: &mut Region<'_, '_>, packet: Play) {
        match packet {
            Play::ConfirmTeleport(id) => self.confirm_position(id),
            Play::Pong(number) => self.movement.lag.note_answer(number),
            Play::Move { position, rotation, on_ground } => {
                self.walk(region, position, rotation, on_ground)
            }
            Play::ChunkBatchReceived { chunks_per_tick } => {
                self.chunks.batch_received(chunks_per_tick)
            }
            Play::Settings(settings) => {
                self.client = settings;
                self.send(&self.metadata());
            }
            Play::Dig { action, position, sequence, .. } => match action {
                DigAction::Start | DigAction::Abort | DigAction::Finish => {
                    self.dig(region, action, position);
                    self.acknowledge(sequence);
                }
                DigAction::SwapHands if self.can_act() => {
                    let [main, off] =
                        [Hand::Main, Hand::Off].map(|it| self.state.inventory.hand_slot(it));
                    self.inventory_mut().slots.swap(main, off);
                }
                DigAction::DropItem => self.throw_held(region, 1),
                DigAction::DropStack => self.throw_held(region, u8::MAX),
                DigAction::ReleaseItem => self.release_item(region),
                DigAction::SwapHands | DigAction::Stab => {}
            },
            Play::UseItemOn { hand, position: block, face, cursor, sequence } => {
                let (rotation, sneaking) = (self.state.pose.rotation, self.sneaking);
                self.touch_block(region, hand, Click { block, face, cursor, rotation, sneaking });
                self.acknowledge(sequence);
            }
            Play::UseItem { hand, sequence, .. } => {
                self.use_item(region, hand);
                self.acknowledge(sequence);
            }
            Play::Attack(target) => self.attack(region, target),
            Play::HeldSlot(slot) => self.inventory_mut().selected = slot,
            Play::CreativeSlot { slot, stack } => self.create(region, slot, stack),
            Play::RefusedStack { why, .. } => self.refuse(why),
            Play::WindowClick(click) => self.click(region, &click),
            Play::CloseWindow(window) => self.window_closed(region, window),
            Play::PickBlock(position) => self.pick_block(region, position),
            Play::SignText { position, is_front, lines } => {
                self.finish_sign(region, position, is_front, *lines)
            }
            Play::EditBook(edit) => self.edit_book(region, *edit),
            Play::Swing(hand) => self.gesture(&SwingAnimation { entity: self.handle.id, hand }),
            Play::Input(input) => self.sneaking = input.sneak,
            Play::EntityAction(EntityAction::StartSprinting) => self.sprinting = true,
            Play::EntityAction(EntityAction::StopSprinting) => self.sprinting = false,
            // There is no gliding, and this tells the client so.
            Play::EntityAction(EntityAction::StartGliding) => self.send(&self.metadata()),
            Play::Abilities { flying } => self.ask_to_fly(flying),
            _ => {}
        }
    }

    fn acknowledge(&mut self, sequence: i32) {
        self.unacknowledged = self.unacknowledged.max(Some(sequence));
    }
}
