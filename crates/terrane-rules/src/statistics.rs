//! What a player does, as scores.

use terrane_scoreboard::{Criterion, CustomStatistic};
use terrane_world::{Attribute, Player, PlayerState, Shard};

use crate::attributes::attribute;

/// Read-only scores are set this often even if nothing has changed, to fill a new objective.
const REFRESH_TICKS: u8 = 20;

/// Adds to the player's score in every objective with this criterion.
pub(crate) fn tally(shard: &Shard, player: &Player, criterion: impl Into<Criterion>, amount: i32) {
    shard.scoreboard.game_add(&*player.handle.name, criterion.into(), amount);
}

/// Call once a tick.
pub(crate) fn keep_scores(shard: &Shard, player: &mut Player) {
    tally(shard, player, CustomStatistic::PLAY_TIME, 1);
    if !player.is_dead() {
        tally(shard, player, CustomStatistic::TIME_SINCE_DEATH, 1);
    }
    if player.sneaking {
        tally(shard, player, CustomStatistic::SNEAK_TIME, 1);
    }
    let PlayerState { vitals, experience, .. } = *player.state;
    let now = [
        (Criterion::Health, vitals.health.ceil() as i32),
        (Criterion::Food, vitals.food.into()),
        (Criterion::Air, vitals.air_ticks.into()),
        (Criterion::Armor, attribute(player, Attribute::Armor) as i32),
        (Criterion::Xp, experience.total),
        (Criterion::Level, experience.level),
    ];
    let mirrored = &mut player.mirrored_scores;
    let refreshes = mirrored.ticks_to_refresh == 0;
    mirrored.ticks_to_refresh = mirrored.ticks_to_refresh.checked_sub(1).unwrap_or(REFRESH_TICKS);
    for ((criterion, value), before) in now.into_iter().zip(&mut mirrored.values) {
        if *before != value || refreshes {
            *before = value;
            shard.scoreboard.game_set(&*player.handle.name, criterion, value);
        }
    }
}
