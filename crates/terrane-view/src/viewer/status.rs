//! A player's bars and figures, for its own client.

use terrane_data::registry;
use terrane_protocol::clientbound::{AirMetadata, Attributes, ExperienceBar, Health};
use terrane_rules::attributes::attribute;
use terrane_world::{Attribute, Experience, Player, PlayerState};

use super::Viewer;

/// What the client has been told.
#[derive(Default)]
pub(super) struct Status {
    health: Option<(f32, u8, bool)>,
    air_ticks: Option<i16>,
    experience: Option<Experience>,
    attributes: [Option<f32>; Attribute::OF_PLAYERS.len()],
}

impl Viewer {
    /// Sends what has changed.
    pub(super) fn show_status(&mut self, player: &mut Player) {
        // Some clients take their first health as the sign that they have been placed.
        if player.is_new_body || (self.status.health.is_none() && player.movement.owed.is_some()) {
            return;
        }
        let entity = player.handle.id;
        let PlayerState { vitals, experience, .. } = *player.state;
        if std::mem::take(&mut player.attributes_may_differ) || self.status.attributes[0].is_none()
        {
            self.show_attributes(player);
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

    /// Only those that have changed are sent, since a client that is told its speed stops sprinting.
    fn show_attributes(&mut self, player: &Player) {
        let mut values = Vec::new();
        for ((kind, name, _), told) in
            Attribute::OF_PLAYERS.into_iter().zip(&mut self.status.attributes)
        {
            let value = attribute(player, kind);
            if is_news(told, value) {
                values.push((registry::attribute_id(name).expect("the game has it"), value));
            }
        }
        if !values.is_empty() {
            self.send(&Attributes { entity: player.handle.id, values: &values });
        }
    }
}

fn is_news<T: Copy + PartialEq>(told: &mut Option<T>, now: T) -> bool {
    told.replace(now) != Some(now)
}
