//! A right click on a block: using it if it has a use, or else building against it.

use terrane_data::{BlockPos, BlockState, GameMode};
use terrane_protocol::clientbound::SoundCategory;
use terrane_protocol::serverbound::Hand;
use terrane_scoreboard::Statistic;

use super::{Click, chests, is_any};
use crate::Game;
use crate::player::Player;
use crate::plugin::{Asking, EventKind};
use crate::region::{Region, sound};

impl Player {
    pub(crate) fn touch_block(&mut self, region: &mut Region<'_, '_>, hand: Hand, click: Click) {
        // Sneaking with an item in hand builds against a door instead of opening it.
        let holds_any =
            [Hand::Main, Hand::Off].iter().any(|&it| self.state.inventory.held(it).is_some());
        let tries_using = hand == Hand::Main && !(click.sneaking && holds_any);
        let clicked = region.block(click.block).unwrap_or_default();
        let done = self.may_touch(region.game(), click.block)
            && self.sees_block(region, click.block)
            && (hand == Hand::Off
                || self.is_allowed(
                    region,
                    EventKind::BlockUse,
                    click.block,
                    clicked,
                    Asking::Directly,
                ))
            && (!tries_using || self.may_use_other_half(region, click.block))
            && ((tries_using && self.use_block(region, click))
                || self.place_held(region, hand, click));
        if !done {
            self.correct(region, click.block);
            self.correct(region, click.block.neighbor(click.face));
            if self.state.mode != GameMode::Creative && self.state.inventory.held(hand).is_some() {
                self.menu.resend();
            }
        }
    }

    /// Counts one held item as used, and outside creative mode takes it.
    pub(crate) fn use_up(&mut self, game: &Game, hand: Hand) {
        let Some(item) = self.state.inventory.held(hand).map(|stack| stack.item) else { return };
        self.tally(game, Statistic::Used(item), 1);
        if self.state.mode != GameMode::Creative {
            self.inventory_mut().take_held(hand, 1);
        }
    }

    fn use_block(&mut self, region: &mut Region<'_, '_>, click: Click) -> bool {
        let at = click.block;
        if region.open_or_shut(click) {
            let name = opening_sound(region.block(at).unwrap_or_default());
            // The player's own client has played it.
            self.gesture(&sound(&name, SoundCategory::Block, at.center()));
            return true;
        }
        self.open_container(region, at) || self.use_sign(region, at) || self.use_bed(region, at)
    }

    fn place_held(&mut self, region: &mut Region<'_, '_>, hand: Hand, click: Click) -> bool {
        let item = self.state.inventory.held(hand).map(|stack| stack.item);
        let Some(plan) = item.and_then(|item| region.plan(item, click)) else { return false };
        let game = region.game();
        // A click on the far face of a wall would build behind it.
        let allowed = self.may_build(game, click.block)
            && self.sees_block(region, plan[0].0)
            && plan.iter().all(|&(at, state)| {
                game.border().contains_block(at) && self.has_room(region, at, state)
            });
        let allowed = allowed
            && plan.iter().enumerate().all(|(index, &(at, state))| {
                let asking = if index == 0 { Asking::Directly } else { Asking::Indirectly };
                self.is_allowed(region, EventKind::BlockPlace, at, state, asking)
            });
        // A chest stays single beside one that the player may not open.
        let partner = chests::partner(region, plan[0], click)
            .filter(|&(at, chest)| allowed && self.may_reshape_chest(region, at, chest));
        // A handler may have changed the blocks or the hand.
        let held = self.state.inventory.held(hand).map(|stack| stack.item);
        let allowed = allowed && held.and_then(|it| region.plan(it, click)).as_ref() == Some(&plan);
        let stack = self.state.inventory.held(hand).filter(|_| allowed).cloned();
        let Some(stack) = stack else { return false };
        let held = match self.unpack(region, &stack, plan[0]) {
            Ok(held) => held,
            Err(why) => {
                self.refuse(why);
                return false;
            }
        };
        let partner = partner.filter(|&it| chests::partner(region, plan[0], click) == Some(it));
        region.build(&plan, partner);
        if held.is_some() {
            region.block_entities(plan[0].0).set(plan[0].0, held);
        }
        self.use_up(game, hand);
        self.begin_sign(region, plan[0].0);
        true
    }

    /// Whether the block would be clear of every player and creature.
    fn has_room(&self, region: &mut Region<'_, '_>, at: BlockPos, state: BlockState) -> bool {
        // A body that only leans on the block must not count as inside it.
        let mut boxes =
            state.collision_boxes().iter().map(|it| it.moved(at.corner()).grown(-0.01, -0.01));
        boxes.all(|it| !it.overlaps(&self.body()) && region.living_in(it).is_empty())
    }
}

fn opening_sound(state: BlockState) -> String {
    let kind = match () {
        () if is_any(state, &["_fence_gate"]) => "fence_gate",
        () if is_any(state, &["_trapdoor"]) => "wooden_trapdoor",
        () => "wooden_door",
    };
    format!("block.{kind}.{}", if state.get("open") == Some("true") { "open" } else { "close" })
}
