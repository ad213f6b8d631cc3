//! What a bot does in the world, and how long the server takes to answer.

use std::collections::VecDeque;
use std::time::Instant;

use terrane_data::ItemStack;
use terrane_data::{BlockPos, Direction, GameMode, Item, Vec3};
use terrane_protocol::serverbound::{DigAction, Hand, Play};

use crate::bot::Outbox;
use crate::fighting::Rivals;
use crate::legs::Legs;
use crate::report::{Timings, Totals};
use crate::route::{Route, Tour, group_offset};
use crate::terrain::Terrain;
use crate::{Options, TICKS_PER_SECOND};

/// Less than the shortest building period, so that a bot has one block standing at most.
const BLOCK_LIFE_TICKS: u64 = 10;
/// What dirt takes with no shovel. The server holds back a block that takes longer.
const MINING_TICKS: u64 = 15;
const BLOW_SECONDS: u32 = 2;
/// Slower than servers' limits on spam.
const MIN_CHAT_SECONDS: u32 = 2;
const CHAT_PREFIX: &str = "hello ";
const FIRST_HOTBAR_SLOT: i16 = 36;

#[derive(Clone, Copy, PartialEq)]
pub enum Life {
    Alive,
    Dead,
    /// It has a new body, which has yet to be placed.
    Reborn,
}

pub struct Activity {
    pub route: Route,
    pub mode: GameMode,
    pub life: Life,
    pub rivals: Rivals,
    legs: Legs,
    /// A bot that has flown stays in the air.
    is_flying: bool,
    tour: Option<Tour>,
    age_ticks: u64,
    building: Rhythm,
    chatting: Rhythm,
    fighting: Rhythm,
    /// The block that stands, the age at which to work on it, and how.
    placed: Option<(BlockPos, u64, DigAction)>,
    block_actions: Requests,
    messages: Requests,
}

impl Activity {
    pub fn start(
        index: u32,
        spawn: Vec3,
        mode: GameMode,
        options: &Options,
        out: &mut Outbox,
    ) -> Self {
        let mut rng = fastrand::Rng::with_seed(index.into());
        // A bot finds no path on foot, so it cannot walk to another group.
        let groups = if is_mortal(mode) { 1 } else { options.groups.max(1) };
        let anchor = spawn + group_offset(index % groups, groups, options.spacing);
        let route = Route::new(spawn, anchor, &mut rng);
        let tour = (options.roams && groups > 1)
            .then(|| Tour::new(spawn, index % groups, groups, options.spacing, &mut rng));
        let is_flying = route.is_travelling() || tour.is_some();
        if is_flying {
            out.send(&Play::Abilities { flying: true });
        }
        if mode == GameMode::Creative {
            let stack = Item::from_name("stone").map(|item| ItemStack::new(item, 1));
            out.send(&Play::CreativeSlot { slot: FIRST_HOTBAR_SLOT, stack });
        }
        out.send(&Play::HeldSlot(0));
        let chat_seconds = match options.chats_per_second {
            0 => 0,
            rate => options.count.div_ceil(rate).max(MIN_CHAT_SECONDS),
        };
        Self {
            route,
            mode,
            life: Life::Alive,
            rivals: Rivals::default(),
            legs: Legs::new(index.into()),
            is_flying,
            tour,
            age_ticks: 0,
            building: Rhythm::new(options.build_every_seconds, &mut rng),
            chatting: Rhythm::new(chat_seconds, &mut rng),
            fighting: Rhythm::new(BLOW_SECONDS, &mut rng),
            placed: None,
            block_actions: Requests::default(),
            messages: Requests::default(),
        }
    }

    pub fn tick(&mut self, terrain: &Terrain, out: &mut Outbox, totals: &mut Totals) {
        if self.life != Life::Alive {
            return self.placed = None;
        }
        if let Some(anchor) = self.tour.as_ref().and_then(|tour| tour.departure(self.age_ticks)) {
            self.route.fly_to(anchor);
        }
        self.age_ticks += 1;
        if is_mortal(self.mode) {
            self.route.stop_travelling();
            if self.fighting.is_due(self.age_ticks) {
                self.rivals.hit_next(out);
            }
        }
        let on_ground = if is_mortal(self.mode) {
            self.route.step_on_foot(|from, way| self.legs.walk(terrain, from, way));
            self.legs.on_ground
        } else {
            let must_arrive = self.route.is_travelling();
            self.route.step(|from, way| self.legs.fly(terrain, from, way, must_arrive));
            !self.is_flying
        };
        let (position, rotation) = (Some(self.route.position), Some(self.route.rotation));
        out.send(&Play::Move { position, rotation, on_ground });
        self.build(out, &mut totals.blocks);
        if self.chatting.is_due(self.age_ticks) {
            let number = self.messages.start(&mut totals.chats);
            out.send(&Play::Chat(format!("{CHAT_PREFIX}{number}").into()));
        }
    }

    pub fn teleport(&mut self, to: Vec3, totals: &mut Totals) {
        self.legs.stop();
        if self.life == Life::Alive && self.route.set_back(to) {
            totals.setbacks += 1;
        } else {
            self.route.teleport(to);
        }
        if self.life == Life::Reborn {
            self.life = Life::Alive;
        }
    }

    /// One acknowledgement covers every action up to its sequence.
    pub fn acknowledged(&mut self, sequence: i32, timings: &mut Timings) {
        let waiting = &mut self.block_actions.waiting;
        while let Some((_, sent)) = waiting.pop_front_if(|(number, _)| *number <= sequence) {
            timings.record(sent.elapsed());
        }
    }

    /// Takes one of this bot's own messages.
    pub fn echoed(&mut self, message: &str, timings: &mut Timings) {
        let echoed = message.strip_prefix(CHAT_PREFIX).and_then(|number| number.parse().ok());
        let waiting = &mut self.messages.waiting;
        let at = waiting.iter().position(|&(number, _)| Some(number) == echoed);
        if let Some((_, sent)) = at.and_then(|at| waiting.remove(at)) {
            timings.record(sent.elapsed());
        }
    }

    fn build(&mut self, out: &mut Outbox, timings: &mut Timings) {
        let (hand, face) = (Hand::Main, Direction::Up);
        let may_build = matches!(self.mode, GameMode::Creative | GameMode::Survival)
            && !self.route.is_travelling();
        if let Some((position, now, action)) = self.placed.take_if(|it| it.1 == self.age_ticks) {
            let sequence = self.block_actions.start(timings);
            out.send(&Play::Dig { action, position, face, sequence });
            if action == DigAction::Start && self.mode == GameMode::Survival {
                self.placed = Some((position, now + MINING_TICKS, DigAction::Finish));
            }
        } else if self.building.is_due(self.age_ticks) && may_build {
            // Above everyone's heads, and within reach until it is broken. A click on air places
            // the block right there. Where another bot's block stands, it goes on top of that.
            let position = self.route.position.block().offset(0, 3, 0);
            let (cursor, sequence) = ([0.5, 0.0, 0.5], self.block_actions.start(timings));
            out.send(&Play::UseItemOn { hand, position, face, cursor, sequence });
            let wait = if self.mode == GameMode::Survival { 1 } else { BLOCK_LIFE_TICKS };
            self.placed = Some((position, self.age_ticks + wait, DigAction::Start));
        } else {
            return;
        }
        out.send(&Play::Swing(hand));
    }
}

fn is_mortal(mode: GameMode) -> bool {
    matches!(mode, GameMode::Survival | GameMode::Adventure)
}

/// A period with a random phase, so that bots do not all act in one tick. A period of 0 is never due.
struct Rhythm {
    period_ticks: u64,
    phase: u64,
}

impl Rhythm {
    fn new(period_seconds: u32, rng: &mut fastrand::Rng) -> Self {
        let period_ticks = u64::from(period_seconds) * u64::from(TICKS_PER_SECOND);
        Self { period_ticks, phase: rng.u64(..period_ticks.max(1)) }
    }

    fn is_due(&self, tick: u64) -> bool {
        tick.checked_rem(self.period_ticks) == Some(self.phase)
    }
}

/// Numbered requests that await answers. Past a bound, the oldest stays unanswered for good.
#[derive(Default)]
struct Requests {
    last_number: i32,
    waiting: VecDeque<(i32, Instant)>,
}

impl Requests {
    const MAX_WAITING: usize = 256;

    fn start(&mut self, timings: &mut Timings) -> i32 {
        if self.waiting.len() == Self::MAX_WAITING {
            self.waiting.pop_front();
        }
        timings.sent += 1;
        self.last_number += 1;
        self.waiting.push_back((self.last_number, Instant::now()));
        self.last_number
    }
}
