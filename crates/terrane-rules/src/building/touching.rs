//! A right click on a block: using it if it has a use, or else building against it.

use terrane_data::{BlockPos, BlockState, Hand};
use terrane_world::{Click, EventKind, Player, Region};

use super::keeping::unpack;
use super::permission::{may_reshape_chest, may_use_other_half};
use super::placing::{build, plan_placement};
use crate::asking::{Asking, is_allowed};
use crate::blocks::chest_to_join;
use crate::cause::Cause;
use crate::fixtures::may_crowd_out;
use crate::fixtures::place_fixture;
use crate::items::{refuse, use_up};
use crate::reach::{correct_block, may_build, may_touch, sees_block};

pub(crate) fn touch_block(region: &mut Region<'_>, player: &mut Player, hand: Hand, click: Click) {
    if use_or_build(region, player, hand, click) {
        return;
    }
    correct_block(region, player, click.block);
    correct_block(region, player, click.block.neighbor(click.face));
    if !player.is_creative() && player.held(hand).is_some() {
        player.window.resend();
    }
}

/// Says whether the click did anything.
fn use_or_build(region: &mut Region<'_>, player: &mut Player, hand: Hand, click: Click) -> bool {
    let at = click.block;
    if !may_touch(region, player, at) || !sees_block(region, player, at) {
        return false;
    }
    if hand == Hand::Main {
        // Sneaking with an item in hand builds against a door instead of opening it.
        let holds_any = player.held(Hand::Main).or(player.held(Hand::Off)).is_some();
        let clicked = region.block_or_air(at);
        if !is_allowed(region, player, EventKind::BlockUse, (at, clicked), Asking::Directly) {
            return false;
        }
        if !(click.sneaking && holds_any) {
            if !may_use_other_half(region, player, at) {
                return false;
            }
            // A handler may have changed the block.
            let behaviour = region.registries.blocks.of(region.block_or_air(at).block());
            if behaviour.used(region, player, click) {
                return true;
            }
        }
    }
    place_held(region, player, hand, click) || place_fixture(region, player, hand, click)
}

fn place_held(region: &mut Region<'_>, player: &mut Player, hand: Hand, click: Click) -> bool {
    let plan_now = |region: &Region<'_>, player: &Player| {
        plan_placement(region, player.held(hand)?.item, click)
    };
    let Some(plan) = plan_now(region, player) else { return false };
    let (at, state) = plan[0];
    let border = region.world.border();
    // A click on the far face of a wall would build behind it.
    let is_possible = may_build(region, player, click.block)
        && sees_block(region, player, at)
        && plan
            .iter()
            .all(|&(at, state)| border.contains_block(at) && has_room(region, player, at, state));
    if !is_possible {
        return false;
    }
    for &block in &plan {
        let asking = if block.0 == at { Asking::Directly } else { Asking::Indirectly };
        if !is_allowed(region, player, EventKind::BlockPlace, block, asking)
            || !may_crowd_out(region, player, block)
        {
            return false;
        }
    }
    // A chest stays single beside one that the player may not open.
    let partner = chest_to_join(region, plan[0], click)
        .filter(|&chest| may_reshape_chest(region, player, chest));

    // A handler may have changed the blocks or the hand.
    if plan_now(region, player).as_ref() != Some(&plan) {
        return false;
    }
    let partner = partner.filter(|&it| chest_to_join(region, plan[0], click) == Some(it));
    let stack = player.held(hand).expect("there is a plan for it").clone();
    let kept = match unpack(region, player, &stack, plan[0]) {
        Ok(kept) => kept,
        Err(why) => {
            refuse(player, why);
            return false;
        }
    };
    build(region, plan, partner, Cause::of(player));
    if kept.is_some() {
        region.block_entities(at).set(at, kept);
    }
    use_up(region, player, hand);
    region.registries.blocks.of(state.block()).placed(region, at, player);
    true
}

/// Whether the block would be clear of every player and creature.
fn has_room(region: &Region<'_>, player: &Player, at: BlockPos, state: BlockState) -> bool {
    // A body that only leans on the block must not count as inside it.
    let mut boxes =
        state.collision_boxes().iter().map(|it| it.moved(at.corner()).grown(-0.01, -0.01));
    boxes.all(|it| !it.overlaps(&player.body()) && region.living_in(it).is_empty())
}
