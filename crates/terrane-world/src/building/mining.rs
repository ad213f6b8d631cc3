//! Breaking a block, which outside creative mode takes the tool's time.
//!
//! The time is the clock's and not the region's ticks, so a slow region refuses nothing. A block
//! that the client finishes too early, as when its packets come in a burst, breaks once it is due.

use std::collections::VecDeque;
use std::time::Duration;

use terrane_data::{BlockPos, BlockState, GameMode, Item, ItemStack};
use terrane_protocol::clientbound::{Cracks, WorldEvent};
use terrane_protocol::serverbound::{DigAction, Hand};
use terrane_regions::TICK;
use terrane_scoreboard::Statistic;

use crate::player::Player;
use crate::region::Region;
use crate::terrain::LONGEST_LAG;

/// A finish counts at once if this share of the time, less [`JITTER`], has passed.
const LENIENCE: f32 = 0.85;
const JITTER: Duration = TICK.saturating_mul(2);
/// How many finished blocks can wait to be due. Further ones are refused.
const MAX_EARLY: usize = 16;
const EXHAUSTION: f32 = 0.005;

#[derive(Default)]
pub(crate) struct Mining {
    current: Option<Dig>,
    /// Each with the time at which it breaks.
    early: VecDeque<(Dig, Duration)>,
    /// What [`Mining::is_due_soon`] said at the end of the last beat.
    is_catching_up: bool,
}

#[derive(Clone)]
struct Dig {
    at: BlockPos,
    state: BlockState,
    /// The slot of the tool, and what it was.
    tool: (usize, Option<Item>),
    since: Duration,
    takes: Duration,
    cracks: Option<u8>,
}

impl Mining {
    /// Whether a block was finished early by no more than lag explains, and has yet to break.
    pub(crate) fn is_due_soon(&self, region: &Region<'_, '_>) -> bool {
        self.early.front().is_some_and(|(_, due)| *due <= region.now() + LONGEST_LAG)
    }

    pub(crate) fn is_catching_up(&self) -> bool {
        self.is_catching_up
    }
}

impl Player {
    pub(crate) fn dig(&mut self, region: &mut Region<'_, '_>, action: DigAction, at: BlockPos) {
        let (now, before) = (region.now(), self.stop_digging());
        let state = region.block(at).ok().filter(|_| self.may_build(region.game(), at));
        let Some(state) =
            state.filter(|_| action != DigAction::Abort && self.sees_block(region, at))
        else {
            return self.correct(region, at);
        };
        if self.state.mode == GameMode::Creative {
            let is_weapon = self
                .state
                .inventory
                .held(Hand::Main)
                .is_some_and(|it| it.item.name().ends_with("_sword"));
            if action == DigAction::Start && !is_weapon && self.may_break(region, at, state) {
                if self.prepare_breaking(region, at, state) {
                    _ = region.break_block(at);
                }
                return;
            }
        } else if let Some(dig) = self.plan_dig(at, state, now) {
            if action == DigAction::Start && !dig.takes.is_zero() {
                return self.mining.current = Some(dig);
            }
            // With a tool of another speed than at the start, the work starts again.
            let before = before.filter(|it| (it.at, it.takes) == (at, dig.takes));
            let dig = Dig { since: before.map_or(now, |it| it.since), ..dig };
            let start = self.mining.early.back().map_or(dig.since, |&(_, due)| due.max(dig.since));
            let due = (start + dig.takes.mul_f32(LENIENCE))
                .saturating_sub(JITTER)
                .max(start + dig.takes / 2);
            if due <= now || dig.takes.is_zero() {
                return self.harvest(region, &dig);
            } else if self.mining.early.len() < MAX_EARLY {
                self.mining.early.push_back((dig, due));
            }
        }
        self.correct(region, at);
    }

    /// Call once a tick.
    pub(crate) fn keep_digging(&mut self, region: &mut Region<'_, '_>) {
        if let Some(dig) = &mut self.mining.current {
            let done = region.now().saturating_sub(dig.since).div_duration_f32(dig.takes);
            let (position, stage) = (dig.at, Some(((done * 10.0) as u8).min(9)));
            if std::mem::replace(&mut dig.cracks, stage) != stage {
                self.gesture(&Cracks { miner: self.handle.id, position, stage });
            }
        }
        while let Some((dig, _)) = self.mining.early.pop_front_if(|(_, due)| *due <= region.now()) {
            let is_there = region.block(dig.at).is_ok_and(|it| it.block() == dig.state.block());
            if is_there && self.stays_near(dig.at) && self.state.mode == GameMode::Survival {
                self.harvest(region, &dig);
            }
        }
        self.mining.is_catching_up = self.mining.is_due_soon(region);
    }

    fn stop_digging(&mut self) -> Option<Dig> {
        let dig = self.mining.current.take()?;
        self.gesture(&Cracks { miner: self.handle.id, position: dig.at, stage: None });
        Some(dig)
    }

    /// The least time is taken: a client that swims or jumps needs longer, and waits by itself.
    fn plan_dig(&self, at: BlockPos, state: BlockState, since: Duration) -> Option<Dig> {
        let hardness = state
            .hardness()
            .filter(|_| !state.is_air() && state.block().name() != "water" && !state.is_lava())?;
        let held = self.state.inventory.held(Hand::Main);
        let item = held.map_or(Item::AIR, |stack| stack.item);
        let speed = item.mining_speed(state);
        let speed = if speed > 1.0 { speed + mining_efficiency(held) } else { speed };
        let ticks = hardness * if item.harvests(state) { 30.0 } else { 100.0 } / speed;
        let takes = if ticks <= 1.0 { Duration::ZERO } else { TICK * ticks.ceil() as u32 };
        let tool = (self.state.inventory.hand_slot(Hand::Main), held.map(|stack| stack.item));
        Some(Dig { at, state, tool, since, takes, cracks: None })
    }

    fn harvest(&mut self, region: &mut Region<'_, '_>, &Dig { at, tool: (slot, item), .. }: &Dig) {
        let (game, state) = (region.game(), region.block(at).unwrap_or_default());
        if !self.may_break(region, at, state) {
            return self.correct(region, at);
        }
        // A bare hand may have picked something up meanwhile.
        let tool = self.state.inventory.slots[slot].clone().filter(|_| item.is_some());
        if tool.as_ref().map(|stack| stack.item) != item {
            return self.correct(region, at);
        }
        if !self.prepare_breaking(region, at, state) {
            return;
        }
        if item.unwrap_or(Item::AIR).harvests(state) {
            self.tally(game, Statistic::Mined(state.block()), 1);
            self.tire(EXHAUSTION);
            _ = region.harvest_block(at, tool.as_ref());
        } else {
            _ = region.break_block(at);
        }
        if let Some(item) = item.filter(|item| item.weapon().wear_per_block > 0) {
            self.tally(game, Statistic::Used(item), 1);
            if state.hardness() != Some(0.0) {
                self.wear(game, slot, item.weapon().wear_per_block.into());
            }
        }
    }

    /// Shows others that the block breaks, unless a limit refuses what it would drop. Says which.
    fn prepare_breaking(
        &mut self,
        region: &mut Region<'_, '_>,
        at: BlockPos,
        state: BlockState,
    ) -> bool {
        if let Err(why) = self.check_breaking(region, at, state) {
            self.refuse(why);
            self.correct(region, at);
            return false;
        }
        if !state.is_air() {
            self.gesture(&WorldEvent::block_broken(at, state));
        }
        true
    }
}

/// What enchantments add to the speed of the right tool.
pub(crate) fn mining_efficiency(tool: Option<&ItemStack>) -> f32 {
    match tool.map_or(0, |tool| tool.enchantment("efficiency")) {
        0 => 0.0,
        level => f32::from(level).powi(2) + 1.0,
    }
}
