//! Telling one client of its world's time, weather, border, spawn and rules.
//!
//! These go in the region's stream, with the packet that changes the client's world, so the client
//! never gets those of another world. It moves the sun and the border by itself.

use std::sync::Arc;

use terrane_data::EntityId;
use terrane_protocol::Framing;
use terrane_protocol::clientbound::{
    BorderCenter, BorderInit, BorderResize, BorderSize, BorderWarningBlocks, BorderWarningTicks,
    EntityStatus, GameEvent, SpawnPosition, Time,
};
use terrane_world::{Border, Calendar, Conditions, FADE_TICKS, GameRules, Shard, Spawn, World};

/// Clients run their own clocks; this often, they are set right.
const TIME_INTERVAL_TICKS: i64 = 20;
/// Clients are told that it rains while it has faded in further than this.
const DRIZZLE: u8 = 20;

/// A region's world on one beat.
pub struct WorldNow<'a> {
    pub(super) shard: &'a Shard,
    pub(super) hiding: Arc<terrane_world::Hiding>,
    world: &'a World,
    as_set: Arc<Conditions>,
    now: Conditions,
    ticking_revision: u64,
}

/// What one client has been told.
pub(super) struct ToldConditions {
    /// The client keeps these when it gets a new body.
    rules: GameRules,
    told: Option<Told>,
}

struct Told {
    as_set: Arc<Conditions>,
    age_ticks: i64,
    /// How far the rain and the thunder had faded in.
    levels: [u8; 2],
    ticking_revision: u64,
}

impl<'a> WorldNow<'a> {
    pub fn new(shard: &'a Shard, world: &'a World) -> Self {
        let as_set = world.conditions_as_set();
        Self {
            shard,
            hiding: shard.hiding(),
            world,
            now: world.catch_up(&as_set),
            as_set,
            ticking_revision: shard.ticking().revision,
        }
    }

    fn levels(&self) -> [u8; 2] {
        if self.world.dimension.has_weather {
            [self.now.sky.rain_level, self.now.sky.thunder_level]
        } else {
            [0; 2]
        }
    }

    fn time_packet(&self) -> Time {
        let Calendar { age_ticks, day_ticks } = self.now.calendar;
        let rate = self.now.rules.advance_time.into();
        Time { world_age: age_ticks, clock: self.world.dimension.clock, day_time: day_ticks, rate }
    }

    fn spawn_packet(&self) -> SpawnPosition<'_> {
        let Spawn { position, rotation } = self.now.spawn;
        SpawnPosition { world: self.world.name.as_str(), position, rotation }
    }
}

impl ToldConditions {
    pub(super) fn new(rules: GameRules) -> Self {
        Self { rules, told: None }
    }

    /// Call when the client gets a new body.
    pub(super) fn forget(&mut self) {
        self.told = None;
    }

    #[inline]
    pub(super) fn update(
        &mut self,
        world: &WorldNow<'_>,
        player: EntityId,
        framing: Framing,
        out: &mut Vec<u8>,
    ) {
        let age_ticks = world.now.calendar.age_ticks;
        let Some(told) = &mut self.told else { return self.introduce(world, player, framing, out) };
        let mut is_time_due =
            told.age_ticks / TIME_INTERVAL_TICKS != age_ticks / TIME_INTERVAL_TICKS;
        told.age_ticks = age_ticks;
        if !Arc::ptr_eq(&told.as_set, &world.as_set) {
            let expected = told.as_set.at(age_ticks, world.world.generator.seed());
            told.as_set = world.as_set.clone();
            is_time_due |= expected.calendar != world.now.calendar
                || expected.rules.advance_time != world.now.rules.advance_time;
            write_border_changes(&expected.border, &world.now.border, framing, out);
            if expected.spawn != world.now.spawn {
                framing.write(out, &world.spawn_packet());
            }
            write_rule_changes(&mut self.rules, world.now.rules, player, framing, out);
        }
        // At another tick rate the client may have fallen behind.
        if told.ticking_revision != world.ticking_revision {
            told.ticking_revision = world.ticking_revision;
            framing.write(out, &border_packet(&world.now.border));
            is_time_due = true;
        }
        if is_time_due {
            framing.write(out, &world.time_packet());
        }
        write_weather_changes(&mut told.levels, world.levels(), framing, out);
    }

    #[cold]
    fn introduce(
        &mut self,
        world: &WorldNow<'_>,
        player: EntityId,
        framing: Framing,
        out: &mut Vec<u8>,
    ) {
        framing.write(out, &border_packet(&world.now.border));
        framing.write(out, &world.time_packet());
        framing.write(out, &world.spawn_packet());
        write_rule_changes(&mut self.rules, world.now.rules, player, framing, out);
        let mut levels = [0; 2];
        write_weather_changes(&mut levels, world.levels(), framing, out);
        let age_ticks = world.now.calendar.age_ticks;
        self.told = Some(Told {
            as_set: world.as_set.clone(),
            age_ticks,
            levels,
            ticking_revision: world.ticking_revision,
        });
    }
}

fn write_rule_changes(
    told: &mut GameRules,
    now: GameRules,
    player: EntityId,
    framing: Framing,
    out: &mut Vec<u8>,
) {
    if now.immediate_respawn != told.immediate_respawn {
        framing.write(out, &GameEvent::ImmediateRespawn(now.immediate_respawn));
    }
    if now.reduced_debug_info != told.reduced_debug_info {
        framing.write(out, &EntityStatus::reduced_debug_info(player, now.reduced_debug_info));
    }
    *told = now;
}

#[inline]
fn write_weather_changes(
    told: &mut [u8; 2],
    [rain, thunder]: [u8; 2],
    framing: Framing,
    out: &mut Vec<u8>,
) {
    let [told_rain, told_thunder] = std::mem::replace(told, [rain, thunder]);
    let share = |level: u8| f32::from(level) / f32::from(FADE_TICKS);
    if (rain > DRIZZLE) != (told_rain > DRIZZLE) {
        framing.write(out, &GameEvent::Raining(rain > DRIZZLE));
    }
    if rain != told_rain {
        framing.write(out, &GameEvent::RainLevel(share(rain)));
    }
    if thunder != told_thunder {
        framing.write(out, &GameEvent::ThunderLevel(share(thunder)));
    }
}

fn write_border_changes(before: &Border, now: &Border, framing: Framing, out: &mut Vec<u8>) {
    let packet = border_packet(now);
    if now.center != before.center {
        framing.write(out, &packet.center);
    }
    // The width of a moving border is worked out, so it can differ by a rounding.
    if now.moving != before.moving || (now.size - before.size).abs() > 1e-6 {
        match now.moving {
            Some(_) => framing.write(out, &packet.resize),
            None => framing.write(out, &BorderSize(now.size)),
        }
    }
    if now.warning_blocks != before.warning_blocks {
        framing.write(out, &BorderWarningBlocks(now.warning_blocks));
    }
    if now.warning_ticks != before.warning_ticks {
        framing.write(out, &BorderWarningTicks(now.warning_ticks));
    }
}

fn border_packet(border: &Border) -> BorderInit {
    let Border { center: [x, z], size, warning_blocks, warning_ticks, .. } = *border;
    let (to, ticks) = border.moving.map_or((size, 0), |it| (it.to, it.ticks_left));
    let resize = BorderResize { from: size, to, ticks };
    BorderInit {
        center: BorderCenter { x, z },
        resize,
        limit: Border::MAX_COORDINATE as i32,
        warning_blocks,
        warning_ticks,
    }
}
