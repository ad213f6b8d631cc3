//! A player's bars and figures, for its own client.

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
    attributes: Option<Attributes>,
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
        if std::mem::take(&mut player.attributes_may_differ) || self.status.attributes.is_none() {
            let attributes = Attributes {
                entity,
                armour: attribute(player, Attribute::Armor),
                attacks_per_second: attribute(player, Attribute::AttackSpeed),
                mining_efficiency: attribute(player, Attribute::MiningEfficiency),
                block_reach: attribute(player, Attribute::BlockInteractionRange),
                entity_reach: attribute(player, Attribute::EntityInteractionRange),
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
}

fn is_news<T: Copy + PartialEq>(told: &mut Option<T>, now: T) -> bool {
    told.replace(now) != Some(now)
}
