//! Breaking a block, which outside creative mode takes the tool's time.
//!
//! The time is the clock's and not the region's ticks, so a slow region refuses nothing. A block
//! that the client finishes too early, as when its packets come in a burst, breaks once it is due.

use std::time::Duration;

use terrane_data::{BlockPos, BlockState, GameMode, Hand, Item};
use terrane_regions::TICK;
use terrane_scoreboard::Statistic;
use terrane_world::{Attribute, Dig, EventKind, Gesture, LONGEST_LAG, Player, Region};

use super::breaking::{break_into, loot_of};
use super::keeping::check_breaking;
use super::permission::{click_fits, may_break};
use super::placing::water_source;
use crate::asking::{Asking, is_allowed};
use crate::attributes::{attribute, mining_factor};
use crate::cause::Cause;
use crate::exhaustion::tire;
use crate::items::{refuse, wear};
use crate::reach::{correct_block, may_build, may_touch, sees_block, stays_near};
use crate::statistics::tally;

/// A finish counts at once if this share of the time, less [`JITTER`], has passed.
const LENIENCE: f32 = 0.85;
const JITTER: Duration = TICK.saturating_mul(2);
/// How many finished blocks can wait to be due. Further ones are refused.
const MAX_EARLY: usize = 16;
const EXHAUSTION: f32 = 0.005;

/// What a client says of its mining.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DigStage {
    Start,
    Abort,
    Finish,
}

/// Whether a block was finished early by no more than lag explains, and has yet to break.
pub(crate) fn is_catching_up(region: &Region<'_>, player: &Player) -> bool {
    player.mining.early.front().is_some_and(|(_, due)| *due <= region.now() + LONGEST_LAG)
}

pub(crate) fn dig(region: &mut Region<'_>, player: &mut Player, stage: DigStage, at: BlockPos) {
    let now = region.now();
    let before = stop_digging(player);
    let has_begun = before.as_ref().is_some_and(|dig| dig.at == at);
    let may_dig = stage != DigStage::Abort
        && may_touch(region, player, at)
        && sees_block(region, player, at)
        && ((stage == DigStage::Finish && has_begun) || may_hit(region, player, stage, at))
        && may_build(region, player, at);
    let Some(state) = region.block(at).ok().filter(|_| may_dig) else {
        return correct_block(region, player, at);
    };

    if player.is_creative() {
        let held = player.held(Hand::Main);
        let is_weapon =
            held.is_some_and(|it| region.registries.is_in_tag(it.item, "minecraft:swords"));
        let mut drops = Vec::new();
        if stage == DigStage::Start
            && !is_weapon
            && may_break(region, player, at, state, &mut drops)
        {
            if prepare_breaking(region, player, at, state) {
                let _ = break_into(region, at, drops, Cause::of(player));
            }
            return;
        }
    } else if let Some(dig) = plan_dig(player, at, state, now) {
        if stage == DigStage::Start && !dig.takes.is_zero() {
            player.mining.current = Some(dig);
            return;
        }
        // With a tool of another speed than at the start, the work starts again.
        let before = before.filter(|it| (it.at, it.takes) == (at, dig.takes));
        let dig = Dig { since: before.map_or(now, |it| it.since), ..dig };
        let start = player.mining.early.back().map_or(dig.since, |&(_, due)| due.max(dig.since));
        let due =
            (start + dig.takes.mul_f32(LENIENCE)).saturating_sub(JITTER).max(start + dig.takes / 2);
        if due <= now || dig.takes.is_zero() {
            return harvest(region, player, &dig);
        } else if player.mining.early.len() < MAX_EARLY {
            player.mining.early.push_back((dig, due));
        }
    }
    correct_block(region, player, at);
}

/// Whether a part of the region is enough for [`keep_digging`].
pub(crate) fn can_keep_digging(region: &Region<'_>, player: &Player) -> bool {
    player.mining.early.iter().all(|(dig, _)| click_fits(region, dig.at))
}

/// Call once a tick.
pub(crate) fn keep_digging(region: &mut Region<'_>, player: &mut Player) {
    if let Some(dig) = &mut player.mining.current {
        let done = region.now().saturating_sub(dig.since).div_duration_f32(dig.takes);
        let stage = Some(((done * 10.0) as u8).min(9));
        if dig.cracks != stage {
            dig.cracks = stage;
            let at = dig.at;
            player.show(Gesture::Cracks { at, stage });
        }
    }
    while let Some((dig, _)) = player.mining.early.pop_front_if(|(_, due)| *due <= region.now()) {
        let is_there = region.block(dig.at).is_ok_and(|it| it.block() == dig.state.block());
        if is_there && stays_near(player, dig.at) && player.state.mode == GameMode::Survival {
            harvest(region, player, &dig);
        }
    }
    player.mining.is_catching_up = is_catching_up(region, player);
}

/// Asks the listeners about a left click. A finish that had no start counts as one too.
fn may_hit(region: &mut Region<'_>, player: &mut Player, stage: DigStage, at: BlockPos) -> bool {
    if stage == DigStage::Finish && player.mining.refused == Some(at) {
        return false;
    }
    let block = (at, region.block_or_air(at));
    let is_allowed = is_allowed(region, player, EventKind::BlockHit, block, Asking::Directly);
    player.mining.refused = (!is_allowed).then_some(at);
    is_allowed
}

fn stop_digging(player: &mut Player) -> Option<Dig> {
    let dig = player.mining.current.take()?;
    player.show(Gesture::Cracks { at: dig.at, stage: None });
    Some(dig)
}

/// The least time is taken: a client that swims or jumps needs longer, and waits by itself.
fn plan_dig(player: &Player, at: BlockPos, state: BlockState, since: Duration) -> Option<Dig> {
    if state.is_air() || state.is_lava() || state.block() == water_source().block() {
        return None;
    }
    let tool = player.held(Hand::Main).map(|stack| stack.item);
    let item = tool.unwrap_or(Item::AIR);
    let mut speed = item.mining_speed(state);
    if speed > 1.0 {
        speed += attribute(player, Attribute::MiningEfficiency);
    }
    speed *= mining_factor(player);
    let ticks = state.hardness()? * if item.harvests(state) { 30.0 } else { 100.0 } / speed;
    if speed <= 0.0 {
        return None;
    }
    let takes = if ticks <= 1.0 { Duration::ZERO } else { TICK * ticks.ceil() as u32 };
    let tool_slot = player.state.inventory.hand_slot(Hand::Main);
    Some(Dig { at, state, tool_slot, tool, since, takes, cracks: None })
}

fn harvest(region: &mut Region<'_>, player: &mut Player, dig: &Dig) {
    let at = dig.at;
    let state = region.block_or_air(at);
    // A bare hand may have picked something up meanwhile.
    let tool_of = |player: &Player| {
        player.state.inventory.slots[dig.tool_slot].clone().filter(|_| dig.tool.is_some())
    };
    let harvests = dig.tool.unwrap_or(Item::AIR).harvests(state);
    let mut drops =
        if harvests { loot_of(region, at, state, tool_of(player).as_ref()) } else { Vec::new() };
    if !may_break(region, player, at, state, &mut drops)
        || tool_of(player).map(|stack| stack.item) != dig.tool
    {
        return correct_block(region, player, at);
    }
    if !prepare_breaking(region, player, at, state) {
        return;
    }
    if harvests {
        tally(region.shard, player, Statistic::Mined(state.block()), 1);
        tire(player, EXHAUSTION);
    }
    let _ = break_into(region, at, drops, Cause::of(player));
    if let Some(item) = dig.tool.filter(|item| item.weapon().wear_per_block > 0) {
        tally(region.shard, player, Statistic::Used(item), 1);
        if state.hardness() != Some(0.0) {
            wear(region, player, dig.tool_slot, item.weapon().wear_per_block.into());
        }
    }
}

/// Shows others that the block breaks, unless a limit refuses what it would drop. Says which.
fn prepare_breaking(
    region: &Region<'_>,
    player: &mut Player,
    at: BlockPos,
    state: BlockState,
) -> bool {
    if let Err(why) = check_breaking(region, player, at, state) {
        refuse(player, why);
        correct_block(region, player, at);
        return false;
    }
    if !state.is_air() {
        player.show(Gesture::BrokeBlock { at, state });
    }
    true
}
