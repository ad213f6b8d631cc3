//! A player's bars and figures, for its own client and for the scoreboard.

use terrane_data::Item;
use terrane_protocol::clientbound::{AirMetadata, Attributes, ExperienceBar, Health};
use terrane_protocol::serverbound::Hand;
use terrane_scoreboard::{Criterion, CustomStatistic};

use super::Player;
use crate::building::mining_efficiency;
use crate::combat::armour_points;
use crate::{Experience, Game};

/// Read-only scores are set this often even if nothing has changed, to fill a new objective.
const REFRESH_TICKS: u8 = 20;

/// What the client has been told, and the scoreboard.
#[derive(Default)]
pub(super) struct Status {
    health: Option<(f32, u8, bool)>,
    air_ticks: Option<i16>,
    experience: Option<Experience>,
    attributes: Option<Attributes>,
    scores: [i32; 6],
    ticks_to_refresh: u8,
}

impl Player {
    /// Adds to the player's score in every objective with this criterion.
    pub(crate) fn tally(&self, game: &Game, criterion: impl Into<Criterion>, amount: i32) {
        game.scoreboard.game_add(&*self.handle.name, criterion.into(), amount);
    }

    /// Sends what has changed.
    pub(crate) fn show_status(&mut self) {
        // Some clients take their first health as the sign that they have been placed.
        if self.reborn || (self.status.health.is_none() && self.is_owed_position()) {
            return;
        }
        let (entity, vitals, experience) =
            (self.handle.id, self.state.vitals, self.state.experience);
        if std::mem::take(&mut self.gear_may_differ) || self.status.attributes.is_none() {
            let held = self.state.inventory.held(Hand::Main);
            let attributes = Attributes {
                entity,
                armour: armour_points(&self.state.inventory),
                attacks_per_second: held
                    .map_or(Item::AIR, |it| it.item)
                    .weapon()
                    .attacks_per_second,
                mining_efficiency: mining_efficiency(held),
                block_reach: self.block_reach(),
                entity_reach: self.entity_reach(),
            };
            if is_news(&mut self.status.attributes, attributes) {
                self.send(&attributes);
            }
        }
        if is_news(&mut self.status.air_ticks, vitals.air_ticks) {
            self.send(&AirMetadata { entity, ticks: vitals.air_ticks });
        }
        if is_news(&mut self.status.experience, experience) {
            let Experience { level, total, .. } = experience;
            self.send(&ExperienceBar { progress: experience.progress(), level, total });
        }
        // Last, because some clients take it as the sign that they are in the world.
        if is_news(&mut self.status.health, (vitals.health, vitals.food, vitals.saturation > 0.0)) {
            self.send(&Health {
                health: vitals.health,
                food: vitals.food.into(),
                saturation: vitals.saturation,
            });
        }
    }

    /// Call once a tick.
    pub(super) fn keep_scores(&mut self, game: &Game) {
        self.tally(game, CustomStatistic::PLAY_TIME, 1);
        if !self.is_dead() {
            self.tally(game, CustomStatistic::TIME_SINCE_DEATH, 1);
        }
        if self.sneaking {
            self.tally(game, CustomStatistic::SNEAK_TIME, 1);
        }
        let (vitals, experience, status) =
            (self.state.vitals, self.state.experience, &mut self.status);
        let now = [
            (Criterion::Health, vitals.health.ceil() as i32),
            (Criterion::Food, vitals.food.into()),
            (Criterion::Air, vitals.air_ticks.into()),
            (Criterion::Armor, status.attributes.map_or(0, |gear| gear.armour as i32)),
            (Criterion::Xp, experience.total),
            (Criterion::Level, experience.level),
        ];
        let refreshes = status.ticks_to_refresh == 0;
        status.ticks_to_refresh = status.ticks_to_refresh.checked_sub(1).unwrap_or(REFRESH_TICKS);
        for ((criterion, value), before) in now.into_iter().zip(&mut status.scores) {
            if std::mem::replace(before, value) != value || refreshes {
                game.scoreboard.game_set(&*self.handle.name, criterion, value);
            }
        }
    }
}

fn is_news<T: Copy + PartialEq>(told: &mut Option<T>, now: T) -> bool {
    told.replace(now) != Some(now)
}
